package rank

import (
	"github.com/berth/berth/internal/store"
)

// maxColumns bounds the memory of a sheet.
const maxColumns = 16

// A sheet lays the nodes out for a scan, which then reads a node itself only if
// it may have room and is not an empty twin of one already scored.
//
// Invariant: as of version, a column has each slot's idle and releasing room,
// which no view exceeds, and empty has its kind if it has no task or claim.
type sheet struct {
	columns []column
	empty   []*store.Kind
	version uint64
}

type column struct {
	id   int
	room []int64
}

func (sh *sheet) refresh(s *store.Store) {
	if more := len(s.Slots) - len(sh.empty); more > 0 {
		sh.empty = append(sh.empty, make([]*store.Kind, more)...)
		for i := range sh.columns {
			sh.columns[i].room = append(sh.columns[i].room, make([]int64, more)...)
		}
	}
	for n := s.Newest; n != nil && n.Version > sh.version; n = n.Older {
		if sh.empty[n.Slot] = nil; len(n.Tasks)+len(n.Claims) == 0 {
			sh.empty[n.Slot] = n.Kind
		}
		for _, c := range sh.columns {
			c.note(n)
		}
	}
	sh.version = s.Version()
}

func (c column) note(n *store.Node) { c.room[n.Slot] = n.Idle.At(c.id) + n.Releasing.At(c.id) }

// column returns the room of each slot in a resource. The sheet must be fresh.
func (sh *sheet) column(s *store.Store, id int) []int64 {
	for _, c := range sh.columns {
		if c.id == id {
			return c.room
		}
	}
	c := column{id, make([]int64, len(s.Slots))}
	for _, n := range s.Slots {
		c.note(n)
	}
	if len(sh.columns) == maxColumns {
		sh.columns = append(sh.columns[:0], sh.columns[maxColumns/2:]...)
	}
	sh.columns = append(sh.columns, c)
	return c.room
}

// sift appends the slots that may have room for a request, going by its last three resources.
func (sh *sheet) sift(s *store.Store, request []store.Amount, slots []int32) []int32 {
	sh.refresh(s)
	slots = append(slots, make([]int32, len(s.Slots))...)
	if len(request) == 0 {
		for i := range slots {
			slots[i] = int32(i)
		}
		return slots
	}
	var rooms [3][]int64
	var wants [3]int64
	for i := range rooms {
		a := request[max(len(request)-1-i, 0)]
		rooms[i], wants[i] = sh.column(s, a.ID), a.Value
	}
	a, b, c, kept := rooms[0], rooms[1][:len(rooms[0])], rooms[2][:len(rooms[0])], 0
	for i := range a {
		// Without a branch, which the processor could not predict.
		slots[kept] = int32(i)
		kept += int(^uint64((a[i]-wants[0])|(b[i]-wants[1])|(c[i]-wants[2])) >> 63)
	}
	return slots[:kept]
}

// scoreAll tells found of each slot that the shape can go on, with its score.
func (j *Judge) scoreAll(view store.View, found func(slot int32, score int64)) {
	r := j.ranks
	r.slots = r.sheet.sift(r.store, j.shape.Request, r.slots[:0])
	r.stamp++
	for _, slot := range r.slots {
		// Empty nodes of one kind are the same to every cached hook.
		kind, score := r.sheet.empty[slot], int64(0)
		if kind != nil && kind.Memo.Stamp == r.stamp {
			score = kind.Memo.Score
		} else if score = j.Score(r.store.Slots[slot], view); kind != nil {
			kind.Memo.Stamp, kind.Memo.Score = r.stamp, score
		}
		if score != None {
			found(slot, score)
		}
	}
}
