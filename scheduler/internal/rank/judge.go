package rank

import (
	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/hook"
)

// A Judge rates nodes for one shape, by the core's rules and the cached hooks.
type Judge struct {
	ranks *Ranks
	shape *store.Shape
	hook.ShapeHooks

	// These are by view. The rankings are of the sheets of those names.
	used          [2]bool
	distinct, all [2]*ranking
}

func (j *Judge) prepare(r *Ranks, shape *store.Shape) {
	*j = Judge{ShapeHooks: r.hooks.ForShape(shape), ranks: r, shape: shape}
}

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
	state := store.StateOf(n, view, room, 0)
	if j.Filtered() && j.Veto(state).Refusal != nil || len(n.Claims) > 0 && j.breaksClaim(n) {
		return None
	}
	return j.Rate(state)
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
