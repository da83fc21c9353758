package evict

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/rank"
)

// cost ranks the victims of one node against those of another.
type cost struct {
	// importance is that of the most important victim.
	importance int64
	// started is the sum of the bind times. Among as many victims, the largest loses least work.
	started int64
	victims int32
}

func (a cost) compareCoarsely(b cost) int {
	return cmp.Or(cmp.Compare(a.importance, b.importance), cmp.Compare(a.victims, b.victims))
}

func (a cost) compare(b cost) int {
	return cmp.Or(a.compareCoarsely(b), cmp.Compare(b.started, a.started))
}

// A bounder works out a cost that no victims on a node can beat. It looks at
// capacity alone, so that it depends on nothing but the node, the shape and the rule.
type bounder struct {
	gauge   store.Gauge
	tasks   []*store.Task
	lacking []store.Amount
	values  []int64
}

// bound is false if no victims that the rule covers make room for the shape.
func (b *bounder) bound(n *store.Node, shape *store.Shape, r *rule) (c cost, ok bool) {
	if !n.Kind.Allocatable.Covers(shape.Request) || !n.Kind.Accepts(shape) {
		return c, false
	}
	b.tasks = b.tasks[:0]
	for _, t := range n.Tasks {
		if r.covers(t) {
			b.tasks = append(b.tasks, t)
		}
	}
	if len(b.tasks) == 0 {
		return c, false
	}
	defer clear(b.tasks)
	room := b.gauge.Room(n, store.Later)
	b.lacking = b.lacking[:0]
	for _, a := range shape.Request {
		if a.Value -= room.At(a.ID); a.Value > 0 {
			b.lacking = append(b.lacking, a)
		}
	}
	if c.importance, ok = b.leastImportance(r); !ok {
		return c, false
	}
	c.victims = b.fewest()
	c.started = b.latest(int(c.victims))
	return c, true
}

// leastImportance returns the lowest importance up to which the tasks cover what is lacking, and drops those above it.
func (b *bounder) leastImportance(r *rule) (int64, bool) {
	slices.SortFunc(b.tasks, func(x, y *store.Task) int { return cmp.Compare(r.importance(x.Job), r.importance(y.Job)) })
	last := 0
	for _, a := range b.lacking {
		i := 0
		for ; i < len(b.tasks) && a.Value > 0; i++ {
			a.Value -= b.tasks[i].Shape.Amount(a.ID)
		}
		if a.Value > 0 {
			return 0, false
		}
		last = max(last, i-1)
	}
	importance := r.importance(b.tasks[last].Job)
	for last < len(b.tasks) && r.importance(b.tasks[last].Job) == importance {
		last++
	}
	b.tasks = b.tasks[:last]
	return importance, true
}

// fewest returns how many victims it takes at least: the largest for each resource, or the smallest gang.
func (b *bounder) fewest() int32 {
	victims := math.MaxInt32
	for _, t := range b.tasks {
		victims = min(victims, max(t.Job.Whole, 1))
	}
	for _, a := range b.lacking {
		b.values = b.values[:0]
		for _, t := range b.tasks {
			b.values = append(b.values, t.Shape.Amount(a.ID))
		}
		slices.Sort(b.values)
		taken := 0
		for ; a.Value > 0; taken++ {
			a.Value -= b.values[len(b.values)-1-taken]
		}
		victims = max(victims, taken)
	}
	return int32(victims)
}

// latest returns the largest sum of bind times that so many victims can have.
func (b *bounder) latest(victims int) (sum int64) {
	b.values = b.values[:0]
	gangs := false
	for _, t := range b.tasks {
		switch {
		case t.Job.Gang && victims > 1:
			// Any of the victims may be this task's fellows on other nodes.
			b.values, gangs = append(b.values, t.Job.LastBound), true
		case victims > 1 || b.coversAlone(t):
			b.values = append(b.values, t.Since.UnixMilli())
		}
	}
	if len(b.values) == 0 {
		return math.MinInt64
	}
	if gangs || victims > len(b.values) {
		return slices.Max(b.values) * int64(victims)
	}
	slices.Sort(b.values)
	for _, started := range b.values[len(b.values)-victims:] {
		sum += started
	}
	return sum
}

func (b *bounder) coversAlone(t *store.Task) bool {
	return !slices.ContainsFunc(b.lacking, func(a store.Amount) bool { return t.Shape.Amount(a.ID) < a.Value })
}

const (
	// maxLeaves bounds the memory of all indexes: a leaf takes 36 bytes.
	maxLeaves = 20 << 20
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
		r.job = nil
		x.tree.Tie = func(a, b int32) int { return x.costs[a].compare(x.costs[b]) }
		x.tree.Key = func(n *store.Node) int64 {
			c, ok := p.bounder.bound(n, key.shape, &r)
			if !ok {
				return rank.None
			}
			x.costs[n.Slot] = c
			return max(^c.importance, rank.None+1)
		}
	}
	if more := len(p.store.Slots) - len(x.costs); more > 0 {
		x.costs = append(x.costs, make([]cost, more)...)
		p.indexes.Weigh(key, more)
	}
	x.tree.Refresh(p.store)
	return x
}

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
		nodes = nil
		for t := range s.inAnyOrder {
			nodes = append(nodes, t.Node)
		}
		slices.SortFunc(nodes, func(a, b *store.Node) int { return cmp.Compare(a.Slot, b.Slot) })
		nodes = slices.Compact(nodes)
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
