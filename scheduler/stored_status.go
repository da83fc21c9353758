package scheduler

import (
	"time"

	"github.com/berth/berth"
	"github.com/berth/berth/internal/store"
)

// FormatVersion is the version of the stored format that this release writes.
// Every later release opens it.
const FormatVersion = 2

// A Status is what must survive a restart for one job. Store it as it is, as
// JSON for instance, and read it with [ParseStatus].
type Status struct {
	Version int `json:"version"`
	// Job is the name to store the status under: the job's, unless this is a part.
	Job string `json:"job"`
	// Parts is above zero for a job that has more than 256 tasks to store. Its tasks
	// are then in so many other statuses, of which a plan has only those that
	// changed. [Stored.Whole] joins them, and [WithWholeStatuses] does without.
	Parts int `json:"parts,omitempty"`
	// PartOf is the job's name in such a part, which has nothing else but tasks.
	PartOf string `json:"partOf,omitempty"`
	// Quota and NonPreemptible say where the job's tasks count, should it not be set again.
	Quota string `json:"quota,omitempty"`
	// QueuedAt and Order are the job's place in the queue, among those of its priority.
	QueuedAt time.Time `json:"queuedAt"`
	Order    uint64    `json:"order"`
	// StartedAt is when the job last went from nothing placed to placed.
	StartedAt time.Time `json:"startedAt,omitzero"`
	// RequeueNotBefore is the end of the delay after the job's last requeue. A
	// Kubernetes host may mirror it to the annotation kai.scheduler/requeue-not-before.
	RequeueNotBefore time.Time `json:"requeueNotBefore,omitzero"`
	// ShortSince is when failed binds or lost tasks left the job running below its minimum.
	ShortSince time.Time `json:"shortSince,omitzero"`
	// WaitingSince is when the job last began to wait for its minimum, if it waits.
	// Waited is the sum of its earlier waits, and WaitEnded says that there was one.
	WaitingSince time.Time     `json:"waitingSince,omitzero"`
	Waited       time.Duration `json:"waited,omitempty"`
	// EvictAt is when its tasks are to be evicted, on request.
	EvictAt  time.Time `json:"evictAt,omitzero"`
	Failures *Failures `json:"failures,omitempty"`
	Evicting *Evicting `json:"evicting,omitempty"`
	// Ousted counts the times that all its running tasks were evicted for another job.
	Ousted int32 `json:"ousted,omitempty"`
	// TookFrom are the jobs that it has evicted or outranked since demand last changed.
	TookFrom []string `json:"tookFrom,omitempty"`
	// Backoff is the wait after a failed bind, run or hook.
	Backoff *Backoff `json:"backoff,omitempty"`
	// Departed counts the named tasks that finished and were then removed.
	Departed int `json:"departed,omitempty"`
	// DepartedByGroup splits them by group name.
	DepartedByGroup map[string]int `json:"departedByGroup,omitempty"`
	// Tasks are those that are not pending.
	Tasks []TaskStatus `json:"tasks,omitempty"`
	// Ahead are claims for the next runs of tasks that are still leaving.
	Ahead []TaskStatus `json:"ahead,omitempty"`
	// Former are the removed groups whose tasks are still leaving, and may avoid others or be avoided.
	Former []FormerGroup `json:"former,omitempty"`
	// Checksum is of all the other fields. Version 1 has none.
	Checksum  uint32 `json:"checksum,omitempty"`
	WaitEnded bool   `json:"waitEnded,omitempty"`
	// Suspended and Failed are for the host to read. After a restart they follow from the job that it sets.
	Suspended      bool `json:"suspended,omitempty"`
	Failed         bool `json:"failed,omitempty"`
	NonPreemptible bool `json:"nonPreemptible,omitempty"`
	// Requeued says that QueuedAt is the time of a requeue, not of submission.
	Requeued bool `json:"requeued,omitempty"`
	// Removed says that the job only waits for its tasks to leave.
	Removed bool `json:"removed,omitempty"`
}

// A FormerGroup is what a [Status] keeps of a removed group, which the host will not set again.
type FormerGroup struct {
	Name   string            `json:"name,omitempty"`
	Labels map[string]string `json:"labels,omitempty"`
	Avoid  []berth.Affinity  `json:"avoid,omitempty"`
}

// TaskPhase is the phase of a task in a [Status].
type TaskPhase string

// The phases, as package cache describes them.
const (
	PhaseClaimed  TaskPhase = "claimed"
	PhaseRunning  TaskPhase = "running"
	PhaseLeaving  TaskPhase = "leaving"
	PhaseStuck    TaskPhase = "stuck"
	PhaseFinished TaskPhase = "finished"
)

func phaseNames() [store.Finished + 1]TaskPhase {
	return [...]TaskPhase{"", PhaseClaimed, PhaseRunning, PhaseLeaving, PhaseStuck, PhaseFinished}
}

