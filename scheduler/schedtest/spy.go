package schedtest

import (
	"encoding/binary"
	"slices"
	"strings"
	"time"

	"github.com/berth/berth/cache"
	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler"
	"github.com/berth/berth/scheduler/internal/cycle"
	"github.com/berth/berth/scheduler/internal/hook"
)

// inside returns a scheduler's hooks and settings.
func inside(s *scheduler.Scheduler) (hooks *hook.Set, config cycle.Config) {
	s.View(func(session *scheduler.Session) {
		c := cycleOf(session)
		hooks, config = c.Hooks, c.Config()
	})
	return hooks, config
}

func cycleOf(s *scheduler.Session) *cycle.Cycle { return store.Ref[cycle.Cycle](*s).Get() }

// intercept passes each refusal of a hook that sees the session through f.
func intercept(hooks *hook.Set, f func(*hook.Plugin, *store.Job, *hook.Refusal) *hook.Refusal) {
	pass := func(p *hook.Plugin, j *store.Job, r *hook.Refusal) *hook.Refusal {
		if r == nil {
			return nil
		}
		return f(p, j, r)
	}
	interceptEach(hooks.PreEnqueues, pass, func(j *store.Job) *store.Job { return j })
	interceptEach(hooks.Admissions, pass, func(q *hook.Request) *store.Job { return q.Job })
	interceptEach(hooks.Filters, pass, func(c hook.Candidate) *store.Job { return c.Task.Job })
	interceptEach(hooks.VictimFilters, pass, func(t hook.Threat) *store.Job { return t.For })
	for i, h := range hooks.PlacementChecks {
		hooks.PlacementChecks[i].Call = func(q *hook.Request, placed []hook.Assignment) *hook.Refusal {
			return pass(h.Plugin, q.Job, h.Call(q, placed))
		}
	}
	for i, h := range hooks.SetFilters {
		hooks.SetFilters[i].Call = func(q *hook.Request, action, pool string) *hook.Refusal {
			return pass(h.Plugin, q.Job, h.Call(q, action, pool))
		}
	}
	for i, h := range hooks.NodeSets {
		hooks.NodeSets[i].Call = func(q *hook.Request) ([]hook.NodeSet, *hook.Refusal) {
			sets, refusal := h.Call(q)
			return sets, pass(h.Plugin, q.Job, refusal)
		}
	}
	for i, h := range hooks.Pools {
		hooks.Pools[i].Call = func(q *hook.Request, action string) ([]hook.Pool, *hook.Refusal) {
			pools, refusal := h.Call(q, action)
			for k := range pools {
				pools[k].Limit = pass(h.Plugin, nil, pools[k].Limit)
			}
			return pools, pass(h.Plugin, q.Job, refusal)
		}
	}
}

func interceptEach[Q any](
	list []hook.Fn[func(Q) *hook.Refusal], pass func(*hook.Plugin, *store.Job, *hook.Refusal) *hook.Refusal, job func(Q) *store.Job,
) {
	for i, h := range list {
		list[i].Call = func(q Q) *hook.Refusal { return pass(h.Plugin, job(q), h.Call(q)) }
	}
}

// A policy is what the kit knows of a scheduler's options and plugins. It listens
// in on the scheduler without shortcuts, which asks every question that matters.
type policy struct {
	cycle.Config
	hooks *hook.Set
	now   time.Time
	// broken is the first promise that a hook was seen to break.
	broken *Failure

	// What follows is of the present cycle. refusers has the plugins that refused each job. A cached filter refuses a shape, not a job.
	refusers     map[string][]string
	refusedShape bool
	passed       map[eviction]bool

	answers map[question]answer
	orders  map[pair]int
}

// An eviction is one task, or a set of them, as one filter was asked about it.
type eviction struct {
	filter                 int
	set                    bool
	tasks, action, forWhom string
}

// A question is all that a cached hook may depend on.
type question struct {
	hook, epoch int
	score       bool
	shape       *store.Shape
	kind        *store.Kind
	room        string
	tasks       int
}

type answer struct {
	refusal string
	score   float64
}

func (p *policy) watch(hooks *hook.Set, config cycle.Config) {
	*p = policy{
		Config: config, hooks: hooks, refusers: map[string][]string{}, passed: map[eviction]bool{},
		answers: map[question]answer{}, orders: map[pair]int{},
	}
	intercept(hooks, func(plugin *hook.Plugin, j *store.Job, r *hook.Refusal) *hook.Refusal {
		if j != nil && !slices.Contains(p.refusers[j.Name], plugin.Name) {
			p.refusers[j.Name] = append(p.refusers[j.Name], plugin.Name)
		}
		if !r.Until.IsZero() && !r.Until.After(p.now) {
			p.note(broke(Deadline, "at %v it refuses with %q until %v, which is not in the future", p.now, r.Code, r.Until).by(plugin.Name))
		}
		return r
	})
	p.watchVictims()
	p.watchCached()
}

