package translate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/berth/berth"
	"github.com/berth/berth/examples/kube/internal/dialect"
	"github.com/berth/berth/examples/kube/internal/rules"
)

// A Member is a pod of a gang.
type Member struct {
	Pod
	// Binding is set from when a bind is planned until it fails or the watch shows
	// it. Meanwhile the pod may already be on its node, so it stays a task.
	Binding bool
}

// needsNode reports whether the scheduler has yet to place the pod.
func (m *Member) needsNode() bool { return m.Waiting() && !m.Binding }

// A Gang is the pods of one job, translated.
type Gang struct {
	Job berth.Job
	// Tasks leave out the pods that must not be bound. With none, there is no job.
	Tasks []berth.Task
	// Obstacle says why no pod that waits can be bound, and Held why some cannot, by task ID.
	Obstacle string
	Held     map[string]string
}

// Gang translates the members of a job, and sorts them with the oldest first.
func (c *Cluster) Gang(name string, members []*Member) Gang {
	slices.SortFunc(members, func(a, b *Member) int { return a.run.compare(b.run) })
	members = c.present(members)
	if len(members) == 0 {
		return Gang{}
	}
	job, topology := agree(name, members)
	g := Gang{Job: job}
	members = slices.DeleteFunc(members, func(m *Member) bool { return m.needsNode() && (m.Dormant || m.Obstacle != "") })
	if len(members) == 0 {
		return Gang{}
	}

	var spec dialect.GroupSpec
	if object := c.groups[members[0].gang.object]; object != nil {
		spec = object.Spec
	}
	if g.Job.MinAvailable == 0 {
		g.Obstacle = fmt.Sprintf("the gang %q has no PodGroup, and its pods state no minimum", members[0].gang.name)
	}
	var err error
	if g.Job.Topology, err = c.topology(topology); err != nil {
		g.Obstacle = err.Error()
	}
	for _, m := range members {
		g.Job.Groups = append(g.Job.Groups, m.group)
	}
	slices.SortFunc(g.Job.Groups, func(a, b berth.Group) int { return cmp.Compare(a.Name, b.Name) })
	g.Job.Groups = slices.CompactFunc(g.Job.Groups, func(a, b berth.Group) bool { return a.Name == b.Name })
	c.applyRoles(&g, &spec, members)

	placed := 0
	for _, m := range members {
		if !m.needsNode() && !m.Task.Leaving {
			placed++
		}
		if !m.needsNode() || g.Obstacle == "" && g.Held[m.Task.ID] == "" {
			g.Tasks = append(g.Tasks, m.Task)
		}
	}
	if spec.Indivisible {
		g.Job.MinAvailable = max(g.Job.MinAvailable, placed)
	}
	return g
}

// present returns, in a slice of its own, the members that belong to the run that is under way.
func (c *Cluster) present(members []*Member) (present []*Member) {
	if !slices.ContainsFunc(members, func(m *Member) bool { return !m.Task.Finished && !m.Failed }) {
		return nil
	}
	if !slices.ContainsFunc(members, func(m *Member) bool { return m.Task.Finished || m.Failed }) {
		return slices.Clone(members)
	}
	run := presentRunOf(members)
	for _, m := range members {
		counts := !m.Failed
		if m.Task.Finished {
			object := c.groups[m.gang.object]
			counts = run.includes(m.run) || object != nil && object.Spec.OneRun && !m.run.created.Before(object.CreationTimestamp.Time)
		}
		if counts {
			present = append(present, m)
		}
	}
	return present
}

// agree returns a job with no groups. Where pods disagree, the highest minimum and priority
// win, one protected pod protects all, and otherwise the oldest pod that has an opinion decides.
func agree(name string, members []*Member) (job berth.Job, topology dialect.Topology) {
	oldest := members[0]
	job = berth.Job{Name: name, Annotations: map[string]string{}, Submitted: oldest.run.created, Priority: oldest.gang.priority}
	inQuota := oldest
	var eviction rules.Eviction
	for _, m := range slices.Backward(members) {
		job.MinAvailable = max(job.MinAvailable, m.gang.minimum)
		job.Priority = max(job.Priority, m.gang.priority)
		job.NonPreemptible = job.NonPreemptible || m.gang.protected
		topology = cmp.Or(m.gang.topology, topology)
		eviction.Spared = eviction.Spared || m.gang.eviction.Spared
		eviction.NeverPreempts = eviction.NeverPreempts || m.gang.eviction.NeverPreempts
		maps.Copy(job.Annotations, m.gang.annotations)
		if m.gang.named {
			inQuota = m
		}
	}
	job.Quota = inQuota.gang.quota
	job.NonPreemptible = job.NonPreemptible && !eviction.Spared
	agreed := inQuota.gang.eviction
	agreed.Spared = eviction.Spared
	agreed.NeverPreempts = eviction.NeverPreempts
	// KAI leaves a gang alone once any of its pods has succeeded.
	if slices.ContainsFunc(members, func(m *Member) bool { return m.Task.Finished }) {
		agreed.Releasable = false
	}
	agreed.Annotate(job.Annotations)
	return job, topology
}
