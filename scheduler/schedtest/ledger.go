package schedtest

import (
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/berth/berth"
	"github.com/berth/berth/cache"
	"github.com/berth/berth/scheduler"
	"github.com/berth/berth/scheduler/sim/script"
)

// enter writes a call that the scheduler accepted into the books. seq is the last plan's.
func (b *Books) enter(step script.Step, seq uint64) {
	switch {
	case step.SetNode != nil:
		b.Nodes = put(b.Nodes, b.Node(step.SetNode.Name), *step.SetNode)
	case step.SetQuota != nil:
		b.Quotas = put(b.Quotas, b.Quota(step.SetQuota.Name), *step.SetQuota)
	case step.SetJob != nil:
		b.setJob(step.SetJob)
	case step.SetTask != nil && step.SetTask.Job == "":
		b.setForeign(step.SetTask)
	case step.SetTask != nil:
		b.setNamed(step.SetTask, seq)
	case step.Notify != nil:
		b.Notifications = append(b.Notifications, step.Notify)
	case step.Evict != nil:
		b.request(step.Evict)
	case step.RemoveNode != "":
		b.Nodes = slices.DeleteFunc(b.Nodes, func(n berth.Node) bool { return n.Name == step.RemoveNode })
	case step.RemoveQuota != "":
		b.Quotas = slices.DeleteFunc(b.Quotas, func(q berth.Quota) bool { return q.Name == step.RemoveQuota })
	case step.RemoveJob != "":
		b.removeJob(step.RemoveJob)
	case step.RemoveTask != nil:
		b.removeTask(step.RemoveTask.Job, step.RemoveTask.ID)
	}
}

func put[T any](list []T, old *T, value T) []T {
	if old == nil {
		return append(list, value)
	}
	*old = value
	return list
}

func (b *Books) setJob(spec *berth.Job) {
	j := b.Job(spec.Name)
	b.keepGroups(spec.Name)
	if j == nil || j.Removed {
		b.Jobs = put(b.Jobs, j, Job{Job: *spec})
		j = b.Job(spec.Name)
	}
	j.shaken = j.shaken || !same(&j.Job, spec)
	j.Job, j.unset = *spec, false
	b.related = b.related || len(spec.Spread)+len(spec.Near)+len(spec.Avoid) > 0 ||
		slices.ContainsFunc(spec.Groups, func(g berth.Group) bool { return len(g.Spread)+len(g.Near)+len(g.Avoid) > 0 })
	counted := map[string]bool{}
	for i, g := range spec.Groups {
		group := spec.GroupName(i)
		for n := range g.Count {
			id := taskID(spec, i, n)
			if counted[id] = true; b.Task(spec.Name, id) == nil {
				b.Tasks = append(b.Tasks, Task{Job: spec.Name, Group: group, ID: id})
			}
			b.Task(spec.Name, id).Surplus = false
		}
	}
	for t := range b.TasksOf(spec.Name) {
		if g := groupOf(spec, t.Group); g == nil || !t.named && !counted[t.ID] {
			b.retire(t)
		} else if !t.Placed() {
			t.Request, t.Share = g.Request, g.Share
		}
	}
	if j.Halted() {
		b.halt(j)
	} else if j.crashedUnset && j.RestartTogether {
		b.restartGang(j, nil)
	}
	j.crashedUnset = false
	b.sweep()
}

// keepGroups gives a job's tasks what they keep of their groups, should those be removed. A crash loses that.
func (b *Books) keepGroups(job string) {
	for t := range b.TasksOf(job) {
		if g := b.Group(t); g != nil && !b.Job(job).unset {
			t.labels, t.avoid = g.Labels, g.Avoid
		}
	}
}

// taskID returns the ID of a counted task.
func taskID(j *berth.Job, group, n int) string {
	if name := j.GroupName(group); name != "" {
		return j.Name + "-" + name + "-" + strconv.Itoa(n)
	}
	return j.Name + "-" + strconv.Itoa(n)
}

func (b *Books) removeJob(name string) {
	if j := b.Job(name); j != nil {
		b.keepGroups(name)
		if j.unset {
			j.Labels, j.Avoid = nil, nil
		}
		j.Removed, j.unset = true, false
		b.Tasks = slices.DeleteFunc(b.Tasks, func(t Task) bool { return t.Ahead && t.Job == name })
		for t := range b.TasksOf(name) {
			b.retire(t)
		}
		b.sweep()
	}
}

