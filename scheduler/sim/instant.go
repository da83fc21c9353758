package sim

import (
	"iter"
	"time"

	"github.com/berth/berth/cache"
	"github.com/berth/berth/scheduler"
)

// An Instant is the state of a run at one time. It is good only during the call
// that receives it. A job is known by its position in [Workload.Jobs].
type Instant struct{ run *simulation }

// Time returns the simulated time.
func (i Instant) Time() time.Duration { return i.run.now }

// Next returns when the next instant is due, or [Never].
func (i Instant) Next() time.Duration { return i.run.next }

// Quiet reports whether the scheduler only woke up, and decided nothing.
func (i Instant) Quiet() bool { return i.run.result.End != i.run.now }

// Submitted returns how many jobs have arrived so far.
func (i Instant) Submitted() int { return i.run.submitted }

// Touched yields the jobs that arrived at this instant, or had a task stopped or
// exit. Only those can have begun to wait.
func (i Instant) Touched() iter.Seq[int] {
	return func(yield func(int) bool) {
		for _, job := range i.run.touched {
			if !yield(int(job)) {
				return
			}
		}
	}
}

// Below reports whether a job has arrived, and is below its minimum.
func (i Instant) Below(job int) bool { return i.run.jobs[job].belowSince != Never }

// Waits is [Instant.Below] with the reason. For a job that is below its minimum,
// the answer may cost a look at every node.
func (i Instant) Waits(job int) (Waiting, bool) {
	if !i.Below(job) {
		return Waiting{}, false
	}
	why := i.Explain(job)
	return Waiting{Job: i.run.workload.Jobs[job].Name, Code: why.Code(), Reason: why.Why()}, true
}

// Explain returns the scheduler's explanation of a job.
func (i Instant) Explain(job int) scheduler.Explanation {
	return i.run.scheduler.Explain(i.run.workload.Jobs[job].Name)
}

// View calls fn with the cluster as the scheduler knows it.
func (i Instant) View(fn func(cache.Cluster)) {
	i.run.scheduler.View(func(s *scheduler.Session) { fn(s.Cluster()) })
}

func (s *simulation) endInstant() {
	for _, fn := range s.onInstant {
		fn(Instant{s})
	}
	for _, job := range s.touched {
		s.jobs[job].touched = false
	}
	s.touched = s.touched[:0]
}
