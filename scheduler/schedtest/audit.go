package schedtest

import (
	"cmp"
	"slices"
	"time"

	"github.com/berth/berth"
	"github.com/berth/berth/cache"
	"github.com/berth/berth/scheduler"
)

// A Cycle is one plan with the books around it, for an [Invariant] to judge.
type Cycle struct {
	Now  time.Time
	Plan scheduler.Plan
	// Before and After are the books at the start and the end of the cycle.
	Before, After *Books
	// Binds are the plan's, less those that it repeats after a restart.
	Binds []scheduler.Bind
	// Displacements are its new evictions, in the order in which they were decided.
	Displacements []Displacement
	// Stops are those of its evictions that follow from a call: of tasks that were removed, suspended or restarted.
	Stops []scheduler.Eviction
	// Dropped are the claims that ended in the cycle, by a bind or otherwise.
	Dropped []Task
	// First says that it is the first cycle of a history.
	First bool
	// Quiet says that the plan is empty, and asks for no other cycle at this instant.
	Quiet bool
	// Preview, unless nil, was the answer about the job Previewed just before it was submitted
	// to a quiet cluster. Neither another call nor time has come between that and this cycle.
	Preview   *scheduler.Preview
	Previewed string
	// Explanations has, in a quiet cycle, that of each job that is not removed.
	Explanations []scheduler.Explanation

	subject *scheduler.Scheduler
}

// A Displacement is the tasks that one action evicts together for one job.
type Displacement struct {
	Action scheduler.Action
	// For is the job that gets the room. If that is nobody, as for [scheduler.Release], it is the victims' own.
	For     string
	Victims []Task
	// Forced says that nothing protects the victims: it was asked for, or the deadline of a drain has come.
	Forced bool
	// Before are the books just before, without the claims that the cycle dropped.
	Before *Books

	// together are the victims, with those that other actions take for the job at the same time.
	together []Task
}

// An act is a bind, an eviction or a claim of a plan. Their tokens give their order.
type act struct {
	scheduler.Eviction
	to      cache.Phase
	devices map[string][]int
}

// An audit holds one plan to the guarantees, and writes it into the books.
type audit struct {
	Cycle
	*policy
	// seq is that of the plan before, and statuses include this plan's.
	seq       uint64
	statuses  map[string]scheduler.Status
	restarted bool
	acts      []act
}

func (a *audit) run() *Failure {
	return first(
		a.checkRepeats, a.collectActs, a.learnDevices, a.learnHeldRoom, a.dropClaims, a.applyActs,
		a.checkGangs, a.checkSlices, a.checkDisplacements, a.checkCircles, a.checkClaims, a.checkStatuses, a.checkStops,
	)
}

func first(checks ...func() *Failure) *Failure {
	for _, check := range checks {
		if f := check(); f != nil {
			return f
		}
	}
	return nil
}

// checkRepeats holds that a restart issues again exactly what was never confirmed.
func (a *audit) checkRepeats() *Failure {
	bound, evicted := map[*Task]bool{}, map[*Task]bool{}
	for _, b := range a.Plan.Binds {
		if uint64(b.Attempt) > a.seq {
			continue
		}
		t := a.After.Task(b.Job, b.Task)
		if !a.restarted || t == nil || !t.unconfirmed || t.token != b.Attempt || t.Node != b.Node || bound[t] {
			return broke(G9, "the bind of %s/%s has an old token, and repeats no unconfirmed bind", b.Job, b.Task)
		}
		bound[t] = true
	}
	for _, e := range a.Plan.Evictions {
		if uint64(e.Attempt) > a.seq {
			continue
		}
		t := a.After.Task(e.Job, e.Task)
		if !a.restarted || t == nil || t.eviction != e.Attempt || evicted[t] {
			return broke(G9, "the eviction of %s/%s has an old token, and repeats no unconfirmed eviction", e.Job, e.Task)
		}
		evicted[t] = true
	}
	for i := 0; a.restarted && i < len(a.After.Tasks); i++ {
		switch t := &a.After.Tasks[i]; {
		case t.Phase == cache.Running && t.unconfirmed && !bound[t]:
			return broke(G9, "the bind of %s was never confirmed, and is lost in the restart", t.name())
		case t.eviction != 0 && !evicted[t]:
			return broke(G9, "the eviction of %s was never confirmed, and is lost in the restart", t.name())
		}
	}
	return nil
}

