package rank

import (
	"slices"

	"github.com/berth/berth/internal/store"
)

// A ranking is a shape's tournament among the nodes of one table, in one view.
//
// Invariant: unless read is negative, the tree has taken in the table's log up to that
// entry. A hook that fails leaves read as it was, so the rest is taken in next time.
type ranking struct {
	tournament
	read int
	// updates counts the times that it began to change, and bytes is its weight in the cache.
	updates, bytes int
}

// ranking returns the shape's ranking of a table, up to date.
func (x *indexed) ranking(r *Rater, table *roomTable, at **ranking, view store.View) *ranking {
	if *at == nil {
		*at = &ranking{read: -1}
	}
	t, s := *at, table.store
	table.refresh()
	if t.read == table.end() {
		return t
	}
	var v sieve
	table.aim(&v, r.shape.Request)
	t.updates++
	t.begin(s)
	if t.read < table.start {
		x.rebuild(r, t, &v, view)
	} else {
		for _, slot := range table.log[t.read-table.start:] {
			switch {
			case slot < 0:
			case v.passes(slot):
				t.set(s.Slots[slot], r.Score(s.Slots[slot], view))
			default:
				t.withdraw(slot)
			}
		}
	}
	t.read, t.version = table.end(), s.Version()
	if more := t.Bytes() - t.bytes; more != 0 {
		t.bytes += more
		x.byShape.Weigh(r.shape, more)
	}
	return t
}

func (x *indexed) rebuild(r *Rater, t *ranking, v *sieve, view store.View) {
	s := x.store
	t.read = -1
	t.empty()
	for slot := range v.slots {
		t.set(s.Slots[slot], r.Score(s.Slots[slot], view))
	}
}

// afterBest yields every node but the best, in order.
func (x *indexed) afterBest(r *Rater, view store.View, yield func(*store.Node) bool) {
	current := func() *ranking { return x.ranking(r, &x.all, &r.all[view], view) }
	t, passed := current(), 0
	updates := t.updates
	for n := range t.Walk(x.store) {
		passed++
		if passed > 1 && !yield(n) {
			return
		}
		if t.updates != updates {
			// The caller's trial has used this very ranking, so the rest is read from a list.
			rest := slices.Collect(current().Walk(x.store))
			slices.Values(rest[min(passed, len(rest)):])(yield)
			return
		}
	}
}

// scan finds the best node without a ranking.
func (x *indexed) scan(r *Rater, view store.View) (best *store.Node) {
	s, table := x.store, &x.distinct
	var v sieve
	table.refresh()
	table.aim(&v, r.shape.Request)
	order, highest := s.Order(), int64(None)
	for slot := range v.slots {
		n := s.Slots[slot]
		if score := r.Score(n, view); score > highest || score == highest && best != nil && order[slot] < order[best.Slot] {
			best, highest = n, score
		}
	}
	return best
}
