package store

import (
	"maps"
	"slices"

	"github.com/berth/berth"
)

// A Describer turns what the store has back into what a host would set. The
// results share memory with the store and with each other, but only what never changes.
type Describer struct{ groups map[*Shape]berth.Group }

// Job returns the spec of a job that has been set. Its place in the queue is not in it.
func (d *Describer) Job(j *Job) berth.Job {
	spec := berth.Job{
		Name: j.Name, Priority: j.Priority, Quota: j.Quota.Name, NonPreemptible: !j.Preemptible,
		Labels: j.Labels, Annotations: j.Annotations, MinAvailable: int(j.minAvailable),
		RestartTogether: j.restartsTogether, Suspended: j.Suspended,
	}
	if j.givesUp {
		spec.MaxRetries = new(int(j.maxRetries))
	}
	if r := j.rules; r != nil {
		spec.Topology, spec.Spread, spec.Near, spec.Avoid = r.Topology, r.Spread, r.Near, r.Avoid
	}
	for _, g := range j.Groups {
		if g.Shape == nil {
			continue
		}
		group := d.shape(g.Shape)
		group.Name, group.Count, group.MinAvailable, group.Grace = g.Name, int(g.count), int(g.minAvailable), g.grace
		group.Labels, group.Annotations = g.Labels, g.Annotations
		if r := g.rules; r != nil {
			group.Topology, group.Spread, group.Near, group.Avoid = r.Topology, r.Spread, r.Near, r.Avoid
		}
		spec.Groups = append(spec.Groups, group)
	}
	return spec
}

func (d *Describer) shape(shape *Shape) berth.Group {
	g, ok := d.groups[shape]
	if ok {
		return g
	}
	g = berth.Group{
		Request: shape.packed.Request(), Share: shape.packed.Share(), NodeTerms: shape.Terms,
		NodePreferences: shape.Preferences, Tolerations: shape.Tolerations, IgnoresCordon: shape.IgnoresCordon,
	}
	for _, r := range shape.Selector {
		if g.NodeSelector == nil {
			g.NodeSelector = map[string][]string{}
		}
		g.NodeSelector[r.Key] = r.Values
	}
	if d.groups == nil {
		d.groups = map[*Shape]berth.Group{}
	}
	d.groups[shape] = g
	return g
}

// A ForeignTask is all that there is to know of one.
type ForeignTask struct {
	Spec berth.Task
	Record
}

// Foreign returns the foreign tasks, in no order.
func (d *Describer) Foreign(s *Store) (tasks []ForeignTask) {
	for t := range maps.Values(s.foreign.byName) {
		g, record := d.shape(t.Shape), t.Record
		if t.Exit != nil {
			record.Exit = new(*t.Exit)
		}
		tasks = append(tasks, ForeignTask{Record: record, Spec: berth.Task{
			ID: t.ID, Node: t.Node.Name, Request: g.Request, Share: g.Share,
			Devices: t.Devices.Map(), Labels: t.foreignLabels(), Avoid: t.Avoid(),
		}})
	}
	return tasks
}

// RestoreForeign adds foreign tasks as another store had them.
func (s *Store) RestoreForeign(tasks []ForeignTask) error {
	slices.SortFunc(tasks, func(a, b ForeignTask) int { return CompareIDs(a.Spec.ID, b.Spec.ID) })
	for _, from := range tasks {
		shape := s.shape(&berth.Group{Request: from.Spec.Request, Share: from.Spec.Share}, unparsed)
		if shape == nil {
			return tooManyNames("task", from.Spec.ID, "request")
		}
		s.addForeign(&from.Spec, shape, from.Record)
		s.drop(shape)
	}
	return nil
}

// Restarting reports whether the store has been restored, and has not seen a cycle since.
func (s *Store) Restarting() bool { return s.restarting }

// Unsettled is what has happened to a job since the last cycle that its status does not show.
type Unsettled struct{ intact, exitedUnset, newClaims bool }

// Unsettled returns that for the job.
func (j *Job) Unsettled() Unsettled {
	return Unsettled{j.intact, j.more != nil && j.more.exitedUnset, j.newClaims}
}

// RestoreUnsettled gives it to a restored copy of the job.
func (j *Job) RestoreUnsettled(u Unsettled) {
	j.intact, j.newClaims = u.intact, u.newClaims
	if u.exitedUnset {
		j.rare().exitedUnset = true
	}
}
