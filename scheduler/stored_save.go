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
	return w.whole(j), true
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
	w := statusWriter{tasks: make([]TaskStatus, 0, tasks)}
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

// statusWriter shares memory and work among the statuses of one plan.
type statusWriter struct {
	// tasks are those of the status that is being written, and sum is that of their digests.
	tasks    []TaskStatus
	sum      digest
	requests map[*store.Shape]sharedRequest
}

type sharedRequest struct {
	request, share berth.Resources
	digest         digest
}

// appendChanged appends a job's status, after those of its parts that have changed.
func (w *statusWriter) appendChanged(statuses []Status, j *store.Job) []Status {
	if j.Parts() > 0 {
		for _, p := range j.UnsavedParts() {
			part := Status{Version: FormatVersion, Job: partName(j.Name, p.Number, j.Parts()), PartOf: j.Name}
			for _, t := range p.Tasks {
				w.add(&part, t)
			}
			w.finish(&part)
			statuses = append(statuses, part)
		}
	}
	statuses = append(statuses, Status{})
	w.write(&statuses[len(statuses)-1], j, j.Parts())
	return statuses
}

// whole returns a job's status with all its tasks.
func (w *statusWriter) whole(j *store.Job) (status Status) {
	w.write(&status, j, 0)
	return status
}

// write fills in a job's empty status. It has the tasks unless they are in parts.
func (w *statusWriter) write(s *Status, j *store.Job, parts int) {
	s.Version, s.Job, s.Parts, s.Quota, s.NonPreemptible = FormatVersion, j.Name, parts, j.Quota.Name, !j.Preemptible
	s.QueuedAt, s.Order, s.Requeued = j.QueuedAt, j.Seq, j.Requeued
	s.StartedAt, s.RequeueNotBefore, s.ShortSince = j.Started, j.NotBefore, j.ShortSince
	s.WaitingSince, s.Waited, s.WaitEnded = j.WaitingSince, j.WaitedBefore, j.WaitEnded
	s.Departed, s.DepartedByGroup = j.Departed, maps.Clone(j.DepartedByGroup)
	s.Backoff, s.Evicting = (*Backoff)(clone(j.Backoff)), (*Evicting)(clone(j.Evicting))
	s.TookFrom, s.Ousted, s.EvictAt = slices.Clone(j.TookFrom()), j.Ousted, timeOrZero(j.EvictAt)
	s.Removed, s.Suspended, s.Failed = j.Presence == store.Removed, j.Suspended, j.Failed()
	for _, g := range j.FormerGroups() {
		s.Former = append(s.Former, FormerGroup(g))
	}
	if j.Failures != nil {
		s.Failures = (*Failures)(clone(j.Failures))
		s.Failures.Nodes = append([]string(nil), j.Failures.Nodes...)
	}
	if parts == 0 && j.StoredTasks() > 0 {
		for t := range j.Tasks() {
			if t.Phase != store.Pending {
				w.add(s, t)
			}
		}
		for _, t := range j.Claims {
			if t.IsStandIn {
				w.add(s, t)
			}
		}
	}
	w.finish(s)
}

// add writes a task of a status.
func (w *statusWriter) add(s *Status, t *store.Task) {
	if t.IsStandIn {
		s.Ahead = append(s.Ahead, TaskStatus{})
		w.writeTask(&s.Ahead[len(s.Ahead)-1], t)
		return
	}
	w.tasks = append(w.tasks, TaskStatus{})
	w.sum += w.writeTask(&w.tasks[len(w.tasks)-1], t)
}

// finish gives a status the tasks that were added, and its checksum.
func (w *statusWriter) finish(s *Status) {
	if len(w.tasks) > 0 {
		s.Tasks = slices.Clip(w.tasks)
	}
	s.Checksum = s.checksumWith(w.sum)
	w.tasks, w.sum = w.tasks[len(w.tasks):], 0
}

// writeTask fills in a task's empty status, and returns its digest.
func (w *statusWriter) writeTask(s *TaskStatus, t *store.Task) digest {
	s.ID, s.Group, s.Phase, s.Attempt, s.Since = t.ID, t.Group.Name, phaseNames()[t.Phase], Attempt(t.Token), t.Since
	s.Backoff, s.EvictAt = (*Backoff)(clone(t.Backoff)), timeOrZero(t.EvictAt)
	s.Confirmed, s.Named, s.Surplus = t.Confirmed, t.Named, t.Surplus
	s.Guessed, s.Provisional, s.Void = t.Guessed, t.Provisional, t.Void
	if e := t.Exit; e != nil {
		s.Exit = &Exit{
			Attempt: Attempt(e.Token), Since: e.Since, Action: Action(e.Action), For: e.For, Confirmed: e.Confirmed,
			Grace: e.Grace, Timeouts: e.Timeouts, Retry: (*Backoff)(clone(e.Retry)), Unissued: e.Unissued, Unfinished: e.Unfinished,
		}
	}
	if t.Node == nil {
		return s.digest(0)
	}
	shared := w.request(t.Shape)
	s.Node, s.Request, s.Share, s.Devices = t.Node.Name, shared.request, shared.share, t.Devices.Map()
	return s.digest(shared.digest)
}

func (w *statusWriter) request(shape *store.Shape) sharedRequest {
	shared, ok := w.requests[shape]
	if ok {
		return shared
	}
	shared = sharedRequest{request: shape.Packed().Request(), share: shape.Packed().Share()}
	shared.digest = digestOfAmounts(shared.request)
	if w.requests == nil {
		w.requests = map[*store.Shape]sharedRequest{}
	}
	w.requests[shape] = shared
	return shared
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
