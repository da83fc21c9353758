package store

import (
	"fmt"
	"strings"
)

// String returns the phase's name.
func (p Phase) String() string {
	return [...]string{"pending", "claimed", "running", "leaving", "stuck", "finished", "unknown"}[min(p, phases)]
}

// String returns the view's name.
func (v View) String() string {
	if v == Now {
		return "now"
	}
	return "later"
}

// String names the job.
func (j *Job) String() string { return fmt.Sprintf("job %q", j.Name) }

// String names the node.
func (n *Node) String() string { return fmt.Sprintf("node %q", n.Name) }

// String names the quota.
func (q *Quota) String() string { return fmt.Sprintf("quota %q", q.Name) }

// String names the task, with its phase and where it is.
func (t *Task) String() string {
	text := fmt.Sprintf("task %q of job %q, %v", t.ID, t.JobName(), t.Phase)
	if t.Node != nil {
		text += " on " + t.Spot().String()
	}
	return text
}

// String returns the node's name, and the devices if there are any.
func (s Spot) String() string {
	switch {
	case s.Node == nil:
		return "no node"
	case len(s.Devices) == 0:
		return s.Node.Name
	}
	return fmt.Sprint(s.Node.Name, " ", s.Devices)
}

// String returns the device as in gpu#3.
func (d Device) String() string { return fmt.Sprintf("%s#%d", d.Resource.Name, d.Number) }

// String returns the amount as in gpu=2.
func (a Amount) String() string { return fmt.Sprintf("%s=%d", a.Resource.Name, a.Value) }

// String returns the shape's request.
func (s *Shape) String() string { return fmt.Sprint(s.Request) }

// String returns the need as in "3 tasks, 1 of leader".
func (n Need) String() string {
	if n.Extra {
		return "an extra"
	}
	parts := []string{fmt.Sprintf("%d tasks", n.Tasks)}
	for _, g := range n.Groups {
		parts = append(parts, fmt.Sprintf("%d of %s", g.Tasks, g.Group.Name))
	}
	return strings.Join(parts, ", ")
}
