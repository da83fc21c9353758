package host

import (
	"github.com/berth/berth"
	"github.com/berth/berth/scheduler"
)

// A Run is one stay of a task on a node, as it really is. The scheduler knows only what was reported.
type Run[T any] struct {
	Job, Task, Node string
	// Notes are the driver's.
	Notes T

	// bind is zero for a task that the host found running, and eviction until there is one.
	bind, eviction scheduler.Attempt
	// serial orders runs by when they began.
	serial uint64
	of     *jobRuns[T]
	state  state
	// evicting says that an eviction is under way.
	evicting bool
}

// A state only moves forward.
type state uint8

const (
	starting state = iota
	running
	leaving
	gone
)

// Stopping reports whether the run is being evicted, or is leaving.
func (r *Run[T]) Stopping() bool { return r.evicting || r.state == leaving }

// Allows reports whether the outcome can happen to the run now, and be reported.
func (r *Run[T]) Allows(outcome scheduler.Outcome) bool {
	if r.state == gone || r.bind == 0 && r.eviction == 0 {
		return false
	}
	switch outcome {
	case scheduler.Bound, scheduler.BindFailed:
		return r.state == starting
	case scheduler.EvictionFailed:
		return r.evicting && r.state != leaving
	case scheduler.Leaving:
		return r.state != leaving
	default:
		return true
	}
}

// Undergo moves a run on, and returns the report of that, for [Host.Deliver].
func (h *Host[T]) Undergo(r *Run[T], outcome scheduler.Outcome) scheduler.Report {
	token := r.bind
	switch outcome {
	case scheduler.Bound:
		r.state = running
	case scheduler.EvictionFailed:
		r.evicting, token = false, r.eviction
	case scheduler.Leaving:
		r.state, token = leaving, max(r.bind, r.eviction)
	default:
		h.end(r)
	}
	if token == 0 {
		token = r.eviction
	}
	return scheduler.Report{Job: r.Job, Task: r.Task, Attempt: token, Outcome: outcome}
}

// adopt follows what a call says of a job's named task.
func (h *Host[T]) adopt(task *berth.Task) {
	r := h.Find(task.Job, task.ID)
	if task.Node != "" {
		if r == nil || r.Node != task.Node {
			r = h.begin(&Run[T]{Job: task.Job, Task: task.ID, Node: task.Node})
		}
		r.state = max(r.state, running)
		if task.Leaving {
			r.state = leaving
		}
	}
	if task.Finished {
		h.end(r)
	}
}
