package store

import "slices"

// A claim ahead holds room for a task that is still leaving. It is made by a
// stand-in: a claimed Task that is in the job's and the node's Claims and in the
// quota's sums, but in no group and in no count by phase. The task takes the claim
// over when it exits. A named task is gone then, so a new one of its group does.

// ClaimAhead promises a placed task room for its next run.
func (s *Store) ClaimAhead(t *Task, at Spot, cause string) *Task {
	standIn := &Task{ID: t.ID, Job: t.Job, Group: t.Group, Shape: t.Group.Shape, Node: at.Node, Devices: at.Devices}
	standIn.Record = Record{Phase: Claimed, Token: s.next(), Named: t.Named}
	s.addStandIn(standIn, t)
	s.listClaim(standIn, cause)
	return standIn
}

// addStandIn puts a stand-in on the books. The task that it stands for is nil if that has gone.
func (s *Store) addStandIn(standIn, t *Task) {
	j := standIn.Job
	j.rare().standIns++
	standIn.IsStandIn = true
	if t != nil {
		standIn.rare().partner, t.rare().partner = t, standIn
	} else {
		j.more.orphans = append(j.more.orphans, standIn)
	}
	s.enter(standIn)
}

// removeStandIn takes a stand-in off the books, though not off its job's Claims.
func (s *Store) removeStandIn(standIn *Task) {
	s.withdraw(standIn)
	if t := standIn.StandsFor(); t != nil {
		t.more.partner, standIn.more.partner = nil, nil
	}
	standIn.Phase, standIn.Node, standIn.Nominated = Pending, nil, nil
	j := standIn.Job
	j.more.standIns--
	if j.more.standIns == 0 {
		j.more.orphans = nil
	}
}

// Ahead counts the job's claims that stand-ins hold.
func (j *Job) Ahead() int {
	if j.more == nil {
		return 0
	}
	return j.more.standIns
}

// StandsFor returns the leaving task that a stand-in holds room for, or nil if that has gone or t is no stand-in.
func (t *Task) StandsFor() *Task {
	if !t.IsStandIn || t.more == nil {
		return nil
	}
	return t.more.partner
}

// standIn returns the task's stand-in, or nil.
func (t *Task) standIn() *Task {
	if t.more == nil {
		return nil
	}
	return t.more.partner
}

// handOver gives a stand-in's claim to a pending task.
func (s *Store) handOver(standIn, t *Task) {
	j, at, claim := t.Job, standIn.Spot(), standIn.Record
	i := j.claimIndex(claim.Token)
	s.removeStandIn(standIn)
	s.commit(t, Claimed, at)
	t.Token, t.Since = claim.Token, claim.Since
	t.setClaimed()
	j.Claims[i] = t
	s.emit(Event{Kind: Noted, Job: j})
}

// orphan keeps the claim of a named task that has gone for another of its group.
func (s *Store) orphan(standIn *Task) {
	standIn.more.partner.more.partner, standIn.more.partner = nil, nil
	j, g := standIn.Job, standIn.Group
	if g.In[Pending] > 0 {
		s.handOver(standIn, g.Tasks[slices.IndexFunc(g.Tasks, func(t *Task) bool { return t.Phase == Pending })])
		return
	}
	j.more.orphans = append(j.more.orphans, standIn)
}

// inherit gives a named task that is pending the earliest orphaned claim of its group, if there is one.
func (s *Store) inherit(t *Task) {
	all := t.Job.more
	if all == nil || t.Phase != Pending {
		return
	}
	best := -1
	for i, standIn := range all.orphans {
		if standIn.Group == t.Group && (best < 0 || standIn.Token < all.orphans[best].Token) {
			best = i
		}
	}
	if best >= 0 {
		standIn := all.orphans[best]
		cut(&all.orphans, int32(best))
		s.handOver(standIn, t)
	}
}

// eachStandIn calls fn for each of the job's stand-ins.
func (j *Job) eachStandIn(fn func(*Task)) {
	if j.Ahead() == 0 {
		return
	}
	for _, t := range j.Claims {
		if t.IsStandIn {
			fn(t)
		}
	}
}