// A TaskStatus is one task in a [Status].
type TaskStatus struct {
	ID    string    `json:"id"`
	Group string    `json:"group,omitempty"`
	Phase TaskPhase `json:"phase"`
	// Node is where the task is placed or claimed, and Request what it holds or
	// is promised there. The tasks of one plan may share a Request.
	Node    string          `json:"node,omitempty"`
	Request berth.Resources `json:"request,omitempty"`
	// Share and Devices are its parts of devices, and those that it has there.
	Share   berth.Resources  `json:"share,omitempty"`
	Devices map[string][]int `json:"devices,omitempty"`
	// Attempt is the token of the bind or the claim, and Since its time.
	Attempt Attempt   `json:"attempt,omitempty"`
	Since   time.Time `json:"since,omitzero"`
	// Exit is set while the task is leaving or stuck.
	Exit *Exit `json:"exit,omitempty"`
	// Backoff keeps the task from being a victim after a failed eviction.
	Backoff *Backoff `json:"backoff,omitempty"`
	// EvictAt is when this run is to be evicted, on request.
	EvictAt time.Time `json:"evictAt,omitzero"`
	// Confirmed says that the bind was reported [Bound].
	Confirmed bool `json:"confirmed,omitempty"`
	// Named says that the host added the task.
	Named bool `json:"named,omitempty"`
	// Surplus says that the job no longer has the task, so it will not wait again.
	Surplus bool `json:"surplus,omitempty"`
	// Guessed says that Berth chose the devices of a task that the host had placed.
	Guessed bool `json:"guessed,omitempty"`
	// Provisional says that the task finished while its gang was being evicted. It
	// waits again unless the others finish too.
	Provisional bool `json:"provisional,omitempty"`
	// Void says that such a task was a named one, and counts for nothing.
	Void bool `json:"void,omitempty"`
}

// An Exit is the departure of a task.
type Exit struct {
	Attempt Attempt   `json:"attempt"`
	Since   time.Time `json:"since,omitzero"`
	// Action and For are those of the eviction. Both are empty if there was none.
	Action Action `json:"action,omitempty"`
	For    string `json:"for,omitempty"`
	// Confirmed says that the task is known to be shutting down.
	Confirmed bool `json:"confirmed,omitempty"`
	// Its room is counted on for Grace, and then for the claim timeout doubled Timeouts times.
	Grace    time.Duration `json:"grace,omitempty"`
	Timeouts int           `json:"timeouts,omitempty"`
	// Unissued says that the eviction is yet to come in a plan. Retry is the wait after it has failed.
	Unissued bool     `json:"unissued,omitempty"`
	Retry    *Backoff `json:"retry,omitempty"`
	// Unfinished says that the task counts as exited even if it finishes, as others of its gang have not.
	Unfinished bool `json:"unfinished,omitempty"`
}

// A Backoff is a wait after failures in a row: 1s, doubling to 5 minutes.
type Backoff struct {
	Failures int       `json:"failures"`
	Until    time.Time `json:"until,omitzero"`
	// Brief says that it doubles only to 10s, as after a failed hook or eviction.
	Brief bool `json:"brief,omitempty"`
}

// Failures is what has gone wrong with a job's binds and runs.
type Failures struct {
	// Exits counts the exits that nobody asked for. It is what [berth.Job.MaxRetries] limits.
	Exits int `json:"exits,omitempty"`
	// Binds counts the binds that have failed since the job last had all its tasks.
	Binds int `json:"binds,omitempty"`
	// InARow counts the rounds of exits since a task ran for ten minutes. Tasks whose
	// token is not above Round were running at the last of those, and fail as one with it.
	InARow int    `json:"inARow,omitempty"`
	Round  uint64 `json:"round,omitempty"`
	// RanSince is when the task of a new round had started, until a cycle has seen its exit.
	RanSince time.Time `json:"ranSince,omitzero"`
	// Task and Node are those of the last failure, and Message is the last that a [Report] had.
	Task    string `json:"task,omitempty"`
	Node    string `json:"node,omitempty"`
	Message string `json:"message,omitempty"`
	// Nodes are where its binds have failed, the latest last.
	Nodes []string `json:"nodes,omitempty"`
}

// Evicting is what has come of a job's taking room from others.
type Evicting struct {
	// Evicted says that it has evicted, and has not failed since.
	Evicted bool `json:"evicted,omitempty"`
	// InVain counts the times in a row that it then failed, and NotBefore is when it may evict again.
	InVain    int       `json:"inVain,omitempty"`
	NotBefore time.Time `json:"notBefore,omitzero"`
	// Timeouts is how often the claim timeout is doubled for its next victims.
	Timeouts int `json:"timeouts,omitempty"`
	// CountsUntil is when its claims run out, if they wait for tasks beyond the claim timeout.
	CountsUntil time.Time `json:"countsUntil,omitzero"`
}
