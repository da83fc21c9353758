package store

import (
	"cmp"
	"slices"
)

// A View says which of a node's room counts as free.
type View uint8

const (
	// Now is the idle room that no claim holds.
	Now View = iota
	// Later is the room that no claim holds once the leaving tasks are gone.
	Later
)

// A RoomReader works out rooms. What it returns is valid until its next call, and must not be changed.
type RoomReader struct {
	room, owed, held Vector
	promises         []*Task
}

// Read returns the node's free room in a view.
func (r *RoomReader) Read(n *Node, view View) Room {
	if len(n.Claims) == 0 && (view == Now || n.Leavers == 0) {
		return Room{n.Idle, n.Kind}
	}
	return Room{r.adjusted(n, view), n.Kind}
}

// TooBusy reports whether a node that has claims lacks room for a shape in a view, whatever those need.
// It spares [RoomReader.Read] putting them in order with the departures.
func (n *Node) TooBusy(shape *Shape, view View) bool {
	return len(n.Claims) > 0 && view == Now && !n.Idle.Covers(shape.Request)
}

func (r *RoomReader) adjusted(n *Node, view View) Vector {
	r.room = append(r.room[:0], n.Idle...)
	if view == Now && n.Leavers > 0 {
		r.room.AddVector(r.idleClaimed(n), -1)
	} else {
		r.room.AddVector(n.Releasing, 1)
		r.room.AddVector(n.Claimed, -1)
	}
	n.Kind.derive(r.room)
	return r.room
}

// idleClaimed returns the idle room that the node's claims need. A claim counts only on
// tasks that were already leaving when it was made, so room that has been freed
// for one job is never swapped for room that is still to be freed for another.
func (r *RoomReader) idleClaimed(n *Node) Vector {
	r.promises = append(r.promises[:0], n.Claims...)
	for _, t := range n.Tasks {
		if t.Phase == Leaving {
			r.promises = append(r.promises, t)
		}
	}
	slices.SortFunc(r.promises, func(a, b *Task) int { return cmp.Compare(a.promisedAt(), b.promisedAt()) })
	r.owed, r.held = r.owed[:0], r.held[:0]
	for _, t := range r.promises {
		if t.Phase == Leaving {
			n.Kind.addHolding(&r.owed, t.Shape, t.Devices, -1)
			continue
		}
		n.Kind.addHolding(&r.owed, t.Shape, t.Devices, 1)
		for id, owed := range r.owed {
			if owed > r.held.At(id) {
				r.held.set(id, owed)
			}
		}
	}
	clear(r.promises)
	return r.held
}

// promisedAt orders claims and departures. A departure without a token comes first.
func (t *Task) promisedAt() uint64 {
	switch {
	case t.Phase == Claimed:
		return t.Token
	case t.Exit != nil:
		return t.Exit.Token
	}
	return 0
}

// State is a node as a cacheable hook sees it. It is small enough to stay in registers, since scorers copy it for each thing that they read.
type State struct {
	room  *Room
	tasks int
}

// StateIn returns the node's state in a view that leaves it that room, with some more tasks or fewer. It is good while the room is.
func StateIn(n *Node, view View, room *Room, more int) State {
	tasks := len(n.Tasks) + len(n.Claims) + more
	if view == Later {
		tasks -= int(n.Leavers)
	}
	return State{room, tasks}
}

// StateOf is [StateIn] for a caller that has no room of its own to lend.
func StateOf(n *Node, view View, room Vector, more int) State {
	return StateIn(n, view, &Room{room, n.Kind}, more)
}

// Tasks counts the tasks that hold or are promised room in the view.
func (s State) Tasks() int { return s.tasks }

// Kind returns the node's kind.
func (s State) Kind() *Kind { return s.room.kind }

// Room returns the node's free room.
func (s State) Room() Vector { return s.room.Vector }

// Free returns the node's free room as a [Room].
func (s State) Free() Room { return *s.room }
