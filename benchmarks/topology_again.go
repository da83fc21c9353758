package main

import (
	"runtime"
	"time"

	"github.com/berth/berth"
	"github.com/berth/berth/scheduler"
)

// again times a gang that comes after another like it has come and gone. The first to use a topology also reads every node's labels.
func (c blockCase) again(topology *berth.Topology) func(*workload) time.Duration {
	return func(*workload) time.Duration {
		h, j := c.filled(), gang("first", c.priority, 256, 8)
		j.Topology = topology
		h.submit(j)
		for _, b := range h.plan().Binds {
			must(h.Report(b.Report(scheduler.Finished)))
		}
		h.RemoveJob(j.Name)
		h.settle()
		runtime.GC()
		h.lap()
		j.Name = "second"
		h.submit(j)
		expect((len(h.plan().Binds) == 256) == (c.binds || topology == nil), "the gang fares as the row says")
		return h.lap()
	}
}

func inBlockAgain(name string, c blockCase, limit float64) target {
	oneBlock := &berth.Topology{Required: "block"}
	return target{figure{"second gang of 256 in a block, " + name, c.again(oneBlock)}, figure{"without topology", c.again(nil)}, limit}
}
