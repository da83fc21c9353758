package store

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"go.uber.org/multierr"

	"github.com/berth/berth"
)

// SetJob adds or replaces a valid job. j is the job of that name, or nil, and parsed has an element for each group.
func (s *Store) SetJob(j *Job, spec *berth.Job, parsed []*Parsed) error {
	var few [4]*Shape
	shapes := few[:0]
	var err error
	for i := range spec.Groups {
		if shape := s.shape(&spec.Groups[i], parsed[i]); shape != nil {
			shapes = append(shapes, shape)
		} else {
			err = multierr.Append(err, tooManyNames("job", spec.Name, fmt.Sprintf("group %d: request", i)))
		}
	}
	if err == nil {
		err = s.setShapedJob(j, spec, shapes, parsed)
	}
	for _, shape := range shapes {
		s.drop(shape)
	}
	return err
}

func (s *Store) setShapedJob(j *Job, spec *berth.Job, shapes []*Shape, parsed []*Parsed) error {
	if j != nil && j.matches(spec, shapes, parsed) {
		return nil
	}
	if j == nil && len(shapes) == 1 && spec.Groups[0].Count == 1 && s.checkRequest("", shapes[0], nil) == nil {
		s.addSingle(spec, shapes[0], parsed[0])
		return nil
	}
	if err := s.checkJob(j, spec, shapes); err != nil {
		return err
	}
	s.applyJob(j, spec, shapes, parsed)
	return nil
}

// addSingle is applyJob for the commonest job, a new one of one counted task. It
// puts the job in one piece of memory, and its group and task in another. The collector takes its
// quick path only for pieces of up to 512 bytes, so what few jobs need belongs in [jobRarities].
func (s *Store) addSingle(spec *berth.Job, shape *Shape, parsed *Parsed) {
	own := &struct {
		groups [1]*Group
		job    Job
	}{}
	rest := &struct {
		group Group
		tasks [1]*Task
		task  Task
	}{}
	j, g, t := &own.job, &rest.group, &rest.task
	own.groups[0], rest.tasks[0] = g, t
	j.Name, j.Seq, j.Groups, g.Tasks = spec.Name, s.next(), own.groups[:], rest.tasks[:]
	s.forgetTakings()
	s.register(j)
	s.describe(j, spec)
	g.Name = spec.Groups[0].Name
	s.describeGroup(j, g, spec, 0, shape, parsed)
	t.ID, t.Job, t.Group, t.Shape = taskID(j, g, 0), j, g, shape
	s.enter(t)
	s.emitJob(JobAdded, j)
}

func (s *Store) describe(j *Job, spec *berth.Job) {
	j.Presence, j.Priority, j.Preemptible, j.minAvailable = Set, spec.Priority, !spec.NonPreemptible, int32(spec.MinAvailable)
	j.setRank()
	j.Suspended, j.restartsTogether = spec.Suspended, spec.RestartTogether
	j.givesUp, j.maxRetries = retries(spec)
	// Its tasks are off the books, so demand needs no change. Whether it is impossible is judged again.
	j.halted = j.Suspended || j.Failed()
	j.leftOut = j.halted
	j.rules = jobRules(spec, j.rules)
	j.hasRules, j.hasRoles, j.reshaped = j.rules != nil, false, false
	j.Labels, j.Annotations = maps.Clone(spec.Labels), maps.Clone(spec.Annotations)
	if !j.Requeued && !spec.Submitted.IsZero() {
		j.QueuedAt = spec.Submitted.UTC()
	}
	s.setQuotaOf(j, spec.Quota)
}

// retries returns whether a job ever gives up, and after how many.
func retries(spec *berth.Job) (givesUp bool, most int32) {
	if spec.MaxRetries == nil {
		return false, 0
	}
	return true, int32(min(*spec.MaxRetries, math.MaxInt32))
}

func (s *Store) describeGroup(j *Job, g *Group, job *berth.Job, i int, shape *Shape, parsed *Parsed) {
	spec := &job.Groups[i]
	g.grace = cmp.Or(spec.Grace, job.Grace)
	g.minAvailable, g.rules = int32(spec.MinAvailable), groupRules(spec, g.rules)
	j.hasRoles, j.hasRules = j.hasRoles || g.minAvailable > 0, j.hasRules || g.rules != nil
	g.Shape, g.count, g.Parsed = s.hold(shape), int32(spec.Count), parsed
	g.Labels, g.Annotations = maps.Clone(spec.Labels), maps.Clone(spec.Annotations)
}

func taskID(j *Job, g *Group, index int) string {
	if g.Name == "" {
		return j.Name + "-" + strconv.Itoa(index)
	}
	return j.Name + "-" + g.Name + "-" + strconv.Itoa(index)
}

