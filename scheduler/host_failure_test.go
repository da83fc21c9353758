package scheduler_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/berth/berth"
	"github.com/berth/berth/scheduler"
)

func (h *host) status(job string) scheduler.Status {
	h.t.Helper()
	status, ok := h.Status(job)
	require.True(h.t, ok, job)
	return status
}

// restarted returns a host that goes on from what this one has stored. Nothing is set yet.
func (h *host) restarted(opts ...scheduler.Option) *host {
	after := newHost(h.t, append(opts, scheduler.WithStored(roundTrip(h.t, h.stored)))...)
	after.now, after.stored = h.now, roundTrip(h.t, h.stored)
	return after
}

// nextStart runs cycles until one binds, confirms its binds, and returns them with the time that this took.
func (h *host) nextStart() ([]scheduler.Bind, time.Duration) {
	h.t.Helper()
	from := h.now
	for plan := h.start(); ; plan = h.start() {
		if len(plan.Binds) > 0 {
			return plan.Binds, h.now.Sub(from)
		}
		require.NotZero(h.t, plan.NextWake, "nothing will ever start")
		h.now = plan.NextWake
	}
}

func actions(plan scheduler.Plan) (list []string) {
	for _, e := range plan.Evictions {
		list = append(list, e.Task+":"+string(e.Action))
	}
	return list
}

func TestCrashesBackOffUntilATaskHasRunForTenMinutes(t *testing.T) {
	for _, tasks := range []int{1, 4} {
		h := newHost(t)
		h.node("n", 4)
		h.submit(job("j", 0, tasks, 1))
		binds, _ := h.nextStart()
		for i, c := range []struct{ ran, waits time.Duration }{
			{time.Second, 0}, {time.Second, time.Second}, {0, 2 * time.Second}, {9 * time.Minute, 4 * time.Second},
			{10 * time.Minute, 0}, {time.Second, time.Second},
		} {
			h.now = h.now.Add(c.ran)
			for _, b := range binds {
				h.report(b.Report(scheduler.Exited))
			}
			var waited time.Duration
			binds, waited = h.nextStart()
			require.Equal(t, c.waits, waited, "crash %d of %d tasks", i, tasks)
		}
		require.Equal(t, 6*tasks, h.status("j").Failures.Exits)
	}
}

func TestOnlyAnExitThatNobodyAskedForIsAFailure(t *testing.T) {
	for name, c := range map[string]struct {
		before func(*host)
		failed bool
	}{
		"a crash":      {func(*host) {}, true},
		"node removed": {func(h *host) { h.RemoveNode("n") }, false},
		"preempted":    {func(h *host) { h.submit(job("high", 1, 1, 1)) }, false},
		"on request":   {func(h *host) { require.NoError(t, h.Evict("j")) }, false},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHost(t)
			h.node("n", 1)
			j := job("j", 0, 1, 1)
			j.MaxRetries = new(0)
			h.submit(j)
			bind := h.start().Binds[0]
			c.before(h)
			h.cycle()
			h.report(bind.Report(scheduler.Exited))
			require.Equal(t, c.failed, h.status("j").Failed)
		})
	}
}

func TestAJobThatHasFailedStopsAndStaysSoAcrossARestart(t *testing.T) {
	h := newHost(t)
	h.node("n", 2)
	j := job("j", 0, 2, 1)
	j.MaxRetries = new(0)
	h.submit(j)
	crash := h.start().Binds[0].Report(scheduler.Exited)
	crash.Message = "out of memory\xff" + strings.Repeat("!", 5000)
	h.report(crash)
	plan := h.cycle()
	require.Equal(t, []string{"j-1:remove"}, actions(plan))
	require.Empty(t, plan.Binds)
	h.report(plan.Evictions[0].Report(scheduler.Exited))
	h.cycle()

	h = h.restarted()
	h.node("n", 2)
	h.submit(j)
	require.Empty(t, h.after(time.Hour).Binds)
	failures := h.status("j").Failures
	require.Equal(t, []any{1, "j-0", "n"}, []any{failures.Exits, failures.Task, failures.Node})
	require.Len(t, failures.Message, scheduler.MaxMessage)

	j.MaxRetries = new(1)
	h.submit(j)
	require.Len(t, h.cycle().Binds, 2, "more retries bring it back")
}