func (a *audit) collectActs() *Failure {
	for _, b := range a.Plan.Binds {
		if uint64(b.Attempt) > a.seq {
			if t := a.After.Task(b.Job, b.Task); t != nil && (b.Group != t.Group || !sameAmounts(b.Allocation.Request(), t.Request) || !sameAmounts(b.Allocation.Share(), t.Share)) {
				return broke(G1, "the bind of %s gives the group %q and %v, which are not the task's", t.name(), b.Group, b.Allocation)
			}
			a.Binds = append(a.Binds, b)
			a.acts = append(a.acts, act{scheduler.Eviction{Job: b.Job, Task: b.Task, Node: b.Node, Attempt: b.Attempt}, cache.Running, b.Allocation.Devices()})
		}
	}
	for _, e := range a.Plan.Evictions {
		if uint64(e.Attempt) <= a.seq {
			continue
		}
		if issued, f := a.issue(e); f != nil {
			return f
		} else if !issued {
			a.acts = append(a.acts, act{e, cache.Leaving, nil})
		}
	}
	for _, n := range a.Plan.Nominations {
		status := a.status(n.Job, n.Task)
		if ahead := find(a.statuses[n.Job].Ahead, func(s *scheduler.TaskStatus) bool { return s.ID == n.Task }); ahead != nil {
			status = *ahead
		}
		if status.Phase != scheduler.PhaseClaimed || status.Node != n.Node || uint64(status.Attempt) <= a.seq {
			return broke(G6, "%s/%s is nominated to %s, and its status shows no such new claim", n.Job, n.Task, n.Node)
		}
		a.acts = append(a.acts, act{scheduler.Eviction{Job: n.Job, Task: n.Task, Node: n.Node, Attempt: status.Attempt}, cache.Claimed, status.Devices})
	}
	slices.SortFunc(a.acts, func(x, y act) int { return cmp.Compare(x.Attempt, y.Attempt) })
	for i, x := range a.acts {
		if uint64(x.Attempt) > a.Plan.Seq || i > 0 && x.Attempt == a.acts[i-1].Attempt {
			return broke(G9, "the token %d of %s/%s is used twice, or is above the plan's sequence number", x.Attempt, x.Job, x.Task)
		}
	}
	return nil
}

func (a *audit) status(job, task string) scheduler.TaskStatus {
	if t := find(a.statuses[job].Tasks, func(t *scheduler.TaskStatus) bool { return t.ID == task }); t != nil {
		return *t
	}
	return scheduler.TaskStatus{}
}

func (a *audit) applyActs() *Failure {
	for i, x := range a.acts {
		t := a.After.Task(x.Job, x.Task)
		var f *Failure
		switch {
		case t == nil:
			f = broke(G1, "the plan acts on %s/%s, which does not exist", x.Job, x.Task)
		case x.to == cache.Leaving:
			f = a.evict(t, x, i > 0 && a.acts[i-1].to == cache.Leaving)
		case x.to == cache.Claimed && t.Phase == cache.Leaving && (t.action == scheduler.Drain || t.action == scheduler.Consolidate):
			f = a.place(a.After.claimAhead(t.Job, t.Group, t.ID), x)
		default:
			f = a.place(t, x)
		}
		if f != nil {
			return f
		}
	}
	for i := range a.Displacements {
		d := &a.Displacements[i]
		d.together = d.Victims
		if !forAnother(d.Action) {
			continue
		}
		for k, other := range a.Displacements {
			if k != i && other.For == d.For && forAnother(other.Action) {
				d.together = slices.Concat(d.together, other.Victims)
			}
		}
	}
	a.After.date(a.Now)
	return nil
}

