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
	t := j.Task(spec.ID)
	if t == nil {
		var err error
		if t, err = s.addNamed(j, spec); err != nil {
			return err
		}
	} else if t.Group.Name != spec.Group {
		return fault("task", spec.ID, "group", fmt.Sprintf("the task is in group %q, and cannot move to %q", t.Group.Name, spec.Group))
	} else if !t.Named {
		return countsItsTasks(spec)
	}
	if spec.Node == "" || t.Phase == Finished {
		return nil
	}
	s.adopt(t, spec.Node)
	if spec.Leaving {
		s.leave(t, CauseReported)
	}
	return nil
}

func countsItsTasks(spec *berth.Task) error {
	return fault("task", spec.ID, "job", fmt.Sprintf("%q counts its tasks, so Berth names them", spec.Job))
}

func (s *Store) addNamed(j *Job, spec *berth.Task) (*Task, error) {
	g := j.group(spec.Group)
	switch {
	case g == nil || g.Shape == nil:
		return nil, fault("task", spec.ID, "group", fmt.Sprintf("job %q has no group %q", j.Name, spec.Group))
	case slices.ContainsFunc(j.Groups, func(g *Group) bool { return g.Shape != nil && g.Count > 0 }):
		return nil, countsItsTasks(spec)
	case j.Size >= berth.MaxTasks:
		return nil, fault("task", spec.ID, "job", fmt.Sprintf("%q is at the limit of %d tasks", j.Name, berth.MaxTasks))
	}
	if err := s.checkRequest(spec.ID, g.Shape, nil); err != nil {
		return nil, err
	}
	t := &Task{ID: spec.ID, Job: j, Group: g, Shape: g.Shape, Record: Record{Named: true}}
	g.insert(t)
	s.enter(t)
	s.emitJob(JobChanged, j)
	return t, nil
}

// checkRequest returns the overflows that one more task would cause, in place of another if that is not nil.
func (s *Store) checkRequest(id string, shape *Shape, replaced *Task) (err error) {
	for _, a := range shape.Request {
		others := s.requested.At(a.ID)
		if replaced != nil {
			others -= replaced.Shape.Amount(a.ID)
		}
		if others > berth.MaxAmount-a.Value {
			err = multierr.Append(err, overflow("task", id, "request", a.Resource))
		}
	}
	return err
}

// adopt takes the host's word that a job's task runs on a node.
func (s *Store) adopt(t *Task, node string) {
	if t.Phase.Holds() && t.Node.Name == node {
		s.confirm(t)
		return
	}
	if t.Phase.Holds() {
		s.unplace(t, Pending, CauseReported)
	}
	if t.Phase == Claimed {
		s.DropClaims(t.Job, CauseBound)
	}
	if t.Job.In[Running] == 0 {
		t.Job.Started = noTime
	}
	s.place(t, s.node(node), CauseReported)
	t.Since, t.Confirmed = noTime, true
}

var unparsed = &Parsed{}

func (s *Store) setForeign(spec *berth.Task) error {
	shape := s.shape(&berth.Group{Request: spec.Request}, unparsed)
	if shape == nil {
		return tooManyNames("task", spec.ID, "request")
	}
	defer s.drop(shape)
	t := s.foreign.byName[spec.ID]
	if t == nil || t.Shape != shape || t.Node.Name != spec.Node {
		if err := s.checkRequest(spec.ID, shape, t); err != nil {
			return err
		}
		s.RemoveTask("", spec.ID)
		t = &Task{ID: spec.ID, Shape: shape, Node: s.node(spec.Node), Record: Record{Phase: Running, Named: true, Confirmed: true}}
		s.foreign.put(t.ID, t)
		s.enter(t)
		s.emitTask(TaskPlaced, CauseReported, t, t.Node)
	}
	if spec.Leaving {
		s.leave(t, CauseReported)
	}
	return nil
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
	switch {
	case t == nil || !t.Named:
	case t.Phase.Holds():
		s.exit(t, CauseRemoved)
	default:
		if t.Phase == Claimed {
			s.DropClaims(t.Job, CauseRemoved)
		}
		if t.Phase == Finished {
			t.Job.Departed++
		}
		s.delete(t)
	}
}

// delete forgets a task that is on no node.
func (s *Store) delete(t *Task) {
	s.withdraw(t)
	j, g := t.Job, t.Group
	if j == nil {
		s.foreign.remove(t.ID)
		return
	}
	i, _ := g.find(t.ID)
	g.Tasks, g.waitingFrom = slices.Delete(g.Tasks, i, i+1), min(g.waitingFrom, i)
	s.emitJob(JobChanged, j)
	s.buryIfEmpty(j)
}
