package scheduler

import (
	"maps"
	"slices"

	"github.com/berth/berth"
	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/hook"
)

// SetJob adds or replaces a job.
//
// A placed task keeps the request that it was bound with. One that the job no
// longer has, because a count went down or a group went, is leaving: the host stops
// it and reports [Exited]. A job whose tasks have all finished stays until it is removed.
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
	if s.forget(spec.Name); len(warnings) > 0 {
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

// RemoveJob removes a job. Its placed tasks are leaving, with no eviction in any
// plan: the host stops them, and they hold their room until it reports them [Exited].
func (s *Scheduler) RemoveJob(name string) {
	s.remove(func() {
		s.store.RemoveJob(name)
		s.forget(name)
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