// forAnother reports whether an action makes room for some other job.
func forAnother(action scheduler.Action) bool {
	return action == scheduler.Preempt || action == scheduler.Reclaim || action == scheduler.Requeue || action == scheduler.Consolidate
}

func (a *audit) place(t *Task, x act) *Failure {
	b, verb, guarantee := a.After, "bound", G1
	if x.to == cache.Claimed {
		verb, guarantee = "nominated", G4
	}
	if t.Phase != cache.Pending || b.Job(t.Job).Halted() {
		return broke(G1, "%s is %s to %s, and is not waiting", t.name(), verb, x.Node)
	}
	if !b.Accepts(x.Node, t) {
		return broke(guarantee, "%s is %s to %s, which is gone, cordoned, tainted or not selected", t.name(), verb, x.Node)
	}
	if x.to == cache.Running && b.Count(t.Job, cache.Running) == 0 {
		b.Job(t.Job).StartedAt = a.Now
	}
	t.Phase, t.Node, t.Since, t.token, t.unconfirmed = x.to, x.Node, a.Now, x.Attempt, x.to == cache.Running
	t.Devices = x.devices
	b.promise(t)
	if why := b.wrongDevices(t); why != "" {
		return broke(guarantee, "%s is %s to %s, and %s", t.name(), verb, t.Node, why)
	}
	if x.to == cache.Running && b.takesHeldDevice(t) {
		return broke(G6, "the bind of %s takes room on %v of %s that is held for a claim", t.name(), t.Devices, t.Node)
	}
	if why := a.misplaced(t); why != "" {
		return broke(Placement, "%s is %s to %s, and %s", t.name(), verb, t.Node, why)
	}
	if r := lacking(t, func(r string) int64 { return b.Idle(t.Node, r) }); r != "" && x.to == cache.Running {
		return broke(G1, "the bind of %s takes %s over its capacity in %s by %d", t.name(), t.Node, r, -b.Idle(t.Node, r))
	}
	if r := lacking(t, func(r string) int64 { return b.Future(t.Node, r) }); r != "" && x.to == cache.Claimed {
		return broke(G4, "%s is nominated to %s, which will lack %d of %s even when the leaving tasks are gone", t.name(), t.Node, -b.Future(t.Node, r), r)
	}
	if r := lacking(t, func(r string) int64 { return b.unheld(t.Node, r) }); r != "" && x.to == cache.Running {
		return broke(G6, "the bind of %s takes %s on %s that is held for a claim", t.name(), r, t.Node)
	}
	return nil
}

// misplaced allows for the claims that the cycle has dropped: the plan does not say whether one still counted for a near or a spread.
// A task's own claim on the node has met those already, and a gang that restarts has claims that no plan lists.
func (a *audit) misplaced(t *Task) string {
	b := a.After
	unlisted := slices.ContainsFunc(a.Before.Jobs, func(j Job) bool { return j.restarting })
	if !unlisted && !slices.ContainsFunc(a.Dropped, func(claim Task) bool { return claim.Job != t.Job || claim.Node == t.Node }) {
		return b.misplaced(t)
	}
	return cmp.Or(b.outOfDomain(t), b.relations(t).avoided(b.Node(t.Node), b.neighbours(t, cache.Running, cache.Claimed)))
}

// lacking returns the first resource by name that the task requests and in which room is negative, or "".
func lacking(t *Task, room func(resource string) int64) (resource string) {
	for r, amount := range t.Request {
		if amount > 0 && (resource == "" || r < resource) && room(r) < 0 {
			resource = r
		}
	}
	return resource
}

