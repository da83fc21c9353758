// Package outlook answers an operator's questions about what is to come: when
// waiting jobs will start, which nodes to add, and which could be removed.
//
// Each is answered by playing the cluster forward on copies of the scheduler, so by
// the very code and plugins that decide. The scheduler itself is locked only while
// it is copied, and nothing about it changes.
package outlook

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/berth/berth"
	"github.com/berth/berth/cache"
	"github.com/berth/berth/scheduler"
)

// A Subject is the scheduler that a question is about.
type Subject struct {
	Scheduler *scheduler.Scheduler
	// Options returns the options of a copy, with new plugins at every call. They are
	// usually those of Scheduler. Others show what a new configuration would do.
	// It may be nil only if Scheduler has no plugins. Otherwise a question fails
	// with an error that matches [berth.ErrInvalid].
	Options func() []scheduler.Option
	// Now is the time of the question, on the scheduler's clock.
	Now time.Time
}

// A rehearsal is a copy of a scheduler, under a host for which every bind succeeds,
// and which replaces each named task that is evicted.
type rehearsal struct {
	Subject
	// reports is a batch on its way to the scheduler.
	reports []scheduler.Report
}

func (s Subject) rehearse() (*rehearsal, error) {
	var opts []scheduler.Option
	if s.Options != nil {
		opts = s.Options()
	} else if name, ok := s.firstPlugin(); ok {
		cause := fmt.Sprintf("it is nil, so a copy would lack the scheduler's plugins, such as %q", name)
		return nil, &berth.Fault{Place: "Subject.Options", Cause: cause}
	}
	copied, err := s.Scheduler.Copy(append(slices.Clip(opts), scheduler.WithoutStatuses())...)
	s.Scheduler = copied
	return &rehearsal{Subject: s}, err
}

// firstPlugin returns the name of the scheduler's first plugin, if it has any.
func (s Subject) firstPlugin() (name string, ok bool) {
	s.Scheduler.View(func(session *scheduler.Session) {
		if plugin, found := scheduler.PluginOf[scheduler.Plugin](session); found {
			name, ok = plugin.Name(), true
		}
	})
	return name, ok
}

func (r *rehearsal) view(fn func(cache.Cluster)) {
	r.Scheduler.View(func(s *scheduler.Session) { fn(s.Cluster()) })
}

// waiting returns the names of the jobs that are below their minimum.
func (r *rehearsal) waiting() (jobs []string) {
	r.view(func(c cache.Cluster) {
		for job := range c.Jobs() {
			if job.Missing() > 0 && !job.Failed() {
				jobs = append(jobs, job.Name())
			}
		}
	})
	return jobs
}

// A stay is a task on a node.
type stay struct {
	job string
	scheduler.TaskStatus
}

func (s stay) report(outcome scheduler.Outcome) scheduler.Report {
	return scheduler.Report{Job: s.job, Task: s.ID, Attempt: s.Attempt, Outcome: outcome}
}

// stays returns the tasks of some jobs that hold room.
func (r *rehearsal) stays(jobs []string) (all []stay) {
	for _, job := range jobs {
		status, _ := r.Scheduler.Status(job)
		for _, task := range status.Tasks {
			if task.Node != "" && task.Phase != scheduler.PhaseClaimed && task.Phase != scheduler.PhaseFinished {
				all = append(all, stay{job, task})
			}
		}
	}
	return all
}

// jobsWith returns the names of the jobs that have a task in one of the phases.
func (r *rehearsal) jobsWith(phases ...cache.Phase) (jobs []string) {
	r.view(func(c cache.Cluster) {
		for job := range c.Jobs() {
			if slices.ContainsFunc(phases, func(p cache.Phase) bool { return job.Count(p) > 0 }) {
				jobs = append(jobs, job.Name())
			}
		}
	})
	return jobs
}

