package rank

import (
	"github.com/berth/berth/cache"
	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/hook"
)

// A Judge rates nodes for one shape, by the core's rules and the cached hooks.
type Judge struct {
	ranks   *Ranks
	shape   *store.Shape
	filters []hook.Fn[func(cache.NodeState) *hook.Refusal]
	scorers []hook.Fn[func(cache.NodeState) float64]

	// These are by view. The rankings are of the sheets of those names.
	used          [2]bool
	distinct, all [2]*ranking
}

func (j *Judge) prepare(r *Ranks, shape *store.Shape) {
	*j = Judge{
		filters: forShape(r.hooks, r.hooks.CachedFilters, shape),
		scorers: forShape(r.hooks, r.hooks.CachedScorers, shape),
		ranks:   r, shape: shape,
	}
}

func forShape[A any](hooks *hook.Set, all []hook.Fn[func(cache.Shape) func(cache.NodeState) A], shape *store.Shape) (list []hook.Fn[func(cache.NodeState) A]) {
	for _, h := range all {
		hooks.Inside = h.Plugin.ID
		call := h.Call(cache.Shape(store.RefTo(shape)))
		if hooks.Inside = 0; call != nil {
			list = append(list, hook.Fn[func(cache.NodeState) A]{Plugin: h.Plugin, Call: call})
		}
	}
	return list
}

// Filtered reports whether any cached filter has a say on the shape.
func (j *Judge) Filtered() bool { return len(j.filters) > 0 }

// Score returns the node's score in fixed point, or [None] if a task of the shape cannot go there.
func (j *Judge) Score(n *store.Node, view store.View) int64 {
	room := n.Idle
	if len(n.Claims) > 0 || n.Leavers > 0 {
		room = j.ranks.gauge.Room(n, view)
	}
	if !room.Covers(j.shape.Request) || !n.Kind.Accepts(j.shape) {
		return None
	}
	return j.rate(n, view, room)
}

// Takes reports whether a task of the shape can go on a node where it has a claim.
// Later claims were made with this one in place, so they need no protection from it.
func (j *Judge) Takes(n *store.Node, view store.View) bool {
	room := j.ranks.gauge.Room(n, view)
	return room.Covers(j.shape.Request) && n.Kind.Accepts(j.shape) && j.Veto(store.StateOf(n, view, room, 0)).Refusal == nil
}

func (j *Judge) rate(n *store.Node, view store.View, room store.Vector) int64 {
	state, hooks := store.StateOf(n, view, room, 0), j.ranks.hooks
	if len(j.filters) > 0 && j.Veto(state).Refusal != nil || len(n.Claims) > 0 && j.breaksClaim(n) {
		return None
	}
	sum := 0.0
	for i := range j.scorers {
		h := &j.scorers[i]
		hooks.Inside = h.Plugin.ID
		sum += hook.CheckScore(h.Call(cache.NodeState(state)))
	}
	hooks.Inside = 0
	return hook.Fixed(sum)
}

// Veto returns the first cached filter's refusal of a node's state. Its Refusal is nil if there is none.
func (j *Judge) Veto(state store.State) hook.Veto {
	hooks := j.ranks.hooks
	for _, h := range j.filters {
		hooks.Inside = h.Plugin.ID
		r := h.Call(cache.NodeState(state))
		if hooks.Leave(r); r != nil {
			return hook.Veto{Plugin: h.Plugin, Refusal: r}
		}
	}
	return hook.Veto{}
}

// breaksClaim reports whether the task would make a cached filter refuse one that
// has a claim on the node. Without this, a victim that was evicted to cure such a
// refusal could come straight back, and be evicted again.
func (j *Judge) breaksClaim(n *store.Node) bool {
	r := j.ranks
	if len(r.hooks.CachedFilters) == 0 {
		return false
	}
	for _, claim := range n.Claims {
		other := r.Judge(claim.Shape)
		if !other.Filtered() {
			continue
		}
		r.scratch = append(r.scratch[:0], r.claimGauge.Room(n, store.Later)...)
		room := r.scratch
		room.Add(claim.Shape.Request, 1)
		before := other.Veto(store.StateOf(n, store.Later, room, -1))
		room.Add(j.shape.Request, -1)
		if before.Refusal == nil && other.Veto(store.StateOf(n, store.Later, room, 0)).Refusal != nil {
			return true
		}
	}
	return false
}
