package schedtest_test

import (
	"fmt"
	"slices"

	"github.com/berth/berth"
	"github.com/berth/berth/cache"
	"github.com/berth/berth/scheduler"
	"github.com/berth/berth/scheduler/schedtest"
)

// This file is G11, as a team would put it: what is within our min starts, and
// stays. It knows nothing of entitlements, tiers or how victims are searched for.

// promised is a quota's min or, if it names none, the sum of its children's.
func (q quotas) promised(spec *berth.Quota, r string) (sum int64, named bool) {
	if _, ok := spec.Min[r]; ok {
		return q.amount(spec.Min, r), true
	}
	if spec.Name == "" {
		return 0, false
	}
	for _, child := range q.children(spec.Name) {
		part, ok := q.promised(child, r)
		sum, named = sum+part, named || ok
	}
	return sum, named
}

// guarantee is what is promised, cut in proportion if the siblings were promised more than there is.
func (q quotas) guarantee(spec *berth.Quota, r string) (int64, bool) {
	own, named := q.promised(spec, r)
	above := q.total(r)
	if spec.Parent != "" {
		above, _ = q.guarantee(q.Quota(spec.Parent), r)
	}
	var all int64
	for _, sibling := range q.children(spec.Parent) {
		part, _ := q.promised(sibling, r)
		all += part
	}
	if all > above {
		own, _ = scale(above, own, all)
	}
	return own, named
}

// side returns a quota and its ancestors, below the nearest that it shares with another.
func (q quotas) side(name, against string) []*berth.Quota {
	return slices.DeleteFunc(q.lineage(name), func(spec *berth.Quota) bool { return q.within(against, spec.Name) })
}

// keeps returns those of the resources in which a quota has a guarantee, or nil unless it is within them all.
func (q quotas) keeps(spec *berth.Quota, resources []string) (guaranteed []string) {
	for _, r := range resources {
		amount, named := q.guarantee(spec, r)
		if named && q.usage(spec.Name, r) > amount {
			return nil
		}
		if named {
			guaranteed = append(guaranteed, r)
		}
	}
	return guaranteed
}

// debts returns, for each quota by which the trial's job is owed against another, the resources in which it is.
func (t *trial) debts(against string) (all [][]string) {
	for _, spec := range t.side(t.job.Quota, against) {
		if resources := t.keeps(spec, requested(t.placed)); resources != nil {
			all = append(all, resources)
		}
	}
	return all
}

func (t *trial) covered(task *schedtest.Task, debt []string) bool {
	held := requested([]*schedtest.Task{task})
	return slices.ContainsFunc(t.side(t.Job(task.Job).Quota, t.job.Quota), func(spec *berth.Quota) bool {
		return t.keeps(spec, held) != nil && !slices.ContainsFunc(debt, func(r string) bool {
			amount, _ := t.guarantee(spec, r)
			return slices.Contains(held, r) && t.usage(spec.Name, r) > amount
		})
	})
}

// A reading settles what the rules leave open. The strict one is for what Berth must do, and the lenient one for what it may.
type reading bool

const strict, lenient reading = true, false

// uncovered reports whether these leaving tasks could have gone in an order in which each was uncovered at its moment.
// It puts them back, last first. That only adds to usage, so any unit that can be put back will do.
func (t *trial) uncovered(victims []*schedtest.Task, how reading) bool {
	debts := map[*schedtest.Task][][]string{}
	for _, v := range victims {
		debts[v] = t.debts(t.Job(v.Job).Quota)
		if len(debts[v]) == 0 {
			debts[v] = [][]string{nil}
		} else if how == lenient {
			debts[v] = [][]string{slices.Concat(debts[v]...)}
		}
	}
	covered := func(v *schedtest.Task) bool {
		return slices.ContainsFunc(debts[v], func(debt []string) bool { return t.covered(v, debt) })
	}
	defer setPhase(victims, cache.Leaving)
	for progress := true; progress; {
		progress = false
		for _, v := range victims {
			if v.Phase == cache.Running {
				continue
			}
			unit := t.lastUnit(v, victims, how)
			setPhase(unit, cache.Running)
			if how == strict && slices.ContainsFunc(unit, covered) || how == lenient && all(unit, covered) {
				setPhase(unit, cache.Leaving)
			} else {
				progress = true
			}
		}
	}
	return all(victims, func(v *schedtest.Task) bool { return v.Phase == cache.Running })
}

