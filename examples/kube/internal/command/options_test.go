package command

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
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
