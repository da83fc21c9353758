package command

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/berth/berth"
	"github.com/berth/berth/scheduler"
)

func TestBadCommandLines(t *testing.T) {
	for line, want := range map[string]string{
		"":                            "exactly one of",
		"-in-cluster -kubeconfig k":   "exactly one of",
		"-check k":                    "unexpected argument",
		"-check -lease 1500ms":        "-lease",
		"-check -name Berth":          "-name",
		"-check -quotas ../../go.mod": "go.mod: ",
		"-check -config ../../go.mod": "go.mod: ",
	} {
		_, err := parseOptions(strings.Fields(line))
		require.ErrorContains(t, err, want, line)
	}
}

func TestOnlyTheNamedKubeconfigCounts(t *testing.T) {
	named, other := filepath.Join(t.TempDir(), "named"), filepath.Join(t.TempDir(), "other")
	require.NoError(t, os.WriteFile(named, nil, 0o600))
	require.NoError(t, os.WriteFile(other, []byte(`{current-context: c, contexts: [{name: c, context: {cluster: c}}],
  clusters: [{name: c, cluster: {server: "https://other.invalid"}}]}`), 0o600))
	t.Setenv("KUBECONFIG", other)

	_, err := clusterConfig(options{kubeconfig: named})
	require.ErrorContains(t, err, "names no server")
	cluster, err := clusterConfig(options{kubeconfig: other})
	require.NoError(t, err)
	require.Equal(t, "https://other.invalid", cluster.Host)
}

func TestWhatEachCommandLineEvicts(t *testing.T) {
	file := filepath.Join(t.TempDir(), "scheduler.yaml")
	require.NoError(t, os.WriteFile(file, []byte("actions: allocate, preempt"), 0o600))
	for name, test := range map[string]struct {
		args []string
		want []scheduler.Action
	}{
		"no file":               {},
		"KAI's name":            {args: []string{"-name", "kai-scheduler"}},
		"kube-scheduler's name": {[]string{"-name", "default-scheduler"}, []scheduler.Action{scheduler.Preempt}},
		"a file":                {[]string{"-config", file}, []scheduler.Action{scheduler.Preempt, scheduler.Release}},
	} {
		t.Run(name, func(t *testing.T) {
			o, err := parseOptions(append(test.args, "-check"))
			require.NoError(t, err)
			s, err := scheduler.New(o.schedulerOptions()...)
			require.NoError(t, err)
			require.Equal(t, test.want, evictionsOfABusyCluster(t, s))
		})
	}
}

// evictionsOfABusyCluster plays a job that outranks a running one, and then a gang that stays below its minimum.
func evictionsOfABusyCluster(t *testing.T, s *scheduler.Scheduler) (actions []scheduler.Action) {
	now := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	add := func(job, resource string, priority int, tasks ...string) {
		group := berth.Group{Request: berth.Resources{resource: 1}}
		require.NoError(t, s.SetJob(berth.Job{Name: job, Priority: priority, MinAvailable: len(tasks), Groups: []berth.Group{group}}))
		for _, id := range tasks {
			require.NoError(t, s.SetTask(berth.Task{Job: job, ID: id}))
		}
	}
	cycle := func() {
		plan := s.Schedule(now)
		for _, b := range plan.Binds {
			require.NoError(t, s.Report(b.Report(scheduler.Bound)))
		}
		for _, e := range plan.Evictions {
			actions = append(actions, e.Action)
			s.RemoveTask(e.Job, e.Task)
		}
	}
	require.NoError(t, s.SetNode(berth.Node{Name: "a", Allocatable: berth.Resources{"gpu": 1, "tpu": 2}}))
	add("low", "gpu", 0, "low-0")
	add("gang", "tpu", 0, "gang-0", "gang-1")
	cycle()
	add("high", "gpu", 1, "high-0")
	s.RemoveTask("gang", "gang-1")
	cycle()
	now = now.Add(scheduler.DefaultClaimTimeout)
	cycle()
	return actions
}
