package store

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"go.uber.org/multierr"

	"github.com/berth/berth"
	"github.com/berth/berth/internal/exact"
)

// SameMetadata reports whether the job has the spec's groups, labels and annotations.
func (j *Job) SameMetadata(spec *berth.Job) bool {
	n := len(spec.Groups)
	if j.Presence != Set || len(j.Groups) < n || len(j.Groups) > n && j.Groups[n].Shape != nil ||
		!maps.Equal(j.Labels, spec.Labels) || !maps.Equal(j.Annotations, spec.Annotations) {
		return false
	}
	for i, g := range j.Groups[:n] {
		if g.Shape == nil || g.Name != spec.GroupName(i) ||
			!maps.Equal(g.Labels, spec.Groups[i].Labels) || !maps.Equal(g.Annotations, spec.Groups[i].Annotations) {
			return false
		}
	}
	return true
}

// sameWeight reports whether the spec leaves the job's tasks as evictable as they are.
func (j *Job) sameWeight(spec *berth.Job) bool {
	return j.Priority == spec.Priority && j.Quota.Name == spec.Quota && j.Preemptible != spec.NonPreemptible &&
		j.SameMetadata(spec)
}

func (j *Job) matches(spec *berth.Job, shapes []*Shape, parsed []*Parsed) bool {
	givesUp, maxRetries := retries(spec)
	if j.Suspended != spec.Suspended || j.restartsTogether != spec.RestartTogether || j.givesUp != givesUp || j.maxRetries != maxRetries {
		return false
	}
	if !j.sameWeight(spec) || int(j.minAvailable) != spec.MinAvailable || jobRules(spec, j.rules) != j.rules ||
		!j.Requeued && !spec.Submitted.IsZero() && !j.QueuedAt.Equal(spec.Submitted) {
		return false
	}
	for i, shape := range shapes {
		if g := j.Groups[i]; g.Shape != shape || int(g.count) != spec.Groups[i].Count || g.Parsed != parsed[i] ||
			int(g.minAvailable) != spec.Groups[i].MinAvailable || groupRules(&spec.Groups[i], g.rules) != g.rules ||
			g.grace != cmp.Or(spec.Groups[i].Grace, spec.Grace) {
			return false
		}
	}
	return true
}

// checkJob returns the faults that a spec has in the light of the job's tasks and of other jobs.
func (s *Store) checkJob(j *Job, spec *berth.Job, shapes []*Shape) (err error) {
	added, counted := Vector(nil), slices.ContainsFunc(spec.Groups, func(g berth.Group) bool { return g.Count > 0 })
	for i, shape := range shapes {
		tasks, kept := spec.Groups[i].Count, 0
		if j != nil {
			if g := j.group(spec.GroupName(i)); g != nil {
				tasks, kept = g.afterChange(tasks, shape)
			}
		}
		for _, a := range shape.Request {
			before := added.At(a.ID)
			added.addAt(a.ID, exact.Add(before, exact.Mul(a.Value, int64(max(tasks-kept, 0))))-before)
		}
	}
	var freed Vector
	if j != nil {
		for t := range j.Tasks() {
			if t.Phase <= Claimed {
				freed.Add(t.Shape.Request, 1)
			}
			if counted && t.Named && err == nil {
				err = fault("job", spec.Name, "groups", fmt.Sprintf("a job with named tasks, such as %q, cannot have a count", t.ID))
			}
		}
	}
	for _, shape := range shapes {
		for _, a := range shape.Request {
			if added[a.ID] > berth.MaxAmount-s.requested.At(a.ID)+freed.At(a.ID) {
				err, added[a.ID] = multierr.Append(err, overflow("job", spec.Name, "request", a.Resource)), 0
			}
		}
	}
	return err
}

// afterChange returns how many tasks the group will have, and how many of them already hold the shape's request.
func (g *Group) afterChange(count int, shape *Shape) (tasks, kept int) {
	for _, t := range g.Tasks {
		if t.Named {
			count++
		}
		if t.Phase.Holds() && !t.Surplus && slices.Equal(t.Shape.Request, shape.Request) {
			kept++
		}
	}
	return count, kept
}
