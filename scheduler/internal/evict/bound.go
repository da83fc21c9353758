package evict

import (
	"cmp"
	"math"
	"slices"

	"github.com/berth/berth/internal/store"
)

// A bounder works out a cost that no victims on a node can beat. It looks at
// capacity alone, so that it depends on nothing but the node, the shape and the rule.
type bounder struct {
	reader store.RoomReader
	// lacking is what the node lacks of the shape, and holders the jobs that could give it.
	lacking []store.Amount
	holders []holder
	// frees has a row for each holder, with what its tasks here free of each amount that is lacking.
	frees  []int64
	values []int64
}

// A holder is a job with tasks on the node.
type holder struct {
	// task is one of those, and started the latest start among all that could go, in milliseconds.
	task       *store.Task
	started    int64
	importance int64
	// row is where it begins in frees.
	row int
	// count and lost are the least that evicting any of them costs.
	count, lost int64
}

// boundOn returns a cost that the pool's victims on a node cannot beat. It is false if none make room there.
func (s *search) boundOn(n *store.Node, shape *store.Shape) (cost, bool) {
	if crowded(s.store, n) {
		return crowdedBound, couldHold(n, shape)
	}
	bound, ok := s.bounder.bound(n, shape, s.rule, s.inPlay, s.store.Now.UnixMilli())
	bound.lost = max(bound.lost, 0)
	return bound, ok
}

// bound is false if no victims among those covered make room for the shape. As time passes it only grows.
func (b *bounder) bound(n *store.Node, shape *store.Shape, r rule, covered func(*store.Task) bool, now int64) (cost, bool) {
	if !b.gather(n, shape, r, covered) {
		return cost{}, false
	}
	importance, ok := b.leastImportance()
	if !ok {
		return cost{}, false
	}
	b.holders = slices.DeleteFunc(b.holders, func(h holder) bool { return h.importance > importance })
	alone := cost{importance: importance, count: math.MaxInt64}
	for i := range b.holders {
		h := &b.holders[i]
		h.price(now, r)
		if c := (cost{importance: importance, count: h.count, lost: h.lost}); c.compare(alone) < 0 && b.enoughAlone(h) {
			alone = c
		}
	}
	if alone.count == 1 || len(b.holders) == 1 {
		return alone, true
	}
	jobs := max(b.fewest(), 2)
	several := cost{
		importance: importance,
		count:      b.least(jobs, func(h *holder) int64 { return h.count }),
		lost:       b.least(jobs, func(h *holder) int64 { return h.lost }),
	}
	if alone.compare(several) < 0 {
		return alone, true
	}
	return several, true
}

func (h *holder) price(now int64, r rule) {
	j, ran := h.task.Job, now-h.started
	h.count, h.lost = weight(j, 0), ran*int64(max(j.Whole, 1))
	switch {
	case r.moves():
		h.count = 1
	case ran >= longRun && !j.HasExtras:
		h.count = weight(j, partOfNode(h.task, ran))
	}
}

// gather lists what is lacking and who holds it, and reports whether anybody does.
func (b *bounder) gather(n *store.Node, shape *store.Shape, r rule, covered func(*store.Task) bool) bool {
	b.holders, b.frees, b.lacking = b.holders[:0], b.frees[:0], b.lacking[:0]
	if !couldHold(n, shape) {
		return false
	}
	first := slices.IndexFunc(n.Tasks, covered)
	if first < 0 {
		return false
	}
	b.lacking = b.reader.Read(n, store.Later).Lacking(b.lacking, shape)
	for i, t := range n.Tasks[first:] {
		if i > 0 && !covered(t) {
			continue
		}
		row := b.holderOf(t, r).row
		for k, a := range b.lacking {
			b.frees[row+k] += t.Shape.Frees(a.ID)
		}
	}
	return true
}

func couldHold(n *store.Node, shape *store.Shape) bool {
	return n.Kind.EmptyRoom().Fits(shape) && n.Kind.Accepts(shape)
}

func (b *bounder) holderOf(t *store.Task, r rule) *holder {
	j, started := t.Job, t.Since.UnixMilli()
	if j.Whole > 1 {
		// Its fellows on other nodes go with it.
		started = j.LastBound
	}
	for i := len(b.holders) - 1; i >= 0 && j.Gang; i-- {
		if h := &b.holders[i]; h.task.Job == j {
			h.started = max(h.started, started)
			return h
		}
	}
	b.holders = append(b.holders, holder{task: t, importance: r.importance(j), started: started, row: len(b.frees)})
	b.frees = append(b.frees, make([]int64, len(b.lacking))...)
	return &b.holders[len(b.holders)-1]
}

// leastImportance returns the lowest importance up to which the holders free what is lacking.
func (b *bounder) leastImportance() (int64, bool) {
	if !slices.IsSortedFunc(b.holders, byImportance) {
		slices.SortFunc(b.holders, byImportance)
	}
	last := 0
	for k, a := range b.lacking {
		i := 0
		for ; i < len(b.holders) && a.Value > 0; i++ {
			a.Value -= b.frees[b.holders[i].row+k]
		}
		if a.Value > 0 {
			return 0, false
		}
		last = max(last, i-1)
	}
	return b.holders[last].importance, true
}

func byImportance(x, y holder) int { return cmp.Compare(x.importance, y.importance) }

func (b *bounder) enoughAlone(h *holder) bool {
	for k, a := range b.lacking {
		if b.frees[h.row+k] < a.Value {
			return false
		}
	}
	return true
}

// fewest returns how many jobs it takes at least: the largest holders, for each resource.
func (b *bounder) fewest() int {
	jobs := 0
	for k, a := range b.lacking {
		b.values = b.values[:0]
		for _, h := range b.holders {
			b.values = append(b.values, b.frees[h.row+k])
		}
		slices.Sort(b.values)
		taken := 0
		for ; a.Value > 0; taken++ {
			a.Value -= b.values[len(b.values)-1-taken]
		}
		jobs = max(jobs, taken)
	}
	return jobs
}

// least returns the smallest sum of a value over so many holders.
func (b *bounder) least(jobs int, of func(*holder) int64) (sum int64) {
	b.values = b.values[:0]
	for i := range b.holders {
		b.values = append(b.values, of(&b.holders[i]))
	}
	slices.Sort(b.values)
	for _, value := range b.values[:jobs] {
		sum += value
	}
	return sum
}
