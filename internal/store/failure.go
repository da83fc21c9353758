package store

import (
	"slices"
	"time"
)

// HealthyRun is how long a task must have run for its job's earlier failures to be forgiven.
const HealthyRun = 10 * time.Minute

// maxFailedNodes bounds [Failures.Nodes].
const maxFailedNodes = 1 << 10

// Failures is what has gone wrong with a job's binds and runs.
type Failures struct {
	// Exits counts the exits that nobody asked for, and Binds the binds that have failed since the job last started.
	Exits, Binds int
	// InARow counts the rounds of exits since a healthy run. Tasks whose token is
	// not above Round were running at the last of those, and fail as one with it.
	InARow int
	Round  uint64
	// RanSince is when the task of a new round had started, until a cycle has seen its exit.
	RanSince time.Time
	// Task and Node are those of the last failure, and Message is the last that a report had.
	Task, Node, Message string
	// Nodes are where its binds have failed, the latest last.
	Nodes []string
}

// Failed reports whether the job has had more failures than it may retry.
func (j *Job) Failed() bool {
	return j.Failures != nil && j.givesUp && j.Failures.Exits > int(j.maxRetries)
}

// FailedNodes returns the names of the nodes on which the job's binds have failed, the latest last.
func (j *Job) FailedNodes() []string {
	if j.Failures == nil {
		return nil
	}
	return j.Failures.Nodes
}

// FailedOn returns zero if no bind of the job has failed on the node, and otherwise more for a later failure.
func (j *Job) FailedOn(n *Node) int { return slices.Index(j.FailedNodes(), n.Name) + 1 }

func (j *Job) noteFailure(t *Task, message string) *Failures {
	if j.Failures == nil {
		j.Failures = &Failures{}
	}
	f := j.Failures
	f.Task, f.Node = t.ID, t.Node.Name
	if message != "" {
		f.Message = message
	}
	return f
}

func (f *Failures) forgetNode(name string) {
	f.Nodes = slices.DeleteFunc(f.Nodes, func(other string) bool { return other == name })
}

func (s *Store) failBind(t *Task, message string) {
	j, at, shape, bind := t.Job, t.Spot(), t.Shape, t.Record
	f := j.noteFailure(t, message)
	f.Binds = min(f.Binds+1, maxFailures)
	f.forgetNode(at.Node.Name)
	f.Nodes = append(f.Nodes[max(len(f.Nodes)+1-maxFailedNodes, 0):], at.Node.Name)
	s.blame(at.Node, j)
	j.evictedInVain()
	// The binds of one plan fail as one.
	if b := j.Backoff; b == nil || !b.Until.IsZero() && !t.Since.Before(b.Until) {
		j.Backoff = j.Backoff.again(false)
	}

	s.unplace(t, Pending, CauseBindFailed)
	if t.Surplus {
		s.delete(t)
	} else if standIn := t.standIn(); standIn != nil {
		s.handOver(standIn, t)
	} else if bind.Phase == Running && j.Presence == Set && j.Missing() > 0 && at.Node.Kind.Present {
		// Without a claim the room would go to others during the backoff, even to those evicted for it.
		if t.Shape != shape {
			at = s.SpotFor(t, at.Node, Later)
		}
		s.commit(t, Claimed, at)
		t.Token, t.Since = bind.Token, bind.Since
		s.listClaim(t, CauseBindFailed)
	}
}

// confirm records that the host has carried out a bind.
func (s *Store) confirm(t *Task) {
	if t.Confirmed {
		return
	}
	j := t.Job
	t.setConfirmed()
	s.absolve(t.Node)
	if j.Failures != nil {
		j.Failures.forgetNode(t.Node.Name)
	}
	// A gang's failures are forgotten only once it is whole, or its good binds would reset the doubling.
	if j.allConfirmed() {
		s.started(j)
	}
	s.noteTask(t, CauseConfirmed)
}

func (t *Task) setConfirmed() {
	if t.Phase == Running {
		t.Job.unconfirmed--
	}
	t.Confirmed = true
}

// Unconfirmed counts the job's running tasks whose bind could still fail.
func (j *Job) Unconfirmed() int { return int(j.unconfirmed) }

// allConfirmed reports whether the job has its minimum, with no bind that could still fail.
func (j *Job) allConfirmed() bool { return j.unconfirmed == 0 && j.Missing() <= 0 }

