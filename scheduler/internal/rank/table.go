package rank

import (
	"math/bits"
	"slices"

	"github.com/berth/berth/internal/store"
)

// maxColumns bounds the memory of a table.
const maxColumns = 16

// A roomTable lays the nodes' room and changes out in arrays that all shapes share, so
// that a shape reads a node itself only if it may go there.
//
// Invariant: as of version, a column has each slot's idle and releasing room, which
// no view exceeds, or -1 if it is hidden. Each change of a slot is followed by an entry in log.
type roomTable struct {
	store   *store.Store
	version uint64
	columns []*column
	// empty is nil if the table hides no node.
	empty *emptyNodes
	// labelsRead is the store's count of those by which empty tells nodes apart.
	labelsRead int

	// log has slots in the order of their last changes, and -1 where one has changed again.
	// Its first entry is number start, and entries has the number of each slot's, plus one.
	log     []int32
	start   int
	entries []int
}

type column struct {
	id   int
	room []int64
	// open has a bit for each slot that is not hidden and has some room or, if no resource has the ID, none.
	open []uint64
}

// read takes in a node's room.
func (c *column) read(n *store.Node, hidden bool) {
	slot, room := n.Slot, int64(-1)
	if !hidden {
		room = n.Idle.At(c.id) + n.Releasing.At(c.id)
	}
	c.room[slot] = room
	c.open[slot>>6] &^= 1 << (slot & 63)
	if room > 0 || room == 0 && c.id < 0 {
		c.open[slot>>6] |= 1 << (slot & 63)
	}
}

func (c *column) grow(slots int) {
	c.room = append(c.room, make([]int64, slots-len(c.room))...)
	c.open = append(c.open, make([]uint64, slots/64+1-len(c.open))...)
}

func (t *roomTable) refresh() {
	s := t.store
	if t.version == s.Version() {
		return
	}
	if more := len(s.Slots) - len(t.entries); more > 0 {
		t.grow(more)
	}
	if t.version == 0 {
		// In this order no empty node displaces the first of its family.
		for _, n := range s.ByName() {
			t.takeIn(n)
		}
		t.version = s.Version()
	}
	for n := s.Newest; n != nil && n.Version > t.version; n = n.Older {
		t.takeIn(n)
	}
	// A reader that is further behind than this does as well to start afresh.
	if keep := len(s.Slots) + 64; len(t.log) > 2*keep {
		t.start += len(t.log) - keep
		t.log = slices.Delete(t.log, 0, len(t.log)-keep)
	}
	t.version = s.Version()
}

func (t *roomTable) takeIn(n *store.Node) {
	if t.empty != nil {
		t.empty.note(n, t.note)
	}
	t.note(n.Slot)
}

// regroup starts afresh if more labels have been read, and reports whether it did. Every reader is then too far behind to go on.
func (t *roomTable) regroup() bool {
	if t.labelsRead == t.store.LabelsRead() {
		return false
	}
	*t = roomTable{store: t.store, empty: newEmptyNodes(), labelsRead: t.store.LabelsRead(), start: t.end() + 1}
	return true
}

func (t *roomTable) grow(more int) {
	t.entries = append(t.entries, make([]int, more)...)
	for _, c := range t.columns {
		c.grow(len(t.entries))
	}
	if t.empty != nil {
		t.empty.places = append(t.empty.places, make([]familyPlace, more)...)
	}
}

func (t *roomTable) note(slot int32) {
	n, hidden := t.store.Slots[slot], t.empty.hides(slot)
	for _, c := range t.columns {
		c.read(n, hidden)
	}
	if i := t.entries[slot] - 1 - t.start; i >= 0 {
		t.log[i] = -1
	}
	t.log = append(t.log, slot)
	t.entries[slot] = t.end()
}

// end returns the number of the log's next entry.
func (t *roomTable) end() int { return t.start + len(t.log) }

// column returns the room of each slot in a resource. The table must be fresh.
func (t *roomTable) column(id int) *column {
	for _, c := range t.columns {
		if c.id == id {
			return c
		}
	}
	return t.addColumn(id)
}

func (t *roomTable) addColumn(id int) *column {
	c := &column{id: id}
	c.grow(len(t.entries))
	for _, n := range t.store.Slots {
		c.read(n, t.empty.hides(n.Slot))
	}
	if len(t.columns) == maxColumns {
		t.columns = slices.Delete(t.columns, 0, maxColumns/2)
	}
	t.columns = append(t.columns, c)
	return c
}

// A sieve passes the slots that may have room for a request, going by its last three resources.
type sieve struct {
	rooms [3][]int64
	wants [3]int64
	open  [3][]uint64
}

// aim sets a sieve for a request. The table must be fresh.
func (t *roomTable) aim(v *sieve, request []store.Amount) {
	for i := range v.rooms {
		// No resource has the ID -1, so every slot has none of it, and that is enough.
		id, want := -1, int64(0)
		if len(request) > 0 {
			a := &request[max(len(request)-1-i, 0)]
			id, want = a.ID, a.Value
		}
		c := t.column(id)
		v.rooms[i], v.open[i], v.wants[i] = c.room, c.open, want
	}
}

func (v *sieve) passes(slot int32) bool {
	return (v.rooms[0][slot]-v.wants[0])|(v.rooms[1][slot]-v.wants[1])|(v.rooms[2][slot]-v.wants[2]) >= 0
}

// slots yields the slots that pass, in order.
func (v *sieve) slots(yield func(int32) bool) {
	for word, open := range v.open[0] {
		for open &= v.open[1][word] & v.open[2][word]; open != 0; open &= open - 1 {
			if slot := int32(word<<6 + bits.TrailingZeros64(open)); v.passes(slot) && !yield(slot) {
				return
			}
		}
	}
}