func TestEveryStopComesThroughThePlanOnce(t *testing.T) {
	suspended := job("j", 0, 2, 1)
	suspended.Suspended = true
	for name, c := range map[string]struct {
		change func(*host) *host
		want   []string
	}{
		"removed":     {func(h *host) *host { h.RemoveJob("j"); return h }, []string{"j-0:remove", "j-1:remove"}},
		"lower count": {func(h *host) *host { h.submit(job("j", 0, 1, 1)); return h }, []string{"j-1:remove"}},
		"suspended":   {func(h *host) *host { h.submit(suspended); return h }, []string{"j-0:suspend", "j-1:suspend"}},
		"not set":     {func(h *host) *host { return h.restarted() }, []string{"j-0:remove", "j-1:remove"}},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHost(t)
			h.node("n", 2)
			j := job("j", 0, 2, 1)
			j.Grace = time.Minute
			h.submit(j)
			binds := h.start().Binds
			h.cycle()
			h = c.change(h)
			plan := h.cycle()
			require.Equal(t, c.want, actions(plan))
			last := plan.Evictions[len(plan.Evictions)-1]
			require.Equal(t, binds[1].Attempt, last.Bind)
			require.Empty(t, h.cycle().Evictions)

			h.report(last.Report(scheduler.EvictionFailed), last.Report(scheduler.EvictionFailed))
			require.Equal(t, h.now.Add(time.Second), h.cycle().NextWake)
			again := h.after(time.Second).Evictions
			require.Len(t, again, 1, "a stop that has failed is tried again")
			require.Greater(t, again[0].Attempt, last.Attempt)
		})
	}
}

func TestASuspendedJobResumesInItsOldPlace(t *testing.T) {
	h := newHost(t)
	h.node("n", 1)
	first := job("first", 0, 1, 1)
	h.submit(first)
	h.start()
	h.now = h.now.Add(time.Minute)
	first.Suspended = true
	h.submit(first, job("second", 0, 1, 1), job("third", 0, 1, 1))
	h.report(h.cycle().Evictions[0].Report(scheduler.Exited))
	second := h.start().Binds[0]
	require.Equal(t, "second", second.Job)
	first.Suspended = false
	h.submit(first)
	h.report(second.Report(scheduler.Finished))
	require.Equal(t, []string{"first-0@n"}, placed(h.cycle()))
}

func TestAGangThatIsEvictedHasFinishedOnlyIfAllOfItHas(t *testing.T) {
	const f, x = scheduler.Finished, scheduler.Exited
	for name, c := range map[string]struct {
		outcomes []scheduler.Outcome
		again    int
	}{
		"all":   {[]scheduler.Outcome{f, f, f}, 0},
		"first": {[]scheduler.Outcome{f, x, x}, 3},
		"last":  {[]scheduler.Outcome{x, x, f}, 3},
		"both":  {[]scheduler.Outcome{f, x, f}, 3},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHost(t)
			h.node("n", 3)
			jobs := []berth.Job{job("gang", 0, 3, 1), job("high", 1, 1, 3)}
			h.submit(jobs[0])
			h.start()
			h.submit(jobs[1])
			for i, e := range h.cycle().Evictions {
				h.cycle()
				h = h.restarted()
				h.node("n", 3)
				h.submit(jobs...)
				h.report(e.Report(c.outcomes[i]))
			}
			h.report(h.start().Binds[0].Report(scheduler.Finished))
			require.Len(t, h.cycle().Binds, c.again)
		})
	}
}

func TestANamedTaskThatFinishedInVainCountsForNothing(t *testing.T) {
	h := newHost(t)
	h.node("n", 2)
	gang := job("gang", 0, 0, 1)
	gang.MinAvailable = 2
	h.submit(gang)
	set := func(id string, finished bool) {
		require.NoError(t, h.SetTask(berth.Task{Job: "gang", ID: id, Finished: finished}))
	}
	set("a", false)
	set("b", false)
	h.start()
	require.NoError(t, h.Evict("gang"))
	h.cycle()
	set("a", true)
	h.RemoveTask("gang", "b")
	set("a", true)
	set("c", false)
	require.Empty(t, h.cycle().Binds)
	set("d", false)
	require.Equal(t, []string{"c@n", "d@n"}, placed(h.cycle()))
}

func TestAGangRestartsTogetherInTheRoomThatItHad(t *testing.T) {
	h := newHost(t)
	h.node("n", 3)
	ring := job("ring", 0, 3, 1)
	ring.RestartTogether = true
	h.submit(ring)
	h.report(h.start().Binds[1].Report(scheduler.Exited))
	h.submit(job("other", 0, 1, 1))
	plan := h.cycle()
	require.Equal(t, []string{"ring-0:restart", "ring-2:restart"}, actions(plan))
	require.Empty(t, plan.Binds)

	h = h.restarted()
	h.node("n", 3)
	h.submit(ring, job("other", 0, 1, 1))
	h.report(plan.Evictions[0].Report(scheduler.Finished))
	require.Empty(t, h.cycle().Binds)
	h.report(plan.Evictions[1].Report(scheduler.Exited))
	require.ElementsMatch(t, []string{"ring-0@n", "ring-1@n", "ring-2@n"}, placed(h.cycle()))
	require.Equal(t, 1, h.status("ring").Failures.Exits)
}

