package sim_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/berth/berth"
	"github.com/berth/berth/scheduler/sim"
)

func TestAFailedBindIsNoStart(t *testing.T) {
	log, r := run(t, &sim.Workload{
		Nodes: []berth.Node{node("a", 1)}, FailBinds: []string{"a"}, Jobs: []sim.Job{job("j", 1, 0, 5*s)},
		Events: []sim.Event{{At: 2 * s, SetNode: new(node("a", 1))}},
	})
	assert.Equal(t, []string{"0s bind j-0", "0s fail j-0", "1s bind j-0", "1s fail j-0", "3s bind j-0", "8s finish j-0"}, log)
	assert.Equal(t, sim.Outcome{Started: 3 * s, Finished: 8 * s, Queued: 3 * s, Failures: 2}, r.Jobs[0])
}

func TestAJobThatGivesUpStopsItsOtherTasksAndWaitsNoMore(t *testing.T) {
	gang := job("j", 2, 0, sim.Forever)
	gang.MaxRetries, gang.Grace = new(0), 5*s
	log, r := run(t, &sim.Workload{
		Nodes: []berth.Node{node("a", 2)}, Jobs: []sim.Job{gang},
		Events: []sim.Event{{At: 10 * s, CrashTask: "j-1"}, {At: 11 * s, Restart: true}, {At: 20 * s, CrashTask: "j-1"}},
	})
	assert.Equal(t, []string{"0s bind j-0", "0s bind j-1", "10s exit j-1", "15s exit j-0"}, log)
	assert.Equal(t, sim.Outcome{Finished: sim.Never, Failures: 1, Failed: true}, r.Jobs[0])
	assert.Empty(t, r.Waiting)
	assert.Equal(t, []string{`the crash of task "j-1" at 20s does nothing: the task is on no node`}, r.Warnings)
}

func TestAGangThatRestartsTogetherIsDoneOnlyWhenAllHaveFinishedAgain(t *testing.T) {
	gang := job("j", 2, 0, 10*s)
	gang.RestartTogether, gang.MinAvailable = true, 1
	for _, loss := range []sim.Event{{At: 15 * s, CrashTask: "j-1"}, {At: 15 * s, RemoveNode: "a"}} {
		log, r := run(t, &sim.Workload{
			Nodes: []berth.Node{node("a", 1)}, Jobs: []sim.Job{gang}, Events: []sim.Event{loss, {At: 15 * s, SetNode: new(node("a", 1))}},
		})
		assert.Equal(t, 4, r.Binds, log)
		assert.Equal(t, 35*s, r.Jobs[0].Finished, log)
	}
}

func TestAJobThatFailsForEverDoesNotSettle(t *testing.T) {
	crashing, refused := job("j", 1, 0, sim.Forever), job("j", 1, 0, sim.Forever)
	crashing.CrashAfter, refused.FailBinds = new(0*s), true
	for _, j := range []sim.Job{crashing, refused} {
		_, err := sim.Run(t.Context(), &sim.Workload{Nodes: []berth.Node{node("a", 1)}, Jobs: []sim.Job{j}}, nil)
		require.ErrorIs(t, err, sim.ErrUnsettled)
		assert.ErrorContains(t, err, "has failed 1000 times")
	}
}

func TestRequestsSurviveARestartAtTheirInstant(t *testing.T) {
	j := job("j", 1, 0, sim.Forever)
	j.Grace, j.Overstay = 2*s, s
	w := &sim.Workload{Nodes: []berth.Node{node("a", 1)}, Jobs: []sim.Job{j}}
	for _, e := range []sim.Event{{At: 10 * s, EvictJob: "j"}, {At: 20 * s, SuspendJob: "j"}, {At: 30 * s, ResumeJob: "j"}, {At: 40 * s, DrainNode: "a"}} {
		w.Events = append(w.Events, e, sim.Event{At: e.At, Restart: true})
	}
	log, r := run(t, w)
	assert.Equal(t, []string{
		"0s bind j-0", "10s evict j-0", "13s exit j-0", "13s bind j-0", "20s evict j-0", "23s exit j-0", "30s bind j-0", "40s evict j-0", "43s exit j-0",
	}, log)
	assert.Equal(t, map[string]sim.Loss{"request": {Tasks: 1, Seconds: 10}, "suspend": {Tasks: 1, Seconds: 7}, "drain": {Tasks: 1, Seconds: 10}}, r.Losses)
	assert.Equal(t, 16*s, r.Jobs[0].Queued)
}

func TestAJobWaitsWhileOneGroupIsBelowItsMinimum(t *testing.T) {
	j := sim.Job{Runtime: sim.Forever, Job: berth.Job{Name: "j", MinAvailable: 2, Groups: []berth.Group{
		{Name: "many", Count: 3, Request: berth.Resources{"gpu": 1}},
		{Name: "head", Count: 1, MinAvailable: 1, Request: berth.Resources{"cpu": 1}},
	}}}
	_, r := run(t, &sim.Workload{
		Nodes: []berth.Node{node("a", 3), {Name: "b", Allocatable: berth.Resources{"cpu": 1}}}, Jobs: []sim.Job{j},
		Events: []sim.Event{{At: 10 * s, RemoveNode: "b"}}, Until: new(15 * s),
	})
	assert.Len(t, r.Waiting, 1)
	assert.Equal(t, 5*s, r.Jobs[0].Queued)
	assert.Equal(t, map[string]sim.Usage{"gpu": {Held: 45}, "cpu": {Held: 10}}, r.Usage)
}

func TestAShareCountsAsItsFraction(t *testing.T) {
	n := node("a", 2)
	n.Devices = []string{"gpu"}
	j := sim.Job{Runtime: sim.Forever, Job: berth.Job{Name: "j", Groups: []berth.Group{{Count: 2, Share: berth.Resources{"gpu": 250}}}}}
	var devices []map[string][]int
	r, err := sim.Run(t.Context(), &sim.Workload{Nodes: []berth.Node{n}, Jobs: []sim.Job{j}, Until: new(10 * s)}, nil,
		sim.OnDecision(func(d sim.Decision) { devices = append(devices, d.Devices) }))
	require.NoError(t, err)
	assert.Equal(t, []map[string][]int{{"gpu": {0}}, {"gpu": {0}}}, devices)
	assert.Equal(t, map[string]float64{"gpu": 0.25}, r.Allocated)
	assert.Equal(t, map[string]sim.Usage{"gpu": {Held: 5}}, r.Usage)
}
