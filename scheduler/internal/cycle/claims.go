package cycle

import (
	"cmp"
	"slices"
	"time"

	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/internal/timeline"
	"github.com/berth/berth/scheduler/internal/hook"
	"github.com/berth/berth/scheduler/internal/solve"
)

// claims ends the promises that hold room in vain: claims that have timed out
// or cannot be met, and the hope that a task will leave.
type claims struct {
	*shared
	solver *solve.Solver

	// timeouts are when a job's claims run out.
	timeouts timeline.Timeline[*store.Job]
	// postponed are when a large gang's claims are to be reviewed at the latest.
	postponed timeline.Timeline[*store.Job]
	// departures are when a leaving task is given up on.
	departures timeline.Timeline[*store.Task]
	// unstamped are the placed tasks that have changed since they were last given the time.
	unstamped []*store.Task

	// toReview are the jobs whose claims may have become impossible to meet.
	toReview []*store.Job
	// Since every claim was last reviewed, stale says that something has happened that
	// could make a hook refuse one, and moved something that such hooks, or constraints between tasks, may see.
	stale, moved bool
	// judged are the jobs with claims whose nodes a hook that sees the session has a say on.
	judged map[*store.Job]bool
	// anyRules says that some task has had a constraint between tasks.
	anyRules bool
	// thorough says that the review in hand is for the first of those.
	thorough bool
	// reviewNext are the jobs whose claims, of the plan in hand, could no longer be met.
	reviewNext []*store.Job
}

// track notes the claims and departures that an event bears on.
func (c *claims) track(e *store.Event) {
	if j := e.Job; j != nil && j.HasRules() || j == nil && e.Task != nil && len(e.Task.Avoid()) > 0 {
		c.anyRules = true
	}
	if e.Kind == store.ClaimMade && e.Cause == store.CauseBindFailed {
		e.Job.Book.ClaimRenewed = true
	}
	if len(c.Store.Claimants) > 0 && e.Kind != store.TakingsCleared {
		c.suspectFor(e)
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
			c.departures.Set(t, c.Store.GiveUpAt(t))
		}
	}
	c.unstamped = store.Reuse(c.unstamped)
}

func (c *claims) settle(j *store.Job) {
	if len(j.Claims) == 0 {
		c.timeouts.Clear(j)
		c.postponed.Clear(j)
		j.Book.ClaimRenewed = false
		if len(c.judged) > 0 {
			delete(c.judged, j)
		}
		return
	}
	delete(c.judged, j)
	if c.hooksJudgeNodes(j) {
		c.judged[j] = true
	}
	c.timeouts.Set(j, c.Store.ClaimsExpireAt(j))
}

// dropTimedOut and giveUpOnLeavers sort what is due, since the order of equal deadlines does not survive a restart (G9).
func (c *claims) dropTimedOut() {
	if !c.timeouts.AnyDue(c.Store.Now) {
		return
	}
	for _, j := range slices.SortedFunc(c.timeouts.Due(c.Store.Now), store.CompareJobs) {
		if c.canStartNow(j) {
			// The room came in time, as far as any cycle saw. Giving it up would only have its victims evicted again (G7).
			c.timeouts.Set(j, c.Store.Now)
		} else {
			c.Store.DropClaims(j, store.CauseTimeout)
		}
	}
}

func (c *claims) canStartNow(j *store.Job) (can bool) {
	if j.Ready() && j.Ahead() == 0 && !j.Backoff.Holds(c.Store.Now) {
		c.guard(func() { can = c.solver.CanMeetNow(j) })
	}
	return can
}

func (c *claims) giveUpOnLeavers() {
	if !c.departures.AnyDue(c.Store.Now) {
		return
	}
	byExit := func(a, b *store.Task) int {
		return cmp.Or(cmp.Compare(a.Exit.Token, b.Exit.Token), cmp.Compare(a.ID, b.ID))
	}
	for _, t := range slices.SortedFunc(c.departures.Due(c.Store.Now), byExit) {
		c.Store.GiveUpOn(t)
	}
}

func (c *claims) nextDeadline() time.Time {
	return timeline.Earliest(c.postponed.Next(), timeline.Earliest(c.timeouts.Next(), c.departures.Next()))
}

func (c *claims) suspect(j *store.Job) {
	if !j.Book.UnderReview {
		j.Book.UnderReview = true
		c.toReview = append(c.toReview, j)
	}
}

// confirmed ends the wait for a large gang's reports, if that was the last.
func (c *claims) confirmed(j *store.Job) {
	if len(j.Claims) > manyClaims && j.Unconfirmed() == 0 {
		c.suspect(j)
	}
}

// reopen has the claims reviewed that only the last plan kept.
func (c *claims) reopen() {
	for _, j := range c.reviewNext {
		c.suspect(j)
	}
	c.reviewNext = nil
}

