package schedtest_test

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/berth/berth"
	"github.com/berth/berth/cache"
	"github.com/berth/berth/plugins/cooldown"
	"github.com/berth/berth/plugins/elasticquota"
	"github.com/berth/berth/plugins/reservation"
	"github.com/berth/berth/scheduler"
	"github.com/berth/berth/scheduler/schedtest"
)

// This file is the oracle's search over victim sets. Where the rules leave a
// choice it takes the strictest, so a plan that it finds is one that Berth must find.

// maxCandidates bounds a search, which tries every subset.
const maxCandidates = 8

// maxSteps bounds the placements that are tried. Past it the oracle is not sure that a job fits.
const maxSteps = 200

// A trial is one job's attempt to start, on books of its own.
type trial struct {
	quotas
	*rules
	// before is the tree without victims or placements.
	before  quotas
	now     time.Time
	job     *schedtest.Job
	action  scheduler.Action
	victims []*schedtest.Task
	placed  []*schedtest.Task
	// allowed says whether the quotas allow the victims and the placement.
	allowed func() bool
	steps   int
	// scope says which nodes may be used.
	scope func(berth.Node) bool
}

func (r *rules) trial(before quotas, now time.Time, job string) *trial {
	t := &trial{quotas: quotas{before.Clone(), before.memo, before.perGPU}, rules: r, before: before, now: now}
	t.job, t.allowed = t.Job(job), t.quotasAllow
	return t
}

// undecided reports whether the oracle cannot tell what may start in these books.
func (r *rules) undecided(q quotas) bool {
	claimed := slices.ContainsFunc(q.Tasks, func(t schedtest.Task) bool { return t.Phase == cache.Claimed })
	unknown := slices.ContainsFunc(q.Nodes, func(n berth.Node) bool { return q.UnknownDevices(n.Name) })
	devices := slices.ContainsFunc(q.Nodes, func(n berth.Node) bool { return len(n.Unhealthy) > 0 }) || q.perGPU > 1
	return r.proportional && (claimed || devices) || q.Related() && claimed || unknown || q.dangling()
}

func (r *rules) mayBeHeld(b *schedtest.Books, c *schedtest.Cycle, job string) bool {
	// In a quiet cycle, the explanation says whether a cooldown does.
	cools := r.cooldown && !c.Quiet && (r.defaultCooldown > 0 || slices.ContainsFunc(slices.Collect(b.TasksOf(job)), func(t *schedtest.Task) bool {
		return !t.Surplus && cmp.Or(b.Group(t).Annotations[cooldownKey], b.Job(job).Annotations[cooldownKey]) != ""
	}))
	return cools || len(r.holders(b, c, job)) > 0
}

// holders returns the jobs whose reservation could hold this one back: those that wait and may come before it.
// Of a quiet cycle, the explanations also say which have one, and when they are to start.
func (r *rules) holders(b *schedtest.Books, c *schedtest.Cycle, job string) []schedtest.Job {
	if !r.reservation {
		return nil
	}
	j := b.Job(job)
	runtime, _ := duration(j.Annotations[runtimeKey])
	holds := func(other schedtest.Job) bool {
		if other.Name == job || other.Removed || other.Priority < j.Priority && !r.ageing || b.Missing(other.Name) <= 0 {
			return false
		}
		i := slices.IndexFunc(c.Explanations, func(e scheduler.Explanation) bool { return e.Job == other.Name })
		if i < 0 {
			return true
		}
		return slices.ContainsFunc(c.Explanations[i].Notes, func(note scheduler.Reason) bool {
			return note.Code == reservation.CodeReserved && (runtime <= 0 || c.Now.Add(runtime).After(note.Until))
		})
	}
	return slices.DeleteFunc(slices.Clone(b.Jobs), func(other schedtest.Job) bool { return !holds(other) })
}

// starts reports whether the job surely starts if these running tasks are evicted.
func (t *trial) starts(victims []*schedtest.Task) bool {
	t.victims = victims
	setPhase(victims, cache.Leaving)
	defer setPhase(victims, cache.Running)
	return t.gangsHold() && t.placeInDomain(max(t.Missing(t.job.Name), 1))
}

func (t *trial) gangsHold() bool {
	return !slices.ContainsFunc(t.victims, func(v *schedtest.Task) bool {
		owner := t.Job(v.Job)
		if t.Missing(v.Job) > 0 && t.action != scheduler.Requeue && owner.Quota == t.job.Quota && owner.Priority >= t.job.Priority {
			// Only its extras yield.
			return true
		}
		return t.Count(v.Job, cache.Running) > 0 && (t.action == scheduler.Requeue || t.Missing(v.Job) > 0)
	})
}

