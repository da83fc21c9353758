package store

// This file keeps the sums. A task is on two sets of books: those that trials
// change, which count keeps, and those that they leave alone, which enroll keeps.

// shift is the one step by which a task changes phase or spot, in a trial or for good.
func (s *Store) shift(t *Task, phase Phase, at Spot) {
	s.count(t, -1)
	t.Phase, t.Node, t.Devices = phase, at.Node, at.Devices
	s.count(t, 1)
}

// count adds the task, as it is, to its job, node and quotas, or takes it out.
func (s *Store) count(t *Task, sign int64) {
	if j := t.Job; j != nil {
		if !t.IsStandIn && !t.Void {
			j.In[t.Phase] += int32(sign)
			t.Group.In[t.Phase] += int32(sign)
		}
		if t.Node != nil {
			chargeQuotas(t, sign)
		}
	}
	n := t.Node
	if n == nil {
		return
	}
	s.touch(n)
	list := &n.Tasks
	if t.Phase == Claimed {
		list = &n.Claims
		n.Kind.addHolding(&n.Claimed, t.Shape, t.Devices, sign)
		s.Claimed.Add(t.Shape.Request, sign)
	} else {
		s.occupy(t, sign)
	}
	if sign > 0 {
		t.onNode = int32(len(*list))
		*list = append(*list, t)
	} else {
		cut(list, t.onNode).onNode = t.onNode
	}
}

// occupy takes a task's room from its node and from the cluster's sums, or gives it back.
func (s *Store) occupy(t *Task, sign int64) {
	n, leaving := t.Node, t.Phase == Leaving
	releasing := leaving || n.Leavers > 0
	if leaving {
		n.Leavers += int32(sign)
		s.Leavers += int(sign)
	}
	if n.Kind.Present {
		s.Used.Add(t.Shape.Request, sign)
	}
	if n.Kind.Cordoned || t.Devices != nil {
		s.countClosedRoom(t, sign)
	}
	if n.Kind.Cordoned || !n.Kind.simple(t.Shape) {
		s.occupyInFull(t, sign, releasing)
		return
	}
	for i := range t.Shape.Request {
		id, value := t.Shape.Request[i].ID, sign*t.Shape.Request[i].Value
		idle, gain := n.Idle.At(id), n.gain(id)
		n.Idle.addAt(id, -value)
		if leaving {
			n.Releasing.addAt(id, value)
		}
		if !n.Kind.Present {
			continue
		}
		s.IdleSum.addAt(id, max(idle-value, 0)-max(idle, 0))
		if releasing {
			s.Releasing.addAt(id, n.gain(id)-gain)
		}
	}
}

// countClosedRoom adds to the capacity what a task holds where no new task may go, or takes it out.
func (s *Store) countClosedRoom(t *Task, sign int64) {
	k := t.Node.Kind
	if k.Cordoned {
		s.capacity.Add(t.Shape.Request, sign)
		return
	}
	for _, d := range t.Devices {
		if d.Number >= len(k.Devices(d.Resource)) || k.Empty[d.id] > 0 {
			continue
		}
		if share := t.Shape.Amount(d.Resource.Share.ID); share > 0 {
			s.capacity.addAt(d.Resource.Share.ID, sign*share)
		} else {
			s.capacity.addAt(d.Resource.ID, sign)
		}
	}
}

// occupyInFull counts all of the node's room anew, which serves for any task and node.
func (s *Store) occupyInFull(t *Task, sign int64, releasing bool) {
	n := t.Node
	s.countRoom(n, -1, releasing)
	n.Kind.addHolding(&n.Idle, t.Shape, t.Devices, -sign)
	n.Kind.derive(n.Idle)
	if t.Phase == Leaving {
		n.Kind.addHolding(&n.Releasing, t.Shape, t.Devices, sign)
	}
	if releasing {
		n.deriveReleasing()
	}
	s.countRoom(n, 1, releasing)
}

func chargeQuotas(t *Task, sign int64) {
	request, protected := t.Shape.Request, !t.Job.Preemptible
	for q := t.Job.Quota; q != nil; q = q.Parent {
		if t.Phase == Claimed {
			q.Claimed.Add(request, sign)
		} else {
			q.Used.Add(request, sign)
		}
		if protected {
			q.Protected.Add(request, sign)
		}
		if t.Phase == Leaving {
			q.Leaving.Add(request, sign)
			if protected {
				q.ProtectedLeaving.Add(request, sign)
			}
		}
	}
}

// enroll adds the task to the books that trials leave alone, or takes it out.
func (s *Store) enroll(t *Task, sign int64) {
	if t.Job != nil {
		t.Job.noteStored(t)
	}
	// A stand-in may outlast all of its job's tasks.
	s.enrollWatches(t, int(sign))
	if t.IsStandIn {
		return
	}
	if t.Phase != Finished {
		s.requested.Add(t.Shape.Request, sign)
		if t.Shape.Shared {
			s.countSharer(t.Shape, int(sign))
		}
	}
	j := t.Job
	if j == nil {
		return
	}
	if t.Provisional {
		j.provisional += int32(sign)
	}
	if t.Void {
		j.void += int32(sign)
	} else if !t.Surplus {
		j.Size += int(sign)
		t.Group.size += int32(sign)
	}
	if t.wanted() {
		t.Shape.Tasks += int(sign)
		s.Turnover++
		if !j.leftOut {
			s.addDemand(t, sign)
		}
	}
	if t.Phase == Running {
		s.enrollRunning(t, int(sign))
	}
}

func (s *Store) enrollRunning(t *Task, sign int) {
	t.Job.running += int32(sign)
	t.Job.newlyBound = t.Job.newlyBound || sign > 0
	if !t.Confirmed {
		t.Job.unconfirmed += int32(sign)
	}
	if t.Job.Preemptible {
		s.index(t, sign)
	}
}

// enter puts a task on all books, and withdraw takes it off. Between the two,
// anything about it or its job may change.
func (s *Store) enter(t *Task) {
	s.hold(t.Shape)
	s.count(t, 1)
	s.enroll(t, 1)
}

func (s *Store) withdraw(t *Task) {
	s.enroll(t, -1)
	s.count(t, -1)
	s.drop(t.Shape)
}

// commit moves a task for good between the phases before Finished.
func (s *Store) commit(t *Task, phase Phase, at Spot) {
	if t.Job != nil && t.Phase == Running {
		t.Job.intact = t.Job.intact && phase == Running
		s.enrollRunning(t, -1)
	}
	s.shift(t, phase, at)
	if t.Job == nil {
		return
	}
	t.Job.noteStored(t)
	if phase == Running {
		s.enrollRunning(t, 1)
	}
}
