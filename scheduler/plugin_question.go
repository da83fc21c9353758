package scheduler

import (
	"iter"
	"time"

	"github.com/berth/berth/cache"
	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/hook"
)

// A Request is the tasks that a job asks to start: what is missing from its
// minimum, or one extra. While it is judged, the job's own claims are lifted,
// and its victims are leaving.
type Request struct{ request *hook.Request }

// Job returns the job that asks.
func (r Request) Job() cache.Job { return jobView(r.request.Job) }

// Len returns the number of tasks.
func (r Request) Len() int { return len(r.request.Tasks) }

// Tasks returns the tasks, in the order in which they are placed.
func (r Request) Tasks() []cache.Task { return convert(r.request.Tasks, taskView) }

// Amounts yields each resource that the tasks request, by name, with their total.
func (r Request) Amounts() iter.Seq2[cache.Resource, int64] {
	return func(yield func(cache.Resource, int64) bool) {
		for resource, amount := range store.WholeAmounts(r.request.Total) {
			if !yield(cache.Resource(store.RefTo(resource)), amount) {
				return
			}
		}
	}
}

// Amount returns the tasks' total of one resource. On a handle from [cache.Resource.Exact], shares are not rounded up.
func (r Request) Amount(resource cache.Resource) int64 {
	if p := store.Ref[store.Resource](resource).Get(); p != nil {
		return p.Among(r.request.Total)
	}
	return 0
}

// Extra reports whether the job already has its minimum.
func (r Request) Extra() bool { return r.request.Extra }

// Later reports whether the tasks would start only once the leaving ones are
// gone, so that what those hold may be counted as free.
func (r Request) Later() bool { return r.request.View == store.Later }

// Displaces reports whether the job would take room from others, by evicting them or by outranking their claims.
func (r Request) Displaces() bool { return r.request.Displaces }

// Victims returns the tasks that would be evicted, so far.
func (r Request) Victims() []cache.Task { return convert(r.request.Evicted(), taskView) }

// Outranked returns the jobs whose claims it would take.
func (r Request) Outranked() (jobs []cache.Job) {
	for _, j := range r.request.Lifted {
		if j.Claims[0].Phase != store.Claimed {
			jobs = append(jobs, jobView(j))
		}
	}
	return jobs
}

// Freed returns what victims and outranked claims give up inside the job's own quota.
func (r Request) Freed(resource cache.Resource) int64 {
	p := store.Ref[store.Resource](resource).Get()
	if p == nil || !r.request.Displaces {
		return 0
	}
	q := r.request.Job.Quota
	return p.In(r.request.Before) - (p.In(q.Used) - p.In(q.Leaving) + p.In(q.Claimed))
}

// A Candidate is a task on a node that has room for it.
type Candidate struct {
	Task cache.Task
	Node cache.Node
	// State is the node's room as this task finds it.
	State cache.NodeState
	// Later says that the task would start only once the leaving ones are gone.
	Later bool
}

func candidateView(c hook.Candidate) Candidate {
	return Candidate{taskView(c.Task), nodeView(c.Node), cache.NodeState(c.State), c.View == store.Later}
}

// An Assignment is a task with the node chosen for it.
type Assignment struct {
	Task cache.Task
	Node cache.Node
}

func assignmentView(a hook.Assignment) Assignment {
	return Assignment{taskView(a.Task), nodeView(a.Node)}
}

// A Victim is a running task that an action would evict.
type Victim struct {
	Task   cache.Task
	Action Action
	// For is the job that would get the room. For [Release] it is the task's own job.
	For cache.Job
}

// A VictimSet is the tasks that would be evicted together. In the session they
// are already leaving, and the job's own tasks may or may not be placed.
type VictimSet struct {
	Tasks  []cache.Task
	Action Action
	// Request is what they would make room for. For [Release] it has no tasks.
	Request Request
	// Pool is the name of the [Pool] that they came from, or empty.
	Pool string
}

// ActionOf returns the action that takes one of the set's tasks. It differs from
// Action only in a set of [Preempt] and [Reclaim] together, whose Action is Reclaim.
func (s VictimSet) ActionOf(t cache.Task) Action {
	if of := s.Request.request.ActionOf; of != nil {
		return Action(of(taskOf(t)))
	}
	return s.Action
}

// A Scope is nodes on which all of a request's tasks could go.
type Scope struct {
	// Name appears in explanations.
	Name  string
	Nodes []cache.Node
}

// A Device is one that has room for a task's share, on the node that has been chosen for it.
type Device struct {
	Shape    cache.Shape
	Node     cache.NodeState
	Resource cache.Resource
	Index    int
}

// A Pool is one pass of a search for victims. It can only narrow what the action may take.
type Pool struct {
	// Name is handed to victim set filters.
	Name string
	// Quotas, unless nil, are the only quotas whose own tasks are in the pool.
	Quotas []cache.Quota
	// Admits, unless nil, says whether a task is in the pool. It is asked at any
	// point of the search, so it must not depend on the trial in progress.
	Admits func(cache.Task) bool
	// MayTake, unless nil, says whether a unit may go now: one extra, or all that runs of a
	// gang. In the session the earlier victims are leaving, and the unit is not yet. Fewer
	// earlier victims from the pool must never turn a yes into a no, and it must judge
	// a unit by its quota and its shapes.
	MayTake func(unit []cache.Task) bool
	// Widens promises that the pool holds every set of victims of this plugin's pools before it.
	Widens bool
	// Limit says why the pool is no larger, and so what could make it grow. It
	// is part of the job's explanation if no plan is found. [Allow] promises that
	// the pool leaves out nothing that it could ever hold.
	Limit Verdict
}

// A RequeueOpinion is one plugin's answer to whether a job may give way. The zero value has none.
type RequeueOpinion struct {
	// Nominate puts the job forward.
	Nominate bool
	// Due is when a nominee should have ended. The earliest, which has overrun most, goes first.
	Due time.Time
	// Delay is how long after a requeue [cache.Job.RequeueNotBefore] lies.
	Delay time.Duration
	// Skip, unless empty, is a reason for not nominating, which is counted.
	Skip string
	// Until is when the opinion changes by itself, and the hook is asked again.
	Until time.Time
}

// A RequeueCandidate is a job that at least one plugin has nominated.
type RequeueCandidate struct {
	Job cache.Job
	// Overrun and Delay are the largest of those that its plugins gave.
	Overrun, Delay time.Duration
	// Plugins are those that nominated it, in the scheduler's order.
	Plugins []string
}
