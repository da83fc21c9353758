// Package evict is the one planner behind every action that evicts.
//
// For each task of the waiting job that has no room, it takes the node whose
// victims cost least, trying nodes in the order of a lower bound on that cost. It
// then adds the victims that admission needs, and spares every one that it can.
// Where that greedy pass fails and does not prove that there is no plan, it tries
// sets of victims in order until its budget runs out.
package evict

import (
	"slices"
	"time"

	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/hook"
	"github.com/berth/berth/scheduler/internal/place"
	"github.com/berth/berth/scheduler/internal/rank"
)

// The actions that evict.
const (
	Requeue     = store.ActionRequeue
	Reclaim     = "reclaim"
	Preempt     = "preempt"
	Consolidate = "consolidate"
	Release     = "release"
)

// Config is what a planner is told by the cycle.
type Config struct {
	// Budget is the steps that one action may waste on one job.
	Budget int
	// EqualPriority lets Requeue evict for a job of the victim's own priority.
	EqualPriority bool
	// Exhaustive turns the index of nodes and the early stop off.
	Exhaustive bool
	// Recent reports whether the plan in hand protects a task.
	Recent func(*store.Task) bool
	// AllRecent reports whether it protects every preemptible task.
	AllRecent func() bool
	// Nominees returns the jobs that Requeue may take, with when each was due to end.
	Nominees func() map[*store.Job]time.Time
}

// A Planner finds victims for one job at a time.
type Planner struct {
	Config
	store  *store.Store
	placer *place.Placer

	indexes rank.Shelf[indexKey, index]
	sweeps  int
	gauge   store.Gauge
	bounder bounder
	search  search
	// candidates are the allowed victims on the node in hand.
	candidates []*store.Task
	// seen, by slot, and lacking are scratch space. seen is all zeros between uses.
	seen    []int32
	lacking []int64
}

// New returns a planner.
func New(s *store.Store, placer *place.Placer, config Config) *Planner {
	return &Planner{Config: config, store: s, placer: placer, indexes: rank.Shelf[indexKey, index]{MaxWeight: maxBytes}}
}

// search is one action's search for one job.
type search struct {
	*Planner
	ask     *place.Ask
	hooks   hook.Asker
	failure Failure
	rule
	pool   *hook.Pool
	quotas map[*store.Quota]bool

	// cleared has the victim filters' answers, and whole has whether all of a gang may go.
	cleared map[*store.Task]bool
	whole   map[*store.Job]bool
	// steps are those wasted so far, and limit is where the present part of the search must stop.
	steps, limit int
	// ranOut says that some part was cut short, and doubt that a failure of the greedy pass proves nothing.
	ranOut, doubt, refusedSet, recent bool
}

// Plan looks for victims of a source whose leaving lets the ask fit. If it finds
// some, it leaves them in ask.Victims and leaving in the trial. If not, it says why.
func (p *Planner) Plan(ask *place.Ask, source Source) (Plan, Failure) {
	s := &p.search
	*s = search{Planner: p, ask: ask, hooks: ask.Hooks, rule: source, limit: p.Budget, cleared: emptied(s.cleared), whole: emptied(s.whole)}
	ask.View, ask.Displaces, ask.Victims = store.Later, true, nil
	defer func() { ask.Meter.Spend(s.steps) }()
	for _, pool := range s.pools() {
		if s.enter(&pool); s.size() > 0 {
			s.failure.Outcome = NotEnough
			if placed, ok := s.searchPool(); ok {
				plan := Plan{Placed: placed}
				for _, t := range ask.Victims {
					plan.Victims = append(plan.Victims, Victim{Task: t, Action: s.action})
				}
				return plan, Failure{}
			}
		}
		s.hooks.PoolFailed(&pool, s.action)
	}
	if s.failure.Recent = s.recent; s.recent {
		s.failure.Outcome = Recent
	}
	if s.ranOut {
		s.failure.Outcome = OutOfBudget
	}
	s.failure.Action, s.failure.Steps = s.action, s.steps
	return Plan{}, s.failure
}

