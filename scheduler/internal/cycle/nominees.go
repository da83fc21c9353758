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
)

// A Nominee is a job that may be requeued, with its plugins' nominations merged.
type Nominee struct {
	Job     *store.Job
	Due     time.Time
	Delay   time.Duration
	Plugins []string
}

// nominations keeps the nomination hooks' opinions. Invariant: a job is asked
// about again whenever it is settled, and when one of its opinions runs out.
type nominations struct {
	// opinions has one for each hook, for the jobs of which any hook has one.
	opinions map[*store.Job][]hook.Opinion
	// due has the jobs that are nominated, running and preemptible.
	due    map[*store.Job]time.Time
	reasks timeline.Timeline[*store.Job]
	asked  []hook.Opinion
}

func (c *Cycle) reaskAll() {
	if len(c.Hooks.Nominators) > 0 {
		for _, j := range slices.SortedFunc(maps.Values(c.Store.Jobs()), store.CompareJobs) {
			if !j.Book.Unsettled {
				c.reask(j)
			}
		}
	}
}

func (c *Cycle) reaskFor(plugin string) {
	if slices.ContainsFunc(c.Hooks.Nominators, func(h hook.Fn[func(*store.Job) hook.Opinion]) bool { return h.Plugin.Name == plugin }) {
		c.reaskAll()
	}
}

func (c *Cycle) reask(j *store.Job) {
	if len(c.Hooks.Nominators) == 0 {
		return
	}
	old, some := c.opinions[j], false
	c.asked = c.asked[:0]
	for i, h := range c.Hooks.Nominators {
		var o hook.Opinion
		if j.Presence == store.Set {
			if f := c.Hooks.Call(h.Plugin, func() { o = h.Call(j) }); f != nil {
				c.failed(j, f)
				o.Until = c.Store.Now.Add(store.LongestBackoff)
			}
		}
		if o.Nominate || o.Skip != "" {
			c.count(h.Plugin, o, old, i)
		}
		c.asked, some = append(c.asked, o), some || o != hook.Opinion{}
	}
	if some || old != nil {
		c.record(j, some)
	}
}

// count counts an opinion, unless the hook gave the same one before.
func (c *Cycle) count(p *hook.Plugin, o hook.Opinion, old []hook.Opinion, i int) {
	switch {
	case old != nil && old[i].Nominate == o.Nominate && old[i].Skip == o.Skip:
	case o.Nominate:
		c.tally.Counter("requeue_nominations_total", "plugin", p.Name).Add(1)
	default:
		c.tally.Counter("requeue_nomination_skipped_total", "plugin", p.Name, "reason", o.Skip).Add(1)
	}
}

func (c *Cycle) record(j *store.Job, some bool) {
	if c.opinions == nil {
		c.opinions, c.due = map[*store.Job][]hook.Opinion{}, map[*store.Job]time.Time{}
	}
	var until time.Time
	for _, o := range c.asked {
		if o.Until.After(c.Store.Now) {
			until = timeline.Earliest(until, o.Until.UTC())
		}
	}
	c.reasks.Set(j, until)
	if c.opinions[j] = append(c.opinions[j][:0], c.asked...); !some {
		delete(c.opinions, j)
	}
	was, nominated := c.due[j]
	n := c.nominee(j)
	if len(n.Plugins) == 0 || !j.Preemptible || j.In[store.Running] == 0 {
		if delete(c.due, j); len(c.opinions) == 0 {
			// A map keeps its size for ever.
			c.opinions, c.due = nil, nil
		}
		if nominated {
			c.wakeBag(c.need(hook.Anything))
		}
		return
	}
	if c.due[j] = n.Due; (!nominated || !was.Equal(n.Due)) && c.does(evict.Requeue) {
		c.wakeBag(c.need(hook.Anything))
		c.wakeForVictims(j.Quota, func(m *member) bool {
			waiting := m.watch.class.First()
			return waiting.Priority > j.Priority || c.config.EqualPriority && waiting.Priority == j.Priority
		})
	}
}

func (c *Cycle) nominee(j *store.Job) Nominee {
	n := Nominee{Job: j}
	for i, o := range c.opinions[j] {
		if !o.Nominate {
			continue
		}
		if len(n.Plugins) == 0 || o.Due.Before(n.Due) {
			n.Due = o.Due
		}
		n.Delay = max(n.Delay, o.Delay)
		n.Plugins = append(n.Plugins, c.Hooks.Nominators[i].Plugin.Name)
	}
	n.Plugins = slices.Compact(n.Plugins)
	return n
}

// Nominees returns the jobs that may be requeued, the one that has overrun most first.
func (c *Cycle) Nominees() []Nominee {
	list := make([]Nominee, 0, len(c.due))
	for j := range c.due {
		list = append(list, c.nominee(j))
	}
	slices.SortFunc(list, func(a, b Nominee) int { return cmp.Or(a.Due.Compare(b.Due), store.CompareJobs(b.Job, a.Job)) })
	return list
}
