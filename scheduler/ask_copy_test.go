package scheduler_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/berth/berth"
	"github.com/berth/berth/scheduler"
)

func (h *host) copy(opts ...scheduler.Option) *host {
	h.t.Helper()
	s, err := h.Copy(opts...)
	require.NoError(h.t, err)
	return &host{Scheduler: s, t: h.t, now: h.now}
}

func TestACopyGivesFreshPluginsTheirStateAndLastValues(t *testing.T) {
	type memory struct {
		kept    string
		numbers []int
		texts   []string
	}
	plugin := func(m *memory) scheduler.Option {
		return with(func(r *scheduler.Registry) {
			r.KeepState(1, func() []byte { return []byte(m.kept) }, func(_ int, data []byte) error { m.kept = string(data); return nil })
			scheduler.AddNotifyFn(r, func(n int) error { m.numbers = append(m.numbers, n); return nil })
			scheduler.AddNotifyFn(r, func(text string) error { m.texts = append(m.texts, text); return nil })
		})
	}
	h := newHost(t, plugin(&memory{kept: "not in any plan yet"}))
	require.NoError(t, scheduler.Notify(h.Scheduler, "test", 1))
	require.NoError(t, scheduler.Notify(h.Scheduler, "test", "one"))
	require.NoError(t, scheduler.Notify(h.Scheduler, "test", 2))

	var second, third memory
	h.copy(plugin(&second)).copy(plugin(&third))
	require.Equal(t, memory{"not in any plan yet", []int{2}, []string{"one"}}, second)
	require.Equal(t, second, third)
	h.copy()
}

func TestACopyKeepsTheSettingsThatItIsNotGiven(t *testing.T) {
	h := newHost(t, scheduler.WithClaimTimeout(time.Minute))
	h.node("n", 1)
	h.submit(job("low", 0, 1, 1))
	h.cycle()
	h.submit(job("high", 1, 1, 1))

	require.Empty(t, h.copy(scheduler.WithActions(scheduler.Allocate)).cycle().Evictions)
	plan := h.copy().cycle()
	require.Empty(t, plan.Binds, "a bind that is under way is not repeated")
	require.Equal(t, epoch.Add(time.Minute), plan.NextWake)
	require.Equal(t, plan.Evictions, h.cycle().Evictions)
}

func TestABindIsAPlainValueThatSaysWhatToStart(t *testing.T) {
	h := newHost(t)
	require.NoError(t, h.SetNode(berth.Node{Name: "n", Allocatable: berth.Resources{"cpu": 4000, "gpu": 2}, Devices: []string{"gpu"}}))
	h.submit(berth.Job{Name: "j", Groups: []berth.Group{
		{Name: "leader", Count: 1, Request: gpus(1)},
		{Name: "workers", Count: 2, Request: berth.Resources{"cpu": 500}, Share: gpus(500)},
	}})
	binds := h.cycle().Binds
	peers := h.Binds("j")
	require.ElementsMatch(t, binds, peers)
	last := peers[2]
	require.Equal(t, []any{"workers", 1}, []any{last.Group, last.Index})
	require.Equal(t, berth.Resources{"cpu": 500}, last.Allocation.Request())
	require.Equal(t, gpus(500), last.Allocation.Share())
	require.Equal(t, peers[1].Allocation.Devices(), last.Allocation.Devices())
	require.NotEqual(t, peers[0].Allocation.Devices(), last.Allocation.Devices())

	data, err := json.Marshal(last)
	require.NoError(t, err)
	var sent scheduler.Bind
	require.NoError(t, json.Unmarshal(data, &sent))
	require.True(t, map[scheduler.Bind]bool{last: true}[sent])
}
