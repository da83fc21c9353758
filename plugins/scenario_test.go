package plugins_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/berth/berth/plugins/config"
	"github.com/berth/berth/scheduler"
	"github.com/berth/berth/scheduler/sim"
	"github.com/berth/berth/scheduler/sim/scenario"
)

// TestScenarios runs each document of each file, with shortcuts and without. The
// scheduler must give exactly as many warnings as the scenario lists.
func TestScenarios(t *testing.T) {
	files, err := filepath.Glob("testdata/*.yaml")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		data, err := os.ReadFile(file)
		require.NoError(t, err)
		for text := range strings.SplitSeq(string(data), "\n---\n") {
			s, err := scenario.Read(file, strings.NewReader(text))
			require.NoError(t, err, text)
			var listed struct{ Expect struct{ Warnings []string } }
			require.NoError(t, yaml.Unmarshal([]byte(text), &listed))
			t.Run(filepath.Base(file)+"/"+s.About, func(t *testing.T) {
				cfg, err := config.LoadNode(s.Config)
				require.NoError(t, err)
				for _, mode := range [][]scheduler.Option{nil, {scheduler.WithoutShortcuts()}} {
					check := s.NewCheck()
					require.NotNil(t, check)
					configure := func() []scheduler.Option { return append(cfg.Options(), mode...) }
					result, err := sim.Run(t.Context(), s.Workload, configure, sim.OnDecision(check.Record))
					require.NoError(t, err)
					assert.Empty(t, check.Mismatches(result))
					assert.Len(t, result.Warnings, len(listed.Expect.Warnings))
				}
			})
		}
	}
}
