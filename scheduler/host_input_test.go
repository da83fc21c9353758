package scheduler_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/multierr"

	"github.com/berth/berth"
	"github.com/berth/berth/scheduler"
)

func TestBadInputListsEveryFaultAndChangesNothing(t *testing.T) {
	huge := berth.Resources{"a": berth.MaxAmount, "b": berth.MaxAmount}
	h := newHost(t)
	require.NoError(t, h.SetNode(berth.Node{Name: "big", Allocatable: huge}))
	require.NoError(t, h.SetQuota(berth.Quota{Name: "top", Min: huge}))
	require.NoError(t, h.SetQuota(berth.Quota{Name: "leaf", Parent: "top"}))
	h.submit(berth.Job{Name: "big", Groups: []berth.Group{{Count: 1, Request: huge}}})
	h.cycle()

	one := berth.Resources{"a": 1, "b": 1}
	for name, c := range map[string]struct {
		err    error
		faults []string
	}{
		"node sum":  {h.SetNode(berth.Node{Name: "n", Allocatable: one}), []string{`"a": the sum`, `"b": the sum`}},
		"job sum":   {h.SetJob(berth.Job{Name: "j", Groups: []berth.Group{{Count: 1, Request: one}}}), []string{`"a": the sum`, `"b": the sum`}},
		"task sum":  {h.SetTask(berth.Task{ID: "t", Node: "big", Request: one}), []string{`"a": the sum`, `"b": the sum`}},
		"min sum":   {h.SetQuota(berth.Quota{Name: "q", Min: one}), []string{`"a": the sum`, `"b": the sum`}},
		"cycle":     {h.SetQuota(berth.Quota{Name: "top", Parent: "leaf", Min: gpus(2), Max: gpus(1)}), []string{"above max", "its own ancestor"}},
		"no job":    {h.SetTask(berth.Task{ID: "t", Job: "nobody"}), []string{"has not been set"}},
		"counted":   {h.SetTask(berth.Task{ID: "t", Job: "big"}), []string{"counts its tasks"}},
		"report":    {h.Report(scheduler.Report{Job: "big", Task: "big-0"}), []string{"no attempt token", "not an outcome"}},
		"no plugin": {scheduler.Notify(h.Scheduler, "nobody", 1), []string{"no such plugin"}},
	} {
		require.ErrorIs(t, c.err, berth.ErrInvalid, name)
		faults := multierr.Errors(c.err)
		require.Len(t, faults, len(c.faults), name)
		for i, want := range c.faults {
			require.ErrorContains(t, faults[i], want, name)
		}
	}
	require.True(t, h.cycle().Empty())
	require.EqualValues(t, 1, h.metric("nodes"))
	require.EqualValues(t, 1, h.metric("jobs"))
}

func TestBadOptionsAreAllListed(t *testing.T) {
	_, err := scheduler.New(scheduler.WithActions("preempt", "preempt", "shuffle"), scheduler.WithClaimTimeout(0),
		scheduler.WithSearchBudget(0), scheduler.WithWorkLimit(-1), scheduler.WithPlugins(nil, hooks(nil), hooks(nil)))
	require.ErrorIs(t, err, berth.ErrInvalid)
	require.Len(t, multierr.Errors(err), 8)
}

func TestResourceNamesAreLimitedOnlyWhileInUse(t *testing.T) {
	h := newHost(t)
	asking := func(i int) berth.Job {
		return berth.Job{Name: fmt.Sprint(i), Groups: []berth.Group{{Count: 1, Request: berth.Resources{fmt.Sprint("r", i): 1}}}}
	}
	for i := range berth.MaxResources {
		h.submit(asking(i))
	}
	require.ErrorContains(t, h.SetJob(asking(-1)), "resource names")
	h.RemoveJob("0")
	h.submit(asking(-1))
	require.NoError(t, h.SetNode(berth.Node{Name: "n", Allocatable: berth.Resources{"r-1": 1}}))
	require.Equal(t, []string{"-1-0@n"}, placed(h.cycle()))
}

func TestQuotaTreesAreLimitedInDepth(t *testing.T) {
	h := newHost(t)
	for i := 1; i < berth.MaxQuotaDepth; i++ {
		require.NoError(t, h.SetQuota(berth.Quota{Name: fmt.Sprint(i), Parent: fmt.Sprint(i - 1)}))
	}
	require.ErrorContains(t, h.SetQuota(berth.Quota{Name: "below", Parent: fmt.Sprint(berth.MaxQuotaDepth - 1)}), "levels")
	require.ErrorContains(t, h.SetQuota(berth.Quota{Name: "0", Parent: "above"}), "levels")
}

func TestCallersKeepTheirMapsAndSlices(t *testing.T) {
	h := newHost(t)
	node := berth.Node{Name: "n", Allocatable: gpus(1), Labels: map[string]string{"pool": "x"}}
	j := job("j", 0, 1, 1)
	j.Groups[0].NodeSelector = map[string][]string{"pool": {"x"}}
	require.NoError(t, h.SetNode(node))
	h.submit(j)
	node.Allocatable["gpu"], node.Labels["pool"] = 0, "y"
	j.Groups[0].Request["gpu"], j.Groups[0].NodeSelector["pool"][0] = 9, "z"
	require.Equal(t, []string{"j-0@n"}, placed(h.cycle()))
}

func TestSettingTheSameAgainChangesNothing(t *testing.T) {
	h := newHost(t)
	for round := range 2 {
		h.node("n", 1)
		require.NoError(t, h.SetQuota(berth.Quota{Name: "q", Min: gpus(1), Weight: new(int64(2))}))
		h.submit(job("runs", 0, 1, 1), job("waits", 0, 1, 1))
		require.NoError(t, h.SetTask(berth.Task{ID: "foreign", Node: "elsewhere", Request: gpus(1)}))
		require.Equal(t, round == 1, h.cycle().Empty())
	}
	require.EqualValues(t, 2, h.metric("attempts_total"))
}

func TestAnyTimeGivesStatusesThatCanBeStored(t *testing.T) {
	for _, now := range []time.Time{{}, time.Unix(-1<<40, 0), time.Unix(1<<40, 0)} {
		h := newHost(t, scheduler.WithClaimTimeout(math.MaxInt64))
		h.now = now
		h.node("n", 1)
		h.submit(job("low", 0, 1, 1))
		h.cycle()
		h.submit(job("high", 1, 1, 1))
		plan := h.cycle()
		require.Equal(t, []string{"low-0"}, evicted(plan))
		require.False(t, plan.NextWake.IsZero())
		roundTrip(t, h.stored)
	}
}
