// Package cycle is the order of work: it keeps the queue in step with the store,
// gives waiting jobs their turns, and commits what they can do.
//
// What a cycle decides follows from the store and the time alone. Parking only
// skips attempts that would fail: with Exhaustive set, every job is tried again
// after every change, and the decisions are the same (G8).
package cycle

import (
	"cmp"
	"slices"
	"time"

	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/internal/timeline"
	"github.com/berth/berth/scheduler/internal/evict"
	"github.com/berth/berth/scheduler/internal/hook"
	"github.com/berth/berth/scheduler/internal/solve"
	"github.com/berth/berth/scheduler/internal/tally"
	"github.com/berth/berth/scheduler/internal/wake"
)

// Config is a scheduler's settings.
type Config struct {
	solve.Rules
	ClaimTimeout time.Duration
	WorkLimit    int
	// Unstored says that the host wants no statuses.
	Unstored bool
}

// Done is what one cycle did. Its lists are valid until [Cycle.End].
type Done struct {
	Bound, Evicted, Nominated []*store.Task
	// Changed are the jobs whose status has changed or gone.
	Changed  []*store.Job
	NextWake time.Time
}

// Cycle is the state that lasts from one cycle to the next.
type Cycle struct {
	*shared
	solver   *solve.Solver
	parked   *wake.Index
	backlog  backlog
	claims   claims
	short    shortGangs
	drains   drains
	requests []request
	overdue  overdue
	points   points
	alarms   alarms
	restored []*store.Job

	// allowanceEnds are the times at which hooks said that they might no longer allow.
	allowanceEnds timeline.Timeline[int64]

	versions cacheVersions
	censuses censuses
	done     Done
	untold   untold
	// newcomers are the jobs whose first status is due, under a work limit.
	newcomers []*store.Job
	// cut says that the last cycle stopped at its work limit, and disturbed that something has changed since.
	cut, disturbed bool
	// running says that a cycle is in progress, and turns counts those that it has given.
	running bool
	turns   int
	// round counts the cycles that were not cut. It may wrap around.
	round uint16
}

// shared is what all the parts of a cycle work on.
type shared struct {
	Store *store.Store
	Hooks *hook.Set

	config Config
	plan   solve.PlanInHand
	meter  tally.Meter
	budget budget
	tally  *tally.Table
	counts counts
	// failed is told of each hook that fails, and of the job, if any.
	failed func(*store.Job, *hook.Failure)
	// dry says that nothing may be committed or counted.
	dry bool
}

type counts struct {
	attempts, binds, nominations, commits, rollbacks, exhausted *tally.Counter
}

// New returns the cycle of an empty store. failed is told of each hook that fails, and of the job, if any.
func New(s *store.Store, hooks *hook.Set, t *tally.Table, config Config, failed func(*store.Job, *hook.Failure)) *Cycle {
	c := &Cycle{shared: &shared{Store: s, Hooks: hooks, config: config, failed: failed, tally: t}, round: 1}
	c.counts = counts{
		t.Counter("attempts_total"), t.Counter("binds_total"), t.Counter("nominations_total"),
		t.Counter("requeue_commits_total"), t.Counter("requeue_rollbacks_total"), t.Counter("search_budget_exhausted_total"),
	}
	c.solver = solve.New(solve.Cluster{
		Rules: config.Rules, Store: s, Hooks: hooks, Meter: &c.meter, Plan: &c.plan,
		Overdue: func() map[*store.Job]time.Time { return c.overdue.due },
	})
	c.budget.limit = config.WorkLimit
	c.parked = wake.New(c.solver, c.backlog.compare, t, failed)
	c.backlog.init(c.shared, c.solver, c.parked)
	c.points = points{shared: c.shared}
	c.claims = claims{shared: c.shared, solver: c.solver, judged: map[*store.Job]bool{}}
	c.short = shortGangs{shared: c.shared, expired: map[*store.Job]bool{}}
	c.overdue = overdue{shared: c.shared, parked: c.parked}
	return c
}

// Config returns the settings.
func (c *Cycle) Config() Config { return c.config }

// Begin sets the time of a cycle.
func (c *Cycle) Begin(now time.Time) {
	steppedBack := now.Before(c.Store.Now)
	c.Store.Now = now
	if steppedBack || c.config.Exhaustive {
		c.parked.WakeAll()
		c.overdue.askAll()
	}
	if steppedBack {
		c.claims.stale, c.short.changed, c.drains.changed = true, true, true
		c.askAllPoints()
	}
	if c.alarms.lost {
		// A memo from the dry run would keep the plugin from asking again.
		c.Store.Revision++
		c.alarms.lost = false
	}
	c.meter.Reset()
	c.tellAll(c.Hooks.Beginnings)
}

