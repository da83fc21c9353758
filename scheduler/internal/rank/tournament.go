package rank

import (
	"iter"

	"github.com/berth/berth/internal/heap"
	"github.com/berth/berth/internal/store"
)

// A tournament is among nodes: the highest key wins, then the smallest name.
// Only those in the running have a leaf, so a tree of few stays in the processor's cache.
//
// Invariant: a node's key is that of its state at some version no older than
// the tree's own. So only the nodes that have changed since need be asked about again.
type tournament struct {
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

// begin prepares the tree for changes of the store's nodes.
func (t *tournament) begin(s *store.Store) {
	t.order = s.Order()
	if len(t.leafOf) < len(s.Slots) {
		t.leafOf = append(t.leafOf, make([]int32, len(s.Slots)-len(t.leafOf))...)
		t.running = append(t.running, make([]uint64, len(s.Slots)/64+1-len(t.running))...)
	}
}

// empty puts every node out of the running.
func (t *tournament) empty() {
	clear(t.running)
	t.leaves, t.free, t.winners = nil, nil, nil
}

func (t *tournament) runs(slot int32) bool { return t.running[slot>>6]>>(slot&63)&1 != 0 }

func (t *tournament) set(n *store.Node, key int64) {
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
	case key < old:
		t.replay(k, false)
	}
}

// enter gives a slot a leaf, with no key yet.
func (t *tournament) enter(slot int32) {
	if len(t.free) == 0 {
		t.double()
	}
	k := t.free[len(t.free)-1]
	t.free, t.leaves[k].slot, t.leafOf[slot] = t.free[:len(t.free)-1], slot, k
	t.running[slot>>6] |= 1 << (slot & 63)
}

func (t *tournament) double() {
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
func (t *tournament) withdraw(slot int32) {
	if t.runs(slot) {
		t.leave(slot)
	}
}

func (t *tournament) leave(slot int32) {
	k := t.leafOf[slot]
	t.leaves[k].key, t.free = None, append(t.free, k)
	t.running[slot>>6] &^= 1 << (slot & 63)
	// The slot may have a new name by now.
	t.replay(k, true)
}

// replay plays a leaf's matches again, as far up as it can make a difference.
// A slot with a new name has moved in the order of names, so all of them can.
func (t *tournament) replay(k int32, all bool) {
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
func (t *tournament) promote(k int32) {
	if t.winners[1] == k {
		return
	}
	for i := (len(t.leaves) + int(k)) / 2; i > 0 && (t.winners[i] == k || t.better(k, t.winners[i]) == k); i /= 2 {
		t.winners[i] = k
	}
}

func (t *tournament) winner(i int) int32 {
	if i >= len(t.leaves) {
		return int32(i - len(t.leaves))
	}
	return t.winners[i]
}

func (t *tournament) better(a, b int32) int32 {
	if ka, kb := t.leaves[a].key, t.leaves[b].key; ka > kb {
		return a
	} else if ka < kb {
		return b
	}
	return t.tieBreak(a, b)
}

func (t *tournament) tieBreak(a, b int32) int32 {
	if t.leaves[a].key == None {
		return min(a, b)
	}
	x, y := t.leaves[a].slot, t.leaves[b].slot
	if t.order[x] < t.order[y] {
		return a
	}
	return b
}

// Best returns the winner of a refreshed tree, or nil if every node is out.
func (t *tournament) Best(s *store.Store) *store.Node {
	if len(t.free) == len(t.leaves) {
		return nil
	}
	return s.Slots[t.leaves[t.winners[1]].slot]
}

// Walk yields the nodes of a refreshed tree that are in the running, best first.
// The tree must not change meanwhile.
func (t *tournament) Walk(s *store.Store) iter.Seq[*store.Node] {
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
func (t *tournament) Bytes() int { return 4*len(t.leafOf) + 24*len(t.leaves) }
