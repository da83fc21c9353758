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

// A sieve passes the slots that may have room for a request, going by its last three resources.
type sieve struct {
	rooms [3][]int64
	wants [3]int64
}

func (sh *sheet) sieve(s *store.Store, request []store.Amount) (v sieve) {
	sh.refresh(s)
	for i := range v.rooms {
		// No resource has the ID -1, so every slot has none of it, and that is enough.
		a := store.Amount{ID: -1}
		if len(request) > 0 {
			a = request[max(len(request)-1-i, 0)]
		}
		v.rooms[i], v.wants[i] = sh.column(s, a.ID), a.Value
	}
	return v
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

// scoreAll returns the slot with the highest score, or -1. If keys is not nil, it gets the score of each slot that may have room.
func (j *Judge) scoreAll(view store.View, keys []int64) (best int) {
	r := j.ranks
	v := r.sheet.sieve(r.store, j.shape.Request)
	empty, order, highest := r.sheet.empty, r.store.Order(), int64(None)
	r.stamp++
	best = -1
	for slot := 0; slot < len(empty); slot++ {
		// Empty nodes of one kind are the same to every cached hook.
		kind, score := empty[slot], int64(0)
		if kind == nil || kind.Memo.Stamp != r.stamp {
			if slot = v.next(slot); slot == len(empty) {
				break
			}
			kind = empty[slot]
		}
		if kind != nil && kind.Memo.Stamp == r.stamp {
			score = kind.Memo.Score
		} else if score = j.Score(r.store.Slots[slot], view); kind != nil {
			kind.Memo.Stamp, kind.Memo.Score = r.stamp, score
		}
		if keys != nil {
			keys[slot] = score
		}
		if score > highest || score == highest && best >= 0 && order[slot] < order[best] {
			best, highest = slot, score
		}
	}
	return best
}
