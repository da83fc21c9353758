package store

import (
	"fmt"
	"maps"
	"slices"

	"go.uber.org/multierr"
)

// Verify works out every sum and index again from the tasks, and returns those
// that differ from what the store has. No trial may be open.
func (s *Store) Verify() error {
	v := verifier{Store: s, usage: map[*Quota]*Usage{}, demand: map[*Quota]*Vector{}, refs: map[*Shape]int{}, wanted: map[*Shape]int{}}
	if len(s.undo) > 0 {
		v.fail("the store", "a trial is open")
		return v.err
	}
	for _, q := range s.Quotas() {
		v.usage[q], v.demand[q] = &Usage{}, &Vector{}
	}
	s.judgeIfRead()
	for _, name := range slices.Sorted(maps.Keys(s.jobs.byName)) {
		v.job(s.Job(name))
	}
	for _, t := range s.foreign.byName {
		v.task(t)
	}
	v.nodes()
	v.quotas()
	v.shapes()
	v.vector("the cluster", "requested", s.requested, v.requested)
	v.number("the cluster", "claimants", len(s.Claimants), v.claimants)
	v.number("the cluster", "evictable tasks", s.Evictable, v.evictable)
	return v.err
}

// A verifier holds the sums as it finds them.
type verifier struct {
	*Store
	err error

	usage                         map[*Quota]*Usage
	demand                        map[*Quota]*Vector
	refs, wanted                  map[*Shape]int
	requested                     Vector
	onNodes, claimants, evictable int
}

func (v *verifier) fail(place, cause string) {
	v.err = multierr.Append(v.err, fmt.Errorf("%s: %s", place, cause))
}

func (v *verifier) require(ok bool, place, cause string) {
	if !ok {
		v.fail(place, cause)
	}
}

func (v *verifier) number(place, what string, kept, found int) {
	if kept != found {
		v.fail(place, fmt.Sprintf("the count of %s is %d, and should be %d", what, kept, found))
	}
}

func (v *verifier) vector(place, what string, kept, found Vector) {
	for id := range max(len(kept), len(found)) {
		if kept.At(id) != found.At(id) {
			v.fail(place, fmt.Sprintf("%s is %v, and should be %v", what, kept, found))
			return
		}
	}
}

func (v *verifier) job(j *Job) {
	place := j.String()
	var in [phases]int32
	var size, void, provisional, unconfirmed int
	for _, g := range j.Groups {
		var inGroup [phases]int32
		before := size
		for i, t := range g.Tasks {
			v.task(t)
			if !t.Void {
				in[t.Phase]++
				inGroup[t.Phase]++
			}
			size += one(!t.Surplus && !t.Void)
			void += one(t.Void)
			provisional += one(t.Provisional)
			unconfirmed += one(t.Phase == Running && !t.Confirmed)
			v.require(j.parts == nil || t.Phase == Pending || t.inPart, place, "a task is in no part of its status")
			v.require(t.Phase != Running || !j.halted, place, "it is halted, and has a running task")
			v.require(j.directory() == nil || j.directory().tasks[t.ID] == t, place, "its directory lacks a task")
			v.require(t.Job == j && t.Group == g, place, "a task is in the wrong group")
			v.require(i == 0 || CompareIDs(g.Tasks[i-1].ID, t.ID) < 0, place, "a group's tasks are out of order")
			v.require(i >= int(g.waitingFrom) || t.Phase > Claimed, place, "a group skips a waiting task")
		}
		v.require(g.In == inGroup, place, "a group's counts by phase are wrong")
		v.number(place, "a group's tasks", int(g.size), size-before)
		if g.Shape != nil {
			v.refs[g.Shape]++
		}
	}
	v.require(j.In == in, place, "its counts by phase are wrong")
	v.number(place, "tasks", j.Size, size)
	v.number(place, "running tasks", j.Running(), int(in[Running]))
	v.number(place, "void tasks", int(j.void), void)
	v.number(place, "provisional tasks", int(j.provisional), provisional)
	v.number(place, "unconfirmed tasks", int(j.unconfirmed), unconfirmed)
	v.claims(j, place)
	v.require(j.leftOut == (j.halted || v.judging && j.running == 0 && v.Impossible(j)), place, "it is wrongly in or out of demand")
	v.require(v.Quota(j.Quota.Name) == j.Quota, place, "its quota has been forgotten")
}

