package elasticquota_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/berth/berth"
	"github.com/berth/berth/plugins/elasticquota"
	"github.com/berth/berth/scheduler"
)

func withHistory(t *testing.T, opts ...scheduler.Option) *host {
	t.Helper()
	s, err := scheduler.New(append(opts, scheduler.WithPlugins(elasticquota.New(elasticquota.WithHistory(time.Hour))))...)
	require.NoError(t, err)
	h := &host{s, t, map[string]scheduler.Bind{}}
	h.node("n", 100)
	h.quotas(berth.Quota{Name: "a"}, berth.Quota{Name: "b"})
	return h
}

func (h *host) share(quota string) (found elasticquota.Share) {
	h.View(func(s *scheduler.Session) {
		for _, share := range elasticquota.SharesOverTime(s) {
			if share.Quota == quota {
				found = share
			}
		}
	})
	return found
}

func hours(n float64) time.Time { return time.Unix(int64(n*3600), 0) }

func TestHistoryNeedsNoCycleAtATick(t *testing.T) {
	busy, idle := withHistory(t), withHistory(t)
	for _, h := range []*host{busy, idle} {
		assert.Zero(t, h.run(job("j", "a", gpus(80))).NextWake)
	}
	for at := hours(0); at.Before(hours(1)); at = at.Add(time.Minute) {
		assert.True(t, busy.Schedule(at).Empty())
	}
	for _, h := range []*host{busy, idle} {
		// The report counts at the next cycle, so the job has run for an hour.
		h.finish("j")
		h.Schedule(hours(1))
		assert.InDelta(t, 0.4, h.share("a").History["gpu"], 1e-6)
		assert.Zero(t, h.Schedule(hours(2)).NextWake)
		assert.InDelta(t, 0.2, h.share("a").History["gpu"], 1e-6)
	}
	assert.Equal(t, busy.share("a"), idle.share("a"))
}

func TestHistorySurvivesARestartAndAgesTheEntitlement(t *testing.T) {
	var stored scheduler.Stored
	before := withHistory(t)
	stored.Apply(before.run(job("j", "a", gpus(100))))
	before.finish("j")
	stored.Apply(before.Schedule(hours(1)))

	h := withHistory(t, scheduler.WithStored(stored))
	h.submit(job("a-job", "a", gpus(100)), job("b-job", "b", gpus(100)))
	plan := h.Schedule(hours(1))
	require.Len(t, plan.Binds, 1)
	assert.Equal(t, "b-job", plan.Binds[0].Job)
	assert.Equal(t, gpus(50), h.share("a").Entitlement)
	assert.Equal(t, gpus(33), h.share("a").Aged)
}

func TestHistoryFollowsCapacity(t *testing.T) {
	h := withHistory(t)
	h.run(job("j", "a", gpus(100)))
	h.node("more", 100)
	h.Schedule(hours(1))
	h.Schedule(hours(9))
	assert.InDelta(t, 0.5, h.share("a").History["gpu"], 1e-6)
}

func TestSharesGiveGuarantees(t *testing.T) {
	h := newHost(t, 12)
	h.quotas(
		berth.Quota{Name: "dept"}, berth.Quota{Name: "x", Parent: "dept", Min: gpus(4)}, berth.Quota{Name: "y", Parent: "dept", Min: gpus(12)},
		berth.Quota{Name: "other", Min: gpus(8)}, berth.Quota{Name: "zero", Min: gpus(0)}, berth.Quota{Name: "none"},
	)
	require.NoError(t, h.SetNode(berth.Node{Name: "cordoned", Allocatable: gpus(12), Cordoned: true}))
	for quota, want := range map[string]berth.Resources{"dept": gpus(8), "x": gpus(2), "y": gpus(6), "other": gpus(4), "zero": gpus(0), "none": {}} {
		assert.Equal(t, want, h.share(quota).Guarantee, quota)
	}
}

func TestSharesCountPartsOfDevicesAndNoImpossibleJob(t *testing.T) {
	h := newHost(t, 0)
	require.NoError(t, h.SetNode(berth.Node{Name: "shared", Allocatable: gpus(2), Devices: []string{"gpu"}}))
	h.quotas(berth.Quota{Name: "a", Min: gpus(1)})
	h.run(job("typo", "a", gpus(400)), berth.Job{Name: "j", Quota: "a", Groups: []berth.Group{{Count: 3, Share: gpus(250)}}})
	share := h.share("a")
	assert.Equal(t, gpus(1), share.Used)
	assert.Equal(t, gpus(750), share.Thousandths.Entitlement)
	assert.Equal(t, gpus(1000), share.Thousandths.Guarantee)
}