// lastUnit returns the tasks that go with this one, if it is the last of its job to go.
func (t *trial) lastUnit(v *schedtest.Task, victims []*schedtest.Task, how reading) []*schedtest.Task {
	gang := slices.DeleteFunc(slices.Clone(victims), func(other *schedtest.Task) bool { return other.Job != v.Job || other.Phase == cache.Running })
	switch missing := t.Missing(v.Job); {
	case missing <= 0:
	case missing >= len(gang):
		return gang
	case len(t.Job(v.Job).Groups) == 1:
		return gang[:missing]
	case how == lenient:
		return gang
	}
	return []*schedtest.Task{v}
}

func setPhase(tasks []*schedtest.Task, phase cache.Phase) {
	for _, t := range tasks {
		t.Phase = phase
	}
}

func all[T any](list []T, is func(T) bool) bool {
	return !slices.ContainsFunc(list, func(each T) bool { return !is(each) })
}

// checkCovered holds that no covered task is reclaimed.
func (r *rules) checkCovered(c *schedtest.Cycle) error {
	for _, d := range c.Displacements {
		if d.Action != scheduler.Reclaim {
			continue
		}
		t, ok := r.replay(c, d)
		if !ok {
			continue
		}
		if foreign := t.foreignVictims(); !t.uncovered(foreign, lenient) {
			return fmt.Errorf("job %s reclaims %v, and a guarantee covers one of those", d.For, names(foreign))
		}
	}
	return nil
}

// replay returns the trial that led to a displacement, with all the job's victims leaving and its claims made.
// It is false if the plan does not say enough.
func (r *rules) replay(c *schedtest.Cycle, d schedtest.Displacement) (*trial, bool) {
	// A drain of the job itself is listed for it too, and is no part of its plan.
	ofItself := func(d schedtest.Displacement) bool { return d.Victims[0].Job == d.For }
	together := slices.DeleteFunc(slices.Clone(c.Displacements), func(other schedtest.Displacement) bool {
		return other.For != d.For || ofItself(other) != ofItself(d)
	})
	before := quotasOf(together[0].Before)
	if before.dangling() || len(c.Dropped) > 0 {
		return nil, false
	}
	t := r.trial(before, c.Now, d.For)
	for _, each := range together {
		for _, v := range each.Victims {
			t.victims = append(t.victims, t.Task(v.Job, v.ID))
		}
	}
	setPhase(t.victims, cache.Leaving)
	for claim := range c.After.TasksOf(d.For, cache.Claimed) {
		*t.Task(d.For, claim.ID) = *claim
		t.placed = append(t.placed, t.Task(d.For, claim.ID))
	}
	return t, true
}

// checkOwed holds that no owed job waits in a quiet cluster, if it would fit without uncovered tasks of other quotas.
func (r *rules) checkOwed(c *schedtest.Cycle) error {
	q := quotasOf(c.After)
	if !c.Quiet || r.undecided(q) || !slices.Contains(r.actions, scheduler.Reclaim) {
		return nil
	}
	for _, e := range c.Explanations {
		if q.Missing(e.Job) <= 0 || !mayAct(q, c, e) || !mayEvict(e) || r.reservedAgainstOwed(q, c, e.Job) {
			continue
		}
		t := r.trial(q, c.Now, e.Job)
		t.allowed = func() bool {
			owed := func(v *schedtest.Task) bool { return t.debts(t.Job(v.Job).Quota) != nil }
			foreign := t.foreignVictims()
			return len(foreign) > 0 && t.admitted() && all(foreign, owed) && t.uncovered(foreign, strict)
		}
		// A task that requests nothing is above no guarantee.
		others := t.evictable(func(v *schedtest.Task) bool {
			return t.Job(v.Job).Quota != t.job.Quota && len(requested([]*schedtest.Task{v})) > 0
		})
		if t.action = scheduler.Preempt; slices.Contains(r.actions, t.action) && !r.mayBeHeld(q.Books, c, e.Job) {
			others = append(others, t.evictable(t.inPool)...)
		}
		if victims := t.search(others); victims != nil {
			return fmt.Errorf("%s\nbut it is within its guarantee, and would fit without %v", e, names(victims))
		}
	}
	return nil
}

// reservedAgainstOwed reports whether a reservation may hold even an owed job: one for a job that may be owed too,
// or for one under the same quota, against which that quota's guarantee does not count.
func (r *rules) reservedAgainstOwed(q quotas, c *schedtest.Cycle, job string) bool {
	return slices.ContainsFunc(r.holders(q.Books, c, job), func(holder schedtest.Job) bool {
		own := q.Job(job).Quota
		return holder.Quota == own || len(q.side(own, holder.Quota)) < len(q.lineage(own)) || slices.ContainsFunc(q.lineage(holder.Quota), func(spec *berth.Quota) bool {
			return q.keeps(spec, requested(slices.Collect(q.TasksOf(holder.Name)))) != nil || len(holder.Groups) > 1
		})
	})
}
