package sim

import (
	"iter"
	"time"

	"github.com/berth/berth/cache"
	"github.com/berth/berth/scheduler"
)

// An Instant is the state of a run at one time. It is good only during the call
// that receives it. A job is known by its position in [Workload.Jobs].
type Instant struct{ host *host }

// Time returns the simulated time.
func (i Instant) Time() time.Duration { return i.host.now }

// Next returns when the next instant is due, or [Never].
func (i Instant) Next() time.Duration { return i.host.next }

// Quiet reports whether the scheduler only woke up, and decided nothing.
func (i Instant) Quiet() bool { return i.host.result.End != i.host.now }

// Submitted returns how many jobs have arrived so far.
func (i Instant) Submitted() int { return i.host.submitted }

// Touched yields the jobs that arrived at this instant, or had a task stopped or
// exit. Only those can have begun to wait.
func (i Instant) Touched() iter.Seq[int] {
	return func(yield func(int) bool) {
		for _, job := range i.host.touched {
			if !yield(int(job)) {
				return
			}
		}
	}
}

// Waits reports whether a job is below its minimum, and why. For one that is, the
// answer may cost a look at every node.
func (i Instant) Waits(job int) (Waiting, bool) {
	spec, state := &i.host.workload.Jobs[job], &i.host.jobs[job]
	if !state.live || int(state.running+state.finished) >= spec.Minimum() {
		return Waiting{}, false
	}
	why := i.host.scheduler.Explain(spec.Name)
	return Waiting{Job: spec.Name, Code: why.Code(), Reason: why.Why()}, true
}

// View calls fn with the cluster as the scheduler knows it.
func (i Instant) View(fn func(cache.Cluster)) {
	i.host.scheduler.View(func(s *scheduler.Session) { fn(s.Cluster()) })
}

func (h *host) touch(job int32) {
	if !h.jobs[job].touched {
		h.jobs[job].touched, h.touched = true, append(h.touched, job)
	}
}

func (h *host) endInstant() {
	for _, fn := range h.onInstant {
		fn(Instant{h})
	}
	for _, job := range h.touched {
		h.jobs[job].touched = false
	}
	h.touched = h.touched[:0]
}

// conclude adds the state at the last instant to the result.
func (h *host) conclude() {
	last := Instant{h}
	last.View(func(c cache.Cluster) {
		for r := range c.Resources() {
			if total := c.Total(r); total > 0 {
				h.result.Allocated[r.Name()] = float64(c.Used(r)) / float64(total)
			}
		}
	})
	for job := range h.jobs {
		if why, waits := last.Waits(job); waits {
			h.result.Waiting = append(h.result.Waiting, why)
		}
	}
}
