package cycle

import (
	"slices"

	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/evict"
	"github.com/berth/berth/scheduler/internal/hook"
	"github.com/berth/berth/scheduler/internal/solve"
	"github.com/berth/berth/scheduler/internal/wake"
)

// tryAll gives jobs turns until none can act, or the work limit cuts that short.
func (c *Cycle) tryAll() {
	for {
		c.catchUp()
		j := c.backlog.next()
		switch {
		case j == nil && c.claims.due():
			// This cycle's own commits may have made a hook refuse a claim.
			c.claims.suspectAll()
		case j == nil:
			return
		// A cycle always gets as far as one turn.
		case c.spent() && c.turns > 0:
			c.cut = true
			return
		default:
			c.try(j)
		}
	}
}

// catchUp lets everything that follows from the last commit follow.
func (c *Cycle) catchUp() {
	c.settle()
	for j := c.claims.dropOneUnmet(); j != nil; j = c.claims.dropOneUnmet() {
		c.settle()
		c.rehomeAgain(j)
	}
	c.parked.CatchUp()
}

// try gives a job its turn.
func (c *Cycle) try(j *store.Job) {
	if j.Backoff.Holds(c.Store.Now) {
		c.backlog.file(j)
		return
	}
	again := j.Book.RefusedIn == c.round
	if again && c.plan.Claims(j) && !c.config.Exhaustive {
		// It cannot act in this plan, so the rest of that need not keep waking it.
		c.awaitNextPlan(j)
		return
	}

	var proposal solve.Proposal
	var failure *solve.Failure
	yields := false
	broke := c.guard(func() {
		proposal, failure = c.attempt(j)
		yields = failure == nil && c.yields(j, &proposal)
	})
	switch {
	case broke != nil:
		c.backOff(j, broke)
	case yields:
	case failure == nil:
		c.commit(j, &proposal)
	default:
		j.Book.RefusedIn = c.round
		c.backlog.park(j, wake.DepsOf(failure, c.Store.Now))
	}
	// Without shortcuts every cycle refuses all over again, which must not use it up.
	if failure == nil || !c.config.Exhaustive {
		c.turns++
	}
	c.budget.progress = c.budget.progress || !yields && (failure == nil || !again)
}

// attempt is the solver's, counted.
func (c *Cycle) attempt(j *store.Job) (solve.Proposal, *solve.Failure) {
	c.counts.attempts.Add(1)
	c.meter.Spend(1)
	proposal, failure := c.solver.Attempt(j, nil)
	for _, search := range c.solver.LastSearches() {
		if search.Outcome == evict.OutOfBudget {
			c.counts.exhausted.Add(1)
		}
		if search.Outcome != evict.NoCandidates && search.Action == evict.Requeue {
			c.counts.rollbacks.Add(1)
		}
	}
	return proposal, failure
}

// yields reports whether a job that can act must wait, for the next plan or for other lanes.
func (c *Cycle) yields(j *store.Job, p *solve.Proposal) bool {
	if c.plan.Claims(j) {
		c.awaitNextPlan(j)
		return true
	}
	return len(c.Hooks.LaneOrders) > 0 && c.backlog.yield(j, p)
}

func (c *Cycle) awaitNextPlan(j *store.Job) {
	c.backlog.park(j, wake.Deps{Changes: wake.Of(wake.NextPlan)})
}

// guard runs hooks, and undoes their trial even if one fails.
func (s *shared) guard(work func()) *hook.Failure {
	failure := s.Hooks.Guard(work)
	s.Store.Rollback(0)
	return failure
}

// backOff makes a job wait after a hook has failed in its turn.
func (s *shared) backOff(j *store.Job, failure *hook.Failure) {
	s.failed(j, failure)
	if !j.Backoff.Holds(s.Store.Now) {
		s.Store.BackOff(j)
	}
}

// call runs one hook outside any job's turn, and reports its failure, about a job or nil.
func (s *shared) call(p *hook.Plugin, about *store.Job, fn func()) (ok bool) {
	failure := s.Hooks.Call(p, fn)
	if failure != nil && !s.dry {
		s.failed(about, failure)
	}
	return failure == nil
}

func (s *shared) tellAll(hooks []hook.Fn[func()]) {
	for _, h := range hooks {
		s.call(h.Plugin, nil, h.Call)
	}
}

func (s *shared) does(action string) bool { return slices.Contains(s.config.Evicting, action) }
