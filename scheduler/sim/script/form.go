package script

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/berth/berth/internal/yamldoc"
	"github.com/berth/berth/scheduler"
	"github.com/berth/berth/scheduler/sim/internal/form"
)

// The keys of a script, for reading and writing alike.

func dialect() form.Dialect { return form.Dialect{Start: Start()} }

func optional[T any](keys func(*form.Form, *T)) form.Type[*T] {
	return form.Optional(form.Object(keys))
}

// stepType is the type of a step. Only reading needs the receivers.
func stepType(receivers []Receiver) form.Type[Step] {
	return form.Object(func(f *form.Form, s *Step) {
		form.Key(f, "setNode", &s.SetNode, optional(form.Node))
		form.Key(f, "removeNode", &s.RemoveNode, form.Text)
		form.Key(f, "setQuota", &s.SetQuota, optional(form.Quota))
		form.Key(f, "removeQuota", &s.RemoveQuota, form.Text)
		form.Key(f, "setJob", &s.SetJob, optional(form.Job))
		form.Key(f, "removeJob", &s.RemoveJob, form.Text)
		form.Key(f, "setTask", &s.SetTask, optional(form.Task))
		form.Key(f, "removeTask", &s.RemoveTask, optional(taskNameKeys))
		form.Key(f, "evict", &s.Evict, optional(evictKeys))
		form.Key(f, "notify", &s.Notify, form.Optional(notificationType(receivers)))
		form.Key(f, "advance", &s.Advance, form.Duration)
		form.Key(f, "wake", &s.Wake, form.Flag)
		form.Key(f, "cycle", &s.Cycle, optional(cycleKeys))
		form.Key(f, "drain", &s.Drain, optional(drainKeys))
		form.Key(f, "report", &s.Report, optional(reportKeys))
		form.Key(f, "resend", &s.Resend, form.Integer)
		form.Key(f, "failBinds", &s.FailBinds, optional(failBindsKeys))
		form.Key(f, "restart", &s.Restart, form.Flag)
	})
}

func taskNameKeys(f *form.Form, t *TaskName) {
	form.Key(f, "job", &t.Job, form.Text)
	form.Key(f, "id", &t.ID, form.Text)
}

func evictKeys(f *form.Form, e *Evict) {
	form.Key(f, "job", &e.Job, form.Text)
	form.Key(f, "tasks", &e.Tasks, form.Texts)
}

func cycleKeys(f *form.Form, c *Cycle) {
	form.Key(f, "once", &c.Once, form.Flag)
	form.Key(f, "silent", &c.Silent, form.Flag)
	form.Key(f, "crashAfter", &c.CrashAfter, form.Optional(form.Integer))
}

func drainKeys(f *form.Form, d *Drain) {
	form.Key(f, "slow", &d.Slow, form.Flag)
	form.Key(f, "pick", &d.Pick, form.Integer)
	form.Key(f, "grace", &d.Grace, form.Duration)
	form.Key(f, "for", &d.For, form.Duration)
}

func failBindsKeys(f *form.Form, b *FailBinds) {
	form.Key(f, "node", &b.Node, form.Text)
	form.Key(f, "job", &b.Job, form.Text)
	form.Key(f, "off", &b.Off, form.Flag)
}

func reportKeys(f *form.Form, r *Report) {
	form.Key(f, "outcome", &r.Outcome, form.Type[scheduler.Outcome]{Read: readOutcome, Write: writeOutcome})
	form.Key(f, "job", &r.Job, form.Text)
	form.Key(f, "task", &r.Task, form.Text)
	form.Key(f, "stopping", &r.Stopping, form.Flag)
	form.Key(f, "pick", &r.Pick, form.Integer)
	form.Key(f, "all", &r.All, form.Flag)
	form.Key(f, "late", &r.Late, form.Flag)
	form.Key(f, "message", &r.Message, form.Text)
}

func readOutcome(_ form.Dialect, v yamldoc.Value) scheduler.Outcome {
	var names []string
	for known := scheduler.Bound; known <= scheduler.Finished; known++ {
		names = append(names, known.String())
	}
	if !v.Given() {
		v.Faultf("a report needs an outcome")
	}
	return scheduler.Bound + scheduler.Outcome(slices.Index(names, v.Choice(names[0], names...)))
}

func writeOutcome(_ form.Dialect, o scheduler.Outcome) *yaml.Node { return form.TextNode(o.String()) }

func notificationType(receivers []Receiver) form.Type[Notification] {
	return form.Object(func(f *form.Form, n *Notification) {
		form.Key(f, "plugin", &n.call.Plugin, form.Text)
		form.Key(f, "value", n, form.Type[Notification]{
			Read:  func(_ form.Dialect, v yamldoc.Value) Notification { return receive(receivers, n.Plugin(), v) },
			Write: func(_ form.Dialect, n Notification) *yaml.Node { return flow(n.Value()) },
		})
	})
}
