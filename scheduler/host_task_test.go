package scheduler_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/berth/berth"
	"github.com/berth/berth/scheduler"
)

func TestStaleAndRepeatedReportsChangeNothing(t *testing.T) {
	h := newHost(t)
	h.node("n", 1)
	h.submit(job("j", 0, 1, 1))
	first := h.cycle().Binds[0]
	h.report(first.Report(scheduler.Exited))
	second := h.cycle().Binds[0]
	h.report(second.Report(scheduler.Bound))
	h.cycle()
	h.report(first.Report(scheduler.Exited), first.Report(scheduler.Finished), first.Report(scheduler.Leaving),
		second.Report(scheduler.Bound), second.Report(scheduler.BindFailed), second.Report(scheduler.EvictionFailed))
	require.True(t, h.cycle().Empty())
}

func TestFailedBindsBackOffFromOneSecondToFiveMinutes(t *testing.T) {
	h := newHost(t)
	h.node("n", 2)
	h.submit(job("j", 0, 2, 1))
	plan := h.cycle()
	for _, seconds := range []time.Duration{1, 2, 4, 8, 16, 32, 64, 128, 256, 300, 300} {
		require.Len(t, plan.Binds, 2)
		for _, b := range plan.Binds {
			h.report(b.Report(scheduler.BindFailed))
			require.Equal(t, h.now.Add(seconds*time.Second), h.cycle().NextWake)
		}
		require.Equal(t, scheduler.CodeBackoff, h.Explain("j").Code())
		require.EqualValues(t, 1, h.metric("queued_jobs", "state", "backing-off"))
		plan = h.after(seconds * time.Second)
	}
}

func TestAFailedEvictionTurnsToAnotherVictim(t *testing.T) {
	h := newHost(t)
	h.node("a", 1)
	h.node("b", 1)
	h.submit(job("lowest", 0, 1, 1), job("low", 1, 1, 1))
	h.cycle()
	h.submit(job("high", 9, 1, 1))
	refused := h.cycle().Evictions[0]
	require.Equal(t, "lowest", refused.Job)
	h.report(refused.Report(scheduler.EvictionFailed))
	require.Equal(t, []string{"low-0"}, evicted(h.cycle()))
}

func TestAVictimThatNeverLeavesIsGivenUpOn(t *testing.T) {
	h := newHost(t, scheduler.WithClaimTimeout(time.Minute))
	h.node("a", 1)
	h.node("b", 1)
	h.submit(job("hangs", 0, 1, 1), job("low", 1, 1, 1))
	h.cycle()
	h.submit(job("high", 9, 1, 1))
	require.Equal(t, h.now.Add(time.Minute), h.cycle().NextWake)
	require.Equal(t, scheduler.CodeNominated, h.Explain("high").Code())
	require.Empty(t, h.after(time.Minute-1).Evictions)
	require.Equal(t, []string{"low-0"}, evicted(h.after(1)))
}

func TestAShortGangIsReleasedAfterTheClaimTimeout(t *testing.T) {
	h := newHost(t, scheduler.WithClaimTimeout(time.Minute))
	h.node("a", 1)
	h.node("b", 1)
	h.submit(job("gang", 0, 2, 1))
	lost := h.cycle().Binds[1]
	h.RemoveNode(lost.Node)
	h.report(lost.Report(scheduler.Exited))
	require.Equal(t, h.now.Add(time.Minute), h.cycle().NextWake)
	plan := h.after(time.Minute)
	require.Equal(t, []string{"gang-0"}, evicted(plan))
	require.Equal(t, scheduler.Release, plan.Evictions[0].Action)
}

func TestNamedTasksArriveOneByOne(t *testing.T) {
	h := newHost(t)
	h.node("n", 2)
	j := job("j", 0, 0, 1)
	j.MinAvailable = 2
	h.submit(j)
	require.NoError(t, h.SetTask(berth.Task{Job: "j", ID: "x"}))
	require.Empty(t, h.cycle().Binds)
	require.Equal(t, scheduler.CodeIncomplete, h.Explain("j").Code())
	require.NoError(t, h.SetTask(berth.Task{Job: "j", ID: "y"}))
	require.Equal(t, []string{"x@n", "y@n"}, placed(h.cycle()))

	// A finished task goes on counting after it is removed, so the rest is not a short gang.
	require.NoError(t, h.SetTask(berth.Task{Job: "j", ID: "x", Finished: true}))
	h.RemoveTask("j", "x")
	require.True(t, h.cycle().NextWake.IsZero())
	require.Equal(t, scheduler.Running, h.Explain("j").State)
}

