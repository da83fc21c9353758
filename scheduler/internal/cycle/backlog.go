package cycle

import (
	"slices"

	"github.com/google/btree"

	"github.com/berth/berth/cache"
	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/queue"
)

// backlog keeps the queue in step with the store. Invariant: a job leaves the
// queue as soon as it changes, and comes back when it is settled.
type backlog struct {
	unsettled []*store.Job
	unstamped []*store.Task
	// grown is a job of which the last commit bound one extra.
	grown *store.Job

	// waiting and waitingAs exist only once a plugin has asked for the waiting jobs.
	waiting   *btree.BTreeG[standing]
	waitingAs map[*store.Job]standing
}

// A classKey is what jobs must share for one refusal to hold for all. The zero key is a class of one.
type classKey struct {
	shape       *store.Shape
	quota       *store.Quota
	missing     int
	priority    int
	preemptible bool
}

func (c *Cycle) classOf(j *store.Job) classKey {
	if c.config.Exhaustive || j.Placed()+len(j.Claims) > 0 || j.Missing() <= 0 {
		return classKey{}
	}
	shape := j.Groups[0].Shape
	if slices.ContainsFunc(j.Groups[1:], func(g *store.Group) bool { return g.Shape != shape }) {
		return classKey{}
	}
	return classKey{shape, j.Quota, j.Missing(), j.Priority, j.Preemptible}
}

func (c *Cycle) compareJobs(a, b *store.Job) int {
	if len(c.Hooks.JobOrders) == 0 || a.Priority != b.Priority {
		return store.CompareJobs(a, b)
	}
	return c.askOrder(a, b)
}

func (c *Cycle) askOrder(a, b *store.Job) (order int) {
	for _, h := range c.Hooks.JobOrders {
		// A failure cannot be pinned on one of the two, so it counts as no opinion.
		if f := c.Hooks.Call(h.Plugin, func() { order = h.Call(cache.Job(store.RefTo(a)), cache.Job(store.RefTo(b))) }); f != nil {
			c.failed(nil, f)
		}
		if order != 0 {
			return order
		}
	}
	return store.CompareJobs(a, b)
}

// Absorb takes in the store's events. Call it after each change.
func (c *Cycle) Absorb() {
	events := c.Store.Events
	if len(events) == 0 {
		return
	}
	c.unchecked = true
	for i := range events {
		c.track(&events[i])
	}
	for i := range events {
		if !events[i].Quiet {
			c.tell(&events[i])
		}
	}
	for i := range events {
		if events[i].Kind != store.Noted {
			c.wakeFor(&events[i])
		}
	}
	// A new job with a submit time has no use for the time of a cycle. Queueing it now keeps a flood of them out of the next one.
	if j, last := events[0].Job, len(c.unsettled)-1; len(events) == 1 && events[0].Kind == store.JobAdded &&
		c.unsettled[last] == j && !j.QueuedAt.IsZero() && j.Backoff == nil && j.Placed() == 0 {
		c.unsettled[last], c.unsettled = nil, c.unsettled[:last]
		c.settleJob(j)
	}
	c.Store.Events = store.Reuse(events)
}

// track notes what an event leaves to be done.
func (c *Cycle) track(e *store.Event) {
	if j := e.Job; j != nil {
		if e.Cause != store.CauseConfirmed {
			c.unsettle(j)
		}
		c.unsave(j)
		if len(j.Claims) > 0 {
			c.lowestClaimant = min(c.lowestClaimant, j.Priority)
		}
		if e.Kind != store.Noted {
			c.dequeue(j)
		}
	}
	if e.Kind == store.Noted {
		return
	}
	c.disturbed, c.stale = true, true
	c.doubt(e)
	if t := e.Task; t != nil && e.Cause != store.CauseBound {
		if c.departures.Clear(t); t.Phase.Holds() {
			c.unstamped = append(c.unstamped, t)
		}
	}
	if e.Kind == store.Notified {
		c.reaskFor(e.Cause)
	}
}

func (c *Cycle) tell(e *store.Event) {
	for _, h := range c.Hooks.Listeners {
		if f := c.Hooks.Call(h.Plugin, func() { h.Call(e) }); f != nil {
			c.failed(e.Job, f)
		}
	}
}

func (c *Cycle) unsave(j *store.Job) {
	if !j.Book.Unsaved && !c.config.Unstored {
		j.Book.Unsaved, c.done.Changed = true, append(c.done.Changed, j)
	}
}

func (c *Cycle) unsettle(j *store.Job) {
	if !j.Book.Unsettled {
		j.Book.Unsettled, c.unsettled = true, append(c.unsettled, j)
	}
}

// settle gives the present time to all that has changed, and puts changed jobs back in the queue.
func (c *Cycle) settle() {
	c.Absorb()
	if len(c.unstamped)+len(c.unsettled) == 0 {
		return
	}
	for _, t := range c.unstamped {
		if c.Store.Stamp(t); t.Phase == store.Leaving {
			c.departures.Set(t, t.Exit.Since.Add(c.config.ClaimTimeout))
		}
	}
	for _, j := range c.unsettled {
		c.settleJob(j)
	}
	c.unstamped, c.unsettled, c.grown = store.Reuse(c.unstamped), store.Reuse(c.unsettled), nil
}

func (c *Cycle) settleJob(j *store.Job) {
	c.Store.Settle(j, j == c.grown)
	j.Book.Unsettled = false
	c.setExpiry(j)
	c.setWaiting(j, j.Ready() && j.Missing() > 0)
	if j.Book.Ticket == 0 || j.Backoff.Holds(c.Store.Now) {
		c.requeue(j)
	}
	c.reask(j)
}

// requeue puts a job where it belongs in the queue, if anywhere.
func (c *Cycle) requeue(j *store.Job) {
	c.dequeue(j)
	switch {
	case !j.Ready():
	case j.Backoff.Holds(c.Store.Now):
		c.queue.Park(c.enqueue(j, classKey{}), queue.BackingOff, j.Backoff.Until, nil)
	default:
		c.enqueue(j, c.classOf(j))
	}
}

func (c *Cycle) enqueue(j *store.Job, key classKey) queue.Ticket {
	ticket := c.queue.Add(j, j.Quota.Name, key)
	j.Book.Ticket = int32(ticket)
	return ticket
}

func (c *Cycle) dequeue(j *store.Job) {
	if j.Book.Ticket != 0 {
		c.queue.Remove(queue.Ticket(j.Book.Ticket))
		j.Book.Ticket = 0
	}
}
