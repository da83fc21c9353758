package store

import (
	"time"

	"github.com/berth/berth"
)

// A Phase is where a task is in its life.
type Phase uint8

// The phases. Running, Leaving and Stuck hold room.
const (
	Pending Phase = iota
	Claimed
	Running
	Leaving
	// Stuck has been leaving for so long that nobody counts on its room any more.
	Stuck
	Finished
	phases
)

// Holds reports whether a task in the phase holds room on a node.
func (p Phase) Holds() bool { return p >= Running && p <= Stuck }

// A Task is one task of a job, or a foreign one.
type Task struct {
	ID string
	// Job and Group are nil for a foreign task.
	Job   *Job
	Group *Group
	// Shape is the group's, unless the task was placed when the group asked for something else.
	Shape *Shape
	// Node is where the task is placed or claimed, trials included.
	Node *Node
	// Nominated is the node of its committed claim, which a trial does not change.
	Nominated *Node
	// Devices are those that it holds or is promised on Node, trials included.
	Devices Devices
	Record

	onNode, inTier int32
	// more is nil for most tasks.
	more *taskRarities
}

// taskRarities is what few tasks have.
type taskRarities struct {
	// claimed are the devices of the committed claim.
	claimed Devices
	// labels and avoid are those of a foreign task.
	labels map[string]string
	avoid  []berth.Affinity
}

func (t *Task) rare() *taskRarities {
	if t.more == nil {
		t.more = &taskRarities{}
	}
	return t.more
}

// Spot returns where the task is placed or claimed, trials included.
func (t *Task) Spot() Spot { return Spot{t.Node, t.Devices} }

// ClaimedSpot returns where the task's committed claim is. Its node is nil if there is none.
func (t *Task) ClaimedSpot() Spot {
	if t.more == nil || t.Nominated == nil {
		return Spot{Node: t.Nominated}
	}
	return Spot{t.Nominated, t.more.claimed}
}

// JobName returns the name of the task's job, or "" for a foreign task.
func (t *Task) JobName() string {
	if t.Job == nil {
		return ""
	}
	return t.Job.Name
}

// Record is what a restart must know of a task, besides its node and request.
type Record struct {
	// Token is the number of the bind or the claim, and Since its time.
	Token uint64
	Since time.Time
	// Exit is set while the task is leaving.
	Exit *Exit
	// Shield keeps the task from being a victim after an eviction has failed.
	Shield *Backoff
	Phase  Phase
	// Confirmed says that the host has carried out the bind.
	Confirmed bool
	// Named says that the host added the task, so it is gone once it exits.
	Named bool
	// Retired says that the job no longer wants the task, which is leaving.
	Retired bool
	// Guessed says that the host placed the task without naming its devices.
	Guessed bool
}

// An Exit is a task's departure.
type Exit struct {
	Token uint64
	// Since is zero until a cycle has seen the departure.
	Since time.Time
	// Action is empty if the task is not leaving because Berth evicted it.
	Action, For string
	// Confirmed says that the host has begun to carry out the eviction.
	Confirmed bool
}

// A Backoff is the wait after a failure.
type Backoff struct {
	Failures int
	// Until is zero until a cycle has seen the failure.
	Until time.Time
}

const (
	firstBackoff = time.Second
	maxFailures  = 1 << 20
)

// LongestBackoff is where the doubling stops.
const LongestBackoff = 10 * time.Second

func failedAgain(b *Backoff) *Backoff {
	if b == nil {
		return &Backoff{Failures: 1}
	}
	return &Backoff{Failures: min(b.Failures+1, maxFailures)}
}

func (b *Backoff) stamp(now time.Time) {
	if b != nil && b.Until.IsZero() {
		b.Until = now.Add(backoffAfter(b.Failures))
	}
}

func backoffAfter(failures int) time.Duration {
	return min(firstBackoff<<min(failures-1, 8), LongestBackoff)
}

// Outlasts reports whether the backoffs before this one have just added up to another whole period.
func (b *Backoff) Outlasts(period time.Duration) bool {
	if b.Failures >= maxFailures {
		return true
	}
	var before, last time.Duration
	for n := 1; n < b.Failures; n++ {
		if before, last = before+last, backoffAfter(n); last == LongestBackoff {
			before += last * time.Duration(b.Failures-1-n)
			break
		}
	}
	return (before+last)/period > before/period
}

// Holds reports whether the backoff, which may be nil, is still in force.
func (b *Backoff) Holds(now time.Time) bool {
	return b != nil && (b.Until.IsZero() || now.Before(b.Until))
}

// Index returns the place of a job's task in its group.
func (t *Task) Index() int {
	if t.Group.Tasks[0] == t {
		return 0
	}
	i, _ := t.Group.find(t.ID)
	return i
}

// Grace returns how long the task has declared that it takes to stop.
func (t *Task) Grace() time.Duration {
	if t.Group == nil {
		return 0
	}
	return t.Group.grace
}
