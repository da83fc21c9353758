package store

// An Outcome is what the host says came of a bind or an eviction.
type Outcome uint8

// The outcomes. Package scheduler documents each.
const (
	WasBound Outcome = iota + 1
	BindFailed
	EvictionFailed
	IsLeaving
	HasExited
	HasFinished
)

// Report applies an outcome, unless it is stale or the attempt is already past it.
func (s *Store) Report(job, task string, token uint64, outcome Outcome) {
	j := s.Job(job)
	if j == nil {
		return
	}
	t := j.Task(task)
	// Tokens only grow, so every token of an earlier attempt is below this one's.
	if t == nil || !t.Phase.Holds() || token < t.Token || token > s.Seq {
		return
	}
	switch outcome {
	case WasBound:
		s.confirm(t)
	case BindFailed:
		if !t.Confirmed {
			s.failBind(t)
		}
	case EvictionFailed:
		if t.Exit != nil && t.Exit.Token == token && !t.Exit.Confirmed {
			s.failEviction(t)
		}
	case IsLeaving:
		s.leave(t, CauseReported)
	case HasExited:
		s.exit(t, CauseExited)
	case HasFinished:
		s.finish(t)
	}
}

func (s *Store) confirm(t *Task) {
	if t.Confirmed {
		return
	}
	t.Confirmed = true
	// A gang's failures are forgotten only once it is whole, or its good binds would reset the doubling.
	if j := t.Job; (j.Backoff != nil || !j.ShortSince.IsZero()) && j.allConfirmed() {
		if !j.ShortSince.IsZero() {
			j.ShortSince, j.intact = noTime, true
		}
		if !j.Backoff.Holds(s.Now) {
			j.Backoff = nil
		}
	}
	s.emit(Event{Kind: Noted, Cause: CauseConfirmed, Job: t.Job})
}

// allConfirmed reports whether the job has its minimum, with no bind that could still fail.
func (j *Job) allConfirmed() bool {
	if j.Missing() > 0 {
		return false
	}
	for t := range j.Tasks() {
		if t.Phase == Running && !t.Confirmed {
			return false
		}
	}
	return true
}

func (s *Store) failBind(t *Task) {
	j := t.Job
	// The binds of one plan fail as one.
	if b := j.Backoff; b == nil || !b.Until.IsZero() && !t.Since.Before(b.Until) {
		s.BackOff(j)
	}
	at, bind := t.Spot(), t.Record
	s.unplace(t, Pending, CauseBindFailed)
	if t.Retired {
		s.delete(t)
	} else if bind.Phase == Running && j.Presence == Set && j.Missing() > 0 && at.Node.Kind.Present {
		// Without a claim the room would go to others during the backoff, even to those evicted for it.
		s.commit(t, Claimed, at)
		t.Token, t.Since = bind.Token, bind.Since
		s.listClaim(t, CauseBindFailed)
	}
}

func (s *Store) failEviction(t *Task) {
	if t.Retired {
		s.leave(t, CauseRemoved)
		return
	}
	s.commit(t, Running, t.Spot())
	if j := t.Job; t.Exit.Action == ActionRequeue && j.Placed() == int(j.In[Running]) && j.Missing() <= 0 {
		// Nothing came of the requeue, so it earns no delay.
		j.NotBefore = noTime
	}
	t.Exit, t.Shield = nil, failedAgain(t.Shield)
	s.emitTask(TaskStaying, CauseEvictionFailed, t, t.Node)
}

// leave records that a placed task is shutting down, whether or not Berth asked it to.
func (s *Store) leave(t *Task, cause string) {
	switch {
	case t.Phase == Running:
		s.commit(t, Leaving, t.Spot())
		t.Exit = &Exit{Confirmed: true}
		if t.Job != nil {
			t.Exit.Token = s.next()
		}
		s.emitTask(TaskLeaving, cause, t, t.Node)
	case !t.Exit.Confirmed:
		t.Exit.Confirmed = true
		s.emit(Event{Kind: Noted, Cause: CauseConfirmed, Job: t.Job})
	}
}

// exit takes a task off its node. A counted one waits again, and any other is gone.
func (s *Store) exit(t *Task, cause string) {
	s.unplace(t, Pending, cause)
	if t.Named || t.Retired {
		s.delete(t)
	}
}

func (s *Store) unplace(t *Task, phase Phase, cause string) {
	n := t.Node
	s.emitTask(TaskGone, cause, t, n)
	if t.Job != nil && t.Phase == Running && phase != Finished {
		t.Job.intact = false
	}
	s.withdraw(t)
	t.Node, t.Devices, t.Record = nil, nil, Record{Phase: phase, Named: t.Named, Retired: t.Retired}
	if g := t.Group; g != nil && g.Shape != nil {
		i, _ := g.find(t.ID)
		t.Shape, g.waitingFrom = g.Shape, min(g.waitingFrom, int32(i))
	}
	s.enter(t)
	s.vacate(n)
}
