package schedtest

import (
	"slices"
	"time"

	"github.com/berth/berth/cache"
	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler"
	"github.com/berth/berth/scheduler/internal/hook"
	"github.com/berth/berth/scheduler/sim/script"
)

// probe asks the hooks about growing sets of victims for the waiting jobs of a quiet
// cycle. The search relies on their promises, so it never asks what would show one broken.
func (p *policy) probe(s *scheduler.Scheduler, c *Cycle) *Failure {
	const mostJobs = 3
	b, probed := c.After, 0
	if f := p.probeAllowances(s, c); f != nil {
		return f
	}
	if !c.Quiet || len(p.hooks.Admissions)+len(p.hooks.SetFilters)+len(p.hooks.VictimFilters) == 0 {
		return nil
	}
	for _, j := range slices.Backward(b.Jobs) {
		missing := b.Missing(j.Name)
		if j.Removed || j.Halted() || missing <= 0 || !b.reaches(j.Name, cache.Pending) || len(b.Claims(j.Name)) > 0 {
			continue
		}
		for _, action := range []scheduler.Action{scheduler.Preempt, scheduler.Reclaim} {
			if f := p.probeVictims(s, j.Name, action, b.prey(&j, action)); f != nil {
				return f
			}
		}
		if probed++; probed == mostJobs {
			break
		}
	}
	return nil
}

// prey returns a few running tasks that the core's own rules let an action take for the job.
func (b *Books) prey(j *Job, action scheduler.Action) (tasks []Task) {
	const most = 4
	for _, t := range b.Tasks {
		if t.Job == "" || t.Phase != cache.Running || len(tasks) == most {
			continue
		}
		if b.Node(t.Node) == nil || lacking(&t, func(r string) int64 { return b.Future(t.Node, r) }) != "" {
			// It would not free all that it holds.
			continue
		}
		owner := b.Job(t.Job)
		own := owner.Quota == j.Quota
		if !owner.NonPreemptible && (action == scheduler.Reclaim && !own || action == scheduler.Preempt && own && owner.Priority < j.Priority) {
			tasks = append(tasks, t)
		}
	}
	return tasks
}

func (p *policy) probeVictims(s *scheduler.Scheduler, job string, action scheduler.Action, victims []Task) (f *Failure) {
	if len(victims) == 0 {
		return nil
	}
	// A hook that fails here would also fail in a cycle, which says more about it.
	_ = askAbout(s, job, p.now, func(q *hook.Request) {
		if p.hooks.For(q.Job, &hook.Log{}).PreEnqueue(q.Job) != nil {
			return
		}
		var tasks []*store.Task
		for _, v := range victims {
			tasks = append(tasks, q.Store.Job(v.Job).Task(v.ID))
		}
		last := hook.Threat{Victim: tasks[len(tasks)-1], For: q.Job, Action: string(action)}
		displace(q)
		before := p.answersTo(q, last)
		for i, t := range tasks {
			// It does no harm to admit what has no room. A victim on a cordoned or overfull node frees less than its quota gives up.
			if !hasRoom(q) || t.Node.Kind.Cordoned || slices.ContainsFunc(t.Node.Idle, func(idle int64) bool { return idle < 0 }) {
				clear(before.admissions)
			}
			q.Victims = append(q.Victims, t)
			displace(q)
			after := p.answersTo(q, last)
			if f = p.compare(before, after, job, victims[:i+1]); f != nil {
				return
			}
			before = after
		}
	})
	return f
}

// hasRoom reports whether the nodes that are not cordoned together have room for the request, once its victims so far are gone.
func hasRoom(q *hook.Request) bool {
	return !slices.ContainsFunc(q.Total, func(amount store.Amount) bool {
		r := amount.Resource.Plain().Exact()
		closed := q.Store.Cordoned.Idle(r) + q.Store.Cordoned.Freeing(r)
		return q.Store.Idle(r)+q.Store.Freeing(r)-closed-r.In(q.Store.Claimed) < r.Among(q.Total)
	})
}

// answers say which hooks allow, by their position. A list is nil if its question does not arise.
type answers struct {
	hooks                                 *hook.JobHooks
	admissions, setFilters, victimFilters []bool
}

