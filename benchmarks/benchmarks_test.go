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
	seen := map[string]bool{}
	for _, t := range targets {
		for _, f := range []figure{t.work, t.base} {
			if seen[f.name] {
				continue
			}
			seen[f.name] = true
			b.Run(f.name, func(b *testing.B) {
				var total time.Duration
				for b.Loop() {
					total += f.run(w)
				}
				b.ReportMetric(float64(total)/float64(b.N), "ns/op")
			})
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
	printTable(&out, generated(150, 800), regexp.MustCompile(`^(restart|one preemption|burst with every)`), 1)
	require.Len(t, regexp.MustCompile(`(?m)\| (yes|no) \|$`).FindAllString(out.String(), -1), 3, out.String())
}
