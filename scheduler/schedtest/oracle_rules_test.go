package schedtest_test

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/berth/berth"
	"github.com/berth/berth/cache"
	"github.com/berth/berth/scheduler"
	"github.com/berth/berth/scheduler/schedtest"
)

// This file has what the reference plugins forbid. Where the rules leave a choice
// it takes the most lenient, so what it refuses is wrong under any reading.

const (
	cooldownKey = "volcano.sh/cooldown-time"
	runtimeKey  = "kai.scheduler/expected-runtime"
	delayKey    = "kai.scheduler/requeue-delay"
)

// rules is a configuration file, and what the oracle must know of it.
type rules struct {
	name, config string
	// actions are the evicting ones.
	actions                                               []scheduler.Action
	cooldown, runtime, proportional, reservation, slicing bool
	history, ageing                                       bool
	defaultCooldown, maxCooldown, claimTimeout            time.Duration
}

func (r *rules) invariants() []schedtest.Invariant {
	return append(r.quickInvariants(),
		schedtest.Invariant{Rule: "the job order", Check: r.checkOrder},
		schedtest.Invariant{Rule: schedtest.G4, Check: r.checkSpared},
		schedtest.Invariant{Rule: schedtest.G5, Check: r.checkComplete},
		schedtest.Invariant{Rule: schedtest.G11, Check: r.checkOwed},
		schedtest.Invariant{Rule: schedtest.G11, Check: r.checkCovered},
	)
}

// quickInvariants are those that need no search.
func (r *rules) quickInvariants() []schedtest.Invariant {
	return []schedtest.Invariant{
		{Rule: schedtest.G3, Check: r.checkProtection},
		{Rule: "the rules of admission", Check: r.checkAdmission},
		{Rule: "the proportional filter", Check: r.checkProportional},
		{Rule: "the rules of eviction between quotas", Check: r.checkEntitlement},
		{Rule: "the promise of a preview", Check: r.checkPreview},
		{Rule: "the rules of drains", Check: r.checkDrained},
		{Rule: "the rules of requeue", Check: r.checkRequeue},
		{Rule: "the release of short gangs", Check: r.checkRelease},
	}
}

func duration(text string) (time.Duration, bool) {
	d, err := time.ParseDuration(text)
	return d, err == nil
}

func (r *rules) protected(b *schedtest.Books, t *schedtest.Task, now time.Time) bool {
	if b.Job(t.Job).NonPreemptible || t.ShieldedUntil.After(now) {
		return true
	}
	length, ok := duration(cmp.Or(b.Group(t).Annotations[cooldownKey], b.Job(t.Job).Annotations[cooldownKey]))
	if !ok {
		length = r.defaultCooldown
	} else if r.maxCooldown > 0 {
		length = min(length, r.maxCooldown)
	}
	return r.cooldown && length > 0 && now.Before(t.Since.Add(length))
}

func (r *rules) overdue(j *schedtest.Job, now time.Time) bool {
	expected, ok := duration(j.Annotations[runtimeKey])
	_, delayed := duration(cmp.Or(j.Annotations[delayKey], "0s"))
	return r.runtime && ok && delayed && now.Sub(j.StartedAt) >= expected && !now.Before(j.RequeueNotBefore)
}

func (r *rules) checkProtection(c *schedtest.Cycle) error {
	for _, d := range c.Displacements {
		for _, v := range d.Victims {
			if !d.Forced && r.protected(d.Before, &v, c.Now) {
				return fmt.Errorf("%s evicts %s during its cooldown", d.Action, v.ID)
			}
		}
	}
	return nil
}

// started returns the tasks of a job that the plan binds or nominates.
func started(c *schedtest.Cycle, job string) (tasks []*schedtest.Task) {
	for _, b := range c.Binds {
		if b.Job == job {
			tasks = append(tasks, c.After.Task(job, b.Task))
		}
	}
	for _, n := range c.Plan.Nominations {
		if n.Job == job && c.After.Task(job, n.Task).Phase == cache.Claimed {
			tasks = append(tasks, c.After.Task(job, n.Task))
		}
	}
	return tasks
}

