package place

import (
	"slices"
	"time"

	"github.com/berth/berth"
	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/rank"
	"github.com/berth/berth/scheduler/internal/topo"
)

// A topology is a job's or a group's, with its levels as depths. Depth 0 is the whole cluster.
type topology struct {
	spec *berth.Topology
	// labelled are the nodes that have every level's label, and layout has their domains.
	labelled            *store.Domain
	layout              *store.Layout
	required, preferred int
	slices              rank.Slices
	// who picks the placed tasks that it holds for, and tally counts them once there are any.
	who   store.Selection
	tally *store.Tally
	store *store.Store
	// lastHome saves a search while it holds them all.
	lastHome *store.Domain
}

// newTopology lays a topology out on levels that include its own. The group is nil for a job's.
func (a *Ask) newTopology(spec *berth.Topology, levels []string, g *store.Group) *topology {
	t := &topology{
		spec: spec, store: a.Store, labelled: a.Store.Cluster().Having(levels...),
		required: slices.Index(levels, spec.Required) + 1, preferred: slices.Index(levels, spec.Preferred) + 1,
		who: store.Selection{Phases: store.Staying, Job: a.Job, Group: g},
	}
	t.layout = t.labelled.Split(levels...)
	t.preferred = max(t.preferred, t.required)
	for _, s := range spec.Slices {
		t.slices[slices.Index(levels, s.Level)+1] = int32(s.Size)
	}
	return t
}

// withinJob returns a group's topology on the job's levels, if those have all of its own,
// so that it is kept to few domains of those too. It takes on the job's slices where they divide the group.
func (a *Ask) withinJob(own *topology) *topology {
	job := a.jobTopology()
	if job == nil {
		return own
	}
	shared := slices.DeleteFunc(slices.Clone(job.levels()), func(level string) bool { return !slices.Contains(own.levels(), level) })
	if !slices.Equal(shared, own.levels()) {
		return own
	}
	merged := a.newTopology(own.spec, job.levels(), own.who.Group)
	if len(own.who.Group.Tasks)%sliceSize(a.Job.Rules()) == 0 {
		for depth, size := range job.slices {
			merged.slices[depth] = int32(topo.Units([]int{int(size), int(merged.slices[depth])})[0])
		}
	}
	return merged
}

func (t *topology) levels() []string { return t.layout.Keys }

func (t *topology) sliced() bool {
	return slices.ContainsFunc(t.slices[:], func(size int32) bool { return size > 1 })
}

func (t *topology) widestSlice() int { return int(max(slices.Max(t.slices[:]), 1)) }

// short returns how many of so many more tasks would be in a slice that they leave short.
func (t *topology) short(tasks int) int {
	total := tasks
	if placed := t.placed(); placed != nil {
		total += placed.Total()
	}
	return min(total%t.widestSlice(), tasks)
}

// sliceSize returns the size of the widest slice in some rules, or 1.
func sliceSize(rules *store.Rules) int {
	size := 1
	if spec := topologyOf(rules); spec != nil {
		for _, s := range spec.Slices {
			size = max(size, s.Size)
		}
	}
	return size
}

// restOfSlice returns how many extras of a group start together: those that make a slice whole.
func restOfSlice(j *store.Job, g *store.Group) int {
	job, group := sliceSize(j.Rules()), sliceSize(g.Rules())
	return max(job-int(j.In[store.Running])%job, group-int(g.In[store.Running])%group)
}

// patientUntil returns the end of the job's wait for a preferred domain, or zero if it is not waiting for one.
func (a *Ask) patientUntil(t *topology) time.Time {
	if !a.patient || t.spec.Patience == 0 {
		return time.Time{}
	}
	since := a.Job.WaitingSince
	if since.IsZero() {
		since = a.Store.Now
	}
	until := since.Add(t.spec.Patience)
	if !until.After(a.Store.Now) {
		return time.Time{}
	}
	return until
}

// required returns the depth at which all tasks must share a domain: the preferred one while the job is patient.
func (a *Ask) required(t *topology) int {
	if a.patientUntil(t).IsZero() {
		return t.required
	}
	return t.preferred
}

// placed returns the counts of the tasks that have their place, or nil if none has one in any domain.
func (t *topology) placed() *store.Tally {
	if j := t.who.Job; j.In[store.Running]+j.In[store.Claimed] == 0 {
		return nil
	}
	if t.tally == nil {
		t.tally = t.store.Tally(t.layout, t.who)
	}
	t.tally.Refresh()
	if t.tally.Total() == 0 {
		return nil
	}
	return t.tally
}

