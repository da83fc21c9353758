package scheduler_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/berth/berth"
	"github.com/berth/berth/scheduler"
)

// start runs a cycle and confirms its binds.
func (h *host) start() scheduler.Plan {
	plan := h.cycle()
	for _, b := range plan.Binds {
		h.report(b.Report(scheduler.Bound))
	}
	return plan
}

func TestAFailedBindKeepsTheRoomThatWasFreedForIt(t *testing.T) {
	h := newHost(t)
	h.node("n", 1)
	h.submit(job("low", 0, 1, 1))
	h.start()
	h.submit(job("high", 1, 1, 1))
	h.report(h.cycle().Evictions[0].Report(scheduler.Exited))
	for failures := range 9 {
		plan := h.after(time.Second << failures / 2)
		require.Equal(t, []string{"high-0@n"}, placed(plan))
		h.report(plan.Binds[0].Report(scheduler.BindFailed))
		require.Empty(t, h.cycle().Binds)
		require.Equal(t, scheduler.CodeClaimed, h.Explain("low").Code())
	}
	h.submit(job("highest", 2, 1, 1))
	require.Equal(t, []string{"highest-0@n"}, placed(h.cycle()))
}

func TestBindsThatAlwaysFailHoldTheirRoomForOneClaimTimeout(t *testing.T) {
	for tasks := 1; tasks <= 2; tasks++ {
		h := newHost(t, scheduler.WithClaimTimeout(time.Minute))
		h.node("n", int64(tasks))
		h.submit(job("bad", 0, tasks, 1), job("good", 0, 1, 1))
		for plan := h.cycle(); len(plan.Binds) == 0 || plan.Binds[0].Job == "bad"; {
			require.Less(t, h.now.Sub(epoch), time.Hour)
			for _, b := range plan.Binds {
				h.report(b.Report(scheduler.BindFailed))
			}
			if plan = h.cycle(); len(plan.Binds) == 0 {
				plan = h.after(plan.NextWake.Sub(h.now))
			}
		}
		require.Equal(t, (1+2+4+8+16+32)*time.Second, h.now.Sub(epoch))
	}
}

func TestTheFailedBindOfAnExtraKeepsNoRoom(t *testing.T) {
	h := newHost(t)
	h.node("n", 2)
	elastic := job("elastic", 1, 2, 1)
	elastic.MinAvailable = 1
	h.submit(elastic)
	h.report(h.cycle().Binds[1].Report(scheduler.BindFailed))
	h.submit(job("low", 0, 1, 1))
	require.Equal(t, []string{"low-0@n"}, placed(h.cycle()))
}

func TestAGangWhoseBindKeepsFailingIsReleased(t *testing.T) {
	h := newHost(t, scheduler.WithClaimTimeout(time.Minute))
	h.node("n", 2)
	h.submit(job("gang", 1, 2, 1), job("low", 0, 1, 1))
	plan := h.cycle()
	h.report(plan.Binds[0].Report(scheduler.Bound), plan.Binds[1].Report(scheduler.BindFailed))
	for plan = h.cycle(); len(plan.Evictions) == 0; plan = h.cycle() {
		require.Empty(t, plan.Binds)
		require.True(t, h.now.Before(epoch.Add(time.Minute)))
		if plan = h.after(plan.NextWake.Sub(h.now)); len(plan.Evictions) > 0 {
			break
		}
		require.Equal(t, []string{"gang-1@n"}, placed(plan))
		h.report(plan.Binds[0].Report(scheduler.BindFailed))
	}
	require.Equal(t, epoch.Add(time.Minute), h.now)
	require.Equal(t, []string{"gang-0"}, evicted(plan))
	require.Equal(t, []string{"low-0@n"}, placed(plan))
}

func TestARaisedMinimumIsNoReasonForARelease(t *testing.T) {
	h := newHost(t)
	h.node("n", 2)
	h.submit(job("gang", 0, 2, 1))
	binds := h.start().Binds
	h.submit(job("gang", 0, 3, 1))
	h.cycle()
	require.Empty(t, h.after(time.Hour).Evictions)

	again := newHost(t, scheduler.WithStored(roundTrip(t, h.stored)))
	again.now = h.now
	again.node("n", 2)
	again.submit(job("gang", 0, 3, 1))
	again.cycle()
	require.Empty(t, again.after(time.Hour).Evictions)

	again.report(binds[0].Report(scheduler.Exited))
	again.cycle()
	require.Equal(t, []string{"gang-1"}, evicted(again.after(scheduler.DefaultClaimTimeout)))
}

func TestAGangThatCanBeMadeWholeIsNotReleased(t *testing.T) {
	h := newHost(t)
	h.node("a", 1)
	h.node("b", 1)
	h.submit(job("gang", 0, 2, 1))
	binds := h.start().Binds
	h.RemoveNode("b")
	h.report(binds[1].Report(scheduler.Exited))
	h.cycle()
	h.node("b", 1)
	plan := h.after(scheduler.DefaultClaimTimeout)
	require.Empty(t, plan.Evictions)
	require.Equal(t, []string{"gang-1@b"}, placed(plan))
}

func TestAJobFoundRunningStartedWithItsFirstTask(t *testing.T) {
	for _, ages := range [][]time.Duration{{5, 1}, {1, 5}} {
		h := newHost(t)
		h.submit(job("found", 0, 0, 1))
		for _, age := range ages {
			require.NoError(t, h.SetTask(berth.Task{Job: "found", ID: age.String(), Node: "n", Started: epoch.Add(-age * time.Hour)}))
		}
		require.Equal(t, epoch.Add(-5*time.Hour), h.cycle().Statuses[0].StartedAt)
	}
}

func TestTheIDOfATaskThatIsStillLeavingIsRefused(t *testing.T) {
	h := newHost(t)
	h.node("n", 2)
	task := berth.Task{Job: "named", ID: "t"}
	h.submit(job("named", 0, 0, 1))
	require.NoError(t, h.SetTask(task))
	bind := h.start().Binds[0]
	h.RemoveJob("named")
	h.submit(job("named", 0, 0, 1))
	require.ErrorContains(t, h.SetTask(task), "still leaving")
	h.report(bind.Report(scheduler.Exited))
	require.NoError(t, h.SetTask(task))
	require.Equal(t, []string{"t@n"}, placed(h.cycle()))
}
