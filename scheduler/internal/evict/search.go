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
	lead  lead
	// start is the state before any victim.
	start point

	proof   proof
	failure Failure
	memory
	// pool is the one in hand.
	pool *hook.Pool
	// hasty says that it is large, and widened by the next, so that it gets the plain greedy pass alone.
	hasty bool
	// gated says that the gate was asked, and outside that it refused for something other than a limit of the job's own quota.
	gated, outside bool
	// poolsRefused says that a plugin refused the action.
	poolsRefused bool
	// settled counts the victims whose order is taken as given, and lastUnit the units that have been numbered.
	settled  int
	lastUnit int32
	// outOfTurn says that the pool refused a unit of the last take, after those before it.
	outOfTurn bool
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
	rulings     rulings
	// movable has, for a rule that moves its victims, whether any node has room for a shape.
	movable map[*store.Shape]bool
	// scratch is a room that may be changed.
	scratch store.Room
	// unitOf has the unit of each of ask.Victims.
	unitOf []int32
	// candidates are the allowed victims on the node in hand, and unit the tasks that the pool is being asked about.
	candidates, unit []*store.Task
}

func (p *Planner) begin(ask *place.Ask, source Source) *search {
	s := &p.search
	*s = search{Planner: p, ask: ask, hooks: ask.Hooks, rule: source.rule, proof: proof{limit: p.Budget}, memory: s.memory}
	s.unprotected, s.movable, s.unitOf = emptied(s.unprotected), emptied(s.movable), s.unitOf[:0]
	ask.View, ask.Displaces, ask.Victims, ask.ActionOf = store.Later, true, nil, nil
	s.start = s.mark()
	return s
}

func emptied[K comparable, V any](m map[K]V) map[K]V {
	if m == nil || len(m) > 64 {
		return map[K]V{}
	}
	clear(m)
	return m
}

// run searches each pool in turn, until one gives a plan.
func (s *search) run() draft {
	pools := s.pools()
	for i := range pools {
		s.enter(&pools[i])
		if s.stock.size > 0 {
			s.failure.Outcome = NotEnough
			widened := i+1 < len(pools) && pools[i+1].Widens && pools[i+1].Plugin == pools[i].Plugin
			if d := s.searchPool(widened); d.found() {
				return d
			}
		}
		s.hooks.PoolFailed(s.pool, s.rule.action())
	}
	return draft{}
}

func (s *search) failed(source Source) Failure {
	f := s.failure
	f.Action, f.Together = source.rule.action(), source.lead != nil
	f.Steps, f.Closed = s.proof.steps, !f.Relieved
	switch {
	case s.proof.ranOut:
		f.Outcome = OutOfBudget
	case f.Recent:
		f.Outcome = Recent
	}
	return f
}

// searchPool returns the cheapest plan that it finds in the pool in hand. If the
// pool is widened by the next, that one's search has the last word on whether a plan exists.
func (s *search) searchPool(widened bool) draft {
	if !s.admissible() {
		return draft{}
	}
	s.placer.Note(s.ask)
	s.failure.Relieved = true
	s.hasty = widened && s.stock.size > fewVictims
	if widened {
		defer s.proof.aside()()
	}
	everywhere := s.ask.Scope
	defer func() { s.ask.Scope = everywhere }()

	s.ask.Choose(0)
	required := slices.Collect(s.placer.Scopes(s.ask))
	best, doubtful := s.cheapestScope(required)
	if best.found() {
		return s.tightened(best, required)
	}
	for i := 0; i < len(doubtful) && !best.found() && !s.hasty; i++ {
		s.ask.Scope, s.proof.doubts = doubtful[i].nodes, doubtful[i].doubts
		best = s.thorough()
	}
	return best
}

// quick returns the cheapest plan that the greedy passes find in the ask's scope.
func (s *search) quick() draft {
	s.proof.doubts = 0
	s.proof.doubt(unlikeTasks, s.ask.Unlike())
	s.proof.doubt(filteredGang, s.ask.Need > 1 && s.placer.Filtered(s.ask))
	s.proof.doubt(relatedTasks, s.ask.Need > 1 && s.related())

	best := s.draft(s.greedy)
	if best.cost.count > 1 || !best.found() && !s.proof.greedyIsComplete() && !s.hasty {
		best = cheaperDraft(best, s.withWideVictims(&best))
	}
	return best
}

// thorough looks for a plan in the ask's scope where the greedy passes left a doubt.
func (s *search) thorough() draft {
	if !s.roomEnough() {
		return draft{}
	}
	if s.proof.doubts&relatedTasks != 0 {
		if d := s.draft(func() ([]hook.Assignment, bool) { return s.sweep(s.allowedInOrder()) }); d.found() {
			return d
		}
	}
	if s.proof.doubts&poolLimit != 0 && len(s.eachAlone(fewVictims+1)) > fewVictims {
		d := s.elsewhere()
		s.proof.ranOut = s.proof.ranOut || !d.found()
		return d
	}
	return s.draft(func() ([]hook.Assignment, bool) { return s.trySets(s.allowedInOrder()) })
}

// fit places the ask with the victims so far gone.
func (s *search) fit() ([]hook.Assignment, bool) {
	placed, ok := s.placer.Fit(s.ask, store.Later)
	return placed, ok && s.suitsVictims(placed)
}

// holds is fit for a given placement.
func (s *search) holds(placed []hook.Assignment) bool {
	return s.placer.Holds(s.ask, store.Later, placed) && s.suitsVictims(placed)
}

// placeAll puts a placement in the trial, on its own devices where it has chosen any.
func (s *search) placeAll(placed []hook.Assignment) {
	for _, at := range placed {
		if at.Devices == nil {
			s.store.TryPlace(at.Task, at.Node)
		} else {
			s.store.TryPlaceAt(at.Task, at.Spot())
		}
	}
}

// suitsVictims checks what the choice of tasks and nodes means for the victims. Plugins
// have seen those only beside one choice of tasks, which need not be the one that fits.
func (s *search) suitsVictims(placed []hook.Assignment) bool {
	if s.ask.Varies() && (!s.filtersAccept() || !s.stillOffered()) {
		return false
	}
	_, ok := s.moves(placed)
	return ok
}

func (s *search) filtersAccept() bool {
	return len(s.hooks.SetFilters) == 0 || s.hooks.FilterVictims(&s.ask.Request, s.rule.action(), s.pool.Name) == nil
}

// A point is a state of the search to come back to.
type point struct {
	mark    store.Mark
	victims int
}

func (s *search) mark() point { return point{s.store.Mark(), len(s.ask.Victims)} }

func (s *search) undo(p point) {
	s.store.Rollback(p.mark)
	s.ask.Victims, s.unitOf = s.ask.Victims[:p.victims], s.unitOf[:p.victims]
}