// place reports whether n more tasks fit, whichever group is taken next and whichever
// spot wins. For tasks that are alike and have no rules, one choice is as good as another.
func (t *trial) place(n int) bool {
	if t.steps++; t.steps > maxSteps {
		return false
	}
	if n == 0 {
		return t.allowed()
	}
	var groups []string
	for task := range t.TasksOf(t.job.Name, cache.Pending) {
		if slices.Contains(groups, task.Group) || !t.wanted(task.Group, n) {
			continue
		}
		groups = append(groups, task.Group)
		if !t.placeFirst(task, n) {
			return false
		}
	}
	return len(groups) > 0
}

func (t *trial) placeFirst(task *schedtest.Task, n int) (fitted bool) {
	defer func(placed int) {
		task.Phase, task.Node, task.Devices, t.placed = cache.Pending, "", nil, t.placed[:placed]
	}(len(t.placed))
	t.placed = append(t.placed, task)
	for _, node := range t.Nodes {
		task.Phase, task.Node, task.Devices = cache.Pending, "", nil
		if !t.fits(task, node.Name) || !t.scope(node) {
			continue
		}
		for _, devices := range t.deviceChoices(task, node) {
			task.Phase, task.Node, task.Devices = cache.Claimed, node.Name, devices
			if !t.InPlace(task) {
				break
			}
			if fitted = t.place(n - 1); !fitted || len(t.job.Groups) == 1 && !t.Related() {
				return fitted
			}
		}
	}
	return fitted
}

// deviceChoices returns the ways in which a task could take a node's GPUs. Wholly free ones are all alike.
func (t *trial) deviceChoices(task *schedtest.Task, node berth.Node) (choices []map[string][]int) {
	share, whole := task.Share["gpu"], int(task.Request["gpu"])
	if share == 0 && (whole == 0 || len(node.Devices) == 0) {
		return []map[string][]int{nil}
	}
	var idle []int
	for d := range int(node.Allocatable["gpu"]) * len(node.Devices) {
		switch room := t.FutureOnDevice(node.Name, "gpu", d); {
		case slices.Contains(node.Unhealthy["gpu"], d):
		case room == berth.WholeDevice:
			idle = append(idle, d)
		case share > 0 && room >= share:
			choices = append(choices, map[string][]int{"gpu": {d}})
		}
	}
	if needed := max(whole, 1); len(idle) >= needed {
		choices = append(choices, map[string][]int{"gpu": idle[:needed]})
	}
	return choices
}

// placeInDomain is place for a job that may have a topology: one domain of the required level that holds it will do.
// Slices, groups with a topology of their own and a patience are left to the kit's own rules.
func (t *trial) placeInDomain(n int) bool {
	topology := t.job.Topology
	t.steps = 0
	t.scope = func(berth.Node) bool { return true }
	switch {
	case slices.ContainsFunc(t.job.Groups, func(g berth.Group) bool { return g.Topology != nil }):
		return false
	case topology == nil:
		return t.place(n)
	case len(topology.Slices) > 0 || topology.Patience > 0:
		return false
	}
	tried := map[string]bool{}
	for _, node := range t.Nodes {
		domain, ok := t.Domain(node.Name, topology, topology.Required)
		inside := func(name string) bool {
			path, ok := t.Domain(name, topology, topology.Required)
			return ok && path == domain
		}
		if !ok || tried[domain] || !all(slices.Collect(t.TasksOf(t.job.Name, cache.Running)), func(peer *schedtest.Task) bool { return inside(peer.Node) }) {
			continue
		}
		tried[domain], t.scope = true, func(n berth.Node) bool { return inside(n.Name) }
		if t.place(n) {
			return true
		}
	}
	return false
}

// wanted reports whether a task of the group can be among the last n that the job needs, given its groups' own minimums.
func (t *trial) wanted(group string, n int) bool {
	for i := range t.job.Groups {
		name := t.job.GroupName(i)
		lacks := t.MissingIn(t.job.Name, name)
		for _, task := range t.placed {
			if task.Group == name {
				lacks--
			}
		}
		if lacks > 0 && name == group {
			return true
		}
		n -= max(lacks, 0)
	}
	return n > 0
}

func (t *trial) fits(task *schedtest.Task, node string) bool {
	after := func(r string) int64 { return t.Future(node, r) - task.Request[r] }
	for r, amount := range task.Request {
		if amount > 0 && after(r) < 0 {
			return false
		}
	}
	return t.Accepts(node, task) && (!t.proportional || task.Request["gpu"] > 0 || !strands(after))
}

// strands is the proportional filter, for a reserve of one core and 1 GB to each idle GPU.
func strands(idle func(resource string) int64) bool {
	gpus := max(idle("gpu"), 0)
	return idle(berth.CPU) < gpus*1000 || idle(berth.Memory) < gpus*1e9
}