// Run does one cycle's work.
func (c *Cycle) Run() Done {
	c.Absorb()
	c.resume()
	c.issueStops()
	if !c.cut || c.disturbed {
		c.startPlan()
	}
	c.cut, c.turns = !c.takeIn(), 0
	if !c.cut {
		c.running = true
		c.decide()
		c.running = false
	}
	c.saveNewcomers()
	// The order in which jobs changed depends on when the scheduler last started.
	slices.SortFunc(c.done.Changed, func(a, b *store.Job) int { return cmp.Compare(a.Seq, b.Seq) })
	c.budget.end(c.cut)
	c.disturbed = false
	if !c.cut {
		c.round++
	}
	c.done.NextWake = c.nextWake()
	return c.done
}

func (c *Cycle) decide() {
	// 1. Act on the deadlines that have come.
	c.settle()
	c.CheckCaches()
	c.expire()
	c.claims.suspectFiltered()

	// 2. Carry out the evictions that were asked for. A drained job claims its new room before any other can take it.
	c.evictRequested()
	c.drainAll()

	// 3. Give jobs their turns, until none can act.
	c.tryAll()

	// 4. Release the gangs that their turn did not make whole, drain what the turns have let go, and hand out that room.
	if !c.cut {
		c.releaseAll()
		c.drainAll()
		c.tryAll()
	}
}

// startPlan ends the protection of what the last plan bound and claimed.
func (c *Cycle) startPlan() {
	c.plan.Start, c.plan.PreemptibleBinds = c.Store.Seq, 0
	c.claims.reopen()
	c.backlog.reopen()
	c.parked.Wake(wake.NextPlan)
}

// expire acts on every deadline that has come.
func (c *Cycle) expire() {
	now := c.Store.Now
	c.backlog.wakeDue()
	c.askDue()
	for p := range c.alarms.Due(now) {
		c.parked.WakeRefusedBy(p)
		c.short.retryAt, c.drains.changed = now, true
	}
	for range c.allowanceEnds.Due(now) {
		c.checkAllAgain()
	}
	for j := range c.overdue.opinionsEnd.Due(now) {
		c.overdue.ask(j)
	}
	c.claims.giveUpOnLeavers()
	c.expireJobs()
}

// expireJobs ends the claims, and notes the short gangs, whose time is up.
func (c *Cycle) expireJobs() {
	c.settle()
	c.claims.dropTimedOut()
	c.settle()
	c.short.expire()
}

func (c *Cycle) nextWake() time.Time {
	if c.cut || len(c.newcomers) > 0 || len(c.claims.reviewNext) > 0 || c.parked.Awaited(wake.NextPlan) {
		return c.Store.Now
	}
	var next time.Time
	for _, at := range [...]time.Time{c.backlog.nextDeadline(), c.alarms.Next(), c.claims.nextDeadline(), c.short.nextDeadline(), c.drains.retryAt, c.Store.NextStop()} {
		next = timeline.Earliest(next, at)
	}
	if c.backlog.anyParked() || len(c.Store.Claimants) > 0 {
		next = timeline.Earliest(next, c.allowanceEnds.Next())
	}
	if c.backlog.anyParked() {
		next = timeline.Earliest(next, c.points.placed.Next())
	}
	// The order of jobs that cannot act matters only to a plugin that holds some back for others.
	if c.parked.Rechecks() {
		next = timeline.Earliest(next, c.points.waiting.Next())
	}
	if c.backlog.anyParked() && c.does(evict.Requeue) {
		next = timeline.Earliest(next, c.overdue.opinionsEnd.Next())
	}
	if !next.IsZero() && next.Before(c.Store.Now) {
		return c.Store.Now
	}
	return next
}

// End lets go of what [Cycle.Run] returned.
func (c *Cycle) End() {
	d := &c.done
	for _, j := range d.Changed {
		j.Book.Unsaved = false
	}
	*d = Done{Bound: store.Reuse(d.Bound), Evicted: store.Reuse(d.Evicted), Nominated: store.Reuse(d.Nominated), Changed: store.Reuse(d.Changed)}
	c.plan.Reissues = false
	if len(c.untold.events) == 0 {
		c.Store.Tidy()
	}
	c.solver.Tidy()
}
