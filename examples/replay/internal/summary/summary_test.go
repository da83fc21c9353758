package summary_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/berth/berth/examples/replay/internal/summary"
	"github.com/berth/berth/scheduler/sim"
)

func TestWaitsCountStartedJobsAndSlowdownFinishedOnes(t *testing.T) {
	const s = time.Second
	w := &sim.Workload{Jobs: []sim.Job{{At: 10 * s, Runtime: 100 * s}, {Runtime: s}, {Runtime: 2 * s}, {Runtime: sim.Forever}, {}}}
	got := summary.New("", w, &sim.Result{Jobs: []sim.Outcome{
		{Started: 110 * s, Finished: 210 * s}, // slowdown 2
		{Started: 0, Finished: s},             // 0.1, raised to 1
		{Started: 58 * s, Finished: 60 * s},   // 60 over the floor of 10
		{Started: 2 * s, Finished: sim.Never},
		{Started: sim.Never, Finished: sim.Never},
	}})
	assert.Equal(t, []int{5, 4, 3}, []int{got.Jobs, got.StartedJobs, got.FinishedJobs})
	assert.InDeltaSlice(t, []float64{40, 100, 3}, []float64{got.MeanWait, got.MaxWait, got.MeanSlowdown}, 1e-9)
}

func TestFormats(t *testing.T) {
	for seconds, want := range map[float64]string{0: "0s", 8.081: "8.08s", 59.99: "1m", 90: "1m 30s", 6834.6: "1h 54m", 86400 * 1234.5: "1,234d 12h"} {
		assert.Equal(t, want, summary.Span(seconds))
	}
	assert.Equal(t, "1,002,030", summary.Count(1002030))
	assert.Equal(t, "a\ufffd[2J\ufffd", summary.Printable("a\x1b[2J\t"))
}
