package main

import (
	"context"
	"time"

	"github.com/berth/berth/plugins/config"
	"github.com/berth/berth/scheduler/sim"
)

// maxReplay keeps one slow row from holding up the rest. A row that reaches it has missed its target.
const maxReplay = time.Minute

// replay runs a workload in simulated time, with a configuration or, if that is empty, the default.
func replay(w *sim.Workload, configuration string, opts ...sim.Option) *sim.Result {
	c := config.Default()
	if configuration != "" {
		var err error
		c, err = config.Load([]byte(configuration))
		must(err)
	}
	ctx, cancel := context.WithTimeout(context.Background(), maxReplay)
	defer cancel()
	r, err := sim.Run(ctx, w, c.Options, opts...)
	must(err)
	return r
}

// A harm is what a replay cost its jobs.
type harm struct {
	// lost is the GPU time that evictions ended, over that of runs which finished.
	lost float64
	// turnaround is the mean seconds from submission to the end.
	turnaround float64
	// evictions counts the times that a job lost tasks, and worst is the most for one job.
	evictions, worst int
}

func harmOf(w *sim.Workload) (h harm) {
	counts, last := map[int]int{}, map[int]time.Duration{}
	r := replay(w, "", sim.OnDecision(func(d sim.Decision) {
		if at, before := last[d.Index]; d.Op == sim.Evict && (!before || at != d.Time) {
			last[d.Index] = d.Time
			counts[d.Index]++
			h.evictions, h.worst = h.evictions+1, max(h.worst, counts[d.Index])
		}
	}))
	for i, outcome := range r.Jobs {
		expect(outcome.Finished != sim.Never, "every job finishes")
		h.turnaround += (outcome.Finished - w.Jobs[i].At).Seconds() / float64(len(w.Jobs))
	}
	usage := r.Usage[gpu]
	h.lost = usage.Lost / (usage.Held - usage.Lost)
	return h
}
