// Package solve finds the gentlest way to start one job.
//
// An attempt climbs a ladder of problems, from idle room to evictions, and ends
// with a proposal for the first that has a solution, or with a failure that has
// the facts of them all. It changes only trials, leaves none open, and knows no
// queue. The cycle, Explain, Preview and plugins' what-ifs all call it.
package solve

import (
	"slices"
	"time"

	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/internal/timeline"
	"github.com/berth/berth/scheduler/internal/evict"
	"github.com/berth/berth/scheduler/internal/hook"
	"github.com/berth/berth/scheduler/internal/place"
	"github.com/berth/berth/scheduler/internal/rank"
	"github.com/berth/berth/scheduler/internal/tally"
)

// Rules are the settings that an attempt follows.
type Rules struct {
	// Evicting are the actions that evict, in order.
	Evicting []string
	// Budget is the steps that one action may waste on one job.
	Budget int
	// EqualPriority lets requeue evict for a job of the victim's own priority.
	EqualPriority bool
	// Exhaustive turns every shortcut off.
	Exhaustive bool
}

// A Cluster is what all the solvers of one scheduler work on.
type Cluster struct {
	Rules
	Store *store.Store
	Hooks *hook.Set
	Meter *tally.Meter
	Plan  *PlanInHand
	// Overdue returns the jobs that requeue may take, with when each was due to end.
	Overdue func() map[*store.Job]time.Time
}

// A Solver makes one attempt at a time. What it returns is valid until its next one.
type Solver struct {
	Cluster
	ranks   rank.Finder
	placer  *place.Placer
	planner *evict.Planner
	floor   *claimFloor

	ask     *place.Ask
	failure Failure
	// shieldEnds, unless zero, is when the first victim that the attempt met may go again, after a failed eviction.
	shieldEnds time.Time
	// inner serves the what-ifs that hooks ask, and busy says that it is serving one.
	inner *Solver
	busy  bool
}

// New returns a solver.
func New(c Cluster) *Solver {
	return newSolver(c, rank.New(c.Store, c.Hooks, c.Exhaustive), &claimFloor{})
}

func newSolver(c Cluster, ranks rank.Finder, floor *claimFloor) *Solver {
	placer := place.New(c.Store, c.Hooks, ranks, c.Exhaustive)
	s := &Solver{Cluster: c, ranks: ranks, placer: placer, floor: floor}
	s.planner = evict.New(c.Store, placer, evict.Config{
		Budget: c.Budget, EqualPriority: c.EqualPriority, Exhaustive: c.Exhaustive,
		Recent: c.Plan.Protects, Nominees: c.Overdue, Rehome: s.Rehome,
		AllRecent: func() bool { return c.Plan.PreemptibleBinds == c.Store.Evictable },
	})
	return s
}

// Tidy lets go of what was kept for shapes that the store has forgotten.
func (s *Solver) Tidy() {
	s.ranks.Tidy()
	for ; s != nil; s = s.inner {
		s.planner.Tidy()
	}
}

// Attempt returns the gentlest way to start a job that is ready, or why there is
// none. A census, unless nil, is filled in with why nodes did not take a task.
func (s *Solver) Attempt(j *store.Job, census *place.Census) (Proposal, *Failure) {
	defer s.Store.Rollback(s.Store.Mark())
	if !s.begin(j, census) {
		return Proposal{}, &s.failure
	}
	for problem := range s.ladder {
		if proposal, ok := s.solve(problem); ok {
			return proposal, nil
		}
	}
	return Proposal{}, &s.failure
}

// begin asks the gate, makes the ask, and lifts the job's own claims in the trial.
func (s *Solver) begin(j *store.Job, census *place.Census) (mayTry bool) {
	s.failure.reset(census)
	s.shieldEnds = time.Time{}
	hooks := s.Hooks.For(j, &s.failure.Log)
	s.failure.Hooks = hooks.JobHooks
	if hooks.PreEnqueue(j) != nil {
		return false
	}
	s.ask = s.placer.Ask(j, place.Attempt{Hooks: hooks, Found: &s.failure.Nodes, Meter: s.Meter})
	s.failure.Parts, s.failure.Need, s.failure.Claimant = s.ask.Parts, s.ask.Need, len(j.Claims) > 0
	s.lift(j)
	return true
}

