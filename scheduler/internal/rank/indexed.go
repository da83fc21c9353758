package rank

import (
	"iter"

	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/hook"
	"github.com/berth/berth/scheduler/internal/topo"
)

// These bound the memory of the rankings of all nodes, and that of each other kind of index.
const (
	maxBytes       = 480 << 20
	maxScopedBytes = 64 << 20
)

// fewNodes is how many cost less to score than to rank.
const fewNodes = 8

// indexed keeps a rater, and rankings of the nodes, for the shapes that are in use.
//
// Invariant: all that it keeps was made in the hooks' present epoch.
type indexed struct {
	raters
	sweeps, epoch int

	byShape LRU[*store.Shape, Rater]
	// distinct hides all but one of the empty nodes that are alike, and all is for when a filter may tell those apart.
	distinct, all roomTable
	scoped        LRU[scopedKey, scopedRanking]
	rooms         LRU[roomsKey, rooms]
}

type scopedKey struct {
	shape  *store.Shape
	layout *store.Layout
	view   store.View
}

type roomsKey struct {
	scopedKey
	empty  bool
	slices Slices
}

func newIndexed(s *store.Store, hooks *hook.Set) *indexed {
	x := &indexed{distinct: roomTable{store: s, empty: newEmptyNodes()}, all: roomTable{store: s}}
	x.raters = raters{store: s, hooks: hooks, finder: x}
	x.byShape.MaxWeight, x.scoped.MaxWeight, x.rooms.MaxWeight = maxBytes, maxScopedBytes, maxScopedBytes
	return x
}

func (x *indexed) Rater(shape *store.Shape) *Rater {
	if x.epoch != x.hooks.Epoch {
		x.epoch = x.hooks.Epoch
		x.forget(func(*store.Shape) bool { return true })
	}
	r, _ := x.byShape.Get(shape)
	if r.shape == nil {
		*r = x.newRater(shape)
	}
	return r
}

func (x *indexed) Tidy() {
	if x.sweeps != x.store.Sweeps {
		x.sweeps = x.store.Sweeps
		x.forget(func(s *store.Shape) bool { return s.Dead })
	}
}

func (x *indexed) forget(stale func(*store.Shape) bool) {
	x.byShape.Forget(stale)
	x.scoped.Forget(func(key scopedKey) bool { return stale(key.shape) })
	x.rooms.Forget(func(key roomsKey) bool { return stale(key.shape) })
}

func (x *indexed) Best(q Query) *store.Node {
	if q.Scope != nil || q.Bias != nil {
		return x.bestInScope(q)
	}
	r := q.Rater
	// A shape that is used once is not worth a ranking.
	if !r.used[q.View] {
		r.used[q.View] = true
		return x.scan(r, q.View)
	}
	return x.ranking(r, &x.distinct, &r.distinct[q.View], q.View).Best(x.store)
}

func (x *indexed) bestInScope(q Query) *store.Node {
	scope := q.Scope
	if scope == nil {
		scope = x.store.Cluster()
	}
	if len(scope.Nodes) <= fewNodes {
		return bestOf(q, scope.Nodes)
	}
	var keys []string
	if q.Bias != nil {
		keys = q.Bias.Keys()
	}
	key := scopedKey{q.Rater.shape, scope.Split(keys...), q.View}
	r, found := x.scoped.Get(key)
	if !found {
		*r = newScopedRanking(x.store, key.layout)
		x.scoped.Weigh(key, r.bytes()+key.layout.Bytes())
	}
	return r.best(x.store, q)
}

func (x *indexed) Ranked(q Query) iter.Seq[*store.Node] {
	return func(yield func(*store.Node) bool) {
		best := x.Best(q)
		if best == nil || !yield(best) {
			return
		}
		if q.Scope == nil && q.Bias == nil {
			x.afterBest(q.Rater, q.View, yield)
			return
		}
		for n := range sorted(q, x.nodesOf(q.Scope)) {
			if n != best && !yield(n) {
				return
			}
		}
	}
}

func (x *indexed) Rooms(q RoomQuery) *topo.Tree {
	key := roomsKey{scopedKey{q.Shape, q.Layout, q.View}, q.Empty, q.Slices}
	r, found := x.rooms.Get(key)
	if !found {
		*r = newRooms(q)
		x.rooms.Weigh(key, 40*len(q.Layout.Domains)+q.Layout.Bytes())
	}
	r.refresh(x.store, q)
	return r.tree
}
