package wake

import (
	"slices"

	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/solve"
)

// maxRoomChanges is where asking the parked classes about each node costs more than trying them again.
const maxRoomChanges = 128

// roomChanges are the nodes whose room has changed since the last attempt.
type roomChanges struct {
	list []roomChange
	// flooded says that there were too many to list.
	flooded bool
	// gangs are the jobs of several tasks that have changed in what goes with one of those.
	gangs []*store.Job
}

type roomChange struct {
	node *store.Node
	// gain says that the node may have more room for somebody, and set that the host has changed it.
	gain, set bool
}

func (x *Index) noteRoom(e *store.Event) {
	// A new task turns idle room into room that is at best evictable, which helps nobody.
	loss := e.Kind == store.TaskPlaced || e.Kind == store.ClaimMade || e.Kind == store.NodeRemoved
	gain := !loss || len(e.Node.Claims) > 0
	if gain || x.Awaited(AnyRoom) {
		x.room.add(roomChange{e.Node, gain, e.Kind == store.NodeSet})
	}
}

func (r *roomChanges) add(c roomChange) {
	switch last := len(r.list) - 1; {
	case last >= 0 && r.list[last].node == c.node:
		r.list[last].gain = r.list[last].gain || c.gain
		r.list[last].set = r.list[last].set || c.set
	case last < maxRoomChanges:
		r.list = append(r.list, c)
	default:
		r.flooded = true
	}
}

// noteGang notes an event that may make a job's running tasks easier to evict.
func (x *Index) noteGang(e *store.Event) {
	j, r := e.Job, &x.room
	switch {
	case j.Running() == 0 || !j.Preemptible:
	case j.Size+j.Departed < 2 && e.Kind != store.JobChanged:
	// More tasks that can only go all at once are harder to evict.
	case j.Missing() >= 0 && (e.Kind == store.TaskPlaced || !x.Awaited(Gangs) && !x.Awaited(GangsAnywhere)):
	case len(r.gangs) == 0 || r.gangs[len(r.gangs)-1] != j:
		r.gangs = append(r.gangs, j)
	}
}

// wakeForGangs takes a changed gang as a gain on each of its nodes.
func (x *Index) wakeForGangs() {
	for _, j := range x.room.gangs {
		if j.Running() == 0 {
			continue
		}
		x.Wake(GangsAnywhere)
		if j.Missing() < 0 {
			x.wakeForExtras(j)
		}
		for t := range j.Tasks() {
			if x.room.flooded {
				break
			}
			if t.Phase == store.Running {
				x.room.add(roomChange{node: t.Node, gain: true})
			}
		}
	}
	x.room.gangs = store.Reuse(x.room.gangs)
}

// wakeForExtras wakes the classes that a job's extras would yield to, of those whose quota refuses them.
func (x *Index) wakeForExtras(j *store.Job) {
	peer := func(w *waiter) bool {
		return w.class.First().Quota == j.Quota && w.class.First().Priority >= j.Priority
	}
	x.changes[Admission].wakeIf(peer)
}

// wakeForRoom wakes the classes that could use a node that has changed, as it is now.
func (x *Index) wakeForRoom() {
	r := &x.room
	if len(r.list) == 0 {
		return
	}
	if r.flooded {
		x.Wake(AnyRoom)
		x.Wake(MoreRoom)
	}
	for _, c := range r.list {
		x.changes[AnyRoom].wakeIf(func(w *waiter) bool { return x.reacher.takes(w.sleeper, c.node) })
		if c.gain {
			x.wakeClaimants(c.node)
			x.apart.wakeIf(func(w *waiter) bool { return (c.set || !w.refusedOn.has(c.node)) && x.reacher.takes(w.sleeper, c.node) })
			x.lines.gain(c.node)
		}
	}
	r.list, r.flooded = store.Reuse(r.list), false
}

// wakeClaimants wakes the jobs that have claims on a node, and could now start.
func (x *Index) wakeClaimants(n *store.Node) {
	if len(n.Claims) > len(x.lines.all) && !x.lines.anyFloorIn(n.Idle) {
		return
	}
	hasIdle := func(shape *store.Shape) bool { return n.Idle.Covers(shape.Request) }
	for _, t := range n.Claims {
		s := x.claimants[t.Job]
		if s != nil && slices.ContainsFunc(s.shapes, hasIdle) && x.reacher.enoughIdle(s) {
			s.class.Wake()
		}
	}
}

// A reacher works out the room that is within a job's reach: what a node would
// have if all that the job might displace were gone.
type reacher struct {
	solver *solve.Solver
	reader store.RoomReader
	room   store.Room
}

// reach returns that room, in the memory of another.
func (r *reacher) reach(j *store.Job, actions solve.Actions, n *store.Node, into store.Room) store.Room {
	room := r.reader.Read(n, store.Later).Copy(into)
	for _, t := range n.Claims {
		if t.Job.Priority < j.Priority {
			room.Free(t)
		}
	}
	r.solver.FreeEvictable(&room, j, actions, n)
	return room
}

// takes reports whether one of a class's tasks would fit within its reach on a node.
func (r *reacher) takes(s *sleeper, n *store.Node) bool {
	if !s.fitsIn(n, n.Kind.EmptyRoom()) || !r.enoughIdle(s) {
		return false
	}
	j := s.class.First()
	r.room = r.reach(j, s.actions, n, r.room)
	for _, t := range n.Claims {
		if t.Job == j {
			r.room.Free(t)
		}
	}
	return s.fitsIn(n, r.room)
}

// enoughIdle reports whether the cluster has all the idle room that a class needs at least.
func (r *reacher) enoughIdle(s *sleeper) bool { return r.solver.Store.IdleSum.Covers(s.idle) }

func (s *sleeper) fitsIn(n *store.Node, room store.Room) bool {
	return slices.ContainsFunc(s.shapes, func(shape *store.Shape) bool { return room.Fits(shape) && n.Kind.Accepts(shape) })
}

// A nodeSet has a bit for each slot.
type nodeSet []uint64

func setOf(nodes []*store.Node) (set nodeSet) {
	for _, n := range nodes {
		if word := int(n.Slot >> 6); word >= len(set) {
			set = append(set, make(nodeSet, word+1-len(set))...)
		}
		set[n.Slot>>6] |= 1 << (n.Slot & 63)
	}
	return set
}

func (set nodeSet) has(n *store.Node) bool {
	return int(n.Slot>>6) < len(set) && set[n.Slot>>6]>>(n.Slot&63)&1 != 0
}
