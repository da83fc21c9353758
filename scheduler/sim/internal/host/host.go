// Package host is the simulated host: all that a program must do to keep its
// side of the contract with a scheduler, and nothing about when things happen.
//
// It knows what exists, which tasks really run, and what was stored, and so it can
// restart its scheduler. Package sim drives it by a clock, and package script by steps.
package host

import (
	"encoding/json"
	"fmt"

	"github.com/berth/berth/scheduler"
)

// A Target is the scheduler that a [Host] talks to.
type Target interface {
	// Start replaces the scheduler by a new one that continues from what was stored.
	Start(scheduler.Stored) error
	// Call does as [Call.To].
	Call(Call) error
	Report(...scheduler.Report) error
	Status(job string) (scheduler.Status, bool)
}

// A Host stands between a scheduler and a cluster. T is what its driver notes on each [Run].
type Host[T any] struct {
	target Target
	// disk is nil for a host that never restarts.
	disk *disk

	// jobs has the jobs that have a run. nodes is nil until [Host.OnNode] is first called.
	jobs  map[string]*jobRuns[T]
	nodes map[string]*roster[T]
	// begun counts the runs so far, and lastBind is the highest token of their binds.
	begun    uint64
	lastBind scheduler.Attempt
}

// New starts the target with nothing stored, and returns its host. Only a durable
// host can restart, and any other saves the work of keeping what that needs.
func New[T any](target Target, durable bool) (*Host[T], error) {
	h := &Host[T]{target: target, jobs: map[string]*jobRuns[T]{}}
	if durable {
		h.disk = newDisk()
	}
	return h, target.Start(scheduler.Stored{})
}

// Call makes a call, and keeps up with what it changed. One that is refused changes nothing.
func (h *Host[T]) Call(c Call) error {
	if err := h.target.Call(c); err != nil {
		return err
	}
	if t := c.SetTask; t != nil && t.Job != "" {
		h.adopt(t)
	}
	if name := c.RemoveTask; name != nil && h.status(name.Job, name.ID).ID == "" {
		h.end(h.Find(name.Job, name.ID))
	}
	if h.disk != nil {
		h.disk.record(c)
	}
	return nil
}

// Accept stores a plan, and then begins a run for each bind and tells each evicted
// run to stop. It returns the runs in the order of the plan's lists, with nil for
// one that is gone. A bind or eviction that it has seen before starts nothing new.
//
// Nothing is reported: the driver decides what becomes of each run.
func (h *Host[T]) Accept(plan scheduler.Plan) (evicted, bound []*Run[T]) {
	if h.disk != nil {
		h.disk.stored.Apply(plan)
		h.disk.unsaved = nil
	}
	seen := h.lastBind
	bound = make([]*Run[T], len(plan.Binds))
	for i, b := range plan.Binds {
		if b.Attempt > seen {
			bound[i] = h.begin(&Run[T]{Job: b.Job, Task: b.Task, Node: b.Node, bind: b.Attempt})
			h.lastBind = max(h.lastBind, b.Attempt)
		} else if r := h.Find(b.Job, b.Task); r != nil && r.bind == b.Attempt {
			bound[i] = r
		}
	}
	evicted = make([]*Run[T], len(plan.Evictions))
	for i, e := range plan.Evictions {
		r := h.Find(e.Job, e.Task)
		if r != nil && r.eviction != e.Attempt {
			r.eviction, r.evicting = e.Attempt, true
		}
		evicted[i] = r
	}
	return evicted, bound
}

// Deliver hands reports to the scheduler.
func (h *Host[T]) Deliver(reports ...scheduler.Report) error {
	if h.disk == nil {
		return h.target.Report(reports...)
	}
	for _, r := range reports {
		if err := h.deliver(r); err != nil {
			return err
		}
	}
	return nil
}

// deliver keeps a report until a plan reflects it, and forgets a named task that it ends.
func (h *Host[T]) deliver(r scheduler.Report) error {
	var before scheduler.TaskStatus
	if _, named := h.disk.tasks[r.Job][r.Task]; named {
		before = h.status(r.Job, r.Task)
	}
	if err := h.target.Report(r); err != nil {
		return err
	}
	h.disk.unsaved = append(h.disk.unsaved, news{job: r.Job, report: r})
	waitsAgain := r.Outcome == scheduler.BindFailed && !before.Surplus
	if before.ID != "" && !waitsAgain && h.status(r.Job, r.Task).ID == "" {
		delete(h.disk.tasks[r.Job], r.Task)
	}
	return nil
}

// status returns a task as the scheduler has it, or zero if it is pending or unknown.
func (h *Host[T]) status(job, task string) scheduler.TaskStatus {
	status, _ := h.target.Status(job)
	for _, t := range status.Tasks {
		if t.ID == task {
			return t
		}
	}
	return scheduler.TaskStatus{}
}

// Jobs returns the names of a durable host's jobs, oldest first.
func (h *Host[T]) Jobs() []string {
	var names []string
	for _, o := range h.disk.objects() {
		if o.SetJob != nil {
			names = append(names, o.SetJob.Name)
		}
	}
	return names
}

// Restart hands a new scheduler what was stored, by way of JSON, and all that exists.
func (h *Host[T]) Restart() error {
	if err := h.restart(); err != nil {
		return fmt.Errorf("cannot restart: %w", err)
	}
	return nil
}

func (h *Host[T]) restart() error {
	data, err := json.Marshal(h.disk.stored)
	if err != nil {
		return err
	}
	var stored scheduler.Stored
	if err := json.Unmarshal(data, &stored); err != nil {
		return err
	}
	if err := h.target.Start(stored); err != nil {
		return err
	}
	for _, n := range h.disk.retelling() {
		if n.call != nil {
			err = h.target.Call(*n.call)
		} else {
			err = h.target.Report(n.report)
		}
		// A request to evict may name a task that has gone since.
		if err != nil && (n.call == nil || n.call.Evict == nil) {
			return err
		}
	}
	return nil
}
