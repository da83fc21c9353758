package wake

import (
	"slices"

	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/solve"
)

// maxRoomChanges is where asking each parked class about each node costs more than trying it again.
const maxRoomChanges = 128

// roomChanges are the nodes whose room has changed since the last attempt.
type roomChanges struct {
	solver  *solve.Solver
	list    []roomChange
	flooded bool

	gauge store.Gauge
	reach store.Vector
}

type roomChange struct {
	node *store.Node
	gain bool
}

func (x *Index) noteRoom(e *store.Event) {
	// A new task turns idle room into room that is at best evictable, which helps nobody.
	loss := e.Kind == store.TaskPlaced || e.Kind == store.ClaimMade || e.Kind == store.NodeRemoved
	gain := !loss || len(e.Node.Claims) > 0
	if !x.Awaited(AnyRoom) && !x.Awaited(RefusedNodes) && (!gain || !x.Awaited(MoreRoom)) {
		return
	}
	r := &x.room
	switch last := len(r.list) - 1; {
	case last >= 0 && r.list[last].node == e.Node:
		r.list[last].gain = r.list[last].gain || gain
	case last < maxRoomChanges:
		r.list = append(r.list, roomChange{e.Node, gain})
	default:
		r.flooded = true
	}
}

// wakeForRoom wakes the classes that could use a node that has changed, as it is now.
func (x *Index) wakeForRoom() {
	r := &x.room
	if len(r.list) == 0 {
		return
	}
	x.changes[RefusedNodes].wakeIf(func(w *waiter) bool {
		return r.some(func(c roomChange) bool { return slices.Contains(w.nodes, c.node) })
	})
	x.changes[AnyRoom].wakeIf(func(w *waiter) bool {
		return r.some(func(c roomChange) bool { return r.withinReach(w.sleeper, c.node) })
	})
	if r.some(func(c roomChange) bool { return c.gain }) {
		x.changes[MoreRoom].wakeIf(func(w *waiter) bool {
			return r.some(func(c roomChange) bool { return c.gain && r.withinReach(w.sleeper, c.node) })
		})
	}
	r.list, r.flooded = store.Reuse(r.list), false
}

func (r *roomChanges) some(concerns func(roomChange) bool) bool {
	return r.flooded || slices.ContainsFunc(r.list, concerns)
}

// withinReach reports whether one of a class's tasks would fit on a node if all that it might displace were gone.
func (r *roomChanges) withinReach(s *sleeper, n *store.Node) bool {
	fitsIn := func(room store.Vector) bool {
		return slices.ContainsFunc(s.shapes, func(shape *store.Shape) bool { return room.Covers(shape.Request) && n.Kind.Accepts(shape) })
	}
	if !fitsIn(n.Kind.Allocatable) {
		return false
	}
	j := s.class.First()
	r.reach = append(r.reach[:0], r.gauge.Room(n, store.Later)...)
	for _, t := range n.Claims {
		if t.Job == j || t.Job.Priority < j.Priority {
			r.reach.Add(t.Shape.Request, 1)
		}
	}
	if s.evicts {
		r.solver.AddEvictable(&r.reach, j, n)
	}
	return fitsIn(r.reach)
}
