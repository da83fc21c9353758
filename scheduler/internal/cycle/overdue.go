package cycle

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/internal/timeline"
	"github.com/berth/berth/scheduler/internal/evict"
	"github.com/berth/berth/scheduler/internal/hook"
	"github.com/berth/berth/scheduler/internal/wake"
)

// An OverdueJob is one that may be requeued, with its plugins' opinions merged.
type OverdueJob struct {
	Job     *store.Job
	Due     time.Time
	Delay   time.Duration
	Plugins []string
}

// overdue keeps the plugins' opinions of which jobs may be requeued. Invariant: they
// are asked about a job again whenever it is settled, and when one of its opinions ends.
type overdue struct {
	*shared
	parked *wake.Index

	// opinions has one for each hook, for the jobs of which any hook has one.
	opinions    map[*store.Job][]hook.Opinion
	opinionsEnd timeline.Timeline[*store.Job]
	// due has the jobs that are put forward, running and preemptible.
	due   map[*store.Job]time.Time
	fresh []hook.Opinion
}

func (o *overdue) askAll() {
	if len(o.Hooks.Nominators) == 0 {
		return
	}
	for _, j := range slices.SortedFunc(maps.Values(o.Store.Jobs()), store.CompareJobs) {
		if !j.Book.Unsettled {
			o.ask(j)
		}
	}
}

// askAllOf is askAll, if the plugin has opinions.
func (o *overdue) askAllOf(plugin string) {
	if slices.ContainsFunc(o.Hooks.Nominators, func(h hook.Fn[func(*store.Job) hook.Opinion]) bool { return h.Plugin.Name == plugin }) {
		o.askAll()
	}
}

func (o *overdue) ask(j *store.Job) {
	if len(o.Hooks.Nominators) == 0 {
		return
	}
	old, some := o.opinions[j], false
	if o.fresh == nil {
		o.fresh = make([]hook.Opinion, len(o.Hooks.Nominators))
	}
	for i, h := range o.Hooks.Nominators {
		opinion := &o.fresh[i]
		*opinion = hook.Opinion{}
		if j.Presence == store.Set && !o.call(h.Plugin, j, func() { *opinion = h.Call(j) }) {
			opinion.Until = o.Store.Now.Add(store.BriefBackoff)
		}
		if old == nil || old[i].Nominate != opinion.Nominate || old[i].Skip != opinion.Skip {
			o.count(h.Plugin, opinion)
		}
		some = some || *opinion != hook.Opinion{}
	}
	if some || old != nil {
		o.record(j, some)
		o.list(j)
	}
}

func (o *overdue) count(p *hook.Plugin, opinion *hook.Opinion) {
	switch {
	case opinion.Nominate:
		o.tally.Counter("requeue_nominations_total", "plugin", p.Name).Add(1)
	case opinion.Skip != "":
		o.tally.Counter("requeue_nomination_skipped_total", "plugin", p.Name, "reason", opinion.Skip).Add(1)
	}
}

// record keeps the fresh opinions of a job, if there are some.
func (o *overdue) record(j *store.Job, some bool) {
	var end time.Time
	for _, opinion := range o.fresh {
		if opinion.Until.After(o.Store.Now) {
			end = timeline.Earliest(end, opinion.Until.UTC())
		}
	}
	o.opinionsEnd.Set(j, end)
	if !some {
		delete(o.opinions, j)
		return
	}
	if o.opinions == nil {
		o.opinions, o.due = map[*store.Job][]hook.Opinion{}, map[*store.Job]time.Time{}
	}
	o.opinions[j] = append(o.opinions[j][:0], o.fresh...)
}

// list adds a job to those that are due or takes it out, and wakes the jobs that this concerns.
func (o *overdue) list(j *store.Job) {
	was, listed := o.due[j]
	now := o.merged(j)
	if len(now.Plugins) == 0 || !j.Preemptible || j.In[store.Running] == 0 {
		delete(o.due, j)
		if len(o.opinions) == 0 {
			// A map keeps its size for ever.
			o.opinions, o.due = nil, nil
		}
		if listed {
			o.parked.Wake(wake.Anything)
		}
		return
	}
	o.due[j] = now.Due
	if listed && was.Equal(now.Due) || !o.does(evict.Requeue) {
		return
	}
	o.parked.Wake(wake.Anything)
	o.parked.WakeForVictims(j.Quota, func(waiting *store.Job) bool {
		return waiting.Priority > j.Priority || o.config.EqualPriority && waiting.Priority == j.Priority
	})
}

func (o *overdue) merged(j *store.Job) OverdueJob {
	m := OverdueJob{Job: j}
	for i, opinion := range o.opinions[j] {
		if !opinion.Nominate {
			continue
		}
		if len(m.Plugins) == 0 || opinion.Due.Before(m.Due) {
			m.Due = opinion.Due
		}
		m.Delay = max(m.Delay, opinion.Delay)
		m.Plugins = append(m.Plugins, o.Hooks.Nominators[i].Plugin.Name)
	}
	m.Plugins = slices.Compact(m.Plugins)
	return m
}

// Overdue returns the jobs that may be requeued, the one that has overrun most first.
func (c *Cycle) Overdue() []OverdueJob {
	list := make([]OverdueJob, 0, len(c.overdue.due))
	for j := range c.overdue.due {
		list = append(list, c.overdue.merged(j))
	}
	slices.SortFunc(list, func(a, b OverdueJob) int { return cmp.Or(a.Due.Compare(b.Due), store.CompareJobs(b.Job, a.Job)) })
	return list
}
