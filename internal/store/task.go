package store

import "time"

// A Phase is where a task is in its life.
type Phase uint8

// The phases. Running, Leaving and Stuck hold room.
const (
	Pending Phase = iota
	Claimed
	Running
	Leaving
	// Stuck has been leaving for so long that nobody counts on its room any more.
	Stuck
	Finished
	phases
)

// Holds reports whether a task in the phase holds room on a node.
func (p Phase) Holds() bool { return p >= Running && p <= Stuck }

// A Task is one task of a job, or a foreign one.
type Task struct {
	ID string
	// Job and Group are nil for a foreign task.
	Job   *Job
	Group *Group
	// Shape is the group's, unless the task was placed when the group asked for something else.
	Shape *Shape
	// Node is where the task is placed or claimed, trials included.
	Node *Node
	// Nominated is the node of its committed claim, which a trial does not change.
	Nominated *Node
	Record

	onNode, inTier int32
}

// Record is what a restart must know of a task, besides its node and request.
type Record struct {
	// Token is the number of the bind or the claim, and Since its time.
	Token uint64
	Since time.Time
	// Exit is set while the task is leaving.
	Exit *Exit
	// Shield keeps the task from being a victim after an eviction has failed.
	Shield *Backoff
	Phase  Phase
	// Confirmed says that the host has carried out the bind.
	Confirmed bool
	// Named says that the host added the task, so it is gone once it exits.
	Named bool
	// Retired says that the job no longer wants the task, which is leaving.
	Retired bool
}

// An Exit is a task's departure.
type Exit struct {
	Token uint64
	// Since is zero until a cycle has seen the departure.
	Since time.Time
	// Action is empty if the task is not leaving because Berth evicted it.
	Action, For string
	// Confirmed says that the host has begun to carry out the eviction.
	Confirmed bool
}

// A Backoff is the wait after a failure.
type Backoff struct {
	Failures int
	// Until is zero until a cycle has seen the failure.
	Until time.Time
}

const (
	firstBackoff = time.Second
	maxFailures  = 1 << 20
)

// LongestBackoff is where the doubling stops.
const LongestBackoff = 10 * time.Second

func failedAgain(b *Backoff) *Backoff {
	if b == nil {
		return &Backoff{Failures: 1}
	}
	return &Backoff{Failures: min(b.Failures+1, maxFailures)}
}

func (b *Backoff) stamp(now time.Time) {
	if b != nil && b.Until.IsZero() {
		b.Until = now.Add(backoffAfter(b.Failures))
	}
}

func backoffAfter(failures int) time.Duration {
	return min(firstBackoff<<min(failures-1, 8), LongestBackoff)
}

// Outlasts reports whether the backoffs before this one have just added up to another whole period.
func (b *Backoff) Outlasts(period time.Duration) bool {
	if b.Failures >= maxFailures {
		return true
	}
	var before, last time.Duration
	for n := 1; n < b.Failures; n++ {
		if before, last = before+last, backoffAfter(n); last == LongestBackoff {
			before += last * time.Duration(b.Failures-1-n)
			break
		}
	}
	return (before+last)/period > before/period
}

// Holds reports whether the backoff, which may be nil, is still in force.
func (b *Backoff) Holds(now time.Time) bool {
	return b != nil && (b.Until.IsZero() || now.Before(b.Until))
}

// shift is the one step by which a task changes phase or node, in a trial or for good.
func (s *Store) shift(t *Task, phase Phase, n *Node) {
	s.count(t, -1)
	t.Phase, t.Node = phase, n
	s.count(t, 1)
}

// count adds the task, as it is, to its job, node and quotas, or takes it out.
func (s *Store) count(t *Task, sign int64) {
	if j := t.Job; j != nil {
		j.In[t.Phase] += int32(sign)
		if t.Node != nil {
			chargeQuotas(t, sign)
		}
	}
	n, request := t.Node, t.Shape.Request
	if n == nil {
		return
	}
	s.touch(n)
	list := &n.Tasks
	if t.Phase == Claimed {
		list = &n.Claims
		n.Claimed.Add(request, sign)
		s.Claimed.Add(request, sign)
	} else {
		s.occupy(n, request, sign, t.Phase == Leaving)
	}
	if sign > 0 {
		t.onNode = int32(len(*list))
		*list = append(*list, t)
	} else {
		cut(list, t.onNode).onNode = t.onNode
	}
}

func (s *Store) occupy(n *Node, request []Amount, sign int64, leaving bool) {
	releasing := leaving || n.Leavers > 0
	if leaving {
		n.Leavers += int32(sign)
		s.Leavers += int(sign)
	}
	for i := range request {
		id, value := request[i].ID, sign*request[i].Value
		idle, gain := n.Idle.At(id), n.gain(id)
		if n.Idle.addAt(id, -value); leaving {
			n.Releasing.addAt(id, value)
		}
		if !n.Kind.Present {
			continue
		}
		s.Used.addAt(id, value)
		if s.Spare.addAt(id, max(idle-value, 0)-max(idle, 0)); releasing {
			s.Releasing.addAt(id, n.gain(id)-gain)
		}
	}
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
	if t.Phase != Finished {
		s.requested.Add(t.Shape.Request, sign)
	}
	j := t.Job
	if j == nil {
		return
	}
	if !t.Retired {
		j.Size += int(sign)
		if t.Phase != Finished {
			j.Quota.Demand.Add(t.Shape.Request, sign)
		}
	}
	if t.Phase == Running && j.Preemptible {
		s.index(t, int(sign))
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
func (s *Store) commit(t *Task, phase Phase, n *Node) {
	indexed := t.Job != nil && t.Job.Preemptible
	if t.Job != nil && t.Phase == Running && phase != Running {
		t.Job.intact = false
	}
	if indexed && t.Phase == Running {
		s.index(t, -1)
	}
	s.shift(t, phase, n)
	if indexed && phase == Running {
		s.index(t, 1)
	}
}

// Index returns the place of a job's task in its group.
func (t *Task) Index() int {
	if t.Group.Tasks[0] == t {
		return 0
	}
	i, _ := t.Group.find(t.ID)
	return i
}

// Grace returns how long the task has declared that it takes to stop.
func (t *Task) Grace() time.Duration {
	if t.Group == nil {
		return 0
	}
	return t.Group.grace
}
