package main

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// BenchmarkHistory logs each team's waits in the pooled month, without history and with it.
func BenchmarkHistory(b *testing.B) {
	w, err := load(os.Getenv("BERTH_DATA"))
	require.NoError(b, err)
	var plain, aged teamsWaits
	for b.Loop() {
		plain, aged = waitsOf(w.month, ""), waitsOf(w.month, withHistory)
	}
	table := "\n| Team | Jobs | GPU hours | Mean wait | With history |\n"
	for _, team := range slices.Sorted(maps.Keys(plain.jobs)) {
		jobs := plain.jobs[team]
		table += fmt.Sprintf("| %s | %.0f | %.0f | %.0f s | %.0f s |\n", team, jobs, plain.gpuHours[team], plain.seconds[team]/jobs, aged.seconds[team]/jobs)
	}
	b.Logf("%s| GPU time lost | | | %.2f%% | %.2f%% |", table, 100*plain.lost, 100*aged.lost)
}
