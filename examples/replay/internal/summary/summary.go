// Package summary reduces a run to its figures, for scripts and for people.
package summary

import (
	"time"

	"github.com/berth/berth/scheduler/sim"
)

// slowdownFloor keeps very short jobs from ruling the mean slowdown.
const slowdownFloor = 10 * time.Second

// A Summary is the figures of one run. Scripts depend on its JSON keys.
type Summary struct {
	Config            string             `json:"config"`
	Nodes             int                `json:"nodes"`
	Jobs              int                `json:"jobs"`
	StartedJobs       int                `json:"started_jobs"`
	FinishedJobs      int                `json:"finished_jobs"`
	Binds             int                `json:"binds"`
	Evictions         int                `json:"evictions"`
	EvictionsByAction map[string]Loss    `json:"evictions_by_action"`
	MeanWait          float64            `json:"mean_wait_s"`
	MaxWait           float64            `json:"max_wait_s"`
	MeanSlowdown      float64            `json:"mean_bounded_slowdown"`
	End               float64            `json:"end_s"`
	Allocated         map[string]float64 `json:"allocated"`
	Waiting           []sim.Waiting      `json:"waiting"`
	Warnings          []string           `json:"warnings"`
	SchedulerSeconds  float64            `json:"scheduler_seconds"`
	// Mismatches are the scenario's expectations that do not hold.
	Mismatches []string `json:"mismatches,omitempty"`
	// Story is that of the job named by -explain.
	Story []string `json:"story,omitempty"`
}

// A Loss is what one action's evictions cost.
type Loss struct {
	Tasks   int     `json:"tasks"`
	Seconds float64 `json:"lost_s"`
}

// New returns the summary of a run of w under the named configuration. No list
// or map that is always written is nil, so a script never meets a null.
func New(config string, w *sim.Workload, r *sim.Result) *Summary {
	s := &Summary{
		Config: config, Nodes: len(w.Nodes), Jobs: len(w.Jobs), Binds: r.Binds, Evictions: r.Evictions,
		EvictionsByAction: map[string]Loss{}, End: r.End.Seconds(), Allocated: r.Allocated,
		Waiting: append([]sim.Waiting{}, r.Waiting...), Warnings: append([]string{}, r.Warnings...),
		SchedulerSeconds: r.SchedulerTime.Seconds(),
	}
	for action, loss := range r.Losses {
		s.EvictionsByAction[action] = Loss(loss)
	}
	for i, outcome := range r.Jobs {
		job := &w.Jobs[i]
		if outcome.Started != sim.Never {
			wait := (outcome.Started - job.At).Seconds()
			s.StartedJobs++
			s.MeanWait, s.MaxWait = s.MeanWait+wait, max(s.MaxWait, wait)
		}
		if outcome.Finished != sim.Never {
			s.FinishedJobs++
			s.MeanSlowdown += max(1, float64(outcome.Finished-job.At)/float64(max(job.Runtime, slowdownFloor)))
		}
	}
	s.MeanWait /= float64(max(s.StartedJobs, 1))
	s.MeanSlowdown /= float64(max(s.FinishedJobs, 1))
	return s
}