func requested(tasks []*schedtest.Task) (names []string) {
	for _, task := range tasks {
		for _, list := range []berth.Resources{task.Request, task.Share} {
			for r, amount := range list {
				if amount > 0 && !slices.Contains(names, r) {
					names = append(names, r)
				}
			}
		}
	}
	slices.Sort(names)
	return names
}

func (t *trial) admitted() bool {
	return t.leaf(t.job.Quota) && all(requested(t.placed), func(r string) bool { return t.surelyAdmits(t.job, r) })
}

// entitled reports whether the job's quota is surely within its entitlement in a resource. With history, another one counts too.
func (t *trial) entitled(r string) bool {
	return !t.history && !t.before.vague() && t.usage(t.job.Quota, r) <= t.before.entitlement(t.job.Quota, r)
}

func (t *trial) quotasAllow() bool {
	if !t.admitted() || len(t.victims) == 0 {
		return t.admitted()
	}
	own, wanted := t.job.Quota, requested(t.placed)
	foreign := t.foreignVictims()
	if len(foreign) == 0 {
		owed := own != "" && t.keeps(t.Quota(own), wanted) != nil
		return owed || all(wanted, func(r string) bool { return t.usage(own, r) <= t.before.usage(own, r) || t.entitled(r) })
	}
	return all(wanted, t.entitled) && all(foreign, func(v *schedtest.Task) bool { return t.isSurplus(v, wanted) }) && t.uncovered(foreign, strict)
}

func (t *trial) foreignVictims() []*schedtest.Task {
	return slices.DeleteFunc(slices.Clone(t.victims), func(v *schedtest.Task) bool { return t.Job(v.Job).Quota == t.job.Quota })
}

// isSurplus reports whether a victim's whole side ends at or above its entitlement, in a resource that both request.
func (t *trial) isSurplus(v *schedtest.Task, wanted []string) bool {
	quota := t.Job(v.Job).Quota
	keeps := func(r string) bool {
		return t.ownUsage(quota, r) >= t.before.ownEntitlement(quota, r) &&
			all(t.side(quota, t.job.Quota), func(spec *berth.Quota) bool { return t.usage(spec.Name, r) >= t.before.entitlement(spec.Name, r) })
	}
	if t.action == scheduler.Requeue && !all(requested([]*schedtest.Task{v}), keeps) {
		return false
	}
	return slices.ContainsFunc(wanted, func(r string) bool { return t.holds(v, r) > 0 && keeps(r) })
}

// evictable returns the chosen tasks of other jobs that nothing protects.
func (t *trial) evictable(chosen func(*schedtest.Task) bool) (tasks []*schedtest.Task) {
	for i := range t.Tasks {
		v := &t.Tasks[i]
		if v.Job != "" && v.Job != t.job.Name && v.Phase == cache.Running && !t.protected(t.Books, v, t.now) && chosen(v) {
			tasks = append(tasks, v)
		}
	}
	return tasks
}

// inPool reports whether the trial's action may take a task.
func (t *trial) inPool(v *schedtest.Task) bool {
	owner := t.Job(v.Job)
	// With ageing, points that the books do not know are a defence.
	lower, equal := !t.ageing && owner.Priority < t.job.Priority, !t.ageing && owner.Priority == t.job.Priority
	switch t.action {
	case scheduler.Preempt:
		return owner.Quota == t.job.Quota && (lower || equal && t.Missing(v.Job) < 0)
	case scheduler.Reclaim:
		return owner.Quota != t.job.Quota
	case scheduler.Requeue:
		return t.overdue(owner, t.now) && t.Missing(v.Job) <= 0 && (lower || t.slicing && equal)
	}
	return false
}

// search returns a set of victims that starts the job, or nil.
func (t *trial) search(all []*schedtest.Task) []*schedtest.Task {
	all = all[:min(len(all), maxCandidates)]
	if !t.couldFitWithout(all) {
		return nil
	}
	var victims []*schedtest.Task
	for set := 1; set < 1<<len(all); set++ {
		victims = victims[:0]
		for i, v := range all {
			if set>>i&1 == 1 {
				victims = append(victims, v)
			}
		}
		if t.starts(victims) {
			return victims
		}
	}
	return nil
}

// couldFitWithout saves the search for a job that has no room even without all the candidates.
func (t *trial) couldFitWithout(victims []*schedtest.Task) bool {
	setPhase(victims, cache.Leaving)
	defer setPhase(victims, cache.Running)
	roomOnly := *t
	roomOnly.allowed = func() bool { return true }
	if len(t.job.Near) > 0 || slices.ContainsFunc(t.job.Groups, func(g berth.Group) bool { return len(g.Near) > 0 }) {
		// Nobody is evicted so that a task becomes the first of its kind.
		return false
	}
	// More victims can make the proportional filter or a relation refuse.
	return len(victims) > 0 && (t.proportional || t.Related() || roomOnly.placeInDomain(t.Missing(t.job.Name)))
}

