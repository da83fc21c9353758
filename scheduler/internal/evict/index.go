package evict

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/rank"
)

const (
	// maxBytes bounds the memory of all indexes, in which a cost takes costBytes.
	maxBytes, costBytes = 720 << 20, 24
	// fewTasks is the size of a pool that is quicker to read than to index.
	fewTasks = 64
)

// indexKey is all that a bound depends on, besides the node. That for Reclaim
// has no quota, so that every quota shares one index.
type indexKey struct {
	shape    *store.Shape
	quota    *store.Quota
	priority int
}

// An index is a tournament of the nodes by bound. Invariant: costs has, for each
// slot, the bound that the tree last took its key from.
type index struct {
	tree  rank.Tree
	costs []cost
}

// nodesByBound yields the nodes on which victims might make room, by bound and then by name.
func (s *search) nodesByBound(shape *store.Shape) iter.Seq2[*store.Node, cost] {
	r, key := s.rule, indexKey{shape, s.quota, s.priority}
	if s.action == Reclaim {
		r, key = rule{action: Reclaim}, indexKey{shape: shape}
	}
	size := s.size()
	if s.Exhaustive || s.action == Requeue || size <= fewTasks || s.action == Reclaim && size < s.store.Evictable/8 {
		return s.sortedByBound(shape, &r)
	}
	x := s.index(key, r)
	return func(yield func(*store.Node, cost) bool) {
		for n := range x.tree.Walk(s.store) {
			if !yield(n, x.costs[n.Slot]) {
				return
			}
		}
	}
}

func (p *Planner) index(key indexKey, r rule) *index {
	x, found := p.indexes.Get(key)
	if !found {
		x.tree.Tie = func(a, b int32) int { return x.costs[a].compare(x.costs[b]) }
	}
	before := x.bytes()
	x.costs = append(x.costs, make([]cost, len(p.store.Slots)-len(x.costs))...)
	r.job = nil
	x.tree.Refresh(p.store, func(n *store.Node) int64 {
		c, ok := p.bounder.bound(n, key.shape, &r)
		if !ok {
			return rank.None
		}
		x.costs[n.Slot] = c
		return max(^c.importance, rank.None+1)
	})
	if more := x.bytes() - before; more != 0 {
		p.indexes.Weigh(key, more)
	}
	return x
}

func (x *index) bytes() int { return x.tree.Bytes() + costBytes*len(x.costs) }

// Tidy forgets the shapes that the store has.
func (p *Planner) Tidy() {
	if p.sweeps != p.store.Sweeps {
		p.sweeps = p.store.Sweeps
		p.indexes.Forget(func(k indexKey) bool { return k.shape.Dead })
	}
}

func (s *search) sortedByBound(shape *store.Shape, r *rule) iter.Seq2[*store.Node, cost] {
	type bounded struct {
		node *store.Node
		cost cost
	}
	nodes := s.store.Slots
	if !s.Exhaustive {
		nodes = s.nodesOfPool(shape)
	}
	var list []bounded
	for _, n := range nodes {
		if c, ok := s.bounder.bound(n, shape, r); ok {
			list = append(list, bounded{n, c})
		}
	}
	slices.SortFunc(list, func(a, b bounded) int {
		return cmp.Or(a.cost.compare(b.cost), strings.Compare(a.node.Name, b.node.Name))
	})
	return func(yield func(*store.Node, cost) bool) {
		for _, b := range list {
			if !yield(b.node, b.cost) {
				return
			}
		}
	}
}

// nodesOfPool returns the nodes on which the pool's tasks hold enough for the shape, in no order.
func (s *search) nodesOfPool(shape *store.Shape) []*store.Node {
	s.seen = append(s.seen, make([]int32, len(s.store.Slots)-len(s.seen))...)
	var nodes []*store.Node
	width, lacking := len(shape.Request), s.lacking[:0]
	for t := range s.inAnyOrder {
		n := t.Node
		if s.seen[n.Slot] == 0 {
			nodes = append(nodes, n)
			s.seen[n.Slot] = int32(len(nodes))
			room := s.gauge.Room(n, store.Later)
			for _, a := range shape.Request {
				lacking = append(lacking, a.Value-room.At(a.ID))
			}
		}
		for i, a := range shape.Request {
			lacking[int(s.seen[n.Slot]-1)*width+i] -= t.Shape.Amount(a.ID)
		}
	}
	s.lacking = lacking
	return slices.DeleteFunc(nodes, func(n *store.Node) bool {
		first := int(s.seen[n.Slot]-1) * width
		s.seen[n.Slot] = 0
		return slices.ContainsFunc(lacking[first:first+width], func(amount int64) bool { return amount > 0 })
	})
}