func (p *policy) note(f *Failure) {
	if p.broken == nil {
		p.broken = f
	}
}

func (p *policy) begin(now time.Time) {
	p.now, p.refusedShape = now, false
	clear(p.refusers)
	clear(p.passed)
}

// refused reports whether a plugin may have refused the job in this cycle.
func (p *policy) refused(job string) bool { return p.refusedShape || len(p.refusers[job]) > 0 }

func (p *policy) watchVictims() {
	name := func(t *store.Task) string { return Task{Job: t.Job.Name, ID: t.ID}.name() }
	for i, h := range p.hooks.VictimFilters {
		p.hooks.VictimFilters[i].Call = func(t hook.Threat) *hook.Refusal {
			r, forWhom := h.Call(t), t.Victim.Job
			if t.For != nil {
				forWhom = t.For
			}
			if r == nil {
				p.passed[eviction{i, false, name(t.Victim), t.Action, forWhom.Name}] = true
			}
			return r
		}
	}
	for i, h := range p.hooks.SetFilters {
		p.hooks.SetFilters[i].Call = func(q *hook.Request, action, pool string) *hook.Refusal {
			r := h.Call(q, action, pool)
			if r == nil {
				p.passed[eviction{i, true, setName(q.Evicted(), name), "", q.Job.Name}] = true
			}
			return r
		}
	}
}

func setName[T any](tasks []T, name func(T) string) string {
	names := make([]string, len(tasks))
	for i, t := range tasks {
		names[i] = name(t)
	}
	slices.Sort(names)
	return strings.Join(names, ", ")
}

// checkFilters holds that every filter was asked about the evictions, and allowed them.
func (p *policy) checkFilters(s *scheduler.Scheduler, displacements []Displacement) *Failure {
	for _, d := range displacements {
		if d.Forced {
			continue
		}
		var unmet hook.Mask
		_ = askAbout(s, d.For, p.now, func(q *hook.Request) { unmet = ^p.hooks.Met(q.Job) })
		for i, h := range p.hooks.VictimFilters {
			for _, v := range d.Victims {
				if h.When&unmet == 0 && !p.passed[eviction{i, false, v.name(), string(d.Action), d.For}] {
					return broke(G3, "%s evicts %s for job %s, which the victim filter of %q did not allow", d.Action, v.name(), d.For, h.Plugin.Name)
				}
			}
		}
		for i, h := range p.hooks.SetFilters {
			if set := setName(d.together, Task.name); h.When&unmet == 0 && !p.passed[eviction{i, true, set, "", d.For}] {
				return broke(G3, "%s evicts %s for job %s, which the set filter of %q did not allow", d.Action, set, d.For, h.Plugin.Name)
			}
		}
	}
	return nil
}

// watchCached asks both stages of each cached hook afresh, and remembers every answer.
func (p *policy) watchCached() {
	for i, h := range p.hooks.CachedFilters {
		p.hooks.CachedFilters[i].Call = func(shape cache.Shape) func(cache.NodeState) *hook.Refusal {
			// The planner searches further for a shape that has a filter, so none must stay none.
			if h.Call(shape) == nil {
				p.remember(h.Plugin, question{hook: i, shape: store.Ref[store.Shape](shape).Get()}, answer{refusal: "no filter"})
				return nil
			}
			p.remember(h.Plugin, question{hook: i, shape: store.Ref[store.Shape](shape).Get()}, answer{})
			return func(n cache.NodeState) (r *hook.Refusal) {
				var got answer
				if filter := h.Call(shape); filter != nil {
					r = filter(n)
				}
				if r != nil {
					got.refusal, p.refusedShape = "refused with "+r.Code, true
				}
				p.remember(h.Plugin, questionOf(i, false, shape, n), got)
				return r
			}
		}
	}
	for i, h := range p.hooks.CachedScorers {
		p.hooks.CachedScorers[i].Call = func(shape cache.Shape) func(cache.NodeState) float64 {
			return func(n cache.NodeState) (score float64) {
				if scorer := h.Call(shape); scorer != nil {
					score = hook.CheckScore(scorer(n))
				}
				p.remember(h.Plugin, questionOf(i, true, shape, n), answer{score: float64(hook.Fixed(score)) / 1e6})
				return score
			}
		}
	}
}

func questionOf(index int, score bool, shape cache.Shape, n cache.NodeState) question {
	var few [32]byte
	room := few[:0]
	for _, amount := range store.State(n).Room() {
		room = binary.AppendVarint(room, amount)
	}
	return question{index, 0, score, store.Ref[store.Shape](shape).Get(), store.State(n).Kind(), string(room), store.State(n).Tasks()}
}

func (p *policy) remember(plugin *hook.Plugin, q question, got answer) {
	q.epoch = p.hooks.Epoch
	if earlier, ok := p.answers[q]; !ok {
		p.answers[q] = got
	} else if earlier != got {
		p.note(broke(Cacheable, "for one shape and one node state, it answered %+v and then %+v", earlier, got).by(plugin.Name))
	}
}
