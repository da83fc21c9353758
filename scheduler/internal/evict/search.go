package evict

import (
	"slices"

	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/hook"
	"github.com/berth/berth/scheduler/internal/place"
)

// A search is one source's search for one job. The victims so far are in ask.Victims, and leaving in the trial.
type search struct {
	*Planner
	ask   *place.Ask
	hooks hook.Asker
	rule  rule

	proof   proof
	failure Failure
	memory
	// pool is the one in hand.
	pool *hook.Pool
	// setRefused says that a set filter has refused, so that victims which hold the same may differ.
	setRefused bool
}

// memory is what a search empties and uses again.
type memory struct {
	// stock and quotas are those of the pool in hand.
	stock  stock
	quotas map[*store.Quota]bool
	// unprotected has the victim filters' answers, and mayGoWhole whether all of a gang is allowed.
	unprotected map[*store.Task]bool
	mayGoWhole  map[*store.Job]bool
	// candidates are the allowed victims on the node in hand.
	candidates []*store.Task
}

func (p *Planner) begin(ask *place.Ask, source Source) *search {
	s := &p.search
	*s = search{Planner: p, ask: ask, hooks: ask.Hooks, rule: source.rule, proof: proof{limit: p.Budget}, memory: s.memory}
	s.unprotected = emptied(s.unprotected)
	ask.View, ask.Displaces, ask.Victims = store.Later, true, nil
	return s
}

func emptied[K comparable](m map[K]bool) map[K]bool {
	if m == nil || len(m) > 64 {
		return map[K]bool{}
	}
	clear(m)
	return m
}

// run searches each pool in turn, until one gives a plan.
func (s *search) run() ([]hook.Assignment, bool) {
	pools := s.pools()
	for i := range pools {
		s.enter(&pools[i])
		if s.stock.size > 0 {
			s.failure.Outcome = NotEnough
			if placed, ok := s.searchPool(); ok {
				return placed, true
			}
		}
		s.hooks.PoolFailed(s.pool, s.rule.action())
	}
	return nil, false
}

func (s *search) failed() Failure {
	f := s.failure
	f.Action, f.Steps = s.rule.action(), s.proof.steps
	switch {
	case s.proof.ranOut:
		f.Outcome = OutOfBudget
	case f.Recent:
		f.Outcome = Recent
	}
	return f
}

func (s *search) searchPool() ([]hook.Assignment, bool) {
	if !s.admissible() {
		return nil, false
	}
	s.placer.Note(s.ask)
	s.failure.Relieved = true
	s.proof.doubts = 0
	s.proof.doubt(unlikeTasks, s.ask.Unlike())
	s.proof.doubt(filteredGang, s.ask.Need > 1 && s.placer.Filtered(s.ask))

	start := s.mark()
	placed, ok := s.greedy()
	if !ok && !s.proof.greedyIsComplete() && s.roomEnough() {
		placed, ok = s.trySets()
	}
	if ok {
		placed = s.spareAll(placed)
		s.ask.UseAssigned(placed)
		s.ask.Victims = s.ask.Evicted()
		if s.confirmed() {
			return placed, true
		}
	}
	s.undo(start)
	return nil, false
}

// fit places the ask with the victims so far gone. Set filters have seen those
// only beside one choice of tasks, which need not be the one that fits.
func (s *search) fit() ([]hook.Assignment, bool) {
	placed, ok := s.placer.Fit(s.ask, store.Later)
	return placed, ok && (!s.ask.Varies() || s.filtersAccept())
}

// confirmed asks the filters once more, of the final set (G3).
func (s *search) confirmed() bool {
	return !slices.ContainsFunc(s.ask.Victims, s.vetoed) && s.Accepted(s.ask)
}

func (s *search) filtersAccept() bool {
	return s.hooks.FilterVictims(&s.ask.Request, s.rule.action(), s.pool.Name) == nil
}

// A point is a state of the search to come back to.
type point struct {
	mark    store.Mark
	victims int
}

func (s *search) mark() point { return point{s.store.Mark(), len(s.ask.Victims)} }

func (s *search) undo(p point) {
	s.store.Rollback(p.mark)
	s.ask.Victims = s.ask.Victims[:p.victims]
}
