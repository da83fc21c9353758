package reservation_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/berth/berth"
	"github.com/berth/berth/plugins"
	"github.com/berth/berth/plugins/expectedruntime"
	"github.com/berth/berth/plugins/proportional"
	"github.com/berth/berth/plugins/reservation"
	"github.com/berth/berth/plugins/resourcefit"
	"github.com/berth/berth/scheduler"
	"github.com/berth/berth/scheduler/schedtest"
	"github.com/berth/berth/scheduler/sim"
	"github.com/berth/berth/scheduler/sim/swf"
)

func orders() map[string][]reservation.Option {
	return map[string][]reservation.Option{"fifo": nil, "shortest": {reservation.ShortestFirst()}}
}

func replay(t testing.TB, w *sim.Workload, opts []reservation.Option) []sim.Outcome {
	t.Helper()
	result, err := sim.Run(t.Context(), w, func() []scheduler.Option {
		return []scheduler.Option{scheduler.WithActions(scheduler.Allocate), scheduler.WithPlugins(resourcefit.Binpack(), reservation.New(opts...))}
	})
	require.NoError(t, err)
	return result.Jobs
}

// workload has unlike nodes, and gangs in order of arrival whose expected runtimes are right.
func workload(r *rand.Rand) *sim.Workload {
	w := &sim.Workload{}
	for i := range 2 + r.IntN(3) {
		w.Nodes = append(w.Nodes, berth.Node{Name: fmt.Sprint("n", i), Allocatable: berth.Resources{"gpu": 3 + r.Int64N(4), "disk": 3 + r.Int64N(4)}})
	}
	var at time.Duration
	for i := range 12 {
		at += time.Duration(r.IntN(4)) * time.Second
		runtime := time.Duration(1+r.IntN(40)) * time.Second
		w.Jobs = append(w.Jobs, sim.Job{At: at, Runtime: runtime, Job: berth.Job{
			Name:        fmt.Sprint("j", i),
			Annotations: map[string]string{expectedruntime.RuntimeKey: runtime.String()},
			Groups:      []berth.Group{{Count: 1 + r.IntN(len(w.Nodes)), Request: berth.Resources{"gpu": 1 + r.Int64N(3), "disk": r.Int64N(4)}}},
		}})
	}
	return w
}

// The reference is the same workload without the later jobs that start once a
// job is first in line. It asks the plugin for no reserved start.
func TestBackfillingNeverDelaysTheReservedJob(t *testing.T) {
	for order, opts := range orders() {
		backfilled := 0
		for seed := range uint64(150) {
			w := workload(rand.New(rand.NewPCG(seed, 0)))
			outcomes := replay(t, w, opts)
			var first time.Duration // when all earlier jobs have started
			for i, job := range w.Jobs {
				first = max(first, job.At)
				start := outcomes[i].Started
				require.NotEqual(t, sim.Never, start)
				if slices.ContainsFunc(outcomes[i+1:], func(o sim.Outcome) bool { return o.Started >= first && o.Started < start }) {
					backfilled++
					without := &sim.Workload{Nodes: w.Nodes}
					for k, other := range w.Jobs {
						if k <= i || outcomes[k].Started < first {
							without.Jobs = append(without.Jobs, other)
						}
					}
					require.LessOrEqual(t, start, replay(t, without, opts)[i].Started, "%s, seed %d, job %d", order, seed, i)
				}
				first = max(first, start)
			}
		}
		assert.Greater(t, backfilled, 100, order)
	}
}

func TestExplainingBetweenCyclesChangesNoDecision(t *testing.T) {
	s, err := scheduler.New(scheduler.WithPlugins(reservation.New()))
	require.NoError(t, err)
	now := time.Unix(0, 0)
	submit := func(name string, gpus int64) {
		require.NoError(t, s.SetJob(berth.Job{Name: name, Submitted: now, Groups: []berth.Group{{Count: 1, Request: berth.Resources{"gpu": gpus}}}}))
	}
	require.NoError(t, s.SetNode(berth.Node{Name: "n", Allocatable: berth.Resources{"gpu": 8}}))
	submit("running", 6)
	require.Len(t, s.Schedule(now).Binds, 1)
	submit("large", 8)
	submit("small", 2)
	s.Explain("small")
	assert.Empty(t, s.Schedule(now).Binds)
	assert.Equal(t, reservation.Name, s.Explain("small").Code())
}

func TestKeepsThePromises(t *testing.T) {
	for order, opts := range orders() {
		t.Run(order, func(t *testing.T) {
			coverage := schedtest.Check(t, schedtest.Suite{
				Runs: 400,
				Options: func() []scheduler.Option {
					return []scheduler.Option{
						scheduler.WithPlugins(plugins.Default()...),
						scheduler.WithPlugins(reservation.New(opts...), proportional.New(proportional.WithReserve("gpu", 250, 0))),
					}
				},
				Histories: schedtest.Generators{EditJob: func(t *rapid.T, job *berth.Job) {
					runtime := rapid.SampledFrom([]string{"5", "20", "90", "1h", "bad"}).Draw(t, "runtime")
					job.Annotations = map[string]string{expectedruntime.RuntimeKey: runtime}
				}}.Histories(),
			})
			assert.Positive(t, coverage.Reasons[reservation.Name])
		})
	}
}

// The logs are from Dror Feitelson's Parallel Workloads Archive: KTH-SP2 by Lars
// Malinowsky, and NASA-iPSC by Bill Nitzberg. The figures are a separate simulator's.
func TestPublicLogs(t *testing.T) {
	dir := os.Getenv("BERTH_DATA")
	if dir == "" {
		t.Skip("BERTH_DATA is not set")
	}
	for _, c := range []struct {
		log, order     string
		wait, slowdown float64
	}{
		{"KTH-SP2-filtered", "fifo", 6834.6, 92.69},
		{"KTH-SP2-filtered", "shortest", 5903.7, 69.39},
		{"NASA-iPSC-1993-3.1-cln", "fifo", 8.08, 1.026},
		{"NASA-iPSC-1993-3.1-cln", "shortest", 8.08, 1.026},
	} {
		t.Run(c.log+"/"+c.order, func(t *testing.T) {
			file, err := os.Open(filepath.Join(dir, "traces", c.log+".swf.gz"))
			require.NoError(t, err)
			w, err := swf.Read(c.log, file)
			require.NoError(t, file.Close())
			require.NoError(t, err)
			var wait, slowdown float64
			for i, o := range replay(t, w, orders()[c.order]) {
				job := &w.Jobs[i]
				wait += (o.Started - job.At).Seconds()
				slowdown += max(1, (o.Finished-job.At).Seconds()/max(job.Runtime.Seconds(), 10))
			}
			jobs := float64(len(w.Jobs))
			t.Logf("mean wait %.2f s, mean bounded slowdown %.3f", wait/jobs, slowdown/jobs)
			assert.InEpsilon(t, c.wait, wait/jobs, 0.02)
			assert.InEpsilon(t, c.slowdown, slowdown/jobs, 0.02)
		})
	}
}
