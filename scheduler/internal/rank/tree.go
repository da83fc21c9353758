package rank

import (
	"iter"
	"math"

	"github.com/berth/berth/internal/heap"
	"github.com/berth/berth/internal/store"
)

// None is the key of a node that is out of the running.
const None = math.MinInt64

// A Tree is a tournament among all nodes: the highest key wins, then Tie, then the smallest name.
//
// Invariant: a node's key is that of its state at some version no older than
// the tree's own. So [Tree.Refresh] need only ask again about the nodes that have
// changed since, and Key must depend on nothing but the node.
type Tree struct {
	Key func(*store.Node) int64
	// Fill, unless nil, is a quicker way to set the key of every node that is in the running.
	Fill func(keys []int64)
	// Tie, unless nil, is negative if the first of two slots with equal keys wins.
	// It must depend only on what Key last saw.
	Tie func(a, b int32) int

	keys []int64
	// winners[i] is the better slot of 2i and 2i+1, where len(keys)+slot is a leaf.
	winners []int32
	order   []int32
	version uint64
	// torn says that a hook failed in the middle of a refresh.
	torn bool
}

// Refresh brings the tree up to date.
func (t *Tree) Refresh(s *store.Store) {
	if t.version == s.Version() && !t.torn {
		return
	}
	t.order = s.Order()
	if t.torn || len(s.Slots) > len(t.keys) {
		t.torn = true
		t.build(s.Slots)
	} else {
		t.torn = true
		for n := s.Newest; n != nil && n.Version > t.version; n = n.Older {
			key, old := t.Key(n), t.keys[n.Slot]
			t.keys[n.Slot] = key
			switch {
			case n.Named > t.version:
				t.replay(n.Slot, true)
			case key > old:
				t.promote(n.Slot)
			case key < old || t.Tie != nil && key != None:
				t.replay(n.Slot, false)
			}
		}
	}
	t.version, t.torn = s.Version(), false
}

func (t *Tree) build(nodes []*store.Node) {
	size := len(nodes)
	if len(t.keys) > 0 {
		size += size / 8
	}
	t.keys, t.winners = make([]int64, size), make([]int32, size)
	for i := range t.keys {
		if t.keys[i] = None; t.Fill == nil && i < len(nodes) {
			t.keys[i] = t.Key(nodes[i])
		}
	}
	if t.Fill != nil {
		t.Fill(t.keys)
	}
	for i := size - 1; i > 0; i-- {
		t.winners[i] = t.better(t.winner(2*i), t.winner(2*i+1))
	}
}

// replay plays a slot's matches again, as far up as it can make a difference.
// A slot with a new name has moved in the order of names, so all of them can.
func (t *Tree) replay(slot int32, all bool) {
	best, key := slot, t.keys[slot]
	for i := len(t.keys) + int(slot); i > 1; i /= 2 {
		rival := t.winner(i ^ 1)
		if k := t.keys[rival]; k > key || k == key && t.tieBreak(best, rival) == rival {
			best, key = rival, k
		}
		if t.winners[i/2] == best && best != slot && !all {
			return
		}
		t.winners[i/2] = best
	}
}

// promote lets a slot whose key has risen take the matches that it now wins. It keeps those that it had won.
func (t *Tree) promote(slot int32) {
	if t.winner(1) == slot {
		return
	}
	for i := (len(t.keys) + int(slot)) / 2; i > 0 && (t.winners[i] == slot || t.better(slot, t.winners[i]) == slot); i /= 2 {
		t.winners[i] = slot
	}
}

func (t *Tree) winner(i int) int32 {
	if i >= len(t.keys) {
		return int32(i - len(t.keys))
	}
	return t.winners[i]
}

func (t *Tree) better(a, b int32) int32 {
	if ka, kb := t.keys[a], t.keys[b]; ka > kb {
		return a
	} else if ka < kb {
		return b
	}
	return t.tieBreak(a, b)
}

func (t *Tree) tieBreak(a, b int32) int32 {
	if t.keys[a] == None {
		return min(a, b)
	}
	if t.Tie != nil {
		if c := t.Tie(a, b); c < 0 {
			return a
		} else if c > 0 {
			return b
		}
	}
	if t.order[a] < t.order[b] {
		return a
	}
	return b
}

// Best returns the winner of a refreshed tree, or nil if every node is out.
func (t *Tree) Best(s *store.Store) *store.Node {
	if len(t.keys) == 0 || t.keys[t.winner(1)] == None {
		return nil
	}
	return s.Slots[t.winner(1)]
}

// Walk yields the nodes of a refreshed tree that are in the running, best first.
// Before each step the tree must be as it was at the first.
func (t *Tree) Walk(s *store.Store) iter.Seq[*store.Node] {
	return func(yield func(*store.Node) bool) {
		best := t.Best(s)
		if best == nil || !yield(best) {
			return
		}
		// rest has the roots of the subtrees that hold every node not yet yielded.
		var rest []int
		order := heap.Order[int]{Less: func(a, b int) bool { return t.better(t.winner(a), t.winner(b)) == t.winner(a) }}
		for root, slot := 1, best.Slot; ; {
			for i := len(t.keys) + int(slot); i > root; i /= 2 {
				if t.keys[t.winner(i^1)] != None {
					order.Push(&rest, i^1)
				}
			}
			if len(rest) == 0 {
				return
			}
			root = order.Remove(&rest, 0)
			if slot = t.winner(root); !yield(s.Slots[slot]) {
				return
			}
		}
	}
}

// Len returns the number of leaves.
func (t *Tree) Len() int { return len(t.keys) }
