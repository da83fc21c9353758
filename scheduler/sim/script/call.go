package script

import (
	"github.com/berth/berth/scheduler"
	"github.com/berth/berth/scheduler/sim/internal/host"
)

// Call makes the step's call on a scheduler, if the step sets or removes
// something, evicts or notifies. For any other step it does nothing.
func (s Step) Call(to *scheduler.Scheduler) error { return s.call().To(to) }

func (s Step) call() host.Call {
	c := host.Call{
		SetNode: s.SetNode, RemoveNode: s.RemoveNode,
		SetQuota: s.SetQuota, RemoveQuota: s.RemoveQuota,
		SetJob: s.SetJob, RemoveJob: s.RemoveJob,
		SetTask: s.SetTask, RemoveTask: (*host.TaskName)(s.RemoveTask),
		Evict: (*host.Request)(s.Evict),
	}
	if s.Notify != nil {
		c.Notify = &s.Notify.call
	}
	return c
}

// A stepTarget lets the simulated host talk to a [Target].
type stepTarget struct{ Target }

func (t stepTarget) Call(c host.Call) error {
	s := Step{
		SetNode: c.SetNode, RemoveNode: c.RemoveNode,
		SetQuota: c.SetQuota, RemoveQuota: c.RemoveQuota,
		SetJob: c.SetJob, RemoveJob: c.RemoveJob,
		SetTask: c.SetTask, RemoveTask: (*TaskName)(c.RemoveTask),
		Evict: (*Evict)(c.Evict),
	}
	if c.Notify != nil {
		s.Notify = &Notification{*c.Notify}
	}
	return t.Target.Call(s)
}

func (t stepTarget) Report(reports ...scheduler.Report) error {
	for _, r := range reports {
		if err := t.Target.Report(r); err != nil {
			return err
		}
	}
	return nil
}
