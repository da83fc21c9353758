package scheduler_test

import (
	"fmt"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/berth/berth"
	"github.com/berth/berth/cache"
	"github.com/berth/berth/plugins"
	"github.com/berth/berth/plugins/cooldown"
	"github.com/berth/berth/plugins/expectedruntime"
	"github.com/berth/berth/scheduler"
)

func TestACycleInWhichNothingChangedDoesNotAllocate(t *testing.T) {
	h := newHost(t, scheduler.WithPlugins(plugins.Default()...))
	h.node("n", 2)
	h.submit(job("low", 0, 1, 2))
	h.cycle()
	h.submit(job("nominated", 1, 1, 2), job("parked", 0, 1, 2))
	h.cycle()
	h.cycle()
	require.Zero(t, testing.AllocsPerRun(100, func() {
		h.now = h.now.Add(time.Second)
		h.Schedule(h.now)
	}))
}

func TestProtectedVictimsCostNothingUntilOneExpires(t *testing.T) {
	h := newHost(t, scheduler.WithPlugins(plugins.Default()...))
	h.node("n", 1)
	require.NoError(t, h.SetNode(berth.Node{Name: "other", Allocatable: berth.Resources{"cpu": 1}}))
	low := job("low", 0, 1, 1)
	low.Annotations = map[string]string{cooldown.Key: "1h"}
	h.submit(low)
	h.cycle()
	h.submit(job("high", 1, 1, 1))
	require.Equal(t, epoch.Add(time.Hour), h.cycle().NextWake)
	require.Equal(t, `job "high" is waiting: cannot preempt job "low": it is in its cooldown until 2026-01-01T01:00:00Z; `+
		`on 2 nodes, insufficient gpu: none is free, and a task asks for 1; cannot preempt: the victims that may go would not make room [no-victims]`, h.Explain("high").String())
	before := h.metric("attempts_total")
	for range 10 {
		h.submit(berth.Job{Name: "noise", Groups: []berth.Group{{Count: 1, Request: berth.Resources{"cpu": 1}}}})
		h.report(h.after(time.Minute).Binds[0].Report(scheduler.Finished))
		h.RemoveJob("noise")
	}
	require.Equal(t, before+10, h.metric("attempts_total"))
	require.Equal(t, []string{"low-0"}, evicted(h.after(50*time.Minute)))
}

func TestAGangSleepsUntilThereMayBeRoomForAllOfIt(t *testing.T) {
	h := newHost(t, scheduler.WithPlugins(plugins.Default()...))
	for i := range 20 {
		h.node(fmt.Sprint("n", i), 1)
		h.submit(job(fmt.Sprint("single-", i), 0, 1, 1))
	}
	running := h.cycle().Binds
	h.submit(job("gang", 0, 10, 1))
	h.cycle()
	before := h.metric("attempts_total")
	for _, b := range running[:9] {
		h.report(b.Report(scheduler.Finished))
		require.Empty(t, h.cycle().Binds)
	}
	require.Equal(t, before, h.metric("attempts_total"))
	h.report(running[9].Report(scheduler.Finished))
	require.Len(t, h.cycle().Binds, 10)
}

func TestRoomUnderAnEntitlementWakesOnlyTheJobsThatUseIt(t *testing.T) {
	h := newHost(t, scheduler.WithPlugins(plugins.Default()...))
	require.NoError(t, h.SetNode(berth.Node{Name: "n", Allocatable: berth.Resources{"gpu": 8, "memory": 1 << 20}}))
	for _, quota := range []string{"a", "b"} {
		require.NoError(t, h.SetQuota(berth.Quota{Name: quota, Min: gpus(4)}))
		for i := range 100 {
			j := job(fmt.Sprint(quota, i), 0, 1, 1)
			j.Quota, j.Groups[0].Request["memory"] = quota, int64(1+i)
			h.submit(j)
		}
	}
	running := h.cycle().Binds
	h.cycle()
	before := h.metric("attempts_total")
	h.report(running[0].Report(scheduler.Finished))
	require.Equal(t, []string{"a4-0@n"}, placed(h.cycle()))
	require.Less(t, h.metric("attempts_total")-before, int64(5))
}

func TestTheClaimsOfALargeGangAreReviewedOnceItsBindsAreReported(t *testing.T) {
	for name, end := range map[string]func(*host, scheduler.Bind) scheduler.Plan{
		"the last fails": func(h *host, last scheduler.Bind) scheduler.Plan {
			h.report(last.Report(scheduler.BindFailed))
			return h.cycle()
		},
		"the last succeeds": func(h *host, last scheduler.Bind) scheduler.Plan {
			h.report(last.Report(scheduler.Bound))
			return h.cycle()
		},
		"the backoff ends": func(h *host, _ scheduler.Bind) scheduler.Plan { return h.after(time.Second) },
	} {
		h := newHost(t)
		h.node("a", 50)
		h.node("b", 50)
		h.submit(job("gang", 1, 100, 1))
		binds := h.cycle().Binds
		for _, b := range binds[1:] {
			h.report(b.Report(scheduler.BindFailed))
		}
		h.submit(job("small", 0, 1, 1))
		h.RemoveNode("b")
		plan := h.cycle()
		require.Empty(t, plan.Binds, name)
		require.Equal(t, epoch.Add(time.Second), plan.NextWake, name)
		require.Equal(t, []string{"small-0@a"}, placed(end(h, binds[0])), name)
	}
}

