package cycle

import (
	"math"
	"slices"

	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/queue"
	"github.com/berth/berth/scheduler/internal/evict"
	"github.com/berth/berth/scheduler/internal/hook"
	"github.com/berth/berth/scheduler/internal/place"
)

// A decision is what a job can do. It is a refusal if nothing is placed.
type decision struct {
	// ask is nil if the job was refused before it asked for anything.
	ask    *place.Ask
	placed []hook.Assignment
	// view says whether the tasks are bound now, or nominated for later.
	view    store.View
	action  string
	victims []*store.Task
	// outranked are the jobs whose claims it takes.
	outranked []*store.Job
}

// attempt finds the gentlest way to start a job. It leaves a trial open, for the caller to undo.
func (c *Cycle) attempt(j *store.Job) decision {
	if c.Hooks.PreEnqueue(j) != nil {
		return decision{}
	}
	ask := c.placer().Ask(j)
	claimant := len(j.Claims) > 0
	c.lift(j)
	if d := c.fit(ask, store.Now); d.placed != nil || ask.Extra {
		return d
	}

	ask.Remember()
	rivals := c.outrankable(j)
	for _, jobs := range rivals {
		if d := c.over(jobs, func() decision { return c.fit(ask, store.Now) }); d.placed != nil {
			return d
		}
	}
	if claimant {
		return decision{ask: ask}
	}

	c.trace.Needs |= hook.Victims
	if c.Store.Leavers > 0 {
		for _, jobs := range append([][]*store.Job{nil}, rivals...) {
			if d := c.over(jobs, func() decision { return c.fit(ask, store.Later) }); d.placed != nil {
				return d
			}
		}
	}
	// Claims are taken before victims, since a claim has no work to lose.
	rivals = append(slices.DeleteFunc(rivals, func(jobs []*store.Job) bool { return !c.outranksUnaided(ask, jobs) }), nil)
	for _, action := range c.config.Evicting {
		for _, jobs := range rivals {
			if d := c.over(jobs, func() decision { return c.evict(ask, action) }); d.placed != nil {
				return d
			}
		}
	}
	return decision{ask: ask}
}

func (c *Cycle) fit(ask *place.Ask, view store.View) decision {
	d := decision{ask: ask, view: view, action: Allocate}
	ok := false
	if len(ask.Job.Claims) > 0 {
		d.placed, ok = c.placer().FitClaims(ask, view)
	} else {
		d.placed, ok = c.placer().Fit(ask, view)
	}
	if !ok {
		d.placed = nil
	}
	return d
}

func (c *Cycle) evict(ask *place.Ask, action string) decision {
	placed, ok := c.planner.Plan(ask, action)
	if ok {
		return decision{ask: ask, placed: placed, view: store.Later, action: action, victims: ask.Victims}
	}
	switch outcome := c.trace.Searches[len(c.trace.Searches)-1].Outcome; {
	case outcome == hook.OutOfBudget:
		c.counts.exhausted.Add(1)
		fallthrough
	case outcome != hook.NoCandidates:
		if action == evict.Requeue {
			c.counts.rollbacks.Add(1)
		}
	}
	return decision{ask: ask}
}

// lift takes a job's claims away, in the trial.
func (c *Cycle) lift(j *store.Job) {
	for _, t := range j.Claims {
		if t.Phase == store.Claimed {
			c.Store.Try(t, store.Pending, nil)
		}
	}
}

// outrankable returns the sets of claimants whose room a job may try to take: all
// those of lower priority, and then, in case that would be borrowing, those of its own quota.
//
// A job that has claims leaves those of other quotas alone. Its quota may be within
// its entitlement only because its victims are leaving: see [Cycle.outranksUnaided].
func (c *Cycle) outrankable(j *store.Job) (sets [][]*store.Job) {
	if j.Priority <= c.lowestClaimant && !c.config.Exhaustive {
		return nil
	}
	var all, own []*store.Job
	c.lowestClaimant = math.MaxInt
	for _, rival := range c.Store.Claimants {
		c.lowestClaimant = min(c.lowestClaimant, rival.Priority)
		switch {
		case rival.Priority >= j.Priority, len(j.Claims) > 0 && rival.Quota != j.Quota:
		case c.recentClaims(rival):
			c.trace.Needs |= hook.NextPlan
		default:
			all = append(all, rival)
		}
	}
	if all == nil {
		return nil
	}
	slices.SortFunc(all, store.CompareJobs)
	for _, rival := range all {
		if rival.Quota == j.Quota {
			own = append(own, rival)
		}
	}
	if len(own) == 0 || len(own) == len(all) {
		return [][]*store.Job{all}
	}
	return [][]*store.Job{all, own}
}

