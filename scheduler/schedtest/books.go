package schedtest

import (
	"iter"
	"slices"
	"time"

	"github.com/berth/berth"
	"github.com/berth/berth/cache"
	"github.com/berth/berth/scheduler"
	"github.com/berth/berth/scheduler/sim/script"
)

// Books are the cluster as it follows from the host's calls and the scheduler's
// plans. Nothing in them comes from the cache. An invariant must not change them.
type Books struct {
	Nodes  []berth.Node
	Quotas []berth.Quota
	Jobs   []Job
	// Tasks are those of all jobs, and foreign ones.
	Tasks []Task
	// Notifications are those that plugins have taken, oldest first.
	Notifications []*script.Notification

	// promises counts claims and departures, to put them in order.
	promises int
	// takings are the evictions since demand last changed.
	takings []taking
	// related says that some job or task has had a spread, near or avoid.
	related bool
}

// A Job is a job in the [Books].
type Job struct {
	berth.Job
	// Removed says that the job only waits for its tasks to leave.
	Removed bool
	// StartedAt is when the job last went from no running task to some.
	StartedAt time.Time
	// ShortSince is when failed binds or lost tasks left it running below its minimum, until it is made whole.
	ShortSince time.Time
	// RequeueNotBefore and BackoffUntil are as the last plan gave them.
	RequeueNotBefore, BackoffUntil time.Time

	// departed counts, by group, the named tasks that finished and were removed. It is replaced, never written to.
	departed map[string]int
	// order is the job's place in the queue, or zero until a plan has given it.
	order uint64
	// intact says that the job has had its minimum, and lost no task since.
	intact bool
	// unset says that the host has not set the job since a restart.
	unset bool
	// exits counts its failures. crashedUnset says that the last came while it was unset.
	exits        int
	crashedUnset bool
	// restarting says that the gang has begun to restart since the last cycle.
	restarting bool
	// shaken says that something since the last cycle allows its claims to be dropped.
	shaken bool
}

// A Task is a task in the [Books].
type Task struct {
	// Job is empty for a foreign task.
	Job, Group, ID string
	Phase          cache.Phase
	// Node is where the task is placed or claimed, and Since from when.
	Node    string
	Since   time.Time
	Request berth.Resources
	// Share is in thousandths. Devices are those that the task holds or is promised, as far as they are known.
	Share   berth.Resources
	Devices map[string][]int
	// ShieldedUntil is the end of the backoff after a failed eviction, as the last plan gave it.
	ShieldedUntil time.Time
	// Surplus says that the job no longer has the task, which is leaving.
	Surplus bool
	// Ahead says that this is no task, but the claim for the next run of one that is still leaving.
	Ahead bool

	// labels and avoid are those of a foreign task, or of the group that a surplus one had.
	labels map[string]string
	avoid  []berth.Affinity

	named bool
	// adopted says that the host found the task running.
	adopted bool
	// token is the bind's or the claim's. For a task that the host found running, it is a lower bound.
	token       scheduler.Attempt
	unconfirmed bool
	promise     int
	// moving says that the claim may be an extra's: it was made ahead, or the job has got its minimum otherwise.
	// requested says that the host has asked for an eviction.
	moving, requested bool
	// provisional says that it has finished unless its gang has not, and void that a named task's finish counts for nothing.
	provisional, void bool
	departure
}

// Placed reports whether the task holds room on its node.
func (t Task) Placed() bool {
	return t.Phase == cache.Running || t.Phase == cache.Leaving || t.Phase == cache.Stuck
}

func (t Task) name() string { return t.Job + "/" + t.ID }

// Node returns the named node, or nil.
func (b *Books) Node(name string) *berth.Node {
	return find(b.Nodes, func(n *berth.Node) bool { return n.Name == name })
}

// Quota returns the named quota, or nil if it has not been set.
func (b *Books) Quota(name string) *berth.Quota {
	return find(b.Quotas, func(q *berth.Quota) bool { return q.Name == name })
}

// Job returns the named job, or nil.
func (b *Books) Job(name string) *Job {
	return find(b.Jobs, func(j *Job) bool { return j.Name == name })
}

// Task returns a job's task, or nil.
func (b *Books) Task(job, id string) *Task {
	return find(b.Tasks, func(t *Task) bool { return t.ID == id && t.Job == job && !t.Ahead })
}

// TasksOf yields the job's tasks that are in one of the phases, or all of them if none is given.
func (b *Books) TasksOf(job string, phases ...cache.Phase) iter.Seq[*Task] {
	return func(yield func(*Task) bool) {
		for i := range b.Tasks {
			if t := &b.Tasks[i]; t.Job == job && !t.Ahead && (len(phases) == 0 || slices.Contains(phases, t.Phase)) && !yield(t) {
				return
			}
		}
	}
}

// Claims returns the job's claims, with those that are made ahead.
func (b *Books) Claims(job string) (claims []*Task) {
	for i := range b.Tasks {
		if t := &b.Tasks[i]; t.Phase == cache.Claimed && t.Job == job {
			claims = append(claims, t)
		}
	}
	return claims
}

// Count returns how many tasks [Books.TasksOf] yields.
func (b *Books) Count(job string, phases ...cache.Phase) (n int) {
	for range b.TasksOf(job, phases...) {
		n++
	}
	return n
}

// Group returns the description of a task's group, or nil if its job no longer has it.
func (b *Books) Group(t *Task) *berth.Group {
	if j := b.Job(t.Job); j != nil && !j.Removed {
		return groupOf(&j.Job, t.Group)
	}
	return nil
}

// Accepts reports whether the node is there, is neither cordoned nor draining, and suits the task's selector and tolerations.
func (b *Books) Accepts(node string, t *Task) bool {
	n, g := b.Node(node), b.Group(t)
	return n != nil && g != nil && (!n.Cordoned || g.IgnoresCordon) && n.Drain == nil && selects(g, n) && tolerates(g, n)
}

// Idle returns what the node offers of a resource, less what tasks hold there. Shares of devices are left out.
func (b *Books) Idle(node, resource string) int64 {
	return b.room(node, resource, Task.Placed)
}

// Future returns the room that no claim holds once the leaving tasks are gone.
func (b *Books) Future(node, resource string) int64 {
	return b.room(node, resource, staying)
}

func (b *Books) room(node, resource string, counts func(Task) bool) (room int64) {
	if n := b.Node(node); n != nil {
		room = n.Allocatable[resource]
	}
	for i := range b.Tasks {
		if t := &b.Tasks[i]; t.Node == node && counts(*t) {
			room -= t.Request[resource]
		}
	}
	return room
}

// Clone returns books whose lists and their elements may be changed. The maps and slices inside those are shared.
func (b *Books) Clone() *Books {
	c := *b
	c.Nodes, c.Quotas, c.Jobs, c.Tasks = slices.Clone(b.Nodes), slices.Clone(b.Quotas), slices.Clone(b.Jobs), slices.Clone(b.Tasks)
	c.Notifications, c.takings = slices.Clip(b.Notifications), slices.Clip(b.takings)
	return &c
}

func groupOf(j *berth.Job, name string) *berth.Group {
	for i := range j.Groups {
		if j.GroupName(i) == name {
			return &j.Groups[i]
		}
	}
	return nil
}

func find[T any](list []T, is func(*T) bool) *T {
	for i := range list {
		if is(&list[i]) {
			return &list[i]
		}
	}
	return nil
}
