package sim

import "time"

// An Op is a kind of [Decision].
type Op string

// What can happen to a task.
const (
	Bind     Op = "bind"
	Nominate Op = "nominate"
	Evict    Op = "evict"
	// Exit is a task leaving its node for any reason but finishing.
	Exit   Op = "exit"
	Finish Op = "finish"
	// Fail follows a bind that did not start its task.
	Fail Op = "fail"
)

// A Decision is one thing that happened to one task. Its JSON keys are those of
// the decision log, which adds the time in seconds.
type Decision struct {
	Time time.Duration `json:"-"`
	Op   Op            `json:"op"`
	Job  string        `json:"job"`
	Task string        `json:"task"`
	Node string        `json:"node"`
	// Action and For say by which action a task is evicted, and for which job.
	Action string `json:"action,omitempty"`
	For    string `json:"for,omitempty"`
	// Devices are those that a bind gives its task, by resource.
	Devices map[string][]int `json:"devices,omitempty"`

	// Index is the job's position in [Workload.Jobs], and Group the position of the task's group in the job.
	Index int `json:"-"`
	Group int `json:"-"`
	// Ran is the time since the task's bind.
	Ran time.Duration `json:"-"`
	// Crashed marks an exit that nobody asked for, on a node that is still there.
	Crashed bool `json:"-"`
}
