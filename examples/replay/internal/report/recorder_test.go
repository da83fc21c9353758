package report

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/berth/berth"
	"github.com/berth/berth/plugins/config"
	"github.com/berth/berth/scheduler/sim"
)

// A guest has all 4 GPUs for 100s, the owner takes 3 for 100s, and then the
// guest starts again and needs 300s.
func TestTheRecorderFollowsUseEntitlementAndBorrowing(t *testing.T) {
	job := func(name string, gpus int64, at, runtime time.Duration) sim.Job {
		groups := []berth.Group{{Count: 1, Request: berth.Resources{"gpu": gpus}}}
		return sim.Job{Job: berth.Job{Name: name, Quota: name, Groups: groups}, At: at * time.Second, Runtime: runtime * time.Second}
	}
	w := &sim.Workload{
		Nodes:  []berth.Node{{Name: "n", Allocatable: berth.Resources{"gpu": 4}}},
		Quotas: []berth.Quota{{Name: "guest"}, {Name: "owner", Min: berth.Resources{"gpu": 3}}},
		Jobs:   []sim.Job{job("guest", 4, 0, 300), job("owner", 3, 100, 100)},
	}
	r := NewRecorder(w)
	_, err := sim.Run(t.Context(), w, config.Default().Options, r.Options()...)
	require.NoError(t, err)

	guest, owner := r.shares[shareKey{"guest", "gpu"}], r.shares[shareKey{"owner", "gpu"}]
	assert.InDeltaSlice(t, []float64{1900, 100, 1600, 1700, 1600, 400, 300, 300, 1500, 0}, []float64{
		r.resources["gpu"].used.integral(), r.waiting.integral(),
		guest.used.integral(), guest.entitled.integral(), guest.borrowed.integral(), guest.borrowing.integral(),
		owner.used.integral(), owner.entitled.integral(), owner.guaranteed.integral(), owner.borrowed.integral(),
	}, 1e-6)
}

func TestManySharesAreSampledEvenly(t *testing.T) {
	for shares, want := range map[int]int{2: 1000, 250: 40, 5000: 10} {
		r := NewRecorder(&sim.Workload{})
		r.time.width, r.sharesRead = 100*time.Second, shares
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