func (s *Store) applyJob(j *Job, spec *berth.Job, shapes []*Shape, parsed []*Parsed) {
	event, restored := Event{Kind: JobAdded}, j != nil && j.Presence == Restored
	if !restored {
		s.forgetTakings()
	}
	if j == nil {
		j = s.newJob(spec.Name, JobRecord{Seq: s.next()})
	} else {
		event.Reweighed = j.Placed()+len(j.Claims) > 0 && !j.sameWeight(spec)
		if j.Presence == Set {
			event.Kind = JobChanged
			j.forgiveEvictions()
		}
		if !j.keepsClaims(spec, shapes) {
			s.DropClaims(j, CauseUnmet)
		}
		if j.Presence == Removed {
			j.JobRecord = JobRecord{Seq: s.next()}
		}
		if j.Quota.Name != spec.Quota {
			s.emit(Event{Kind: JobChanged, Job: j, Quota: j.Quota, Reweighed: event.Reweighed})
		}
	}
	for t := range j.Tasks() {
		s.withdraw(t)
	}
	j.eachStandIn(s.withdraw)
	s.describe(j, spec)
	surplus := s.regroup(j, spec, shapes, parsed)
	for t := range j.Tasks() {
		s.enter(t)
	}
	j.eachStandIn(func(t *Task) {
		t.Shape = t.Group.Shape
		s.enter(t)
	})
	event.Job, event.Quota = j, j.Quota
	s.emit(event)
	if restored {
		s.announce(j)
	}
	s.dropSurplus(j, surplus)
	exited := j.more != nil && j.more.exitedUnset
	if exited {
		j.more.exitedUnset = false
	}
	if j.halted {
		s.halt(j)
	} else if exited && j.restartsTogether {
		s.restartGang(j, nil)
	}
}

// keepsClaims reports whether every claimed task will still ask for what it was promised.
func (j *Job) keepsClaims(spec *berth.Job, shapes []*Shape) bool {
	if len(j.Claims) == 0 {
		return true
	}
	shapeOf := make(map[string]*Shape, len(shapes))
	for i, shape := range shapes {
		shapeOf[spec.GroupName(i)] = shape
	}
	return !slices.ContainsFunc(j.Claims, func(t *Task) bool {
		shape := shapeOf[t.Group.Name]
		if shape == nil {
			// A real task of a group that has gone is surplus, which drops the claims.
			return t.IsStandIn
		}
		return t.Shape != shape && (j.Presence == Set || !slices.Equal(t.Shape.Request, shape.Request))
	})
}

func (s *Store) newJob(name string, record JobRecord) *Job {
	j := &Job{Name: name, JobRecord: record}
	s.register(j)
	return j
}

func (s *Store) register(j *Job) {
	j.Quota = s.DefaultQuota
	j.Quota.jobs++
	s.jobs.put(j.Name, j)
}

func (s *Store) setQuotaOf(j *Job, name string) {
	if old := j.Quota; old.Name != name {
		s.setHasExtras(j, false)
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
		name := spec.GroupName(i)
		g := j.group(name)
		if g == nil {
			g = &Group{Name: name}
		}
		s.describeGroup(j, g, spec, i, shape, parsed[i])
		surplus = s.recount(j, g, surplus)
		groups[i] = g
	}
	for _, g := range old {
		if g.Shape == nil && len(g.Tasks) > 0 {
			groups, surplus = append(groups, g), append(surplus, g.Tasks...)
			j.hasRules = j.hasRules || g.rules != nil
		}
	}
	j.Groups = groups
	j.dropDirectory()
	return surplus
}

func (s *Store) clearShape(g *Group) {
	if g.Shape != nil {
		s.drop(g.Shape)
		g.Shape = nil
	}
}

// recount gives the group its counted tasks and their shape, and appends those past the count to surplus.
func (s *Store) recount(j *Job, g *Group, surplus []*Task) []*Task {
	old := g.Tasks
	g.Tasks, g.waitingFrom = make([]*Task, 0, max(int(g.count), len(old))), 0
	keep := func(t *Task, wanted bool) {
		if !t.Phase.Holds() || slices.Equal(t.Shape.Request, g.Shape.Request) {
			t.Shape = g.Shape
		} else {
			t.Shape = s.bare(t.Shape)
		}
		j.reshaped = j.reshaped || t.Shape != g.Shape
		g.Tasks = append(g.Tasks, t)
		if !wanted {
			surplus = append(surplus, t)
		}
	}
	for i := range int(g.count) {
		id := taskID(j, g, i)
		for ; len(old) > 0 && CompareIDs(old[0].ID, id) < 0; old = old[1:] {
			keep(old[0], false)
		}
		if len(old) > 0 && old[0].ID == id {
			old[0].Surplus = false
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
