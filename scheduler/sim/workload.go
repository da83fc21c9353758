package sim

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"go.uber.org/multierr"

	"github.com/berth/berth"
)

// Limits on a workload. The readers refuse a file that is beyond one before
// they build anything from it.
const (
	// MaxNodes bounds the nodes of a workload.
	MaxNodes = 1_000_000
	// MaxJobs bounds the jobs of a workload.
	MaxJobs = 2_000_000
	// MaxLiveTasks bounds the tasks of the jobs that wait or run at one time.
	MaxLiveTasks = 10_000_000
	// MaxTime bounds every time and length of time, and the simulated clock.
	MaxTime = 100 * 365 * 24 * time.Hour
)

// Forever is the runtime of a job that never finishes.
const Forever time.Duration = -1

// Clock returns what the scheduler's clock shows at simulated time t. Time 0 is
// 1970-01-01T00:00:00Z, so a timestamp's Unix seconds are its simulated time.
func Clock(t time.Duration) time.Time { return time.Unix(0, int64(t)).UTC() }

// A Workload is a cluster and all that happens to it. A run only reads it, so
// its parts may share maps and slices, and it can be run many times.
type Workload struct {
	Nodes  []berth.Node
	Quotas []berth.Quota
	// FailBinds names the nodes on which every bind fails, until an event sets them again.
	FailBinds []string
	// Jobs that arrive at the same time do so in this order.
	Jobs []Job
	// Events at the same time apply in this order.
	Events []Event
	// Until is the last instant of the run. Nil means when nothing more can happen.
	Until *time.Duration
	// Warnings are what the reader had to say. They come first in [Result.Warnings].
	Warnings []string
}

// A Job is a job that counts its tasks, and how those behave. The run sets its
// submit time from At.
type Job struct {
	berth.Job
	// At is when the job arrives.
	At time.Duration
	// Runtime is how long after its bind a task finishes, or [Forever].
	Runtime time.Duration
	// Grace is how long a task takes to exit once it is told to, unless its group
	// has a grace. The run declares it as the job's.
	Grace time.Duration
	// Overstay is further time that a task takes to exit, which is not declared.
	Overstay time.Duration
	// CrashAfter, unless nil, is how long after its bind each task exits unasked, if it has not finished.
	CrashAfter *time.Duration
	// FailBinds makes each of its binds fail.
	FailBinds bool
}

// Tasks returns how many tasks the job has.
func (j *Job) Tasks() int {
	n := 0
	for i := range j.Groups {
		n += j.Groups[i].Count
	}
	return n
}

// Minimum returns how many of the job's tasks must start together.
func (j *Job) Minimum() int {
	if j.MinAvailable > 0 {
		return j.MinAvailable
	}
	n := 0
	for i := range j.Groups {
		n += j.groupMinimum(i)
	}
	return n
}

// groupMinimum returns how many tasks of group i the job needs.
func (j *Job) groupMinimum(i int) int {
	if g := &j.Groups[i]; g.MinAvailable > 0 || j.MinAvailable > 0 {
		return g.MinAvailable
	}
	return j.Groups[i].Count
}

func (j *Job) grace() time.Duration { return cmp.Or(j.Grace, j.Job.Grace) }

// groupNamed returns the position of a group, or -1.
func (j *Job) groupNamed(name string) int {
	for i := range j.Groups {
		if j.GroupName(i) == name {
			return i
		}
	}
	return -1
}

// groupOf returns the position of the group that one of the job's tasks belongs to.
func (j *Job) groupOf(task string) int {
	if len(j.Groups) == 1 {
		return 0
	}
	return j.groupNamed(strings.TrimPrefix(task[len(j.Name):strings.LastIndexByte(task, '-')], "-"))
}

// An Event is a change from outside. Set one field besides At.
type Event struct {
	At time.Duration
	// SetNode and SetQuota add or replace. FailBinds goes with SetNode, and makes every bind there fail.
	SetNode   *berth.Node
	FailBinds bool
	SetQuota  *berth.Quota
	// DrainNode names a node, which gets Drain until it is set again.
	DrainNode string
	Drain     berth.Drain
	// RemoveNode names a node. Its tasks exit at once, and wait again.
	RemoveNode  string
	RemoveQuota string
	// RemoveJob names a job. Its tasks exit after their grace.
	RemoveJob string
	// EvictJob names a job whose tasks are to stop and wait again.
	EvictJob string
	// SuspendJob and ResumeJob name a job.
	SuspendJob, ResumeJob string
	// CrashTask is the ID of a task, which exits unasked.
	CrashTask string
	// Restart replaces the scheduler by a new one, built from what was stored.
	Restart bool
}

// Burst changes the workload so that every job arrives at time 0, in the order
// of the list, and none finishes.
func (w *Workload) Burst() {
	for i := range w.Jobs {
		w.Jobs[i].At, w.Jobs[i].Runtime = 0, Forever
	}
}

// index checks what only the simulation cares about, and returns the position
// of each job by its name. The scheduler checks the rest.
func (w *Workload) index() (map[string]int32, error) {
	var err error
	fault := func(kind, name, cause string) {
		err = multierr.Append(err, &berth.Fault{Place: fmt.Sprintf("%s %q", kind, name), Cause: cause})
	}
	if len(w.Jobs) > MaxJobs || len(w.Nodes) > MaxNodes {
		return nil, &berth.Fault{Place: "workload", Cause: fmt.Sprintf("the limits are %d jobs and %d nodes", MaxJobs, MaxNodes)}
	}
	const outOfRange = "a time is negative or beyond 100 years"
	inRange := func(t time.Duration) bool { return t >= 0 && t <= MaxTime }
	index := make(map[string]int32, len(w.Jobs))
	for i := range w.Jobs {
		j := &w.Jobs[i]
		if _, twice := index[j.Name]; twice {
			fault("job", j.Name, "the name is used twice")
		}
		index[j.Name] = int32(i)
		if !j.timesHold(inRange) {
			fault("job", j.Name, outOfRange)
		}
		if j.Tasks() == 0 {
			fault("job", j.Name, "no group has a count")
		}
	}
	for i, e := range w.Events {
		if !inRange(e.At) {
			fault("event", fmt.Sprint(i), outOfRange)
		}
	}
	if w.Until != nil && !inRange(*w.Until) {
		fault("workload", "until", outOfRange)
	}
	return index, err
}

func (j *Job) timesHold(inRange func(time.Duration) bool) bool {
	for i := range j.Groups {
		if !inRange(j.Groups[i].Grace) {
			return false
		}
	}
	return inRange(j.At) && inRange(j.grace()) && inRange(j.Overstay) &&
		(j.Runtime == Forever || inRange(j.Runtime)) && (j.CrashAfter == nil || inRange(*j.CrashAfter))
}
