package summary_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/berth/berth/examples/replay/internal/summary"
	"github.com/berth/berth/scheduler/sim"
)

func TestEachFigureCountsItsOwnJobs(t *testing.T) {
	const s = time.Second
	w := &sim.Workload{Jobs: []sim.Job{{At: 10 * s, Runtime: 100 * s}, {Runtime: s}, {Runtime: 2 * s}, {Runtime: sim.Forever}, {}, {At: 301 * s}}}
	got := summary.New("", w, &sim.Result{End: 300 * s, Usage: map[string]sim.Usage{"gpu": {Held: 80, Lost: 20}}, Jobs: []sim.Outcome{
		{Started: 110 * s, Finished: 210 * s, Queued: 100 * s}, // slowdown 2
		{Started: 0, Finished: s},                              // 0.1, raised to 1
		{Started: 58 * s, Finished: 59 * s, Queued: 58 * s},    // 59 over the floor of 10
		{Started: 2 * s, Finished: sim.Never, Queued: 42 * s, Failed: true},
		{Started: sim.Never, Finished: sim.Never, Queued: 300 * s},
		{Started: sim.Never, Finished: sim.Never}, // never arrives
	}})
	assert.Equal(t, []int{6, 4, 3, 1}, []int{got.Jobs, got.StartedJobs, got.FinishedJobs, got.FailedJobs})
	assert.InDeltaSlice(t, []float64{100, 300, 40, 100, 260.0 / 3, 8.9 / 3, 0.25},
		[]float64{got.MeanQueued, got.MaxQueued, got.MeanWait, got.MaxWait, got.MeanTurnaround, got.MeanSlowdown, got.Lost["gpu"]}, 1e-9)
}

func TestChangesAreMarked(t *testing.T) {
	var marks []string
	for _, m := range []summary.Measure{{Format: summary.Count, Good: summary.Lower}, {Format: summary.Count, Good: summary.Higher}, {Format: summary.Count}} {
		for _, cell := range m.Row("", []float64{10, 10.2, 5, 250}).Cells[1:] {
			marks = append(marks, cell.Change+" "+cell.Verdict)
		}
	}
	assert.Equal(t, []string{" ", "-50.0% better", "×25 worse", " ", "-50.0% worse", "×25 better", " ", "-50.0% ", "×25 "}, marks)
}
