package main

import (
	"fmt"
	"runtime"
	"time"

	"github.com/berth/berth"
	"github.com/berth/berth/cache"
	"github.com/berth/berth/scheduler"
)

// inRacks returns like nodes in racks of 20, blocks of 300 and 10 zones.
func inRacks(n int) *workload {
	w := &workload{nodes: likeNodes(n)}
	for i := range w.nodes {
		w.nodes[i].Labels = map[string]string{
			"zone": fmt.Sprint(i % 10), "block": fmt.Sprint(i / 300), "rack": fmt.Sprint(i / 20), hostLabel: w.nodes[i].Name,
		}
	}
	return w
}

// A blockCase is a gang of 256 whole nodes that comes to 15,000.
type blockCase struct {
	// busy says how many nodes of each block have a task already.
	busy     int
	priority int
	// binds and evicts say what must come of it in one block. Without that, it is never refused.
	binds, evicts bool
}

var (
	blockPlaced   = blockCase{busy: 20, binds: true}
	blockRefused  = blockCase{busy: 50}
	blockPreempts = blockCase{busy: 300, priority: urgent, evicts: true}
)

// filled returns a host with the case's nodes and running tasks.
func (c blockCase) filled() *host {
	w := inRacks(15_000)
	for i := range 50 {
		for _, j := range singles(fmt.Sprintf("low-%d-", i), "", 0, c.busy, 8) {
			j.Groups[0].NodeSelector = map[string][]string{"block": {fmt.Sprint(i)}}
			w.jobs = append(w.jobs, j)
		}
	}
	return filled(w)
}

// timed times submitting the gang, and its plan.
func (c blockCase) timed(topology *berth.Topology) func(*workload) time.Duration {
	return func(*workload) time.Duration {
		h, j := c.filled(), gang("gang", c.priority, 256, 8)
		j.Topology, h.now = topology, h.now.Add(time.Second)
		runtime.GC()
		h.lap()
		h.submit(j)
		plan := h.plan()
		binds := c.binds || topology == nil && !c.evicts
		expect((len(plan.Binds) == 256) == binds && (len(plan.Evictions) == 256) == c.evicts, "the gang fares as the row says")
		return h.lap()
	}
}

func inBlock(name string, c blockCase, limit float64) target {
	oneBlock := &berth.Topology{Required: "block"}
	return target{figure{"gang of 256 in a block, " + name, c.timed(oneBlock)}, figure{"without topology", c.timed(nil)}, limit}
}

// replicas times four services of 1,000 replicas each, on 1,000 nodes.
func replicas(constrain func(*berth.Job)) func(*workload) time.Duration {
	return func(*workload) time.Duration {
		h := filled(inRacks(1000))
		runtime.GC()
		h.lap()
		for i := range 4 {
			j := gang(fmt.Sprint("service-", i), 0, 1000, 1)
			j.MinAvailable = 1
			constrain(&j)
			h.submit(j)
		}
		h.settle()
		expect(len(h.binds) == 4000, "every replica starts")
		return h.lap()
	}
}

func anywhere(*berth.Job)     {}
func overZones(j *berth.Job)  { j.Spread = []berth.Spread{{Key: "zone", MaxSkew: 1}} }
func onePerHost(j *berth.Job) { j.Avoid = []berth.Affinity{{Key: hostLabel}} }

// A picky plugin has hooks that see the session, for jobs with the label "picky".
type picky struct{}

func (picky) Name() string { return "picky" }

func (picky) Register(r *scheduler.Registry) error {
	r = r.For(func(j cache.Job) bool {
		_, labelled := j.Label("picky")
		return labelled
	})
	r.AddNodeFilterFn(func(*scheduler.Session, scheduler.Candidate) scheduler.Verdict {
		return scheduler.Refuse("picky").WakeOn()
	})
	r.AddNodeOrderFn(func(*scheduler.Session, scheduler.Candidate) float64 { return 1 })
	return nil
}

// besidePicky times the life of a plain job on 1,000 nodes, beside jobs that a filter has parked.
func besidePicky(parked int, plugins ...scheduler.Plugin) func(*workload) time.Duration {
	return func(*workload) time.Duration {
		w := &workload{nodes: likeNodes(1000), jobs: singles("picky-", "", 0, parked, 1)}
		for i := range w.jobs {
			w.jobs[i].Labels = map[string]string{"picky": "yes"}
		}
		return filled(w, scheduler.WithPlugins(plugins...)).lives(gang("plain", 0, 1, 1))
	}
}