func TestANamedTaskMovesToAnotherGroupWithItsBindTime(t *testing.T) {
	h := newHost(t)
	h.node("n", 4)
	h.submit(berth.Job{Name: "j", Groups: []berth.Group{{Name: "large", Request: gpus(4)}, {Name: "small", Request: gpus(1)}}}, job("next", 0, 1, 3))
	started := epoch.Add(-time.Hour)
	require.NoError(t, h.SetTask(berth.Task{Job: "j", ID: "x", Group: "large", Node: "n", Started: started}))
	require.Empty(t, h.cycle().Binds)
	require.NoError(t, h.SetTask(berth.Task{Job: "j", ID: "x", Group: "small"}))
	require.Equal(t, []string{"next-0@n"}, placed(h.cycle()))
	require.Equal(t, started, h.stored.Statuses["j"].Tasks[0].Since)
}

func TestForeignTasksTakeRoomAndAreNeverVictims(t *testing.T) {
	h := newHost(t)
	require.NoError(t, h.SetTask(berth.Task{ID: "theirs", Node: "n", Request: gpus(1)}))
	h.node("n", 1)
	h.submit(job("high", 9, 1, 1))
	plan := h.cycle()
	require.Empty(t, plan.Binds)
	require.Empty(t, plan.Evictions)
	require.NoError(t, h.SetTask(berth.Task{ID: "theirs", Node: "n", Request: gpus(1), Leaving: true}))
	require.Len(t, h.cycle().Nominations, 1)
	h.RemoveTask("", "theirs")
	require.Equal(t, []string{"high-0@n"}, placed(h.cycle()))
}

func TestACountMayChangeWhileTheJobRuns(t *testing.T) {
	h := newHost(t)
	h.node("n", 3)
	h.submit(job("j", 0, 2, 1))
	h.cycle()
	h.submit(job("j", 0, 3, 1))
	third := h.cycle().Binds[0]
	require.Equal(t, "j-2", third.Task)

	h.submit(job("j", 0, 2, 1), job("next", 0, 1, 1))
	require.Empty(t, h.cycle().Binds)
	h.report(third.Report(scheduler.Exited))
	require.Equal(t, []string{"next-0@n"}, placed(h.cycle()))
}

func TestUnlikeGroupsAreTriedInOtherOrders(t *testing.T) {
	h := newHost(t)
	h.node("a", 3)
	h.node("b", 2)
	// A full node that only the three tolerates makes the ones look more constrained, and taking them first strands it.
	require.NoError(t, h.SetNode(berth.Node{Name: "c", Allocatable: gpus(30), Taints: []berth.Taint{{Key: "k"}}}))
	require.NoError(t, h.SetTask(berth.Task{ID: "theirs", Node: "c", Request: gpus(30)}))
	h.submit(berth.Job{Name: "j", Groups: []berth.Group{
		{Name: "three", Count: 1, Request: gpus(3), Tolerations: []berth.Toleration{{AnyValue: true}}},
		{Name: "one", Count: 2, Request: gpus(1)},
	}})
	require.ElementsMatch(t, []string{"j-three-0@a", "j-one-0@b", "j-one-1@b"}, placed(h.cycle()))
}

func TestAMinimumMayBeMadeUpOfSeveralGroups(t *testing.T) {
	h := newHost(t)
	require.NoError(t, h.SetNode(berth.Node{Name: "n", Allocatable: berth.Resources{"a": 2, "b": 2}}))
	h.submit(berth.Job{Name: "j", MinAvailable: 4, Groups: []berth.Group{
		{Name: "a", Count: 4, Request: berth.Resources{"a": 1}}, {Name: "b", Count: 4, Request: berth.Resources{"b": 1}},
	}})
	require.ElementsMatch(t, []string{"j-a-0@n", "j-a-1@n", "j-b-0@n", "j-b-1@n"}, placed(h.cycle()))
}

func TestExplainCountsNodesByWhatKeepsTheJobOff(t *testing.T) {
	h := newHost(t)
	h.submit(berth.Job{Name: "j", Groups: []berth.Group{{Count: 1, Request: gpus(2), NodeSelector: map[string][]string{"pool": {"x", "y"}}}}})
	h.cycle()
	require.Equal(t, scheduler.CodeNoNodes, h.Explain("j").Code())
	x := map[string]string{"pool": "x"}
	for _, n := range []berth.Node{
		{Name: "small-1", Allocatable: gpus(1), Labels: x}, {Name: "small-2", Labels: x}, {Name: "other", Allocatable: gpus(2)},
		{Name: "tainted", Allocatable: gpus(2), Labels: x, Taints: []berth.Taint{{Key: "k"}}},
		{Name: "closed", Allocatable: gpus(2), Labels: x, Cordoned: true},
	} {
		require.NoError(t, h.SetNode(n))
	}
	h.cycle()
	require.Equal(t, `job "j" is waiting: on 2 nodes, insufficient gpu: at most 1 is free, and a task asks for 2; `+
		`on 1 node, the node selector does not match; `+
		`on 1 node, a taint is not tolerated; on 1 node, the node is cordoned; `+
		`cannot preempt: no preemptible task of lower priority runs beside it [no-victims]`, h.Explain("j").String())
	require.Equal(t, scheduler.Unknown, h.Explain("nobody").State)
}
