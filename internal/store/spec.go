package store

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"go.uber.org/multierr"

	"github.com/berth/berth"
	"github.com/berth/berth/internal/exact"
)

// SetJob adds or replaces a valid job. parsed has an element for each group.
func (s *Store) SetJob(spec *berth.Job, parsed []*Parsed) error {
	var few [4]*Shape
	shapes, j := few[:0], s.Job(spec.Name)
	var err error
	for i := range spec.Groups {
		if shape := s.shape(&spec.Groups[i], parsed[i]); shape != nil {
			shapes = append(shapes, shape)
		} else {
			err = multierr.Append(err, tooManyNames("job", spec.Name, fmt.Sprintf("group %d: request", i)))
		}
	}
	if err == nil && (j == nil || !j.matches(spec, shapes, parsed)) {
		if err = s.checkJob(j, spec, shapes); err == nil {
			s.applyJob(j, spec, shapes, parsed)
		}
	}
	for _, shape := range shapes {
		s.drop(shape)
	}
	return err
}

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

// SameMetadataAs reports whether two jobs have the same labels and annotations, group by group.
func (j *Job) SameMetadataAs(other *Job) bool {
	return maps.Equal(j.Labels, other.Labels) && maps.Equal(j.Annotations, other.Annotations) &&
		slices.EqualFunc(j.Groups, other.Groups, func(a, b *Group) bool {
			return maps.Equal(a.Labels, b.Labels) && maps.Equal(a.Annotations, b.Annotations)
		})
}

// sameWeight reports whether the spec leaves the job's tasks as evictable as they are.
func (j *Job) sameWeight(spec *berth.Job) bool {
	return j.Priority == spec.Priority && j.Quota.Name == spec.Quota && j.Preemptible != spec.NonPreemptible &&
		j.SameMetadata(spec)
}

func (j *Job) matches(spec *berth.Job, shapes []*Shape, parsed []*Parsed) bool {
	if !j.sameWeight(spec) || j.minAvailable != spec.MinAvailable ||
		!j.Requeued && !spec.Submitted.IsZero() && !j.QueuedAt.Equal(spec.Submitted) {
		return false
	}
	for i, shape := range shapes {
		if g := j.Groups[i]; g.Shape != shape || g.Count != spec.Groups[i].Count || g.Parsed != parsed[i] {
			return false
		}
	}
	return true
}

// checkJob returns the faults that a spec has in the light of the job's tasks and of other jobs.
func (s *Store) checkJob(j *Job, spec *berth.Job, shapes []*Shape) (err error) {
	var few [8]int64
	added, counted := Vector(few[:0]), slices.ContainsFunc(spec.Groups, func(g berth.Group) bool { return g.Count > 0 })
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
		if t.Phase.Holds() && !t.Retired && slices.Equal(t.Shape.Request, shape.Request) {
			kept++
		}
	}
	return count, kept
}

func (s *Store) applyJob(j *Job, spec *berth.Job, shapes []*Shape, parsed []*Parsed) {
	event, restored := Event{Kind: JobAdded}, j != nil && j.Presence == Restored
	if j == nil {
		j = s.newJob(spec.Name, Standing{Seq: s.next()})
	} else {
		event.Reweighed = j.Placed()+len(j.Claims) > 0 && !j.sameWeight(spec)
		if j.Presence == Set {
			event.Kind = JobChanged
		}
		if !j.keepsClaims(spec, shapes) {
			s.DropClaims(j, CauseUnmet)
		}
		if j.Presence == Removed {
			j.Standing = Standing{Seq: s.next()}
		}
		if j.Quota.Name != spec.Quota {
			s.emit(Event{Kind: JobChanged, Job: j, Quota: j.Quota, Reweighed: event.Reweighed})
		}
	}
	for t := range j.Tasks() {
		s.withdraw(t)
	}
	j.Presence, j.Priority, j.Preemptible, j.minAvailable = Set, spec.Priority, !spec.NonPreemptible, spec.MinAvailable
	j.Labels, j.Annotations = maps.Clone(spec.Labels), maps.Clone(spec.Annotations)
	if !j.Requeued && !spec.Submitted.IsZero() {
		j.QueuedAt = spec.Submitted.UTC()
	}
	s.setQuotaOf(j, spec.Quota)
	surplus := s.regroup(j, spec, shapes, parsed)
	for t := range j.Tasks() {
		s.enter(t)
	}
	event.Job, event.Quota = j, j.Quota
	s.emit(event)
	if restored {
		s.announce(j)
	}
	s.retire(j, surplus)
}

// keepsClaims reports whether every claimed task will still ask for what it was promised.
func (j *Job) keepsClaims(spec *berth.Job, shapes []*Shape) bool {
	for i, shape := range shapes {
		g := j.group(spec.GroupName(i))
		if g != nil && slices.ContainsFunc(j.Claims, func(t *Task) bool {
			return t.Group == g && t.Shape != shape && (j.Presence == Set || !slices.Equal(t.Shape.Request, shape.Request))
		}) {
			return false
		}
	}
	return true
}

