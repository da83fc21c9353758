package command

import (
	"os"
	"runtime/debug"

	"github.com/berth/berth/scheduler/sim"
)

// limitGarbage keeps the collector from doubling a heap that is already large.
// The limit is soft, and above what a task or node keeps alive.
func limitGarbage(w *sim.Workload) {
	const bytesEach, large = 1800, 1 << 30
	things := int64(len(w.Nodes))
	for i := range w.Jobs {
		things += int64(w.Jobs[i].Tasks())
	}
	if limit := things * bytesEach; limit > large && os.Getenv("GOMEMLIMIT")+os.Getenv("GOGC") == "" {
		debug.SetMemoryLimit(limit)
	}
}
