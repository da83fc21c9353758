package rank

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/berth/berth"
	"github.com/berth/berth/cache"
	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/hook"
)

// A rig is a cluster of many nodes of few kinds, with a job for each of some shapes.
type rig struct {
	*store.Store
	t         *testing.T
	random    *rand.Rand
	jobs      []*store.Job
	hooks     *hook.Set
	readsZone bool
}

func newRig(t *testing.T, seed uint64) *rig {
	r := &rig{Store: store.New(), t: t, random: rand.New(rand.NewPCG(seed, 0))}
	gpu := cache.Resource(store.RefTo(r.Pin("gpu")))
	r.hooks = &hook.Set{CachedScorers: []hook.Fn[func(cache.Shape) func(cache.NodeState) float64]{{
		Plugin: &hook.Plugin{ID: 1},
		Call: func(cache.Shape) func(cache.NodeState) float64 {
			return func(n cache.NodeState) float64 {
				// A label comes to matter only once many nodes have been hidden without regard to it.
				if r.readsZone {
					zone, _ := n.Label("zone")
					return float64((n.Idle(gpu) + int64(zone[0])) % 3)
				}
				return float64((n.Idle(gpu) + int64(n.Tasks())) % 3)
			}
		},
	}}}
	for size := range int64(4) {
		spec := berth.Job{Name: fmt.Sprint("j", size), Groups: []berth.Group{{Count: 40, Request: berth.Resources{"gpu": size}}}}
		if size == 2 {
			spec.Groups[0].NodeSelector = map[string][]string{"host": {"1", "20", "33", "47"}}
		}
		require.NoError(t, r.SetJob(nil, &spec, []*store.Parsed{{}}))
		r.jobs = append(r.jobs, r.Job(spec.Name))
	}
	return r
}

func (r *rig) task() *store.Task {
	tasks := r.jobs[r.random.IntN(len(r.jobs))].Groups[0].Tasks
	return tasks[r.random.IntN(len(tasks))]
}

func (r *rig) change() {
	name, task := fmt.Sprint(r.random.IntN(90)), r.task()
	switch pick := r.random.IntN(8); {
	case pick < 3:
		require.NoError(r.t, r.SetNode(&berth.Node{Name: name, Labels: map[string]string{"host": name, "zone": fmt.Sprint(r.random.IntN(3))}, Allocatable: berth.Resources{"gpu": 2 + 2*r.random.Int64N(2)}}))
	case pick == 3:
		r.RemoveNode(name)
	case task.Phase == store.Running && pick == 4:
		r.Report(task.Job.Name, task.ID, task.Token, store.IsLeaving, "")
	case task.Phase.Holds():
		r.Report(task.Job.Name, task.ID, task.Token, store.HasExited, "")
	case r.Node(name) != nil && pick > 5:
		r.Bind(task, r.Node(name))
	}
}

// The kit's clusters are too small to fill a tree, or to leave a shape far behind the log.
func TestRankingsAgreeWithAPlainSort(t *testing.T) {
	for seed := range uint64(20) {
		r := newRig(t, seed)
		fast, plain := New(r.Store, r.hooks, false), New(r.Store, r.hooks, true)
		for step := range 400 {
			if step == 200 {
				r.readsZone = true
				r.hooks.Epoch++
			}
			for range 1 + r.random.IntN(12) {
				r.change()
			}
			// The last shapes are seldom asked about.
			shape := r.jobs[min(int(r.random.ExpFloat64()*0.8), len(r.jobs)-1)].Groups[0].Shape
			view := store.View(r.random.IntN(2))
			query := func(f Finder) Query { return Query{Rater: f.Rater(shape), View: view} }
			best := fast.Best(query(fast))
			require.Same(t, plain.Best(query(plain)), best, "seed %d", seed)

			var got []*store.Node
			for n := range fast.Ranked(query(fast)) {
				if task := r.task(); task.Phase == store.Pending && r.random.IntN(30) == 0 {
					r.TryPlace(task, n)
					for range fast.Ranked(query(fast)) {
						continue
					}
					r.Rollback(0)
				}
				got = append(got, n)
			}
			require.True(t, slices.Equal(slices.Collect(plain.Ranked(query(plain))), got), "seed %d", seed)
		}
	}
}
