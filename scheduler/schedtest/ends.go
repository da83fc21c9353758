package schedtest

import (
	"slices"
	"time"

	"github.com/berth/berth/cache"
	"github.com/berth/berth/scheduler"
	"github.com/berth/berth/scheduler/sim/script"
)

// This file is the part of the ledger for how a task's run ends.

// A departure is what the books know of a task that is leaving.
type departure struct {
	// action is empty if Berth did not ask for it.
	action scheduler.Action
	// eviction is the token of an eviction that has not been confirmed.
	eviction scheduler.Attempt
	// due says that a plan has yet to carry the eviction, and retried that it has failed before.
	due, retried bool
	// unfinished says that the task's gang starts again, so it cannot finish.
	unfinished bool
	leftAt     time.Time
	// countedFor is how long its room is counted on, as its status gave it.
	countedFor time.Duration
}

// Failed reports whether the job has had more failures than it may retry.
func (j *Job) Failed() bool { return !j.unset && j.MaxRetries != nil && j.exits > *j.MaxRetries }

// Halted reports whether the job is suspended or has failed.
func (j *Job) Halted() bool { return !j.unset && j.Suspended || j.Failed() }

func (t *Task) evicted() bool { return t.action != "" && !t.Surplus }

// leave records that a task is known to be shutting down.
func (b *Books) leave(t *Task) {
	t.eviction, t.due = 0, false
	if t.Phase != cache.Running {
		return
	}
	b.lose(t)
	t.Phase = cache.Leaving
	if t.Job != "" {
		b.promise(t)
	}
}

// stop makes a running task leave by an eviction that the next plan must carry.
func (b *Books) stop(t *Task, action scheduler.Action) {
	if t.Phase == cache.Running {
		b.leave(t)
		t.action, t.due = action, true
	}
}

func (j *Job) haltAction() scheduler.Action {
	if j.Suspended {
		return scheduler.Suspend
	}
	return scheduler.Remove
}

func (b *Books) halt(j *Job) {
	for t := range b.TasksOf(j.Name) {
		b.stop(t, j.haltAction())
	}
}

func (b *Books) failEviction(t *Task) {
	j := b.Job(t.Job)
	if t.Surplus || j.Halted() || t.action == scheduler.Restart {
		t.eviction, t.due, t.retried = 0, true, true
		return
	}
	t.Phase, t.departure = cache.Running, departure{}
	// That may undo the delay of a requeue.
	j.order = 0
	b.undoFinishes(j.Name)
}

func (b *Books) request(e *script.Evict) {
	for t := range b.TasksOf(e.Job, cache.Running) {
		t.requested = t.requested || len(e.Tasks) == 0 || slices.Contains(e.Tasks, t.ID)
	}
}

// exit takes a task off its node. A counted one waits again, and a named one is gone.
func (b *Books) exit(t *Task) {
	b.unplace(t, cache.Pending)
	t.Surplus = t.Surplus || t.named
}

// crashTask is an exit that nobody asked for.
func (b *Books) crashTask(t *Task) {
	j := b.Job(t.Job)
	b.takings = nil
	if b.Node(t.Node) != nil {
		j.exits++
	}
	j.crashedUnset = j.unset
	if !j.unset && j.RestartTogether && !j.Failed() {
		b.restartGang(j, t)
	}
	b.exit(t)
	if j.Failed() {
		b.halt(j)
	}
}

func (b *Books) restartGang(j *Job, crashed *Task) {
	j.departed, j.restarting = nil, true
	for t := range b.TasksOf(j.Name) {
		if t.Phase == cache.Finished {
			b.unfinish(t)
		} else if t.Phase == cache.Running && t != crashed {
			b.stop(t, scheduler.Restart)
			t.unfinished = true
		}
	}
}

// finish takes the host's word that a task has succeeded. One of a gang that was evicted whole has only if all the others have.
func (b *Books) finish(t *Task) {
	if t.Surplus || t.unfinished {
		b.unplace(t, cache.Pending)
		b.unfinish(t)
		return
	}
	placed, whole := t.Placed(), t.evicted() && b.Count(t.Job, cache.Running) == 0
	b.takings = nil
	b.unplace(t, cache.Finished)
	if b.Count(t.Job, cache.Leaving, cache.Stuck) > 0 {
		t.provisional = whole
		return
	}
	for other := range b.TasksOf(t.Job) {
		other.provisional = other.provisional && !placed
	}
}

// unfinish makes a counted task wait again, and a named one count for nothing.
func (b *Books) unfinish(t *Task) {
	t.Phase, t.provisional = cache.Pending, false
	if t.named {
		t.Phase, t.void = cache.Finished, true
	}
}

// endUnfinished is told of a placed task that is about to go without having finished.
func (b *Books) endUnfinished(t *Task) {
	if t.Job == "" || t.Surplus || !t.Placed() {
		return
	}
	if t.evicted() && !t.unfinished && b.Count(t.Job, cache.Running) == 0 {
		b.markUnfinished(t.Job)
	}
	b.undoFinishes(t.Job)
}

func (b *Books) markUnfinished(job string) {
	for t := range b.TasksOf(job) {
		t.unfinished = t.unfinished || t.evicted()
	}
}

func (b *Books) undoFinishes(job string) {
	for t := range b.TasksOf(job) {
		if t.provisional {
			b.markUnfinished(job)
			b.unfinish(t)
		}
	}
}
