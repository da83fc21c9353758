package evict

import (
	"math"
	"slices"

	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/hook"
)

const (
	// fewVictims is how many candidates are worth trying in sets against a pool's limit, which refuses few sets early.
	fewVictims = 24
	// retries is how often the greedy pass starts again from another node.
	retries = 3
)

// roomEnough reports whether, by capacity and the rules between tasks, the job could fit with every allowed victim gone.
// A small part of a large pool is often enough to show that.
func (s *search) roomEnough() bool {
	part := fewVictims + 16*s.ask.Need
	some := s.eachAlone(part)
	return s.roomWithout(some) || len(some) == part && s.roomWithout(s.eachAlone(math.MaxInt))
}

func (s *search) roomWithout(victims []*store.Task) bool {
	defer s.undo(s.mark())
	for _, t := range victims {
		s.leave(t)
	}
	if len(s.ask.Victims) == 0 {
		return false
	}
	var tasks int64
	for _, part := range s.ask.Parts {
		var slots int64
		for _, n := range s.scopeNodes() {
			if n.Kind.Accepts(part.Shape) {
				slots += s.reader.Read(n, store.Later).Slots(part.Shape)
			}
		}
		tasks += min(slots, int64(len(part.Tasks)))
	}
	s.ask.Choose(0)
	if s.ask.Varies() {
		return tasks >= int64(s.ask.Need)
	}
	return tasks >= int64(s.ask.Need) && s.totalEnough() && s.rulesLeaveAWay()
}

// rulesLeaveAWay reports whether the rules between tasks may let the ask fit with some of the victims so far gone.
func (s *search) rulesLeaveAWay() bool {
	if !s.related() || !s.placer.Monotonic(s.ask) {
		return true
	}
	_, ok := s.placer.Fit(s.ask, store.Later)
	return ok
}

// totalEnough reports whether the room that nobody has claimed adds up to the request, once the leaving tasks are gone.
func (s *search) totalEnough() bool {
	return !slices.ContainsFunc(s.ask.Total, func(a store.Amount) bool {
		r := a.Resource.Plain().Exact()
		return s.store.Idle(r)+s.store.Freeing(r)-s.claimedRoom(r) < r.Among(s.ask.Total)
	})
}

// claimedRoom is what claims take of that room. A claim on a node that has shrunk takes less than it says, so a proof counts none.
func (s *search) claimedRoom(r *store.Resource) int64 {
	if s.rule.moves() {
		return r.In(s.store.Claimed)
	}
	return 0
}

// eachAlone returns up to so many of the tasks that could help, and would be legal as the first victim.
func (s *search) eachAlone(most int) (tasks []*store.Task) {
	candidates := s.inScope
	if s.ask.Scope != nil && (s.related() || len(s.hooks.Filters) > 0 || s.hooks.Admit(&s.ask.Request) != nil) {
		candidates = s.stock.all
	}
	for t := range candidates {
		if len(tasks) == most {
			break
		}
		if s.mayGoNext(t) && s.allowed(t) {
			tasks = append(tasks, t)
		}
	}
	return tasks
}

// allowedInOrder returns all of them, with the first victim first.
func (s *search) allowedInOrder() []*store.Task {
	tasks := s.eachAlone(math.MaxInt)
	slices.SortFunc(tasks, s.compare)
	return tasks
}

// trySets tries sets of victims until the job fits or the budget runs out.
func (s *search) trySets(candidates []*store.Task) (placed []hook.Assignment, ok bool) {
	ok = s.eachSet(candidates, func() bool {
		placed, ok = s.fit()
		return ok
	})
	return slices.Clone(placed), ok
}

// eachSet takes each legal set of the candidates, earlier ones first, until one works or the budget runs out.
func (s *search) eachSet(candidates []*store.Task, works func() bool) bool {
	for i, t := range candidates {
		if s.proof.mustStop() {
			break
		}
		before := s.mark()
		s.settled = s.lead.victims
		if t.Phase != store.Running || !s.takeIfAccepted(t) {
			continue
		}
		effort := s.ask.Effort
		if works() {
			return true
		}
		s.proof.waste(max(s.ask.Need*s.ask.Choices(), s.ask.Effort-effort))
		if s.eachSet(candidates[i+1:], works) {
			return true
		}
		s.undo(before)
	}
	return false
}

// sweep takes the candidates in order, twice as many each time, until the job fits. It is
// for gangs whose tasks constrain each other, where only the whole can be judged.
func (s *search) sweep(candidates []*store.Task) ([]hook.Assignment, bool) {
	next := 1
	for i, t := range candidates {
		if t.Phase == store.Running {
			s.settled = len(s.ask.Victims)
			s.takeIfAccepted(t)
		}
		if i+1 < min(next, len(candidates)) {
			continue
		}
		if placed, ok := s.fit(); ok {
			return slices.Clone(placed), true
		}
		next *= 2
	}
	return nil, false
}

// elsewhere runs the greedy pass again without the nodes on which it began, whose victims may have used up the pool's limit.
func (s *search) elsewhere() draft {
	defer func() { s.frontier.barred = nil }()
	for range retries {
		if s.frontier.began == nil || s.proof.mustStop() {
			break
		}
		s.frontier.barred = append(s.frontier.barred, s.frontier.began)
		if d := s.draft(s.greedy); d.found() {
			return d
		}
	}
	return draft{}
}
