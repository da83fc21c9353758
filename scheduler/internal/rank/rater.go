package rank

import (
	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/hook"
)

// raters is what the raters of one finder share.
type raters struct {
	store  *store.Store
	hooks  *hook.Set
	finder Finder

	reader, claimReader store.RoomReader
	scratch             store.Room
	// room is that of the node in hand. It may be the node's own, and must not be changed.
	room store.Room
}

// A Rater rates nodes for one shape, by the core's rules and the cached hooks.
// What it says of a node depends on nothing else, which is what lets it be cached.
type Rater struct {
	hook.ShapeHooks
	*raters
	shape *store.Shape

	// The indexed finder keeps these, by view. The rankings are of its tables of those names.
	used          [2]bool
	distinct, all [2]*ranking
	pinning       pinning
}

func (r *raters) newRater(shape *store.Shape) Rater {
	return Rater{ShapeHooks: r.hooks.ForShape(shape), raters: r, shape: shape}
}

// Score returns the node's score in fixed point, or [None] if a task of the shape cannot go there.
func (r *Rater) Score(n *store.Node, view store.View) int64 {
	if n.TooBusy(r.shape, view) {
		return None
	}
	r.room = r.reader.Read(n, view)
	if !r.room.Fits(r.shape) || !n.Accepts(r.shape) {
		return None
	}
	state := store.StateIn(n, view, &r.room, 0)
	if r.refuses(n, state) {
		return None
	}
	return r.Rate(state) + Preference(r.shape, n)
}

// Preference returns the part of a node's score that the shape's node preferences give. Meeting all is worth two units.
func Preference(shape *store.Shape, n *store.Node) int64 {
	if len(shape.Preferences) == 0 {
		return 0
	}
	return int64(2 * SoftUnit * shape.Preference(n.Kind))
}

// TakesClaimed reports whether a task of the shape can go on a node where it has a claim.
// Later claims were made with this one in place, so they need no protection from it.
func (r *Rater) TakesClaimed(n *store.Node, view store.View) bool {
	if n.TooBusy(r.shape, view) {
		return false
	}
	r.room = r.reader.Read(n, view)
	return r.room.Fits(r.shape) && n.Kind.Accepts(r.shape) && r.Veto(store.StateIn(n, view, &r.room, 0)).Refusal == nil
}

func (r *Rater) refuses(n *store.Node, state store.State) bool {
	return r.Filtered() && r.Veto(state).Refusal != nil || len(n.Claims) > 0 && r.breaksClaim(n)
}

// breaksClaim reports whether the task would make a cached filter refuse one that
// has a claim on the node. Without this, a victim that was evicted to cure such a
// refusal could come straight back, and be evicted again (G7).
func (r *Rater) breaksClaim(n *store.Node) bool {
	if len(r.hooks.CachedFilters) == 0 {
		return false
	}
	for _, claim := range n.Claims {
		other := r.finder.Rater(claim.Shape)
		if !other.Filtered() {
			continue
		}
		room := &r.scratch
		*room = r.claimReader.Read(n, store.Later).Copy(*room)
		room.Free(claim)
		before := other.Veto(store.StateIn(n, store.Later, room, -1))
		room.Take(r.shape, nil)
		if before.Refusal == nil && other.Veto(store.StateIn(n, store.Later, room, 0)).Refusal != nil {
			return true
		}
	}
	return false
}
