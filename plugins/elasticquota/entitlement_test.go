package elasticquota_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"math"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/berth/berth"
	"github.com/berth/berth/plugins/elasticquota"
	"github.com/berth/berth/scheduler"
)

func gpus(n int64) berth.Resources { return berth.Resources{"gpu": n} }

func job(name, quota string, request berth.Resources) berth.Job {
	return berth.Job{Name: name, Quota: quota, Groups: []berth.Group{{Count: 1, Request: request}}}
}

// Two teams ask for more than there is. Each gets its guarantee, and the rest goes by weight.
func Example() {
	s, err := scheduler.New(scheduler.WithPlugins(elasticquota.New()))
	if err != nil {
		log.Fatal(err)
	}
	if err := errors.Join(
		s.SetNode(berth.Node{Name: "n1", Allocatable: gpus(16)}),
		s.SetQuota(berth.Quota{Name: "research", Min: gpus(8)}),
		s.SetQuota(berth.Quota{Name: "tooling", Min: gpus(2)}),
		s.SetJob(job("train", "research", gpus(16))),
		s.SetJob(job("build", "tooling", gpus(16))),
	); err != nil {
		log.Fatal(err)
	}
	s.View(func(session *scheduler.Session) {
		for _, share := range elasticquota.Shares(session.Cluster()) {
			fmt.Printf("%q: %d\n", share.Quota, share.Entitlement["gpu"])
		}
	})
	// Output:
	// "": 0
	// "research": 11
	// "tooling": 5
}

func entitlements(s *scheduler.Scheduler) map[string]int64 {
	all := map[string]int64{}
	s.View(func(session *scheduler.Session) {
		for _, share := range elasticquota.Shares(session.Cluster()) {
			all[share.Quota] = share.Entitlement["gpu"]
		}
	})
	return all
}

func TestVectors(t *testing.T) {
	var file struct {
		Cases []struct {
			Total  int64
			Quotas []struct {
				Name, Parent   string
				Min, Requested int64
				Max, Weight    *int64
				Lend           *bool
			}
			Entitlement map[string]int64
		}
	}
	data, err := os.ReadFile("../../testdata/vectors/entitlement.json")
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(data, &file))
	require.NotEmpty(t, file.Cases)
	for i, c := range file.Cases {
		h := newHost(t, c.Total)
		for _, q := range c.Quotas {
			quota := berth.Quota{Name: q.Name, Parent: q.Parent, Min: gpus(q.Min), Weight: q.Weight, NoLend: q.Lend != nil && !*q.Lend}
			if q.Max != nil {
				quota.Max = gpus(*q.Max)
			}
			h.quotas(quota)
			// A minimum that asks for nothing keeps the job possible, however much it wants.
			groups := []berth.Group{{Name: "minimum", Count: 1}, {Name: "extra", Count: 1, Request: gpus(q.Requested)}}
			h.submit(berth.Job{Name: q.Name, Quota: q.Name, MinAvailable: 1, Groups: groups})
		}
		got := entitlements(h.Scheduler)
		for name, want := range c.Entitlement {
			require.Equal(t, want, got[name], "case %d, quota %s", i, name)
		}
	}
}

func TestWeightsMaySumPastSixtyFourBits(t *testing.T) {
	h := newHost(t, 1<<60+2)
	for _, name := range []string{"a", "b", "c", "d"} {
		h.quotas(berth.Quota{Name: name, Max: gpus(math.MaxInt64)})
		h.submit(job(name, name, gpus(1<<59)))
	}
	require.Equal(t, map[string]int64{"": 0, "a": 1<<58 + 1, "b": 1<<58 + 1, "c": 1 << 58, "d": 1 << 58}, entitlements(h.Scheduler))
}
