// Package summary reduces a run to its figures, for scripts and for people.
package summary

import (
	"slices"
	"time"

	"github.com/berth/berth/examples/replay/internal/backlog"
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
	FailedJobs        int                `json:"failed_jobs"`
	Binds             int                `json:"binds"`
	Evictions         int                `json:"evictions"`
	EvictionsByAction map[string]Loss    `json:"evictions_by_action"`
	Lost              map[string]float64 `json:"lost_to_evictions"`
	MeanQueued        float64            `json:"mean_queued_s"`
	MaxQueued         float64            `json:"max_queued_s"`
	MeanWait          float64            `json:"mean_wait_s"`
	MaxWait           float64            `json:"max_wait_s"`
	MeanTurnaround    float64            `json:"mean_turnaround_s"`
	MeanSlowdown      float64            `json:"mean_bounded_slowdown"`
	// Actual is there if the trace says how long its jobs really waited.
	Actual           *Actual            `json:"actual,omitempty"`
	End              float64            `json:"end_s"`
	Allocated        map[string]float64 `json:"allocated"`
	Waiting          []Waiting          `json:"waiting"`
	Warnings         []string           `json:"warnings"`
	SchedulerSeconds float64            `json:"scheduler_seconds"`
	MaxCycleSeconds  float64            `json:"max_cycle_seconds"`
	// AddNodes is the answer to -add-nodes, and AddNodesStart the jobs that those would start.
	AddNodes      map[string]int `json:"add_nodes,omitzero"`
	AddNodesStart []string       `json:"add_nodes_start,omitzero"`
	// Mismatches are the scenario's expectations that do not hold.
	Mismatches []string `json:"mismatches,omitempty"`
	// Story is that of the job named by -explain.
	Story []string `json:"story,omitempty"`

	// Result is what the figures come from.
	Result  *sim.Result      `json:"-"`
	Backlog *backlog.Backlog `json:"-"`
	Answers []Answer         `json:"-"`
}

// A Loss is what one action's evictions cost.
type Loss struct {
	Tasks   int     `json:"tasks"`
	Seconds float64 `json:"lost_s"`
}

// Actual is the waits that a site's jobs really had.
type Actual struct {
	MeanWait float64 `json:"mean_wait_s"`
	MaxWait  float64 `json:"max_wait_s"`
	// Waits has each job's.
	Waits []time.Duration `json:"-"`
}

// Waiting is a job that is below its minimum at the end.
type Waiting struct {
	sim.Waiting
	// With -forecast, Starts is a time of the run, or NoStart says why none is known.
	Starts  *float64 `json:"starts_s,omitempty"`
	NoStart string   `json:"no_start,omitempty"`
}

// New returns the summary of a run of w under the named configuration. No list
// or map that is always written is nil, so a script never meets a null.
func New(config string, w *sim.Workload, r *sim.Result) *Summary {
	var all tally
	for i := range w.Jobs {
		all.add(w, r, i)
	}
	s := &Summary{
		Config: config, Nodes: len(w.Nodes), Jobs: len(w.Jobs),
		StartedJobs: all.firstStart.count, FinishedJobs: all.turnaround.count, FailedJobs: all.failed,
		Binds: r.Binds, Evictions: r.Evictions, EvictionsByAction: map[string]Loss{}, Lost: map[string]float64{},
		MeanQueued: all.queued.mean(), MaxQueued: all.queued.most,
		MeanWait: all.firstStart.mean(), MaxWait: all.firstStart.most,
		MeanTurnaround: all.turnaround.mean(), MeanSlowdown: all.slowdown.mean(),
		End: r.End.Seconds(), Allocated: r.Allocated,
		Waiting: make([]Waiting, len(r.Waiting)), Warnings: append([]string{}, r.Warnings...),
		SchedulerSeconds: r.SchedulerTime.Seconds(), MaxCycleSeconds: r.MaxCycle.Seconds(),
		Result: r, Backlog: backlog.New(w, r),
	}
	for i, waiting := range r.Waiting {
		s.Waiting[i].Waiting = waiting
	}
	for action, loss := range r.Losses {
		s.EvictionsByAction[action] = Loss(loss)
	}
	for resource, usage := range r.Usage {
		if usage.Held > 0 {
			s.Lost[resource] = usage.Lost / usage.Held
		}
	}
	return s
}

// NewActual returns the figures of real waits, or nil if there are none.
func NewActual(waits []time.Duration) *Actual {
	if len(waits) == 0 {
		return nil
	}
	var all sample
	for _, wait := range waits {
		all.add(wait.Seconds())
	}
	return &Actual{MeanWait: all.mean(), MaxWait: slices.Max(waits).Seconds(), Waits: waits}
}

// A sample is some numbers, none of them negative.
type sample struct {
	count     int
	sum, most float64
}

func (s *sample) add(value float64) {
	s.count++
	s.sum += value
	s.most = max(s.most, value)
}

func (s sample) mean() float64 { return s.sum / float64(max(s.count, 1)) }

// A tally is how some jobs fared in one run. Times are in seconds.
type tally struct {
	queued, firstStart, turnaround, slowdown sample
	unstarted, evictions, failed             int
}

func (t *tally) add(w *sim.Workload, r *sim.Result, i int) {
	job, outcome := &w.Jobs[i], r.Jobs[i]
	if job.At > r.End {
		return
	}
	t.queued.add(outcome.Queued.Seconds())
	t.evictions += outcome.Evictions
	if outcome.Failed {
		t.failed++
	}
	if outcome.Started == sim.Never {
		t.unstarted++
	} else {
		t.firstStart.add((outcome.Started - job.At).Seconds())
	}
	if outcome.Finished != sim.Never {
		took := outcome.Finished - job.At
		t.turnaround.add(took.Seconds())
		t.slowdown.add(max(1, float64(took)/float64(max(job.Runtime, slowdownFloor))))
	}
}
