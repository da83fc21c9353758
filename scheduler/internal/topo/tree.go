// Package topo chooses the domains for a gang of like tasks. It knows only a tree
// of numbers: how many more tasks fit in each leaf, and how many are there already.
//
// Depth 0 is the root, and depth d is the dth level of a topology, widest first.
package topo

// A Tree is the room in nested domains. All leaves are at one depth.
//
// Invariant: a domain's total is the sum of its children's room, and its room is
// that total rounded down to the unit of its depth.
type Tree struct {
	// domains are in the order of depth and then of path, so a domain's children are neighbours.
	domains []domain
	// firstAt has the first domain of each depth, and then the number of domains.
	firstAt []int
	// units has, for each depth, what a domain there holds a multiple of.
	units []int
	// sliced is the depth of the widest slice, or that of the leaves.
	sliced int
}

type domain struct {
	parent, depth int32
	// Its children are those from first up to end.
	first, end  int32
	total, room int
}

// New returns a tree with no room. parents has the parent of each domain, in the
// order of depth and then of path, with -1 for the root. sizes has the size of
// the slice at each depth from 0 to that of the leaves, or zero where there is none.
func New(parents []int32, sizes []int) *Tree {
	leaves := len(sizes) - 1
	t := &Tree{domains: make([]domain, len(parents)), units: Units(sizes), firstAt: make([]int, leaves+2), sliced: leaves}
	for depth := leaves; depth >= 0; depth-- {
		if sizes[depth] > 1 {
			t.sliced = depth
		}
	}
	for id, parent := range parents {
		d := &t.domains[id]
		d.parent = parent
		if parent >= 0 {
			above := &t.domains[parent]
			if above.end == 0 {
				above.first = int32(id)
			}
			above.end = int32(id) + 1
			d.depth = above.depth + 1
		}
		for depth := int(d.depth) + 1; depth < len(t.firstAt); depth++ {
			t.firstAt[depth] = id + 1
		}
	}
	return t
}

// Units returns, for each depth, what the slices at and below it make a domain there hold a multiple of.
func Units(sizes []int) []int {
	units := make([]int, len(sizes))
	unit := 1
	for depth := len(sizes) - 1; depth >= 0; depth-- {
		unit = leastMultiple(unit, max(sizes[depth], 1))
		units[depth] = unit
	}
	return units
}

func leastMultiple(a, b int) int {
	x, y := a, b
	for y != 0 {
		x, y = y, x%y
	}
	return a / x * b
}

// SetRoom says how many more tasks fit in a leaf.
func (t *Tree) SetRoom(leaf, tasks int) {
	more := tasks - t.domains[leaf].total
	for id := leaf; id >= 0 && more != 0; id = int(t.domains[id].parent) {
		d := &t.domains[id]
		d.total += more
		room := d.total
		if unit := t.units[d.depth]; unit > 1 {
			room -= room % unit
		}
		more, d.room = room-d.room, room
	}
}

// Room returns how many more tasks fit in a domain, in whole slices.
func (t *Tree) Room(id int) int { return t.domains[id].room }

// Total returns the room of a domain before it is rounded to its own slice.
func (t *Tree) Total(id int) int { return t.domains[id].total }

// Roomiest returns the first domain of a depth with most room, or -1 if there is none.
func (t *Tree) Roomiest(depth int) int {
	best := -1
	for id := t.firstAt[depth]; id < t.firstAt[depth+1]; id++ {
		if best < 0 || t.domains[id].room > t.domains[best].room {
			best = id
		}
	}
	return best
}

// leafDepth returns the depth of the leaves.
func (t *Tree) leafDepth() int { return len(t.units) - 1 }

func (t *Tree) depth(id int) int { return int(t.domains[id].depth) }

// children appends the children of a domain that have room.
func (t *Tree) children(list []int, id int) []int {
	for child := int(t.domains[id].first); child < int(t.domains[id].end); child++ {
		if t.domains[child].room > 0 {
			list = append(list, child)
		}
	}
	return list
}

// tighter orders domains by least room, then least room before rounding, then path.
func (t *Tree) tighter(a, b int) int {
	x, y := &t.domains[a], &t.domains[b]
	switch {
	case x.room != y.room:
		return x.room - y.room
	case x.total != y.total:
		return x.total - y.total
	}
	return a - b
}

// roomier orders domains by most room, and those of equal room as tighter does.
func (t *Tree) roomier(a, b int) int {
	if more := t.domains[b].room - t.domains[a].room; more != 0 {
		return more
	}
	return t.tighter(a, b)
}