func TestAWorkLimitSplitsACycleAndKeepsItsOrder(t *testing.T) {
	run := func(limit int) (binds []string, cycles int) {
		h := newHost(t, scheduler.WithPlugins(plugins.Default()...), scheduler.WithWorkLimit(limit))
		for i := range 10 {
			h.node(fmt.Sprint("n", i), 8)
			require.NoError(t, h.SetQuota(berth.Quota{Name: fmt.Sprint("q", i), Min: gpus(int64(i))}))
		}
		for i := range 100 {
			j := job(fmt.Sprint("j", i), i%3, 1+i%2, int64(1+i%4))
			j.Quota = fmt.Sprint("q", i%7)
			h.submit(j)
		}
		for plan := h.cycle(); ; plan = h.cycle() {
			if limit > 0 {
				require.LessOrEqual(t, len(plan.Binds), limit+1)
			}
			for _, b := range plan.Binds {
				h.report(b.Report(scheduler.Bound))
			}
			if binds, cycles = append(binds, placed(plan)...), cycles+1; !plan.NextWake.Equal(h.now) {
				return binds, cycles
			}
		}
	}
	whole, _ := run(0)
	for _, limit := range []int{1, 7} {
		split, cycles := run(limit)
		require.Equal(t, whole, split)
		require.Greater(t, cycles, len(whole)/(limit+1))
	}
}

func TestTheHeapComesBackAfterAMillionDistinctJobs(t *testing.T) {
	jobs, wave := 1_000_000, 20_000
	if testing.Short() {
		jobs = 2 * wave
	}
	live := func() int64 {
		var m runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&m)
		return int64(m.HeapAlloc)
	}
	s, err := scheduler.New(scheduler.WithPlugins(plugins.Default()...))
	require.NoError(t, err)
	require.NoError(t, s.SetNode(berth.Node{Name: "n", Allocatable: berth.Resources{"memory": 1 << 40, "slot": int64(wave / 2)}}))
	before, now, binds := live(), epoch, 0
	for first := 0; first < jobs; first += wave {
		for i := first; i < first+wave; i++ {
			j := berth.Job{
				Name: fmt.Sprint("job-", i), Annotations: map[string]string{cooldown.Key: fmt.Sprint(i), expectedruntime.RuntimeKey: fmt.Sprint(i + 1)},
				Groups: []berth.Group{{Count: 1, Request: berth.Resources{"memory": int64(i + 1), "slot": 1}}},
			}
			if i%100 == 0 {
				j.Quota, j.Groups[0].Request[fmt.Sprint("r", i)], j.Annotations[cooldown.Key] = fmt.Sprint("q", i), 1, fmt.Sprint("bad", i)
			}
			if err := s.SetJob(j); err != nil {
				t.Fatal(err)
			}
		}
		plan := s.Schedule(now)
		for i := first; i < first+wave; i++ {
			s.RemoveJob(fmt.Sprint("job-", i))
		}
		for _, b := range plan.Binds {
			if err := s.Report(b.Report(scheduler.Exited)); err != nil {
				t.Fatal(err)
			}
		}
		binds, now = binds+len(plan.Binds), now.Add(time.Second)
		require.Len(t, s.Schedule(now).Removed, wave)
	}
	require.Equal(t, jobs/2, binds)
	require.Less(t, live()-before, int64(3<<19))
	runtime.KeepAlive(s)
}

func TestJobsThatKeepWakingDoNotUseUpTheWorkLimit(t *testing.T) {
	h := newHost(t, scheduler.WithWorkLimit(5), with(func(r *scheduler.Registry) {
		r.AddPreEnqueueFn(func(_ *scheduler.Session, j cache.Job) scheduler.Verdict {
			if j.Priority() > 0 {
				return scheduler.Refuse("never")
			}
			return scheduler.Allow
		})
	}))
	for i := range 12 {
		h.submit(job(fmt.Sprint("refused", i), 1, 1, 1))
	}
	h.submit(job("fits", 0, 1, 1))
	var binds []int
	for size := range int64(5) {
		h.node("n", size+1)
		binds = append(binds, len(h.cycle().Binds))
	}
	require.Equal(t, []int{0, 0, 0, 0, 1}, binds)
}

func TestAWaveOfPreemptionsInAFullQuotaTriesEachJobAFewTimes(t *testing.T) {
	const jobs = 100
	h := newHost(t, scheduler.WithPlugins(plugins.Default()...))
	h.node("n", 2*jobs)
	require.NoError(t, h.SetQuota(berth.Quota{Name: "team", Max: gpus(jobs)}))
	var plan scheduler.Plan
	for priority := range 2 {
		for i := range jobs {
			j := job(fmt.Sprint(priority, "-", i), priority, 1, 1)
			j.Quota = "team"
			h.submit(j)
		}
		plan = h.start()
	}
	require.Len(t, plan.Evictions, jobs)
	require.LessOrEqual(t, h.metric("attempts_total"), int64(4*jobs))
}