func (a *audit) evict(t *Task, x act, followsEviction bool) *Failure {
	switch {
	case t.Phase != cache.Running || t.Node != x.Node:
		return broke(G3, "%s is evicted from %s, and is not running there", t.name(), x.Node)
	case !t.adopted && x.Bind != t.token:
		return broke(G9, "the eviction of %s names the bind %d, and it runs by %d", t.name(), x.Bind, t.token)
	case slices.ContainsFunc(a.Binds, func(b scheduler.Bind) bool { return b.Attempt == t.token }):
		return broke(G2, "%s is bound and evicted by one plan", t.name())
	}
	beneficiary := x.For
	if declared := cmp.Or(a.After.Group(t).Grace, a.After.Job(t.Job).Grace); x.Grace != declared {
		return broke(Stop, "the eviction of %s has a grace of %v, and it has declared %v", t.name(), x.Grace, declared)
	}
	if !forAnother(x.Action) {
		beneficiary = x.Job
	}
	last := len(a.Displacements) - 1
	if !followsEviction || a.Displacements[last].For != beneficiary || a.Displacements[last].Action != x.Action {
		a.Displacements = append(a.Displacements, Displacement{Action: x.Action, For: beneficiary, Before: a.After.Clone()})
		last++
	}
	d := &a.Displacements[last]
	d.Victims = append(d.Victims, *t)
	d.Forced = d.Forced || x.Action == scheduler.Requested || x.Action == scheduler.Drain && a.After.overdue(t.Node, a.Now)
	a.After.leave(t)
	t.action, t.eviction, t.leftAt = x.Action, x.Attempt, a.Now
	if a.After.Count(t.Job, cache.Running) == 0 {
		// Its other tasks may start afresh in this very plan.
		a.After.Job(t.Job).ShortSince = time.Time{}
	}
	return nil
}

// checkGangs holds that whatever a run of acts does to a gang leaves it whole or empty.
func (a *audit) checkGangs() *Failure {
	b := a.After
	for _, x := range a.acts {
		missing, running := b.Missing(x.Job), b.Count(x.Job, cache.Running)
		claimed := b.Count(x.Job, cache.Claimed)
		switch {
		case x.to == cache.Running && missing > 0:
			return broke(G2, "%s/%s is bound, and its gang is %d below its minimum", x.Job, x.Task, missing)
		case x.to == cache.Leaving && missing > 0 && running > 0:
			return broke(G2, "%s/%s is evicted, and its gang runs on %d below its minimum", x.Job, x.Task, missing)
		case x.to == cache.Claimed && claimed == len(b.Claims(x.Job)) && !b.reaches(x.Job, cache.Claimed):
			return broke(G2, "job %s has %d claims, and is %d below its minimum", x.Job, claimed, missing)
		}
	}
	return nil
}

// checkSlices holds that a gang which starts from nothing starts in whole slices.
func (a *audit) checkSlices() *Failure {
	for _, j := range a.After.Jobs {
		sliced := j.Topology != nil || slices.ContainsFunc(j.Groups, func(g berth.Group) bool { return g.Topology != nil })
		if !sliced || a.Before.Count(j.Name, cache.Running, cache.Finished) > 0 || len(j.departed) > 0 {
			continue
		}
		var tasks []*Task
		for _, x := range a.acts {
			if x.Job == j.Name && x.to != cache.Leaving && len(tasks) < a.Before.Missing(j.Name) {
				// A task with a claim ahead is still on its old node.
				t := *a.After.Task(x.Job, x.Task)
				t.Node = x.Node
				tasks = append(tasks, &t)
			}
		}
		if why := a.After.brokenSlice(tasks); why != "" {
			return broke(Placement, "job %s starts, and %s", j.Name, why)
		}
	}
	return nil
}

// checkCircles holds that no job evicts one that has taken from it. Time slicing is exempt.
func (a *audit) checkCircles() *Failure {
	for _, d := range a.Displacements {
		for _, v := range d.Victims {
			sliced := d.Action == scheduler.Requeue && d.Before.Job(v.Job).Priority == d.Before.Job(d.For).Priority
			if v.Job == d.For || sliced {
				continue
			}
			if a.After.tookFrom(v.Job, d.For) {
				return broke(G7, "job %s evicts %s, which has taken from it, and demand has not changed since", d.For, v.Job)
			}
			a.After.takings = append(a.After.takings, taking{d.For, v.Job})
		}
	}
	return nil
}

