package rank

import (
	"slices"

	"github.com/berth/berth/internal/store"
)

// A ranking is a shape's tournament among the nodes of one sheet, in one view.
//
// Invariant: unless read is negative, the tree has taken in the sheet's log up to that
// entry. A hook that fails leaves read as it was, so the rest is taken in next time.
type ranking struct {
	Tree
	read int
	// updates counts the times that it began to change, and bytes is its weight on the shelf.
	updates, bytes int
}

// ranking returns the shape's ranking of a sheet, up to date.
func (j *Judge) ranking(sh *sheet, at **ranking, view store.View) *ranking {
	if *at == nil {
		*at = &ranking{read: -1}
	}
	t, s := *at, sh.store
	if sh.refresh(); t.read == sh.end() {
		return t
	}
	var v sieve
	sh.aim(&v, j.shape.Request)
	t.updates++
	if t.begin(s); t.read < sh.start {
		j.rebuild(t, &v, view)
	} else {
		for _, slot := range sh.log[t.read-sh.start:] {
			switch {
			case slot < 0:
			case v.passes(slot):
				t.set(s.Slots[slot], j.Score(s.Slots[slot], view))
			default:
				t.withdraw(slot)
			}
		}
	}
	t.read, t.version = sh.end(), s.Version()
	if more := t.Bytes() - t.bytes; more != 0 {
		t.bytes += more
		j.ranks.judges.Weigh(j.shape, more)
	}
	return t
}

func (j *Judge) rebuild(t *ranking, v *sieve, view store.View) {
	s := j.ranks.store
	t.read = -1
	t.empty()
	for slot := v.next(0); slot < len(s.Slots); slot = v.next(slot + 1) {
		t.set(s.Slots[slot], j.Score(s.Slots[slot], view))
	}
}

// afterBest yields every node but the best, in order.
func (j *Judge) afterBest(view store.View, yield func(*store.Node) bool) {
	current := func() *ranking { return j.ranking(&j.ranks.all, &j.all[view], view) }
	t, passed := current(), 0
	updates := t.updates
	for n := range t.Walk(j.ranks.store) {
		if passed++; passed > 1 && !yield(n) {
			return
		}
		if t.updates != updates {
			// The caller's trial has used this very ranking, so the rest is read from a list.
			rest := slices.Collect(current().Walk(j.ranks.store))
			slices.Values(rest[min(passed, len(rest)):])(yield)
			return
		}
	}
}

// scan finds the best node without a ranking.
func (j *Judge) scan(view store.View) (best *store.Node) {
	s, sh := j.ranks.store, &j.ranks.distinct
	var v sieve
	sh.refresh()
	sh.aim(&v, j.shape.Request)
	order, highest := s.Order(), int64(None)
	for slot := v.next(0); slot < len(s.Slots); slot = v.next(slot + 1) {
		n := s.Slots[slot]
		if score := j.Score(n, view); score > highest || score == highest && best != nil && order[slot] < order[best.Slot] {
			best, highest = n, score
		}
	}
	return best
}
