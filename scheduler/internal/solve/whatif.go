package solve

import (
	"time"

	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/internal/timeline"
	"github.com/berth/berth/scheduler/internal/evict"
)

// A Question is what a hook asks about a job, on top of the trial in progress.
type Question struct {
	Job  *store.Job
	View store.View
	// Evicts says that the job may take victims.
	Evicts bool
}

// An Answer is where the tasks missing from the job's minimum would go, and who would leave.
type Answer struct {
	evict.Plan
	Fits bool
	// Until is when the first of the refusals that were met ends by itself.
	Until time.Time
}

// whatIfBudget returns the steps that a hook's search for victims may waste. A hook may ask
// for many after each change and, on top of a trial, for one at each step of another search.
func (s *Solver) whatIfBudget() int {
	if s.Store.Mark() > 0 {
		return max(s.Budget/512, 1)
	}
	return max(s.Budget/32, 1)
}

// WhatIf answers the running hook's question, and changes nothing. That hook's plugin has no say on placement.
func (s *Solver) WhatIf(q Question) (a Answer) {
	if missing := q.Job.Missing(); missing <= 0 || !q.Job.Ready() {
		return Answer{Fits: missing <= 0}
	}
	inner := s.idleInner()
	inner.busy = true
	inner.planner.Budget = s.whatIfBudget()
	defer func(mark store.Mark) {
		s.Store.Rollback(mark)
		inner.busy = false
	}(s.Store.Mark())
	// A hook that fails is a matter for this job's own turn, and not for the job on whose behalf the plugin asks.
	s.Hooks.WhatIf(func() { a.Plan = inner.answer(q) })
	a.Fits, a.Until = a.Placed != nil, timeline.Earliest(inner.failure.Nodes.Until, inner.shieldEnds)
	for _, v := range inner.failure.Vetoes {
		if v.Until.After(s.Store.Now) {
			a.Until = timeline.Earliest(a.Until, v.Until)
		}
	}
	return a
}

// idleInner returns the first solver below this one that is not answering a what-if.
func (s *Solver) idleInner() *Solver {
	for {
		if s.inner == nil {
			// What a plugin is told must not depend on where one plan ends and the next begins.
			timeless := s.Cluster
			timeless.Plan = &PlanInHand{Start: ^uint64(0)}
			s.inner = newSolver(timeless, s.ranks, s.floor)
		}
		s = s.inner
		if !s.busy {
			return s
		}
	}
}

func (s *Solver) answer(q Question) evict.Plan {
	if !s.begin(q.Job, nil) {
		return evict.Plan{}
	}
	if placed, ok := s.placer.Fit(s.ask, q.View); ok {
		return evict.Plan{Placed: placed}
	}
	if !q.Evicts {
		return evict.Plan{}
	}
	s.ask.Remember()
	for problem := range s.evictions {
		if plan := s.evict(problem); plan.Placed != nil {
			return plan
		}
	}
	return evict.Plan{}
}