func (r *rules) checkAdmission(c *schedtest.Cycle) error {
	q := quotasOf(c.After)
	flat := !slices.ContainsFunc(q.Quotas, func(each berth.Quota) bool { return each.Parent != "" })
	// Such a task adds to the capacity, and so to the mins that are cut.
	onClosedNode := slices.ContainsFunc(q.Tasks, func(t schedtest.Task) bool {
		n := q.Node(t.Node)
		return n != nil && isClosed(n) && t.Job != "" && len(started(c, t.Job)) > 0
	})
	for i := range q.Jobs {
		j := &q.Jobs[i]
		tasks := started(c, j.Name)
		if len(tasks) > 0 && !q.leaf(j.Quota) {
			return fmt.Errorf("job %s starts in %q, which is unknown or not a leaf", j.Name, j.Quota)
		}
		for _, resource := range requested(tasks) {
			if what := q.overLimit(j, resource); what != "" {
				return fmt.Errorf("job %s takes %s over %s", j.Name, resource, what)
			}
			// Evictions and dropped claims leave more of a min unused, after the job was admitted.
			if !flat || onClosedNode || len(c.Displacements)+len(c.Dropped) > 0 || q.usage(j.Quota, resource) <= q.amount(q.spec(j.Quota).Min, resource) {
				continue
			}
			var free int64
			for _, n := range q.Nodes {
				if !isClosed(&n) {
					free += max(q.free(n, resource), 0)
				}
			}
			if q.unlent(j.Quota, resource) > free && !q.overbooked(resource) {
				return fmt.Errorf("job %s uses %s of a min that is not lent", j.Name, resource)
			}
		}
	}
	return nil
}

// overbooked reports whether mins are scaled down.
func (q quotas) overbooked(r string) bool {
	var mins int64
	for _, spec := range q.children("") {
		least, _ := q.promised(spec, r)
		mins += least
	}
	return mins > q.total(r)
}

// checkProportional looks at the last bind on each node, when no claim blurs what is idle.
func (r *rules) checkProportional(c *schedtest.Cycle) error {
	if !r.proportional || len(c.Dropped) > 0 || slices.ContainsFunc(c.After.Tasks, func(t schedtest.Task) bool { return t.Phase == cache.Claimed }) {
		return nil
	}
	for i, b := range c.Binds {
		last := !slices.ContainsFunc(c.Binds[i+1:], func(later scheduler.Bind) bool { return later.Node == b.Node })
		idle := func(resource string) int64 { return c.After.Idle(b.Node, resource) }
		if last && len(c.After.Node(b.Node).Devices) == 0 && quotasOf(c.After).perGPU == 1 && c.After.Task(b.Job, b.Task).Request["gpu"] == 0 && idle("gpu") > 0 && strands(idle) {
			return fmt.Errorf("the bind of %s strands the idle GPUs of %s", b.Task, b.Node)
		}
	}
	return nil
}

func (r *rules) checkEntitlement(c *schedtest.Cycle) error {
	for _, d := range c.Displacements {
		if d.For == d.Victims[0].Job || d.Action == scheduler.Consolidate {
			continue
		}
		if t, ok := r.replay(c, d); ok && !t.before.vague() {
			if err := t.checkEntitlement(d); err != nil {
				return fmt.Errorf("%s for job %s: %w", d.Action, d.For, err)
			}
		}
	}
	return nil
}

// checkEntitlement holds that a job which is not owed evicts neither in order to borrow, nor from a quota that does not.
func (t *trial) checkEntitlement(d schedtest.Displacement) error {
	own, wanted := t.job.Quota, requested(t.placed)
	owed := slices.ContainsFunc(t.lineage(own), func(spec *berth.Quota) bool { return t.keeps(spec, wanted) != nil })
	for _, r := range wanted {
		if usage, share := t.usage(own, r), t.before.entitlement(own, r); !owed && usage > max(share, t.before.usage(own, r)) {
			return fmt.Errorf("it evicts in order to borrow: %s ends at %d, and the entitlement is %d", r, usage, share)
		}
	}
	for _, v := range d.Victims {
		quota := t.Job(v.Job).Quota
		above := func(r string) bool { return t.before.ownUsage(quota, r) > t.before.ownEntitlement(quota, r) }
		if d.Action == scheduler.Reclaim && t.debts(quota) == nil && !slices.ContainsFunc(wanted, above) {
			return fmt.Errorf("quota %q is not above its entitlement in %v", quota, wanted)
		}
	}
	return nil
}

