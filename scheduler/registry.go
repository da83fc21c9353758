package scheduler

import (
	"fmt"
	"slices"
	"time"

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
	// when has the conditions of [Registry.For].
	when hook.Mask
}

func add[F any](r *Registry, kind Hook, list *[]hook.Fn[F], call F) {
	if kind == "" || !slices.Contains(r.off, kind) {
		*list = append(*list, hook.Fn[F]{Plugin: r.plugin, Call: call, When: r.when})
	}
}

// refusal returns what a verdict refuses with, or nil. It notes the end of an allowance.
func (r *Registry) refusal(v Verdict) *hook.Refusal {
	if v.allowedUntil != nil {
		r.session.cycle().NoteAllowance(*v.allowedUntil)
	}
	return v.refusal
}

// For returns a registry whose hooks are asked only about the jobs that meet a
// condition, so that other jobs pay nothing for them. The condition must depend only
// on what the job was set with. A scheduler can have 64.
//
// It applies to the hooks of a job's attempt: the gate, admission, node sets, preferred
// nodes, node filters and scorers that see the session, placement checks, the lane order,
// and the hooks on victims, where the job is the one that would get the room.
// A cached hook opts out by returning nil for a shape.
func (r *Registry) For(condition func(cache.Job) bool) *Registry {
	if len(r.hooks.Conditions) == hook.MaxConditions {
		hook.Abort(fmt.Errorf("a scheduler can have at most %d conditions", hook.MaxConditions))
	}
	narrower := *r
	narrower.when |= 1 << len(r.hooks.Conditions)
	add(r, "", &r.hooks.Conditions, condition)
	return &narrower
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

// AddCacheVersionFn adds a hook for a plugin whose cached filters or scorers also
// depend on something slow, such as a price that comes by [Notify]. It is asked before each
// cycle's first attempt, and before each question such as [Scheduler.Explain]. When the
// number differs from the last, all cached answers are dropped.
func (r *Registry) AddCacheVersionFn(fn func(*Session) uint64) {
	add(r, "", &r.hooks.CacheVersions, func() uint64 { return fn(r.session) })
}

// AddDeviceOrderFn adds a scorer of the devices that have room for a share, on the
// node that has been chosen. The highest sum wins, then the fullest device, then the
// lowest number. It may depend on no more than a cached scorer does.
func (r *Registry) AddDeviceOrderFn(fn func(Device) float64) {
	add(r, NodeOrderHook, &r.hooks.DeviceScorers, func(d hook.Device) float64 {
		return fn(Device{cache.Shape(store.RefTo(d.Shape)), cache.NodeState(d.State), cache.Resource(store.RefTo(d.Resource)), d.Index})
	})
}

// AddNodeSetsFn adds a hook that offers sets of nodes, of which the request's tasks
// all go into one. For placing they are tried in turn, and for evicting the cheapest
// is taken. With no sets and [Allow], the hook has no opinion.
func (r *Registry) AddNodeSetsFn(fn func(*Session, Request) ([]Scope, Verdict)) {
	setOf := func(s Scope) hook.NodeSet {
		nodes := slices.DeleteFunc(convert(s.Nodes, nodeOf), func(n *store.Node) bool { return n == nil })
		return hook.NodeSet{Name: s.Name, Nodes: nodes}
	}
	add(r, NodeFilterHook, &r.hooks.NodeSets, func(q *hook.Request) ([]hook.NodeSet, *hook.Refusal) {
		sets, verdict := fn(r.session, Request{q})
		return convert(sets, setOf), r.refusal(verdict)
	})
}

// AddNodeFilterFn adds a filter that sees the session. It is asked lazily, from
// the best node down, with the gang's earlier tasks placed.
func (r *Registry) AddNodeFilterFn(fn func(*Session, Candidate) Verdict) {
	add(r, NodeFilterHook, &r.hooks.Filters, func(c hook.Candidate) *hook.Refusal {
		return r.refusal(fn(r.session, candidateView(c)))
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
		return r.refusal(fn(r.session, Request{q}, convert(placed, assignmentView)))
	})
}

// AddPreEnqueueFn adds a gate. A job that it refuses is gated, and costs no
// search for nodes or victims. No eviction can cure the refusal.
func (r *Registry) AddPreEnqueueFn(fn func(*Session, cache.Job) Verdict) {
	r.plugin.Admits = true
	add(r, PreEnqueueHook, &r.hooks.PreEnqueues, func(j *store.Job) *hook.Refusal { return r.refusal(fn(r.session, jobView(j))) })
}

// AddAdmissionFn adds a hook that says whether tasks, extras too, may start. It
// is asked before they are placed, and again with victims leaving. More victims
// must never turn a yes into a no. A job that it refuses, even with every
// possible victim gone, is gated and costs no node search.
func (r *Registry) AddAdmissionFn(fn func(*Session, Request) Verdict) {
	r.plugin.Admits = true
	add(r, "", &r.hooks.Admissions, func(q *hook.Request) *hook.Refusal { return r.refusal(fn(r.session, Request{q})) })
}

// AddJobOrderFn adds an order among jobs of equal priority, ahead of submit
// time. fn is negative if a goes first, and zero for no opinion. It must be a
// consistent order that changes only when one of the two jobs is set again.
func (r *Registry) AddJobOrderFn(fn func(a, b cache.Job) int) {
	add(r, JobOrderHook, &r.hooks.JobOrders, fn)
}

// AddJobRankFn adds an order among jobs of equal priority, ahead of job order hooks: the
// lowest sum of ranks goes first. It is asked when a job or its tasks change, and when the nodes do.
func (r *Registry) AddJobRankFn(fn func(*Session, cache.Job) int64) {
	add(r, JobOrderHook, &r.hooks.JobRanks, func(j *store.Job) int64 { return fn(r.session, jobView(j)) })
}

// AddPointsFn adds a hook that gives a job points, which are not negative. Points
// add to its priority in the queue, and against those who would evict or outrank it.
// They never let it evict. The hook is asked when the job or its tasks change, and at the time that it returns, unless that is zero.
func (r *Registry) AddPointsFn(fn func(*Session, cache.Job) (points int, until time.Time)) {
	add(r, JobOrderHook, &r.hooks.Points, func(j *store.Job) (int, time.Time) { return fn(r.session, jobView(j)) })
}

// AddLaneOrderFn adds an order between lanes, which are leaf quotas. fn ranks a
// lane by its next job that can act. With a rank of zero or less the job acts at
// once. With a higher one, its lane waits until no other lane has a job of a
// lower rank that can act. Ranks are compared plugin by plugin, in the
// scheduler's order, and a held lane is ranked afresh before it goes on.
func (r *Registry) AddLaneOrderFn(fn func(*Session, Request) int) {
	add(r, LaneOrderHook, &r.hooks.LaneOrders, func(q *hook.Request) int { return fn(r.session, Request{q}) })
}

// AddVictimPoolFn adds a hook that says where an action looks for victims. The
// pools of all plugins are searched in order, until one gives a plan. If there are
// none, [Preempt] and [Requeue] search all that they may take, and [Reclaim]
// takes nothing. A refusal keeps the action from evicting for this request.
func (r *Registry) AddVictimPoolFn(fn func(*Session, Request, Action) ([]Pool, Verdict)) {
	poolOf := func(p Pool) hook.Pool {
		pool := hook.Pool{Plugin: r.plugin, Name: p.Name, Admits: p.Admits, MayTake: p.MayTake, Widens: p.Widens, Limit: p.Limit.refusal}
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
		return convert(pools, poolOf), r.refusal(verdict)
	})
}

