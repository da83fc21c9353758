package main

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"time"

	"github.com/berth/berth"
	"github.com/berth/berth/plugins/proportional"
	"github.com/berth/berth/plugins/reservation"
	"github.com/berth/berth/plugins/resourcefit"
	"github.com/berth/berth/plugins/sra"
	"github.com/berth/berth/scheduler"
)

// burst times submitting the workload, placing it, and confirming the binds.
func burst(w *workload) time.Duration { return filled(w).spent }

// burstWithStatuses is burst for a host that takes the statuses, as one that can restart does.
func burstWithStatuses(w *workload) time.Duration {
	h := newHost(w)
	h.settle()
	return h.spent
}

func burstWithEverything(w *workload) time.Duration {
	h := filled(w.inQuotas(100), scheduler.WithPlugins(
		resourcefit.New(resourcefit.WithResource("*", resourcefit.MostAllocated, 1)), sra.New(sra.WithResource(gpu, 1)),
		proportional.New(proportional.WithReserve(gpu, 4000, 8e9)), reservation.New()))
	expect(len(h.binds) > len(w.jobs)/2, "most pods are bound")
	return h.spent
}

// flood returns the longest cycle, under the work limit that Run sets by default,
// after a million jobs have come at once. A report may have to wait that long.
func flood(w *workload) (longest time.Duration) {
	const jobs, runsWorkLimit = 1_000_000, 4096
	h := newHost(&workload{nodes: w.nodes}, scheduler.WithWorkLimit(runsWorkLimit))
	for i := range jobs {
		j := w.jobs[i%len(w.jobs)]
		j.Name = fmt.Sprint("flood-", i)
		must(h.SetJob(j))
	}
	runtime.GC()
	for {
		h.lap()
		plan := h.plan()
		longest = max(longest, h.lap())
		if plan.Empty() && !plan.NextWake.Equal(h.now) {
			return longest
		}
		h.carryOut(plan)
	}
}

// idleCycle times a cycle of a full cluster with a backlog, when nothing has changed.
func idleCycle(w *workload) time.Duration { return filled(w).quietCycle() }

func (h *host) quietCycle() time.Duration {
	const cycles = 200_000
	runtime.GC()
	return h.timed(func() {
		for i := range cycles {
			expect(h.Schedule(h.now.Add(time.Duration(i))).Empty(), "the cycle does nothing")
		}
	}) / cycles
}

// turnover times the end of a random task, the submission of another like it, and the
// cycles that follow, on a full cluster with a backlog. A first round builds the rankings.
func turnover(w *workload) time.Duration {
	const round = 20_000
	h, random := filled(w), rand.New(rand.NewPCG(1, 1))
	specs, current := map[string]*berth.Job{}, map[string]scheduler.Attempt{}
	for i := range w.jobs {
		specs[w.jobs[i].Name] = &w.jobs[i]
	}
	var running []scheduler.Bind
	started := 0
	for i := 0; i < 2*round; {
		for _, b := range h.binds {
			running, current[b.Job] = append(running, b), b.Attempt
		}
		started, h.binds = started+len(h.binds), h.binds[:0]
		at := random.IntN(len(running))
		b := running[at]
		running[at], running = running[len(running)-1], running[:len(running)-1]
		if status, _ := h.Status(b.Job); current[b.Job] != b.Attempt || len(status.Tasks) == 0 {
			continue // It has been evicted.
		}
		again := *specs[b.Job]
		again.Name = fmt.Sprint("again-", i)
		specs[again.Name], h.now = &again, h.now.Add(time.Second)
		h.end(b)
		h.submit(again)
		h.settle()
		if i++; i == round {
			runtime.GC()
			h.spent, started = 0, 0
		}
	}
	expect(started > round/2, "tasks start")
	return h.lap() / round
}

// gangs returns so many tasks of so many GPUs, in jobs of a size.
func gangs(tasks, size int, gpus int64, priority int) (jobs []berth.Job) {
	request := berth.Resources{berth.CPU: 4000, berth.Memory: 16 << 30, gpu: gpus}
	for i := range tasks / size {
		jobs = append(jobs, berth.Job{Name: fmt.Sprint("gang-", i), Priority: priority, Groups: []berth.Group{{Count: size, Request: request}}})
	}
	return jobs
}

// thousand times 1,000 tasks in jobs of a size on the empty cluster. Tasks of five
// GPUs pass the check of total room, but only some find a node, which is the dearest refusal.
func thousand(size int, gpus int64) func(*workload) time.Duration {
	return func(w *workload) time.Duration {
		h := filled(&workload{nodes: w.nodes})
		h.lap()
		h.submit(gangs(1000, size, gpus, 0)...)
		h.settle()
		expect((len(h.binds) == 1000) == (gpus == 1), "the small tasks fit and the large do not")
		return h.lap()
	}
}

// restart times a new scheduler taking over from what a burst stored, up to its first plan.
func restart(w *workload) time.Duration {
	before := newHost(w)
	before.stored = &scheduler.Stored{}
	before.settle()
	stored := *before.stored
	runtime.GC()
	h := newHost(w, scheduler.WithStored(stored))
	expect(len(h.plan().Binds) == 0, "nothing is bound again")
	return h.spent
}

// stream times the life of one job in a quota, on a cluster where every quota has
// running jobs, and one has a backlog at its max.
func stream(quotas, gated int) func(*workload) time.Duration {
	return func(w *workload) time.Duration {
		half := (&workload{nodes: w.nodes, jobs: w.jobs[:len(w.jobs)/2]}).inQuotas(quotas)
		half.quotas = append(half.quotas, berth.Quota{Name: "capped", Max: berth.Resources{gpu: 0}})
		for i, j := range gangs(gated, 1, 1, 0) {
			j.Quota, j.Priority = "capped", 100+i%100
			half.jobs = append(half.jobs, j)
		}
		job := gangs(1, 1, 1, 0)[0]
		job.Name, job.Quota = "streamed", half.quotas[0].Name
		return filled(half).lives(job)
	}
}

// lives returns the mean time of a job's whole life, over many.
func (h *host) lives(job berth.Job) time.Duration {
	var lives time.Duration
	runtime.GC()
	h.lap()
	for ; lives < 2000 && h.spent < time.Second; lives++ {
		h.now, h.binds = h.now.Add(time.Second), h.binds[:0]
		h.submit(job)
		h.settle()
		expect(len(h.binds) == 1, "the job starts")
		h.end(h.binds[0])
		h.settle()
	}
	return h.lap() / lives
}