// started forgets what kept a job from starting. Exits are forgiven only by a healthy run.
func (s *Store) started(j *Job) {
	if !j.ShortSince.IsZero() {
		j.ShortSince, j.intact = noTime, true
	}
	if !j.Backoff.Holds(s.Now) {
		j.Backoff = nil
	}
	f := j.Failures
	j.forgetTimeouts()
	if f == nil || f.InARow == 0 && f.RanSince.IsZero() {
		j.forgiveEvictions()
	}
	if f != nil && j.Unplaced() == 0 {
		f.Binds, f.Nodes = 0, nil
		if f.Exits == 0 {
			j.Failures = nil
		}
	}
}

// crash handles an exit that nobody asked for. It is the job's failure unless the node has gone.
func (s *Store) crash(t *Task, message string) {
	j := t.Job
	s.forgetTakings()
	if t.Node.Kind.Present {
		f := j.noteFailure(t, message)
		f.Exits++
		if t.Token > f.Round {
			f.Round, f.RanSince = s.Seq, t.Since
			if t.Since.IsZero() {
				f.RanSince = s.Now.Add(1)
			}
		}
	}
	// What a restored job wants done is known only once the host has set it.
	if j.Presence == Restored {
		j.rare().exitedUnset = true
	}
	if j.restartsTogether && !j.Failed() {
		s.restartGang(j, t)
	}
	s.exit(t, CauseExited)
	if j.Failed() {
		s.halt(j)
	}
}

// settleExits backs a job off after a new round of exits, now that their time is known.
func (s *Store) settleExits(j *Job) {
	f := j.Failures
	if f.RanSince.IsZero() {
		return
	}
	if s.Now.Sub(f.RanSince) >= HealthyRun {
		j.ranHealthy()
	}
	f.InARow, f.RanSince = min(f.InARow+1, maxFailures), noTime
	j.evictedInVain()
	// The first restarts at once.
	if failures := f.InARow - 1; failures > 0 && (j.Backoff == nil || !j.Backoff.Until.IsZero() || j.Backoff.Failures < failures) {
		j.Backoff = &Backoff{Failures: failures}
	}
}

// ranHealthy forgives what went wrong before a task of the job ran for long enough.
func (j *Job) ranHealthy() {
	if j.Failures != nil {
		j.Failures.InARow = 0
	}
	if e := j.Evicting; e != nil {
		e.Evicted = false
		e.forgive()
	}
}

// restartGang stops the job's tasks but for one that has exited, which may be nil, and holds the room of all.
func (s *Store) restartGang(j *Job, exited *Task) {
	var again, finished []*Task
	for t := range j.Tasks() {
		if t.Phase == Running || t == exited {
			again = append(again, t)
		} else if t.Phase == Finished && !t.Void {
			finished = append(finished, t)
		}
	}
	for _, t := range finished {
		s.unfinish(t)
	}
	j.Departed, j.DepartedByGroup = 0, nil
	for _, t := range again {
		if t != exited {
			s.stop(t, ActionRestart)
			t.Exit.Unfinished = true
		}
	}
	for _, t := range again {
		s.claimInPlace(t, exited)
	}
}

// claimInPlace holds a task's spot for its next run, unless that would not fit there or another job counts on the room.
func (s *Store) claimInPlace(t, exited *Task) {
	shape := t.Group.Shape
	if shape == nil || t.standIn() != nil || !t.Node.Kind.Accepts(shape) {
		return
	}
	room := s.reader.Read(t.Node, Later).Copy(Room{})
	if exited != nil && exited.Node == t.Node && exited.Phase != Leaving {
		room.Free(exited)
	}
	if devices := room.complete(shape, s.namedDevices(shape, t.Devices.Map()), nil); room.FitsOn(shape, devices) {
		s.ClaimAhead(t, Spot{t.Node, devices}, ActionRestart)
	}
}

// halt stops a job that is suspended or has failed.
func (s *Store) halt(j *Job) {
	j.halted = true
	s.leaveOut(j, true)
	s.DropClaims(j, CauseRemoved)
	for t := range j.Tasks() {
		if t.Phase == Running {
			s.stop(t, j.haltAction())
		}
	}
	s.emitJob(JobChanged, j)
}

func (j *Job) haltAction() string {
	if j.Suspended {
		return ActionSuspend
	}
	return ActionRemove
}
