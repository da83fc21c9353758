// Package rank finds the best node for a shape. A plain [Finder] looks at every
// node each time. An indexed one gives the same answers (G8), and looks only at
// the nodes that have changed since it was last asked.
package rank

import (
	"iter"
	"math"

	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/hook"
	"github.com/berth/berth/scheduler/internal/topo"
)

// None is the score of a node that a task cannot go on.
const None = math.MinInt64

// SoftUnit is the score, in fixed point, of one unit of weight in a node preference
// or a soft rule. At 1,000 points it outweighs packing of the default weight.
const SoftUnit = 1000 * 1_000_000

// A Finder ranks nodes by score. A tie goes to the smallest name.
type Finder interface {
	// Rater returns the shape's rater, which is good until a hook is next called.
	Rater(shape *store.Shape) *Rater
	// Best returns the node with the highest score, or nil.
	Best(q Query) *store.Node
	// Ranked yields the nodes that the shape can go on, best first. Between steps
	// the caller may run trials, if it undoes them.
	Ranked(q Query) iter.Seq[*store.Node]
	// Rooms returns how many more tasks fit in each domain of a layout, by the
	// domain's ID. It is good until the next call, and must be left as it was found.
	Rooms(q RoomQuery) *topo.Tree
	// Tidy forgets the shapes that the store has.
	Tidy()
}

// A Query asks where a task of a rater's shape should go.
type Query struct {
	Rater *Rater
	View  store.View
	// Scope has the nodes that may be chosen. Nil is all of them.
	Scope *store.Domain
	// Bias, unless nil, lowers scores or bars nodes, a domain at a time.
	Bias Bias
}

// A Bias is a penalty on each value of some node labels. It must be comparable, and is quickest if it is used again.
type Bias interface {
	// Keys returns the labels. It is quickest if those with fewest values come first.
	Keys() []string
	// Penalty returns what comes off the score of every node that has the same value
	// of one of the keys as this one does, or [Barred]. It is from 0 to [MaxPenalty].
	Penalty(key int, n *store.Node) int64
	// Easings returns a number that changes whenever some penalty may have fallen.
	Easings() uint64
}

const (
	// MaxPenalty leaves room in a score for a penalty on each of 512 keys.
	MaxPenalty = 1 << 53
	// Barred is the penalty that keeps a task off.
	Barred = math.MaxInt64
)

// New returns an indexed finder, or a plain one.
func New(s *store.Store, hooks *hook.Set, exhaustive bool) Finder {
	if exhaustive {
		return newPlain(s, hooks)
	}
	return newIndexed(s, hooks)
}

// Score returns a node's score less its penalties, or [None]. It does not look at the scope.
func (q Query) Score(n *store.Node) int64 {
	score := q.Rater.Score(n, q.View)
	if score == None || q.Bias == nil {
		return score
	}
	for key := range q.Bias.Keys() {
		penalty := q.Bias.Penalty(key, n)
		if penalty == Barred {
			return None
		}
		score -= penalty
	}
	return score
}
