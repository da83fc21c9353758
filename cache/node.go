package cache

import (
	"iter"
	"slices"
	"strings"

	"github.com/berth/berth"
	"github.com/berth/berth/internal/store"
)

// NodeState is all that a cacheable hook may know of a node: its labels and its
// room, as the task being placed finds it. It has no name, since nodes that are
// alike are judged once.
//
// Room that is held for another job's claim counts as used. Where the task may
// wait for room, that of leaving tasks and victims counts as idle.
type NodeState store.State

// Allocatable returns what the node offers.
func (n NodeState) Allocatable(r Resource) int64 { return allocatable(store.State(n).Kind(), r) }

// Idle returns the free room. It is negative where the node has shrunk below its usage.
func (n NodeState) Idle(r Resource) int64 { return idle(store.State(n).Free(), r) }

// AppendDevices appends the thousandths that are free on each device of a resource,
// by number. An unhealthy one has none. It appends nothing if the node has no such devices.
func (n NodeState) AppendDevices(list []int64, r Resource) []int64 {
	return appendDevices(list, store.State(n).Kind(), store.State(n).Free(), r)
}

func allocatable(k *store.Kind, r Resource) int64 {
	p := r.get()
	if p.Whole == nil {
		return k.Allocatable.At(p.ID)
	}
	return p.Scale(k.Allocatable.At(p.Whole.ID))
}

func idle(room store.Room, r Resource) int64 {
	p := r.get()
	if p.Whole == nil {
		return room.At(p.ID)
	}
	return room.Thousandths(p.Whole)
}

func appendDevices(list []int64, k *store.Kind, room store.Room, r Resource) []int64 {
	for _, d := range k.Devices(r.get()) {
		list = append(list, room.FreeOn(d))
	}
	return list
}

// Used returns Allocatable less Idle.
func (n NodeState) Used(r Resource) int64 { return n.Allocatable(r) - n.Idle(r) }

// Tasks counts the tasks whose room is used, foreign and nominated ones included.
func (n NodeState) Tasks() int { return store.State(n).Tasks() }

// Label returns the value of a label, and whether the node has it.
func (n NodeState) Label(key string) (string, bool) {
	value, ok := store.State(n).Labels(key)[key]
	return value, ok
}

// Node is a node with its tasks.
type Node store.Ref[store.Node]

func (n Node) get() *store.Node { return store.Ref[store.Node](n).Get() }

// Name returns the node's name.
func (n Node) Name() string { return n.get().Name }

// Label returns the value of a label, and whether the node has it.
func (n Node) Label(key string) (string, bool) {
	value, ok := n.get().Kind.Labels[key]
	return value, ok
}

// Accepts reports whether the node is there, is not cordoned, and suits the
// shape's selector and tolerations. It does not look at room.
func (n Node) Accepts(s Shape) bool { return n.get().Kind.Accepts(s.get()) }

// Allocatable returns what the node offers.
func (n Node) Allocatable(r Resource) int64 { return allocatable(n.get().Kind, r) }

// Idle returns Allocatable less what every task holds, leaving ones included. It takes no account of claims.
func (n Node) Idle(r Resource) int64 { return idle(n.get().IdleRoom(), r) }

// AppendDevices is [NodeState.AppendDevices] for the room that Idle gives.
func (n Node) AppendDevices(list []int64, r Resource) []int64 {
	return appendDevices(list, n.get().Kind, n.get().IdleRoom(), r)
}

// Spec returns the node as a host would set it. It shares no memory with the scheduler.
func (n Node) Spec() berth.Node { return n.get().Spec() }

// Leaving returns what is about to be freed.
func (n Node) Leaving(r Resource) int64 {
	if p := r.get(); p.Whole != nil {
		return p.In(requests(n.get().Tasks, store.Leaving))
	}
	return n.get().Releasing.At(r.get().ID)
}

// Claimed returns what is promised to nominated tasks.
func (n Node) Claimed(r Resource) int64 {
	if p := r.get(); p.Plain().Share != nil {
		return p.In(requests(n.get().Claims, store.Claimed))
	}
	return n.get().Claimed.At(r.get().ID)
}

// requests returns the sum of what the tasks in a phase request.
func requests(tasks []*store.Task, phase store.Phase) (sum store.Vector) {
	for _, t := range tasks {
		if t.Phase == phase {
			sum.Add(t.Shape.Request, 1)
		}
	}
	return sum
}

// Tasks yields the tasks that hold room here, leaving and foreign ones included, by job name and ID.
func (n Node) Tasks() iter.Seq[Task] { return inOrder(n.get().Tasks) }

// Claims yields the tasks that are nominated to the node, by job name and ID.
func (n Node) Claims() iter.Seq[Task] { return inOrder(n.get().Claims) }

// inOrder hides the store's own order, which depends on history.
func inOrder(tasks []*store.Task) iter.Seq[Task] {
	tasks = slices.Clone(tasks)
	slices.SortFunc(tasks, func(a, b *store.Task) int {
		if a.Job != b.Job {
			return strings.Compare(a.JobName(), b.JobName())
		}
		return strings.Compare(a.ID, b.ID)
	})
	return handles[Task](tasks)
}
