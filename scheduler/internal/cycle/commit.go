package cycle

import (
	"slices"

	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/evict"
	"github.com/berth/berth/scheduler/internal/hook"
	"github.com/berth/berth/scheduler/internal/solve"
)

// commit makes a proposal final. Victims leave before the claims that count on them are made.
func (c *Cycle) commit(j *store.Job, p *solve.Proposal) {
	c.backlog.ranksStale = true
	for _, rival := range p.Outranked {
		c.Store.DropClaims(rival, store.CauseOutranked)
		c.Store.NoteTaking(j, rival)
	}
	c.evictAll(p.Victims, j)
	c.Store.DropClaims(j, store.CauseBound)
	if p.View == store.Now {
		c.bind(j, p)
		return
	}
	c.claim(p.Placed, p.Action)
	c.claim(p.Moves, p.Action)
}

func (c *Cycle) bind(j *store.Job, p *solve.Proposal) {
	for _, at := range p.Placed {
		c.Store.BindAt(at.Task, at.Spot())
		c.done.Bound = append(c.done.Bound, at.Task)
	}
	c.counts.binds.Add(int64(len(p.Placed)))
	if j.Preemptible {
		c.plan.PreemptibleBinds += len(p.Placed)
	}
}

// claim holds room for tasks. For one that is still leaving, that is the room of its next run.
func (c *Cycle) claim(placed []hook.Assignment, cause string) {
	for _, at := range placed {
		t := at.Task
		if t.Phase.Holds() {
			t = c.Store.ClaimAhead(t, at.Spot(), cause)
		} else {
			c.Store.ClaimAt(t, at.Spot(), cause)
		}
		c.done.Nominated = append(c.done.Nominated, t)
	}
	c.counts.nominations.Add(int64(len(placed)))
}

// evictAll evicts victims for a job, or for nobody if that is nil. A job that requeue has taken whole goes to the back of its priority.
func (c *Cycle) evictAll(victims []evict.Victim, taker *store.Job) {
	var requeued []*store.Job
	for _, v := range victims {
		c.evict(v, taker)
		if j := v.Task.Job; v.Action == evict.Requeue && j.In[store.Running] == 0 {
			requeued = append(requeued, j)
		}
	}
	slices.SortFunc(requeued, store.CompareJobs)
	for _, j := range requeued {
		c.backlog.remove(j)
		c.Store.Requeue(j, c.overdue.merged(j).Delay)
		c.counts.commits.Add(1)
	}
}

func (c *Cycle) evict(v evict.Victim, taker *store.Job) {
	if taker == nil {
		c.Store.Evict(v.Task, v.Action, "")
		c.listEviction(v.Task)
		return
	}
	c.Store.Evict(v.Task, v.Action, taker.Name)
	c.listEviction(v.Task)
	// Jobs that take turns are exempt from the circle rule (G7).
	if slicing := v.Action == evict.Requeue && v.Task.Job.Priority == taker.Priority; !slicing {
		c.Store.NoteTaking(taker, v.Task.Job)
	}
}

func (c *Cycle) listEviction(t *store.Task) {
	c.meter.Spend(1)
	c.done.Evicted = append(c.done.Evicted, t)
	c.tally.Counter("evictions_total", "action", t.Exit.Action).Add(1)
}
