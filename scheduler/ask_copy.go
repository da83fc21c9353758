package scheduler

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"go.uber.org/multierr"

	"github.com/berth/berth"
	"github.com/berth/berth/internal/store"
)

// Copy returns a scheduler that knows all that this one does, and shares nothing
// with it that changes. With the same plugins, its next cycle decides what this
// one's would. It does not repeat the binds and evictions that are under way.
//
// The copy has this scheduler's settings, except for its plugins and its logger,
// and then the options. So give it fresh plugins: the same again, or others to try
// another configuration. Each gets the state that its namesake would store, and the
// last value of each type that [Notify] gave that. Counters start at zero.
//
// Copy holds the lock only while it reads the state, and builds the copy afterwards.
func (s *Scheduler) Copy(opts ...Option) (*Scheduler, error) {
	snap, err := s.snapshot()
	if err != nil {
		return nil, err
	}
	c, err := New(slices.Concat(snap.settings, opts, []Option{WithStored(Stored{Seq: snap.seq, PluginStates: snap.states})})...)
	if err != nil {
		return nil, err
	}
	if err := c.load(snap); err != nil {
		return nil, err
	}
	return c, nil
}

// A snapshot is a scheduler's state at one moment.
type snapshot struct {
	settings []Option
	now      time.Time
	seq      uint64
	// restarting says that the scheduler has yet to run its first cycle after a restart.
	restarting bool
	nodes      []nodeSnapshot
	quotas     []berth.Quota
	jobs       []*jobSnapshot
	foreign    []store.ForeignTask
	states     map[string]PluginState
	notices    []notice
}

type nodeSnapshot struct {
	name string
	kind *store.Kind
}

type jobSnapshot struct {
	status Status
	// spec has no groups if the job is not set.
	spec berth.Job
	// pending are its named tasks that the status does not have.
	pending   []berth.Task
	unsettled store.Unsettled
}

func (s *Scheduler) snapshot() (*snapshot, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var describer store.Describer
	snap := &snapshot{
		settings: s.settings, now: s.store.Now, seq: s.store.Seq, restarting: s.store.Restarting(),
		foreign: describer.Foreign(s.store), notices: slices.Clone(s.notices),
		states: map[string]PluginState{nodeStateName: s.nodeState()},
	}
	for _, k := range s.states {
		var data []byte
		if failure := s.hooks.Call(k.plugin, func() { data = k.save() }); failure != nil {
			return nil, fmt.Errorf("plugin %q: %w", k.plugin.Name, failure.Err)
		}
		snap.states[k.plugin.Name] = newState(k.plugin.Name, k.version, slices.Clone(data))
	}
	for _, n := range s.store.Slots {
		if n.Kind.Present {
			snap.nodes = append(snap.nodes, nodeSnapshot{n.Name, n.Kind})
		}
	}
	for _, q := range s.store.Quotas() {
		if q.Declared && q != s.store.DefaultQuota {
			snap.quotas = append(snap.quotas, q.Spec)
		}
	}
	var w statusWriter
	for _, j := range s.store.Jobs() {
		job := &jobSnapshot{status: w.whole(j), unsettled: j.Unsettled()}
		if j.Presence == store.Set {
			job.spec, job.pending = describer.Job(j), pendingNamed(j)
		}
		snap.jobs = append(snap.jobs, job)
	}
	return snap, nil
}

func pendingNamed(j *store.Job) (tasks []berth.Task) {
	for t := range j.Tasks() {
		if t.Named && t.Phase == store.Pending {
			tasks = append(tasks, berth.Task{Job: j.Name, Group: t.Group.Name, ID: t.ID})
		}
	}
	return tasks
}

// load fills a new scheduler as a host would after a restart.
func (s *Scheduler) load(snap *snapshot) (err error) {
	s.store.Now = snap.now
	// Nodes come first, so that no task has its devices chosen anew.
	if err := s.loadCluster(snap); err != nil {
		return err
	}
	slices.SortFunc(snap.jobs, func(a, b *jobSnapshot) int {
		return cmp.Or(cmp.Compare(a.status.Order, b.status.Order), strings.Compare(a.status.Job, b.status.Job))
	})
	for _, job := range snap.jobs {
		j, err := s.restoreJob(&job.status)
		if err != nil {
			return err
		}
		j.RestoreUnsettled(job.unsettled)
		if snap.restarting {
			s.cycle.Restored(j)
		}
		s.cycle.Absorb()
	}
	err = s.change(func() error { return s.store.RestoreForeign(snap.foreign) })
	for _, job := range snap.jobs {
		err = multierr.Append(err, s.loadJob(job))
	}
	for _, n := range snap.notices {
		err = multierr.Append(err, n.repeat(s))
	}
	if !snap.restarting {
		s.store.Tidy()
	}
	s.warnings = nil
	return err
}

func (s *Scheduler) loadCluster(snap *snapshot) (err error) {
	specs := map[*store.Kind]berth.Node{}
	for _, n := range snap.nodes {
		spec, ok := specs[n.kind]
		if !ok {
			spec = n.kind.Spec()
			specs[n.kind] = spec
		}
		spec.Name = n.name
		err = multierr.Append(err, s.SetNode(spec))
	}
	for _, q := range snap.quotas {
		err = multierr.Append(err, s.SetQuota(q))
	}
	return err
}

func (s *Scheduler) loadJob(job *jobSnapshot) error {
	if len(job.spec.Groups) == 0 {
		return nil
	}
	err := s.change(func() error { return s.setJob(&job.spec) })
	for _, t := range job.pending {
		err = multierr.Append(err, s.SetTask(t))
	}
	return err
}

// settingsOf returns the options that a copy inherits.
func settingsOf(from options) []Option {
	from.plugins, from.logger, from.stored = nil, nil, Stored{}
	// The evicting actions are worked out from the list of all.
	from.Evicting = nil
	return []Option{func(o *options) { *o = from }}
}
