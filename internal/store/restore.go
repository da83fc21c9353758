package store

import "github.com/berth/berth"

// RestoreJob adds a job that is known from its status alone, until the host sets it.
func (s *Store) RestoreJob(name, quota string, preemptible bool, standing Standing) *Job {
	j := s.newJob(name, standing)
	j.Presence, j.Preemptible, j.Book.Saved = Restored, preemptible, true
	s.setQuotaOf(j, quota)
	s.Seq = max(s.Seq, standing.Seq)
	s.emitJob(Noted, j)
	return j
}

// RestoreTask adds a task of a restored job. A finished one has no node.
func (s *Store) RestoreTask(j *Job, group, id, node string, request, share berth.Resources, devices map[string][]int, r Record) error {
	shape := s.shape(&berth.Group{Request: request, Share: share}, unparsed)
	if shape == nil {
		return tooManyNames("task", id, "request")
	}
	defer s.drop(shape)
	if err := s.checkRequest(id, shape, nil); err != nil {
		return err
	}
	g := j.group(group)
	if g == nil {
		g = &Group{Name: group, Parsed: unparsed}
		j.Groups = append(j.Groups, g)
	}
	t := &Task{ID: id, Job: j, Group: g, Shape: shape, Record: r}
	if r.Phase != Finished {
		t.Node, t.Devices = s.node(node), s.namedDevices(shape, devices)
	}
	g.insert(t)
	s.enter(t)
	s.Seq = max(s.Seq, r.Token)
	if r.Exit != nil {
		s.Seq = max(s.Seq, r.Exit.Token)
	}
	return nil
}

// FinishRestore ends the restoring of one job's tasks.
func (s *Store) FinishRestore(j *Job, removed bool) {
	for t := range j.Tasks() {
		if t.Phase == Claimed {
			s.listClaim(t, CauseRestored)
		}
	}
	j.noteIntact()
	if removed {
		s.RemoveJob(j.Name)
	}
}

// announce tells of the tasks of a restored job, which the host has now set or given up.
func (s *Store) announce(j *Job) {
	for t := range j.Tasks() {
		s.tell(t, CauseRestored)
	}
}

// tell emits the events that would have brought a task to its present phase.
func (s *Store) tell(t *Task, cause string) {
	if t.Phase == Claimed {
		s.emitTask(ClaimMade, cause, t, t.Node)
	}
	if t.Phase.Holds() {
		s.emitTask(TaskPlaced, cause, t, t.Node)
	}
	if t.Phase == Leaving {
		s.emitTask(TaskLeaving, cause, t, t.Node)
	}
}