// suspectFor has the claims reviewed that an event could make impossible to meet.
func (c *claims) suspectFor(e *store.Event) {
	if j := e.Job; j != nil && len(j.Claims) > 0 {
		// Claims ahead are judged by room alone, of which a task that exits takes none.
		if handsOver := e.Kind == store.TaskGone && j.Ahead() > 0; !handsOver || c.config.Exhaustive {
			c.suspect(j)
		}
	}
	c.stale = c.stale || c.config.Exhaustive || c.couldEndAllowance(e)
	if e.Node != nil {
		all := !keepsRoom(e) || len(c.Hooks.CachedFilters) > 0 || c.stale
		for i := 0; i < len(e.Node.Claims) && (all || len(c.judged) > 0); i++ {
			if j := e.Node.Claims[i].Job; all || c.judged[j] {
				c.suspect(j)
			}
		}
	}
	c.moved = c.moved || len(c.judged) > 0
	if c.anyRules && (e.Node != nil || e.Kind == store.JobChanged) {
		// A task that Berth did not place may be one that avoids any claim.
		c.moved, c.stale = true, c.stale || !keepsRoom(e)
	}
}

// keepsRoom reports whether an event leaves the room that claims count on: it frees some, or Berth planned it.
func keepsRoom(e *store.Event) bool {
	switch e.Kind {
	case store.TaskGone, store.TaskLeaving, store.ClaimDropped:
		return true
	case store.TaskPlaced:
		return e.Cause == store.CauseBound
	case store.ClaimMade:
		return e.Cause != store.CauseBindFailed && e.Cause != store.CauseRestored
	}
	return false
}

// hooksJudgeNodes reports whether a hook that sees the session has a say on where a job's tasks go.
func (s *shared) hooksJudgeNodes(j *store.Job) bool {
	judge := func(h *hook.JobHooks) bool { return len(h.Filters)+len(h.PlacementChecks)+len(h.NodeSets) > 0 }
	may := judge(&s.Hooks.JobHooks)
	if may {
		s.Hooks.Guard(func() { may = judge(s.Hooks.For(j, nil).JobHooks) })
	}
	return may
}

// couldEndAllowance reports whether an event could make a gate or an admission hook refuse a claim.
func (c *claims) couldEndAllowance(e *store.Event) (could bool) {
	for _, p := range c.Hooks.Plugins {
		switch {
		case !p.Admits:
		case p.ClaimHint == nil || e.Quiet:
			return true
		case !c.call(p, e.Job, func() { could = p.ClaimHint(e) }) || could:
			return true
		}
	}
	return false
}

// suspectFiltered begins a cycle's review. A hook that allowed a claim's nodes gives no hint of when it would no longer.
func (c *claims) suspectFiltered() {
	for j := range c.postponed.Due(c.Store.Now) {
		c.suspect(j)
	}
	c.moved = c.moved || len(c.judged) > 0
	c.suspectAll()
}

// due reports whether any claim is to be reviewed besides those on the list.
func (c *claims) due() bool { return c.stale || c.moved }

// suspectAll has all those reviewed.
func (c *claims) suspectAll() {
	for _, j := range c.Store.Claimants {
		if !c.due() {
			break
		}
		if c.stale || j.HasRules() || c.judged[j] {
			c.suspect(j)
		}
	}
	c.thorough = c.stale
	c.stale, c.moved = false, false
}

// dropOneUnmet drops the claims of the least important job under review that can
// no longer be met, and returns that job, or nil.
func (c *claims) dropOneUnmet() *store.Job {
	slices.SortFunc(c.toReview, store.CompareJobs)
	for len(c.toReview) > 0 {
		last := len(c.toReview) - 1
		j := c.toReview[last]
		c.toReview = slices.Delete(c.toReview, last, last+1)
		j.Book.UnderReview = false
		switch {
		case len(j.Claims) == 0:
		case c.plan.Claims(j):
			// The plan keeps what it has claimed, even if a filter already refuses that.
			filtered := c.thorough || len(c.Hooks.CachedFilters) > 0 || c.judged[j] || j.HasRules()
			if filtered && !c.canMeet(j) {
				c.reviewNext = append(c.reviewNext, j)
			}
		case !c.canMeet(j):
			// What it lacks may be taken by a claim that must go in any case.
			if other := solve.Hopeless(j); other != nil && !c.plan.Claims(other) {
				c.suspect(j)
				j = other
			}
			c.Store.DropClaims(j, store.CauseUnmet)
			return j
		}
	}
	c.thorough = false
	return nil
}

// manyClaims is up to how many a job may have for them to be reviewed while it backs off, and other
// binds of its may still fail. Each failed bind of a larger gang would otherwise cost all the gang's claims.
const manyClaims = 64

func (c *claims) canMeet(j *store.Job) (ok bool) {
	// Each failed bind renews its claim, which would never time out otherwise.
	tooLong := j.Book.ClaimRenewed && j.Backoff.Holds(c.Store.Now) && j.Backoff.Outlasts(c.config.ClaimTimeout)
	j.Book.ClaimRenewed = false
	if !j.Ready() && j.Ahead() == 0 || tooLong {
		return false
	}
	if len(j.Claims) > manyClaims && j.Unconfirmed() > 0 && j.Backoff.Holds(c.Store.Now) {
		c.postponed.Set(j, j.Backoff.Until)
		return true
	}
	c.postponed.Clear(j)
	c.meter.Spend(len(j.Claims))
	failure := c.guard(func() { ok = c.solver.CanMeet(j) })
	if failure != nil {
		c.backOff(j, failure)
	}
	return ok || failure != nil
}
