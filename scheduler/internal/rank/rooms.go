package rank

import (
	"github.com/berth/berth"
	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/topo"
)

// A RoomQuery asks how many tasks of a shape fit in each domain of a layout. It goes by
// room, selectors, taints and cordons alone, so no placement exceeds the answer.
type RoomQuery struct {
	Shape *store.Shape
	View  store.View
	// Empty asks about the nodes with no task on them, in place of a view.
	Empty  bool
	Layout *store.Layout
	// Slices has the size of the slice at each depth, or zero.
	Slices Slices
}

// Slices are the sizes of a topology's slices, by depth.
type Slices [berth.MaxLevels + 1]int32

// Sizes returns the sizes for a layout, as package topo takes them.
func (s *Slices) Sizes(l *store.Layout) []int {
	sizes := make([]int, len(l.Keys)+1)
	for depth := range sizes {
		sizes[depth] = int(s[depth])
	}
	return sizes
}

// NewTree returns a layout's tree, with no room.
func NewTree(l *store.Layout, slices *Slices) *topo.Tree {
	parents := make([]int32, len(l.Domains))
	parents[0] = -1
	for _, d := range l.Domains[1:] {
		parents[d.ID] = int32(d.Parent.ID)
	}
	return topo.New(parents, slices.Sizes(l))
}

// rooms is the answer to a [RoomQuery].
//
// Invariant: slots has the room on each of the layout's nodes as of version, and a leaf of the tree has the sum of its nodes'.
type rooms struct {
	tree    *topo.Tree
	slots   []int32
	version uint64
	reader  store.RoomReader
}

func newRooms(q RoomQuery) rooms {
	return rooms{tree: NewTree(q.Layout, &q.Slices), slots: make([]int32, len(q.Layout.Root().Nodes))}
}

func (r *rooms) refresh(s *store.Store, q RoomQuery) {
	for at, n := range s.Changed(q.Layout, r.version) {
		slots := q.Slots(&r.reader, n)
		if more := slots - int(r.slots[at]); more != 0 {
			leaf := q.Layout.LeafAt(at)
			r.tree.SetRoom(leaf, r.tree.Total(leaf)+more)
			r.slots[at] = int32(slots)
		}
	}
	r.version = s.Version()
}

// Slots returns how many tasks fit on one node, up to the most that a job may have.
func (q *RoomQuery) Slots(reader *store.RoomReader, n *store.Node) int {
	switch {
	case !n.Accepts(q.Shape):
		return 0
	case q.Empty:
		return int(min(n.Kind.EmptyRoom().Slots(q.Shape), berth.MaxTasks))
	}
	return int(min(reader.Read(n, q.View).Slots(q.Shape), berth.MaxTasks))
}