func (v *verifier) claims(j *Job, place string) {
	v.number(place, "claims", len(j.Claims), int(j.In[Claimed])+j.Ahead())
	j.eachStandIn(func(t *Task) {
		v.refs[t.Shape]++
		v.onNode(t)
		task := t.StandsFor()
		v.require(task == nil || task.Exit != nil && task.standIn() == t, place, "a stand-in is for a task that is not leaving")
		v.require(task != nil || slices.Contains(j.more.orphans, t), place, "a stand-in is for no task")
	})
	for i, t := range j.Claims {
		v.require(t.Phase == Claimed && t.Node == t.Nominated, place, "a claim is not on its node")
		v.require(t.more == nil && t.Devices == nil || t.more != nil && slices.Equal(t.Devices, t.more.claimed), place, "a claim is not on its devices")
		v.require(i == 0 || j.Claims[i-1].Token <= t.Token, place, "its claims are out of order")
	}
	if len(j.Claims) > 0 {
		v.claimants++
		v.require(int(j.inClaimants) < len(v.Claimants) && v.Claimants[j.inClaimants] == j, place, "it is not among the claimants")
	}
}

func (v *verifier) task(t *Task) {
	v.refs[t.Shape]++
	if t.Phase != Finished {
		v.requested.Add(t.Shape.Request, 1)
	}
	if (t.Node == nil) != (t.Phase == Pending || t.Phase == Finished) || (t.Exit != nil) != (t.Phase == Leaving || t.Phase == Stuck) {
		v.fail(t.String(), "its node or its exit does not suit its phase")
	}
	if t.Node != nil {
		v.onNode(t)
	}
	j := t.Job
	if j == nil {
		return
	}
	if t.wanted() {
		v.wanted[t.Shape]++
		if !j.leftOut {
			v.demand[j.Quota].Add(t.Shape.Request, 1)
		}
	}
	if t.Phase == Running && j.Preemptible {
		v.evictable++
		i := slices.IndexFunc(j.Quota.Victims, func(tier *Tier) bool { return tier.Priority == j.Rank })
		if i < 0 || int(t.inTier) >= len(j.Quota.Victims[i].slots) || j.Quota.Victims[i].slots[t.inTier] != t {
			v.fail(t.String(), "it is not among its quota's victims")
		}
	}
}

func (v *verifier) onNode(t *Task) {
	v.onNodes++
	list := t.Node.Tasks
	if t.Phase == Claimed {
		list = t.Node.Claims
	}
	if int(t.onNode) >= len(list) || list[t.onNode] != t || v.Node(t.Node.Name) != t.Node {
		v.fail(t.String(), "its node does not list it")
	}
	if t.Job == nil {
		return
	}
	for q := t.Job.Quota; q != nil; q = q.Parent {
		u, protected := v.usage[q], !t.Job.Preemptible
		addIf(t.Phase == Claimed, &u.Claimed, t)
		addIf(t.Phase.Holds(), &u.Used, t)
		addIf(t.Phase == Leaving, &u.Leaving, t)
		addIf(protected, &u.Protected, t)
		addIf(protected && t.Phase == Leaving, &u.ProtectedLeaving, t)
	}
}

func one(yes bool) int {
	if yes {
		return 1
	}
	return 0
}

func addIf(ok bool, sum *Vector, t *Task) {
	if ok {
		sum.Add(t.Shape.Request, 1)
	}
}

