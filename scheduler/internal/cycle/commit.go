package cycle

import (
	"slices"

	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/evict"
	"github.com/berth/berth/scheduler/internal/solve"
)

// commit makes a proposal final. Victims leave before the claim that counts on them is made.
func (c *Cycle) commit(j *store.Job, p *solve.Proposal) {
	c.backlog.ranksStale = true
	c.meter.Spend(len(p.Victims))
	for _, rival := range p.Outranked {
		c.Store.DropClaims(rival, store.CauseOutranked)
	}
	c.evictAll(p.Victims, j.Name)
	c.Store.DropClaims(j, store.CauseBound)
	if p.View == store.Now {
		c.bind(j, p)
	} else {
		c.claim(p)
	}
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
	if p.Extra {
		c.backlog.grown = j
	}
}

func (c *Cycle) claim(p *solve.Proposal) {
	for _, at := range p.Placed {
		c.Store.ClaimAt(at.Task, at.Spot(), p.Action)
		c.done.Nominated = append(c.done.Nominated, at.Task)
	}
	c.counts.nominations.Add(int64(len(p.Placed)))
}

// evictAll evicts victims, for a job or for nobody. A job that requeue has taken whole goes to the back of its priority.
func (c *Cycle) evictAll(victims []evict.Victim, forJob string) {
	var requeued []*store.Job
	for _, v := range victims {
		c.Store.Evict(v.Task, v.Action, forJob)
		c.done.Evicted = append(c.done.Evicted, v.Task)
		c.tally.Counter("evictions_total", "action", v.Action).Add(1)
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