func (a *audit) checkDisplacements() *Failure {
	for _, d := range a.Displacements {
		if f := a.checkPurpose(d); f != nil {
			return f
		}
		for _, v := range d.Victims {
			if why := a.illegal(d, d.Before.Job(d.For), v); why != "" {
				return broke(G3, "%s evicts %s for job %s, and %s", d.Action, v.name(), d.For, why)
			}
		}
	}
	return nil
}

// checkPurpose holds that a displacement is of use.
func (a *audit) checkPurpose(d Displacement) *Failure {
	switch j := d.Before.Job(d.For); {
	case d.Action == scheduler.Requested:
	case d.Action == scheduler.Drain:
		return a.checkDrain(d)
	case j == nil || j.Removed || d.Before.Missing(d.For) <= 0:
		return broke(G4, "%s evicts for job %q, which is not below its minimum", d.Action, d.For)
	case d.Action == scheduler.Release && a.Now.Sub(j.ShortSince) < a.ClaimTimeout:
		return broke(G4, "job %s is released after only %v below its minimum", d.For, a.Now.Sub(j.ShortSince))
	case d.Action == scheduler.Release:
	case !slices.Contains(a.Evicting, string(d.Action)):
		return broke(G4, "the action %q evicts, and is not turned on", d.Action)
	case !a.did(d.For, cache.Claimed):
		return broke(G4, "%s evicts for job %s, which is not nominated", d.Action, d.For)
	}
	return nil
}

func (a *audit) did(job string, to cache.Phase) bool {
	return slices.ContainsFunc(a.acts, func(x act) bool { return x.Job == job && x.to == to })
}

// illegal says why the core's own rules keep a task out of an action's pool, or returns "".
func (a *audit) illegal(d Displacement, beneficiary *Job, v Task) string {
	owner := d.Before.Job(v.Job)
	switch {
	case d.Forced:
	case owner.NonPreemptible:
		return "it is not preemptible"
	case v.ShieldedUntil.After(a.Now):
		return "it is shielded after a failed eviction"
	case !forAnother(d.Action):
	case owner == beneficiary:
		return "it is that job's own"
	case d.Action == scheduler.Consolidate && !slices.ContainsFunc(a.After.Claims(v.Job), func(claim *Task) bool { return claim.ID == v.ID }):
		return "it gets no claim elsewhere"
	case d.Action == scheduler.Consolidate && owner.Priority <= beneficiary.Priority:
	case d.Action == scheduler.Preempt && owner.Quota == beneficiary.Quota && owner.Priority == beneficiary.Priority && d.takesExtrasOf(v.Job):
	case d.Action == scheduler.Preempt && owner.Quota != beneficiary.Quota:
		return "it is of another quota"
	case d.Action == scheduler.Reclaim && owner.Quota == beneficiary.Quota:
		return "it is of the same quota"
	case d.Action == scheduler.Reclaim:
		return ""
	case d.Action == scheduler.Requeue && d.Before.Count(v.Job, cache.Running) > (&Books{Tasks: d.Victims}).Count(v.Job):
		return "the rest of its job runs on"
	case owner.Priority > beneficiary.Priority,
		owner.Priority == beneficiary.Priority && (d.Action != scheduler.Requeue || !a.EqualPriority):
		return "its priority is not lower"
	}
	return ""
}

// takesExtrasOf reports whether the job keeps its minimum.
func (d Displacement) takesExtrasOf(job string) bool {
	b := d.Before.Clone()
	for _, v := range d.Victims {
		b.Task(v.Job, v.ID).Phase = cache.Leaving
	}
	return b.Missing(job) <= 0
}

