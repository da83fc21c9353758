package store

// An EventKind is a kind of committed change.
type EventKind uint8

// The kinds of event. Package scheduler documents each.
const (
	NodeSet EventKind = iota + 1
	NodeRemoved
	QuotaChanged
	JobAdded
	JobChanged
	JobRemoved
	TaskPlaced
	TaskLeaving
	TaskStaying
	TaskGone
	ClaimMade
	ClaimDropped
	Notified
	// Noted is a change of a job's status that no plugin hears of. With a node, the room that claims hold there has changed.
	Noted
	// TakingsCleared says that the circle rule no longer holds any job back. No plugin hears of it.
	TakingsCleared
)

// An Event is one committed change. Fields that do not apply are nil.
type Event struct {
	Kind EventKind
	// Reweighed says that a job changed in what makes its placed tasks victims or not.
	Reweighed bool
	// Quiet says that no plugin hears of the event.
	Quiet bool
	Cause string
	Job   *Job
	Task  *Task
	// Shape is what the task held or was promised.
	Shape *Shape
	Node  *Node
	Quota *Quota
}

// The causes of task and claim events, besides the name of an evicting action.
const (
	CauseBound          = "bound"
	CauseConfirmed      = "confirmed"
	CauseReported       = "reported"
	CauseRestored       = "restored"
	CauseRemoved        = "removed"
	CauseExited         = "exited"
	CauseFinished       = "finished"
	CauseBindFailed     = "bind-failed"
	CauseEvictionFailed = "eviction-failed"
	CauseTimeout        = "timeout"
	CauseUnmet          = "unmet"
	CauseOutranked      = "outranked"
	CausePoints         = "points"
)

func (s *Store) emit(e Event) {
	s.Revision++
	e.Quiet = e.Kind >= Noted || e.Task != nil && e.Job != nil && e.Job.Presence == Restored
	s.Events = append(s.Events, e)
	if s.judging && e.Job != nil && e.Kind != Noted {
		s.judgeLater(e.Job)
	}
}

// noteTask records a change of a job's task that shows only in its status.
func (s *Store) noteTask(t *Task, cause string) {
	t.Job.noteStored(t)
	s.emit(Event{Kind: Noted, Cause: cause, Job: t.Job})
}

func (s *Store) emitJob(kind EventKind, j *Job) { s.emit(Event{Kind: kind, Job: j, Quota: j.Quota}) }

func (s *Store) emitTask(kind EventKind, cause string, t *Task, n *Node) {
	e := Event{Kind: kind, Cause: cause, Job: t.Job, Task: t, Shape: t.Shape, Node: n}
	if t.Job != nil {
		e.Quota = t.Job.Quota
	}
	s.emit(e)
}

// Notify records that a plugin's outside state changed.
func (s *Store) Notify(plugin string) { s.emit(Event{Kind: Notified, Cause: plugin}) }