func names(tasks []*schedtest.Task) (all []string) {
	for _, t := range tasks {
		all = append(all, t.ID)
	}
	return all
}

// mayAct reports whether a job has tasks that wait, and nothing of its own to wait for.
func mayAct(q quotas, c *schedtest.Cycle, e scheduler.Explanation) bool {
	j := q.Job(e.Job)
	return q.Count(j.Name, cache.Pending) >= max(q.Missing(j.Name), 1) && len(q.Claims(j.Name)) == 0 && !j.BackoffUntil.After(c.Now) && !j.Halted() &&
		!gives(e, cooldown.CodeHeld)
}

func mayEvict(e scheduler.Explanation) bool {
	return !gives(e, scheduler.CodeBudget) && !gives(e, scheduler.CodeCircle) && !gives(e, scheduler.CodeEvictedInVain)
}

func gives(e scheduler.Explanation, code string) bool {
	return slices.ContainsFunc(e.Reasons, func(r scheduler.Reason) bool { return r.Code == code })
}

// checkComplete is G5: in a quiet cluster, no job could start, with victims or without.
func (r *rules) checkComplete(c *schedtest.Cycle) error {
	q := quotasOf(c.After)
	if !c.Quiet || r.undecided(q) {
		return nil
	}
	for _, e := range c.Explanations {
		missing := q.Missing(e.Job)
		if !mayAct(q, c, e) || r.mayBeHeld(q.Books, c, e.Job) {
			continue
		}
		// An extra is never nominated, so it cannot count on leaving tasks.
		if missing <= 0 && slices.ContainsFunc(q.Tasks, func(t schedtest.Task) bool { return t.Phase == cache.Leaving }) {
			continue
		}
		t := r.trial(q, c.Now, e.Job)
		if t.starts(nil) {
			return fmt.Errorf("%s\nbut it fits with no victim", e)
		}
		if missing <= 0 || !mayEvict(e) {
			continue
		}
		for _, t.action = range r.actions {
			if t.action == scheduler.Reclaim && gives(e, elasticquota.CodeLongRun) {
				continue
			}
			if victims := t.search(t.evictable(t.inPool)); victims != nil {
				return fmt.Errorf("%s\nbut it could %s %v", e, t.action, names(victims))
			}
		}
	}
	return nil
}

// checkSpared is the second half of G4: no task, and no job, could be taken out of a set of victims.
func (r *rules) checkSpared(c *schedtest.Cycle) error {
	for _, d := range c.Displacements {
		q := quotasOf(d.Before)
		// The plan does not say whether other jobs' claims were dropped before this eviction or after.
		if d.For == d.Victims[0].Job || d.Action == scheduler.Consolidate || r.undecided(q) || r.mayBeHeld(q.Books, c, d.For) || slices.ContainsFunc(c.Dropped, func(t schedtest.Task) bool { return t.Job != d.For }) {
			continue
		}
		// Nor does it list the claims that held the room of a gang that restarts.
		if slices.ContainsFunc(c.Binds, func(b scheduler.Bind) bool { return b.Job != d.For && q.Job(b.Job).RestartTogether }) {
			continue
		}
		// A job whose binds have failed may leave those nodes out.
		if !q.Job(d.For).BackoffUntil.IsZero() || slices.ContainsFunc(c.Displacements, func(other schedtest.Displacement) bool { return other.For == d.For && other.Before != d.Before }) {
			continue
		}
		t := r.trial(q, c.Now, d.For)
		t.action = d.Action
		var victims []*schedtest.Task
		for _, v := range d.Victims {
			victims = append(victims, t.Task(v.Job, v.ID))
		}
		if d.Action == scheduler.Reclaim {
			// If the whole set was legal, so is a part.
			t.allowed = func() bool { return t.admitted() && len(t.job.Groups) == 1 || t.quotasAllow() }
		}
		for _, spared := range victims {
			for _, without := range []func(*schedtest.Task) bool{
				func(v *schedtest.Task) bool { return v == spared },
				func(v *schedtest.Task) bool { return v.Job == spared.Job },
			} {
				if rest := slices.DeleteFunc(slices.Clone(victims), without); t.starts(rest) {
					return fmt.Errorf("%s evicts %v for job %s, and %v would do", d.Action, names(victims), d.For, names(rest))
				}
			}
		}
	}
	return nil
}