// home returns the nodes that further tasks are kept to, given a required depth: the
// domain of those that are placed. If labels have changed under them, it is the first with most.
func (t *topology) home(depth int) *store.Domain {
	if depth == 0 {
		return t.labelled
	}
	placed := t.placed()
	if placed == nil {
		return t.labelled
	}
	if d := t.lastHome; d != nil && d.Depth == depth && placed.In(d) == placed.Total() {
		return d
	}
	var home *store.Domain
	most := 0
	for d, count := range placed.Occupied {
		if d.Depth == depth && (count > most || count == most && d.ID < home.ID) {
			home, most = d, count
		}
	}
	t.lastHome = home
	return home
}

// broken returns the domains in which a slice lacks tasks, at the narrowest level that has any, by path.
func (t *topology) broken() (list []*store.Domain) {
	if !t.sliced() || t.placed() == nil {
		return nil
	}
	for d, count := range t.tally.Occupied {
		if size := int(t.slices[d.Depth]); size > 1 && count%size != 0 {
			list = append(list, d)
		}
	}
	slices.SortFunc(list, func(a, b *store.Domain) int { return a.ID - b.ID })
	for len(list) > 0 && list[0].Depth < list[len(list)-1].Depth {
		list = list[1:]
	}
	return list
}

// lacking returns, for each depth, how many tasks it would take to make its slices whole.
func (t *topology) lacking() (tasks rank.Slices) {
	if t.placed() == nil {
		return tasks
	}
	for d, count := range t.tally.Occupied {
		if size := int(t.slices[d.Depth]); size > 1 {
			tasks[d.Depth] += int32((size - count%size) % size)
		}
	}
	return tasks
}

// A sliceCheck is what a topology's slices must lack once some more tasks are placed.
type sliceCheck struct {
	*topology
	want rank.Slices
}

// sliceChecks returns the checks for the request's tasks, which must not be placed yet.
// Those complete broken slices first, and leave at most one slice short, if their count does.
func (a *Ask) sliceChecks() (checks []sliceCheck) {
	if !a.ruled {
		return nil
	}
	var added []int32
	for _, task := range a.Tasks {
		for _, t := range a.rulesOf(task, a.View).topologies {
			if len(t.spec.Slices) == 0 {
				continue
			}
			i := slices.IndexFunc(checks, func(c sliceCheck) bool { return c.topology == t })
			if i < 0 {
				i, checks, added = len(checks), append(checks, sliceCheck{t, t.lacking()}), append(added, 0)
			}
			added[i]++
		}
	}
	for i := range checks {
		c := &checks[i]
		for depth, size := range c.slices {
			if size <= 1 {
				continue
			}
			c.want[depth] -= added[i]
			if c.want[depth] < 0 {
				c.want[depth] = (c.want[depth]%size + size) % size
			}
		}
	}
	return checks
}

func slicesHold(checks []sliceCheck) bool {
	return !slices.ContainsFunc(checks, func(c sliceCheck) bool { return c.lacking() != c.want })
}

// inDomain reports whether a node has the labels of a task's topologies, and is in the domains that they require.
func (a *Ask) inDomain(r *groupRules, n *store.Node) bool {
	return !slices.ContainsFunc(r.topologies, func(t *topology) bool { return !t.home(a.required(t)).Has(n) })
}

// completesSlice reports whether a task on a node would go toward a broken slice, for each topology that has one.
func (r *groupRules) completesSlice(n *store.Node) bool {
	return !slices.ContainsFunc(r.topologies, func(t *topology) bool {
		broken := t.broken()
		return len(broken) > 0 && !slices.ContainsFunc(broken, func(d *store.Domain) bool { return d.Has(n) })
	})
}

// nextScopes returns the parts of the ask's scope in which one more task is in its domains and completes a broken slice.
func (a *Ask) nextScopes(r *groupRules) []*store.Domain {
	scopes := []*store.Domain{a.Scope}
	for _, t := range r.topologies {
		home, broken := t.home(a.required(t)), t.broken()
		var next []*store.Domain
		for _, scope := range scopes {
			scope = scope.Within(home)
			if len(broken) == 0 {
				next = append(next, scope)
			}
			for _, d := range broken {
				next = append(next, d.Within(scope))
			}
		}
		scopes = next
	}
	return scopes
}
