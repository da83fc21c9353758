package sim

import (
	"container/heap"
	"slices"
	"time"

	"github.com/berth/berth/scheduler"
)

// A task is one stay of a task on a node, from its bind until it is gone.
type task struct {
	scheduler.Bind
	boundAt time.Duration
	// due is when it finishes or exits, and order breaks ties. Its place in
	// host.timers is slot, or -1 if it runs for ever.
	due           time.Duration
	order         uint64
	job, slot     int32
	leaving, gone bool
}

func (t *task) decision(op Op) Decision {
	return Decision{Op: op, Job: t.Job, Task: t.Task, Node: t.Node}
}

// timers is a heap of tasks by when they are due.
type timers []*task

func (q timers) Len() int { return len(q) }

func (q timers) Less(i, j int) bool {
	return q[i].due < q[j].due || q[i].due == q[j].due && q[i].order < q[j].order
}

func (q timers) Swap(i, j int) {
	q[i], q[j] = q[j], q[i]
	q[i].slot, q[j].slot = int32(i), int32(j)
}

func (q *timers) Push(x any) {
	if t, ok := x.(*task); ok {
		t.slot, *q = int32(len(*q)), append(*q, t)
	}
}

func (q *timers) Pop() any {
	last := len(*q) - 1
	t := (*q)[last]
	t.slot, (*q)[last], *q = -1, nil, (*q)[:last]
	return t
}

// A roster lists tasks in the order of their binds. Those that are gone stay
// until they are half of it, so that a departure costs O(1) on average.
type roster struct {
	tasks []*task
	gone  int
}

func isGone(t *task) bool { return t.gone }

func (r *roster) noteDeparture() {
	if r.gone++; r.gone == len(r.tasks) {
		*r = roster{}
	} else if 2*r.gone > len(r.tasks) {
		*r = roster{tasks: slices.DeleteFunc(r.tasks, isGone)}
	}
}

// present returns a copy of the list, without the tasks that are gone.
func (r *roster) present() []*task {
	if r == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(r.tasks), isGone)
}

func (h *host) setTimer(t *task, after time.Duration) {
	h.timersSet++
	if t.due, t.order = h.now+after, h.timersSet; t.slot < 0 {
		heap.Push(&h.timers, t)
	} else {
		heap.Fix(&h.timers, int(t.slot))
	}
}

func (h *host) bind(binds []scheduler.Bind) {
	h.result.Binds += len(binds)
	h.reports = slices.Grow(h.reports, len(binds))
	for _, b := range binds {
		t := &task{Bind: b, boundAt: h.now, job: h.index[b.Job], slot: -1}
		job := &h.jobs[t.job]
		job.placed.tasks = append(job.placed.tasks, t)
		job.running++
		if h.onNode != nil {
			if h.onNode[b.Node] == nil {
				h.onNode[b.Node] = &roster{}
			}
			h.onNode[b.Node].tasks = append(h.onNode[b.Node].tasks, t)
		}
		if outcome := &h.result.Jobs[t.job]; outcome.Started == Never {
			outcome.Started = h.now
		}
		if runtime := h.workload.Jobs[t.job].Runtime; runtime != Forever {
			h.setTimer(t, runtime)
		}
		h.reports = append(h.reports, b.Report(scheduler.Bound))
		h.decide(t.decision(Bind))
	}
}

func (h *host) evict(evictions []scheduler.Eviction) {
	if len(evictions) == 0 {
		return
	}
	byID := map[int32]map[string]*task{}
	for _, e := range evictions {
		job := h.index[e.Job]
		if byID[job] == nil {
			byID[job] = map[string]*task{}
			for _, t := range h.jobs[job].placed.present() {
				byID[job][t.Task] = t
			}
			h.churn.evicted(job)
		}
		t := byID[job][e.Task]
		loss := h.result.Losses[string(e.Action)]
		h.result.Losses[string(e.Action)] = Loss{loss.Tasks + 1, loss.Seconds + (h.now - t.boundAt).Seconds()}
		h.result.Evictions++
		h.result.Jobs[job].Evictions++
		h.stop(t)
		h.reports = append(h.reports, e.Report(scheduler.Leaving))
		h.decide(Decision{Op: Evict, Job: e.Job, Task: e.Task, Node: e.Node, Action: string(e.Action), For: e.For})
	}
}

// stop tells a task to exit. It no longer finishes, even within its grace.
func (h *host) stop(t *task) {
	if !t.leaving {
		t.leaving = true
		h.jobs[t.job].running--
		h.touch(t.job)
		h.setTimer(t, h.workload.Jobs[t.job].Grace)
	}
}

func (h *host) endDueTasks() error {
	for len(h.timers) > 0 && h.timers[0].due <= h.now {
		h.end(h.timers[0])
	}
	return h.flush()
}

// end takes a task off its node: it exits if it was stopped, and else finishes.
func (h *host) end(t *task) {
	heap.Remove(&h.timers, int(t.slot))
	t.gone = true
	job := &h.jobs[t.job]
	job.placed.noteDeparture()
	if h.onNode != nil {
		h.onNode[t.Node].noteDeparture()
	}
	if t.leaving {
		h.touch(t.job)
		h.reports = append(h.reports, t.Report(scheduler.Exited))
		h.decide(t.decision(Exit))
		return
	}
	job.running--
	if job.finished++; int(job.finished) == h.workload.Jobs[t.job].Tasks() {
		h.result.Jobs[t.job].Finished = h.now
		h.retire(t.job)
	}
	h.progress()
	h.reports = append(h.reports, t.Report(scheduler.Finished))
	h.decide(t.decision(Finish))
}