// solve solves one problem. It leaves a solution's trial open, and undoes a failure's.
func (s *Solver) solve(p Problem) (Proposal, bool) {
	start := s.Store.Mark()
	for _, rival := range p.Lifted {
		s.lift(rival)
	}
	s.ask.Displaces, s.ask.Lifted, s.ask.Victims = len(p.Lifted) > 0, p.Lifted, nil

	proposal := Proposal{View: p.View, Action: Allocate, Extra: s.ask.Extra}
	if p.Action == "" {
		proposal.Placed = s.fit(p.View)
	} else {
		proposal.Action, proposal.Plan = p.Action, s.evict(p)
	}
	if proposal.Placed == nil {
		s.Store.Rollback(start)
		return Proposal{}, false
	}
	if len(p.Lifted) > 0 {
		proposal.Placed = slices.Clone(proposal.Placed)
		proposal.Outranked = s.giveBack(p.Lifted, &proposal)
	}
	return proposal, true
}

// fit places the ask without victims, or returns nil.
func (s *Solver) fit(view store.View) []hook.Assignment {
	fit := s.placer.Fit
	if j := s.ask.Job; len(j.Claims) > 0 && j.Ahead() == 0 {
		fit = s.placer.FitClaims
	}
	if placed, ok := fit(s.ask, view); ok {
		return placed
	}
	return nil
}

// evict places the ask with an action's victims gone, or notes why it cannot.
func (s *Solver) evict(p Problem) evict.Plan {
	source := s.planner.Source(s.ask.Job, p.Action)
	if p.Together {
		source = s.planner.Together(s.ask.Job)
	}
	plan, failure := s.planner.Plan(s.ask, source)
	if t := failure.Shielded; t != nil {
		s.shieldEnds = timeline.Earliest(s.shieldEnds, t.Backoff.Until)
	}
	if plan.Placed == nil {
		s.failure.Searches = append(s.failure.Searches, failure)
		if !s.closed(&failure) {
			s.failure.Open |= 1 << slices.Index(s.Evicting, p.Action)
		}
		if p.Together && !failure.Closed {
			s.failure.Open |= 1 << slices.Index(s.Evicting, evict.Preempt)
		}
	}
	return plan
}

// closed reports whether plugins left an action nothing to search, with a refusal that wakes the job if that changes.
func (s *Solver) closed(search *evict.Failure) bool {
	ofPool := func(v hook.Veto) bool { return v.Action == search.Action && v.Victim == nil }
	return search.Closed && (search.Together || search.Outcome == evict.NotEnough || slices.ContainsFunc(s.failure.Vetoes, ofPool))
}

// LastSearches returns the searches for victims that failed in the last attempt, whether or not that did.
func (s *Solver) LastSearches() []evict.Failure { return s.failure.Searches }

// LaneRank returns how late the lane of the last attempt's job goes, as things are without its victims.
func (s *Solver) LaneRank(j *store.Job, p *Proposal) []int {
	defer s.Store.Rollback(s.Store.Mark())
	s.lift(j)
	s.ask.UseAssigned(p.Placed)
	s.ask.View, s.ask.Displaces, s.ask.Lifted, s.ask.Victims = p.View, false, nil, nil
	return s.ask.Hooks.LaneRank(&s.ask.Request)
}

// A Choice is what a proposal would start, and in which view. The zero Choice is a job's first, on idle room.
type Choice struct {
	Tasks []*store.Task
	View  store.View
}

// LaneRankAfresh is [Solver.LaneRank] for a job that could act when it was last tried.
func (s *Solver) LaneRankAfresh(j *store.Job, c Choice) []int {
	defer s.Store.Rollback(s.Store.Mark())
	if !j.Ready() || !s.begin(j, nil) {
		return nil
	}
	s.Meter.Spend(1)
	s.ask.Choose(0)
	if c.Tasks != nil && !slices.ContainsFunc(c.Tasks, func(t *store.Task) bool { return t.Phase != store.Pending }) {
		s.ask.Use(c.Tasks)
	}
	s.ask.View = c.View
	return s.ask.Hooks.LaneRank(&s.ask.Request)
}

// Actions has a bit for each of [Rules.Evicting].
type Actions uint8

// FreeEvictable adds to a node's room all that the core's rules would let some actions evict there for a job.
func (s *Solver) FreeEvictable(room *store.Room, j *store.Job, actions Actions, n *store.Node) {
	var few [4]evict.Source
	sources := few[:0]
	for i, action := range s.Evicting {
		if actions&(1<<i) != 0 && len(n.Tasks) > int(n.Leavers) {
			sources = append(sources, s.planner.Source(j, action))
		}
	}
	if len(sources) == 0 {
		return
	}
	for _, t := range n.Tasks {
		if slices.ContainsFunc(sources, func(source evict.Source) bool { return source.Covers(t) }) {
			room.Free(t)
		}
	}
}
