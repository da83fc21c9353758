package scheduler

import (
	"fmt"
	"maps"
	"slices"

	"go.uber.org/multierr"

	"github.com/berth/berth"
	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/hook"
)

// SetJob adds or replaces a job.
//
// A placed task keeps the request that it was bound with. One that the job no
// longer has, because a count went down or a group went, is evicted in the next plan, as are those of a
// suspended job. A job whose tasks have all finished stays until it is removed.
func (s *Scheduler) SetJob(job berth.Job) error {
	if err := job.Validate(); err != nil {
		return err
	}
	return s.change(func() error { return s.setJob(&job) })
}

func (s *Scheduler) setJob(spec *berth.Job) error {
	old := s.store.Job(spec.Name)
	if old != nil && old.SameMetadata(spec) && s.unparsed[spec.Name] == nil {
		parsed := convert(old.Groups[:len(spec.Groups)], func(g *store.Group) *store.Parsed { return g.Parsed })
		return s.store.SetJob(old, spec, parsed)
	}
	parsed, warnings, failure := s.parser.parse(s.hooks, spec)
	if err := s.store.SetJob(old, spec, parsed); err != nil {
		return err
	}
	for _, w := range warnings {
		if !slices.Contains(s.warned[spec.Name], w) {
			s.warn(w)
		}
	}
	s.forget(spec.Name)
	if len(warnings) > 0 {
		s.warned[spec.Name] = warnings
	}
	if failure != nil {
		j := s.store.Job(spec.Name)
		s.unparsed[spec.Name] = new(spec.Clone())
		s.hookFailed(j, failure)
		s.store.BackOff(j)
	}
	return nil
}

// RemoveJob removes a job. Its running tasks are evicted in the next plan, and
// hold their room until the host reports them [Exited].
func (s *Scheduler) RemoveJob(name string) {
	s.remove(func() {
		s.store.RemoveJob(name)
		s.forget(name)
	})
}

// Evict asks for some of a job's tasks, or with none for all of them, to stop and wait
// again. The next plan evicts those that are running then. It is an error if the
// job has not been set, or has no such task.
func (s *Scheduler) Evict(job string, tasks ...string) error {
	return s.change(func() (err error) {
		place := fmt.Sprintf("eviction of job %q", job)
		j := s.store.Job(job)
		if j == nil || j.Presence != store.Set {
			return &berth.Fault{Place: place, Cause: "no such job has been set"}
		}
		found := convert(tasks, j.Task)
		for i, t := range found {
			if t == nil {
				err = multierr.Append(err, &berth.Fault{Place: place, Cause: fmt.Sprintf("it has no task %q", tasks[i])})
			}
		}
		if err == nil {
			s.store.RequestEviction(j, found, store.AtOnce)
		}
		return err
	})
}

func (s *Scheduler) forget(job string) {
	delete(s.warned, job)
	delete(s.unparsed, job)
}

// parseAgain sets again the jobs whose parse hook failed, once their backoff is over.
func (s *Scheduler) parseAgain() {
	if len(s.unparsed) == 0 {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(s.unparsed)) {
		if j := s.store.Job(name); !j.Backoff.Holds(s.store.Now) && s.setJob(s.unparsed[name]) != nil {
			s.store.BackOff(j)
		}
	}
}

func (s *Scheduler) warn(w Warning) {
	s.warnings = append(s.warnings, w)
	if s.logger != nil {
		s.logger.Warn(w.Message, "job", w.Job, "plugin", w.Plugin, "key", w.Key, "value", w.Value)
	}
}

// hookFailed reports a hook's failure on a job, which may be nil.
func (s *Scheduler) hookFailed(j *store.Job, f *hook.Failure) {
	s.tally.Counter("hook_failures_total", "plugin", f.Plugin.Name).Add(1)
	w := Warning{Plugin: f.Plugin.Name, Message: f.Err.Error()}
	if j != nil {
		w.Job = j.Name
	}
	if n := len(s.warnings); n == 0 || s.warnings[n-1] != w {
		s.warn(w)
	}
}