// outranksUnaided reports whether the job may take other quotas' claims without counting
// victims of its own. Those could start again on idle room, so that its quota would borrow
// after all, and the outranked job would reclaim from it again, for ever.
func (c *Cycle) outranksUnaided(ask *place.Ask, rivals []*store.Job) bool {
	if !slices.ContainsFunc(rivals, func(rival *store.Job) bool { return rival.Quota != ask.Job.Quota }) {
		return true
	}
	defer c.Store.Rollback(c.Store.Mark())
	for _, rival := range rivals {
		c.lift(rival)
	}
	ask.View, ask.Displaces, ask.Victims = store.Later, true, nil
	for i := range ask.Choices() {
		if ask.Choose(i); c.Hooks.Admit(&ask.Request) != nil {
			return false
		}
	}
	return true
}

// over decides with some rivals' claims lifted, and then gives back each claim that the decision can do without.
func (c *Cycle) over(rivals []*store.Job, decide func() decision) decision {
	start := c.Store.Mark()
	for _, rival := range rivals {
		c.lift(rival)
	}
	ask := c.placer().Current()
	ask.Displaces, ask.Victims = len(rivals) > 0, nil
	d := decide()
	if d.placed == nil {
		c.Store.Rollback(start)
		return d
	}
	d.placed = slices.Clone(d.placed)
	for _, rival := range rivals {
		mark := c.Store.Mark()
		for _, t := range rival.Claims {
			c.Store.Try(t, store.Claimed, t.Nominated)
		}
		if !c.placer().Holds(ask, d.view, d.placed) || !c.planner.Accepted(ask) {
			c.Store.Rollback(mark)
			d.outranked = append(d.outranked, rival)
		}
	}
	return d
}

// yields reports whether a job that can act must wait, for other lanes or for the next plan.
func (c *Cycle) yields(j *store.Job, d decision) bool {
	if c.recentClaims(j) {
		c.trace.Needs |= hook.NextPlan
		c.park(j, d.ask)
		return true
	}
	return len(c.Hooks.LaneOrders) > 0 && c.queue.Yield(queue.Ticket(j.Book.Ticket), func() int {
		// The lane is ranked as things are, without the victims.
		c.Store.Rollback(0)
		c.lift(j)
		d.ask.UseAssigned(d.placed)
		d.ask.View, d.ask.Displaces, d.ask.Victims = d.view, false, nil
		return c.Hooks.Lane(&d.ask.Request)
	})
}

// commit makes a decision final. Victims leave before the claim that counts on them is made.
func (c *Cycle) commit(j *store.Job, d decision) {
	s := c.Store
	for _, rival := range d.outranked {
		s.DropClaims(rival, store.CauseOutranked)
	}
	c.evictAll(d.victims, d.action, j.Name)
	s.DropClaims(j, store.CauseBound)
	for _, at := range d.placed {
		if d.view == store.Now {
			s.Bind(at.Task, at.Node)
			c.done.Bound = append(c.done.Bound, at.Task)
			if c.counts.binds.Add(1); j.Preemptible {
				c.recentBinds++
			}
		} else {
			s.Claim(at.Task, at.Node, d.action)
			c.done.Nominated = append(c.done.Nominated, at.Task)
			c.counts.nominations.Add(1)
		}
	}
	if d.ask.Extra {
		c.grown = j
	}
}

func (c *Cycle) evictAll(victims []*store.Task, action, forJob string) {
	if len(victims) == 0 {
		return
	}
	var requeued []*store.Job
	for _, t := range victims {
		c.Store.Evict(t, action, forJob)
		if action == evict.Requeue && t.Job.In[store.Running] == 0 {
			requeued = append(requeued, t.Job)
		}
	}
	c.done.Evicted = append(c.done.Evicted, victims...)
	c.tally.Counter("evictions_total", "action", action).Add(int64(len(victims)))
	slices.SortFunc(requeued, store.CompareJobs)
	for _, j := range requeued {
		c.dequeue(j)
		c.Store.Requeue(j, c.nominee(j).Delay)
		c.counts.commits.Add(1)
	}
}
