package store

import (
	"cmp"
	"slices"
	"time"
)

var noTime time.Time

// Bind is [Store.BindAt] on any devices that have room.
func (s *Store) Bind(t *Task, n *Node) { s.BindAt(t, s.spotOn(t, Running, n)) }

// BindAt places a pending task. No trial may be open, here or in any other commit.
func (s *Store) BindAt(t *Task, at Spot) {
	if t.Job.In[Running] == 0 {
		t.Job.Started = s.Now
	}
	s.place(t, at, CauseBound)
}

func (s *Store) place(t *Task, at Spot, cause string) {
	s.commit(t, Running, at)
	t.Token, t.Since, t.Confirmed = s.next(), s.Now, false
	g := t.Group
	for int(g.waitingFrom) < len(g.Tasks) && g.Tasks[g.waitingFrom].Phase > Claimed {
		g.waitingFrom++
	}
	s.emitTask(TaskPlaced, cause, t, at.Node)
}

// Claim is [Store.ClaimAt] on any devices that will have room.
func (s *Store) Claim(t *Task, n *Node, cause string) { s.ClaimAt(t, s.spotOn(t, Claimed, n), cause) }

// ClaimAt promises a pending task room on a node.
func (s *Store) ClaimAt(t *Task, at Spot, cause string) {
	s.commit(t, Claimed, at)
	t.Token, t.Since = s.next(), s.Now
	s.listClaim(t, cause)
}

func (s *Store) listClaim(t *Task, cause string) {
	j := t.Job
	if len(j.Claims) == 0 {
		j.inClaimants = int32(len(s.Claimants))
		s.Claimants = append(s.Claimants, j)
	}
	i, _ := slices.BinarySearchFunc(j.Claims, t.Token, func(c *Task, token uint64) int { return cmp.Compare(c.Token, token) })
	j.Claims, t.Nominated = slices.Insert(j.Claims, i, t), t.Node
	if t.Devices != nil || t.more != nil {
		t.rare().claimed = t.Devices
	}
	s.emitTask(ClaimMade, cause, t, t.Node)
}

// DropClaims drops all of a job's claims, as a part of a gang's is of no use.
func (s *Store) DropClaims(j *Job, cause string) {
	if len(j.Claims) == 0 {
		return
	}
	for _, t := range j.Claims {
		n := t.Node
		s.commit(t, Pending, Spot{})
		t.Nominated, t.Token, t.Since = nil, 0, noTime
		s.emitTask(ClaimDropped, cause, t, n)
		s.vacate(n)
	}
	j.Claims = nil
	cut(&s.Claimants, j.inClaimants).inClaimants = j.inClaimants
}

// Evict makes a running task leave, by an action and for a job.
func (s *Store) Evict(t *Task, action, forJob string) {
	s.commit(t, Leaving, t.Spot())
	t.Exit = &Exit{Token: s.next(), Since: s.Now, Action: action, For: forJob}
	s.emitTask(TaskLeaving, action, t, t.Node)
}

// ActionRequeue is the action of the evictions that go with [Store.Requeue].
const ActionRequeue = "requeue"

// Requeue sends a job to the back of its priority, with a delay before it may be nominated again.
func (s *Store) Requeue(j *Job, delay time.Duration) {
	j.QueuedAt, j.Seq, j.Requeued, j.NotBefore = s.Now, s.next(), true, s.Now.Add(delay)
	s.emitJob(Noted, j)
}

// GiveUpOn stops counting on the room of a task that has been leaving for too long.
func (s *Store) GiveUpOn(t *Task) {
	s.commit(t, Stuck, t.Spot())
	s.emitTask(TaskStaying, CauseTimeout, t, t.Node)
}

// BackOff makes a job wait after an error, for longer each time.
func (s *Store) BackOff(j *Job) {
	j.Backoff = failedAgain(j.Backoff)
	s.emitJob(Noted, j)
}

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
	t.Shield.stamp(s.Now)
}

// Settle brings up to date what follows from a job's tasks and the present time.
// If extra, all that has happened to it since is the bind of one elastic extra.
func (s *Store) Settle(j *Job, extra bool) {
	s.Revision++
	running, missing := int(j.In[Running]), j.Missing()
	if j.QueuedAt.IsZero() {
		j.QueuedAt = s.Now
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
	// A run of extras would otherwise read all of the job's tasks for each one.
	if extra && j.Gang && j.Whole == 1 && j.LastBound >= s.Now.UnixMilli() {
		return
	}
	if running > 1 || j.Gang {
		s.weigh(j)
	}
}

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

func (j *Job) noteIntact() { j.intact = j.In[Running] > 0 && j.ShortSince.IsZero() }

// weigh records what evicting one task of the job costs, and marks the nodes on which that has changed.
func (s *Store) weigh(j *Job) {
	gang, whole, last := j.In[Running] > 1, int32(1), noTime
	if gang && j.Missing() >= 0 {
		whole = j.In[Running]
	}
	for t := range j.Tasks() {
		if t.Phase == Running && t.Since.After(last) {
			last = t.Since
		}
	}
	if j.Gang == gang && j.Whole == whole && j.LastBound == last.UnixMilli() {
		return
	}
	j.Gang, j.Whole, j.LastBound = gang, whole, last.UnixMilli()
	s.touchRunning(j)
}
