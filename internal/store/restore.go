package store

import "github.com/berth/berth"

// A StoredJob is what a status says of a job, besides its tasks.
type StoredJob struct {
	Name, Quota string
	Preemptible bool
	JobRecord
	TookFrom []string
}

// A StoredTask is what a status says of a task. A finished one has no node.
type StoredTask struct {
	Group, ID, Node string
	Request, Share  berth.Resources
	Devices         map[string][]int
	Record
}

// RestoreJob adds a job that is known from its status alone, until the host sets it.
func (s *Store) RestoreJob(stored StoredJob) *Job {
	j := s.newJob(stored.Name, stored.JobRecord)
	j.Presence, j.Preemptible, j.Book.Saved = Restored, stored.Preemptible, true
	s.setQuotaOf(j, stored.Quota)
	s.RestoreTakings(j, stored.TookFrom)
	if j.EvictAt != nil {
		s.jobRequests.Set(j, *j.EvictAt)
	}
	s.Seq, s.restarting = max(s.Seq, stored.Seq), true
	s.emitJob(Noted, j)
	return j
}

// RestoreTask adds a task of a restored job.
func (s *Store) RestoreTask(j *Job, stored StoredTask) error {
	t, err := s.restored(j, stored)
	if err != nil {
		return err
	}
	t.Group.insert(t)
	s.enter(t)
	s.listRequest(t)
	if t.Exit != nil {
		s.Seq = max(s.Seq, t.Exit.Token)
		if t.Exit.Unissued {
			s.unissued = append(s.unissued, t)
		}
	}
	return nil
}

// RestoreStandIn adds a claim ahead of a restored job, after all its tasks.
func (s *Store) RestoreStandIn(j *Job, stored StoredTask) error {
	standIn, err := s.restored(j, stored)
	if err != nil {
		return err
	}
	t := j.Task(standIn.ID)
	if t != nil && (t.Exit == nil || t.Token > standIn.Token || t.standIn() != nil) {
		t = nil
	}
	s.addStandIn(standIn, t)
	s.listClaim(standIn, CauseRestored)
	return nil
}

// restored returns a task that is on no books yet.
func (s *Store) restored(j *Job, stored StoredTask) (*Task, error) {
	shape := s.shape(&berth.Group{Request: stored.Request, Share: stored.Share}, unparsed)
	if shape == nil {
		return nil, tooManyNames("task", stored.ID, "request")
	}
	defer s.drop(shape)
	if err := s.checkRequest(stored.ID, shape, nil); err != nil {
		return nil, err
	}
	g := j.group(stored.Group)
	if g == nil {
		g = &Group{Name: stored.Group, Parsed: unparsed}
		j.addGroup(g)
	}
	t := &Task{ID: stored.ID, Job: j, Group: g, Shape: shape, Record: stored.Record}
	if t.Phase != Finished {
		t.Node, t.Devices = s.node(stored.Node), s.namedDevices(shape, stored.Devices)
	}
	s.Seq = max(s.Seq, t.Token)
	return t, nil
}

// FinishRestore ends the restoring of one job, whose status had so many parts.
func (s *Store) FinishRestore(j *Job, parts int, removed bool) {
	for t := range j.Tasks() {
		if t.Phase == Claimed {
			s.listClaim(t, CauseRestored)
		}
	}
	j.newClaims = j.hasUnstampedClaim()
	j.noteIntact()
	if parts > 0 {
		j.Split(parts)
		j.UnsavedParts()
	}
	if removed {
		s.remove(j)
	}
}

func (j *Job) hasUnstampedClaim() bool {
	for _, t := range j.Claims {
		if t.Since.IsZero() {
			return true
		}
	}
	return false
}

// announce tells of the tasks of a restored job, which the host has now set or given up.
func (s *Store) announce(j *Job) {
	for t := range j.Tasks() {
		s.tell(t, CauseRestored)
	}
	j.eachStandIn(func(t *Task) { s.tell(t, CauseRestored) })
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
