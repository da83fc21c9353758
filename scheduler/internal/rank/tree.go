package rank

import (
	"iter"

	"github.com/berth/berth/internal/heap"
	"github.com/berth/berth/internal/store"
)

// A Tree is a tournament among nodes: the highest key wins, then Tie, then the smallest name.
// Only those in the running have a leaf, so a tree of few stays in the processor's cache.
//
// Invariant: a node's key is that of its state at some version no older than
// the tree's own. So only the nodes that have changed since need be asked about again.
type Tree struct {
	// Tie, unless nil, is negative if the first of two slots with equal keys wins.
	// It must depend only on what was known when their keys were last asked for.
	Tie func(a, b int32) int

	// running has a bit for each slot that has a leaf, and leafOf has its number.
	running []uint64
	leafOf  []int32
	// leaves are as many as a power of two. One that is free has the key None.
	leaves []leaf
	free   []int32
	// winners[i] is the better leaf of 2i and 2i+1, where len(leaves)+k is leaf k.
	winners []int32

	order   []int32
	version uint64
}

type leaf struct {
	key  int64
	slot int32
}

// Refresh brings the tree up to date, by a key that depends on nothing but the node.
func (t *Tree) Refresh(s *store.Store, key func(*store.Node) int64) {
	t.begin(s)
	for n := s.Newest; n != nil && n.Version > t.version; n = n.Older {
		t.set(n, key(n))
	}
	t.version = s.Version()
}

// begin prepares the tree for changes of the store's nodes.
func (t *Tree) begin(s *store.Store) {
	t.order = s.Order()
	if len(t.leafOf) < len(s.Slots) {
		t.leafOf = append(t.leafOf, make([]int32, len(s.Slots)-len(t.leafOf))...)
		t.running = append(t.running, make([]uint64, len(s.Slots)/64+1-len(t.running))...)
	}
}

// empty puts every node out of the running.
func (t *Tree) empty() {
	clear(t.running)
	t.leaves, t.free, t.winners = nil, nil, nil
}

func (t *Tree) runs(slot int32) bool { return t.running[slot>>6]>>(slot&63)&1 != 0 }

func (t *Tree) set(n *store.Node, key int64) {
	if key == None {
		t.withdraw(n.Slot)
		return
	}
	if !t.runs(n.Slot) {
		t.enter(n.Slot)
	}
	k := t.leafOf[n.Slot]
	old := t.leaves[k].key
	t.leaves[k].key = key
	switch {
	case old != None && n.Named > t.version:
		t.replay(k, true)
	case key > old:
		t.promote(k)
	case key < old || t.Tie != nil:
		t.replay(k, false)
	}
}

// enter gives a slot a leaf, with no key yet.
func (t *Tree) enter(slot int32) {
	if len(t.free) == 0 {
		t.double()
	}
	k := t.free[len(t.free)-1]
	t.free, t.leaves[k].slot, t.leafOf[slot] = t.free[:len(t.free)-1], slot, k
	t.running[slot>>6] |= 1 << (slot & 63)
}

func (t *Tree) double() {
	old := t.leaves
	size := max(2*len(old), 16)
	t.leaves, t.winners, t.free = make([]leaf, size), make([]int32, size), make([]int32, 0, size-len(old))
	copy(t.leaves, old)
	for k := size - 1; k >= len(old); k-- {
		t.leaves[k].key, t.free = None, append(t.free, int32(k))
	}
	for i := size - 1; i > 0; i-- {
		t.winners[i] = t.better(t.winner(2*i), t.winner(2*i+1))
	}
}

// withdraw puts a slot out of the running.
func (t *Tree) withdraw(slot int32) {
	if t.runs(slot) {
		t.leave(slot)
	}
}

func (t *Tree) leave(slot int32) {
	k := t.leafOf[slot]
	t.leaves[k].key, t.free = None, append(t.free, k)
	t.running[slot>>6] &^= 1 << (slot & 63)
	// The slot may have a new name by now.
	t.replay(k, true)
}

// replay plays a leaf's matches again, as far up as it can make a difference.
// A slot with a new name has moved in the order of names, so all of them can.
func (t *Tree) replay(k int32, all bool) {
	best := k
	for i := len(t.leaves) + int(k); i > 1; i /= 2 {
		best = t.better(best, t.winner(i^1))
		if t.winners[i/2] == best && best != k && !all {
			return
		}
		t.winners[i/2] = best
	}
}

// promote lets a leaf whose key has risen take the matches that it now wins. It keeps those that it had won.
func (t *Tree) promote(k int32) {
	if t.winners[1] == k {
		return
	}
	for i := (len(t.leaves) + int(k)) / 2; i > 0 && (t.winners[i] == k || t.better(k, t.winners[i]) == k); i /= 2 {
		t.winners[i] = k
	}
}

func (t *Tree) winner(i int) int32 {
	if i >= len(t.leaves) {
		return int32(i - len(t.leaves))
	}
	return t.winners[i]
}

func (t *Tree) better(a, b int32) int32 {
	if ka, kb := t.leaves[a].key, t.leaves[b].key; ka > kb {
		return a
	} else if ka < kb {
		return b
	}
	return t.tieBreak(a, b)
}

func (t *Tree) tieBreak(a, b int32) int32 {
	if t.leaves[a].key == None {
		return min(a, b)
	}
	x, y := t.leaves[a].slot, t.leaves[b].slot
	if t.Tie != nil {
		if c := t.Tie(x, y); c < 0 {
			return a
		} else if c > 0 {
			return b
		}
	}
	if t.order[x] < t.order[y] {
		return a
	}
	return b
}

// Best returns the winner of a refreshed tree, or nil if every node is out.
func (t *Tree) Best(s *store.Store) *store.Node {
	if len(t.free) == len(t.leaves) {
		return nil
	}
	return s.Slots[t.leaves[t.winners[1]].slot]
}

// Walk yields the nodes of a refreshed tree that are in the running, best first.
// The tree must not change meanwhile.
func (t *Tree) Walk(s *store.Store) iter.Seq[*store.Node] {
	return func(yield func(*store.Node) bool) {
		best := t.Best(s)
		if best == nil || !yield(best) {
			return
		}
		// rest has the roots of the subtrees that hold every node not yet yielded.
		var rest []int
		order := heap.Order[int]{Less: func(a, b int) bool { return t.better(t.winner(a), t.winner(b)) == t.winner(a) }}
		for root, k := 1, t.winners[1]; ; {
			for i := len(t.leaves) + int(k); i > root; i /= 2 {
				if t.leaves[t.winner(i^1)].key != None {
					order.Push(&rest, i^1)
				}
			}
			if len(rest) == 0 {
				return
			}
			root = order.Remove(&rest, 0)
			k = t.winner(root)
			if !yield(s.Slots[t.leaves[k].slot]) {
				return
			}
		}
	}
}

// Bytes returns about how much memory the tree takes.
func (t *Tree) Bytes() int { return 4*len(t.leafOf) + 24*len(t.leaves) }
