package store

import (
	"fmt"
	"slices"

	"go.uber.org/multierr"

	"github.com/berth/berth"
)

// SetTask adds or updates a valid named task, of a job or foreign.
func (s *Store) SetTask(spec *berth.Task) error {
	if spec.Job == "" {
		return s.setForeign(spec)
	}
	j := s.Job(spec.Job)
	if j == nil || j.Presence != Set {
		return fault("task", spec.ID, "job", fmt.Sprintf("%q has not been set", spec.Job))
	}
	if t := j.Task(spec.ID); t != nil && t.Void {
		if spec.Finished {
			return nil
		}
		s.delete(t)
	}
	t, err := s.named(j, spec)
	switch {
	case err != nil || t.Phase == Finished:
	case spec.Finished:
		s.finish(t)
	case spec.Node != "":
		s.adopt(t, spec)
		if spec.Leaving {
			s.leave(t, CauseReported)
		} else if t.Phase == Running && (t.Surplus || j.halted) {
			s.stop(t, j.haltAction())
		}
	default:
		s.inherit(t)
	}
	return err
}

// named returns the job's task, which it adds or moves to the spec's group if need be.
func (s *Store) named(j *Job, spec *berth.Task) (*Task, error) {
	t, g := j.Task(spec.ID), j.group(spec.Group)
	switch {
	case t != nil && t.Named && t.Surplus && spec.Node == "" && !spec.Finished:
		return nil, fault("task", spec.ID, "ID", "a removed task with that ID is still leaving")
	case t != nil && t.Named && (t.Group == g || t.Surplus):
		return t, nil
	case t != nil && !t.Named || slices.ContainsFunc(j.Groups, func(g *Group) bool { return g.Shape != nil && g.count > 0 }):
		return nil, fault("task", spec.ID, "job", fmt.Sprintf("%q counts its tasks, so Berth names them", j.Name))
	case g == nil || g.Shape == nil:
		return nil, fault("task", spec.ID, "group", fmt.Sprintf("job %q has no group %q", j.Name, spec.Group))
	case t == nil && j.Size >= berth.MaxTasks:
		return nil, fault("task", spec.ID, "job", fmt.Sprintf("%q is at the limit of %d tasks", j.Name, berth.MaxTasks))
	}
	if err := s.checkRequest(spec.ID, g.Shape, t); err != nil {
		return nil, err
	}
	s.forgetTakingsIfNew()
	if t == nil {
		t = &Task{ID: spec.ID, Job: j, Record: Record{Named: true}}
	} else {
		if t.Phase.Holds() {
			s.emitTask(TaskGone, CauseReported, t, t.Node)
		}
		if t.Phase == Claimed || t.standIn() != nil {
			s.DropClaims(j, CauseUnmet)
		}
		s.withdraw(t)
		t.Group.remove(t)
	}
	if t.Devices != nil && t.Shape != g.Shape {
		t.Devices = s.namedDevices(g.Shape, t.Devices.Map())
	}
	t.Group, t.Shape = g, g.Shape
	g.insert(t)
	s.enter(t)
	s.emit(Event{Kind: JobChanged, Job: j, Quota: j.Quota, Reweighed: t.Node != nil})
	if t.Phase.Holds() {
		s.tell(t, CauseReported)
		s.guessDevices(t.Node)
	}
	return t, nil
}

// checkRequest returns the overflows that one more task would cause, in place of another if that is not nil.
func (s *Store) checkRequest(id string, shape *Shape, replaced *Task) (err error) {
	for _, a := range shape.Request {
		others := s.requested.At(a.ID)
		if replaced != nil && replaced.Phase != Finished {
			others -= replaced.Shape.Amount(a.ID)
		}
		if others > berth.MaxAmount-a.Value {
			err = multierr.Append(err, overflow("task", id, "request", a.Resource))
		}
	}
	return err
}

// adopt takes the host's word that a job's task runs on a node.
func (s *Store) adopt(t *Task, spec *berth.Task) {
	started := spec.Started.UTC()
	if t.Phase.Holds() && t.Node.Name == spec.Node {
		s.confirm(t)
		s.nameDevices(t, spec.Devices)
		return
	}
	s.forgetTakingsIfNew()
	if t.Phase.Holds() {
		s.unplace(t, Pending, CauseReported)
	}
	if t.Phase == Claimed || t.standIn() != nil {
		s.DropClaims(t.Job, CauseBound)
	}
	if j := t.Job; !t.Surplus && (j.In[Running] == 0 || !started.IsZero() && (j.Started.IsZero() || started.Before(j.Started))) {
		j.Started = started
	}
	s.place(t, Spot{s.node(spec.Node), s.namedDevices(t.Shape, spec.Devices)}, CauseReported)
	t.Since = started
	t.setConfirmed()
	s.guessDevices(t.Node)
}

// RemoveTask forgets a named task at once. An empty job means a foreign task.
func (s *Store) RemoveTask(job, id string) {
	t := s.foreign.byName[id]
	if job != "" {
		t = nil
		if j := s.Job(job); j != nil {
			t = j.Task(id)
		}
	}
	if t == nil || !t.Named {
		return
	}
	if !t.evicted() && !t.Surplus {
		s.forgetTakings()
	}
	if t.Phase.Holds() {
		s.exit(t, CauseRemoved)
		return
	}
	if t.Phase == Claimed {
		s.DropClaims(t.Job, CauseRemoved)
	}
	if t.Phase == Finished && !t.Void {
		t.Job.countDeparted(t.Group)
	}
	s.delete(t)
}

// countDeparted counts a finished task of the group that is being removed.
func (j *Job) countDeparted(g *Group) {
	if j.DepartedByGroup == nil {
		j.DepartedByGroup = map[string]int{}
	}
	j.Departed++
	j.DepartedByGroup[g.Name]++
}

// delete forgets a task that is on no node.
func (s *Store) delete(t *Task) {
	s.withdraw(t)
	j, g := t.Job, t.Group
	if j == nil {
		s.foreign.remove(t.ID)
		return
	}
	g.remove(t)
	// No status has a pending task.
	t.Phase = Pending
	if j.Presence == Set {
		s.emitJob(JobChanged, j)
	}
	s.buryIfEmpty(j)
}
