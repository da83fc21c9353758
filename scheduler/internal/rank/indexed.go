package rank

import (
	"iter"
	"slices"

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

// fewTasks is up to how many tasks a shape may have for its first to go without a ranking.
const fewTasks = 4

// indexed keeps a rater, and rankings of the nodes, for the shapes that are in use.
//
// Invariant: all that it keeps was made in the hooks' present epoch.
type indexed struct {
	raters
	sweeps, epoch int

	byShape LRU[*store.Shape, Rater]
	// distinct hides all but one of the empty nodes that are alike, and all is for when a filter may tell those apart.
	distinct, all roomTable
	pins          pins

	// These are of the layouts of one cluster. undone counts the charges that each bias has had to undo.
	cluster *store.Domain
	scoped  LRU[scopedKey, scopedRanking]
	undone  LRU[scopedKey, int]
	rooms   LRU[roomsKey, rooms]
}

type scopedKey struct {
	shape  *store.Shape
	layout *store.Layout
	view   store.View
	// bias is nil for a ranking that any may use.
	bias Bias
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
	x.forgetScoped(stale)
}

func (x *indexed) forgetScoped(stale func(*store.Shape) bool) {
	x.undone.Forget(func(key scopedKey) bool { return stale(key.shape) })
	x.scoped.Forget(func(key scopedKey) bool { return stale(key.shape) })
	x.rooms.Forget(func(key roomsKey) bool { return stale(key.shape) })
}

func (x *indexed) Best(q Query) *store.Node {
	if nodes, pinned := x.pinned(q); pinned {
		return bestOf(q, nodes)
	}
	if q.Scope != nil || q.Bias != nil {
		return x.bestInScope(q)
	}
	x.store.NoteLabelsOf(q.Rater.shape)
	x.distinct.regroup()
	best := x.bestOfDistinct(q.Rater, q.View)
	// A hook that has just read a new label might have told the hidden nodes apart by it.
	for x.distinct.regroup() {
		best = x.bestOfDistinct(q.Rater, q.View)
	}
	return best
}

// pinned returns the nodes of a query's scope that its shape may use, or false if they are many.
func (x *indexed) pinned(q Query) ([]*store.Node, bool) {
	nodes, pinned := x.pins.nodesOf(x.store, q.Rater)
	if pinned && q.Scope != nil {
		nodes = slices.DeleteFunc(slices.Clone(nodes), func(n *store.Node) bool { return !q.Scope.Has(n) })
	}
	return nodes, pinned
}

func (x *indexed) bestOfDistinct(r *Rater, view store.View) *store.Node {
	// A shape that is used once is not worth a ranking.
	if !r.used[view] && (view == store.Later || r.shape.Tasks <= fewTasks) {
		r.used[view] = true
		return x.scan(r, view)
	}
	return x.ranking(r, &x.distinct, &r.distinct[view], view).Best(x.store)
}

func (x *indexed) bestInScope(q Query) *store.Node {
	scope := q.Scope
	if scope == nil {
		scope = x.store.Cluster()
	}
	if len(scope.Nodes) <= fewNodes {
		return bestOf(q, scope.Nodes)
	}
	x.forgetOldLayouts()
	key := scopedKey{shape: q.Rater.shape, view: q.View}
	if q.Bias == nil {
		key.layout = scope.Split()
		return x.scopedRanking(key).best(x.store, q)
	}
	key.layout, key.bias = scope.Split(q.Bias.Keys()...), q.Bias

	// Biases share a ranking, and one that takes it over must undo the last one's charges.
	// Once that has cost a bias as much as a ranking of its own would, it gets one.
	undone, _ := x.undone.Get(key)
	if *undone < len(scope.Nodes) {
		key.bias = nil
	}
	r := x.scopedRanking(key)
	if r.bias != q.Bias {
		*undone += len(r.charges)
	}
	return r.best(x.store, q)
}

func (x *indexed) scopedRanking(key scopedKey) *scopedRanking {
	r, found := x.scoped.Get(key)
	if !found {
		*r = newScopedRanking(x.store, key.layout)
		x.scoped.Weigh(key, r.bytes())
	}
	return r
}

// forgetOldLayouts lets go of what was kept for domains that nobody will ask about again.
func (x *indexed) forgetOldLayouts() {
	if x.cluster != x.store.Cluster() {
		x.cluster = x.store.Cluster()
		x.forgetScoped(func(*store.Shape) bool { return true })
	}
}

func (x *indexed) Ranked(q Query) iter.Seq[*store.Node] {
	return func(yield func(*store.Node) bool) {
		best := x.Best(q)
		if best == nil || !yield(best) {
			return
		}
		nodes, pinned := x.pinned(q)
		switch {
		case !pinned && q.Scope == nil && q.Bias == nil:
			x.afterBest(q.Rater, q.View, yield)
			return
		case !pinned:
			nodes = x.nodesOf(q.Scope)
		}
		for n := range sorted(q, nodes) {
			if n != best && !yield(n) {
				return
			}
		}
	}
}

func (x *indexed) Rooms(q RoomQuery) *topo.Tree {
	x.forgetOldLayouts()
	key := roomsKey{scopedKey{shape: q.Shape, layout: q.Layout, view: q.View}, q.Empty, q.Slices}
	r, found := x.rooms.Get(key)
	if !found {
		*r = newRooms(q)
		x.rooms.Weigh(key, 32*len(q.Layout.Domains)+4*len(r.slots))
	}
	r.refresh(x.store, q)
	return r.tree
}
