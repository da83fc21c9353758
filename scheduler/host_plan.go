package scheduler

import (
	"fmt"
	"time"

	"github.com/berth/berth/internal/store"
)

// A Plan is all that the host must do after a cycle. It has already taken effect
// in the scheduler, so a host cannot drop one: it reports failure instead.
//
// The host first stores Seq, Statuses, Removed and PluginStates, as [Stored.Apply]
// does, and only then acts. Plans are stored in order. A host that need not
// survive a restart can ignore those fields, or use [WithoutStatuses].
type Plan struct {
	// Seq never goes down, and goes up with each plan that has anything to store.
	// No token in the plan is above it.
	Seq uint64
	// Statuses replace those that have the same [Status.Job].
	Statuses []Status
	// Removed names the statuses that are to be deleted.
	Removed []string
	// PluginStates replace those of their plugins.
	PluginStates []PluginState

	// Evictions are tasks to stop. For each, the host reports [Leaving] or
	// [EvictionFailed], and [Exited] once the task is gone, or if it never ran.
	Evictions []Eviction
	// Binds are tasks to start. None needs the room of a task that has not
	// exited, so they may be done in any order. For each, the host reports [Bound]
	// or [BindFailed], and later [Finished] or [Exited].
	Binds []Bind
	// Nominations are tasks for which room is now held. The host need do nothing.
	// A job's status shows the claims that it still has.
	Nominations []Nomination
	// Warnings are for people. Each appears once.
	Warnings []Warning

	// NextWake is when to call Schedule again if no other call comes first. It
	// is the cycle's own time if there is more to do at once, and zero for never.
	NextWake time.Time
}

// Empty reports whether the plan has nothing to store, do or tell. It does not look at NextWake.
func (p Plan) Empty() bool {
	return len(p.Statuses)+len(p.Removed)+len(p.PluginStates)+len(p.Evictions)+len(p.Binds)+len(p.Nominations)+len(p.Warnings) == 0
}

// Attempt is the token of one bind or eviction. Later ones are larger, across restarts too.
type Attempt uint64

// A Bind starts a task on a node. [Scheduler.Binds] gives the others of its gang.
type Bind struct {
	Job, Task, Node string
	Attempt         Attempt
	// Group is the name of the task's group, and Index its place there, from 0. For a
	// named task that is its place among the group's present IDs, shorter ones first.
	Group string
	Index int
	// Allocation is the task's request, and the devices that it is to use.
	Allocation Allocation
}

// Report returns the report of an outcome of this bind.
func (b Bind) Report(outcome Outcome) Report {
	return Report{Job: b.Job, Task: b.Task, Attempt: b.Attempt, Outcome: outcome}
}

func bindOf(t *store.Task) Bind {
	return Bind{
		Job: t.Job.Name, Task: t.ID, Node: t.Node.Name, Attempt: Attempt(t.Token),
		Group: t.Group.Name, Index: t.Index(), Allocation: Allocation{t.Packed()},
	}
}

// Binds returns the binds of a job's running tasks, group by group and in the order
// of their indexes. A gang's minimum is bound in one plan, so by the time that a
// host carries out one of its binds, this gives all the peers.
func (s *Scheduler) Binds(job string) []Bind {
	s.mu.Lock()
	defer s.mu.Unlock()
	j := s.store.Job(job)
	if j == nil {
		return nil
	}
	var binds []Bind
	for t := range j.Tasks() {
		if t.Phase == store.Running {
			binds = append(binds, bindOf(t))
		}
	}
	return binds
}

// An Eviction stops a task. It holds its room until it is reported [Exited].
type Eviction struct {
	Job, Task, Node string
	Attempt         Attempt
	Action          Action
	// For is the job that the room is for. It is empty if the task goes for no other job.
	For string
	// Bind is the token of the bind whose run is to stop.
	Bind Attempt
	// Grace is how long the task has declared that it takes to stop.
	Grace time.Duration
}

// Report returns the report of an outcome of this eviction.
func (e Eviction) Report(outcome Outcome) Report {
	return Report{Job: e.Job, Task: e.Task, Attempt: e.Attempt, Outcome: outcome}
}

func evictionOf(t *store.Task) Eviction {
	return Eviction{
		Job: t.Job.Name, Task: t.ID, Node: t.Node.Name, Attempt: Attempt(t.Exit.Token),
		Action: Action(t.Exit.Action), For: t.Exit.For, Bind: Attempt(t.Token), Grace: t.Grace(),
	}
}

// A Nomination holds room on a node for a task, until the tasks that are leaving have gone.
type Nomination struct {
	Job, Task, Node string
}

// A Warning is a bad label or annotation, or the failure of a hook.
type Warning struct {
	// Job is empty if no one job is concerned.
	Job    string `json:"job,omitempty"`
	Plugin string `json:"plugin,omitempty"`
	// Key and Value are the label or annotation, if it was one.
	Key     string `json:"key,omitempty"`
	Value   string `json:"value,omitempty"`
	Message string `json:"message"`
}

// String returns the warning as one line.
func (w Warning) String() string {
	text := w.Message
	if w.Key != "" {
		text = fmt.Sprintf("%s=%q: %s", w.Key, w.Value, text)
	} else if w.Plugin != "" {
		text = fmt.Sprintf("plugin %q: %s", w.Plugin, text)
	}
	if w.Job != "" {
		text = fmt.Sprintf("job %q: %s", w.Job, text)
	}
	return text
}