func (p *policy) answersTo(q *hook.Request, last hook.Threat) (a answers) {
	hooks := p.hooks.For(q.Job, &hook.Log{})
	a.hooks = hooks.JobHooks
	allows := func(plugin *hook.Plugin, ask func() *hook.Refusal) (yes bool) {
		_ = p.hooks.Call(plugin, func() { yes = ask() == nil })
		return yes
	}
	for _, h := range hooks.Admissions {
		a.admissions = append(a.admissions, allows(h.Plugin, func() *hook.Refusal { return h.Call(q) }))
	}
	for _, h := range hooks.SetFilters {
		if len(q.Victims) > 0 {
			a.setFilters = append(a.setFilters, allows(h.Plugin, func() *hook.Refusal { return h.Call(q, last.Action, "") }))
		}
	}
	for _, h := range hooks.VictimFilters {
		if last.Victim.Phase == store.Running {
			a.victimFilters = append(a.victimFilters, allows(h.Plugin, func() *hook.Refusal { return h.Call(last) }))
		}
	}
	return a
}

// compare holds the answers for a set of victims against those for the set without its last task.
func (p *policy) compare(before, after answers, job string, victims []Task) *Failure {
	hooks := after.hooks
	set, added := setName(victims, Task.name), victims[len(victims)-1].name()
	for i, h := range hooks.Admissions {
		if before.admissions[i] && !after.admissions[i] {
			return broke(Monotonic, "its admission hook refuses job %s with the victims %s, and allows it without %s", job, set, added).by(h.Plugin.Name)
		}
	}
	for i, h := range hooks.SetFilters {
		if before.setFilters != nil && !before.setFilters[i] && after.setFilters[i] && !p.offersPools(h.Plugin) {
			return broke(Monotonic, "its set filter allows the victims %s for job %s, and refuses them without %s", set, job, added).by(h.Plugin.Name)
		}
	}
	for i, h := range hooks.VictimFilters {
		if after.victimFilters != nil && before.victimFilters[i] != after.victimFilters[i] {
			return broke(Independent, "its victim filter changes its answer about another task, for job %s, once %s is a victim", job, added).by(h.Plugin.Name)
		}
	}
	return nil
}

// offersPools reports whether the plugin's set filter may expect sets from its own pools only.
func (p *policy) offersPools(plugin *hook.Plugin) bool {
	for _, h := range p.hooks.Pools {
		if h.Plugin == plugin {
			return true
		}
	}
	return false
}

// probeAllowances holds that time turns no yes to a nominated job into a no before the next wake-up.
func (p *policy) probeAllowances(s *scheduler.Scheduler, c *Cycle) *Failure {
	if !c.Quiet || c.Plan.NextWake.IsZero() {
		return nil
	}
	later := c.Plan.NextWake.Add(-time.Nanosecond)
	for _, j := range c.After.Jobs {
		if claims := c.After.Claims(j.Name); len(claims) == 0 || len(claims) > c.After.Count(j.Name, cache.Claimed) {
			continue
		}
		if v := p.vetoAt(s, j.Name, later); v != nil && p.vetoAt(s, j.Name, c.Now) == nil {
			return broke(Deadline, "it allows job %s at %v, and will refuse it with %q before the next wake-up at %v: say when with AllowUntil",
				j.Name, c.Now.Sub(script.Start()), v.Code, c.Plan.NextWake.Sub(script.Start())).by(v.Plugin.Name)
		}
	}
	return nil
}

// vetoAt returns the refusal by a gate or an admission hook that a nominated job would get at a time, or nil.
func (p *policy) vetoAt(s *scheduler.Scheduler, job string, at time.Time) *hook.Veto {
	var log hook.Log
	_ = askAbout(s, job, at, func(q *hook.Request) {
		q.View = store.Later
		for _, t := range slices.Clone(q.Job.Claims) {
			q.Store.Try(t, store.Pending, nil)
		}
		if hooks := p.hooks.For(q.Job, &log); hooks.PreEnqueue(q.Job) == nil {
			hooks.Admit(q)
		}
	})
	if len(log.Vetoes) == 0 {
		return nil
	}
	return &log.Vetoes[0]
}
