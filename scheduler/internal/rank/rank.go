// Package rank finds the best node for a shape without looking at the nodes that
// have not changed since it last did.
package rank

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/hook"
)

// maxLeaves bounds the memory of all rankings: a leaf takes 12 bytes.
const maxLeaves = 40 << 20

// Ranks keeps a judge, and a ranking of the nodes, for the shapes that are in use.
type Ranks struct {
	store *store.Store
	hooks *hook.Set
	// exhaustive keeps nothing from one call to the next.
	exhaustive bool

	judges Shelf[*store.Shape, Judge]
	sweeps int
	sheet  sheet
	// stamp marks the memos on node kinds that belong to the scan in progress.
	stamp uint64

	gauge, claimGauge store.Gauge
	scratch           store.Vector
}

// New returns empty rankings.
func New(s *store.Store, hooks *hook.Set, exhaustive bool) *Ranks {
	return &Ranks{store: s, hooks: hooks, exhaustive: exhaustive, judges: Shelf[*store.Shape, Judge]{MaxWeight: maxLeaves}}
}

// Judge returns the shape's judge.
func (r *Ranks) Judge(shape *store.Shape) *Judge {
	var j *Judge
	if r.exhaustive {
		j = &Judge{}
	} else {
		j, _ = r.judges.Get(shape)
	}
	if j.shape == nil {
		j.prepare(r, shape)
	}
	return j
}

// Tidy forgets the shapes that the store has.
func (r *Ranks) Tidy() {
	if r.sweeps != r.store.Sweeps {
		r.sweeps = r.store.Sweeps
		r.judges.Forget(func(s *store.Shape) bool { return s.Dead })
	}
}

// Best returns the node with the highest score, or nil.
func (j *Judge) Best(view store.View) *store.Node {
	if j.ranks.exhaustive {
		return j.plainScan(view)
	}
	// A scan is quicker than building a ranking, and than catching up with changes to most nodes.
	s, last := j.ranks.store, j.usedAt[view]
	if j.usedAt[view] = s.Version(); last == 0 || s.Version()-last > uint64(len(s.Slots)/2) {
		return j.scan(view)
	}
	return j.tree(view).Best(s)
}

func (j *Judge) plainScan(view store.View) (best *store.Node) {
	highest := int64(None)
	for _, n := range j.ranks.store.ByName() {
		if score := j.Score(n, view); score > highest {
			best, highest = n, score
		}
	}
	return best
}

func (j *Judge) scan(view store.View) *store.Node {
	if best := j.scoreAll(view, nil); best >= 0 {
		return j.ranks.store.Slots[best]
	}
	return nil
}

func (j *Judge) tree(view store.View) *Tree {
	s := j.ranks.store
	if j.trees[view] == nil {
		j.trees[view] = &Tree{
			Key:  func(n *store.Node) int64 { return j.Score(n, view) },
			Fill: func(keys []int64) { j.scoreAll(view, keys) },
		}
	}
	t := j.trees[view]
	before := t.Len()
	if t.Refresh(s); t.Len() != before {
		j.ranks.judges.Weigh(j.shape, t.Len()-before)
	}
	return t
}

// Ranked yields the nodes that the shape can go on, best first. Between steps
// the caller may run trials, if it undoes them.
func (j *Judge) Ranked(view store.View) iter.Seq[*store.Node] {
	if j.ranks.exhaustive {
		return j.sorted(view)
	}
	return func(yield func(*store.Node) bool) {
		t := j.tree(view)
		for n := range t.Walk(j.ranks.store) {
			if !yield(n) {
				return
			}
			t.Refresh(j.ranks.store)
		}
	}
}

func (j *Judge) sorted(view store.View) iter.Seq[*store.Node] {
	scores := map[*store.Node]int64{}
	var nodes []*store.Node
	for _, n := range j.ranks.store.Slots {
		if score := j.Score(n, view); score != None {
			nodes, scores[n] = append(nodes, n), score
		}
	}
	slices.SortFunc(nodes, func(a, b *store.Node) int {
		return cmp.Or(cmp.Compare(scores[b], scores[a]), strings.Compare(a.Name, b.Name))
	})
	return slices.Values(nodes)
}