func (r *rules) checkRequeue(c *schedtest.Cycle) error {
	for _, d := range c.Displacements {
		for _, v := range d.Victims {
			j := d.Before.Job(v.Job)
			delay, _ := duration(j.Annotations[delayKey])
			switch notBefore := c.After.Job(v.Job).RequeueNotBefore; {
			case d.Action != scheduler.Requeue:
			case !r.overdue(j, c.Now):
				return fmt.Errorf("job %s is requeued, and is not overdue or is within its delay", j.Name)
			case !notBefore.Equal(c.Now.Add(delay)):
				return fmt.Errorf("job %s is requeued with a delay of %v, which ends at %v", j.Name, delay, notBefore)
			}
		}
	}
	return nil
}

// checkOrder holds that the first bind of a cycle passes over no job of its quota that has a higher priority and fits.
func (r *rules) checkOrder(c *schedtest.Cycle) error {
	q := quotasOf(c.Before)
	busy := slices.ContainsFunc(q.Tasks, func(t schedtest.Task) bool { return t.Phase == cache.Claimed || t.Phase == cache.Leaving })
	if r.ageing || len(c.Binds) == 0 || len(c.Plan.Nominations) > 0 || busy || r.undecided(q) {
		return nil
	}
	first := q.Job(c.Binds[0].Job)
	if first.RestartTogether {
		// Its room may have been held since the last cycle.
		return nil
	}
	for _, j := range c.After.Jobs {
		if c.After.Count(j.Name, cache.Leaving) > 0 {
			// It may have been told to go since the last cycle.
			continue
		}
		if j.Quota == first.Quota && j.Priority > first.Priority && !j.BackoffUntil.After(c.Now) && !j.Halted() && (q.Missing(j.Name) > 0 || q.Missing(first.Name) <= 0) &&
			!r.mayBeHeld(q.Books, c, j.Name) && r.trial(q, c.Now, j.Name).starts(nil) {
			return fmt.Errorf("job %s is bound ahead of %s", first.Name, j.Name)
		}
	}
	return nil
}

func (r *rules) checkRelease(c *schedtest.Cycle) error {
	b := c.After
	for _, j := range b.Jobs {
		if !c.Quiet || j.ShortSince.IsZero() || c.Now.Sub(j.ShortSince) < cmp.Or(r.claimTimeout, scheduler.DefaultClaimTimeout) ||
			b.Missing(j.Name) <= 0 || len(b.Claims(j.Name)) > 0 && !j.BackoffUntil.After(c.Now) {
			continue
		}
		running := slices.Collect(b.TasksOf(j.Name, cache.Running))
		if !slices.ContainsFunc(running, func(t *schedtest.Task) bool { return r.protected(b, t, c.Now) }) {
			return fmt.Errorf("job %s has been below its minimum for %v, and keeps its room", j.Name, c.Now.Sub(j.ShortSince))
		}
	}
	return nil
}

// checkDrained holds that in a quiet cluster, only a protected gang runs on a draining node.
func (r *rules) checkDrained(c *schedtest.Cycle) error {
	b := c.After
	protected := func(t *schedtest.Task) bool { return r.protected(b, t, c.Now) }
	for _, t := range b.Tasks {
		if n := b.Node(t.Node); !c.Quiet || t.Job == "" || t.Phase != cache.Running || n == nil || n.Drain == nil {
			continue
		}
		if !slices.ContainsFunc(slices.Collect(b.TasksOf(t.Job, cache.Running)), protected) {
			return fmt.Errorf("%s runs on %s, which is draining, and nothing protects it", t.ID, t.Node)
		}
	}
	return nil
}
