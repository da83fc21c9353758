package reservation

import (
	"maps"
	"slices"
	"time"

	"github.com/berth/berth/cache"
	"github.com/berth/berth/scheduler"
)

// terms are all of a hold that a steady refusal follows from. They ease far less often than the cluster changes.
type terms struct {
	job                    cache.Job
	priority, missing      int
	queuedAt, start, until time.Time
	ready                  bool
	within                 cache.Quota
	shapes                 []cache.Shape
	spare                  map[cache.Resource]int64
}

func (h *hold) terms() terms {
	j := h.job
	return terms{j, j.Priority(), j.Missing(), j.QueuedAt(), h.start, h.until, h.ready, h.within, h.need.shapes, h.spare}
}

// refuseAsMuchAs reports whether these terms refuse all that older ones did.
func (t *terms) refuseAsMuchAs(old *terms) bool {
	return t.job == old.job && t.priority == old.priority && t.missing == old.missing && t.queuedAt.Equal(old.queuedAt) &&
		t.start.Equal(old.start) && t.until.Equal(old.until) && t.ready == old.ready && t.within == old.within &&
		slices.Equal(t.shapes, old.shapes) && maps.EqualFunc(t.spare, old.spare, func(now, before int64) bool { return now <= before })
}

// A reliance lets held jobs sleep through binds and submissions. Invariant: unless
// broken is set, every steady refusal since the last waking holds on these terms.
type reliance struct {
	terms  *terms
	broken bool
	// seats, unless zero, is the least count of seats that such a refusal went by.
	seats int64
	// wasted counts the holds in a row, at that time, that only a recheck has asked for.
	wasted   int
	wastedAt time.Time
}

// maxWasted is where it is cheaper to wake the held jobs, whose turn comes only after the jobs that are starting.
const maxWasted = 4

// steadyRefusal is a refusal that follows from the hold's terms, the job and the node.
func (p *Plugin) steadyRefusal(h *hold) scheduler.Verdict {
	if r := &p.relied; h.steady.Allowed() || r.terms == nil {
		r.broken = r.broken || r.terms != nil && !h.stated.refuseAsMuchAs(r.terms)
		r.terms = new(h.stated)
		// Covers follows the tree of quotas, and a job's end its annotation.
		h.steady = h.refusal().WakeOn(scheduler.QuotaChanged, scheduler.JobChanged)
	}
	return h.steady
}

// refuseSeat is the steady refusal of a task that would leave too few seats.
func (p *Plugin) refuseSeat(h *hold) scheduler.Verdict {
	if r := &p.relied; r.seats == 0 || h.seating.total < r.seats {
		r.seats = h.seating.total
	}
	return p.steadyRefusal(h)
}

// recheck wakes the held jobs if the hold has eased.
func (p *Plugin) recheck(s *scheduler.Session) {
	r := &p.relied
	if r.terms == nil {
		return
	}
	if !r.wastedAt.Equal(s.Now()) {
		r.wasted, r.wastedAt = 0, s.Now()
	}
	if r.wasted++; r.wasted > maxWasted || r.broken || !p.stillHolds(s) {
		*r = reliance{}
		s.Wake(Name)
	}
}

func (p *Plugin) stillHolds(s *scheduler.Session) bool {
	p.refresh(s)
	h, r := p.hold(s), &p.relied
	return h != nil && h.stated.refuseAsMuchAs(r.terms) && (r.seats == 0 || h.seats(s).total <= r.seats)
}
