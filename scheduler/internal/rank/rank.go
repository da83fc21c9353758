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

// maxBytes bounds the memory of all rankings.
const maxBytes = 480 << 20

// Ranks keeps a judge, and a ranking of the nodes, for the shapes that are in use.
type Ranks struct {
	store *store.Store
	hooks *hook.Set
	// exhaustive keeps nothing from one call to the next.
	exhaustive bool

	judges Shelf[*store.Shape, Judge]
	// epoch is that of the hooks when the judges were made.
	sweeps, epoch int
	// distinct hides the twins of an empty node, and all is for when a filter may tell those apart.
	distinct, all sheet

	gauge, claimGauge store.Gauge
	scratch           store.Vector
}

// New returns empty rankings.
func New(s *store.Store, hooks *hook.Set, exhaustive bool) *Ranks {
	return &Ranks{
		store: s, hooks: hooks, exhaustive: exhaustive, judges: Shelf[*store.Shape, Judge]{MaxWeight: maxBytes},
		distinct: sheet{store: s, twins: newTwins()}, all: sheet{store: s},
	}
}

// Judge returns the shape's judge.
func (r *Ranks) Judge(shape *store.Shape) *Judge {
	if r.epoch != r.hooks.Epoch {
		r.epoch = r.hooks.Epoch
		r.judges.Forget(func(*store.Shape) bool { return true })
	}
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
	// A shape that is used once is not worth a ranking.
	if !j.used[view] {
		j.used[view] = true
		return j.scan(view)
	}
	return j.ranking(&j.ranks.distinct, &j.distinct[view], view).Best(j.ranks.store)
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

// Ranked yields the nodes that the shape can go on, best first. Between steps
// the caller may run trials, if it undoes them.
func (j *Judge) Ranked(view store.View) iter.Seq[*store.Node] {
	if j.ranks.exhaustive {
		return j.sorted(view)
	}
	return func(yield func(*store.Node) bool) {
		if best := j.Best(view); best != nil && yield(best) {
			j.afterBest(view, yield)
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
