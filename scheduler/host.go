package scheduler

import (
	"fmt"
	"log/slog"
	"sync"
	"time"

	"go.uber.org/multierr"

	"github.com/berth/berth"
	"github.com/berth/berth/cache"
	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/cycle"
	"github.com/berth/berth/scheduler/internal/hook"
	"github.com/berth/berth/scheduler/internal/tally"
)

// A Scheduler knows one cluster, and plans for it. It is safe for concurrent use.
//
// Every Set method is an idempotent upsert, so a watch stream can be replayed
// into it. It keeps none of the caller's maps or slices. Bad input gets an error
// that matches [berth.ErrInvalid] and lists every fault, and changes nothing.
// Removing what is not there does nothing.
type Scheduler struct {
	mu           sync.Mutex
	store        *store.Store
	hooks        *hook.Set
	cycle        *cycle.Cycle
	session      *Session
	tally        tally.Table
	logger       *slog.Logger
	claimTimeout time.Duration
	budget       int
	// settings give a copy this scheduler's configuration.
	settings []Option

	parser    parser
	receivers []receiver
	notices   []notice
	notes     []hook.Fn[func(*Session, cache.Job) (Reason, bool)]
	states    []*keptState

	// warnings wait for the next plan. warned has those that each job has already had.
	warnings []Warning
	warned   map[string][]Warning
	// unparsed are the jobs that a parse hook failed on, kept to be set again after their backoff.
	unparsed map[string]*berth.Job
	// savedAt is the store's revision when plugin states were last saved, and saveAgainAt the end of the backoff if that failed.
	savedAt     uint64
	saveAgainAt time.Time

	// savedNodes is the nodes' failures as last saved, at the version nodesSavedAt.
	// nodesUnchecked says that some may be of nodes that the host has not set again.
	savedNodes     string
	nodesSavedAt   uint64
	nodesUnchecked bool
	// strayParts are stored parts that belong to no status, which the next plan removes.
	strayParts    []string
	wholeStatuses bool

	loop loop
}

// New returns a scheduler with an empty cluster. With no plugins, tasks go to the
// first node by name that has room, and quotas are not enforced.
func New(opts ...Option) (*Scheduler, error) {
	o, err := gather(opts)
	if err != nil {
		return nil, err
	}
	s := &Scheduler{
		store: store.New(), hooks: &hook.Set{}, logger: o.logger, claimTimeout: o.ClaimTimeout, budget: o.Budget,
		warned: map[string][]Warning{}, unparsed: map[string]*berth.Job{},
	}
	s.loop.poke = make(chan struct{}, 1)
	s.store.ClaimTimeout, s.wholeStatuses = o.ClaimTimeout, o.wholeStatuses
	s.settings = settingsOf(o)
	s.cycle = cycle.New(s.store, s.hooks, &s.tally, o.Config, s.hookFailed)
	s.session = new(Session(store.RefTo(s.cycle)))
	for _, p := range o.plugins {
		err = multierr.Append(err, s.register(p))
	}
	if err == nil {
		err = s.restore(o.stored)
	}
	if err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Scheduler) register(p Plugin) (err error) {
	if p.Name() == nodeStateName {
		return &berth.Fault{Place: fmt.Sprintf("plugin %q", p.Name()), Cause: "the scheduler keeps its own state under that name"}
	}
	owner := &hook.Plugin{Name: p.Name(), Value: p, ID: len(s.hooks.Plugins) + 1}
	s.hooks.Plugins = append(s.hooks.Plugins, owner)
	r := &Registry{scheduler: s, session: s.session, hooks: s.hooks, plugin: owner}
	if failure := s.hooks.Call(owner, func() { err = p.Register(r) }); failure != nil {
		err = failure.Err
	}
	*r = Registry{session: r.session, plugin: owner}
	if err != nil {
		return fmt.Errorf("plugin %q: %w", owner.Name, err)
	}
	return nil
}

// change runs a change of the store under the lock, and lets the rest of the scheduler catch up.
func (s *Scheduler) change(apply func() error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	before := s.store.Revision
	err := apply()
	s.cycle.Absorb()
	if s.loop.running && s.store.Revision != before {
		s.loop.wake()
	}
	return err
}

func (s *Scheduler) remove(apply func()) {
	_ = s.change(func() error {
		apply()
		return nil
	})
}

// SetNode adds or replaces a node.
func (s *Scheduler) SetNode(node berth.Node) error {
	if err := node.Validate(); err != nil {
		return err
	}
	return s.change(func() error { return s.store.SetNode(&node) })
}

// RemoveNode removes a node, and the claims on it. Its tasks stay placed until
// the host reports them gone, since a node may come back with them.
func (s *Scheduler) RemoveNode(name string) { s.remove(func() { s.store.RemoveNode(name) }) }

// SetQuota adds, changes or moves a quota, under running jobs too.
func (s *Scheduler) SetQuota(quota berth.Quota) error {
	return s.change(func() error {
		if err := quota.Validate(); err != nil {
			return multierr.Append(err, s.store.CheckQuota(quota))
		}
		return s.store.SetQuota(quota)
	})
}

// RemoveQuota removes a quota. Its running jobs run on, and its waiting ones now name an unknown quota.
func (s *Scheduler) RemoveQuota(name string) { s.remove(func() { s.store.RemoveQuota(name) }) }

// SetTask adds or updates a named task of a job that has been set, or a foreign task.
func (s *Scheduler) SetTask(task berth.Task) error {
	if err := task.Validate(); err != nil {
		return err
	}
	return s.change(func() error { return s.store.SetTask(&task) })
}

// RemoveTask says that a named task is gone, and frees its room at once. An empty
// job means a foreign task. A finished task goes on counting toward its gang's minimum.
func (s *Scheduler) RemoveTask(job, id string) {
	s.remove(func() { s.store.RemoveTask(jobOfPart(job), id) })
}

// View calls fn with a session under the lock, to read the cluster. fn must not call the scheduler.
func (s *Scheduler) View(fn func(*Session)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cycle.Dry(func() { fn(s.session) })
}

// Verify works out the scheduler's sums and indexes again, and returns those that are
// wrong. An error is a fault of Berth. It is for tests, and reads the whole cluster.
func (s *Scheduler) Verify() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.store.Verify()
}
