package evict

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/berth/berth/internal/store"
)

// A bounder works out a cost that no victims on a node can beat. It looks at
// capacity alone, so that it depends on nothing but the node, the shape and the rule.
type bounder struct {
	gauge   store.Gauge
	tasks   []*store.Task
	lacking []store.Amount
	values  []int64
}

// boundOn returns a cost that the pool's victims on a node cannot beat. It is false if none make room there.
func (s *search) boundOn(n *store.Node, shape *store.Shape) (cost, bool) {
	shared, _ := s.rule.shared()
	if shared == nil {
		shared = s.rule
	}
	return s.bounder.bound(n, shape, shared, func(t *store.Task) bool { return covers(shared, t) }, s.store.Now)
}

// bound is false if no victims among those covered make room for the shape.
func (b *bounder) bound(n *store.Node, shape *store.Shape, r rule, covered func(*store.Task) bool, now time.Time) (c cost, ok bool) {
	if !n.Kind.Allocatable.Covers(shape.Request) || !n.Kind.Accepts(shape) {
		return c, false
	}
	b.tasks = b.tasks[:0]
	for _, t := range n.Tasks {
		if covered(t) {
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
	c.count = b.fewest()
	c.lost = int64(c.count)*now.UnixMilli() - b.latest(int(c.count))
	return c, true
}

// leastImportance returns the lowest importance up to which the tasks cover what is lacking, and drops those above it.
func (b *bounder) leastImportance(r rule) (int64, bool) {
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
		victims = min(victims, max(int(t.Job.Whole), 1))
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
		return math.MinInt64 / 2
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
