package reservation

import (
	"maps"
	"slices"
	"time"

	"github.com/berth/berth/cache"
	"github.com/berth/berth/plugins/elasticquota"
	"github.com/berth/berth/scheduler"
)

// terms are all of a hold that a steady refusal follows from. They ease far less often than the cluster changes.
type terms struct {
	job                       cache.Job
	priority, points, missing int
	queuedAt, start, until    time.Time
	ready                     bool
	within                    cache.Quota
	shapes                    []cache.Shape
	spare                     map[cache.Resource]int64
}

func (h *hold) terms() terms {
	j := h.job
	return terms{j, j.Priority(), j.Points(), j.Missing(), j.QueuedAt(), h.start, h.until, h.ready, h.within, h.need.shapes, h.spare}
}

// refuseAsMuchAs reports whether these terms refuse all that older ones did.
func (t *terms) refuseAsMuchAs(old *terms) bool {
	return t.job == old.job && t.priority == old.priority && t.points == old.points && t.missing == old.missing && t.queuedAt.Equal(old.queuedAt) &&
		t.start.Equal(old.start) && t.until.Equal(old.until) && t.ready == old.ready && t.within == old.within &&
		slices.Equal(t.shapes, old.shapes) && maps.EqualFunc(t.spare, old.spare, func(now, before int64) bool { return now <= before })
}

// A reliance lets held jobs sleep through binds and submissions. Invariant: unless
// broken is set, every steady refusal since the last waking holds on these grounds.
type reliance struct {
	grounds []ground
	broken  bool
	// fragile says that only binds and submissions are sure to leave the refusals standing:
	// a refused job could come to be owed, or was refused for the room on one node.
	fragile bool
	// wasted counts the holds in a row, at that time, that only a recheck has asked for.
	wasted   int
	wastedAt time.Time
}

// A ground is what the steady refusals of one hold went by.
type ground struct {
	terms
	// owedAgainst are the quotas whose owed jobs were held, because the reserved job is owed too.
	owedAgainst []cache.Quota
}

// maxWasted is where it is cheaper to wake the held jobs, whose turn comes only after the jobs that are starting.
const maxWasted = 4

// groundOf returns the hold's ground, brought up to its present terms.
func (r *reliance) groundOf(h *hold) *ground {
	for i := range r.grounds {
		if g := &r.grounds[i]; g.job == h.job {
			r.broken = r.broken || !h.stated.refuseAsMuchAs(&g.terms)
			g.terms = h.stated
			return g
		}
	}
	r.grounds = append(r.grounds, ground{terms: h.stated})
	return &r.grounds[len(r.grounds)-1]
}

// steadyRefusal is a refusal that follows from the hold's terms, the judged job and the node.
func (p *Plugin) steadyRefusal(s *scheduler.Session, h *hold) scheduler.Verdict {
	if h.steady.Allowed() {
		// Covers follows the tree of quotas, and a job's end its annotation.
		h.steady = h.refusal().WakeOn(scheduler.QuotaChanged, scheduler.JobChanged)
	}
	if h.noted || s.DryRun() {
		return h.steady
	}
	h.noted = true
	g, q := p.relied.groundOf(h), p.memo.judged.Quota()
	p.relied.fragile = p.relied.fragile || h.unowed
	if h.bothOwed && !slices.Contains(g.owedAgainst, q) {
		g.owedAgainst = append(g.owedAgainst, q)
	}
	return h.steady
}

// refuseSeat is the steady refusal of a task that would leave too few seats. A bind adds none.
func (p *Plugin) refuseSeat(s *scheduler.Session, h *hold) scheduler.Verdict {
	p.relied.fragile = p.relied.fragile || !s.DryRun()
	return p.steadyRefusal(s, h)
}

// recheck wakes the held jobs if a hold has eased.
func (p *Plugin) recheck(s *scheduler.Session) {
	r := &p.relied
	if len(r.grounds) == 0 {
		return
	}
	if !r.wastedAt.Equal(s.Now()) {
		r.wasted, r.wastedAt = 0, s.Now()
	}
	r.wasted++
	if r.wasted > maxWasted || r.broken || slices.ContainsFunc(r.grounds, func(g ground) bool { return p.eased(s, g) }) {
		*r = reliance{}
		p.memo.judged = cache.Job{}
		s.Wake(Name)
	}
}

func (p *Plugin) eased(s *scheduler.Session, g ground) bool {
	p.refresh(s)
	h := holdOf(p.holds(s), g.job)
	if h == nil || !h.stated.refuseAsMuchAs(&g.terms) {
		return true
	}
	return slices.ContainsFunc(g.owedAgainst, func(q cache.Quota) bool { return !elasticquota.Owed(s, h.job, q) })
}
