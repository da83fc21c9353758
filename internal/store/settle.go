package store

import (
	"math/bits"
	"time"
)

// Stamp gives the present time to whatever was reported of a task since the last cycle.
func (s *Store) Stamp(t *Task) {
	if t.Phase.Holds() && t.Since.IsZero() {
		// Committing it anew marks its node, and finds it its place among the victims.
		t.Since = s.Now
		s.commit(t, t.Phase, t.Spot())
	}
	if t.Exit != nil && t.Exit.Since.IsZero() {
		t.Exit.Since = s.Now
	}
	t.Backoff.stamp(s.Now)
}

// Settle brings up to date what follows from a job's tasks and the present time.
func (s *Store) Settle(j *Job) {
	s.Revision++
	s.settleJob(j)
}

func (s *Store) settleJob(j *Job) {
	running, missing := int(j.In[Running]), j.Missing()
	if j.QueuedAt.IsZero() {
		j.QueuedAt = s.Now
	}
	if j.Failures != nil {
		s.settleExits(j)
	}
	if j.newClaims || j.Evicting != nil {
		s.settleEvicting(j)
	}
	j.Backoff.stamp(s.Now)
	j.timeWait(s.Now, missing)
	if j.Placed() == 0 {
		j.Started = noTime
	} else if running > 0 && j.Started.IsZero() {
		j.Started = s.Now
	}
	switch {
	case j.ShortSince.IsZero():
		if running > 0 && missing > 0 && !j.intact {
			j.ShortSince = s.Now
		}
	// After a failure, only binds that are confirmed make a gang whole.
	case running == 0, missing <= 0 && (j.Backoff == nil || j.allConfirmed()):
		j.ShortSince = noTime
	}
	j.noteIntact()
	s.setHasExtras(j, j.Preemptible && running > 0 && missing < 0)
	if running > 1 || j.Gang {
		s.weigh(j, missing)
	}
}

func (j *Job) noteIntact() { j.intact = j.In[Running] > 0 && j.ShortSince.IsZero() }

// setHasExtras lists a job among its quota's stretched ones or takes it off, and marks its nodes if that is a change.
func (s *Store) setHasExtras(j *Job, has bool) {
	if j.HasExtras == has {
		return
	}
	j.HasExtras = has
	if q := j.Quota; has {
		j.inStretched = int32(len(q.Stretched))
		q.Stretched = append(q.Stretched, j)
	} else {
		cut(&q.Stretched, j.inStretched).inStretched = j.inStretched
	}
	s.touchRunning(j)
}

func (s *Store) touchRunning(j *Job) {
	for t := range j.Tasks() {
		if t.Phase == Running {
			s.touch(t.Node)
		}
	}
}

// smallGang is up to how many tasks a job is weighed exactly.
const smallGang = 64

// weigh records what evicting one task of the job costs, and marks the nodes on which that has changed.
//
// For a large job both figures are only bounds, which seldom change, so that one
// task that comes or goes does not cost the whole gang.
func (s *Store) weigh(j *Job, missing int) {
	gang, whole := j.In[Running] > 1, int32(1)
	if gang && missing >= 0 {
		whole = j.In[Running]
	}
	if whole > smallGang {
		whole = 1 << (bits.Len32(uint32(whole)) - 1)
	}
	last := j.LastBound
	switch {
	case j.Size <= smallGang || !j.Gang:
		last = j.lastBind().UnixMilli()
	case j.newlyBound && last < s.Now.UnixMilli():
		// As far ahead again as the job is old, so that it is raised ever more seldom.
		latest := j.lastBind()
		last = latest.UnixMilli() + max(latest.Sub(j.Started).Milliseconds(), 0)
	}
	j.newlyBound = false
	if j.Gang != gang || j.Whole != whole || j.LastBound != last {
		j.Gang, j.Whole, j.LastBound = gang, whole, last
		s.touchRunning(j)
	}
}

func (j *Job) lastBind() (last time.Time) {
	for t := range j.Tasks() {
		if t.Phase == Running && t.Since.After(last) {
			last = t.Since
		}
	}
	return last
}

// Timeless reports whether settling the job would do the same at any time.
func (j *Job) Timeless() bool {
	return !j.QueuedAt.IsZero() && !j.WaitEnded && j.Backoff == nil && j.Failures == nil && j.Evicting == nil && j.StoredTasks() == 0
}