func (v *verifier) nodes() {
	sums, kinds, listed := &Store{}, map[*Kind]int{}, 0
	for _, n := range v.Slots {
		v.node(n)
		listed += len(n.Tasks) + len(n.Claims)
		for _, t := range n.Tasks {
			addIf(n.Kind.Present, &sums.Used, t)
			sums.countClosedRoom(t, 1)
		}
		for _, t := range n.Claims {
			sums.Claimed.Add(t.Shape.Request, 1)
		}
		sums.Leavers += int(n.Leavers)
		sums.countRoom(n, 1, true)
		if n.Kind.Present {
			kinds[n.Kind]++
			sums.Present++
			sums.countOffer(n.Kind, 1)
		}
	}
	const place = "the cluster"
	v.number(place, "tasks on nodes", listed, v.onNodes)
	v.number(place, "nodes", v.Present, sums.Present)
	v.number(place, "leaving tasks", v.Leavers, sums.Leavers)
	v.number(place, "kinds", len(v.kinds.byName), len(kinds))
	for k, nodes := range kinds {
		v.number(place, "nodes of a kind", k.Nodes, nodes)
	}
	v.vector(place, "total", v.Total, sums.Total)
	v.vector(place, "capacity", v.capacity, sums.capacity)
	v.vector(place, "used", v.Used, sums.Used)
	v.vector(place, "claimed", v.Claimed, sums.Claimed)
	v.room(place, &v.RoomSums, &sums.RoomSums)
	v.room("the cordoned nodes", &v.Cordoned, &sums.Cordoned)
}

func (v *verifier) room(place string, kept, counted *RoomSums) {
	v.vector(place, "idle", kept.IdleSum, counted.IdleSum)
	v.vector(place, "releasing", kept.Releasing, counted.Releasing)
	v.vector(place, "idle devices", kept.idleDevices, counted.idleDevices)
	v.vector(place, "releasing devices", kept.releasingDevices, counted.releasingDevices)
}

func (v *verifier) node(n *Node) {
	idle, later, leavers := n.Kind.EmptyRoom().Copy(Room{}).Vector, n.Kind.EmptyRoom().Copy(Room{}).Vector, 0
	for _, t := range n.Tasks {
		n.Kind.addHolding(&idle, t.Shape, t.Devices, -1)
		if t.Phase == Leaving {
			leavers++
		} else {
			n.Kind.addHolding(&later, t.Shape, t.Devices, -1)
		}
	}
	var claimed Vector
	for _, t := range n.Claims {
		n.Kind.addHolding(&claimed, t.Shape, t.Devices, 1)
	}
	n.Kind.derive(idle)
	n.Kind.derive(later)
	later.AddVector(idle, -1)
	place := n.String()
	v.vector(place, "idle", n.Idle, idle)
	v.vector(place, "releasing", n.Releasing, later)
	v.vector(place, "claimed", n.Claimed, claimed)
	v.number(place, "leaving tasks", int(n.Leavers), leavers)
}

func (v *verifier) quotas() {
	indexed := 0
	for _, q := range v.Quotas() {
		place, u := q.String(), v.usage[q]
		v.vector(place, "demand", q.demand, *v.demand[q])
		v.vector(place, "used", q.Used, u.Used)
		v.vector(place, "leaving", q.Leaving, u.Leaving)
		v.vector(place, "claimed", q.Claimed, u.Claimed)
		v.vector(place, "protected", q.Protected, u.Protected)
		v.vector(place, "protected and leaving", q.ProtectedLeaving, u.ProtectedLeaving)
		victims := 0
		for _, tier := range q.Victims {
			victims += tier.Len
		}
		v.number(place, "victims", q.Evictable, victims)
		indexed += victims
	}
	v.number("the cluster", "victims", indexed, v.evictable)
}

func (v *verifier) shapes() {
	unused := 0
	for _, shape := range v.Store.shapes.byName {
		if shape.refs != v.refs[shape] || shape.Tasks != v.wanted[shape] {
			v.fail("shape "+shape.String(), "its counts of users and tasks are wrong")
		}
		if shape.refs == 0 {
			unused++
		}
	}
	for shape := range v.refs {
		v.require(!shape.Dead, "the cluster", "a shape that is in use has been forgotten")
	}
	v.number("the cluster", "unused shapes", v.unused, unused)
}
