package rank

import (
	"github.com/berth/berth/internal/heap"
	"github.com/berth/berth/internal/store"
)

// twins knows which empty nodes are of one kind. Those are the same to every
// cached hook, so only the first by name can be the best node, and it hides the others.
//
// Invariant: an empty node that has been noted is in the family of its kind, as it then was.
type twins struct {
	families map[*store.Kind]*family
	// seats are by slot.
	seats []seat
	order heap.Order[twin]
}

// A family is a heap of the empty nodes of a kind.
type family struct {
	kind    *store.Kind
	members []twin
}

// A twin has a copy of its name, since the slot may take another before that is noted.
type twin struct {
	name string
	slot int32
}

type seat struct {
	family *family
	at     int
}

func newTwins() *twins {
	t := &twins{families: map[*store.Kind]*family{}}
	t.order.Less = func(a, b twin) bool { return a.name < b.name }
	t.order.Moved = func(x twin, i int) { t.seats[x.slot].at = i }
	return t
}

// hides reports whether a slot has a twin that goes before it.
func (t *twins) hides(slot int32) bool { return t != nil && t.seats[slot].at > 0 }

// note takes in a node's change, and calls changed for each other slot that it hides or uncovers.
func (t *twins) note(n *store.Node, changed func(slot int32)) {
	empty := n.Kind.Present && len(n.Tasks)+len(n.Claims) == 0
	if s := t.seats[n.Slot]; s.family != nil {
		f := s.family
		if empty && f.kind == n.Kind && f.members[s.at].name == n.Name {
			return
		}
		t.order.Remove(&f.members, s.at)
		if t.seats[n.Slot] = (seat{}); len(f.members) == 0 {
			delete(t.families, f.kind)
		} else if s.at == 0 {
			changed(f.members[0].slot)
		}
	}
	if !empty {
		return
	}
	f := t.families[n.Kind]
	if f == nil {
		f = &family{kind: n.Kind}
		t.families[n.Kind] = f
	}
	first := n.Slot
	if len(f.members) > 0 {
		first = f.members[0].slot
	}
	t.seats[n.Slot].family = f
	if t.order.Push(&f.members, twin{n.Name, n.Slot}); f.members[0].slot != first {
		changed(first)
	}
}
