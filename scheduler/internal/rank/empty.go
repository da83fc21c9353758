package rank

import (
	"github.com/berth/berth/internal/heap"
	"github.com/berth/berth/internal/store"
)

// emptyNodes knows which empty nodes are alike but for labels that nobody has read. Those are the same to every
// cached hook, so only the first by name can be the best node, and it hides the others.
//
// Invariant: an empty node that has been noted is in the family of its likeness, as it then was.
type emptyNodes struct {
	families map[string]*family
	likeness []byte
	// places are by slot.
	places []familyPlace
	order  heap.Order[member]
}

// A family is a heap of the empty nodes that are alike.
type family struct {
	likeness string
	members  []member
}

// A member has a copy of its name, since the slot may take another before that is noted.
type member struct {
	name string
	slot int32
}

type familyPlace struct {
	family *family
	kind   *store.Kind
	at     int
}

func newEmptyNodes() *emptyNodes {
	e := &emptyNodes{families: map[string]*family{}}
	e.order.Less = func(a, b member) bool { return a.name < b.name }
	e.order.Moved = func(x member, i int) { e.places[x.slot].at = i }
	return e
}

// hides reports whether a slot is empty, and like one that goes before it.
func (e *emptyNodes) hides(slot int32) bool { return e != nil && e.places[slot].at > 0 }

// note takes in a node's change, and calls changed for each other slot that it hides or uncovers.
func (e *emptyNodes) note(n *store.Node, changed func(slot int32)) {
	empty := n.Kind.Present && len(n.Tasks)+len(n.Claims) == 0
	if s := e.places[n.Slot]; s.family != nil {
		f := s.family
		if empty && s.kind == n.Kind && f.members[s.at].name == n.Name {
			return
		}
		e.order.Remove(&f.members, s.at)
		e.places[n.Slot] = familyPlace{}
		if len(f.members) == 0 {
			delete(e.families, f.likeness)
		} else if s.at == 0 {
			changed(f.members[0].slot)
		}
	}
	if !empty {
		return
	}
	e.likeness = n.Kind.AppendLikeness(e.likeness[:0])
	f := e.families[string(e.likeness)]
	if f == nil {
		f = &family{likeness: string(e.likeness)}
		e.families[f.likeness] = f
	}
	first := n.Slot
	if len(f.members) > 0 {
		first = f.members[0].slot
	}
	e.places[n.Slot] = familyPlace{family: f, kind: n.Kind}
	e.order.Push(&f.members, member{n.Name, n.Slot})
	if f.members[0].slot != first {
		changed(first)
	}
}
