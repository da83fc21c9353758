package scheduler_test

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/berth/berth/cache"
	"github.com/berth/berth/plugins"
	"github.com/berth/berth/plugins/expectedruntime"
	"github.com/berth/berth/plugins/reservation"
	"github.com/berth/berth/scheduler"
)

func TestAHookThatFailsInAWhatIfCostsOnlyItsOwnJob(t *testing.T) {
	h := newHost(t, scheduler.WithPlugins(reservation.New()), with(func(r *scheduler.Registry) {
		r.AddAdmissionFn(func(_ *scheduler.Session, q scheduler.Request) scheduler.Verdict {
			if q.Job().Name() == "bad" {
				return scheduler.Fail(errors.New("no answer"))
			}
			return scheduler.Allow
		})
	}))
	h.node("n", 8)
	h.submit(job("bad", 1, 1, 1), job("good", 0, 1, 1))
	plan := h.cycle()
	require.Equal(t, []string{"good-0@n"}, placed(plan))
	require.Equal(t, []scheduler.Warning{{Job: "bad", Plugin: "test", Message: "no answer"}}, plan.Warnings)
}

func TestANominationHookThatFailsIsAskedAgain(t *testing.T) {
	failing := true
	h := newHost(t, scheduler.WithActions(scheduler.Allocate, scheduler.Requeue), with(func(r *scheduler.Registry) {
		r.AddRequeueCandidateNominationFn(func(_ *scheduler.Session, j cache.Job) scheduler.RequeueOpinion {
			if failing && j.Name() == "low" {
				panic("no answer")
			}
			return scheduler.RequeueOpinion{Nominate: true}
		})
	}))
	h.node("n", 1)
	h.submit(job("low", 0, 1, 1))
	h.start()
	h.submit(job("high", 1, 1, 1))
	require.Equal(t, epoch.Add(10*time.Second), h.cycle().NextWake)
	failing = false
	require.Equal(t, []string{"low-0"}, evicted(h.after(10*time.Second)))
}

func TestStateThatCouldNotBeSavedIsAskedForAgain(t *testing.T) {
	failing := true
	h := newHost(t, with(func(r *scheduler.Registry) {
		r.KeepState(1, func() []byte {
			if failing {
				panic("no answer")
			}
			return []byte("state")
		}, func(int, []byte) error { return nil })
	}))
	h.node("n", 1)
	require.Equal(t, epoch.Add(10*time.Second), h.cycle().NextWake)
	failing = false
	plan := h.after(10 * time.Second)
	require.Len(t, plan.PluginStates, 1)
	require.Zero(t, plan.NextWake)
}

func TestAFailedRequeueIsExplainedAndEarnsNoDelay(t *testing.T) {
	h := newHost(t, scheduler.WithPlugins(plugins.Default()...), scheduler.WithActions(scheduler.Allocate, scheduler.Requeue))
	h.node("n", 1)
	low := job("low", 0, 1, 1)
	low.Annotations = map[string]string{expectedruntime.RuntimeKey: "1m", expectedruntime.DelayKey: "1d"}
	h.submit(low)
	h.start()
	h.submit(job("high", 1, 1, 1))
	h.report(h.after(time.Minute).Evictions[0].Report(scheduler.EvictionFailed))
	require.Equal(t, h.now.Add(time.Second), h.cycle().NextWake)
	require.Equal(t, `job "high" is waiting: cannot requeue job "low": its last eviction failed, and it is left alone until 2026-01-01T00:01:01Z [eviction-failed]; `+
		`on 1 node, insufficient gpu: none is free, and a task asks for 1; cannot requeue: the victims that may go would not make room [no-victims]`, h.Explain("high").String())
	require.Equal(t, []string{"low-0"}, evicted(h.after(time.Second)))
}

func TestAQuotaThatHasTheWholeClusterIsNotSaidToBorrow(t *testing.T) {
	h := newHost(t, scheduler.WithPlugins(plugins.Default()...))
	h.node("n", 2)
	fixed := job("fixed", 0, 1, 1)
	fixed.NonPreemptible = true
	h.submit(fixed, job("low", 0, 1, 1))
	h.start()
	h.submit(job("high", 1, 1, 2))
	h.cycle()
	require.Equal(t, `job "high" is waiting: on 1 node, insufficient gpu: none is free, and a task asks for 2; cannot preempt: the victims that may go would not make room [no-victims]`,
		h.Explain("high").String())
}
