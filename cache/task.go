package cache

import (
	"time"

	"github.com/berth/berth/internal/store"
)

// Phase is where a task is in its life.
type Phase uint8

const (
	// Pending waits for a node.
	Pending = Phase(store.Pending)
	// Claimed waits for room that is promised to it.
	Claimed = Phase(store.Claimed)
	// Running is bound, whether or not the host has confirmed that.
	Running = Phase(store.Running)
	// Leaving holds its room, and is about to free it. Victims of a trial are leaving.
	Leaving = Phase(store.Leaving)
	// Stuck has been leaving for its grace and the claim timeout. It holds its room, and nobody counts on getting it.
	Stuck = Phase(store.Stuck)
	// Finished ended successfully.
	Finished = Phase(store.Finished)
)

// String returns the phase's name.
func (p Phase) String() string { return store.Phase(p).String() }

// Task is one task of a job, or a foreign one.
type Task store.Ref[store.Task]

func (t Task) get() *store.Task { return store.Ref[store.Task](t).Get() }

// ID returns the task's ID, which is unique within its job.
func (t Task) ID() string { return t.get().ID }

// Foreign reports whether someone else placed the task, which then has no job.
func (t Task) Foreign() bool { return t.get().Job == nil }

// Job returns the task's job. That of a foreign task is the zero Job, which must not be used.
func (t Task) Job() Job { return Job(store.RefTo(t.get().Job)) }

// Group returns the name of the task's group.
func (t Task) Group() string {
	if g := t.get().Group; g != nil {
		return g.Name
	}
	return ""
}

// Shape returns what the task holds, or would hold once placed.
func (t Task) Shape() Shape { return Shape(store.RefTo(t.get().Shape)) }

// Phase returns the task's phase.
func (t Task) Phase() Phase { return Phase(t.get().Phase) }

// Node returns the node on which the task holds room, if it does.
func (t Task) Node() (Node, bool) {
	if p := t.get(); p.Phase.Holds() {
		return Node(store.RefTo(p.Node)), true
	}
	return Node{}, false
}

// NominatedNode returns the node on which the task has a claim, if it has one.
// The claim shows even while the task is being placed.
func (t Task) NominatedNode() (Node, bool) {
	n := t.get().Nominated
	return Node(store.RefTo(n)), n != nil
}

// BoundAt returns when the task was bound, or the zero time if it holds no room.
// For a task that the host reported as running, it is the start that the host gave,
// or else the time of the first cycle to see that.
func (t Task) BoundAt() time.Time {
	if p := t.get(); p.Phase.Holds() {
		return p.Since
	}
	return time.Time{}
}

// Label returns the value of one of the task's labels: its group's or else its job's, or a foreign task's own.
func (t Task) Label(key string) (string, bool) { return t.get().Label(key) }

// Annotation returns the value of one of its group's annotations or else its job's. A foreign task has none.
func (t Task) Annotation(key string) (value string, ok bool) {
	p := t.get()
	if p.Job == nil {
		return "", false
	}
	value, ok = p.Group.Annotations[key]
	if !ok {
		value, ok = p.Job.Annotations[key]
	}
	return value, ok
}

// Devices returns the numbers of the devices of a resource that the task holds or is promised.
func (t Task) Devices(r Resource) (numbers []int) {
	for _, d := range t.get().Devices.Of(r.get().Plain()) {
		numbers = append(numbers, d.Number)
	}
	return numbers
}

// Grace returns how long the task has declared that it takes to stop.
func (t Task) Grace() time.Duration { return t.get().Grace() }
