package elasticquota_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/berth/berth"
	"github.com/berth/berth/plugins/elasticquota"
	"github.com/berth/berth/scheduler"
)

func victims(plan scheduler.Plan) (jobs []string) {
	for _, e := range plan.Evictions {
		jobs = append(jobs, e.Job)
	}
	return jobs
}

func (h *host) attempts() int64 {
	for _, m := range h.Metrics() {
		if m.Name == "attempts_total" {
			return m.Value
		}
	}
	return -1
}

func TestWhomReclaimMayTake(t *testing.T) {
	weight := func(n int64) *int64 { return &n }
	both := func(gpu, cpu int64) berth.Resources { return berth.Resources{"gpu": gpu, "cpu": cpu} }
	for name, c := range map[string]struct {
		quotas  []berth.Quota
		running []berth.Job
		taker   berth.Job
		want    []string
	}{
		"an owed job takes a unit that ends below its guarantee": {
			[]berth.Quota{{Name: "a", Min: gpus(6)}, {Name: "b", Min: gpus(2)}},
			[]berth.Job{job("big", "a", gpus(8))}, job("taker", "b", gpus(2)), []string{"big"},
		},
		"a parent's guarantee covers a child that has none": {
			[]berth.Quota{{Name: "org", Min: gpus(4)}, {Name: "a", Parent: "org"}, {Name: "b", Min: gpus(4)}, {Name: "c"}},
			[]berth.Job{job("borrowed", "c", gpus(4)), job("covered", "a", gpus(4))}, job("taker", "b", gpus(4)), []string{"borrowed"},
		},
		"a guarantee of CPU does not cover GPUs in which the taker is owed": {
			[]berth.Quota{{Name: "a", Min: berth.Resources{"cpu": 50}}, {Name: "b", Min: gpus(4)}},
			[]berth.Job{job("held", "a", both(8, 10))}, job("taker", "b", both(4, 10)), []string{"held"},
		},
		"a parent's guarantee gives no right against a sibling": {
			[]berth.Quota{{Name: "org", Min: gpus(8)}, {Name: "a", Parent: "org"}, {Name: "b", Parent: "org"}},
			[]berth.Job{job("sibling", "a", gpus(8))}, job("taker", "b", gpus(5)), nil,
		},
		"a job that is not owed takes if the other keeps a larger fraction": {
			[]berth.Quota{{Name: "a", Weight: weight(1)}, {Name: "b", Weight: weight(1)}},
			[]berth.Job{job("first", "a", gpus(3)), job("second", "a", gpus(3))}, job("taker", "b", gpus(3)), []string{"second"},
		},
		"but not if it would keep a smaller one": {
			[]berth.Quota{{Name: "a", Weight: weight(1)}, {Name: "b", Weight: weight(1)}},
			[]berth.Job{job("big", "a", gpus(6)), job("own", "b", gpus(2))}, job("taker", "b", gpus(2)), nil,
		},
	} {
		t.Run(name, func(t *testing.T) {
			h := newHost(t, 8)
			h.quotas(c.quotas...)
			require.Len(t, h.run(c.running...).Binds, len(c.running))
			assert.Equal(t, c.want, victims(h.run(c.taker)))
		})
	}
}

func TestABorrowerSleepsUntilItsQuotaHasRoom(t *testing.T) {
	h := newHost(t, 8)
	h.quotas(berth.Quota{Name: "a", Min: gpus(4)}, berth.Quota{Name: "b", Min: gpus(4)})
	h.run(job("a1", "a", gpus(4)), job("b1", "b", gpus(4)))
	h.run(job("waits", "a", gpus(4)))
	require.Contains(t, h.Explain("waits").String(), elasticquota.CodeBorrow)

	before := h.attempts()
	for i := range 5 {
		name := fmt.Sprint("b-", i)
		h.run(job(name, "b", gpus(1)))
		h.RemoveJob(name)
		h.run()
	}
	assert.Equal(t, before+5, h.attempts(), "only the new jobs are tried")

	h.quotas(berth.Quota{Name: "b"}, berth.Quota{Name: "a", Min: gpus(8)})
	assert.Equal(t, []string{"b1"}, victims(h.run()))
}

func TestANonPreemptibleJobWakesWhenNobodyNamesItsResource(t *testing.T) {
	h := newHost(t, 8)
	h.quotas(berth.Quota{Name: "a", Min: gpus(4)}, berth.Quota{Name: "b", Min: berth.Resources{"cpu": 1}})
	pinned := job("pinned", "a", berth.Resources{"gpu": 1, "cpu": 2})
	pinned.NonPreemptible = true
	require.Empty(t, h.run(pinned).Binds)
	require.Equal(t, elasticquota.CodeNonPreemptible, h.Explain("pinned").Code())
	h.quotas(berth.Quota{Name: "b"})
	assert.Len(t, h.run().Binds, 1)
}
