package scheduler

import (
	"maps"
	"slices"
	"time"

	"github.com/berth/berth"
	"github.com/berth/berth/internal/store"
)

// Status returns a job's present status, which may be ahead of the last plan's. It is whole, however large the job.
func (s *Scheduler) Status(job string) (Status, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	j := s.store.Job(job)
	if j == nil {
		return Status{}, false
	}
	var w statusWriter
	status := w.whole(j)
	status.Checksum = w.status(&status)
	return status, true
}

// statuses returns what the host must store and delete for the jobs that changed.
func (s *Scheduler) statuses(changed []*store.Job) (statuses []Status, removed []string) {
	if len(changed) == 0 {
		return nil, nil
	}
	kept, tasks := 0, 0
	for _, j := range changed {
		if j.Presence == store.Gone {
			removed = s.appendGone(removed, j)
			continue
		}
		kept++
		if j.Parts() == 0 {
			tasks += j.StoredTasks()
		}
	}
	if kept == 0 {
		return nil, removed
	}
	w := statusWriter{taskList: make([]TaskStatus, 0, tasks)}
	statuses = make([]Status, 0, kept)
	for _, j := range changed {
		if j.Presence == store.Gone {
			continue
		}
		j.Book.Saved = true
		if parts := s.partsWanted(j); parts != j.Parts() {
			removed = appendPartNames(removed, j)
			j.Split(parts)
		}
		statuses = w.appendChanged(statuses, j)
	}
	for i := range statuses {
		statuses[i].Checksum = w.status(&statuses[i])
	}
	return statuses, withoutKept(removed, statuses)
}

func (s *Scheduler) partsWanted(j *store.Job) int {
	if s.wholeStatuses {
		return 0
	}
	return j.PartsWanted()
}

// appendGone appends the names of what the host has stored for a job that has gone.
func (s *Scheduler) appendGone(removed []string, j *store.Job) []string {
	if !j.Book.Saved {
		return removed
	}
	if again := s.store.Job(j.Name); again != nil {
		again.Book.Saved = true
	} else {
		removed = append(removed, j.Name)
	}
	return appendPartNames(removed, j)
}

// withoutKept drops from removed the parts of a job that a new job of the same name has written again.
func withoutKept(removed []string, statuses []Status) []string {
	if len(removed) == 0 {
		return nil
	}
	parts := map[string]bool{}
	for i := range statuses {
		if statuses[i].PartOf != "" {
			parts[statuses[i].Job] = true
		}
	}
	return slices.DeleteFunc(removed, func(name string) bool { return parts[name] })
}

// statusWriter shares memory among the statuses of one plan.
type statusWriter struct {
	summer
	taskList []TaskStatus
	requests map[*store.Shape]berth.Resources
}

// appendChanged appends a job's status, after those of its parts that have changed.
func (w *statusWriter) appendChanged(statuses []Status, j *store.Job) []Status {
	if j.Parts() == 0 {
		return append(statuses, w.whole(j))
	}
	for _, p := range j.UnsavedParts() {
		part := Status{Version: FormatVersion, Job: partName(j.Name, p.Number, j.Parts()), PartOf: j.Name}
		for _, t := range p.Tasks {
			if t.IsStandIn {
				part.Ahead = append(part.Ahead, w.task(t))
			} else {
				w.taskList = append(w.taskList, w.task(t))
			}
		}
		part.Tasks = w.takeTasks()
		statuses = append(statuses, part)
	}
	status := head(j)
	status.Parts = j.Parts()
	return append(statuses, status)
}

// takeTasks returns the tasks that have been written since the last call.
func (w *statusWriter) takeTasks() []TaskStatus {
	if len(w.taskList) == 0 {
		return nil
	}
	tasks := slices.Clip(w.taskList)
	w.taskList = w.taskList[len(tasks):]
	return tasks
}

// whole returns a job's status with all its tasks, and no checksum yet.
func (w *statusWriter) whole(j *store.Job) Status {
	status := head(j)
	if j.StoredTasks() == 0 {
		return status
	}
	for t := range j.Tasks() {
		if t.Phase != store.Pending {
			w.taskList = append(w.taskList, w.task(t))
		}
	}
	status.Tasks = w.takeTasks()
	for _, t := range j.Claims {
		if t.IsStandIn {
			status.Ahead = append(status.Ahead, w.task(t))
		}
	}
	return status
}

// head returns a job's status without its tasks.
func head(j *store.Job) Status {
	status := Status{
		Version: FormatVersion, Job: j.Name, Quota: j.Quota.Name, NonPreemptible: !j.Preemptible,
		QueuedAt: j.QueuedAt, Order: j.Seq, Requeued: j.Requeued,
		StartedAt: j.Started, RequeueNotBefore: j.NotBefore, ShortSince: j.ShortSince,
		Backoff: (*Backoff)(clone(j.Backoff)), Departed: j.Departed, DepartedByGroup: maps.Clone(j.DepartedByGroup),
		WaitingSince: j.WaitingSince, Waited: j.WaitedBefore, WaitEnded: j.WaitEnded, Ousted: j.Ousted,
		Evicting: (*Evicting)(clone(j.Evicting)), TookFrom: slices.Clone(j.TookFrom()), EvictAt: timeOrZero(j.EvictAt),
		Removed: j.Presence == store.Removed, Suspended: j.Suspended, Failed: j.Failed(),
	}
	if j.Failures != nil {
		status.Failures = (*Failures)(clone(j.Failures))
		status.Failures.Nodes = append([]string(nil), j.Failures.Nodes...)
	}
	return status
}

func (w *statusWriter) task(t *store.Task) TaskStatus {
	status := TaskStatus{
		ID: t.ID, Group: t.Group.Name, Phase: phaseNames()[t.Phase], Attempt: Attempt(t.Token), Since: t.Since,
		Backoff: (*Backoff)(clone(t.Shield)), EvictAt: timeOrZero(t.EvictAt),
		Confirmed: t.Confirmed, Named: t.Named, Surplus: t.Retired, Guessed: t.Guessed, Provisional: t.Provisional, Void: t.Void,
	}
	if t.Node != nil {
		status.Node, status.Request = t.Node.Name, w.request(t.Shape)
		status.Share, status.Devices = t.Shape.Packed().Share(), t.Devices.Map()
	}
	if e := t.Exit; e != nil {
		status.Exit = &Exit{
			Attempt: Attempt(e.Token), Since: e.Since, Action: Action(e.Action), For: e.For, Confirmed: e.Confirmed,
			Grace: e.Grace, Timeouts: e.Timeouts, Retry: (*Backoff)(clone(e.Retry)), Unissued: e.Unissued, Unfinished: e.Unfinished,
		}
	}
	return status
}

func (w *statusWriter) request(shape *store.Shape) berth.Resources {
	request, ok := w.requests[shape]
	if ok || len(shape.Request) == 0 {
		return request
	}
	for _, a := range shape.Request {
		if a.Resource.Whole != nil {
			continue
		}
		if request == nil {
			request = make(berth.Resources, len(shape.Request))
		}
		request[a.Resource.Name] = a.Value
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

func timeOrZero(t *time.Time) time.Time {
	if t == nil {
		return time.Time{}
	}
	return *t
}
