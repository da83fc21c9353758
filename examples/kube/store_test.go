package main

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/berth/berth/scheduler"
)

func (c *cluster) newStore(through *tap, identity string) *store {
	client := kubernetes.NewForConfigOrDie(&rest.Config{
		Host: through.server.URL, BearerToken: controlPlane.token, QPS: -1, TLSClientConfig: rest.TLSClientConfig{Insecure: true},
	})
	return &store{client: client.CoreV1().ConfigMaps(system), prefix: "berth", identity: identity}
}

func TestStoreKeepsWhatPlansSaid(t *testing.T) {
	c := newCluster(t)
	tap := c.newTap()
	var want scheduler.Stored
	var s *store
	reopen := func() {
		s = c.newStore(tap, fmt.Sprint("leader-", want.Seq))
		got, err := s.open(t.Context())
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
	// plan sets the jobs in [from, to), and removes every third one before them.
	plan := func(from, to int) scheduler.Plan {
		p := scheduler.Plan{Seq: want.Seq + 1, PluginStates: []scheduler.PluginState{{Plugin: "p", DataVersion: to}}}
		for i := range to {
			if job := fmt.Sprint("job-", i); i >= from {
				p.Statuses = append(p.Statuses, scheduler.Status{Job: job, Order: p.Seq})
			} else if i%3 == 0 {
				p.Removed = append(p.Removed, job)
			}
		}
		return p
	}
	save := func(p scheduler.Plan) {
		require.NoError(t, s.save(t.Context(), p))
		want.Apply(p)
	}

	reopen()
	save(plan(0, 10))
	reopen()
	save(plan(5, 2*maxJobsPerWrite+1))
	reopen()
	save(plan(20, 3000))

	// A crash in the middle of a fold loses only the plan that was never stored.
	tap.refuse("PUT configmaps/berth-statuses-4", http.StatusInternalServerError)
	require.ErrorContains(t, s.save(t.Context(), plan(50, 60)), "berth-statuses-4")
	reopen()
	save(plan(70, 80))
	require.Less(t, len(s.journal), journalLimit)

	deposed := s
	reopen()
	require.ErrorIs(t, deposed.save(t.Context(), plan(0, 1)), errDeposed)
}

func TestDamagedStoreIsNamed(t *testing.T) {
	c := newCluster(t)
	s := c.newStore(c.newTap(), "leader")
	_, err := s.client.Create(t.Context(), s.configMap("berth-statuses-3", "", []byte("not what was written")), metav1.CreateOptions{})
	require.NoError(t, err)
	_, err = s.open(t.Context())
	require.ErrorContains(t, err, "berth-statuses-3 is damaged")
}
