package cycle

import (
	"slices"
	"time"

	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/internal/timeline"
	"github.com/berth/berth/scheduler/internal/solve"
)

// claims ends the promises that hold room in vain: claims that have timed out
// or cannot be met, and the hope that a task will leave.
type claims struct {
	*shared
	solver *solve.Solver

	// timeouts are when a job's claims run out.
	timeouts timeline.Timeline[*store.Job]
	// departures are when a leaving task is given up on.
	departures timeline.Timeline[*store.Task]
	// unstamped are the placed tasks that have changed since they were last given the time.
	unstamped []*store.Task

	// toReview are the jobs whose claims may have become impossible to meet.
	toReview []*store.Job
	// stale says that something has changed since every claim was last reviewed.
	stale bool
	// reviewNext says that a claim of the plan in hand can no longer be met.
	reviewNext bool
}

// track notes the claims and departures that an event bears on.
func (c *claims) track(e *store.Event) {
	c.stale = true
	if e.Job != nil && len(e.Job.Claims) > 0 {
		c.suspect(e.Job)
	}
	if e.Node != nil {
		for _, t := range e.Node.Claims {
			c.suspect(t.Job)
		}
	}
	if t := e.Task; t != nil && e.Cause != store.CauseBound {
		c.departures.Clear(t)
		if t.Phase.Holds() {
			c.unstamped = append(c.unstamped, t)
		}
	}
}

func (c *claims) stampTasks() {
	for _, t := range c.unstamped {
		c.Store.Stamp(t)
		if t.Phase == store.Leaving {
			c.departures.Set(t, t.Exit.Since.Add(c.config.ClaimTimeout))
		}
	}
	c.unstamped = store.Reuse(c.unstamped)
}

func (c *claims) settle(j *store.Job) {
	if len(j.Claims) == 0 {
		c.timeouts.Clear(j)
		return
	}
	c.timeouts.Set(j, j.ClaimedAt().Add(c.config.ClaimTimeout))
}

// ClaimsEnd returns when a job's claims run out.
func (c *Cycle) ClaimsEnd(j *store.Job) time.Time { return j.ClaimedAt().Add(c.config.ClaimTimeout) }

func (c *claims) giveUpOnLeavers() {
	for t := range c.departures.Due(c.Store.Now) {
		c.Store.GiveUpOn(t)
	}
}

func (c *claims) nextDeadline() time.Time {
	return timeline.Earliest(c.timeouts.Next(), c.departures.Next())
}

func (c *claims) suspect(j *store.Job) {
	if !j.Book.Doubted {
		j.Book.Doubted = true
		c.toReview = append(c.toReview, j)
	}
}

// suspectAll has every claim reviewed, if anything could have changed. A hook that
// allowed a claim gives no hint of when it would no longer.
func (c *claims) suspectAll() {
	if c.stale || len(c.Hooks.Filters)+len(c.Hooks.PlacementChecks) > 0 {
		for _, j := range c.Store.Claimants {
			c.suspect(j)
		}
	}
	c.stale = false
}

// dropOneUnmet drops the claims of the least important job under review that can
// no longer be met, and reports whether there was one.
func (c *claims) dropOneUnmet() bool {
	slices.SortFunc(c.toReview, store.CompareJobs)
	for len(c.toReview) > 0 {
		last := len(c.toReview) - 1
		j := c.toReview[last]
		c.toReview = slices.Delete(c.toReview, last, last+1)
		j.Book.Doubted = false
		switch {
		case len(j.Claims) == 0:
		case c.plan.Claims(j):
			// The plan keeps what it has claimed, even if a filter already refuses that.
			filtered := len(c.Hooks.CachedFilters)+len(c.Hooks.Filters)+len(c.Hooks.PlacementChecks) > 0
			c.reviewNext = c.reviewNext || filtered && !c.canMeet(j)
		case !c.canMeet(j):
			c.Store.DropClaims(j, store.CauseUnmet)
			return true
		}
	}
	return false
}

func (c *claims) canMeet(j *store.Job) (ok bool) {
	// Each failed bind renews its claim, which would never time out otherwise.
	if !j.Ready() || j.Backoff.Holds(c.Store.Now) && j.Backoff.Outlasts(c.config.ClaimTimeout) {
		return false
	}
	failure := c.guard(func() { ok = c.solver.CanMeet(j) })
	if failure != nil {
		c.backOff(j, failure)
	}
	return ok || failure != nil
}
