package scheduler

import (
	"fmt"
	"log/slog"
	"slices"
	"time"

	"go.uber.org/multierr"

	"github.com/berth/berth"
	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/cycle"
	"github.com/berth/berth/scheduler/internal/evict"
	"github.com/berth/berth/scheduler/internal/solve"
)

// An Action is one way of starting a job, or the reason for an eviction.
type Action string

const (
	// Allocate uses room that is idle or being released. It is always tried
	// first, wherever it is listed, since nobody is evicted for nothing.
	Allocate Action = solve.Allocate
	// Requeue evicts whole jobs of lower priority that a hook has nominated.
	Requeue Action = evict.Requeue
	// Reclaim evicts tasks of other quotas, from the pools that a plugin offers.
	Reclaim Action = evict.Reclaim
	// Preempt evicts tasks of the same quota that have a lower priority.
	Preempt Action = evict.Preempt
	// Consolidate moves tasks of no higher priority to other nodes: each is evicted
	// only if its job gets a claim for it in the same plan. It is off by default.
	Consolidate Action = evict.Consolidate
)

// The actions that evict for no waiting job. They are always on, and cannot be listed.
const (
	// Release evicts the rest of a gang that has been below its minimum for the claim timeout.
	Release Action = evict.Release
	// Drain empties a draining node, as the victim filters allow until its deadline.
	Drain Action = cycle.Drain
	// Requested is an eviction that the host or a plugin has asked for. No victim filter has a say on it, or on those below.
	Requested Action = cycle.Request
	// Suspend stops the tasks of a suspended job.
	Suspend Action = store.ActionSuspend
	// Restart stops the rest of a gang that restarts together.
	Restart Action = store.ActionRestart
	// Remove stops a task that its job no longer has, or whose job has been removed or has failed.
	Remove Action = store.ActionRemove
)

// The defaults of the options.
const (
	DefaultClaimTimeout = 10 * time.Minute
	DefaultSearchBudget = 20_000
)

// An Option sets up a [Scheduler]. A later one overrides an earlier one, except that plugins add up.
type Option func(*options)

type options struct {
	cycle.Config
	actions       []Action
	plugins       []Plugin
	logger        *slog.Logger
	stored        Stored
	wholeStatuses bool
}

// WithPlugins adds plugins. Their order is that in which their hooks are asked.
func WithPlugins(plugins ...Plugin) Option {
	return func(o *options) { o.plugins = append(o.plugins, plugins...) }
}

// WithActions chooses the actions and the order in which a job tries them. They
// must include [Allocate]. The default is Allocate, Requeue, Reclaim, Preempt.
func WithActions(actions ...Action) Option {
	return func(o *options) { o.actions = slices.Clone(actions) }
}

// WithEqualPriorityRequeue lets [Requeue] evict for a job of equal priority, which gives time slicing.
func WithEqualPriorityRequeue() Option { return func(o *options) { o.EqualPriority = true } }

// WithClaimTimeout sets how long a claim lasts, a leaving task is counted on, and
// a gang below its minimum keeps its room.
func WithClaimTimeout(d time.Duration) Option { return func(o *options) { o.ClaimTimeout = d } }

// WithSearchBudget bounds one action's search for victims for one job. A step is
// one task placed in a trial that failed, or one set of victims refused. A job whose
// search ran out says so in its explanation.
func WithSearchBudget(steps int) Option { return func(o *options) { o.Budget = steps } }

// WithWorkLimit bounds the work of one cycle, so that a flood of jobs cannot hold the
// lock for long. A step is one attempt, one task placed in a trial, one node or set of
// victims weighed, or one claim or recheck. An attempt is never split, so a cycle may go
// over by one, which [WithSearchBudget] bounds. The rest follows in the same order, and
// [Plan.NextWake] asks for it at once. After a cycle that only repeated refusals the
// limit doubles, until one runs to its end. Zero, the default, is no limit, except under [Scheduler.Run].
func WithWorkLimit(units int) Option { return func(o *options) { o.WorkLimit = units } }

// WithoutShortcuts turns off rankings, classes, parking, hints and pruning: every
// job is tried on every node after every change. The decisions are the same, and
// far slower. It is the reference for tests and benchmarks.
func WithoutShortcuts() Option { return func(o *options) { o.Exhaustive = true } }

// WithoutStatuses leaves statuses out of plans, for a host that does not store
// them and so cannot restart. [Scheduler.Status] still works.
func WithoutStatuses() Option { return func(o *options) { o.Unstored = true } }

// WithLogger logs warnings, and each cycle's counts at the debug level. The default is no logging.
func WithLogger(logger *slog.Logger) Option { return func(o *options) { o.logger = logger } }

// WithStored continues from what an earlier scheduler's plans told the host to store.
//
// The host then sets its nodes, quotas, jobs and tasks again, and reports what
// happened meanwhile, before the first cycle. A stored job that is not set by then
// counts as removed. The first plan repeats, with the same tokens, each bind that
// was not reported [Bound] and each eviction that was not reported [Leaving].
func WithStored(stored Stored) Option { return func(o *options) { o.stored = stored } }

func gather(opts []Option) (options, error) {
	o := options{
		Config:  cycle.Config{ClaimTimeout: DefaultClaimTimeout, Rules: solve.Rules{Budget: DefaultSearchBudget}},
		actions: []Action{Allocate, Requeue, Reclaim, Preempt},
	}
	for _, opt := range opts {
		if opt != nil {
			opt(&o)
		}
	}
	var err error
	require := func(ok bool, place, cause string) {
		if !ok {
			err = multierr.Append(err, &berth.Fault{Place: place, Cause: cause})
		}
	}
	require(o.ClaimTimeout > 0, "claim timeout", "must be above zero")
	require(o.Budget > 0, "search budget", "must be above zero")
	require(o.WorkLimit >= 0, "work limit", "must not be negative")
	require(slices.Contains(o.actions, Allocate), "actions", "without allocate no job could start")
	for i, a := range o.actions {
		place := fmt.Sprintf("action %q", a)
		require(slices.Contains([]Action{Allocate, Requeue, Reclaim, Preempt, Consolidate}, a), place, "is not allocate, requeue, reclaim, preempt or consolidate")
		require(!slices.Contains(o.actions[:i], a), place, "is listed twice")
		if a != Allocate {
			o.Evicting = append(o.Evicting, string(a))
		}
	}
	names := map[string]bool{}
	for i, p := range o.plugins {
		if require(p != nil, fmt.Sprintf("plugin %d", i), "is nil"); p != nil {
			require(p.Name() != "", fmt.Sprintf("plugin %d", i), "has no name")
			require(!names[p.Name()], fmt.Sprintf("plugin %q", p.Name()), "is listed twice")
			names[p.Name()] = true
		}
	}
	return o, err
}