func (h *host) suspect(node string) (suspect bool) {
	h.View(func(s *scheduler.Session) {
		n, _ := s.Cluster().Node(node)
		suspect = s.Cluster().Suspect(n)
	})
	return suspect
}

func TestANodeIsSuspectAfterFailingThreeJobs(t *testing.T) {
	jobs := []berth.Job{job("a", 0, 2, 1), job("b", 0, 1, 1), job("c", 0, 1, 1)}
	for name, c := range map[string]struct {
		then    func(*host) *host
		suspect bool
	}{
		"for a while":  {func(h *host) *host { h.after(10*time.Minute - 1); return h }, true},
		"not for ever": {func(h *host) *host { h.after(10 * time.Minute); return h }, false},
		"twice as long next time": {func(h *host) *host {
			h.report(h.after(10 * time.Minute).Binds[0].Report(scheduler.BindFailed))
			h.cycle()
			h.after(20*time.Minute - 1)
			return h
		}, true},
		"until a success":         {func(h *host) *host { h.nextStart(); return h }, false},
		"until it changes":        {func(h *host) *host { h.node("n", 9); return h }, false},
		"after a restart":         {func(h *host) *host { h = h.restarted(); h.node("n", 4); h.cycle(); return h }, true},
		"unless it changed there": {func(h *host) *host { h = h.restarted(); h.node("n", 9); h.cycle(); return h }, false},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHost(t)
			h.node("n", 4)
			h.submit(jobs...)
			for _, b := range h.cycle().Binds {
				require.False(t, h.suspect("n"))
				h.report(b.Report(scheduler.BindFailed))
			}
			h.cycle()
			require.Equal(t, c.suspect, c.then(h).suspect("n"))
		})
	}
}

func TestAJobThatNeverRunsEvictsEverMoreSeldom(t *testing.T) {
	for _, outcome := range []scheduler.Outcome{scheduler.BindFailed, scheduler.Exited} {
		h := newHost(t)
		h.node("n", 1)
		h.submit(job("healthy", 0, 1, 1))
		h.start()
		h.submit(job("bad", 1, 1, 1))
		evictions := 0
		for h.now.Sub(epoch) < 24*time.Hour {
			plan := h.cycle()
			evictions += len(plan.Evictions)
			for _, e := range plan.Evictions {
				h.report(e.Report(scheduler.Exited))
			}
			for _, b := range plan.Binds {
				if b.Job == "healthy" || outcome == scheduler.Exited {
					h.report(b.Report(scheduler.Bound))
				}
				if b.Job == "bad" {
					h.report(b.Report(outcome))
				}
			}
			if len(plan.Binds)+len(plan.Evictions) == 0 {
				require.NotZero(t, plan.NextWake)
				h.now = plan.NextWake
			}
		}
		// Waits of 10, 20, 40 ... minutes fill a day after eight.
		require.InDelta(t, 8, evictions, 1, outcome)
	}
}

func TestEachTimeoutOfAClaimDoublesTheNext(t *testing.T) {
	h := newHost(t)
	h.node("n", 3)
	for _, name := range []string{"a", "b", "c"} {
		slow := job(name, 0, 1, 1)
		slow.Grace = time.Hour
		h.submit(slow)
	}
	h.start()
	h.submit(job("high", 1, 1, 1))
	for _, timeout := range []time.Duration{10, 20, 40} {
		plan := h.cycle()
		require.Len(t, plan.Evictions, 1)
		require.Equal(t, time.Hour+timeout*time.Minute, plan.NextWake.Sub(h.now))
		h.now = plan.NextWake
	}
}

func TestEvictRefusesWhatItDoesNotKnow(t *testing.T) {
	h := newHost(t)
	h.node("n", 2)
	h.submit(job("j", 0, 2, 1))
	h.start()
	require.ErrorIs(t, h.Evict("other"), berth.ErrInvalid)
	require.ErrorContains(t, h.Evict("j", "j-0", "j-7"), `no task "j-7"`)
	require.Empty(t, h.cycle().Evictions)
}
