// Package cycle is the order of work: it keeps the queue in step with the store,
// tries waiting jobs in turn, and commits what they can do.
//
// What a cycle decides follows from the store and the time alone. Parking only
// skips attempts that would fail: with Exhaustive set, every job is tried again
// after every change, and the decisions are the same.
package cycle

import (
	"time"

	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/internal/timeline"
	"github.com/berth/berth/queue"
	"github.com/berth/berth/scheduler/internal/evict"
	"github.com/berth/berth/scheduler/internal/hook"
	"github.com/berth/berth/scheduler/internal/place"
	"github.com/berth/berth/scheduler/internal/rank"
	"github.com/berth/berth/scheduler/internal/tally"
)

// Allocate is the action that evicts nobody.
const Allocate = "allocate"

// Config is a scheduler's settings.
type Config struct {
	// Evicting are the actions that evict, in order.
	Evicting          []string
	ClaimTimeout      time.Duration
	Budget, WorkLimit int
	EqualPriority     bool
	Exhaustive        bool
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
	Store *store.Store
	Hooks *hook.Set

	config Config
	failed func(*store.Job, *hook.Failure)
	tally  *tally.Table
	counts counts

	ranks   *rank.Ranks
	placers []*place.Placer
	planner *evict.Planner
	queue   *queue.Queue[*store.Job, classKey]
	trace   hook.Trace
	done    Done

	backlog
	watches
	claims
	nominations
	restart
	diagnoses

	// planStart is the last token before the present plan, which protects what has a later one.
	planStart uint64
	// recentBinds counts the preemptible tasks among those.
	recentBinds int
	// cut says that the last cycle stopped at its work limit, and disturbed that something has changed since.
	cut, disturbed bool
	// round counts the cycles that were not cut. It may wrap around.
	round uint16
	// whatIfs is the depth of nested what-ifs, and dry says that nothing may be committed or counted.
	whatIfs int
	dry     bool
}

type counts struct {
	attempts, binds, nominations, commits, rollbacks, exhausted *tally.Counter
}

// New returns the cycle of an empty store. failed is told of each hook that fails, and of the job, if any.
func New(s *store.Store, hooks *hook.Set, t *tally.Table, config Config, failed func(*store.Job, *hook.Failure)) *Cycle {
	c := &Cycle{Store: s, Hooks: hooks, config: config, failed: failed, tally: t, round: 1}
	c.counts = counts{
		t.Counter("attempts_total"), t.Counter("binds_total"), t.Counter("nominations_total"),
		t.Counter("requeue_commits_total"), t.Counter("requeue_rollbacks_total"), t.Counter("search_budget_exhausted_total"),
	}
	hooks.Trace = &c.trace
	c.ranks = rank.New(s, hooks, config.Exhaustive)
	c.planner = evict.New(s, hooks, c.placer(), evict.Config{
		Budget: config.Budget, EqualPriority: config.EqualPriority, Exhaustive: config.Exhaustive,
		AllRecent: func() bool { return !c.dry && c.recentBinds == s.Evictable },
		Recent:    c.recent, Nominees: func() map[*store.Job]time.Time { return c.due },
	})
	c.queue = queue.New[*store.Job, classKey](c.compareJobs)
	return c
}

// Config returns the settings.
func (c *Cycle) Config() Config { return c.config }

// KeepStatuses turns [Config.Unstored] off, for the test kit. Call it before the first cycle.
func (c *Cycle) KeepStatuses() {
	c.config.Unstored = false
	for _, j := range c.restored {
		c.unsave(j)
	}
}

// placer returns the placer for the present depth of what-ifs.
func (c *Cycle) placer() *place.Placer {
	for len(c.placers) <= c.whatIfs {
		c.placers = append(c.placers, place.New(c.Store, c.Hooks, c.ranks, c.config.Exhaustive))
	}
	return c.placers[c.whatIfs]
}

// Begin sets the time of a cycle.
func (c *Cycle) Begin(now time.Time) {
	steppedBack := now.Before(c.Store.Now)
	c.Store.Now = now
	if steppedBack || c.config.Exhaustive {
		c.wakeAll()
		c.reaskAll()
	}
	c.stale = c.stale || steppedBack
	if c.alarmLost {
		// A memo from the dry run would keep the plugin from asking again.
		c.Store.Revision++
		c.alarmLost = false
	}
}