func (s *Store) newJob(name string, standing Standing) *Job {
	j := &Job{Name: name, Standing: standing, Quota: s.DefaultQuota}
	s.DefaultQuota.jobs++
	s.jobs.put(name, j)
	return j
}

func (s *Store) setQuotaOf(j *Job, name string) {
	if old := j.Quota; old.Name != name {
		j.Quota = s.quota(name)
		j.Quota.jobs++
		old.jobs--
		s.forgetQuotaIfUnused(old)
	}
}

// regroup gives the job the spec's groups and tasks, and returns the tasks that it no longer wants.
// The job's tasks must be off the books.
func (s *Store) regroup(j *Job, spec *berth.Job, shapes []*Shape, parsed []*Parsed) (surplus []*Task) {
	old := j.Groups
	for _, g := range old {
		s.clearShape(g)
	}
	groups := make([]*Group, len(shapes))
	for i, shape := range shapes {
		name, from := spec.GroupName(i), &spec.Groups[i]
		g := j.group(name)
		if g == nil {
			g = &Group{Name: name}
		}
		g.Shape, g.Count, g.Parsed = s.hold(shape), from.Count, parsed[i]
		g.Labels, g.Annotations = maps.Clone(from.Labels), maps.Clone(from.Annotations)
		surplus = recount(j, g, surplus)
		groups[i] = g
	}
	for _, g := range old {
		if g.Shape == nil && len(g.Tasks) > 0 {
			groups, surplus = append(groups, g), append(surplus, g.Tasks...)
		}
	}
	j.Groups = groups
	return surplus
}

func (s *Store) clearShape(g *Group) {
	if g.Shape != nil {
		s.drop(g.Shape)
		g.Shape = nil
	}
}

// recount gives the group its counted tasks and their shape, and appends those past the count to surplus.
func recount(j *Job, g *Group, surplus []*Task) []*Task {
	old, prefix := g.Tasks, j.Name
	if g.Name != "" {
		prefix += "-" + g.Name
	}
	g.Tasks, g.waitingFrom = make([]*Task, 0, max(g.Count, len(old))), 0
	keep := func(t *Task, wanted bool) {
		if !t.Phase.Holds() || slices.Equal(t.Shape.Request, g.Shape.Request) {
			t.Shape = g.Shape
		}
		if g.Tasks = append(g.Tasks, t); !wanted {
			surplus = append(surplus, t)
		}
	}
	for i := range g.Count {
		id := prefix + "-" + strconv.Itoa(i)
		for ; len(old) > 0 && compareIDs(old[0].ID, id) < 0; old = old[1:] {
			keep(old[0], false)
		}
		if len(old) > 0 && old[0].ID == id {
			old[0].Retired = false
			keep(old[0], true)
			old = old[1:]
		} else {
			g.Tasks = append(g.Tasks, &Task{ID: id, Job: j, Group: g, Shape: g.Shape})
		}
	}
	for _, t := range old {
		keep(t, t.Named)
	}
	return surplus
}

// RemoveJob removes a job. Its placed tasks are leaving until they are reported gone.
func (s *Store) RemoveJob(name string) {
	j := s.Job(name)
	if j == nil || j.Presence == Removed {
		return
	}
	restored := j.Presence == Restored
	if j.Presence = Removed; restored {
		s.announce(j)
	}
	s.retire(j, slices.Collect(j.Tasks()))
	for _, g := range j.Groups {
		s.clearShape(g)
	}
	s.emitJob(JobRemoved, j)
	s.buryIfEmpty(j)
}

// retire deletes those of the tasks that hold no room, and marks the others as leaving for good.
func (s *Store) retire(j *Job, tasks []*Task) {
	if len(tasks) == 0 {
		return
	}
	if slices.ContainsFunc(tasks, func(t *Task) bool { return t.Phase == Claimed }) {
		s.DropClaims(j, CauseRemoved)
	}
	for _, t := range tasks {
		if !t.Phase.Holds() {
			s.withdraw(t)
			t.Retired = true
			continue
		}
		s.enroll(t, -1)
		t.Retired = true
		s.enroll(t, 1)
		s.leave(t, CauseRemoved)
	}
	for _, g := range j.Groups {
		g.Tasks = slices.DeleteFunc(g.Tasks, func(t *Task) bool { return t.Retired && !t.Phase.Holds() })
		g.waitingFrom = 0
	}
}

func (s *Store) buryIfEmpty(j *Job) {
	if j.Presence == Removed && j.Placed() == 0 {
		j.Presence = Gone
		s.jobs.remove(j.Name)
		j.Quota.jobs--
		s.forgetQuotaIfUnused(j.Quota)
	}
}