func emptied[K comparable](m map[K]bool) map[K]bool {
	if m == nil || len(m) > 64 {
		return map[K]bool{}
	}
	clear(m)
	return m
}

func (s *search) searchPool() ([]hook.Assignment, bool) {
	if !s.admissible() {
		return nil, false
	}
	s.placer.Note(s.ask)
	s.failure.Relieved = true
	start := s.mark()
	s.doubt = s.ask.Unlike() || s.ask.Need > 1 && s.placer.Filtered(s.ask)
	placed, ok := s.greedy()
	if !ok && s.doubt && s.roomEnough() {
		placed, ok = s.trySets()
	}
	if ok {
		placed = s.spareAll(placed)
		s.ask.UseAssigned(placed)
		if s.ask.Victims = s.ask.Evicted(); s.confirmed() {
			return placed, true
		}
	}
	s.undo(start)
	return nil, false
}

// greedy makes room for each task in turn, in each order of the ask, and then for admission.
func (s *search) greedy() ([]hook.Assignment, bool) {
	for i := range s.ask.Choices() {
		start := s.mark()
		s.ask.Choose(i)
		if placed, ok := s.makeRoom(); ok && s.relieve(s.inOrder, s.takeIfAccepted) {
			if best, ok := s.fit(); ok {
				return slices.Clone(best), true
			}
			if s.placer.Holds(s.ask, store.Later, placed) {
				return placed, true
			}
			s.doubt = true
		} else if ok {
			s.doubt = true
		}
		s.undo(start)
		if s.ask.Unlike() && !s.waste(s.ask.Need) {
			break
		}
	}
	return nil, false
}

// fit places the ask with the victims so far gone. Set filters have seen those
// only beside one choice of tasks, which need not be the one that fits.
func (s *search) fit() ([]hook.Assignment, bool) {
	placed, ok := s.placer.Fit(s.ask, store.Later)
	return placed, ok && (!s.ask.Varies() || s.hooks.FilterVictims(&s.ask.Request, s.action, s.pool.Name) == nil)
}

// makeRoom finds a node for each of the request's tasks, evicting where it must.
// It leaves the victims leaving, and the tasks unplaced.
func (s *search) makeRoom() (placed []hook.Assignment, ok bool) {
	for i, t := range s.ask.Tasks {
		n := s.placer.Best(s.ask, t, store.Later)
		if n == nil {
			if n = s.cheapestNode(t); n == nil {
				return nil, false
			}
		}
		if placed = append(placed, hook.Assignment{Task: t, Node: n}); i < len(s.ask.Tasks)-1 {
			s.store.TryPlace(t, n)
		}
	}
	for _, at := range placed[:len(placed)-1] {
		s.store.Try(at.Task, store.Pending, nil)
	}
	return placed, true
}

// confirmed asks the filters once more, of the final set.
func (s *search) confirmed() bool {
	for _, t := range s.ask.Victims {
		if s.hooks.FilterVictim(hook.Threat{Victim: t, For: s.ask.Job, Action: s.action}) != nil {
			return false
		}
	}
	return s.Accepted(s.ask)
}

// Accepted reports whether the set filters allow the ask's victims, if it has any, as the trial now stands.
// They must be those of the last call of [Planner.Plan].
func (p *Planner) Accepted(ask *place.Ask) bool {
	return len(ask.Victims) == 0 || ask.Hooks.FilterVictims(&ask.Request, p.search.action, p.search.pool.Name) == nil
}

// waste counts steps that led nowhere, and reports whether the search may go on.
func (s *search) waste(steps int) bool {
	s.steps += steps
	return !s.spent()
}

func (s *search) spent() bool {
	s.ranOut = s.ranOut || s.steps >= s.limit
	return s.steps >= s.limit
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
