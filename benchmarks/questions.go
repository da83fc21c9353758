package main

import (
	"context"
	"fmt"
	"math"
	"runtime"
	"slices"
	"time"

	"github.com/berth/berth"
	"github.com/berth/berth/plugins"
	"github.com/berth/berth/plugins/expectedruntime"
	"github.com/berth/berth/scheduler"
	"github.com/berth/berth/scheduler/outlook"
	"github.com/berth/berth/scheduler/sim"
)

// queued is how many jobs wait when a question is asked.
const queued = 10_000

func defaultOptions() []scheduler.Option {
	return []scheduler.Option{scheduler.WithPlugins(plugins.Default()...)}
}

func wall(work func()) time.Duration {
	runtime.GC()
	start := time.Now()
	work()
	return time.Since(start)
}

// previews times previewing an urgent job on a full cluster or, if really, submitting
// and planning it. It is the mean over the first pods' shapes, after one round has built the indexes.
func previews(really bool) func(*workload) time.Duration {
	return func(w *workload) time.Duration {
		h, jobs := filled(w), w.jobs[:300]
		h.meanPreemption(jobs)
		var total time.Duration
		for _, j := range jobs {
			j.Name, j.Priority = "urgent", urgent
			if !really {
				total += h.timed(func() {
					_, err := h.Preview(j)
					must(err)
				})
			}
			if took, _ := h.preempt(j); really {
				total += took
			}
		}
		return total / time.Duration(len(jobs))
	}
}

// backlog is the workload's burst, with more of its pods, until enough wait. Runtimes are as expected.
func (w *workload) backlog() *sim.Workload {
	b := &sim.Workload{Nodes: w.nodes, Until: new(time.Duration(0))}
	for i := range len(w.jobs) + 2*queued {
		j := sim.Job{Job: w.jobs[i%len(w.jobs)], Runtime: time.Duration(10+i*37%230) * time.Minute}
		j.Name, j.Priority, j.Annotations = fmt.Sprint("pod-", i), 0, map[string]string{expectedruntime.RuntimeKey: j.Runtime.String()}
		b.Jobs = append(b.Jobs, j)
	}
	surplus := map[string]bool{}
	for _, waiting := range replay(b, "").Waiting[queued:] {
		surplus[waiting.Job] = true
	}
	b.Jobs, b.Until = slices.DeleteFunc(b.Jobs, func(j sim.Job) bool { return surplus[j.Name] }), nil
	return b
}

func forecast(w *workload) time.Duration {
	b := w.backlog()
	b.Until = new(time.Duration(0))
	subject := outlook.Subject{Scheduler: replay(b, "").Scheduler, Options: defaultOptions, Now: sim.Clock(0)}
	return wall(func() {
		starts, err := outlook.Forecast(context.Background(), subject)
		must(err)
		expect(len(starts) == queued && !starts[0].At.IsZero(), "the starts are known")
	})
}

func replayOfBacklog(w *workload) time.Duration {
	b := w.backlog()
	return wall(func() { replay(b, "") })
}

// newcomers is pods like the workload's, for a cluster that has no nodes yet.
func (w *workload) newcomers() *workload {
	n := &workload{}
	for i := range queued {
		j := w.jobs[i%len(w.jobs)]
		j.Name = fmt.Sprint("pod-", i)
		n.jobs = append(n.jobs, j)
	}
	return n
}

// kinds returns 20 sizes of node. Their prices follow their resources, give or take a tenth.
func kinds() (all []outlook.Kind) {
	for _, gpus := range []int64{0, 1, 2, 4, 8} {
		for _, cores := range []int64{32, 64, 96, 128} {
			size := berth.Resources{gpu: gpus, berth.CPU: cores * 1000, berth.Memory: cores * 6 << 30}
			price := (2*float64(gpus) + 0.05*float64(cores)) * (1 + 0.1*math.Sin(float64(len(all))))
			all = append(all, outlook.Kind{Node: berth.Node{Name: fmt.Sprintf("g%d-c%d", gpus, cores), Allocatable: size}, Limit: 1000, Price: price})
		}
	}
	return all
}

func (w *workload) nodesToAdd() (a outlook.Addition, took time.Duration) {
	h := filled(w.newcomers())
	took = wall(func() {
		var err error
		a, err = outlook.NodesToAdd(context.Background(), outlook.Subject{Scheduler: h.Scheduler, Options: defaultOptions, Now: h.now}, kinds())
		must(err)
	})
	expect(len(a.Jobs) == queued, "the nodes start every job")
	return a, took
}

func nodesToAdd(w *workload) time.Duration {
	_, took := w.nodesToAdd()
	return took
}

func burstOnAddedNodes(w *workload) time.Duration {
	a, _ := w.nodesToAdd()
	runtime.GC()
	return burst(&workload{nodes: a.Nodes, jobs: w.newcomers().jobs})
}
