package host

import (
	"github.com/berth/berth"
	"github.com/berth/berth/scheduler"
)

// A Call is one thing that a host tells its scheduler. At most one field is set.
type Call struct {
	SetNode     *berth.Node
	RemoveNode  string
	SetQuota    *berth.Quota
	RemoveQuota string
	SetJob      *berth.Job
	RemoveJob   string
	SetTask     *berth.Task
	RemoveTask  *TaskName
	Evict       *Request
	Notify      *Notification
}

// A Request asks for the eviction of some tasks of a job, or with none named of all.
type Request struct {
	Job   string
	Tasks []string
}

// A TaskName names a task of a job, or a foreign one if Job is empty.
type TaskName struct{ Job, ID string }

// A Notification is a value for a plugin. Send knows its type.
type Notification struct {
	Plugin string
	Value  any
	Send   func(*scheduler.Scheduler) error
}

// To makes the call on a scheduler.
func (c Call) To(s *scheduler.Scheduler) error {
	switch {
	case c.SetNode != nil:
		return s.SetNode(*c.SetNode)
	case c.SetQuota != nil:
		return s.SetQuota(*c.SetQuota)
	case c.SetJob != nil:
		return s.SetJob(*c.SetJob)
	case c.SetTask != nil:
		return s.SetTask(*c.SetTask)
	case c.Evict != nil:
		return s.Evict(c.Evict.Job, c.Evict.Tasks...)
	case c.Notify != nil && c.Notify.Send != nil:
		return c.Notify.Send(s)
	case c.RemoveNode != "":
		s.RemoveNode(c.RemoveNode)
	case c.RemoveQuota != "":
		s.RemoveQuota(c.RemoveQuota)
	case c.RemoveJob != "":
		s.RemoveJob(c.RemoveJob)
	case c.RemoveTask != nil:
		s.RemoveTask(c.RemoveTask.Job, c.RemoveTask.ID)
	}
	return nil
}
