package script

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"reflect"
	"time"

	"go.uber.org/multierr"
	"go.yaml.in/yaml/v3"

	"github.com/berth/berth"
	"github.com/berth/berth/scheduler"
	"github.com/berth/berth/scheduler/sim/internal/input"
)

// ErrNoSteps matches the error for a file that is not YAML with the key "steps", such as a timed scenario.
var ErrNoSteps = errors.New("the file has no steps")

// Limits on a file. A host searches its objects one by one, since a script is a small case and not a workload.
const (
	maxFileBytes = 4 << 20
	maxMarks     = 500_000
	maxSteps     = 5000
)

// A Receiver tells [Read] the type of the values that a plugin is notified of.
type Receiver struct {
	plugin string
	read   func(*yaml.Node) (Step, error)
}

// Takes says that the plugin's notifications have values of type T.
func Takes[T any](plugin string) Receiver {
	return Receiver{plugin, func(n *yaml.Node) (Step, error) {
		var value T
		err := n.Decode(&value)
		return Notify(plugin, value), err
	}}
}

// Read reads a script of up to 4 MiB and 5,000 steps. Any other error than [ErrNoSteps] lists
// the faults with their places, and matches [berth.ErrInvalid]. The file's name
// is only used in errors. With an error, the script is nil or holds only its Config,
// so that the caller can list the faults of that too.
//
// It checks the form of each step. A call that a scheduler would refuse is a legal step.
func Read(name string, r io.Reader, receivers ...Receiver) (*Script, error) {
	faults := &input.Faults{File: name}
	text, err := input.YAML(r, maxFileBytes, maxMarks)
	if err != nil {
		faults.Add(0, "", err)
		return nil, faults.Err()
	}
	var outline struct{ Steps, Config yaml.Node }
	if err := yaml.Unmarshal(text, &outline); err != nil || outline.Steps.IsZero() {
		return nil, fmt.Errorf("%s: %w", name, multierr.Append(ErrNoSteps, err))
	}
	bare := &Script{}
	if !outline.Config.IsZero() {
		bare.Config = &outline.Config
	}
	if steps := len(cmp.Or(outline.Steps.Alias, &outline.Steps).Content); steps > maxSteps {
		faults.Addf(outline.Steps.Line, "steps", "there are %d, and the limit is %d", steps, maxSteps)
		return bare, faults.Err()
	}
	var f file
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	if err := decoder.Decode(&f); err != nil {
		causes := []string{err.Error()}
		if list, ok := errors.AsType[*yaml.TypeError](err); ok {
			causes = list.Errors
		}
		for _, cause := range causes {
			faults.Addf(0, "", "%s", cause)
		}
		return bare, faults.Err()
	}
	s := &Script{About: f.About, Config: bare.Config}
	for i, written := range f.Steps {
		if written == nil {
			continue
		}
		step, err := written.read(receivers)
		if s.Steps = append(s.Steps, step); err != nil {
			faults.Add(0, fmt.Sprintf("step %d", i+1), err)
		}
	}
	if err := faults.Err(); err != nil {
		return bare, err
	}
	return s, nil
}

func (s *step) read(receivers []Receiver) (Step, error) {
	given := 0
	for _, field := range reflect.ValueOf(*s).Fields() {
		if !field.IsZero() {
			given++
		}
	}
	switch {
	case given != 1:
		return Step{}, fmt.Errorf("a step has exactly one key with a value, such as cycle: {}, and this has %d", given)
	case s.Notify != nil:
		return s.Notify.read(receivers)
	case s.Report != nil && s.Report.Outcome == 0:
		return Step{}, errors.New("a report needs an outcome")
	case s.SetJob != nil && s.SetJob.Groups != nil && !reflect.ValueOf(s.SetJob.Only).IsZero():
		return Step{}, errors.New("a job with groups gives tasks, resources, nodeSelector and tolerations in each group")
	}
	return Step{
		SetNode: ifSet(s.SetNode, node.read), RemoveNode: s.RemoveNode,
		SetQuota: ifSet(s.SetQuota, quota.read), RemoveQuota: s.RemoveQuota,
		SetJob: ifSet(s.SetJob, job.read), RemoveJob: s.RemoveJob,
		SetTask: ifSet(s.SetTask, task.read), RemoveTask: s.RemoveTask,
		Advance: time.Duration(s.Advance), Wake: s.Wake, Cycle: s.Cycle, Drain: ifSet(s.Drain, drain.read),
		Report: ifSet(s.Report, report.read), Resend: s.Resend, Restart: s.Restart,
	}, nil
}

func (n *notification) read(receivers []Receiver) (Step, error) {
	for _, r := range receivers {
		if r.plugin == n.Plugin {
			return r.read(&n.Value)
		}
	}
	return Step{}, fmt.Errorf("the type of the values for plugin %s is unknown: read the file from Go, with script.Takes", input.Quote(n.Plugin))
}

func (d drain) read() Drain {
	d.Drain.Grace = time.Duration(d.Grace)
	return d.Drain
}

func (r report) read() Report {
	r.Report.Outcome = scheduler.Outcome(r.Outcome)
	return r.Report
}

func isFalse(flag *bool) bool { return flag != nil && !*flag }

func (n node) read() berth.Node {
	return berth.Node{
		Name: n.Name, Allocatable: berth.Resources(n.Resources), Labels: n.Labels, Cordoned: n.Cordoned,
		Taints: each(n.Taints, func(t taint) berth.Taint { return berth.Taint(t) }),
	}
}

func (q quota) read() berth.Quota {
	return berth.Quota{
		Name: q.Name, Parent: q.Parent, Min: berth.Resources(q.Min), Max: berth.Resources(q.Max),
		Weight: q.Weight, Weights: berth.Resources(q.Weights), NoLend: isFalse(q.Lend),
	}
}

func (t task) read() berth.Task {
	return berth.Task{
		ID: t.ID, Job: t.Job, Group: t.Group, Node: t.Node, Leaving: t.Leaving,
		Started: instant(t.Started), Finished: t.Finished, Request: berth.Resources(t.Resources),
	}
}

func (j job) read() berth.Job {
	if j.Groups == nil {
		j.Groups = []group{{Demand: j.Only}}
	}
	return berth.Job{
		Name: j.Name, Submitted: instant(j.At), Quota: j.Quota, Priority: j.Priority, NonPreemptible: isFalse(j.Preemptible), MinAvailable: j.MinAvailable,
		Labels: j.Metadata.Labels, Annotations: j.Metadata.Annotations, Groups: each(j.Groups, group.read),
	}
}

func (g group) read() berth.Group {
	d := g.Demand
	out := berth.Group{
		Name: g.Name, Count: 1, Request: berth.Resources(d.Resources), NodeSelector: d.NodeSelector,
		Labels: g.Metadata.Labels, Annotations: g.Metadata.Annotations,
	}
	if d.Tasks != nil {
		out.Count = *d.Tasks
	}
	out.Tolerations = each(d.Tolerations, func(t toleration) berth.Toleration {
		if t.Value == nil {
			return berth.Toleration{Key: t.Key, AnyValue: true, Effect: t.Effect}
		}
		return berth.Toleration{Key: t.Key, Value: *t.Value, Effect: t.Effect}
	})
	return out
}
