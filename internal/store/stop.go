package store

import (
	"cmp"
	"slices"
	"time"

	"github.com/berth/berth/internal/timeline"
)

// The actions that the store has to know.
const (
	// ActionRequeue is that of the evictions that go with [Store.Requeue].
	ActionRequeue = "requeue"
	// ActionRemove stops a task that its job no longer has, or one of a job that has failed.
	ActionRemove = "remove"
	// ActionSuspend stops a task of a suspended job.
	ActionSuspend = "suspend"
	// ActionRestart stops a task whose gang restarts whole.
	ActionRestart = "restart"
)

// stops are the evictions that no search decided: those that the store has made
// itself, which the next plan must carry, and those that somebody has asked for.
type stops struct {
	// unissued may have tasks that have since gone, and one task twice.
	unissued []*Task
	// retries are when a stop that has failed is issued again.
	retries timeline.Timeline[*Task]

	taskRequests timeline.Timeline[*Task]
	jobRequests  timeline.Timeline[*Job]
}

// Evict makes a running task leave, by an action and for a job, whose name may be empty.
func (s *Store) Evict(t *Task, action, forJob string) {
	j := t.Job
	if !t.Since.IsZero() && s.Now.Sub(t.Since) >= HealthyRun {
		j.ranHealthy()
	}
	exit := &Exit{Token: s.next(), Since: s.Now, Action: action, For: forJob, Grace: t.Grace()}
	if taker := s.Job(forJob); taker != nil && taker != j {
		e := taker.evicting()
		e.Evicted, exit.Timeouts = true, e.Timeouts
		if j.running == 1 {
			j.Ousted = min(j.Ousted+1, maxFailures)
		}
	}
	s.depart(t, exit, action)
}

func (s *Store) depart(t *Task, exit *Exit, cause string) {
	s.commit(t, Leaving, t.Spot())
	t.Exit = exit
	s.emitTask(TaskLeaving, cause, t, t.Node)
}

// stop evicts a running task between two cycles, or for a reason of the store's own.
func (s *Store) stop(t *Task, action string) {
	cause := action
	if t.Surplus {
		cause = CauseRemoved
	}
	s.depart(t, &Exit{Token: s.next(), Action: action, Grace: t.Grace(), Unissued: true}, cause)
	s.unissued = append(s.unissued, t)
}

// mustStop reports whether a leaving task could not simply run on if its eviction failed.
func (t *Task) mustStop() bool { return t.Surplus || t.Job.halted || t.Exit.Action == ActionRestart }

func (s *Store) failEviction(t *Task) {
	if t.mustStop() {
		t.Exit.Retry, t.Exit.Unissued = t.Exit.Retry.again(true), true
		s.unissued = append(s.unissued, t)
		s.noteTask(t, "")
		return
	}
	if t.standIn() != nil {
		s.DropClaims(t.Job, CauseUnmet)
	}
	s.commit(t, Running, t.Spot())
	j, exit := t.Job, t.Exit
	if exit.Action == ActionRequeue && j.Placed() == int(j.In[Running]) && j.Missing() <= 0 {
		// Nothing came of the requeue, so it earns no delay.
		j.NotBefore = noTime
	}
	t.Exit, t.Backoff = nil, t.Backoff.again(true)
	s.emitTask(TaskStaying, CauseEvictionFailed, t, t.Node)
	s.undoFinishes(j)
	s.listRequest(t)
}

