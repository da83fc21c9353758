package main

import (
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// BenchmarkFigures reports each figure of the table as its time per operation.
func BenchmarkFigures(b *testing.B) {
	w, err := load(os.Getenv("BERTH_DATA"))
	require.NoError(b, err)
	for _, s := range sections {
		for _, t := range s.targets {
			for name, f := range map[string]figure{t.work.name: t.work, "base of " + t.work.name: t.base} {
				b.Run(name, func(b *testing.B) {
					var total time.Duration
					for b.Loop() {
						total += f.run(w)
					}
					b.ReportMetric(float64(total)/float64(b.N), "ns/op")
				})
			}
		}
	}
}

func TestTheScanAndTheSchedulerPlaceAsMuch(t *testing.T) {
	w := generated(150, 800)
	_, binds := scanBinds(w)
	require.Less(t, binds, len(w.jobs))
	// They round ties differently, and so may part ways.
	require.InEpsilon(t, binds, len(filled(w).binds), 0.01)
}

func TestTableHasARowForEachMatch(t *testing.T) {
	var out strings.Builder
	table := table{out: &out, workload: generated(150, 800), rows: regexp.MustCompile(`^(restart|one preemption|burst with every|claims,)`), runs: 1, check: true}
	table.print()
	require.Len(t, regexp.MustCompile(`(?m)\| (yes|no) \|$`).FindAllString(out.String(), -1), 4, out.String())
}

func TestRowsThatMissOrBreakAreCounted(t *testing.T) {
	var out strings.Builder
	table := table{out: &out}
	for _, limit := range []float64{0, 1, 2} {
		table.row("row", limit, func() (float64, []string) { return 2, []string{"2"} })
	}
	table.row("row", 1, func() (float64, []string) { panic("wrong") })
	require.Equal(t, []int{4, 1, 1}, []int{table.measured, table.missed, table.broken})
	require.Equal(t, strings.Repeat("| row | 2 |\n", 3)+"| row | not measured: wrong |\n", out.String())
}

func TestTheSustainedWorkloadAsksForAFifthMoreThanThereIs(t *testing.T) {
	var hours float64
	for _, j := range sustained(10_000, true).Jobs {
		hours += j.Runtime.Hours() * float64(j.Tasks()) * float64(j.Groups[0].Request[gpu])
	}
	require.InEpsilon(t, 1.2, hours/(4*80_000), 0.08)
}
