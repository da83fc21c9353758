package solve

import (
	"slices"

	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/evict"
	"github.com/berth/berth/scheduler/internal/place"
)

// A Problem is one rung of the ladder: the room that the job in hand may count on.
type Problem struct {
	// View says whether the room of leaving tasks counts.
	View store.View
	// Lifted are the jobs whose claims it may take.
	Lifted []*store.Job
	// Action, unless empty, is the one whose victims it may take.
	Action string
	// Together adds the victims of preempt to those of reclaim.
	Together bool
}

// ladder yields the problems of the job in hand, the gentlest first. A rung is
// worked out only once those before it have failed.
func (s *Solver) ladder(yield func(Problem) bool) {
	j := s.ask.Job
	if len(j.FailedNodes()) > 0 && !s.ask.Extra && !s.awayFromFailures(yield) {
		return
	}
	s.climb(yield)
}

// awayFromFailures keeps a broken node that has room from trapping a job, and reports whether to go on.
// Once in each claim timeout the job tries every way without the nodes on which its binds have
// failed. If that gets it claims, it waits for them.
func (s *Solver) awayFromFailures(yield func(Problem) bool) (goOn bool) {
	j := s.ask.Job
	if place.Escapes(j) {
		s.ask.Shun(true)
		return true
	}
	if len(j.Claims) > 0 || j.Backoff == nil || !j.Backoff.Outlasts(s.Store.ClaimTimeout) {
		return true
	}
	s.ask.Shun(true)
	goOn = true
	s.climb(func(p Problem) bool {
		goOn = yield(p)
		return goOn
	})
	if goOn {
		s.ask.Shun(false)
	}
	return goOn
}

// climb yields the rungs for the nodes that the ask may use.
func (s *Solver) climb(yield func(Problem) bool) {
	j := s.ask.Job

	// 1. Idle room. That is all that an extra may use.
	if !yield(Problem{View: store.Now}) || s.ask.Extra {
		return
	}

	// 2. Idle room that less important jobs have claimed.
	s.ask.Remember()
	rivals := s.outrankable(j)
	if !each(rivals, Problem{View: store.Now}, yield) {
		return
	}

	// A job whose claims can be met waits for them, and evicts no more (G6).
	if len(j.Claims) > 0 {
		return
	}
	s.failure.Evicts = true

	// 3. Room that is being released.
	later := Problem{View: store.Later}
	if s.Store.Leavers > 0 && (!yield(later) || !each(rivals, later, yield)) {
		return
	}

	// A job that evicted and then did not come to run waits before it evicts again.
	if at := j.MayEvictAt(); at.After(s.Store.Now) && len(s.Evicting) > 0 {
		s.failure.MayEvictAt = at
		return
	}

	// 4. Each action's victims. Claims are taken before victims, since a claim has no work to lose.
	rivals = slices.DeleteFunc(rivals, func(jobs []*store.Job) bool { return !s.outranksUnaided(jobs) })
	for evicting := range s.evictions {
		// Victims that are moved take no claim, as they outrank nobody.
		if evicting.Action != evict.Consolidate && !each(rivals, evicting, yield) || !yield(evicting) {
			return
		}
	}
}

// evictions yields a problem for each action, and last one for preempt and reclaim together.
func (s *Solver) evictions(yield func(Problem) bool) {
	for _, action := range s.Evicting {
		if !yield(Problem{View: store.Later, Action: action}) {
			return
		}
	}
	if slices.Contains(s.Evicting, evict.Preempt) && slices.Contains(s.Evicting, evict.Reclaim) {
		yield(Problem{View: store.Later, Action: evict.Reclaim, Together: true})
	}
}

// each yields a problem with each set of claims lifted in turn, and reports whether to go on.
func each(rivals [][]*store.Job, p Problem, yield func(Problem) bool) bool {
	for _, jobs := range rivals {
		p.Lifted = jobs
		if !yield(p) {
			return false
		}
	}
	return true
}