// checkStatuses holds that what the host has stored is what the books say, so that a restart can go on from it.
func (a *audit) checkStatuses() *Failure {
	b := a.After
	if len(a.statuses) != len(b.Jobs) {
		return broke(G9, "%d statuses are stored for %d jobs", len(a.statuses), len(b.Jobs))
	}
	for i := range b.Jobs {
		j := &b.Jobs[i]
		status, ok := a.statuses[j.Name]
		if b.Missing(j.Name) <= 0 && status.Backoff == nil {
			// Only after a failure does it take confirmed binds to make a gang whole.
			j.ShortSince, j.intact = time.Time{}, b.Count(j.Name, cache.Running) > 0
		}
		switch {
		case !ok || status.Removed != j.Removed || len(status.Tasks) != b.Count(j.Name)-b.Count(j.Name, cache.Pending):
			return broke(G9, "the stored status of job %s is out of date: %s", j.Name, asJSON(status))
		case !j.Removed && (status.Failed != j.Failed() || status.Suspended != j.Suspended || len(status.Ahead) != len(b.Claims(j.Name))-b.Count(j.Name, cache.Claimed)):
			return broke(G9, "job %s has had %d failures, and its stored status does not fit that or its claims: %s", j.Name, j.exits, asJSON(status))
		case !status.StartedAt.Equal(j.StartedAt) && b.Count(j.Name, cache.Running) > 0:
			return broke(G9, "job %s started at %v, and its status says %v", j.Name, j.StartedAt, status.StartedAt)
		case !status.ShortSince.Equal(j.ShortSince):
			return broke(G9, "job %s has been below its minimum since %v, and its status says %v", j.Name, j.ShortSince, status.ShortSince)
		case j.order != 0 && (status.Order != j.order || !status.RequeueNotBefore.Equal(j.RequeueNotBefore)) && !a.requeued(j.Name):
			return broke(G9, "job %s was not requeued, and its place in the queue or its requeue delay has changed", j.Name)
		}
		j.order = status.Order
		j.RequeueNotBefore, j.BackoffUntil, j.shaken = status.RequeueNotBefore, until(status.Backoff), false
		for t := range b.TasksOf(j.Name) {
			s := a.status(j.Name, t.ID)
			t.ShieldedUntil = until(s.Backoff)
			if s.Exit != nil {
				t.countedFor = s.Exit.Grace + a.ClaimTimeout<<min(s.Exit.Timeouts, 20)
			}
			if !agrees(t, s) {
				return broke(G9, "%s is %q on %q since %v, and its stored status is %s", t.name(), phaseName(t.Phase), t.Node, t.Since, asJSON(s))
			}
		}
	}
	return nil
}

func (a *audit) requeued(job string) bool {
	return slices.ContainsFunc(a.acts, func(x act) bool { return x.Job == job && x.Action == scheduler.Requeue })
}

func agrees(t *Task, s scheduler.TaskStatus) bool {
	return s.Phase == phaseName(t.Phase) && s.Node == t.Node && s.Since.Equal(t.Since) && s.Surplus == t.Surplus && s.Void == t.void &&
		(t.Node == "" || sameAmounts(s.Request, t.Request) && sameAmounts(s.Share, t.Share)) &&
		(!t.Placed() || s.Devices == nil || sameDevices(s.Devices, t.Devices)) && (s.Exit == nil || s.Exit.Since.Equal(t.leftAt))
}

func phaseName(p cache.Phase) scheduler.TaskPhase {
	return [...]scheduler.TaskPhase{
		cache.Claimed: scheduler.PhaseClaimed, cache.Running: scheduler.PhaseRunning, cache.Leaving: scheduler.PhaseLeaving,
		cache.Stuck: scheduler.PhaseStuck, cache.Finished: scheduler.PhaseFinished,
	}[p]
}

func until(b *scheduler.Backoff) time.Time {
	if b == nil {
		return time.Time{}
	}
	return b.Until
}
