package report

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/berth/berth"
	"github.com/berth/berth/plugins/config"
	"github.com/berth/berth/scheduler"
	"github.com/berth/berth/scheduler/sim"
)

// A guest has all 4 GPUs for 100s, the owner takes 3 for 100s, and then the
// guest starts again and needs 300s.
func TestTheRecorderFollowsUseEntitlementAndReasons(t *testing.T) {
	job := func(name string, gpus int64, at, runtime time.Duration) sim.Job {
		groups := []berth.Group{{Count: 1, Request: berth.Resources{"gpu": gpus}}}
		return sim.Job{Job: berth.Job{Name: name, Quota: name, Groups: groups}, At: at * time.Second, Runtime: runtime * time.Second}
	}
	w := &sim.Workload{
		Nodes:  []berth.Node{{Name: "n", Allocatable: berth.Resources{"gpu": 4}}},
		Quotas: []berth.Quota{{Name: "guest"}, {Name: "owner", Min: berth.Resources{"gpu": 3}}},
		Jobs:   []sim.Job{job("guest", 4, 0, 300), job("owner", 3, 100, 100)},
	}
	r := NewRecorder()
	_, err := sim.Run(t.Context(), w, config.Default().Options, sim.OnInstant(r.Instant))
	require.NoError(t, err)

	integral := func(s *series) (sum float64) {
		for _, bucket := range s.sums {
			sum += bucket
		}
		return sum
	}
	guest, owner := r.shares[shareKey{"guest", "gpu"}], r.shares[shareKey{"owner", "gpu"}]
	assert.InDeltaSlice(t, []float64{475, 1600, 1700, 300, 300, 1500}, []float64{
		integral(r.resources["gpu"]), integral(guest.used), integral(guest.entitled),
		integral(owner.used), integral(owner.entitled), integral(owner.guaranteed),
	}, 1e-6)
	require.Len(t, r.reasons, 1)
	assert.Equal(t, scheduler.CodeInsufficient, r.reasons[0].code)
}

func TestManySharesAreSampledEvenly(t *testing.T) {
	for shares, want := range map[int]int{2: 1000, 250: 40, 5000: 10} {
		r := NewRecorder()
		r.shareTime.width, r.sharesRead = 100*time.Second, shares
		readings := 0
		for now := 1000 * time.Second; now < 2000*time.Second; now += time.Second {
			if r.sharesDue(now, now+time.Second) {
				readings++
			}
		}
		assert.Equal(t, want, readings, shares)
		assert.True(t, r.sharesDue(time.Second, sim.Never))
	}
}
