package elasticquota_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/berth/berth"
	"github.com/berth/berth/plugins/elasticquota"
	"github.com/berth/berth/scheduler"
)

type host struct {
	*scheduler.Scheduler
	t     *testing.T
	binds map[string]scheduler.Bind
}

func newHost(t *testing.T, size int64) *host {
	t.Helper()
	s, err := scheduler.New(scheduler.WithPlugins(elasticquota.New()))
	require.NoError(t, err)
	h := &host{s, t, map[string]scheduler.Bind{}}
	h.node("n", size)
	return h
}

func (h *host) node(name string, size int64) {
	require.NoError(h.t, h.SetNode(berth.Node{Name: name, Allocatable: berth.Resources{"gpu": size, "cpu": 100}}))
}

func (h *host) quotas(quotas ...berth.Quota) {
	for _, q := range quotas {
		require.NoError(h.t, h.SetQuota(q))
	}
}

func (h *host) submit(jobs ...berth.Job) {
	for _, j := range jobs {
		require.NoError(h.t, h.SetJob(j))
	}
}

// run submits jobs, and runs one cycle.
func (h *host) run(jobs ...berth.Job) scheduler.Plan {
	h.submit(jobs...)
	plan := h.Schedule(time.Unix(0, 0))
	for _, b := range plan.Binds {
		h.binds[b.Job] = b
	}
	return plan
}

func (h *host) finish(name string) {
	require.NoError(h.t, h.Report(h.binds[name].Report(scheduler.Finished)))
	h.RemoveJob(name)
}

func (h *host) gated() int64 {
	for _, m := range h.Metrics() {
		if m.Labels["state"] == "gated" {
			return m.Value
		}
	}
	return -1
}

func TestAJobHeldByAMaxWakesOnlyForWhatCanChangeThat(t *testing.T) {
	for _, capped := range []string{"team", "org"} {
		for name, c := range map[string]struct {
			event func(*host)
			wakes bool
		}{
			"an unrelated task ends":      {func(h *host) { h.finish("unrelated") }, false},
			"a task without a quota ends": {func(h *host) { h.finish("plain") }, false},
			"an unrelated job comes":      {func(h *host) { h.submit(job("new", "other", gpus(1))) }, false},
			"an unrelated quota changes":  {func(h *host) { h.quotas(berth.Quota{Name: "other", Min: gpus(1)}) }, false},
			"a node comes":                {func(h *host) { h.node("m", 8) }, false},
			"its own CPU task ends":       {func(h *host) { h.finish("own-cpu") }, false},
			"its own GPU task ends":       {func(h *host) { h.finish("own") }, true},
			"a sibling's task ends":       {func(h *host) { h.finish("sibling") }, capped == "org"},
			"the cap is raised":           {func(h *host) { h.quotas(berth.Quota{Name: capped, Max: gpus(9)}) }, true},
			"a running job loses its place": {func(h *host) {
				h.submit(berth.Job{Name: "own", Quota: "team", Priority: -1, Groups: job("", "", gpus(2)).Groups})
			}, true},
		} {
			t.Run(capped+"/"+name, func(t *testing.T) {
				h := newHost(t, 16)
				org, team := berth.Quota{Name: "org"}, berth.Quota{Name: "team", Parent: "org"}
				want := scheduler.Reason{Requested: 1, Used: 2, Limit: 2}
				if team.Max = gpus(2); capped == "org" {
					team.Max, org.Max, want.Used, want.Limit = nil, gpus(4), 4, 4
				}
				h.quotas(org, team, berth.Quota{Name: "sibling", Parent: "org", Min: gpus(2)}, berth.Quota{Name: "other"})
				h.run(job("own", "team", gpus(2)), job("own-cpu", "team", berth.Resources{"cpu": 1}), job("sibling", "sibling", gpus(2)),
					job("unrelated", "other", gpus(2)), job("plain", "", gpus(2)))
				h.run(job("held", "team", gpus(1)))
				why := h.Explain("held")
				want.Code, want.Plugin, want.Quota, want.Resource, want.Message = elasticquota.CodeMax, elasticquota.Name, capped, "gpu", "it would go over its max"
				require.True(t, why.Gated)
				require.Equal(t, want, why.Reasons[0])
				require.EqualValues(t, 1, h.gated())
				c.event(h)
				require.Equal(t, c.wakes, h.gated() == 0)
			})
		}
	}
}

func TestAJobHeldByAnUnlentMinWakesWhenATaskWithoutAQuotaEnds(t *testing.T) {
	h := newHost(t, 8)
	h.quotas(berth.Quota{Name: "keeps", Min: gpus(4), NoLend: true}, berth.Quota{Name: "team"})
	h.run(job("plain", "", gpus(2)))
	h.run(job("held", "team", gpus(3)))
	why := h.Explain("held").Reasons[0]
	require.Equal(t, []string{elasticquota.CodeUnlent, "keeps"}, []string{why.Code, why.Quota})
	h.finish("plain")
	require.Equal(t, "held", h.run().Binds[0].Job)
}

func TestAJobAtItsCapPreemptsInsideItsQuota(t *testing.T) {
	h := newHost(t, 16)
	h.quotas(berth.Quota{Name: "team", Max: gpus(2)})
	h.run(job("cpu", "team", berth.Resources{"cpu": 1}), job("low", "team", gpus(2)))
	high := job("high", "team", gpus(2))
	high.Priority = 1
	plan := h.run(high)
	require.Len(t, plan.Evictions, 1)
	require.Equal(t, "low", plan.Evictions[0].Job)
	require.NoError(t, h.Report(plan.Evictions[0].Report(scheduler.Exited)))
	require.Equal(t, "high", h.run().Binds[0].Job)
}

func TestAJobWaitsForItsQuotaAndItsAncestors(t *testing.T) {
	h := newHost(t, 1)
	h.run(job("j", "team", gpus(1)))
	for _, q := range []berth.Quota{{Name: "team", Parent: "org"}, {Name: "org"}} {
		require.Contains(t, h.Explain("j").String(), `quota "`+q.Name+`": the quota is unknown`)
		h.quotas(q)
		require.Equal(t, q.Name == "org", len(h.run().Binds) == 1)
	}
	h.run(job("above", "org", gpus(0)))
	require.Equal(t, elasticquota.CodeNotLeaf, h.Explain("above").Code())
}

func TestAGuaranteeOfOneResourceIsEnoughToReclaimIt(t *testing.T) {
	h := newHost(t, 8)
	h.quotas(berth.Quota{Name: "guest"}, berth.Quota{Name: "home", Min: gpus(4)})
	h.run(job("borrower", "guest", berth.Resources{"gpu": 8, "cpu": 10}))
	require.Len(t, h.run(job("owner", "home", berth.Resources{"gpu": 4, "cpu": 10})).Evictions, 1)
}
