package outlook_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/berth/berth/plugins/expectedruntime"
	"github.com/berth/berth/scheduler"
	"github.com/berth/berth/scheduler/outlook"
	"github.com/berth/berth/scheduler/sim"
	"github.com/berth/berth/scheduler/sim/swf"
)

// TestForecastsOnTheKTHLog logs the figures of docs/replay.md.
func TestForecastsOnTheKTHLog(t *testing.T) {
	if os.Getenv("BERTH_DATA") == "" || testing.Short() {
		t.Skip("it needs BERTH_DATA to name a folder with the public traces, and some time")
	}
	file, err := os.Open(filepath.Join(os.Getenv("BERTH_DATA"), "traces", "KTH-SP2-filtered.swf.gz"))
	require.NoError(t, err)
	defer func() { _ = file.Close() }()
	w, err := swf.Read("KTH", file)
	require.NoError(t, err)

	estimated := medianError(t, "users' estimates", w)
	for i := range w.Jobs {
		w.Jobs[i].Annotations = map[string]string{expectedruntime.RuntimeKey: w.Jobs[i].Runtime.String()}
	}
	assert.Less(t, medianError(t, "true runtimes", w), estimated/10)
}

// medianError replays w with EASY backfilling. It asks for the start of every tenth
// job that must wait when it arrives, and holds that against what then happens.
func medianError(t *testing.T, name string, w *sim.Workload) time.Duration {
	t.Helper()
	easy := func() []scheduler.Option { return append(reserving(), scheduler.WithActions(scheduler.Allocate)) }
	forecasts, waited := map[int]time.Time{}, 0
	r, err := sim.Run(t.Context(), w, easy, sim.OnInstant(func(now sim.Instant) {
		for job := range now.Touched() {
			if !now.Below(job) {
				continue
			}
			if waited++; waited%10 != 0 {
				continue
			}
			starts, err := outlook.Forecast(t.Context(), outlook.Subject{Scheduler: now.Scheduler(), Options: easy, Now: sim.Clock(now.Time())})
			require.NoError(t, err)
			forecasts[job] = starts[slices.IndexFunc(starts, func(s outlook.Start) bool { return s.Job == w.Jobs[job].Name })].At
		}
	}))
	require.NoError(t, err)

	var waits, errors []time.Duration
	var early, onTime, late int
	for job, at := range forecasts {
		if at.IsZero() {
			continue
		}
		off := sim.Clock(r.Jobs[job].Started).Sub(at)
		waits, errors = append(waits, r.Jobs[job].Queued), append(errors, off.Abs())
		switch {
		case off.Abs() <= 5*time.Minute:
			onTime++
		case off < 0:
			early++
		default:
			late++
		}
	}
	slices.Sort(waits)
	slices.Sort(errors)
	n := len(errors)
	t.Logf("%s: %d asked, %d known; median wait %v; error: median %v, 90th percentile %v; started earlier %.0f%%, within 5 minutes %.0f%%, later %.0f%%",
		name, len(forecasts), n, waits[n/2], errors[n/2], errors[n*9/10], 100*float64(early)/float64(n), 100*float64(onTime)/float64(n), 100*float64(late)/float64(n))
	return errors[n/2]
}
