package sim_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/berth/berth"
	"github.com/berth/berth/scheduler/sim"
)

const s = time.Second

func job(name string, tasks int, at, runtime time.Duration) sim.Job {
	groups := []berth.Group{{Count: tasks, Request: berth.Resources{"gpu": 1}}}
	return sim.Job{Job: berth.Job{Name: name, Groups: groups}, At: at, Runtime: runtime}
}

func node(name string, gpus int64) berth.Node {
	return berth.Node{Name: name, Allocatable: berth.Resources{"gpu": gpus}}
}

func Example() {
	oneGPU := []berth.Group{{Count: 1, Request: berth.Resources{"gpu": 1}}}
	w := &sim.Workload{
		Nodes: []berth.Node{{Name: "n1", Allocatable: berth.Resources{"gpu": 1}}},
		Jobs: []sim.Job{
			{Job: berth.Job{Name: "first", Groups: oneGPU}, Runtime: time.Hour},
			{Job: berth.Job{Name: "second", Groups: oneGPU}, At: time.Minute, Runtime: sim.Forever},
		},
	}
	result, err := sim.Run(context.Background(), w, nil, sim.OnDecision(func(d sim.Decision) {
		fmt.Println(d.Time, d.Op, d.Task, d.Node)
	}))
	fmt.Println(result.Binds, result.Allocated, err)
	// Output:
	// 0s bind first-0 n1
	// 1h0m0s finish first-0 n1
	// 1h0m0s bind second-0 n1
	// 2 map[gpu:1] <nil>
}

func run(t *testing.T, w *sim.Workload) (log []string, r *sim.Result) {
	t.Helper()
	r, err := sim.Run(t.Context(), w, nil, sim.OnDecision(func(d sim.Decision) { log = append(log, fmt.Sprint(d.Time, " ", d.Op, " ", d.Task)) }))
	require.NoError(t, err)
	return log, r
}

func TestAnInstantGoesEndsThenEventsThenArrivals(t *testing.T) {
	log, r := run(t, &sim.Workload{
		Nodes:  []berth.Node{node("a", 2)},
		Jobs:   []sim.Job{job("new", 1, 10*s, sim.Forever), job("done", 1, 0, 10*s), job("lost", 1, 0, 20*s), job("late", 1, 31*s, s)},
		Events: []sim.Event{{At: 10 * s, RemoveNode: "a"}, {At: 10 * s, SetNode: new(node("b", 2))}, {At: 10 * s, RemoveJob: "new"}},
		Until:  new(30 * s),
	})
	assert.Equal(t, []string{
		"0s bind done-0", "0s bind lost-0", "10s finish done-0", "10s exit lost-0", "10s bind lost-0", "10s bind new-0", "30s finish lost-0",
	}, log)
	assert.Equal(t, []sim.Outcome{{Started: 10 * s, Finished: sim.Never}, {Finished: 10 * s}, {Finished: 30 * s}, {Started: sim.Never, Finished: sim.Never}}, r.Jobs)
	assert.Empty(t, r.Waiting, "a job that has not arrived does not wait")
	assert.Equal(t, []string{`the removal of job "new" at 10s does nothing: the job has not arrived`}, r.Warnings)
}

func TestAStoppedTaskDoesNotFinishWithinItsGrace(t *testing.T) {
	low, high := job("low", 1, 0, 15*s), job("high", 1, 10*s, 5*s)
	low.Grace, high.Priority = 20*s, 1
	log, r := run(t, &sim.Workload{
		Nodes: []berth.Node{node("a", 1)}, Jobs: []sim.Job{low, high},
		Events: []sim.Event{{At: 20 * s, Restart: true}, {At: 40 * s, RemoveJob: "low"}},
	})
	assert.Equal(t, []string{
		"0s bind low-0", "10s evict low-0", "10s nominate high-0", "30s exit low-0", "30s bind high-0", "35s finish high-0", "35s bind low-0", "1m0s exit low-0",
	}, log)
	assert.Equal(t, sim.Outcome{Finished: sim.Never, Queued: 25 * s, Evictions: 1, Removed: true}, r.Jobs[0])
	assert.Equal(t, map[string]sim.Loss{"preempt": {Tasks: 1, Seconds: 10}}, r.Losses)
	assert.Equal(t, map[string]sim.Usage{"gpu": {Held: 20, Lost: 10}}, r.Usage)
	assert.Equal(t, time.Minute, r.End)
}

func TestZeroRuntimesAllRunAtOneInstant(t *testing.T) {
	w := &sim.Workload{Nodes: []berth.Node{node("a", 1)}}
	for i := range 500 {
		w.Jobs = append(w.Jobs, job(fmt.Sprint(i), 1, s, 0))
	}
	var instants []time.Duration
	r, err := sim.Run(t.Context(), w, nil, sim.OnInstant(func(now sim.Instant) { instants = append(instants, now.Time()) }))
	require.NoError(t, err)
	assert.Equal(t, []time.Duration{0, s}, instants)
	assert.Equal(t, sim.Outcome{Started: s, Finished: s}, r.Jobs[499])
}

func TestABurstKeepsTheOrderOfTheList(t *testing.T) {
	w := &sim.Workload{Nodes: []berth.Node{node("a", 1)}, Jobs: []sim.Job{job("z", 1, 9*s, s), job("a", 1, 0, s)}}
	w.Burst()
	log, r := run(t, w)
	assert.Equal(t, []string{"0s bind z-0"}, log)
	require.Len(t, r.Waiting, 1)
	assert.Equal(t, "insufficient", r.Waiting[0].Code)
}

func TestTheClockStopsAtItsLimit(t *testing.T) {
	_, r := run(t, &sim.Workload{Nodes: []berth.Node{node("a", 1)}, Jobs: []sim.Job{job("a", 1, sim.MaxTime, sim.MaxTime)}})
	assert.Equal(t, sim.Outcome{Started: sim.MaxTime, Finished: sim.Never}, r.Jobs[0])
	assert.Len(t, r.Warnings, 1)
}

func TestBadWorkloads(t *testing.T) {
	var flood []sim.Job
	for i := range 11 {
		flood = append(flood, job(fmt.Sprint(i), 1_000_000, 0, s))
	}
	for want, w := range map[string]*sim.Workload{
		"used twice":           {Jobs: []sim.Job{job("a", 1, 0, s), job("a", 1, 0, s)}},
		"is negative":          {Jobs: []sim.Job{job("a", 1, -s, s)}},
		"no group has a count": {Jobs: []sim.Job{job("a", 0, 0, s)}},
		"more tasks wait":      {Jobs: flood},
		`node "a"`:             {Nodes: []berth.Node{node("a", -1)}},
		"at 5s":                {Events: []sim.Event{{At: 5 * s, SetNode: new(node("", 1))}}},
	} {
		_, err := sim.Run(t.Context(), w, nil)
		require.ErrorIs(t, err, berth.ErrInvalid, want)
		assert.ErrorContains(t, err, want)
	}
}

func TestACancelledRunStops(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := sim.Run(ctx, &sim.Workload{}, nil)
	assert.ErrorIs(t, err, context.Canceled)
}
