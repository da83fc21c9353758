package main

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A teamsWaits is what one replay of the pooled month meant for each team. The empty name stands for all.
type teamsWaits struct {
	jobs, seconds, gpuHours map[string]float64
	lost                    float64
}

func waitsOf(m *month, configuration string) teamsWaits {
	w := m.workload(pooled)
	r := replay(w, configuration)
	usage := r.Usage[gpu]
	waits := teamsWaits{map[string]float64{}, map[string]float64{}, map[string]float64{}, usage.Lost / (usage.Held - usage.Lost)}
	for i, job := range w.Jobs {
		for _, team := range []string{job.Quota, ""} {
			waits.jobs[team]++
			waits.seconds[team] += r.Jobs[i].Queued.Seconds()
			for _, g := range job.Groups {
				waits.gpuHours[team] += job.Runtime.Hours() * float64(g.Count) * float64(g.Request[gpu])
			}
		}
	}
	return waits
}

// With -v it prints the table of the manual.
func TestHistoryLosesLittleWorkOnHelios(t *testing.T) {
	dir := os.Getenv("BERTH_DATA")
	if dir == "" {
		t.Skip("BERTH_DATA is not set")
	}
	m, err := readHelios(dir)
	require.NoError(t, err)
	plain := waitsOf(m, "")
	aged := waitsOf(m, `tiers: [{plugins: [{name: elasticquota, arguments: {history: 7d}}, {name: binpack, arguments: {binpack.resources: nvidia.com/gpu}}]}]`)
	table := "\n| Team | Jobs | GPU hours | Mean wait | With history |\n"
	for _, team := range slices.Sorted(maps.Keys(plain.jobs)) {
		jobs := plain.jobs[team]
		table += fmt.Sprintf("| %s | %.0f | %.0f | %.0f s | %.0f s |\n", team, jobs, plain.gpuHours[team], plain.seconds[team]/jobs, aged.seconds[team]/jobs)
	}
	t.Logf("%s| GPU time lost | | | %.2f%% | %.2f%% |", table, 100*plain.lost, 100*aged.lost)
	assert.Less(t, aged.lost, 0.02)
}