func (b *Books) retire(t *Task) {
	t.Surplus = true
	b.stop(t, scheduler.Remove)
}

// sweep drops the surplus tasks that hold no room, and the removed jobs that have no task.
func (b *Books) sweep() {
	b.Tasks = slices.DeleteFunc(b.Tasks, func(t Task) bool { return t.Surplus && !t.Placed() })
	b.Jobs = slices.DeleteFunc(b.Jobs, func(j Job) bool { return j.Removed && b.Count(j.Name) == 0 })
}

func (b *Books) setForeign(spec *berth.Task) {
	t := b.Task("", spec.ID)
	if t == nil || t.Node != spec.Node || !sameAmounts(t.Request, spec.Request) || !sameAmounts(t.Share, spec.Share) {
		b.Tasks = put(b.Tasks, t, Task{ID: spec.ID, Phase: cache.Running, Node: spec.Node, Request: spec.Request, named: true})
	}
	t = b.Task("", spec.ID)
	t.Share, t.Devices = spec.Share, spec.Devices
	t.labels, t.avoid, b.related = spec.Labels, spec.Avoid, b.related || len(spec.Avoid) > 0
	if spec.Leaving {
		b.leave(t)
	}
}

func (b *Books) setNamed(spec *berth.Task, seq uint64) {
	j, t := b.Job(spec.Job), b.Task(spec.Job, spec.ID)
	if t != nil && t.void {
		if spec.Finished {
			return
		}
		t.Phase, t.void, j.shaken = cache.Pending, false, true
	}
	if t == nil || t.Group != spec.Group && !t.Surplus {
		if t == nil {
			b.Tasks = append(b.Tasks, Task{Job: spec.Job, ID: spec.ID, named: true})
			t = &b.Tasks[len(b.Tasks)-1]
		}
		g := groupOf(&j.Job, spec.Group)
		t.Group, t.Request, t.Share, j.shaken = spec.Group, g.Request, g.Share, true
		// Its next status says which it keeps.
		t.Devices = nil
	}
	switch {
	case t.Phase == cache.Finished:
	case spec.Finished:
		b.finish(t)
		j.shaken = true
		b.sweep()
	case spec.Node != "":
		b.adopt(t, spec, seq)
	}
}

// adopt takes the host's word that a task runs on a node.
func (b *Books) adopt(t *Task, spec *berth.Task, seq uint64) {
	if j := b.Job(t.Job); !t.Placed() || t.Node != spec.Node {
		b.unplace(t, cache.Pending)
		if j.shaken = true; b.Count(j.Name, cache.Running) == 0 || !t.Surplus && !spec.Started.IsZero() && (j.StartedAt.IsZero() || spec.Started.Before(j.StartedAt)) {
			j.StartedAt = spec.Started
		}
		t.Phase, t.Node, t.Since, t.token = cache.Running, spec.Node, spec.Started, scheduler.Attempt(seq+1)
		t.adopted = true
	}
	b.confirm(t)
	if j := b.Job(t.Job); spec.Leaving {
		j.shaken = j.shaken || t.Phase == cache.Running
		b.leave(t)
	} else if t.Surplus || j.Halted() {
		b.stop(t, j.haltAction())
	}
}

func (b *Books) removeTask(job, id string) {
	t := b.Task(job, id)
	if t == nil || !t.named {
		return
	}
	if j := b.Job(job); j != nil {
		if j.shaken = true; t.Phase == cache.Finished && !t.void {
			departed := map[string]int{}
			maps.Copy(departed, j.departed)
			departed[t.Group]++
			j.departed = departed
		}
	}
	b.exit(t)
	b.sweep()
}

// report applies a report, if it is of the task's present attempt and moves that forward.
func (b *Books) report(r scheduler.Report) {
	t := b.Task(r.Job, r.Task)
	if t == nil || !t.Placed() || r.Attempt < t.token {
		return
	}
	switch r.Outcome {
	case scheduler.Bound:
		b.confirm(t)
		return
	case scheduler.BindFailed:
		if !t.unconfirmed {
			return
		}
		b.failBind(t)
	case scheduler.EvictionFailed:
		if r.Attempt != t.eviction {
			return
		}
		b.failEviction(t)
	case scheduler.Leaving:
		if t.Phase != cache.Running {
			t.eviction, t.due = 0, false
			return
		}
		b.leave(t)
	case scheduler.Exited:
		if t.Surplus || t.evicted() || b.Job(t.Job).Halted() {
			b.exit(t)
		} else {
			b.crashTask(t)
		}
	case scheduler.Finished:
		b.finish(t)
	}
	b.Job(r.Job).shaken = true
	b.sweep()
}

