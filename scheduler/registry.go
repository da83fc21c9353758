package scheduler

import (
	"slices"

	"github.com/berth/berth/cache"
	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/hook"
)

// A Registry takes one plugin's hooks. It is good only during [Plugin.Register].
//
// Every hook must be deterministic, and must answer from the session, its
// arguments, and state that it got from events or [Notify]. It may be asked any
// number of times, in trials and dry runs too, so it must not count its calls.
//
// See also the generic functions [AddJobParseFn] and [AddNotifyFn].
type Registry struct {
	scheduler *Scheduler
	session   *Session
	hooks     *hook.Set
	plugin    *hook.Plugin
	off       []Hook
}

func add[F any](r *Registry, kind Hook, list *[]hook.Fn[F], call F) {
	if kind == "" || !slices.Contains(r.off, kind) {
		*list = append(*list, hook.Fn[F]{Plugin: r.plugin, Call: call})
	}
}

// Resource returns a handle on a resource name that is good for the life of the scheduler.
func (r *Registry) Resource(name string) cache.Resource {
	return cache.Resource(store.RefTo(r.scheduler.store.Pin(name)))
}

// AddCachedNodeFilterFn adds a filter that depends on nothing but the shape and
// the node's state, so that its answers are kept until the node changes. fn is
// asked about a shape, and returns the filter for it, or nil to pass every node.
// Any refusal keeps the task off the node. It need not be monotonic, needs no
// hint, and can have no deadline.
func (r *Registry) AddCachedNodeFilterFn(fn func(cache.Shape) func(cache.NodeState) Verdict) {
	add(r, NodeFilterHook, &r.hooks.CachedFilters, func(shape cache.Shape) func(cache.NodeState) *hook.Refusal {
		filter := fn(shape)
		if filter == nil {
			return nil
		}
		return func(n cache.NodeState) *hook.Refusal { return filter(n).refusal }
	})
}

// AddCachedNodeOrderFn adds a scorer that depends on nothing but the shape and
// the node's state. fn returns the scorer for a shape, or nil for a score of zero.
// It is asked only of nodes that have room. Scores are added and rounded to
// millionths, the highest wins, and a tie goes to the smallest node name. A score
// beyond ±1e10, or NaN, is a failure.
func (r *Registry) AddCachedNodeOrderFn(fn func(cache.Shape) func(cache.NodeState) float64) {
	add(r, NodeOrderHook, &r.hooks.CachedScorers, fn)
}

// AddNodeFilterFn adds a filter that sees the session. It is asked lazily, from
// the best node down, with the gang's earlier tasks placed.
func (r *Registry) AddNodeFilterFn(fn func(*Session, Candidate) Verdict) {
	add(r, NodeFilterHook, &r.hooks.Filters, func(c hook.Candidate) *hook.Refusal {
		return fn(r.session, candidateView(c)).refusal
	})
}

// AddNodeOrderFn adds a scorer that sees the session. It makes every placement
// visit every node: prefer [Registry.AddCachedNodeOrderFn].
func (r *Registry) AddNodeOrderFn(fn func(*Session, Candidate) float64) {
	add(r, NodeOrderHook, &r.hooks.Scorers, func(c hook.Candidate) float64 { return fn(r.session, candidateView(c)) })
}

// AddPreferredNodeFn adds a hook that names a node to try before any search. The
// first preferred node that has room and passes the filters is taken, whatever its score.
func (r *Registry) AddPreferredNodeFn(fn func(*Session, cache.Task) (cache.Node, bool)) {
	add(r, "", &r.hooks.Preferences, func(t *store.Task) *store.Node {
		if n, ok := fn(r.session, taskView(t)); ok {
			return nodeOf(n)
		}
		return nil
	})
}

// AddPlacementCheckFn adds a check of a whole placement, asked with all its tasks
// placed. A refusal refuses the request: other nodes are not tried.
func (r *Registry) AddPlacementCheckFn(fn func(*Session, Request, []Assignment) Verdict) {
	add(r, NodeFilterHook, &r.hooks.PlacementChecks, func(q *hook.Request, placed []hook.Assignment) *hook.Refusal {
		return fn(r.session, Request{q}, convert(placed, assignmentView)).refusal
	})
}

// AddPreEnqueueFn adds a gate. A job that it refuses is gated, and costs no
// search for nodes or victims. No eviction can cure the refusal.
func (r *Registry) AddPreEnqueueFn(fn func(*Session, cache.Job) Verdict) {
	add(r, PreEnqueueHook, &r.hooks.PreEnqueues, func(j *store.Job) *hook.Refusal { return fn(r.session, jobView(j)).refusal })
}

// AddAdmissionFn adds a hook that says whether tasks, extras too, may start. It
// is asked before they are placed, and again with victims leaving. More victims
// must never turn a yes into a no. A job that it refuses, even with every
// possible victim gone, is gated and costs no node search.
func (r *Registry) AddAdmissionFn(fn func(*Session, Request) Verdict) {
	add(r, "", &r.hooks.Admissions, func(q *hook.Request) *hook.Refusal { return fn(r.session, Request{q}).refusal })
}

// AddJobOrderFn adds an order among jobs of equal priority, ahead of submit
// time. fn is negative if a goes first, and zero for no opinion. It must be a
// consistent order that changes only when one of the two jobs is set again.
func (r *Registry) AddJobOrderFn(fn func(a, b cache.Job) int) {
	add(r, JobOrderHook, &r.hooks.JobOrders, fn)
}

