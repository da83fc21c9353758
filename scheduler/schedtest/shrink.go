package schedtest

import (
	"maps"
	"reflect"
	"slices"

	"github.com/berth/berth"
	"github.com/berth/berth/scheduler/sim/script"
)

// shrinkBudget bounds the histories that shrinking plays.
const shrinkBudget = 2000

// A shrinker keeps the smallest history so far that fails. It works on the steps
// and not on the random draws, so it shrinks the histories of any generator.
type shrinker struct {
	best  *Failure
	fails func(script.Script) *Failure
	tries int
}

func shrink(f *Failure, fails func(script.Script) *Failure) *Failure {
	s := shrinker{best: f, fails: fails}
	s.try(s.steps()[:f.Step])
	for progress := true; progress; {
		progress = s.dropSteps()
		progress = s.simplifySteps() || progress
	}
	return s.best
}

func (s *shrinker) steps() []script.Step { return slices.Clone(s.best.Script.Steps) }

func (s *shrinker) try(steps []script.Step) bool {
	if s.tries++; s.tries > shrinkBudget {
		return false
	}
	history := s.best.Script
	history.Steps = steps
	f := s.fails(history)
	if f != nil {
		s.best = f
	}
	return f != nil
}

func (s *shrinker) dropSteps() (progress bool) {
	for size := max(len(s.steps())/2, 1); size > 0; size /= 2 {
		for end := len(s.steps()); end >= size; end -= max(size/2, 1) {
			if end <= len(s.steps()) && s.try(slices.Delete(s.steps(), end-size, end)) {
				progress = true
			}
		}
	}
	return progress
}

func (s *shrinker) simplifySteps() (progress bool) {
	for i := 0; i < len(s.best.Script.Steps); i++ {
		for slices.ContainsFunc(simpler(s.steps()[i]), func(step script.Step) bool {
			return s.try(slices.Replace(s.steps(), i, i+1, step))
		}) {
			progress = true
		}
	}
	return progress
}

// simpler returns steps that say less than the given one.
func simpler(step script.Step) (all []script.Step) {
	switch {
	case step.SetNode != nil:
		for _, n := range simplerNodes(*step.SetNode) {
			all = append(all, script.Step{SetNode: &n})
		}
	case step.SetQuota != nil:
		for _, q := range simplerQuotas(*step.SetQuota) {
			all = append(all, script.Step{SetQuota: &q})
		}
	case step.SetJob != nil:
		for _, j := range simplerJobs(*step.SetJob) {
			all = append(all, script.Step{SetJob: &j})
		}
	case step.SetTask != nil:
		for _, t := range edits(*step.SetTask, fewerFields[berth.Task]("ID", "Job", "Group")...) {
			all = append(all, script.Step{SetTask: &t})
		}
	case step.Cycle != nil && step.Cycle.CrashAfter != nil:
		all = append(all, script.Step{Cycle: &script.Cycle{}}, script.Step{Restart: true})
	case step.Cycle != nil && *step.Cycle != script.Cycle{}:
		all = append(all, script.Step{Cycle: &script.Cycle{}})
	case step.Drain != nil:
		all = append(all, script.Step{Cycle: &script.Cycle{}})
		for _, d := range edits(*step.Drain, fewerFields[script.Drain]("For")...) {
			all = append(all, script.Step{Drain: &d})
		}
	case step.Report != nil:
		for _, r := range edits(*step.Report, func(r *script.Report) { r.Late = false }, func(r *script.Report) { r.Pick = 0 }) {
			all = append(all, script.Step{Report: &r})
		}
	}
	return all
}

// edits returns a copy of the value for each edit that changes it. An edit replaces maps and slices, and never writes to them.
func edits[T any](value T, list ...func(*T)) (changed []T) {
	for _, edit := range list {
		c := value
		if edit(&c); !same(c, value) {
			changed = append(changed, c)
		}
	}
	return changed
}

// fewerKeys returns an edit for each key of a value's map, which drops that key.
func fewerKeys[T any, M ~map[string]V, V any](value T, field func(*T) *M) (list []func(*T)) {
	for _, key := range slices.Sorted(maps.Keys(*field(&value))) {
		list = append(list, func(c *T) {
			*field(c) = maps.Clone(*field(c))
			delete(*field(c), key)
		})
	}
	return list
}

// fewerFields returns an edit for each field of a struct but those named, which clears that field.
func fewerFields[T any](kept ...string) (list []func(*T)) {
	for field := range reflect.TypeFor[T]().Fields() {
		if !slices.Contains(kept, field.Name) {
			list = append(list, func(c *T) { reflect.ValueOf(c).Elem().FieldByIndex(field.Index).SetZero() })
		}
	}
	return list
}

func simplerNodes(n berth.Node) []berth.Node {
	return edits(n, slices.Concat(
		fewerFields[berth.Node]("Name"),
		fewerKeys(n, func(n *berth.Node) *berth.Resources { return &n.Allocatable }),
		fewerKeys(n, func(n *berth.Node) *map[string]string { return &n.Labels }),
	)...)
}

func simplerQuotas(q berth.Quota) []berth.Quota {
	return edits(q, slices.Concat(
		fewerFields[berth.Quota]("Name"),
		fewerKeys(q, func(q *berth.Quota) *berth.Resources { return &q.Min }),
		fewerKeys(q, func(q *berth.Quota) *berth.Resources { return &q.Max }),
	)...)
}

func simplerJobs(j berth.Job) []berth.Job {
	list := append(fewerFields[berth.Job]("Name", "Groups"), fewerKeys(j, func(j *berth.Job) *map[string]string { return &j.Annotations })...)
	for i, g := range j.Groups {
		if len(j.Groups) > 1 {
			list = append(list, func(j *berth.Job) { j.Groups = slices.Delete(slices.Clone(j.Groups), i, i+1) })
		}
		for _, g := range simplerGroups(g) {
			list = append(list, func(j *berth.Job) { j.Groups = slices.Replace(slices.Clone(j.Groups), i, i+1, g) })
		}
	}
	return edits(j, list...)
}

func simplerGroups(g berth.Group) []berth.Group {
	return edits(g, slices.Concat(
		fewerFields[berth.Group]("Name", "Count"),
		fewerKeys(g, func(g *berth.Group) *berth.Resources { return &g.Request }),
		[]func(*berth.Group){func(g *berth.Group) { g.Count = max(g.Count-1, min(g.Count, 1)) }},
	)...)
}
