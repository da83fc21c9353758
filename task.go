package berth

import (
	"fmt"
	"maps"
	"slices"
	"time"
)

// A Task is a task that the host names: either one of a job that does not count
// its tasks, or a foreign task, which someone else placed.
//
// A foreign task has no Job. It takes room on its Node, belongs to no quota,
// and is never a victim.
type Task struct {
	// ID is unique among the tasks of the job, or among foreign tasks.
	ID string
	// Job and Group say whose task it is. Both are empty for a foreign task.
	// A task may move to another group of its job, and then takes that group's request at once.
	Job, Group string
	// Node is where the task is known to run. The node need not be known yet.
	// Empty says nothing: a new task waits, and a placed one stays placed.
	Node string
	// Leaving says that the task on Node is shutting down.
	Leaving bool
	// Started is when a job's task began to run on Node. It is read only if the
	// scheduler did not bind the task there. Zero means the time of the next cycle.
	Started time.Time
	// Finished says that a job's task has ended successfully, and holds no room.
	Finished bool
	// Devices gives, for each resource that comes as devices on Node, those that
	// the task is known to have. Berth chooses any that are left out.
	Devices map[string][]int

	// Request, Share, Labels and Avoid are those of a foreign task, and mean what
	// they do in a [Group]. A job's task takes its group's.
	Request, Share Resources
	Labels         map[string]string
	Avoid          []Affinity
}

// Validate returns an error that lists every fault of the task, or nil.
func (t Task) Validate() error {
	f := faults{kind: "task", name: t.ID}
	f.requireName("ID", t.ID)
	if t.Job == "" || t.Leaving || t.Node != "" {
		f.requireName("node", t.Node)
	}
	if t.Job == "" && t.Group != "" {
		f.add("group", "a task without a job has no group")
	}
	if t.Job == "" && t.Finished {
		f.add("finished", "a task without a job is removed when it ends")
	}
	f.checkTime("start time", t.Started)
	if t.Job != "" && len(t.Request) > 0 {
		f.add("request", "a task of a job takes its group's request")
	}
	f.checkAmounts("request", t.Request, MaxAmount)
	if len(t.Share)+len(t.Labels)+len(t.Avoid) > 0 {
		f.checkForeign(&t)
	}
	if len(t.Devices) > 0 {
		f.checkTaskDevices(&t)
	}
	return f.err
}

func (f *faults) checkForeign(t *Task) {
	if t.Job != "" {
		f.add("share, labels or avoid", "a task of a job takes its group's")
		return
	}
	f.checkShare("share", t.Share, t.Request)
	f.checkAffinities("avoid", t.Avoid)
	for i, a := range t.Avoid {
		if len(a.Selector) == 0 {
			f.add(fmt.Sprintf("avoid %d", i), "a task without a job needs a selector")
		}
	}
}

func (f *faults) checkTaskDevices(t *Task) {
	if t.Job != "" && t.Node == "" {
		f.add("devices", "a task has devices only on a node")
	}
	for _, name := range slices.Sorted(maps.Keys(t.Devices)) {
		f.checkDeviceNumbers(fmt.Sprintf("devices %q", name), t.Devices[name], MaxDevices)
	}
}
