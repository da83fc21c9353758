package host

import (
	"cmp"
	"iter"
	"slices"
)

// A roster lists runs, oldest first. Those that are gone stay until they are half
// of it, so that a departure costs O(1) on average.
type roster[T any] struct {
	runs []*Run[T]
	gone int
}

func isGone[T any](r *Run[T]) bool { return r.state == gone }

// noteDeparture reports whether the roster is now empty.
func (l *roster[T]) noteDeparture() bool {
	l.gone++
	if 2*l.gone > len(l.runs) {
		*l = roster[T]{runs: slices.DeleteFunc(l.runs, isGone)}
	}
	return len(l.runs) == 0
}

// present returns a copy of the list, without the runs that are gone.
func (l *roster[T]) present() []*Run[T] {
	if l == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(l.runs), isGone)
}

// jobRuns are the runs of one job.
type jobRuns[T any] struct {
	roster[T]
	// byTask is nil until the first look-up, which most jobs never have.
	byTask map[string]*Run[T]
}

// begin records a new run, which ends the task's last one. That can still be there
// only if a report was lost or a task was named, which takes a durable host.
func (h *Host[T]) begin(r *Run[T]) *Run[T] {
	if h.disk != nil {
		h.end(h.Find(r.Job, r.Task))
	}
	h.begun++
	r.serial, r.of = h.begun, h.jobs[r.Job]
	if r.of == nil {
		r.of = &jobRuns[T]{}
		h.jobs[r.Job] = r.of
	}
	r.of.runs = append(r.of.runs, r)
	if r.of.byTask != nil {
		r.of.byTask[r.Task] = r
	}
	if h.nodes != nil {
		h.listOnNode(r)
	}
	return r
}

func (h *Host[T]) listOnNode(r *Run[T]) {
	l := h.nodes[r.Node]
	if l == nil {
		l = &roster[T]{}
		h.nodes[r.Node] = l
	}
	l.runs = append(l.runs, r)
}

// end takes a run off its node. It may be nil.
func (h *Host[T]) end(r *Run[T]) {
	if r == nil || r.state == gone {
		return
	}
	r.state = gone
	delete(r.of.byTask, r.Task)
	if r.of.noteDeparture() {
		delete(h.jobs, r.Job)
	}
	if h.nodes != nil {
		h.nodes[r.Node].noteDeparture()
	}
}

// Find returns the run of a task, or nil if it has none now.
func (h *Host[T]) Find(job, task string) *Run[T] {
	of := h.jobs[job]
	if of == nil {
		return nil
	}
	if of.byTask == nil {
		of.byTask = make(map[string]*Run[T], len(of.runs))
		for _, r := range of.present() {
			of.byTask[r.Task] = r
		}
	}
	return of.byTask[task]
}

// All yields every run. Those of one job come oldest first, and jobs in no order.
func (h *Host[T]) All() iter.Seq[*Run[T]] {
	return func(yield func(*Run[T]) bool) {
		for _, of := range h.jobs {
			for _, r := range of.runs {
				if !isGone(r) && !yield(r) {
					return
				}
			}
		}
	}
}

// Runs returns all runs, oldest first.
func (h *Host[T]) Runs() []*Run[T] {
	return slices.SortedFunc(h.All(), func(a, b *Run[T]) int { return cmp.Compare(a.serial, b.serial) })
}

// OfJob returns the runs of a job, oldest first.
func (h *Host[T]) OfJob(job string) []*Run[T] {
	if of := h.jobs[job]; of != nil {
		return of.present()
	}
	return nil
}

// OnNode returns the runs on a node, oldest first.
func (h *Host[T]) OnNode(node string) []*Run[T] {
	if h.nodes == nil {
		h.nodes = map[string]*roster[T]{}
		for _, r := range h.Runs() {
			h.listOnNode(r)
		}
	}
	return h.nodes[node].present()
}
