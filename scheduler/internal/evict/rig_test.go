package evict

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/berth/berth"
	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/hook"
	"github.com/berth/berth/scheduler/internal/place"
	"github.com/berth/berth/scheduler/internal/rank"
	"github.com/berth/berth/scheduler/internal/tally"
)

// A rig is a planner on a store, with no cycle and no plugin but what a test adds to its hooks.
type rig struct {
	*store.Store
	t       *testing.T
	hooks   *hook.Set
	plugin  *hook.Plugin
	due     map[*store.Job]time.Time
	placer  *place.Placer
	planner *Planner
}

func newRig(t *testing.T, nodes ...string) *rig {
	r := &rig{Store: store.New(), t: t, plugin: &hook.Plugin{ID: 1}, due: map[*store.Job]time.Time{}}
	r.hooks = &hook.Set{Plugins: []*hook.Plugin{r.plugin}}
	r.Now = time.Unix(1e6, 0)
	r.placer = place.New(r.Store, r.hooks, rank.New(r.Store, r.hooks, false), false)
	r.planner = r.newPlanner(false)
	r.addNodes(nodes...)
	return r
}

func (r *rig) addNodes(names ...string) {
	for _, name := range names {
		r.addNode(name, 8)
	}
}

func (r *rig) addNode(name string, gpus int64) {
	require.NoError(r.t, r.SetNode(&berth.Node{Name: name, Allocatable: berth.Resources{"gpu": gpus}}))
}

func (r *rig) finish(j *store.Job) {
	for t := range j.Tasks() {
		r.Report(j.Name, t.ID, t.Token, store.HasFinished, "")
	}
	r.Settle(j)
}

func (r *rig) newPlanner(exhaustive bool) *Planner {
	return New(r.Store, r.placer, Config{
		Budget: 20_000, Exhaustive: exhaustive,
		Recent: func(*store.Task) bool { return false }, AllRecent: func() bool { return false },
		Nominees: func() map[*store.Job]time.Time { return r.due },
	})
}

// A spec is a job of like tasks. It runs one on each of the nodes in on, and has for age.
type spec struct {
	name, quota              string
	priority, tasks, minimum int
	gpus                     int64
	on                       []string
	age                      time.Duration
}

func on(nodes ...string) []string { return nodes }

func (r *rig) add(s spec) *store.Job {
	job := berth.Job{
		Name: s.name, Quota: s.quota, Priority: s.priority, MinAvailable: s.minimum,
		Groups: []berth.Group{{Count: max(s.tasks, len(s.on), 1), Request: berth.Resources{"gpu": s.gpus}}},
	}
	require.NoError(r.t, r.SetJob(nil, &job, []*store.Parsed{{}}))
	j, now := r.Job(s.name), r.Now
	r.Now = now.Add(-s.age)
	for i, node := range s.on {
		r.Bind(j.Groups[0].Tasks[i], r.Node(node))
	}
	r.Settle(j)
	r.Now = now
	return j
}

func (r *rig) ask(j *store.Job) *place.Ask {
	attempt := place.Attempt{Hooks: r.hooks.For(j, &hook.Log{}), Found: &place.Findings{}, Meter: &tally.Meter{}}
	return r.placer.Ask(j, attempt)
}

// plan returns the victims of a plan as job@node, and leaves no trial open.
func (r *rig) plan(p *Planner, j *store.Job, source Source) (victims []string, failure Failure) {
	defer r.Rollback(0)
	plan, failure := p.Plan(r.ask(j), source)
	for _, v := range plan.Victims {
		victims = append(victims, v.Task.Job.Name+"@"+v.Task.Node.Name)
	}
	return victims, failure
}

// offer gives reclaim these pools.
func (r *rig) offer(pools ...hook.Pool) {
	for i := range pools {
		pools[i].Plugin = r.plugin
	}
	r.hooks.Pools = []hook.Fn[func(*hook.Request, string) ([]hook.Pool, *hook.Refusal)]{{
		Plugin: r.plugin,
		Call: func(_ *hook.Request, action string) ([]hook.Pool, *hook.Refusal) {
			if action != Reclaim {
				return nil, nil
			}
			return pools, nil
		},
	}}
}
