package store

import (
	"reflect"
	"slices"

	"github.com/berth/berth"
)

// Rules say where the tasks of a job or a group go in relation to others. They
// never change: a job that is set with other rules gets another pointer.
type Rules struct {
	// Topology has its Levels filled in.
	Topology    *berth.Topology
	Spread      []berth.Spread
	Near, Avoid []berth.Affinity
}

// Rules returns the job's own rules, or nil.
func (j *Job) Rules() *Rules { return j.rules }

// Rules returns the group's own rules, or nil.
func (g *Group) Rules() *Rules { return g.rules }

// HasRules reports whether the job or any of its groups has rules.
func (j *Job) HasRules() bool { return j.hasRules }

// Label returns the value of one of a task's labels: its group's, or else its job's.
func (t *Task) Label(key string) (value string, ok bool) {
	if t.Job == nil {
		value, ok = t.foreignLabels()[key]
		return value, ok
	}
	value, ok = t.Group.Labels[key]
	if !ok {
		value, ok = t.Job.Labels[key]
	}
	return value, ok
}

// Matches reports whether the task's labels meet every requirement.
func (t *Task) Matches(selector []berth.Requirement) bool {
	for i := range selector {
		labels := t.foreignLabels()
		if t.Job != nil {
			labels = t.Job.Labels
			if _, own := t.Group.Labels[selector[i].Key]; own {
				labels = t.Group.Labels
			}
		}
		if !meets(&selector[i], labels) {
			return false
		}
	}
	return true
}

// Avoid returns whom the task avoids: its job's rules and then its group's, or a foreign task's own.
func (t *Task) Avoid() []berth.Affinity {
	switch {
	case t.Job == nil && t.more != nil:
		return t.more.avoid
	case t.Job == nil || !t.Job.hasRules:
		return nil
	}
	job, group := t.Job.rules.avoid(), t.Group.rules.avoid()
	switch {
	case len(job) == 0:
		return group
	case len(group) == 0:
		return job
	}
	return slices.Concat(job, group)
}

func (r *Rules) avoid() []berth.Affinity {
	if r == nil {
		return nil
	}
	return r.Avoid
}

func (t *Task) foreignLabels() map[string]string {
	if t.more == nil {
		return nil
	}
	return t.more.labels
}

// jobRules returns a job's rules as the store keeps them: nil if there are none, and old if that says the same.
func jobRules(spec *berth.Job, old *Rules) *Rules {
	if spec.Topology == nil && len(spec.Spread)+len(spec.Near)+len(spec.Avoid) == 0 {
		return nil
	}
	return Rules{spec.Topology, spec.Spread, spec.Near, spec.Avoid}.keep(old)
}

// groupRules is jobRules for a group.
func groupRules(spec *berth.Group, old *Rules) *Rules {
	if spec.Topology == nil && len(spec.Spread)+len(spec.Near)+len(spec.Avoid) == 0 {
		return nil
	}
	return Rules{spec.Topology, spec.Spread, spec.Near, spec.Avoid}.keep(old)
}

// keep returns a copy of a host's rules, which is old if that says the same.
func (r Rules) keep(old *Rules) *Rules {
	kept := &Rules{Near: keepAffinities(r.Near), Avoid: keepAffinities(r.Avoid)}
	if r.Topology != nil {
		t := *r.Topology
		t.Levels, t.Slices = slices.Clone(t.AllLevels()), append([]berth.Slice(nil), t.Slices...)
		kept.Topology = &t
	}
	for _, s := range r.Spread {
		s.Selector = keepRequirements(s.Selector)
		kept.Spread = append(kept.Spread, s)
	}
	if reflect.DeepEqual(kept, old) {
		return old
	}
	return kept
}

func keepAffinities(list []berth.Affinity) (kept []berth.Affinity) {
	for _, a := range list {
		a.Selector = keepRequirements(a.Selector)
		kept = append(kept, a)
	}
	return kept
}
