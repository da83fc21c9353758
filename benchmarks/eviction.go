package main

import (
	"fmt"
	"runtime"
	"time"

	"github.com/berth/berth"
	"github.com/berth/berth/plugins/cooldown"
)

const urgent = 1000

// preempt submits an urgent job like the given one, and returns how long that and
// its plan took, and whether it evicted. It then lets the job run, and removes it.
func (h *host) preempt(like berth.Job) (time.Duration, bool) {
	like.Name, like.Priority = "urgent", urgent
	h.now, h.binds = h.now.Add(time.Second), h.binds[:0]
	h.lap()
	h.submit(like)
	plan := h.plan()
	took := h.lap()
	h.carryOut(plan)
	h.settle()
	for _, b := range h.binds {
		if b.Job == like.Name {
			h.end(b)
		}
	}
	h.RemoveJob(like.Name)
	h.settle()
	return took, len(plan.Evictions) > 0
}

// meanPreemption is the mean time of preempt over those of the jobs that evict.
func (h *host) meanPreemption(jobs []berth.Job) time.Duration {
	var total, count time.Duration
	runtime.GC()
	for _, j := range jobs {
		if took, evicted := h.preempt(j); evicted {
			total, count = total+took, count+1
		}
	}
	expect(count > 0, "jobs preempt")
	return total / count
}

// preemption times planning one preemption on the full cluster, for tasks like
// the workload's own, after one round of the same has built the indexes.
func preemption(w *workload) time.Duration {
	h, jobs := filled(w), w.jobs[:min(len(w.jobs), 1000)]
	h.meanPreemption(jobs)
	return h.meanPreemption(jobs)
}

// firstPreemption times the first preemption of a shape and priority, which builds its index.
func firstPreemption(w *workload) time.Duration {
	var jobs []berth.Job
	for gpus := range int64(7) {
		jobs = append(jobs, gangs(1, 1, gpus+2, urgent)...)
	}
	return filled(w).meanPreemption(jobs)
}

// preempt256 times planning for 256 urgent tasks, in jobs of a size, that all need victims.
func preempt256(size int) func(*workload) time.Duration {
	return func(w *workload) time.Duration {
		h := filled(w)
		h.now = h.now.Add(time.Second)
		runtime.GC()
		h.lap()
		h.submit(gangs(256, size, 4, urgent)...)
		plan := h.plan()
		expect(len(plan.Nominations)+len(plan.Binds) == 256 && len(plan.Evictions) >= 128, "the tasks preempt")
		return h.lap()
	}
}

// protectedCycle times a cycle while an urgent job waits for victims that are all in cooldown.
func protectedCycle(w *workload) time.Duration {
	protected := &workload{nodes: w.nodes}
	for _, j := range w.jobs {
		j.Annotations = map[string]string{cooldown.Key: "1h"}
		protected.jobs = append(protected.jobs, j)
	}
	h := filled(protected)
	h.submit(gangs(1, 1, 8, urgent)...)
	h.settle()
	expect(h.Explain("gang-0").Code() == cooldown.Name, "the job waits for a cooldown")
	return h.quietCycle()
}

// wave times, for each job, a wave of urgent single tasks that all preempt at once, up to
// their binds. What they lack is room on nodes of a size, or if capped, room in their quota.
func wave(jobs, nodeSize int, capped bool) func(*workload) time.Duration {
	return func(*workload) time.Duration {
		w, room := &workload{quotas: []berth.Quota{{Name: "team"}}}, jobs
		if capped {
			w.quotas[0].Max, room = berth.Resources{gpu: int64(jobs)}, 2*jobs
		}
		for i := range room / nodeSize {
			size := int64(nodeSize)
			w.nodes = append(w.nodes, berth.Node{Name: fmt.Sprint("node-", i), Allocatable: berth.Resources{berth.CPU: size * 4000, berth.Memory: size << 34, gpu: size}})
		}
		inTeam := func(prefix string, priority int) []berth.Job {
			list := gangs(jobs, 1, 1, priority)
			for i := range list {
				list[i].Name, list[i].Quota = prefix+list[i].Name, "team"
			}
			return list
		}
		w.jobs = inTeam("low-", 0)
		h, high := filled(w), inTeam("high-", urgent)
		h.now = h.now.Add(time.Second)
		runtime.GC()
		h.lap()
		h.submit(high...)
		h.settle()
		expect(h.evictions == jobs && len(h.binds) == 2*jobs, "each job evicts one and starts")
		return h.lap() / time.Duration(jobs)
	}
}
