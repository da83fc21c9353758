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
func (s *Store) Report(job, task string, token uint64, outcome Outcome, message string) {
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
			s.failBind(t, message)
		}
	case EvictionFailed:
		if t.Exit != nil && t.Exit.Token == token && !t.Exit.Confirmed && !t.Exit.Unissued {
			s.failEviction(t)
		}
	case IsLeaving:
		s.leave(t, CauseReported)
	case HasExited:
		if t.Surplus || t.evicted() || j.halted {
			s.exit(t, CauseExited)
		} else {
			s.crash(t, message)
		}
	case HasFinished:
		s.finish(t)
	}
}

// leave records that a placed task is shutting down, whether or not Berth asked it to.
func (s *Store) leave(t *Task, cause string) {
	switch {
	case t.Phase == Running:
		exit := &Exit{Confirmed: true, Grace: t.Grace()}
		if t.Job != nil {
			exit.Token = s.next()
		}
		s.depart(t, exit, cause)
	case !t.Exit.Confirmed:
		t.Exit.Confirmed, t.Exit.Unissued, t.Exit.Retry = true, false, nil
		s.retries.Clear(t)
		s.noteTask(t, CauseConfirmed)
	}
}

// exit takes a task off its node. A counted one waits again, and any other is gone.
func (s *Store) exit(t *Task, cause string) {
	s.unplace(t, Pending, cause)
	if t.Named || t.Surplus {
		s.delete(t)
	}
	s.passClaimOn(t)
}

// passClaimOn gives the claim that was held ahead for a task that has just exited to whichever task takes its place.
func (s *Store) passClaimOn(t *Task) {
	switch standIn := t.standIn(); {
	case standIn == nil:
	case t.Named:
		s.orphan(standIn)
	default:
		s.handOver(standIn, t)
	}
}

// unplace takes a task off its node, to be pending or finished.
func (s *Store) unplace(t *Task, phase Phase, cause string) {
	n := t.Node
	if phase == Pending {
		s.noteUnfinished(t)
	} else if t.standIn() != nil {
		s.DropClaims(t.Job, CauseRemoved)
	}
	s.emitTask(TaskGone, cause, t, n)
	if t.Job != nil && t.Phase == Running && phase != Finished {
		t.Job.intact = false
	}
	s.forgetStops(t)
	s.withdraw(t)
	t.Node, t.Devices, t.Record = nil, nil, Record{Phase: phase, Named: t.Named, Surplus: t.Surplus}
	t.rejoinGroup()
	s.enter(t)
	s.vacate(n)
}

// rejoinGroup gives a task that is off the books and on no node its group's shape, and lets it be found among those that wait.
func (t *Task) rejoinGroup() {
	if g := t.Group; g != nil {
		g.waitingFrom = min(g.waitingFrom, int32(t.Index()))
		if g.Shape != nil {
			t.Shape = g.Shape
		}
	}
}
