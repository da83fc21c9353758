// Package hook holds what plugins have registered, combines their answers, and
// keeps a trace of who refused.
package hook

import (
	"fmt"
	"slices"
	"time"

	"github.com/berth/berth/cache"
	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/tally"
)

// A Plugin is the owner of some hooks.
type Plugin struct {
	Name string
	// ID is the plugin's position in [Set.Plugins], counted from one.
	ID int
	// Busy says that one of its hooks is asking a what-if, in which it has no say.
	Busy bool
	// Hints say whether an event could change a refusal of a job.
	Hints []func(*store.Job, *Refusal, *store.Event) bool
	// Results count the hints that said sleep, said wake, and failed.
	Results [3]*tally.Counter
}

// Fn is one registered hook.
type Fn[F any] struct {
	Plugin *Plugin
	Call   F
}

// Set is all the hooks of one scheduler. Package scheduler documents each.
type Set struct {
	Plugins []*Plugin

	CachedFilters   []Fn[func(cache.Shape) func(cache.NodeState) *Refusal]
	CachedScorers   []Fn[func(cache.Shape) func(cache.NodeState) float64]
	Filters         []Fn[func(Candidate) *Refusal]
	Scorers         []Fn[func(Candidate) float64]
	Preferences     []Fn[func(*store.Task) *store.Node]
	PlacementChecks []Fn[func(*Request, []Assignment) *Refusal]
	PreEnqueues     []Fn[func(*store.Job) *Refusal]
	Admissions      []Fn[func(*Request) *Refusal]
	JobOrders       []Fn[func(a, b cache.Job) int]
	LaneOrders      []Fn[func(*Request) int]
	Pools           []Fn[func(*Request, string) ([]Pool, *Refusal)]
	VictimFilters   []Fn[func(Threat) *Refusal]
	SetFilters      []Fn[func(*Request, string, string) *Refusal]
	VictimOrders    []Fn[func(a, b cache.Task) int]
	Nominators      []Fn[func(*store.Job) Opinion]
	Listeners       []Fn[func(*store.Event)]
	Rechecks        []Fn[func()]

	// Trace is the record of the attempt in progress.
	Trace *Trace
	// Inside is the ID of the plugin whose hook is running, or zero.
	Inside int
}

// A Refusal is a hook's no. Package scheduler documents the fields.
type Refusal struct {
	Code, Message, Quota, Resource string
	Requested, Used, Limit         int64
	Until                          time.Time
	// Sleeps has a bit for each kind of event that cannot change the refusal.
	Sleeps              uint32
	ForClass, Incurable bool
	// InQuota says that only Quota's subtree matters. Quota may be "", the default one.
	InQuota bool
	Err     error
}

// A Request is what a job asks to start.
type Request struct {
	Store *store.Store
	Job   *store.Job
	Tasks []*store.Task
	// Total is the sum of what the tasks request, by resource name.
	Total []store.Amount
	// Victims are the tasks that would be evicted for it, and perhaps some that have been spared since.
	Victims []*store.Task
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

// An Assignment is a task with the node chosen for it.
type Assignment struct {
	Task *store.Task
	Node *store.Node
}

// A Threat is one task that an action would evict for a job, which is nil for a release.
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

// A Failure is a hook's error or panic.
type Failure struct {
	Plugin *Plugin
	Err    error
}

// Guard runs work, and returns the failure of a hook that it called, if any. A
// panic outside every hook is a fault of Berth's own, and is not hidden.
func (s *Set) Guard(work func()) (failure *Failure) {
	outer := s.Inside
	s.Inside = 0
	defer func() {
		if s.Inside != 0 {
			failure = &Failure{s.Plugins[s.Inside-1], asError(recover())}
		}
		s.Inside = outer
	}()
	work()
	return nil
}

// Call runs one hook of a plugin under [Set.Guard].
func (s *Set) Call(p *Plugin, hook func()) *Failure {
	return s.Guard(func() {
		s.Inside = p.ID
		hook()
		s.Inside = 0
	})
}

type abort struct{ err error }

// Abort ends the running hook, and the work that called it, with an error.
func Abort(err error) { panic(abort{err}) }

func asError(panicked any) error {
	if a, ok := panicked.(abort); ok {
		return a.err
	}
	return fmt.Errorf("panic: %v", panicked)
}