// evicted returns the tasks that a plan stops.
func (r *rehearsal) evicted(plan scheduler.Plan) []stay {
	jobs, stopped := []string{}, map[[2]string]bool{}
	for _, e := range plan.Evictions {
		jobs, stopped[[2]string{e.Job, e.Task}] = append(jobs, e.Job), true
	}
	slices.Sort(jobs)
	return slices.DeleteFunc(r.stays(slices.Compact(jobs)), func(s stay) bool { return !stopped[[2]string{s.job, s.ID}] })
}

// cycle runs one cycle, and confirms what it decides.
func (r *rehearsal) cycle(ctx context.Context) (scheduler.Plan, error) {
	if err := ctx.Err(); err != nil {
		return scheduler.Plan{}, err
	}
	plan := r.Scheduler.Schedule(r.Now)
	for _, e := range plan.Evictions {
		r.reports = append(r.reports, e.Report(scheduler.Leaving))
	}
	for _, b := range plan.Binds {
		r.reports = append(r.reports, b.Report(scheduler.Bound))
	}
	return plan, r.flush()
}

func (r *rehearsal) flush() error {
	err := r.Scheduler.Report(r.reports...)
	r.reports = r.reports[:0]
	return err
}

// busy reports whether another cycle at the same time may do more.
func (r *rehearsal) busy(plan scheduler.Plan) bool {
	return !plan.Empty() || !plan.NextWake.IsZero() && !plan.NextWake.After(r.Now)
}

// exit lets tasks that are leaving go.
func (r *rehearsal) exit(tasks []stay) error {
	for _, s := range tasks {
		r.reports = append(r.reports, s.report(scheduler.Exited))
	}
	if err := r.flush(); err != nil {
		return err
	}
	for _, s := range tasks {
		// One that the host stopped of its own accord is not wanted again.
		if !s.Named || s.Surplus || s.Exit == nil || s.Exit.Action == "" {
			continue
		}
		r.Scheduler.RemoveTask(s.job, s.ID)
		if err := r.Scheduler.SetTask(berth.Task{Job: s.job, ID: s.ID, Group: s.Group}); err != nil {
			return err
		}
	}
	return nil
}

// maxRounds bounds the rounds of evictions at one time, which only time slicing could prolong.
const maxRounds = 1000

// settle does all that can be done now, as if tasks took no time to exit.
func (r *rehearsal) settle(ctx context.Context) error {
	leaving := slices.DeleteFunc(r.stays(r.jobsWith(cache.Leaving, cache.Stuck)), func(s stay) bool { return s.Exit == nil })
	for range maxRounds {
		if err := r.exit(leaving); err != nil {
			return err
		}
		leaving = nil
		for busy := true; busy; {
			plan, err := r.cycle(ctx)
			if err != nil {
				return err
			}
			leaving, busy = append(leaving, r.evicted(plan)...), r.busy(plan)
		}
		if len(leaving) == 0 {
			break
		}
	}
	return nil
}

// settled returns a copy that has done all it can now, so that a change to it shows only its own effect.
func (s Subject) settled(ctx context.Context) (*rehearsal, error) {
	r, err := s.rehearse()
	if err != nil {
		return nil, err
	}
	return r, r.settle(ctx)
}

// changed returns a copy in which some nodes have been set, once it has settled.
func (s Subject) changed(ctx context.Context, nodes []berth.Node) (*rehearsal, error) {
	r, err := s.rehearse()
	if err != nil {
		return nil, err
	}
	return r, r.setNodes(ctx, nodes)
}

func (r *rehearsal) setNodes(ctx context.Context, nodes []berth.Node) error {
	for _, n := range nodes {
		if err := r.Scheduler.SetNode(n); err != nil {
			return err
		}
	}
	return r.settle(ctx)
}

// occupied reports whether a task holds room on a node, or has a claim there.
func occupied(node cache.Node) bool {
	for range node.Tasks() {
		return true
	}
	for range node.Claims() {
		return true
	}
	return false
}
