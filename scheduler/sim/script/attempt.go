package script

import (
	"slices"

	"github.com/berth/berth"
	"github.com/berth/berth/scheduler"
)

// An attempt is one run of a task, as it really is. The scheduler knows only what was reported.
type attempt struct {
	job, task, node string
	// bind is zero for a task that the host found running, and eviction until there is one.
	bind, eviction scheduler.Attempt
	state          state
	// evicting says that an eviction is under way, and unwanted that the job no longer has the task.
	evicting, unwanted bool
}

type state uint8

const (
	starting state = iota
	running
	leaving
	gone
)

func (h *Host) latest(job, task string) *attempt { return h.latests[TaskName{job, task}] }

// begin records a new attempt, which ends the task's last one.
func (h *Host) begin(a *attempt) *attempt {
	if old := h.latest(a.job, a.task); old != nil {
		old.state = gone
	}
	h.attempts, h.latests[TaskName{a.job, a.task}] = append(h.attempts, a), a
	return a
}

func (h *Host) adopt(task berth.Task) {
	a := h.latest(task.Job, task.ID)
	if a == nil || a.state == gone || a.node != task.Node {
		a = h.begin(&attempt{job: task.Job, task: task.ID, node: task.Node})
	}
	if a.state = max(a.state, running); task.Leaving {
		a.state = leaving
	}
}

// carryOut acts on a stored plan. A token that it has seen before starts nothing new.
func (h *Host) carryOut(plan scheduler.Plan, c Cycle) error {
	for _, b := range plan.Binds {
		if h.binds[b.Attempt] == nil {
			h.binds[b.Attempt] = h.begin(&attempt{job: b.Job, task: b.Task, node: b.Node, bind: b.Attempt})
		}
	}
	var acted []*attempt
	for _, e := range plan.Evictions {
		a := h.latest(e.Job, e.Task)
		if acted = append(acted, a); a != nil && a.eviction != e.Attempt {
			a.eviction, a.evicting = e.Attempt, true
		}
	}
	for _, b := range plan.Binds {
		acted = append(acted, h.binds[b.Attempt])
	}
	for i, a := range acted {
		outcome := scheduler.Bound
		if i < len(plan.Evictions) {
			outcome = scheduler.Leaving
		}
		crashed := c.CrashAfter != nil && i >= *c.CrashAfter
		if c.Silent || crashed || a == nil || !a.allows(outcome) || outcome == scheduler.Leaving && !a.stopping() {
			continue
		}
		if err := h.tell(a.undergo(outcome), false); err != nil {
			return err
		}
	}
	return nil
}

func (a *attempt) stopping() bool { return a.evicting || a.unwanted || a.state == leaving }

func (a *attempt) allows(outcome scheduler.Outcome) bool {
	if a.state == gone || a.bind == 0 && a.eviction == 0 {
		return false
	}
	switch outcome {
	case scheduler.Bound, scheduler.BindFailed:
		return a.state == starting
	case scheduler.EvictionFailed:
		return a.evicting && a.state != leaving
	case scheduler.Leaving:
		return a.state != leaving
	}
	return true
}

// undergo moves the attempt on, and returns the report of that.
func (a *attempt) undergo(outcome scheduler.Outcome) scheduler.Report {
	token := a.bind
	switch outcome {
	case scheduler.Bound:
		a.state = running
	case scheduler.EvictionFailed:
		a.evicting, token = false, a.eviction
	case scheduler.Leaving:
		a.state, token = leaving, max(a.bind, a.eviction)
	default:
		a.state = gone
	}
	if token == 0 {
		token = a.eviction
	}
	return scheduler.Report{Job: a.job, Task: a.task, Attempt: token, Outcome: outcome}
}

func (h *Host) choose(r Report) (chosen []*attempt) {
	for _, a := range h.attempts {
		if a.allows(r.Outcome) && (r.Job == "" || r.Job == a.job) && (r.Task == "" || r.Task == a.task) && (!r.Stopping || a.stopping()) {
			chosen = append(chosen, a)
		}
	}
	if r.All || len(chosen) == 0 {
		return chosen
	}
	return chosen[wrap(r.Pick, len(chosen)):][:1]
}

func (h *Host) happen(r Report) error {
	for _, a := range h.choose(r) {
		if err := h.tell(a.undergo(r.Outcome), r.Late); err != nil {
			return err
		}
	}
	return nil
}

func (h *Host) tell(r scheduler.Report, late bool) error {
	if h.reports = append(h.reports, r); late {
		return nil
	}
	return h.deliver(r)
}

// deliver hands a report over, and forgets a named task that it ends.
func (h *Host) deliver(r scheduler.Report) error {
	named := isTask(r.Job, r.Task)
	var before scheduler.TaskStatus
	if slices.ContainsFunc(h.objects, named) {
		before = h.status(r.Job, r.Task)
	}
	if err := h.target.Report(r); err != nil {
		return err
	}
	h.unsaved = append(h.unsaved, news{job: r.Job, report: r})
	if before.ID == "" || h.status(r.Job, r.Task).ID != "" {
		return nil
	}
	if r.Outcome != scheduler.BindFailed || before.Surplus {
		h.forget(named)
	}
	return nil
}

// status returns a task as the scheduler has it, or zero if it is pending or unknown.
func (h *Host) status(job, task string) scheduler.TaskStatus {
	status, _ := h.target.Status(job)
	for _, t := range status.Tasks {
		if t.ID == task {
			return t
		}
	}
	return scheduler.TaskStatus{}
}

// mostEvicted returns an attempt of a task that has been evicted too often, or nil.
func mostEvicted(attempts []*attempt) *attempt {
	if len(attempts) < maxEvictions {
		return nil
	}
	count := map[TaskName]int{}
	for _, a := range attempts {
		if name := (TaskName{a.job, a.task}); a.eviction != 0 {
			if count[name]++; count[name] == maxEvictions {
				return a
			}
		}
	}
	return nil
}
