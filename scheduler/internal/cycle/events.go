package cycle

import (
	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/hook"
)

// Absorb takes in the store's events. Call it after each change.
func (c *Cycle) Absorb() {
	if len(c.requests) > 0 {
		c.fileRequests()
	}
	events := c.Store.Events
	if len(events) == 0 {
		return
	}
	for i := range events {
		c.track(&events[i])
	}
	for i := range events {
		if !events[i].Quiet {
			c.announce(&events[i])
		}
	}
	for i := range events {
		c.parked.Hear(&events[i], c.running)
	}
	if e := &events[0]; len(events) == 1 && e.Kind == store.JobAdded && len(c.Hooks.Points) == 0 && c.backlog.takeIfTimeless(e.Job) {
		c.settleJob(e.Job)
	}
	c.Store.Events = store.Reuse(events)
	if len(c.requests) > 0 {
		c.Absorb()
	}
}

// track notes what an event leaves to be done.
func (c *Cycle) track(e *store.Event) {
	if j := e.Job; j != nil {
		c.backlog.track(e)
		if e.Kind == store.JobAdded && !j.Book.Saved && c.budget.steps() > 0 && !c.config.Unstored {
			c.newcomers = append(c.newcomers, j)
		} else if e.Cause != store.CausePoints {
			c.unsave(j)
		}
		if len(j.Claims) > 0 {
			c.solver.NoteClaimant(j)
		}
	}
	if e.Cause == store.CauseConfirmed && e.Job != nil {
		c.claims.confirmed(e.Job)
	}
	if e.Kind == store.Noted {
		return
	}
	c.disturbed, c.short.changed = true, true
	if e.Kind == store.NodeSet || e.Kind == store.NodeRemoved {
		c.backlog.resized = true
	}
	c.claims.track(e)
	c.drains.track(e)
	if e.Kind == store.Notified {
		c.overdue.askAllOf(e.Cause)
	}
}

// announce tells the plugins of an event, or keeps it for those that must know its time.
func (c *Cycle) announce(e *store.Event) {
	c.tell(c.Hooks.Trackers, e)
	switch {
	case len(c.Hooks.Listeners) == 0:
	case c.running:
		c.tell(c.Hooks.Listeners, e)
	default:
		c.untold.events = append(c.untold.events, *e)
	}
}

func (c *Cycle) tell(hooks []hook.Fn[func(*store.Event)], e *store.Event) {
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

// saveNewcomers lists new jobs' statuses in the plan, as far as the work limit allows.
func (c *Cycle) saveNewcomers() {
	most := max(c.budget.steps(), 1)
	for ; len(c.newcomers) > 0 && !c.newcomers[0].Book.Unsettled && (most > 0 || c.budget.steps() == 0); most-- {
		if j := c.newcomers[0]; !j.Book.Saved {
			c.unsave(j)
		}
		c.newcomers[0], c.newcomers = nil, c.newcomers[1:]
	}
}

// takeIn gives the cycle's time to the host's calls, and reports whether the work limit let it do that for all.
func (c *Cycle) takeIn() bool {
	c.claims.stampTasks()
	// A flood of new jobs is queued over several cycles. None has a turn before all are, so the order is kept.
	if b, most := &c.backlog, c.budget.steps()*jobsPerStep; most > 0 && len(b.unsettled) > max(most, fewJobs) {
		most = max(most, fewJobs)
		flood := b.unsettled[:most]
		b.unsettled = b.unsettled[most:]
		for _, j := range flood {
			c.settleJob(j)
		}
		clear(flood)
		c.Absorb()
		c.budget.progress = true
		return false
	}
	c.settle()
	c.TellLate()
	return true
}

// Queueing a job is a fraction of a step, and a few are always queued at once.
const jobsPerStep, fewJobs = 2, 1024

// settle gives the present time to all that has changed, and puts changed jobs back in the queue.
func (c *Cycle) settle() {
	c.Absorb()
	c.claims.stampTasks()
	b := &c.backlog
	// A hook that is asked meanwhile may add to the list.
	for i := 0; i < len(b.unsettled); i++ {
		c.settleJob(b.unsettled[i])
	}
	b.unsettled = store.Reuse(b.unsettled)
	if b.resized {
		b.rankAgain()
	}
}

func (c *Cycle) settleJob(j *store.Job) {
	c.Store.Settle(j)
	if len(c.Hooks.Points) > 0 {
		c.points.ask(j)
		c.Absorb()
	}
	c.claims.settle(j)
	c.short.settle(j)
	c.backlog.settle(j)
	c.overdue.ask(j)
}
