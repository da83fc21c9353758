package elasticquota_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/berth/berth"
	"github.com/berth/berth/scheduler"
)

func TestAShareReadsAsItsFraction(t *testing.T) {
	h := newHost(t, 0)
	require.NoError(t, h.SetNode(berth.Node{Name: "n", Allocatable: gpus(2), Devices: []string{"gpu"}}))
	h.quotas(berth.Quota{Name: "team", Max: gpus(1)})
	sharing := func(name string, share int64) berth.Job {
		return berth.Job{Name: name, Quota: "team", Groups: []berth.Group{{Count: 1, Share: berth.Resources{"gpu": share}}}}
	}
	h.run(sharing("first", 800))
	h.run(sharing("second", 250))
	why := h.Explain("second")
	require.Contains(t, why.String(), "(gpu: requested 0.25, used 0.8, limit 1)")
	require.Equal(t, scheduler.Thousandths{Requested: 250, Used: 800, Limit: 1000}, why.Reasons[0].Thousandths)
}
