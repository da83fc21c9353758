package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"github.com/berth/berth"
	"github.com/berth/berth/scheduler/sim"
)

// everyPolicy turns on each way of sharing over time.
const everyPolicy = `
actions: allocate, requeue, reclaim, preempt, consolidate
tiers:
  - plugins:
      - {name: elasticquota, arguments: {history: 7d}}
      - {name: drf}
      - {name: ageing, arguments: {step: 1h}}
      - {name: cooldown}
      - {name: expectedruntime}
      - {name: binpack, arguments: {binpack.resources: nvidia.com/gpu}}
`

// sustained returns four hours of a busy cluster that starts empty: 20 teams of uneven
// appetite in 4 departments, three priorities, and singles and gangs that arrive at random,
// run for an hour on average, and ask for a fifth more GPU time than there is.
func sustained(nodes int, quotas bool) *sim.Workload {
	const hours, load = 4, 1.2
	amounts := func(gpus, cores, gibibytes int) berth.Resources {
		return berth.Resources{gpu: int64(gpus), berth.CPU: int64(gpus * cores * 1000), berth.Memory: int64(gpus*gibibytes) << 30}
	}
	random, w := rand.New(rand.NewPCG(1, 4)), &sim.Workload{Nodes: likeNodes(nodes), Until: new(hours * time.Hour)}
	for i := range w.Nodes {
		w.Nodes[i].Allocatable = amounts(8, 12, 96)
	}
	teams, appetites := make([]string, 20), make([]float64, 20)
	for i := range teams {
		appetites[i] = 0.3 + 1.7*random.Float64()
		if !quotas {
			continue
		}
		department := fmt.Sprint("department-", i/5)
		if i%5 == 0 {
			w.Quotas = append(w.Quotas, berth.Quota{Name: department, Min: amounts(8*nodes/5, 12, 96)})
		}
		teams[i] = fmt.Sprint("team-", i)
		w.Quotas = append(w.Quotas, berth.Quota{Name: teams[i], Parent: department, Min: amounts(8*nodes/25, 12, 96)})
	}
	// meanGPUs follows from the odds below.
	const meanGPUs = 0.7*2.7 + 2.76*5.2
	gap := float64(time.Hour) * meanGPUs / (load * 8 * float64(nodes))
	for at := time.Duration(0); at < *w.Until; at += time.Duration(gap * random.ExpFloat64()) {
		tasks, widthOdds := draw(random, []int{1, 2, 4, 8, 16, 32, 64}, []float64{70, 10, 8, 6, 3, 2, 1}), []float64{20, 10, 20, 50}
		if tasks == 1 {
			widthOdds = []float64{50, 20, 15, 15}
		}
		request := amounts(draw(random, []int{1, 2, 4, 8}, widthOdds), 4+4*random.IntN(3), 32+32*random.IntN(3))
		runtime := time.Duration(float64(time.Hour) * math.Exp(0.8*random.NormFloat64()-0.32))
		w.Jobs = append(w.Jobs, sim.Job{At: at.Truncate(time.Second), Runtime: max(runtime, time.Minute).Truncate(time.Second), Job: berth.Job{
			Name: fmt.Sprint("job-", len(w.Jobs)), Quota: draw(random, teams, appetites), Priority: draw(random, []int{0, 50, 100}, []float64{50, 35, 15}),
			Grace: 30 * time.Second, Groups: []berth.Group{{Count: tasks, Request: request}},
		}})
	}
	return w
}

func sustainedTime(nodes int, quotas bool, configuration string) func(*workload) time.Duration {
	return func(*workload) time.Duration { return replay(sustained(nodes, quotas), configuration).SchedulerTime }
}

func longestSustainedCycle(*workload) time.Duration {
	return replay(sustained(1000, true), "").MaxCycle
}
