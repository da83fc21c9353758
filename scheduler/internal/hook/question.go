package hook

import (
	"slices"
	"time"

	"github.com/berth/berth/cache"
	"github.com/berth/berth/internal/store"
)

// A Refusal is a hook's no. Package scheduler documents the fields.
type Refusal struct {
	Code, Message, Quota, Resource string
	Requested, Used, Limit         int64
	Until                          time.Time
	// Thousandths has the three numbers exactly, if one of them is not whole.
	Thousandths Thousandths
	// Sleeps has a bit for each kind of event that cannot change the refusal.
	Sleeps uint32
	// Key, unless zero, is what the plugin wakes the refusal by.
	Key                 uint64
	ForClass, Incurable bool
	// InQuota says that only Quota's subtree matters. Quota may be "", the default one.
	InQuota bool
	// Culprits, if there are any, are the only tasks whose leaving could end a node filter's refusal.
	Culprits []*store.Task
	Err      error
}

// Thousandths are the numbers of a limit, in thousandths of a device.
type Thousandths struct{ Requested, Used, Limit int64 }

// A Request is what a job asks to start.
type Request struct {
	Store *store.Store
	Job   *store.Job
	Tasks []*store.Task
	// Total is the sum of what the tasks request, by resource name.
	Total []store.Amount
	// Victims are the tasks that would be evicted for it, and perhaps some that have been spared since.
	Victims []*store.Task
	// ActionOf, unless nil, returns the action that takes one of the victims, where they are of several.
	ActionOf func(*store.Task) string
	// Lifted are the jobs whose claims it would take, and perhaps some that have got them back since.
	Lifted []*store.Job
	// Before is what the job's quota had committed to other jobs before any trial.
	Before store.Vector
	View   store.View
	// Extra says that the job already has its minimum, and Displaces that room would be taken from others.
	Extra, Displaces bool
}

// Evicted returns the victims that have not been spared. The caller must not change the list.
func (r *Request) Evicted() []*store.Task {
	spared := func(t *store.Task) bool { return t.Phase != store.Leaving }
	if !slices.ContainsFunc(r.Victims, spared) {
		return r.Victims
	}
	return slices.DeleteFunc(slices.Clone(r.Victims), spared)
}

// A Candidate is a task on a node where it has room.
type Candidate struct {
	Task  *store.Task
	Node  *store.Node
	State store.State
	View  store.View
}

// A Device is one that has room for a shape's share, on the node that has been chosen.
type Device struct {
	Shape    *store.Shape
	State    store.State
	Resource *store.Resource
	Index    int
}

// An Assignment is a task with the node chosen for it.
type Assignment struct {
	Task *store.Task
	Node *store.Node
	// Devices are those that it takes there, if they have been chosen.
	Devices store.Devices
}

// Spot returns where the task goes.
func (a Assignment) Spot() store.Spot { return store.Spot{Node: a.Node, Devices: a.Devices} }

// A NodeSet is nodes that a plugin offers for all of a request's tasks.
type NodeSet struct {
	Name  string
	Nodes []*store.Node
}

// A Threat is one task that an action would evict for a job. That is the task's own job if the room is for nobody.
type Threat struct {
	Victim *store.Task
	For    *store.Job
	Action string
}

// A Pool is one pass of a victim search.
type Pool struct {
	Plugin *Plugin
	Name   string
	// Quotas, unless nil, are the only ones whose own tasks are in the pool.
	Quotas []*store.Quota
	Admits func(cache.Task) bool
	// MayTake, unless nil, says whether some running tasks of one job may go together, after the victims so far.
	MayTake func([]cache.Task) bool
	// Widens says that the pool holds every set of its plugin's pools before it.
	Widens bool
	// Limit says why the pool is no larger.
	Limit *Refusal
}

// An Opinion is one plugin's answer to whether a job may be requeued.
type Opinion struct {
	Nominate bool
	Due      time.Time
	Delay    time.Duration
	Skip     string
	Until    time.Time
}