// AddVictimFilterFn adds a filter that every eviction, by every action, must
// pass. Its answer must not depend on who else is evicted: that is for a set filter.
func (r *Registry) AddVictimFilterFn(fn func(*Session, Victim) Verdict) {
	add(r, "", &r.hooks.VictimFilters, func(t hook.Threat) *hook.Refusal {
		return r.refusal(fn(r.session, Victim{taskView(t.Victim), Action(t.Action), jobView(t.For)}))
	})
}

// AddVictimSetFilterFn adds a filter of victims together, such as a disruption
// budget. It is asked as a set grows, and last of the final set. A refusal sends
// the search on to other sets. If it refuses a set, it must refuse every larger one.
func (r *Registry) AddVictimSetFilterFn(fn func(*Session, VictimSet) Verdict) {
	r.AddVictimSetFilterWhenFn(func(Action, string) bool { return true }, fn)
}

// AddVictimSetFilterWhenFn is [Registry.AddVictimSetFilterFn] for a filter that has a
// say only on some actions and pools. It saves listing the victims of the others.
func (r *Registry) AddVictimSetFilterWhenFn(when func(action Action, pool string) bool, fn func(*Session, VictimSet) Verdict) {
	add(r, "", &r.hooks.SetFilters, func(q *hook.Request, action, pool string) *hook.Refusal {
		if !when(Action(action), pool) {
			return nil
		}
		return r.refusal(fn(r.session, VictimSet{Request{q}.Victims(), Action(action), Request{q}, pool}))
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
		wake, err := fn(r.session, jobView(j), Verdict{refusal: refusal}.Reason(), Event{e})
		if err != nil {
			hook.Abort(err)
		}
		return wake
	})
}

// AddClaimHintFn adds a hook that says whether an event could make the plugin's gate or
// admission refuse a job that has claims, which they allowed. Without it, every claim is
// checked again after every change. The job's own changes need no mention.
func (r *Registry) AddClaimHintFn(fn func(*Session, Event) bool) {
	r.plugin.ClaimHint = func(e *store.Event) bool { return fn(r.session, Event{e}) }
}

// AddChangeFn adds a hook that hears of every committed change at once, before any
// hint does, so that what it keeps is never behind the session. It must not use
// [Session.Now]: a host's call has no time yet. After a restart it hears of restored
// tasks and claims when their job is set.
func (r *Registry) AddChangeFn(fn func(*Session, Event)) {
	add(r, "", &r.hooks.Trackers, func(e *store.Event) { fn(r.session, Event{e}) })
}

// AddEventFn is [Registry.AddChangeFn] for a hook that needs to know when. It hears of a
// host's call when the next cycle begins, and [Session.Now] is the time at which that counts
// as having happened. The session then shows the state after all such calls.
//
// A question that comes first, such as [Scheduler.Explain], tells the hook at once, until the
// hook first asks for the time. That stops it, and it hears that event again in the next cycle. So
// it should read the time before it changes anything.
func (r *Registry) AddEventFn(fn func(*Session, Event)) {
	r.plugin.Listens = true
	add(r, "", &r.hooks.Listeners, func(e *store.Event) { fn(r.session, Event{e}) })
}

// AddCycleFn adds a hook that runs when a cycle begins, once [Session.Now] is its time. It asks for no cycle itself.
func (r *Registry) AddCycleFn(fn func(*Session)) {
	add(r, "", &r.hooks.Beginnings, func() { fn(r.session) })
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
