package store

import (
	"slices"
	"time"

	"github.com/berth/berth/internal/timeline"
)

// Evicting is what has come of taking room from others, for the job that took it.
type Evicting struct {
	// Evicted says that it has evicted, and has neither failed nor had a healthy run since.
	Evicted bool
	// InVain counts the times in a row that it then failed. NotBefore is the end
	// of the wait after the last of those, or zero until a cycle has seen it.
	InVain    int
	NotBefore time.Time
	// Timeouts is how often the claim timeout is doubled for its next victims.
	Timeouts int
	// CountsUntil is until when the tasks that its claims wait for are counted on, if that is beyond the claim timeout.
	CountsUntil time.Time
}

func (j *Job) evicting() *Evicting {
	if j.Evicting == nil {
		j.Evicting = &Evicting{}
	}
	return j.Evicting
}

func (e *Evicting) forgive() { e.InVain, e.NotBefore = 0, noTime }

// forgiveEvictions lets a job evict again at once.
func (j *Job) forgiveEvictions() {
	if j.Evicting != nil {
		j.Evicting.forgive()
	}
}

// evictedInVain records that the job has failed, if it had evicted for that.
func (j *Job) evictedInVain() {
	if e := j.Evicting; e != nil && e.Evicted {
		e.Evicted, e.InVain, e.NotBefore = false, min(e.InVain+1, maxFailures), noTime
	}
}

// MayEvictAt returns when a job that evicted and did not come to run may evict
// again. It is zero or past if it may now. The job must have been settled.
func (j *Job) MayEvictAt() time.Time {
	if j.Evicting == nil {
		return noTime
	}
	return j.Evicting.NotBefore
}

// GiveUpAt returns until when a leaving task is counted on: for its grace, and
// then the claim timeout, doubled for each of its evictor's that has run out.
func (s *Store) GiveUpAt(t *Task) time.Time {
	return t.Exit.Since.Add(t.Exit.Grace).Add(doubled(s.ClaimTimeout, t.Exit.Timeouts))
}

// GiveUpOn stops counting on the room of a task that has been leaving for too long.
func (s *Store) GiveUpOn(t *Task) {
	// The node's own order depends on past trials.
	for _, claim := range slices.SortedFunc(slices.Values(t.Node.Claims), compareTokens) {
		if claim.Token >= t.promisedAt() {
			s.waitLonger(claim.Job, t.Exit)
		}
	}
	// The evictor may have lost its claim to another job, or started elsewhere, and evict again (G7).
	if j := s.Job(t.Exit.For); j != nil && j.Presence == Set && (j.Missing() > 0 || j.hasTaken()) {
		s.waitLonger(j, t.Exit)
	}
	s.commit(t, Stuck, t.Spot())
	s.emitTask(TaskStaying, CauseTimeout, t, t.Node)
}

// waitLonger gives a job's next victims twice the timeout that one has just overstayed.
func (s *Store) waitLonger(j *Job, overstayed *Exit) {
	if e := j.evicting(); e.Timeouts <= overstayed.Timeouts {
		e.Timeouts = min(overstayed.Timeouts+1, maxFailures)
		s.emitJob(Noted, j)
	}
}

// forgetTimeouts ends the doubling for a job that has its minimum. It waits for demand to
// change, as until then the job may lose its place and meet the same slow victims again (G7).
func (j *Job) forgetTimeouts() {
	if j.Evicting != nil && !j.hasTaken() && j.Missing() <= 0 {
		j.Evicting.Timeouts = 0
	}
}

// ClaimsExpireAt returns when the claims of a settled job run out: after the claim
// timeout, or with the last of the tasks that they count on.
func (s *Store) ClaimsExpireAt(j *Job) time.Time {
	since := j.ClaimedAt()
	if since.IsZero() {
		since = s.Now
	}
	end := since.Add(s.ClaimTimeout)
	if e := j.Evicting; e != nil && e.CountsUntil.After(end) {
		return e.CountsUntil
	}
	return end
}

// settleEvicting gives the present time to the job's new claims and to its wait.
func (s *Store) settleEvicting(j *Job) {
	if j.newClaims && len(j.Claims) > 0 {
		s.settleClaims(j)
	}
	j.newClaims = false
	e := j.Evicting
	if e == nil {
		return
	}
	if e.InVain > 0 && e.NotBefore.IsZero() {
		e.NotBefore = s.Now.Add(doubled(s.ClaimTimeout, e.InVain-1))
	}
	if *e == (Evicting{}) {
		j.Evicting = nil
	}
}

func (s *Store) settleClaims(j *Job) {
	var last time.Time
	seen := map[*Node]bool{}
	for _, claim := range slices.Backward(j.Claims) {
		if claim.Since.IsZero() {
			claim.Since = s.Now
			j.noteStored(claim)
		}
		if own := claim.StandsFor(); own != nil && own.Phase == Leaving {
			last = timeline.Latest(last, s.GiveUpAt(own))
		}
		if claim.Node.Leavers == 0 || seen[claim.Node] {
			continue
		}
		seen[claim.Node] = true
		last = timeline.Latest(last, s.countedOnUntil(claim))
	}
	if last.After(s.ClaimsExpireAt(j)) {
		j.evicting().CountsUntil = last
	}
}

// countedOnUntil returns the latest [Store.GiveUpAt] of the tasks that were leaving a claim's node when it was made.
func (s *Store) countedOnUntil(claim *Task) (last time.Time) {
	var previous *Exit
	for _, t := range claim.Node.Tasks {
		// The victims of a wave are given up on together.
		if t.Phase == Leaving && t.Exit.Token < claim.Token && (previous == nil || !t.Exit.sameWait(previous)) {
			last, previous = timeline.Latest(last, s.GiveUpAt(t)), t.Exit
		}
	}
	return last
}

func (e *Exit) sameWait(other *Exit) bool {
	return e.Grace == other.Grace && e.Timeouts == other.Timeouts && e.Since.Equal(other.Since)
}
