package sim

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"go.uber.org/multierr"

	"github.com/berth/berth"
	"github.com/berth/berth/scheduler"
)

// maxFaults is the number of faults at which a batch of calls is given up.
const maxFaults = 1000

// A host is the state of one run.
type host struct {
	watchers
	workload  *Workload
	configure func() []scheduler.Option
	scheduler *scheduler.Scheduler
	result    *Result
	warned    map[string]bool

	// wake is when the scheduler wants to run again. It and next may be Never.
	now, next, wake time.Duration
	// events are those still to come, and arrivals all jobs, in the order of time.
	events    []Event
	arrivals  []int32
	submitted int

	index     map[string]int32
	jobs      []jobState
	liveTasks int
	timers    timers
	timersSet uint64
	// onNode is kept only if some event removes a node, and durable if one restarts.
	onNode  map[string]*roster
	durable *durable
	churn   churn

	// touched are the jobs that arrived or lost a task at this instant.
	touched []int32
	// reports and done are a batch on its way to the scheduler.
	reports []scheduler.Report
	done    []string
}

type jobState struct {
	placed roster
	// running leaves out the tasks that are leaving.
	running, finished int32
	live, touched     bool
}

func newHost(w *Workload, configure func() []scheduler.Option) (*host, error) {
	index, err := w.index()
	if err != nil {
		return nil, err
	}
	h := &host{
		workload: w, configure: configure, index: index, warned: map[string]bool{},
		jobs: make([]jobState, len(w.Jobs)), arrivals: make([]int32, len(w.Jobs)), events: slices.Clone(w.Events),
		result: &Result{Jobs: make([]Outcome, len(w.Jobs)), Losses: map[string]Loss{}, Allocated: map[string]float64{}},
	}
	for i := range w.Jobs {
		h.arrivals[i], h.result.Jobs[i] = int32(i), Outcome{Started: Never, Finished: Never}
	}
	slices.SortFunc(h.arrivals, func(a, b int32) int { return cmp.Or(cmp.Compare(w.Jobs[a].At, w.Jobs[b].At), cmp.Compare(a, b)) })
	slices.SortStableFunc(h.events, func(a, b Event) int { return cmp.Compare(a.At, b.At) })
	if slices.ContainsFunc(w.Events, func(e Event) bool { return e.RemoveNode != "" }) {
		h.onNode = map[string]*roster{}
	}
	if slices.ContainsFunc(w.Events, func(e Event) bool { return e.Restart }) {
		h.durable = newDurable(w)
	}
	for _, text := range w.Warnings {
		h.warn(text)
	}
	return h, nil
}

// timed runs a batch of calls to the scheduler on the stopwatch. Reading the
// clock around each call would cost as much as some calls do.
func (h *host) timed(calls func() error) error {
	start := time.Now()
	err := calls()
	h.result.SchedulerTime += time.Since(start)
	return err
}

// setAll calls set for each item, and joins the errors.
func setAll[T any](items []T, set func(T) error) error {
	var faults []error
	for i := 0; i < len(items) && len(faults) < maxFaults; i++ {
		if err := set(items[i]); err != nil {
			faults = append(faults, err)
		}
	}
	return multierr.Combine(faults...)
}

func (h *host) boot() error { return h.start(h.workload.Nodes, h.workload.Quotas) }

// start makes a new scheduler that knows a cluster.
func (h *host) start(nodes []berth.Node, quotas []berth.Quota, extra ...scheduler.Option) error {
	var opts []scheduler.Option
	if h.configure != nil {
		opts = h.configure()
	}
	if h.durable == nil {
		extra = append(extra, scheduler.WithoutStatuses())
	}
	return h.timed(func() (err error) {
		if h.scheduler, err = scheduler.New(slices.Concat(opts, extra)...); err != nil {
			return err
		}
		return multierr.Append(setAll(nodes, h.scheduler.SetNode), setAll(quotas, h.scheduler.SetQuota))
	})
}

func (h *host) setJobs(jobs []int32) error {
	return h.timed(func() error {
		return setAll(jobs, func(i int32) error {
			spec := h.workload.Jobs[i].Job
			spec.Submitted = Clock(h.workload.Jobs[i].At)
			return h.scheduler.SetJob(spec)
		})
	})
}

func (h *host) submitArrivals() error {
	first := h.submitted
	for ; h.submitted < len(h.arrivals); h.submitted++ {
		i := h.arrivals[h.submitted]
		job := &h.workload.Jobs[i]
		if job.At > h.now {
			break
		}
		if h.liveTasks += job.Tasks(); h.liveTasks > MaxLiveTasks {
			cause := fmt.Sprintf("with it, more tasks wait or run than the limit of %d", MaxLiveTasks)
			return &berth.Fault{Place: fmt.Sprintf("job %q", job.Name), Cause: cause}
		}
		h.jobs[i].live = true
		h.touch(i)
	}
	if first == h.submitted {
		return nil
	}
	h.progress()
	return h.setJobs(h.arrivals[first:h.submitted])
}

// retire takes a job out of the run. Its tasks may still be leaving.
func (h *host) retire(job int32) {
	h.jobs[job].live = false
	h.liveTasks -= h.workload.Jobs[job].Tasks()
	h.done = append(h.done, h.workload.Jobs[job].Name)
}

// flush hands the scheduler the reports, and removes the retired jobs.
func (h *host) flush() error {
	if len(h.reports)+len(h.done) == 0 {
		return nil
	}
	h.durable.remember(h.reports)
	err := h.timed(func() error {
		err := h.scheduler.Report(h.reports...)
		for _, name := range h.done {
			h.scheduler.RemoveJob(name)
		}
		return err
	})
	h.reports, h.done = h.reports[:0], h.done[:0]
	return err
}

// cycle asks for one plan and carries it out.
func (h *host) cycle() (acted bool, err error) {
	now, start := Clock(h.now), time.Now()
	plan := h.scheduler.Schedule(now)
	took := time.Since(start)
	h.result.SchedulerTime += took
	h.result.LongestCycle = max(h.result.LongestCycle, took)

	h.churn.steps += 1 + len(plan.Evictions)
	if h.wake = Never; !plan.NextWake.IsZero() {
		h.wake = max(plan.NextWake.Sub(Clock(0)), h.now)
	}
	h.durable.store(plan)
	if plan.Empty() {
		return false, nil
	}
	for _, w := range plan.Warnings {
		h.warn(w.String())
	}
	h.evict(plan.Evictions)
	for _, n := range plan.Nominations {
		h.decide(Decision{Op: Nominate, Job: n.Job, Task: n.Task, Node: n.Node})
	}
	h.bind(plan.Binds)
	return true, h.flush()
}

func (h *host) decide(d Decision) {
	d.Time, h.result.End = h.now, h.now
	for _, fn := range h.onDecision {
		fn(d)
	}
}

func (h *host) warn(text string) {
	if !h.warned[text] {
		h.warned[text] = true
		h.result.Warnings = append(h.result.Warnings, text)
	}
}
