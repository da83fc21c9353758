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

// A Gauge measures room. What it returns is valid until its next call.
type Gauge struct {
	room, owed, held Vector
	promises         []*Task
}

// Room returns the node's free room in a view.
func (g *Gauge) Room(n *Node, view View) Vector {
	if len(n.Claims) == 0 && (view == Now || n.Leavers == 0) {
		return n.Idle
	}
	return g.adjusted(n, view)
}

func (g *Gauge) adjusted(n *Node, view View) Vector {
	g.room = append(g.room[:0], n.Idle...)
	if view == Now && n.Leavers > 0 {
		g.room.AddVector(g.hold(n), -1)
		return g.room
	}
	g.room.AddVector(n.Releasing, 1)
	g.room.AddVector(n.Claimed, -1)
	return g.room
}

// hold returns the idle room that the node's claims need. A claim counts only on
// tasks that were already leaving when it was made, so room that has been freed
// for one job is never swapped for room that is still to be freed for another.
func (g *Gauge) hold(n *Node) Vector {
	g.promises = append(g.promises[:0], n.Claims...)
	for _, t := range n.Tasks {
		if t.Phase == Leaving {
			g.promises = append(g.promises, t)
		}
	}
	slices.SortFunc(g.promises, func(a, b *Task) int { return cmp.Compare(a.promisedAt(), b.promisedAt()) })
	g.owed, g.held = g.owed[:0], g.held[:0]
	for _, t := range g.promises {
		if t.Phase == Leaving {
			g.owed.Add(t.Shape.Request, -1)
			continue
		}
		g.owed.Add(t.Shape.Request, 1)
		for _, a := range t.Shape.Request {
			g.held.addAt(a.ID, max(g.owed[a.ID]-g.held.At(a.ID), 0))
		}
	}
	clear(g.promises)
	return g.held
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

// State is a node as a cacheable hook sees it.
type State struct {
	kind  *Kind
	room  Vector
	tasks int
}

// StateOf returns the node's state in a view that leaves it that much room, with some more tasks or fewer.
func StateOf(n *Node, view View, room Vector, more int) State {
	tasks := len(n.Tasks) + len(n.Claims) + more
	if view == Later {
		tasks -= int(n.Leavers)
	}
	return State{n.Kind, room, tasks}
}

// Tasks counts the tasks that hold or are promised room in the view.
func (s State) Tasks() int { return s.tasks }

// Kind returns the node's kind.
func (s State) Kind() *Kind { return s.kind }

// Room returns the node's free room.
func (s State) Room() Vector { return s.room }
