package main

import (
	"cmp"
	"slices"
	"time"

	"github.com/berth/berth"
)

// scan times the yardstick: a bare loop over every node for every pod, with the
// bin-packing score and no plugins, queue or bookkeeping.
func scan(w *workload) time.Duration {
	took, _ := scanBinds(w)
	return took
}

type triple struct{ cpu, memory, gpus int64 }

func tripleOf(r berth.Resources) triple { return triple{r[berth.CPU], r[berth.Memory], r[gpu]} }

// A slot is a node's free room, and the share of the node that one unit of each resource is.
type slot struct {
	free                    triple
	perCPU, perByte, perGPU float64
}

func scanBinds(w *workload) (took time.Duration, binds int) {
	slots := make([]slot, len(w.nodes))
	for i, n := range w.nodes {
		size := tripleOf(n.Allocatable)
		slots[i] = slot{size, 1 / float64(max(size.cpu, 1)), 1 / float64(max(size.memory, 1)), 1 / float64(max(size.gpus, 1))}
	}
	jobs := slices.Clone(w.jobs)
	slices.SortStableFunc(jobs, func(a, b berth.Job) int { return cmp.Compare(b.Priority, a.Priority) })
	requests := make([]triple, len(jobs))
	for i, j := range jobs {
		requests[i] = tripleOf(j.Groups[0].Request)
	}

	start := time.Now()
	for _, want := range requests {
		if s := tightest(slots, want); s != nil {
			s.free = triple{s.free.cpu - want.cpu, s.free.memory - want.memory, s.free.gpus - want.gpus}
			binds++
		}
	}
	return time.Since(start), binds
}

// tightest returns the first slot that would have the smallest share left of the resources that are wanted.
func tightest(slots []slot, want triple) (best *slot) {
	usesCPU, usesMemory, usesGPU := float64(min(want.cpu, 1)), float64(min(want.memory, 1)), float64(min(want.gpus, 1))
	least := 4.0
	for i := range slots {
		s := &slots[i]
		cpu, memory, gpus := s.free.cpu-want.cpu, s.free.memory-want.memory, s.free.gpus-want.gpus
		if cpu|memory|gpus < 0 {
			continue
		}
		if left := usesCPU*float64(cpu)*s.perCPU + usesMemory*float64(memory)*s.perByte + usesGPU*float64(gpus)*s.perGPU; left < least {
			best, least = s, left
		}
	}
	return best
}
