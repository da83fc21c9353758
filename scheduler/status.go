package scheduler

import (
	"time"

	"github.com/berth/berth"
	"github.com/berth/berth/internal/store"
)

// FormatVersion is the version of the stored format that this release writes.
// Every later release opens it.
const FormatVersion = 1

// A Status is what must survive a restart for one job. Store it whole, as JSON
// for instance, and read it with [ParseStatus].
type Status struct {
	Version int    `json:"version"`
	Job     string `json:"job"`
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
	// Backoff is the wait after a failed bind or hook.
	Backoff *Backoff `json:"backoff,omitempty"`
	// Departed counts the named tasks that finished and were then removed.
	Departed int `json:"departed,omitempty"`
	// DepartedByGroup splits them by group name.
	DepartedByGroup map[string]int `json:"departedByGroup,omitempty"`
	// Tasks are those that are not pending.
	Tasks          []TaskStatus `json:"tasks,omitempty"`
	NonPreemptible bool         `json:"nonPreemptible,omitempty"`
	// Requeued says that QueuedAt is the time of a requeue, not of submission.
	Requeued bool `json:"requeued,omitempty"`
	// Removed says that the job only waits for its tasks to leave.
	Removed bool `json:"removed,omitempty"`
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
	// Confirmed says that the bind was reported [Bound].
	Confirmed bool `json:"confirmed,omitempty"`
	// Named says that the host added the task.
	Named bool `json:"named,omitempty"`
	// Surplus says that the job no longer has the task, so it will not wait again.
	Surplus bool `json:"surplus,omitempty"`
	// Guessed says that Berth chose the devices of a task that the host had placed.
	Guessed bool `json:"guessed,omitempty"`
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
}

// A Backoff is a wait after failures in a row: 1s, doubling to 10s.
type Backoff struct {
	Failures int       `json:"failures"`
	Until    time.Time `json:"until,omitzero"`
}

// Status returns a job's present status, which may be ahead of the last plan's.
func (s *Scheduler) Status(job string) (Status, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	j := s.store.Job(job)
	if j == nil {
		return Status{}, false
	}
	var w statusWriter
	return w.status(j), true
}

// statuses returns what the host must store and delete for the jobs that changed.
func (s *Scheduler) statuses(changed []*store.Job) (statuses []Status, removed []string) {
	if len(changed) == 0 {
		return nil, nil
	}
	var w statusWriter
	kept, tasks := 0, 0
	for _, j := range changed {
		if j.Presence != store.Gone {
			kept, tasks = kept+1, tasks+storedTasks(j)
		} else if j.Book.Saved {
			if again := s.store.Job(j.Name); again != nil {
				again.Book.Saved = true
			} else {
				removed = append(removed, j.Name)
			}
		}
	}
	if kept == 0 {
		return nil, removed
	}
	statuses, w.tasks = make([]Status, 0, kept), make([]TaskStatus, 0, tasks)
	for _, j := range changed {
		if j.Presence != store.Gone {
			j.Book.Saved = true
			statuses = append(statuses, w.status(j))
		}
	}
	return statuses, removed
}

func storedTasks(j *store.Job) int {
	return j.Placed() + int(j.In[store.Claimed]+j.In[store.Finished])
}

// statusWriter shares memory among the statuses of one plan.
type statusWriter struct {
	tasks    []TaskStatus
	requests map[*store.Shape]berth.Resources
}

func (w *statusWriter) status(j *store.Job) Status {
	status := Status{
		Version: FormatVersion, Job: j.Name, Quota: j.Quota.Name, NonPreemptible: !j.Preemptible,
		QueuedAt: j.QueuedAt, Order: j.Seq, Requeued: j.Requeued,
		StartedAt: j.Started, RequeueNotBefore: j.NotBefore, ShortSince: j.ShortSince,
		Backoff: (*Backoff)(clone(j.Backoff)), Departed: j.Departed, Removed: j.Presence == store.Removed,
	}
	if storedTasks(j) == 0 {
		return status
	}
	first := len(w.tasks)
	for t := range j.Tasks() {
		if t.Phase != store.Pending {
			w.tasks = append(w.tasks, w.task(t))
		}
	}
	status.Tasks = w.tasks[first:len(w.tasks):len(w.tasks)]
	return status
}

func (w *statusWriter) task(t *store.Task) TaskStatus {
	status := TaskStatus{
		ID: t.ID, Group: t.Group.Name, Phase: phaseNames()[t.Phase], Attempt: Attempt(t.Token), Since: t.Since,
		Backoff: (*Backoff)(clone(t.Shield)), Confirmed: t.Confirmed, Named: t.Named, Surplus: t.Retired, Guessed: t.Guessed,
	}
	if t.Node != nil {
		status.Node, status.Request = t.Node.Name, w.request(t.Shape)
		status.Share, status.Devices = t.Shape.Packed().Share(), t.Devices.Map()
	}
	if e := t.Exit; e != nil {
		status.Exit = &Exit{Attempt(e.Token), e.Since, Action(e.Action), e.For, e.Confirmed}
	}
	return status
}

func (w *statusWriter) request(shape *store.Shape) berth.Resources {
	request, ok := w.requests[shape]
	if ok || len(shape.Request) == 0 {
		return request
	}
	request = make(berth.Resources, len(shape.Request))
	for _, a := range shape.Request {
		if a.Resource.Whole == nil {
			request[a.Resource.Name] = a.Value
		}
	}
	if len(request) == 0 {
		return nil
	}
	if w.requests == nil {
		w.requests = map[*store.Shape]berth.Resources{}
	}
	w.requests[shape] = request
	return request
}

func clone[T any](p *T) *T {
	if p == nil {
		return nil
	}
	return new(*p)
}
