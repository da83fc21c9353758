package scheduler

import (
	"slices"

	"github.com/berth/berth/cache"
	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/hook"
)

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
