package reservation

import (
	"github.com/berth/berth/cache"
	"github.com/berth/berth/scheduler"
)

// fits places the job in a trial, with a look at the cluster's totals first.
func (h *hold) fits(s *scheduler.Session, t *scheduler.Trial) ([]scheduler.Assignment, bool) {
	if h.need.exceeds(func(r cache.Resource) (int64, bool) { return room(s, r), true }) {
		return nil, false
	}
	return t.FitsLater(h.job)
}

func room(s *scheduler.Session, r cache.Resource) int64 {
	return s.Cluster().Idle(r) + s.Cluster().Leaving(r)
}

// findStart lets tasks end, in order of time, until the job fits.
func (h *hold) findStart(s *scheduler.Session, endings []ending) (found bool) {
	s.WhatIf(func(t *scheduler.Trial) {
		var placed []scheduler.Assignment
		placed, h.ready = h.fits(s, t)
		found = h.ready
		ended := 0
		for start := s.Now(); ; start = endings[ended].at {
			before := ended
			for ; ended < len(endings) && !endings[ended].at.After(start); ended++ {
				endings[ended].happen(t)
			}
			if ended > before {
				placed, found = h.fits(s, t)
			}
			if found {
				h.start, h.endings, h.until = start, endings[:ended], nextChange(endings, start, s.Now())
				h.record(s, placed)
			}
			if found || ended == len(endings) {
				break
			}
		}
	})
	if h.ready && !found {
		// A filter that is not monotonic can refuse once more has ended.
		h.start = s.Now()
	}
	return found || h.ready
}

func (h *hold) record(s *scheduler.Session, placed []scheduler.Assignment) {
	h.witness = make(map[cache.Node]struct{}, len(placed))
	for _, a := range placed {
		h.witness[a.Node] = struct{}{}
	}
	h.spare = make(map[cache.Resource]int64, len(h.need.least))
	for _, a := range h.need.least {
		h.spare[a.resource] = room(s, a.resource) - a.value
	}
}

// cappedBy returns the highest quota whose max the job would pass now, or zero.
func cappedBy(h *hold) (capped cache.Quota) {
	for q, ok := h.job.Quota(), true; ok; q, ok = q.Parent() {
		if h.need.exceeds(func(r cache.Resource) (int64, bool) {
			limit, ok := q.Max(r)
			return limit - (q.Used(r) - q.Leaving(r) + q.Claimed(r)), ok
		}) {
			capped = q
		}
	}
	return capped
}