// TakeStops returns the evictions that the store has made and no plan has carried yet, and those
// that have failed and are due to be tried again. It may leave events. Call it in every cycle.
func (s *Store) TakeStops() (tasks []*Task) {
	if len(s.unissued) == 0 && s.retries.Next().IsZero() {
		return nil
	}
	for t := range s.retries.Due(s.Now) {
		s.unissued = append(s.unissued, t)
	}
	s.unissued = slices.DeleteFunc(s.unissued, func(t *Task) bool { return t.Exit == nil || !t.Exit.Unissued })
	slices.SortFunc(s.unissued, compareExits)
	for _, t := range slices.Compact(s.unissued) {
		exit := t.Exit
		s.noteTask(t, CauseConfirmed)
		exit.Retry.stamp(s.Now)
		if exit.Retry.Holds(s.Now) {
			s.retries.Set(t, exit.Retry.Until)
			continue
		}
		if exit.Retry != nil {
			// A new token tells a report of this try from a repeated one of the last.
			exit.Token = s.next()
			s.touch(t.Node)
			if len(t.Node.Claims) > 0 {
				// They count only on earlier departures, so they now hold other room.
				s.emit(Event{Kind: Noted, Cause: CauseConfirmed, Job: t.Job, Node: t.Node})
			}
		}
		exit.Unissued = false
		tasks = append(tasks, t)
	}
	s.unissued = Reuse(s.unissued)
	slices.SortFunc(tasks, compareExits)
	return tasks
}

func compareTokens(a, b *Task) int { return cmp.Compare(a.Token, b.Token) }

func compareExits(a, b *Task) int { return cmp.Compare(a.Exit.Token, b.Exit.Token) }

// NextStop returns when [Store.TakeStops] or [Store.DueRequests] next has something, or the zero time.
func (s *Store) NextStop() time.Time {
	return timeline.Earliest(s.retries.Next(), timeline.Earliest(s.taskRequests.Next(), s.jobRequests.Next()))
}

// AtOnce is the time of a request for the next cycle, whenever that is.
var AtOnce = time.Time{}.Add(1)

// RequestEviction asks for some running tasks of a job to be evicted at a time. With
// no tasks it is for all that run then. Of two requests for the same, the earlier holds.
func (s *Store) RequestEviction(j *Job, tasks []*Task, at time.Time) {
	at = timeline.Latest(at.UTC(), AtOnce)
	if len(tasks) == 0 && (j.EvictAt == nil || at.Before(*j.EvictAt)) {
		j.EvictAt = &at
		s.jobRequests.Set(j, at)
		s.emit(Event{Kind: Noted, Cause: CauseConfirmed, Job: j})
	}
	for _, t := range tasks {
		if t.Phase == Running && (t.EvictAt == nil || at.Before(*t.EvictAt)) {
			t.EvictAt = &at
			s.listRequest(t)
			s.noteTask(t, CauseConfirmed)
		}
	}
}

func (s *Store) listRequest(t *Task) {
	if t.EvictAt != nil {
		s.taskRequests.Set(t, *t.EvictAt)
	}
}

// DueRequests returns the running tasks whose requested eviction is due, by their
// binds. The caller evicts each, or calls [Store.Postpone]. One whose eviction has
// failed is due again after its backoff. It may leave events, and needs tasks to be stamped.
func (s *Store) DueRequests() (tasks []*Task) {
	if s.taskRequests.Next().IsZero() && s.jobRequests.Next().IsZero() {
		return nil
	}
	for _, j := range slices.SortedFunc(s.jobRequests.Due(s.Now), CompareJobs) {
		j.EvictAt = nil
		s.emit(Event{Kind: Noted, Cause: CauseConfirmed, Job: j})
		if all := slices.Collect(j.Tasks()); len(all) > 0 {
			s.RequestEviction(j, all, AtOnce)
		}
	}
	for t := range s.taskRequests.Due(s.Now) {
		switch {
		case t.Phase != Running:
		case t.Backoff.Holds(s.Now):
			s.taskRequests.Set(t, timeline.Latest(t.Backoff.Until, s.Now.Add(1)))
		default:
			tasks = append(tasks, t)
		}
	}
	slices.SortFunc(tasks, compareTokens)
	return tasks
}

// Postpone makes a task that [Store.DueRequests] returned due again at a time, which may be the present.
func (s *Store) Postpone(t *Task, at time.Time) { s.taskRequests.Set(t, at) }

// forgetStops drops the deadlines of a task that is leaving its node.
func (s *Store) forgetStops(t *Task) {
	s.retries.Clear(t)
	s.taskRequests.Clear(t)
}
