package cache

import (
	"iter"
	"slices"
	"strings"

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
func (n NodeState) Allocatable(r Resource) int64 { return store.State(n).Kind().Allocatable.At(r.id()) }

// Idle returns the free room. It is negative where the node has shrunk below its usage.
func (n NodeState) Idle(r Resource) int64 { return store.State(n).Room().At(r.id()) }

// Used returns Allocatable less Idle.
func (n NodeState) Used(r Resource) int64 { return n.Allocatable(r) - n.Idle(r) }

// Tasks counts the tasks whose room is used, foreign and nominated ones included.
func (n NodeState) Tasks() int { return store.State(n).Tasks() }

// Label returns the value of a label, and whether the node has it.
func (n NodeState) Label(key string) (string, bool) {
	value, ok := store.State(n).Kind().Labels[key]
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
func (n Node) Allocatable(r Resource) int64 { return n.get().Kind.Allocatable.At(r.id()) }

// Idle returns Allocatable less what every task holds, leaving ones included. It takes no account of claims.
func (n Node) Idle(r Resource) int64 { return n.get().Idle.At(r.id()) }

// Leaving returns what is about to be freed.
func (n Node) Leaving(r Resource) int64 { return n.get().Releasing.At(r.id()) }

// Claimed returns what is promised to nominated tasks.
func (n Node) Claimed(r Resource) int64 { return n.get().Claimed.At(r.id()) }

// Tasks yields the tasks that hold room here, leaving and foreign ones included, by job name and ID.
func (n Node) Tasks() iter.Seq[Task] { return inOrder(n.get().Tasks) }

// Claims yields the tasks that are nominated to the node, by job name and ID.
func (n Node) Claims() iter.Seq[Task] { return inOrder(n.get().Claims) }

// inOrder hides the store's own order, which depends on history.
func inOrder(tasks []*store.Task) iter.Seq[Task] {
	jobName := func(t *store.Task) string {
		if t.Job == nil {
			return ""
		}
		return t.Job.Name
	}
	tasks = slices.Clone(tasks)
	slices.SortFunc(tasks, func(a, b *store.Task) int {
		if a.Job != b.Job {
			return strings.Compare(jobName(a), jobName(b))
		}
		return strings.Compare(a.ID, b.ID)
	})
	return handles[Task](tasks)
}
