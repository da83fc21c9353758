package sim

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"go.uber.org/multierr"

	"github.com/berth/berth"
	"github.com/berth/berth/scheduler"
	"github.com/berth/berth/scheduler/sim/internal/host"
)

// maxFaults is the number of faults at which a batch of calls is given up.
const maxFaults = 1000

// A simulation is the state of one run. It decides when things happen, and its
// host tells the scheduler.
type simulation struct {
	watchers
	workload  *Workload
	scheduler *target
	host      *host.Host[taskNotes]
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
	groups    []groupState
	liveTasks int
	timers    timers
	timersSet uint64
	churn     churn
	// nodes is kept only if some event drains one. failing has those on which binds fail.
	nodes   map[string]*berth.Node
	failing map[string]bool

	// touched are the jobs that arrived or lost a task at this instant.
	touched []int32
	// failedJobs are those with a failure among the reports.
	failedJobs []int32
	// reports and done are a batch on its way to the scheduler.
	reports []scheduler.Report
	done    []string
	// spec is reused for each job that is set, unless the host keeps those.
	spec berth.Job
}

func newSimulation(w *Workload, configure func() []scheduler.Option) (*simulation, error) {
	index, err := w.index()
	if err != nil {
		return nil, err
	}
	s := &simulation{
		workload: w, index: index, warned: map[string]bool{},
		scheduler: &target{configure: configure, restarts: slices.ContainsFunc(w.Events, func(e Event) bool { return e.Restart })},
		jobs:      make([]jobState, len(w.Jobs)), arrivals: make([]int32, len(w.Jobs)), events: slices.Clone(w.Events),
		result: &Result{Jobs: make([]Outcome, len(w.Jobs)), Losses: map[string]Loss{}, Allocated: map[string]float64{}, Usage: map[string]Usage{}},
	}
	groups := 0
	for i := range w.Jobs {
		s.arrivals[i] = int32(i)
		s.result.Jobs[i] = Outcome{Started: Never, Finished: Never}
		s.jobs[i] = jobState{firstGroup: groups, belowSince: Never}
		groups += len(w.Jobs[i].Groups)
	}
	s.groups = make([]groupState, groups)
	slices.SortFunc(s.arrivals, func(a, b int32) int { return cmp.Or(cmp.Compare(w.Jobs[a].At, w.Jobs[b].At), cmp.Compare(a, b)) })
	slices.SortStableFunc(s.events, func(a, b Event) int { return cmp.Compare(a.At, b.At) })
	s.failing = map[string]bool{}
	for _, name := range w.FailBinds {
		s.failing[name] = true
	}
	if slices.ContainsFunc(w.Events, func(e Event) bool { return e.DrainNode != "" }) {
		s.nodes = make(map[string]*berth.Node, len(w.Nodes))
		for i := range w.Nodes {
			s.nodes[w.Nodes[i].Name] = &w.Nodes[i]
		}
	}
	for _, text := range w.Warnings {
		s.warn(text)
	}
	return s, nil
}

// timed runs a batch of calls to the scheduler on the stopwatch. Reading the
// clock around each call would cost as much as some calls do.
func (s *simulation) timed(calls func() error) error {
	start := time.Now()
	err := calls()
	s.result.SchedulerTime += time.Since(start)
	return err
}

// callEach makes n calls, and joins the errors.
func (s *simulation) callEach(n int, call func(int) host.Call) error {
	return s.timed(func() error {
		var faults []error
		for i := 0; i < n && len(faults) < maxFaults; i++ {
			if err := s.host.Call(call(i)); err != nil {
				faults = append(faults, err)
			}
		}
		return multierr.Combine(faults...)
	})
}

// boot makes the first scheduler, and tells it the cluster.
func (s *simulation) boot() error {
	err := s.timed(func() (err error) {
		s.host, err = host.New[taskNotes](s.scheduler, s.scheduler.restarts)
		return err
	})
	if err != nil {
		return err
	}
	w := s.workload
	return multierr.Append(
		s.callEach(len(w.Nodes), func(i int) host.Call { return host.Call{SetNode: &w.Nodes[i]} }),
		s.callEach(len(w.Quotas), func(i int) host.Call { return host.Call{SetQuota: &w.Quotas[i]} }))
}

func (s *simulation) submitArrivals() error {
	first := s.submitted
	for ; s.submitted < len(s.arrivals); s.submitted++ {
		i := s.arrivals[s.submitted]
		job := &s.workload.Jobs[i]
		if job.At > s.now {
			break
		}
		s.liveTasks += job.Tasks()
		if s.liveTasks > MaxLiveTasks {
			cause := fmt.Sprintf("with it, more tasks wait or run than the limit of %d", MaxLiveTasks)
			return &berth.Fault{Place: fmt.Sprintf("job %q", job.Name), Cause: cause}
		}
		s.admit(i)
	}
	if first == s.submitted {
		return nil
	}
	s.progress()
	return s.callEach(s.submitted-first, func(i int) host.Call { return s.setJob(s.arrivals[first+i]) })
}

// setJob returns the call that sets a job as it now stands.
func (s *simulation) setJob(job int32) host.Call {
	spec := &s.spec
	if s.scheduler.restarts {
		spec = &berth.Job{}
	}
	j := &s.workload.Jobs[job]
	*spec = j.Job
	spec.Submitted, spec.Grace, spec.Suspended = Clock(j.At), j.grace(), s.jobs[job].suspended
	return host.Call{SetJob: spec}
}

// flush hands the scheduler the reports, and removes the retired jobs.
func (s *simulation) flush() error {
	if len(s.reports)+len(s.done) == 0 {
		return nil
	}
	err := s.timed(func() error {
		err := s.host.Deliver(s.reports...)
		for _, name := range s.done {
			err = multierr.Append(err, s.host.Call(host.Call{RemoveJob: name}))
		}
		return err
	})
	s.reports, s.done = s.reports[:0], s.done[:0]
	s.noteGivingUp()
	return err
}

// cycle asks for one plan and carries it out.
func (s *simulation) cycle() (acted bool, err error) {
	now, start := Clock(s.now), time.Now()
	plan := s.scheduler.Schedule(now)
	took := time.Since(start)
	s.result.SchedulerTime += took
	s.result.MaxCycle = max(s.result.MaxCycle, took)

	s.churn.steps += 1 + len(plan.Evictions)
	s.wake = Never
	if !plan.NextWake.IsZero() {
		s.wake = max(plan.NextWake.Sub(Clock(0)), s.now)
	}
	evicted, bound := s.host.Accept(plan)
	if plan.Empty() {
		return false, nil
	}
	for _, w := range plan.Warnings {
		s.warn(w.String())
	}
	s.evict(plan.Evictions, evicted)
	for _, n := range plan.Nominations {
		job := s.index[n.Job]
		s.decide(Decision{Op: Nominate, Job: n.Job, Task: n.Task, Node: n.Node, Index: int(job), Group: s.workload.Jobs[job].groupOf(n.Task)})
	}
	s.bind(plan.Binds, bound)
	return true, s.flush()
}

func (s *simulation) decide(d Decision) {
	d.Time, s.result.End = s.now, s.now
	for _, fn := range s.onDecision {
		fn(d)
	}
}

func (s *simulation) warn(text string) {
	if !s.warned[text] {
		s.warned[text] = true
		s.result.Warnings = append(s.result.Warnings, text)
	}
}
