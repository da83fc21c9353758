package rank

import (
	"slices"

	"github.com/berth/berth/internal/store"
)

// maxColumns bounds the memory of a sheet.
const maxColumns = 16

// A sheet lays the nodes' room and changes out in arrays that all shapes share, so
// that a shape reads a node itself only if it may go there.
//
// Invariant: as of version, a column has each slot's idle and releasing room, which
// no view exceeds, or -1 if it is hidden. Each change of a slot is followed by an entry in log.
type sheet struct {
	store   *store.Store
	version uint64
	columns []column
	// twins is nil if the sheet hides no node.
	twins *twins

	// log has slots in the order of their last changes, and -1 where one has changed again.
	// Its first entry is number start, and entries has the number of each slot's, plus one.
	log     []int32
	start   int
	entries []int
}

type column struct {
	id   int
	room []int64
}

func (sh *sheet) refresh() {
	s := sh.store
	if sh.version == s.Version() {
		return
	}
	if more := len(s.Slots) - len(sh.entries); more > 0 {
		sh.grow(more)
	}
	for n := s.Newest; n != nil && n.Version > sh.version; n = n.Older {
		if sh.twins != nil {
			sh.twins.note(n, sh.note)
		}
		sh.note(n.Slot)
	}
	// A reader that is further behind than this does as well to start afresh.
	if keep := len(s.Slots) + 64; len(sh.log) > 2*keep {
		sh.start += len(sh.log) - keep
		sh.log = slices.Delete(sh.log, 0, len(sh.log)-keep)
	}
	sh.version = s.Version()
}

func (sh *sheet) grow(more int) {
	sh.entries = append(sh.entries, make([]int, more)...)
	for i := range sh.columns {
		sh.columns[i].room = append(sh.columns[i].room, make([]int64, more)...)
	}
	if sh.twins != nil {
		sh.twins.seats = append(sh.twins.seats, make([]seat, more)...)
	}
}

func (sh *sheet) note(slot int32) {
	for _, c := range sh.columns {
		c.room[slot] = sh.room(slot, c.id)
	}
	if i := sh.entries[slot] - 1 - sh.start; i >= 0 {
		sh.log[i] = -1
	}
	sh.log = append(sh.log, slot)
	sh.entries[slot] = sh.end()
}

// end returns the number of the log's next entry.
func (sh *sheet) end() int { return sh.start + len(sh.log) }

func (sh *sheet) room(slot int32, id int) int64 {
	if sh.twins.hides(slot) {
		return -1
	}
	n := sh.store.Slots[slot]
	return n.Idle.At(id) + n.Releasing.At(id)
}

// column returns the room of each slot in a resource. The sheet must be fresh.
func (sh *sheet) column(id int) []int64 {
	for _, c := range sh.columns {
		if c.id == id {
			return c.room
		}
	}
	c := column{id, make([]int64, len(sh.entries))}
	for slot := range c.room {
		c.room[slot] = sh.room(int32(slot), id)
	}
	if len(sh.columns) == maxColumns {
		sh.columns = slices.Delete(sh.columns, 0, maxColumns/2)
	}
	sh.columns = append(sh.columns, c)
	return c.room
}

// A sieve passes the slots that may have room for a request, going by its last three resources.
type sieve struct {
	rooms [3][]int64
	wants [3]int64
}

// aim sets a sieve for a request. The sheet must be fresh.
func (sh *sheet) aim(v *sieve, request []store.Amount) {
	for i := range v.rooms {
		// No resource has the ID -1, so every slot has none of it, and that is enough.
		id, want := -1, int64(0)
		if len(request) > 0 {
			a := &request[max(len(request)-1-i, 0)]
			id, want = a.ID, a.Value
		}
		v.rooms[i], v.wants[i] = sh.column(id), want
	}
}

func (v *sieve) passes(slot int32) bool {
	return (v.rooms[0][slot]-v.wants[0])|(v.rooms[1][slot]-v.wants[1])|(v.rooms[2][slot]-v.wants[2]) >= 0
}

// next returns the first slot from one on that passes, or the number of slots.
// It is kept out of line so that its loop has the registers to itself.
//
//go:noinline
func (v *sieve) next(slot int) int {
	a, x, y, z := v.rooms[0], v.wants[0], v.wants[1], v.wants[2]
	b, c := v.rooms[1][:len(a)], v.rooms[2][:len(a)]
	for uint(slot) < uint(len(a)) && (a[slot]-x)|(b[slot]-y)|(c[slot]-z) < 0 {
		slot++
	}
	return slot
}
