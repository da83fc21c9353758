package scheduler

import (
	"github.com/berth/berth/cache"
	"github.com/berth/berth/internal/store"
)

// EventKind is a kind of [Event]. Later releases may add kinds, and a hint must wake for one that it does not know.
type EventKind uint8

const (
	// NodeSet is a node that was added or changed.
	NodeSet = EventKind(store.NodeSet)
	// NodeRemoved is a node that was removed.
	NodeRemoved = EventKind(store.NodeRemoved)
	// QuotaChanged is a quota that was added, changed, moved or removed, or that lost a child.
	QuotaChanged = EventKind(store.QuotaChanged)
	// JobAdded is a job that was set for the first time, or again after a restart.
	JobAdded = EventKind(store.JobAdded)
	// JobChanged is a job whose description or named tasks changed. A move
	// between quotas gives one event for each.
	JobChanged = EventKind(store.JobChanged)
	// JobRemoved is a job that was removed. Its tasks may still be leaving.
	JobRemoved = EventKind(store.JobRemoved)
	// TaskPlaced is a task that began to hold room. Causes: "bound", "reported", "restored".
	TaskPlaced = EventKind(store.TaskPlaced)
	// TaskLeaving is a task that began to shut down. Causes: an [Action], "removed", "reported", "restored".
	TaskLeaving = EventKind(store.TaskLeaving)
	// TaskStaying is a leaving task whose room is no longer expected. Causes: "eviction-failed", "timeout".
	TaskStaying = EventKind(store.TaskStaying)
	// TaskGone is a task that no longer holds room. Causes: "finished", "exited", "bind-failed", "removed", "reported".
	TaskGone = EventKind(store.TaskGone)
	// ClaimMade is a task that was promised room. Causes: an [Action], "bind-failed", "restored".
	ClaimMade = EventKind(store.ClaimMade)
	// ClaimDropped is the end of a promise. Causes: "bound", "timeout", "unmet", "outranked", "removed".
	ClaimDropped = EventKind(store.ClaimDropped)
	// Notified is a call of [Notify]. The cause is the plugin's name.
	Notified = EventKind(store.Notified)
)

// String returns the kind's name.
func (k EventKind) String() string {
	return [...]string{
		"unknown", "node-set", "node-removed", "quota-changed", "job-added", "job-changed", "job-removed",
		"task-placed", "task-leaving", "task-staying", "task-gone", "claim-made", "claim-dropped", "notified", "unknown",
	}[min(k, Notified+1)]
}

// An Event is one committed change, never a trial. It is delivered at the end
// of the call or the commit that made it, so views show the state after all of that.
type Event struct{ event *store.Event }

// Kind returns the kind of change.
func (e Event) Kind() EventKind { return EventKind(e.event.Kind) }

// Cause says why it happened. See each [EventKind].
func (e Event) Cause() string { return e.event.Cause }

// Job returns the job that changed, or whose task did.
func (e Event) Job() (cache.Job, bool) { return jobView(e.event.Job), e.event.Job != nil }

// Task returns the task of a task or claim event.
func (e Event) Task() (cache.Task, bool) { return taskView(e.event.Task), e.event.Task != nil }

// Shape returns what that task held or was promised when it happened.
func (e Event) Shape() (cache.Shape, bool) {
	return cache.Shape(store.RefTo(e.event.Shape)), e.event.Shape != nil
}

// Node returns the node of a node, task or claim event.
func (e Event) Node() (cache.Node, bool) { return nodeView(e.event.Node), e.event.Node != nil }

// Quota returns the quota that changed, or that of the job.
func (e Event) Quota() (cache.Quota, bool) {
	return cache.Quota(store.RefTo(e.event.Quota)), e.event.Quota != nil
}