// AddLaneOrderFn adds an order between lanes, which are leaf quotas. fn ranks a
// lane by its next job that can act. With a rank of zero or less the job acts at
// once. With a higher one, its lane waits until no other lane has a job of a
// lower rank that can act. The first rank other than zero counts.
func (r *Registry) AddLaneOrderFn(fn func(*Session, Request) int) {
	add(r, LaneOrderHook, &r.hooks.LaneOrders, func(q *hook.Request) int { return fn(r.session, Request{q}) })
}

// AddVictimPoolFn adds a hook that says where an action looks for victims. The
// pools of all plugins are searched in order, until one gives a plan. If there are
// none, [Preempt] and [Requeue] search all that they may take, and [Reclaim]
// takes nothing. A refusal keeps the action from evicting for this request.
func (r *Registry) AddVictimPoolFn(fn func(*Session, Request, Action) ([]Pool, Verdict)) {
	poolOf := func(p Pool) hook.Pool {
		pool := hook.Pool{Plugin: r.plugin, Name: p.Name, Admits: p.Admits, Limit: p.Limit.refusal}
		if p.Quotas != nil {
			pool.Quotas = make([]*store.Quota, 0, len(p.Quotas))
		}
		for _, q := range p.Quotas {
			if q := store.Ref[store.Quota](q).Get(); q != nil {
				pool.Quotas = append(pool.Quotas, q)
			}
		}
		return pool
	}
	add(r, "", &r.hooks.Pools, func(q *hook.Request, action string) ([]hook.Pool, *hook.Refusal) {
		pools, verdict := fn(r.session, Request{q}, Action(action))
		return convert(pools, poolOf), verdict.refusal
	})
}

// AddVictimFilterFn adds a filter that every eviction, by every action, must
// pass. Its answer must not depend on who else is evicted: that is for a set filter.
func (r *Registry) AddVictimFilterFn(fn func(*Session, Victim) Verdict) {
	add(r, "", &r.hooks.VictimFilters, func(t hook.Threat) *hook.Refusal {
		return fn(r.session, Victim{taskView(t.Victim), Action(t.Action), jobView(t.For)}).refusal
	})
}

// AddVictimSetFilterFn adds a filter of victims together, such as a disruption
// budget. It is asked as a set grows, and last of the final set. A refusal sends
// the search on to other sets. If it refuses a set, it must refuse every larger one.
func (r *Registry) AddVictimSetFilterFn(fn func(*Session, VictimSet) Verdict) {
	add(r, "", &r.hooks.SetFilters, func(q *hook.Request, action, pool string) *hook.Refusal {
		return fn(r.session, VictimSet{Request{q}.Victims(), Action(action), Request{q}, pool}).refusal
	})
}

// AddVictimOrderFn adds an order among victims of equal priority, ahead of the
// default, which takes the latest start first. fn is negative if a goes first,
// and zero for no opinion. It must be a consistent order.
func (r *Registry) AddVictimOrderFn(fn func(a, b cache.Task) int) {
	add(r, VictimOrderHook, &r.hooks.VictimOrders, fn)
}

// AddRequeueCandidateNominationFn adds a hook that says whether a job may give
// way to the [Requeue] action. It is asked when the job or its tasks change, at
// the time that its last opinion named, and after a [Notify] of the plugin, so it
// must depend on nothing else. Each new opinion of a job adds one to
// requeue_nominations_total or requeue_nomination_skipped_total.
func (r *Registry) AddRequeueCandidateNominationFn(fn func(*Session, cache.Job) RequeueOpinion) {
	add(r, "", &r.hooks.Nominators, func(j *store.Job) hook.Opinion { return hook.Opinion(fn(r.session, jobView(j))) })
}

// AddQueueingHintFn adds a hook that says whether an event could change one of
// the plugin's refusals of a job. It is asked of each event that [Verdict.WakeOn]
// and [Verdict.InQuota] let through, and of one refusal for each code, quota and
// resource. Without a hint, all those events wake the job, and so does an error.
// The session's time is that of the last cycle.
func (r *Registry) AddQueueingHintFn(fn func(s *Session, job cache.Job, refusal Reason, e Event) (wake bool, err error)) {
	r.plugin.Hints = append(r.plugin.Hints, func(j *store.Job, refusal *hook.Refusal, e *store.Event) bool {
		wake, err := fn(r.session, jobView(j), Verdict{refusal}.Reason(), Event{e})
		if err != nil {
			hook.Abort(err)
		}
		return wake
	})
}

// AddEventFn adds a hook that hears of every committed change, before any hint
// does. After a restart it hears of restored tasks and claims when their job is set.
func (r *Registry) AddEventFn(fn func(*Session, Event)) {
	add(r, "", &r.hooks.Listeners, func(e *store.Event) { fn(r.session, Event{e}) })
}

// AddRecheckFn adds a hook for refusals that rest on something too dear to work
// out for each event. While the plugin keeps any job parked, it runs once after each
// run of changes, before the next job's turn. It may ask what-ifs, and calls
// [Session.Wake] if the answer has changed. A failure wakes all those jobs.
func (r *Registry) AddRecheckFn(fn func(*Session)) {
	add(r, "", &r.hooks.Rechecks, func() { fn(r.session) })
}

// AddNoteFn adds a hook that may add a note to the explanation of a waiting job.
func (r *Registry) AddNoteFn(fn func(*Session, cache.Job) (Reason, bool)) {
	add(r, "", &r.scheduler.notes, fn)
}
