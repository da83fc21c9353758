package cycle

import (
	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/hook"
)

// Absorb takes in the store's events. Call it after each change.
func (c *Cycle) Absorb() {
	events := c.Store.Events
	if len(events) == 0 {
		return
	}
	for i := range events {
		c.track(&events[i])
	}
	for i := range events {
		c.tell(c.Hooks.Trackers, &events[i])
		c.tell(c.Hooks.Listeners, &events[i])
	}
	for i := range events {
		c.parked.Hear(&events[i])
	}
	if e := &events[0]; len(events) == 1 && e.Kind == store.JobAdded && c.backlog.takeIfTimeless(e.Job) {
		c.settleJob(e.Job)
	}
	c.Store.Events = store.Reuse(events)
}

// track notes what an event leaves to be done.
func (c *Cycle) track(e *store.Event) {
	if j := e.Job; j != nil {
		c.backlog.track(e)
		c.unsave(j)
		if len(j.Claims) > 0 {
			c.solver.NoteClaimant(j)
		}
	}
	if e.Kind == store.Noted {
		return
	}
	c.disturbed = true
	c.claims.track(e)
	if e.Kind == store.Notified {
		c.overdue.askAllOf(e.Cause)
	}
}

func (c *Cycle) tell(hooks []hook.Fn[func(*store.Event)], e *store.Event) {
	if e.Quiet {
		return
	}
	for _, h := range hooks {
		c.call(h.Plugin, e.Job, func() { h.Call(e) })
	}
}

// unsave lists a job among those whose status the next plan has.
func (c *Cycle) unsave(j *store.Job) {
	if !j.Book.Unsaved && !c.config.Unstored {
		j.Book.Unsaved = true
		c.done.Changed = append(c.done.Changed, j)
	}
}

// settle gives the present time to all that has changed, and puts changed jobs back in the queue.
func (c *Cycle) settle() {
	c.Absorb()
	c.claims.stampTasks()
	for _, j := range c.backlog.unsettled {
		c.settleJob(j)
	}
	c.backlog.unsettled, c.backlog.grown = store.Reuse(c.backlog.unsettled), nil
}

func (c *Cycle) settleJob(j *store.Job) {
	c.Store.Settle(j, j == c.backlog.grown)
	c.claims.settle(j)
	c.short.settle(j)
	c.backlog.settle(j)
	c.overdue.ask(j)
}
