package store

// A worker that is told to stop may exit as if it had succeeded. So a task of a
// gang that was evicted whole has finished only if all the others finish too. Until
// that is known it is Provisional, and once one has not, the exits of the rest are Unfinished.

// evicted reports whether the task is leaving because Berth told it to, and will be wanted again.
func (t *Task) evicted() bool { return t.Exit != nil && t.Exit.Action != "" && !t.Surplus }

// finish takes the host's word that a job's task has ended successfully.
func (s *Store) finish(t *Task) {
	j := t.Job
	if t.Surplus {
		s.exit(t, CauseFinished)
		return
	}
	if t.Exit != nil && t.Exit.Unfinished {
		s.finishInVain(t)
		return
	}
	s.forgetTakings()
	if t.Phase == Claimed {
		s.DropClaims(j, CauseRemoved)
	}
	if !t.Phase.Holds() {
		s.rewrite(t, Record{Phase: Finished, Named: t.Named})
		return
	}
	inGang := t.evicted() && j.running == 0
	s.unplace(t, Finished, CauseFinished)
	switch leaving := j.In[Leaving] + j.In[Stuck]; {
	case inGang && leaving > 0:
		t.Provisional = true
		j.provisional++
	case leaving == 0 && j.provisional > 0:
		for other := range j.Tasks() {
			if other.Provisional {
				other.Provisional = false
				j.noteStored(other)
			}
		}
		j.provisional = 0
	}
}

// finishInVain treats a finish as an exit. A named task is kept as void, since its host may go on saying that it has finished.
func (s *Store) finishInVain(t *Task) {
	s.unplace(t, Pending, CauseExited)
	if t.Named {
		s.unfinish(t)
	}
	s.passClaimOn(t)
}

// unfinish makes a counted task wait again, and a named one count for nothing.
func (s *Store) unfinish(t *Task) {
	if t.Named {
		s.rewrite(t, Record{Phase: Finished, Named: true, Void: true})
	} else {
		s.rewrite(t, Record{Phase: Pending})
	}
}

// rewrite changes a task that is on no node.
func (s *Store) rewrite(t *Task, r Record) {
	s.withdraw(t)
	t.Record = r
	t.rejoinGroup()
	s.enter(t)
	s.emitJob(JobChanged, t.Job)
}

// noteUnfinished is called when a placed task is about to go without having finished.
func (s *Store) noteUnfinished(t *Task) {
	j := t.Job
	if j == nil || t.Surplus {
		return
	}
	if t.evicted() && j.running == 0 && !t.Exit.Unfinished && j.Placed() > 1 {
		j.markUnfinished()
	}
	s.undoFinishes(j)
}

func (j *Job) markUnfinished() {
	for t := range j.Tasks() {
		if t.evicted() {
			t.Exit.Unfinished = true
			j.noteStored(t)
		}
	}
}

// undoFinishes makes the job's provisional tasks count as exited.
func (s *Store) undoFinishes(j *Job) {
	if j.provisional == 0 {
		return
	}
	j.markUnfinished()
	for t := range j.Tasks() {
		if t.Provisional {
			s.unfinish(t)
		}
	}
}
