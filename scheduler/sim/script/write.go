package script

import (
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/berth/berth"
)

// String returns the script as a scenario file, with one step on each line.
func (s *Script) String() string {
	var b strings.Builder
	if s.About != "" {
		fmt.Fprintf(&b, "about: %s\n", line(strings.Join(strings.Fields(s.About), " ")))
	}
	if s.Config != nil {
		fmt.Fprintf(&b, "config: %s\n", line(s.Config))
	}
	b.WriteString("steps:\n")
	for _, step := range s.Steps {
		fmt.Fprintf(&b, "  - %s\n", step)
	}
	return b.String()
}

// String returns the step as a line of a file.
func (s Step) String() string {
	return line(step{
		SetNode: ifSet(s.SetNode, writeNode), RemoveNode: s.RemoveNode,
		SetQuota: ifSet(s.SetQuota, writeQuota), RemoveQuota: s.RemoveQuota,
		SetJob: ifSet(s.SetJob, writeJob), RemoveJob: s.RemoveJob,
		SetTask: ifSet(s.SetTask, writeTask), RemoveTask: s.RemoveTask,
		Notify:  ifSet(s.Notify, func(n Notification) notification { return notification{n.Plugin(), *flow(n.Value())} }),
		Advance: duration(s.Advance), Wake: s.Wake, Cycle: s.Cycle,
		Drain:  ifSet(s.Drain, func(d Drain) drain { return drain{d, duration(d.Grace)} }),
		Report: ifSet(s.Report, func(r Report) report { return report{outcome(r.Outcome), r} }),
		Resend: s.Resend, Restart: s.Restart,
	})
}

// flow returns a value in YAML's one-line style. One that cannot be written becomes the text of the error.
func flow[T any](value T) (n *yaml.Node) {
	n = &yaml.Node{}
	// The encoder panics on a function or a channel.
	defer func() {
		if problem := recover(); problem != nil {
			n.SetString(fmt.Sprint(problem))
		}
	}()
	if err := n.Encode(value); err != nil {
		n.SetString(err.Error())
	}
	n.Style |= yaml.FlowStyle
	return n
}

func line[T any](value T) string {
	text, err := yaml.Marshal(flow(value))
	if err != nil {
		return fmt.Sprintf("%q", err)
	}
	return strings.TrimSuffix(string(text), "\n")
}

// falseIf returns the value of a key that is true by default.
func falseIf(off bool) *bool {
	if off {
		return new(false)
	}
	return nil
}

func writeNode(n berth.Node) node {
	return node{n.Name, resources(n.Allocatable), n.Labels, each(n.Taints, func(t berth.Taint) taint { return taint(t) }), n.Cordoned}
}

func writeQuota(q berth.Quota) quota {
	return quota{q.Name, q.Parent, resources(q.Min), resources(q.Max), q.Weight, resources(q.Weights), falseIf(q.NoLend)}
}

func writeTask(t berth.Task) task {
	return task{TaskName{t.Job, t.ID}, t.Group, t.Node, t.Leaving, offset(t.Started), t.Finished, resources(t.Request)}
}

func writeJob(j berth.Job) job {
	out := job{
		Name: j.Name, At: offset(j.Submitted), Quota: j.Quota, Priority: j.Priority, Preemptible: falseIf(j.NonPreemptible),
		MinAvailable: j.MinAvailable, Groups: each(j.Groups, writeGroup), Metadata: metadata{j.Labels, j.Annotations},
	}
	if g := j.Groups; len(g) == 1 && g[0].Name == "" && len(g[0].Labels)+len(g[0].Annotations) == 0 {
		out.Only, out.Groups = out.Groups[0].Demand, nil
	}
	return out
}

func writeGroup(g berth.Group) group {
	d := demand{Resources: resources(g.Request), NodeSelector: g.NodeSelector}
	if g.Count != 1 {
		d.Tasks = &g.Count
	}
	d.Tolerations = each(g.Tolerations, func(t berth.Toleration) toleration {
		if t.AnyValue {
			return toleration{t.Key, nil, t.Effect}
		}
		return toleration{t.Key, &t.Value, t.Effect}
	})
	return group{g.Name, d, metadata{g.Labels, g.Annotations}}
}
