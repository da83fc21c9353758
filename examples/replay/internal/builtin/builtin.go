// Package builtin generates the workload that replay runs when it is given none:
// a working day of three teams on 32 GPUs in two racks, on which some things fail.
package builtin

import (
	_ "embed"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/berth/berth"
	"github.com/berth/berth/scheduler/sim"
)

// Config is the workload's configuration file, with every reference plugin on.
//
//go:embed config.yaml
var Config string

const (
	gpu      = "nvidia.com/gpu"
	core     = 1000
	gibibyte = 1 << 30
)

// A stream is jobs of one kind that arrive at random within a span of the day.
type stream struct {
	name, quota       string
	count, priority   int
	from, to          time.Duration
	tasks, minimum    int
	cores, gpus       int64
	shortest, longest time.Duration
	// estimate is the expected runtime as a percentage of the true one.
	estimate time.Duration
	cooldown string
	// special, if it is set, adds what else the jobs have.
	special func(*sim.Job)
}

func streams() []stream {
	const m, h = time.Minute, time.Hour
	return []stream{
		// Research has the morning to itself, and borrows. Sweeps overrun, which
		// makes them nominees for a requeue.
		{name: "sweep", quota: "research", count: 18, to: 6 * h, tasks: 1, cores: 12, gpus: 4, shortest: 40 * m, longest: 2 * h, estimate: 60},
		{name: "tune", quota: "research", count: 6, priority: 1, to: 6 * h, tasks: 3, minimum: 2, cores: 12, gpus: 4, shortest: 40 * m, longest: 90 * m, estimate: 130, cooldown: "30m", special: bestInOneRack},
		{name: "notebook", quota: "research", count: 14, priority: 5, from: h, to: 9 * h, tasks: 1, cores: 8, gpus: 2, shortest: 10 * m, longest: 40 * m, estimate: 150},
		// Product comes in later, and takes its guarantee back.
		{name: "serve", quota: "product", count: 14, priority: 3, from: 2 * h, to: 7 * h, tasks: 1, cores: 12, gpus: 4, shortest: 30 * m, longest: 90 * m, estimate: 120, cooldown: "10m"},
		// Large gangs start only because room is reserved for them.
		{name: "pretrain", quota: "research", count: 2, priority: 2, from: 4 * h, to: 8 * h, tasks: 3, cores: 48, gpus: 8, shortest: h, longest: 90 * m, estimate: 110, cooldown: "1h"},
		// CPU work keeps off the GPU nodes while it can, and leaves cores for their GPUs when it cannot.
		{name: "etl", quota: "data", count: 60, to: 10 * h, tasks: 1, cores: 16, shortest: 20 * m, longest: 80 * m, estimate: 140},
		// Small models share GPUs.
		{name: "infer", quota: "product", count: 12, priority: 3, from: 5 * h, to: 9 * h, tasks: 1, cores: 2, shortest: h, longest: 2 * h, estimate: 120, special: shareAGPU},
		// A gang with a bug restarts whole, until it has used up its retries.
		{name: "buggy", quota: "product", count: 1, priority: 3, from: 9 * h, to: 10 * h, tasks: 2, cores: 8, gpus: 2, shortest: h, longest: 2 * h, estimate: 120, special: crashInOneRack},
	}
}

func bestInOneRack(j *sim.Job) { j.Topology = &berth.Topology{Preferred: "rack"} }

func shareAGPU(j *sim.Job) { j.Groups[0].Share = berth.Resources{gpu: berth.WholeDevice / 4} }

func crashInOneRack(j *sim.Job) {
	j.Topology = &berth.Topology{Required: "rack"}
	j.CrashAfter, j.MaxRetries, j.RestartTogether = new(4*time.Minute), new(3), true
}

// incidents has a node that fails its binds for an hour, and one that is drained and comes back.
func incidents(nodes []berth.Node) []sim.Event {
	broken, serviced := &nodes[len(nodes)-1], &nodes[0]
	return []sim.Event{
		{At: 3 * time.Hour, SetNode: broken, FailBinds: true},
		{At: 4 * time.Hour, SetNode: broken},
		{At: 11 * time.Hour, DrainNode: serviced.Name},
		{At: 12 * time.Hour, SetNode: serviced},
	}
}

// Workload returns the same workload on every call and every machine.
func Workload() *sim.Workload {
	w := &sim.Workload{Quotas: []berth.Quota{
		{Name: "research", Min: berth.Resources{gpu: 16, berth.CPU: 128 * core, berth.Memory: 512 * gibibyte}},
		{Name: "product", Min: berth.Resources{gpu: 16, berth.CPU: 64 * core, berth.Memory: 256 * gibibyte}, Max: berth.Resources{gpu: 24}},
		{Name: "data", Min: berth.Resources{berth.CPU: 96 * core, berth.Memory: 384 * gibibyte}},
	}}
	addNodes := func(kind string, count int, each berth.Resources, devices ...string) {
		for i := range count {
			rack := map[string]string{"rack": fmt.Sprintf("r%d", 2*i/count)}
			w.Nodes = append(w.Nodes, berth.Node{Name: fmt.Sprintf("%s-%d", kind, i), Allocatable: each, Devices: devices, Labels: rack})
		}
	}
	addNodes("gpu", 4, berth.Resources{berth.CPU: 64 * core, berth.Memory: 512 * gibibyte, gpu: 8}, gpu)
	addNodes("plain", 2, berth.Resources{berth.CPU: 64 * core, berth.Memory: 256 * gibibyte})
	w.Events = incidents(w.Nodes)
	random := rand.NewPCG(1, 2)
	for _, s := range streams() {
		for i := range s.count {
			w.Jobs = append(w.Jobs, s.job(i, random))
		}
	}
	return w
}

func (s stream) job(i int, random *rand.PCG) sim.Job {
	between := func(least, most time.Duration) time.Duration {
		return least + time.Duration(random.Uint64()%uint64((most-least)/time.Second))*time.Second
	}
	j := sim.Job{At: between(s.from, s.to), Runtime: between(s.shortest, s.longest), Grace: 30 * time.Second}
	request := berth.Resources{berth.CPU: s.cores * core, berth.Memory: s.cores * 4 * gibibyte}
	if s.gpus > 0 {
		request[gpu] = s.gpus
	}
	j.Job = berth.Job{
		Name: fmt.Sprintf("%s-%d", s.name, i), Quota: s.quota, Priority: s.priority, MinAvailable: s.minimum,
		Groups: []berth.Group{{Count: s.tasks, Request: request}},
		Annotations: map[string]string{
			"kai.scheduler/expected-runtime": (j.Runtime * s.estimate / 100).Round(time.Minute).String(),
			"kai.scheduler/requeue-delay":    "2h",
		},
	}
	if s.cooldown != "" {
		j.Annotations["volcano.sh/cooldown-time"] = s.cooldown
	}
	if s.special != nil {
		s.special(&j)
	}
	return j
}
