package store

import (
	"slices"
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

	// IsStandIn says that it only holds a claim ahead: see [Store.ClaimAhead].
	IsStandIn bool

	// inPart says that a [Part] lists it.
	inPart         bool
	onNode, inTier int32
	// more is nil for most tasks.
	more *taskRarities
}

// taskRarities is what few tasks have.
type taskRarities struct {
	// claimed are the devices of the committed claim.
	claimed Devices
	// partner is a task's stand-in, and the task that a stand-in stands for.
	partner *Task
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
	devices := t.more.claimed
	// The node may have lost its devices since.
	gone := func(d Device) bool { return t.Nominated.Kind.pool(d.Resource) == nil }
	if slices.ContainsFunc(devices, gone) {
		devices = append(Devices(nil), slices.DeleteFunc(slices.Clone(devices), gone)...)
	}
	return Spot{t.Nominated, devices}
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
	// Backoff keeps the task from being a victim after an eviction has failed.
	Backoff *Backoff
	// EvictAt is when somebody has asked for this run to be stopped.
	EvictAt *time.Time
	Phase   Phase
	// Confirmed says that the host has carried out the bind.
	Confirmed bool
	// Named says that the host added the task, so it is gone once it exits.
	Named bool
	// Surplus says that the job no longer wants the task, which is leaving.
	Surplus bool
	// Guessed says that the host placed the task without naming its devices.
	Guessed bool
	// Provisional says that the task finished while its gang was being evicted.
	Provisional bool
	// Void says that a named task is finished to its host, and gone to its job.
	Void bool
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
	// Grace is the task's as it left, and Timeouts that of the job that it leaves for: see [Store.GiveUpAt].
	Grace    time.Duration
	Timeouts int
	// Unissued says that [Store.TakeStops] has yet to return the eviction. Retry is the wait after it has failed.
	Unissued bool
	Retry    *Backoff
	// Unfinished says that the task counts as exited even if it finishes.
	Unfinished bool
}

// Index returns the place of a job's task in its group.
func (t *Task) Index() int {
	if len(t.Group.Tasks) == 1 {
		return 0
	}
	i, _ := t.Group.find(t.ID)
	return i
}

// Grace returns how long the task has declared that it takes to stop.
func (t *Task) Grace() time.Duration {
	switch {
	case t.Exit != nil:
		return t.Exit.Grace
	case t.Group == nil:
		return 0
	}
	return t.Group.grace
}
