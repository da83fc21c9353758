package e2e

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/berth/berth/examples/kube/internal/store"
	"github.com/berth/berth/scheduler"
)

func (c *cluster) newStore(through *tap, identity string) *store.Store {
	client := kubernetes.NewForConfigOrDie(&rest.Config{
		Host: through.server.URL, BearerToken: controlPlane.token, QPS: -1, TLSClientConfig: rest.TLSClientConfig{Insecure: true},
	})
	return store.New(client.CoreV1().ConfigMaps(system), "berth", identity)
}

func TestStoreKeepsWhatPlansSaid(t *testing.T) {
	c := newCluster(t)
	tap := c.newTap()
	var want scheduler.Stored
	var s *store.Store
	reopen := func() {
		s = c.newStore(tap, fmt.Sprint("leader-", want.Seq))
		got, err := s.Open(t.Context())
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
		require.NoError(t, s.Save(t.Context(), p))
		want.Apply(p)
	}

	reopen()
	save(plan(0, 10))
	reopen()
	save(plan(5, 10_001))
	reopen()
	save(plan(20, 3000))

	// A crash in the middle of a fold loses only the plan that was never stored.
	tap.refuse("PUT configmaps/berth-statuses-4", http.StatusInternalServerError)
	for {
		p := plan(50, 60)
		if err := s.Save(t.Context(), p); err != nil {
			require.ErrorContains(t, err, "berth-statuses-4")
			break
		}
		want.Apply(p)
		require.Less(t, want.Seq, uint64(1000), "the journal is never folded")
	}
	reopen()
	for folds := len(tap.codes("PUT configmaps/berth-statuses-7")); len(tap.codes("PUT configmaps/berth-statuses-7")) == folds; {
		save(plan(70, 80))
	}
	journal, err := c.admin.CoreV1().ConfigMaps(system).Get(t.Context(), "berth-journal", metav1.GetOptions{})
	require.NoError(t, err)
	require.Less(t, len(journal.BinaryData["entries.json.gz"]), 1000, "the journal was folded")

	deposed := s
	reopen()
	require.ErrorIs(t, deposed.Save(t.Context(), plan(0, 1)), store.ErrTakenOver)
}

// The journal is as the first release wrote it, with a group that had another name.
func TestJournalOfTheFirstReleaseOpens(t *testing.T) {
	c := newCluster(t)
	c.addNode("a")
	pod := c.addPod("runs", asks("cpu", "8"), on("a"), label("volcano.sh/cooldown-time", "1h"))
	since := time.Now().Add(-30 * time.Minute).UTC().Truncate(time.Second)
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, err := fmt.Fprintf(packer, `{"seq":1,"statuses":[{"version":1,"job":"pod/default/runs","queuedAt":%[1]q,"order":1,"startedAt":%[1]q,"tasks":[
{"id":%[2]q,"group":"5e0c7b1f0a9d3c42","phase":"running","node":"a","request":{"cpu":8000},"attempt":1,"since":%[1]q,"confirmed":true,"named":true}]}]}`,
		since.Format(time.RFC3339), pod.UID)
	require.NoError(t, errors.Join(err, packer.Close()))
	_, err = c.admin.CoreV1().ConfigMaps(system).Create(t.Context(), &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Name: "berth-journal"}, BinaryData: map[string][]byte{"entries.json.gz": packed.Bytes()},
	}, metav1.CreateOptions{})
	require.NoError(t, err)

	c.addPod("urgent", asks("cpu", "8"), urgent)
	c.start(nil)
	c.waits("urgent", since.Add(time.Hour).Format(time.RFC3339))
	require.False(t, c.terminating("runs"))
}

func TestDamagedStoreIsNamed(t *testing.T) {
	c := newCluster(t)
	s := c.newStore(c.newTap(), "leader")
	_, err := c.admin.CoreV1().ConfigMaps(system).Create(t.Context(), &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Name: "berth-statuses-3"}, BinaryData: map[string][]byte{"entries.json.gz": []byte("not what was written")},
	}, metav1.CreateOptions{})
	require.NoError(t, err)
	_, err = s.Open(t.Context())
	require.ErrorContains(t, err, "berth-statuses-3 is damaged")
}
