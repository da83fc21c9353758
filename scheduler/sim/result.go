package sim

import (
	"time"

	"github.com/berth/berth"
	"github.com/berth/berth/cache"
	"github.com/berth/berth/scheduler"
)

// Never is the time of something that did not happen.
const Never time.Duration = -1

// A Result is what came of a run.
type Result struct {
	// End is the workload's Until, or else the last instant.
	End time.Duration
	// Jobs has an outcome for each job of the workload, in the same order.
	Jobs []Outcome
	// Binds and Evictions count tasks.
	Binds, Evictions int
	// Losses has the evictions of each action.
	Losses map[string]Loss
	// Allocated is the fraction of each resource of the cluster in use at the end.
	Allocated map[string]float64
	// Waiting lists the jobs that are below their minimum at the end, in the
	// workload's order.
	Waiting []Waiting
	// Explanations has the explanation behind each entry of Waiting.
	Explanations []scheduler.Explanation
	// Warnings has each distinct warning once.
	Warnings []string
	// SchedulerTime is the wall time spent in the scheduler's methods, except to
	// explain and to view.
	SchedulerTime time.Duration
	// MaxCycle is the wall time of the slowest call of Schedule.
	MaxCycle time.Duration
	// Usage has each resource that some task held.
	Usage map[string]Usage
	// Scheduler is the run's scheduler as it stands at the end, to ask questions of.
	// The time for those is [Clock] of End.
	Scheduler *scheduler.Scheduler
}

// Usage is how much of a resource tasks held, as its amount times seconds.
type Usage struct {
	// Held counts each task from its bind until it was told to stop, exited or
	// finished, or the run ended.
	Held float64
	// Lost is the part of Held that evictions ended.
	Lost float64
}

// An Outcome is what came of one job.
type Outcome struct {
	// Started is the time of the job's first bind that did not fail, or [Never].
	Started time.Duration
	// Finished is when its last task finished, or [Never].
	Finished time.Duration
	// Queued is all the time that the job spent below its minimum, up to the end of the run.
	Queued time.Duration
	// Evictions counts the times that one of its tasks was evicted.
	Evictions int
	// Failures counts its failed binds and crashes, and Failed says that it gave up after them.
	Failures int
	Failed   bool
	// Removed says that an event took the job away before it finished.
	Removed bool
}

// A Loss is what one action's evictions cost.
type Loss struct {
	Tasks int
	// Seconds is the sum of the times that the tasks had run when they were evicted.
	Seconds float64
}

// Waiting says why a job is below its minimum.
type Waiting struct {
	Job string `json:"job"`
	// Code is the short, stable form of Reason.
	Code   string `json:"code"`
	Reason string `json:"reason"`
}

// conclude adds the state at the last instant to the result.
func (s *simulation) conclude() {
	r, last := s.result, Instant{s}
	r.Scheduler = s.scheduler.Scheduler
	last.View(func(c cache.Cluster) {
		for resource := range c.Resources() {
			if total := c.Total(resource.Exact()); total > 0 {
				r.Allocated[resource.Name()] = float64(c.Used(resource.Exact())) / float64(total)
			}
		}
	})
	for job := range s.jobs {
		if last.Below(job) {
			why := last.Explain(job)
			r.Waiting = append(r.Waiting, Waiting{Job: s.workload.Jobs[job].Name, Code: why.Code(), Reason: why.Why()})
			r.Explanations = append(r.Explanations, why)
			r.Jobs[job].Queued += r.End - s.jobs[job].belowSince
		}
	}
	s.addUpUsage()
}

func (s *simulation) addUpUsage() {
	for t := range s.host.All() {
		if !t.Notes.stopped {
			s.group(t).held += (s.result.End - t.Notes.boundAt).Seconds()
		}
	}
	add := func(resource string, amount float64, g groupState) {
		u := s.result.Usage[resource]
		s.result.Usage[resource] = Usage{Held: u.Held + amount*g.held, Lost: u.Lost + amount*g.lost}
	}
	for job := range s.jobs {
		for i := range s.workload.Jobs[job].Groups {
			spec, g := &s.workload.Jobs[job].Groups[i], s.groups[s.jobs[job].firstGroup+i]
			if g.held == 0 {
				continue
			}
			for resource, amount := range spec.Request {
				add(resource, float64(amount), g)
			}
			for resource, amount := range spec.Share {
				add(resource, float64(amount)/berth.WholeDevice, g)
			}
		}
	}
}