func (b *Books) confirm(t *Task) {
	if j := b.Job(t.Job); t.unconfirmed {
		if t.unconfirmed = false; !j.ShortSince.IsZero() && b.whole(j.Name) {
			j.ShortSince, j.intact = time.Time{}, true
		}
	}
}

// whole reports whether a job has its minimum, with every bind confirmed.
func (b *Books) whole(job string) bool {
	return b.Missing(job) <= 0 && !slices.ContainsFunc(b.Tasks, func(t Task) bool { return t.Job == job && t.Phase == cache.Running && t.unconfirmed })
}

// lose notes that a task is about to stop without having finished.
func (b *Books) lose(t *Task) {
	if j := b.Job(t.Job); j != nil && t.Phase == cache.Running {
		j.intact = false
	}
}

// failBind makes a task wait again, with a claim on its room if the minimum needs it.
func (b *Books) failBind(t *Task) {
	bind := *t
	b.unplace(t, cache.Pending)
	if bind.Phase == cache.Running && !b.Job(t.Job).unset && b.Missing(t.Job) > 0 && b.Node(bind.Node) != nil {
		t.Phase, t.Node, t.Since, t.token, t.promise = cache.Claimed, bind.Node, bind.Since, bind.token, bind.promise
		t.Devices = bind.Devices
	}
}

func (b *Books) promise(t *Task) {
	b.promises++
	t.promise = b.promises
}

func (b *Books) unplace(t *Task, phase cache.Phase) {
	if phase != cache.Finished {
		b.endUnfinished(t)
		b.lose(t)
	}
	*t = Task{Job: t.Job, Group: t.Group, ID: t.ID, Phase: phase, Request: t.Request, Share: t.Share, Surplus: t.Surplus, named: t.named}
	if g := b.Group(t); g != nil {
		t.Request, t.Share = g.Request, g.Share
	}
}

// crash forgets all that is not in a job's status.
func (b *Books) crash() {
	b.Nodes, b.Quotas, b.Notifications = nil, nil, nil
	b.Tasks = slices.DeleteFunc(b.Tasks, func(t Task) bool { return t.Job == "" || t.Phase == cache.Pending })
	for i := range b.Jobs {
		b.Jobs[i].unset = !b.Jobs[i].Removed
	}
}

// begin starts a cycle: what was reported since the last one happened now.
func (b *Books) begin(now time.Time, claimTimeout time.Duration) {
	for i := len(b.Jobs) - 1; i >= 0; i-- {
		if b.Jobs[i].unset {
			b.removeJob(b.Jobs[i].Name)
		}
	}
	for i := range b.Tasks {
		t := &b.Tasks[i]
		if t.Placed() && t.Since.IsZero() {
			t.Since = now
		}
		if t.Phase == cache.Leaving && t.leftAt.IsZero() {
			t.leftAt = now
		}
		if t.Phase == cache.Leaving && now.Sub(t.leftAt) >= max(t.countedFor, claimTimeout) {
			t.Phase = cache.Stuck
		}
	}
	b.date(now)
}

// date brings up to date the times that follow from each job's tasks.
func (b *Books) date(now time.Time) {
	for i := range b.Jobs {
		j := &b.Jobs[i]
		running := b.Count(j.Name, cache.Running) > 0
		if running && j.StartedAt.IsZero() {
			j.StartedAt = now
		}
		if !running || b.whole(j.Name) {
			j.ShortSince = time.Time{}
		} else if b.Missing(j.Name) > 0 && j.ShortSince.IsZero() && !j.intact {
			j.ShortSince = now
		}
		j.intact = running && j.ShortSince.IsZero()
		if !running && b.Count(j.Name, cache.Leaving, cache.Stuck) == 0 {
			j.StartedAt = time.Time{}
		}
	}
}

func sameAmounts(a, b berth.Resources) bool {
	covers := func(a, b berth.Resources) bool {
		for name, amount := range a {
			if b[name] != amount {
				return false
			}
		}
		return true
	}
	return covers(a, b) && covers(b, a)
}
