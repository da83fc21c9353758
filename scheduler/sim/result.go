package sim

import "time"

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
	// Warnings has each distinct warning once.
	Warnings []string
	// SchedulerTime is the wall time spent in the scheduler's methods, except to
	// explain and to view.
	SchedulerTime time.Duration
	// LongestCycle is the wall time of the slowest call of Schedule.
	LongestCycle time.Duration
}

// An Outcome is what came of one job.
type Outcome struct {
	// Started is the time of the job's first bind, or [Never].
	Started time.Duration
	// Finished is when its last task finished, or [Never].
	Finished time.Duration
	// Evictions counts the times that one of its tasks was evicted.
	Evictions int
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
