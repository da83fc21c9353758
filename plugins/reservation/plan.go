package reservation

import (
	"iter"

	"github.com/berth/berth/cache"
	"github.com/berth/berth/scheduler"
)

// plan finds the job to reserve for, and its start. It runs on the committed state.
func (p *Plugin) plan(s *scheduler.Session) *hold {
	var first *hold
	for first = range candidates(s) {
		break
	}
	if first == nil {
		return nil
	}
	endings := p.endings(s)
	if first.findStart(s, endings) {
		return first
	}
	h := firstOnEmptyCluster(s)
	if h != nil && (h.job == first.job || !h.findStart(s, endings)) {
		h.within = cappedBy(h)
	}
	return h
}

// candidates yields the waiting jobs that are not nominated, nor larger than the cluster.
func candidates(s *scheduler.Session) iter.Seq[*hold] {
	total := func(r cache.Resource) (int64, bool) { return s.Cluster().Total(r), true }
	return func(yield func(*hold) bool) {
		for job := range s.Waiting() {
			// Nothing is missing from a job whose claims have run their course in a trial.
			if job.Count(cache.Claimed) > 0 || job.Missing() == 0 {
				continue
			}
			if n := needOf(job); !n.exceeds(total) && !yield(&hold{job: job, need: n}) {
				return
			}
		}
	}
}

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
		_, h.ready = h.fits(s, t)
		ended := 0
		for start := s.Now(); ; start = endings[ended].at {
			for ; ended < len(endings) && !endings[ended].at.After(start); ended++ {
				endings[ended].happen(t)
			}
			var placed []scheduler.Assignment
			if placed, found = h.fits(s, t); found {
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

// firstOnEmptyCluster returns the first candidate that would fit with no job running.
func firstOnEmptyCluster(s *scheduler.Session) (found *hold) {
	s.WhatIf(func(t *scheduler.Trial) {
		emptied := false
		for h := range candidates(s) {
			if !emptied && h.fitsWhileEmptying(s, t) {
				found = h
				return
			}
			emptied = true
			if _, ok := h.fits(s, t); ok {
				found = h
				return
			}
		}
	})
	return found
}

// fitsWhileEmptying ends the tasks of all jobs, node by node. It tries the job
// each time that the count of nodes has doubled, since a few are usually enough.
func (h *hold) fitsWhileEmptying(s *scheduler.Session, t *scheduler.Trial) bool {
	count := 0
	for node := range s.Cluster().Nodes() {
		for task := range node.Claims() {
			end(t, task)
		}
		for task := range node.Tasks() {
			if !task.Foreign() {
				t.End(task)
			}
		}
		if count++; count&(count-1) == 0 {
			if _, ok := h.fits(s, t); ok {
				return true
			}
		}
	}
	return false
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
