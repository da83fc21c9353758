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
	t.Token, t.Since = s.next(), s.Now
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
	j.Claims = slices.Insert(j.Claims, j.claimIndex(t.Token), t)
	j.newClaims = j.newClaims || t.Since.IsZero() || s.Leavers > 0
	t.setClaimed()
	s.emitTask(ClaimMade, cause, t, t.Node)
}

// claimIndex returns where in the job's Claims the one with a token is, or would be.
func (j *Job) claimIndex(token uint64) int {
	i, _ := slices.BinarySearchFunc(j.Claims, token, func(c *Task, token uint64) int { return cmp.Compare(c.Token, token) })
	return i
}

// setClaimed records the task's spot as that of its committed claim.
func (t *Task) setClaimed() {
	t.Nominated = t.Node
	if t.Devices != nil || t.more != nil {
		t.rare().claimed = t.Devices
	}
}

// DropClaims drops all of a job's claims, as a part of a gang's is of no use.
func (s *Store) DropClaims(j *Job, cause string) {
	if len(j.Claims) == 0 {
		return
	}
	for _, t := range j.Claims {
		n := t.Node
		if t.IsStandIn {
			s.removeStandIn(t)
		} else {
			s.commit(t, Pending, Spot{})
		}
		t.Nominated, t.Token, t.Since = nil, 0, noTime
		s.emitTask(ClaimDropped, cause, t, n)
		s.vacate(n)
	}
	if j.Evicting != nil {
		j.Evicting.CountsUntil = noTime
	}
	j.Claims = nil
	cut(&s.Claimants, j.inClaimants).inClaimants = j.inClaimants
}

// Requeue sends a job to the back of its priority, with a delay before it may be nominated again.
func (s *Store) Requeue(j *Job, delay time.Duration) {
	j.QueuedAt, j.Seq, j.Requeued, j.NotBefore = s.Now, s.next(), true, s.Now.Add(delay)
	s.emitJob(Noted, j)
}

// BackOff makes a job wait after a hook has failed, for longer each time.
func (s *Store) BackOff(j *Job) {
	j.Backoff = j.Backoff.again(true)
	s.emitJob(Noted, j)
}