// Run does one cycle's work.
func (c *Cycle) Run() Done {
	c.Absorb()
	c.resume()
	if !c.cut || c.disturbed {
		c.startPlan()
	}
	c.settle()
	c.expire()
	c.reviewAll()

	work := c.tryAll(0)
	if !c.cut {
		// A gang is released only once it has had its turn.
		c.releaseAll()
		c.tryAll(work)
	}
	if c.disturbed = false; !c.cut {
		c.round++
	}
	c.done.NextWake = c.nextWake()
	return c.done
}

// tryAll tries jobs until none is active or the work limit cuts it short, and returns the work so far.
func (c *Cycle) tryAll(work int) int {
	for {
		c.catchUp()
		j, ok := c.queue.Next()
		if c.cut = ok && c.config.WorkLimit > 0 && work >= c.config.WorkLimit; c.cut || !ok {
			return work
		}
		work += c.try(j)
	}
}

// try gives a job its turn, and returns the work that this took.
func (c *Cycle) try(j *store.Job) (work int) {
	if j.Backoff.Holds(c.Store.Now) {
		c.requeue(j)
		return 0
	}
	again := j.Book.RefusedIn == c.round
	if again && c.recentClaims(j) && !c.config.Exhaustive {
		// It cannot act in this plan, so the rest of that need not keep waking it.
		c.trace.Reset(c.Store.Now)
		c.trace.Admitted, c.trace.Needs = true, hook.NextPlan
		c.park(j, &place.Ask{})
		return 0
	}
	c.counts.attempts.Add(1)
	var d decision
	yields := false
	failure := c.guard(func() {
		d = c.attempt(j)
		yields = d.placed != nil && c.yields(j, d)
	})
	switch {
	case failure != nil:
		c.backOff(j, failure)
	case yields:
		return 0
	case d.placed != nil:
		c.commit(j, d)
		return len(d.placed) + len(d.victims)
	default:
		// If a second refusal counted, jobs that keep being woken could starve all those behind them.
		j.Book.RefusedIn = c.round
		if c.park(j, d.ask); again || c.config.Exhaustive {
			return 0
		}
	}
	return 1
}

// catchUp lets everything that follows from the last commit follow.
func (c *Cycle) catchUp() {
	for c.settle(); c.review(); {
		c.settle()
	}
	c.wakeForRoom()
	c.recheck()
}

// guard runs hooks with a fresh trace, and undoes their trial even if one fails.
func (c *Cycle) guard(work func()) *hook.Failure {
	c.trace.Reset(c.Store.Now)
	failure := c.Hooks.Guard(work)
	c.Store.Rollback(0)
	return failure
}

func (c *Cycle) backOff(j *store.Job, failure *hook.Failure) {
	c.failed(j, failure)
	if !j.Backoff.Holds(c.Store.Now) {
		c.Store.BackOff(j)
	}
}

// startPlan ends the protection of what the last plan bound and claimed.
func (c *Cycle) startPlan() {
	c.planStart, c.recentBinds, c.reviewNext = c.Store.Seq, 0, false
	c.queue.Reopen()
	c.wakeBag(c.need(hook.NextPlan))
}

// recent reports whether the plan in hand binds the task, or nominates its job.
func (c *Cycle) recent(t *store.Task) bool {
	return t.Token > c.planStart || c.recentClaims(t.Job) || c.reissuing && !t.Confirmed
}

func (c *Cycle) recentClaims(j *store.Job) bool {
	return len(j.Claims) > 0 && j.Claims[0].Token > c.planStart
}

func (c *Cycle) nextWake() time.Time {
	if c.cut || c.reviewNext || c.need(hook.NextPlan).len() > 0 {
		return c.Store.Now
	}
	next := timeline.Earliest(c.queue.NextDeadline(), c.alarms.Next())
	next = timeline.Earliest(next, timeline.Earliest(c.expiries.Next(), c.departures.Next()))
	next = timeline.Earliest(next, c.releaseAt)
	if c.queue.Len(queue.Parked)+c.queue.Len(queue.Gated) > 0 && c.does(evict.Requeue) {
		next = timeline.Earliest(next, c.reasks.Next())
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
	c.reissuing = false
	c.Store.Tidy()
	c.ranks.Tidy()
	c.planner.Tidy()
}

// Queued counts the jobs in one state of the queue. One that no cycle has seen yet is active.
func (c *Cycle) Queued(state queue.State) int {
	n := c.queue.Len(state)
	for _, j := range c.unsettled {
		if state == queue.Active && j.Book.Ticket == 0 && j.Ready() {
			n++
		}
	}
	return n
}
