package store

import "slices"

// RemoveJob removes a job. Its placed tasks are evicted, and hold their room until they are reported gone.
func (s *Store) RemoveJob(name string) {
	if j := s.Job(name); j != nil && j.Presence != Removed {
		s.forgetTakings()
		s.remove(j)
	}
}

func (s *Store) remove(j *Job) {
	restored := j.Presence == Restored
	j.Presence = Removed
	if restored {
		s.announce(j)
	}
	j.EvictAt = nil
	s.jobRequests.Clear(j)
	s.DropClaims(j, CauseRemoved)
	s.dropSurplus(j, slices.Collect(j.Tasks()))
	for _, g := range j.Groups {
		s.clearShape(g)
	}
	s.emitJob(JobRemoved, j)
	s.buryIfEmpty(j)
}

// dropSurplus deletes those of the tasks that hold no room, and makes the others leave for good.
func (s *Store) dropSurplus(j *Job, tasks []*Task) {
	if len(tasks) == 0 {
		return
	}
	if slices.ContainsFunc(tasks, func(t *Task) bool { return t.Phase == Claimed || t.standIn() != nil }) {
		s.DropClaims(j, CauseRemoved)
	}
	for _, t := range tasks {
		if !t.Phase.Holds() {
			s.withdraw(t)
			t.Surplus = true
			continue
		}
		s.enroll(t, -1)
		t.Surplus = true
		s.enroll(t, 1)
		if t.Phase == Running {
			s.stop(t, ActionRemove)
		}
	}
	for _, g := range j.Groups {
		g.Tasks = slices.DeleteFunc(g.Tasks, func(t *Task) bool { return t.Surplus && !t.Phase.Holds() })
		g.waitingFrom = 0
	}
	j.dropDirectory()
}

func (s *Store) buryIfEmpty(j *Job) {
	if j.Presence == Removed && j.Placed() == 0 {
		j.Presence = Gone
		s.setHasExtras(j, false)
		s.jobs.remove(j.Name)
		j.Quota.jobs--
		s.forgetQuotaIfUnused(j.Quota)
	}
}
