package cycle

import (
	"slices"
	"time"

	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/internal/timeline"
	"github.com/berth/berth/scheduler/internal/hook"
)

// claims ends what holds room without using it: claims that have timed out or
// cannot be met, tasks that never leave, and gangs that stay below their minimum.
type claims struct {
	// expiries are when a job's claims or its time below its minimum run out.
	expiries timeline.Timeline[*store.Job]
	// departures are when a leaving task is given up on.
	departures timeline.Timeline[*store.Task]
	// alarms are the plugins' own wake-ups.
	alarms timeline.Timeline[*hook.Plugin]
	// alarmLost says that a plugin has asked for one in a dry run.
	alarmLost bool

	// lowestClaimant is no higher than the priority of any job that has a claim.
	lowestClaimant int

	doubted []*store.Job
	// stale says that something has changed since every claim was last reviewed.
	stale bool
	// reviewNext says that a claim of the plan in hand can no longer be met.
	reviewNext bool
	// short are the gangs whose time is up, and releaseAt is when to try again to release them.
	short     map[*store.Job]bool
	releaseAt time.Time
}

func (c *Cycle) setExpiry(j *store.Job) {
	var at time.Time
	if len(j.Claims) > 0 {
		at = j.ClaimedAt().Add(c.config.ClaimTimeout)
	}
	switch short := !j.ShortSince.IsZero() && j.Missing() > 0; {
	case short && !c.short[j]:
		at = timeline.Earliest(at, j.ShortSince.Add(c.config.ClaimTimeout))
	case !short && len(c.short) > 0:
		delete(c.short, j)
	}
	if at.IsZero() {
		c.expiries.Clear(j)
	} else {
		c.expiries.Set(j, at)
	}
}

// expire acts on every deadline that has come.
func (c *Cycle) expire() {
	now := c.Store.Now
	c.queue.WakeDue(now)
	for p, ok := c.alarms.Pop(now); ok; p, ok = c.alarms.Pop(now) {
		c.wakeBag(c.topics[topic{kind: notices, plugin: p}])
		c.releaseAt = now
	}
	for j, ok := c.reasks.Pop(now); ok; j, ok = c.reasks.Pop(now) {
		c.reask(j)
	}
	for t, ok := c.departures.Pop(now); ok; t, ok = c.departures.Pop(now) {
		c.Store.GiveUpOn(t)
	}
	c.expireJobs()
}

func (c *Cycle) expireJobs() {
	for c.settle(); ; c.settle() {
		j, ok := c.expiries.Pop(c.Store.Now)
		switch {
		case !ok:
			return
		case len(j.Claims) > 0 && !c.Store.Now.Before(j.ClaimedAt().Add(c.config.ClaimTimeout)):
			c.Store.DropClaims(j, store.CauseTimeout)
		default:
			if c.short == nil {
				c.short = map[*store.Job]bool{}
			}
			c.short[j], c.releaseAt = true, c.Store.Now
			c.setExpiry(j)
		}
	}
}

// doubt marks the claims that an event may have made impossible to meet.
func (c *Cycle) doubt(e *store.Event) {
	if e.Job != nil && len(e.Job.Claims) > 0 {
		c.doubtJob(e.Job)
	}
	if e.Node != nil {
		for _, t := range e.Node.Claims {
			c.doubtJob(t.Job)
		}
	}
}

func (c *Cycle) doubtJob(j *store.Job) {
	if !j.Book.Doubted {
		j.Book.Doubted, c.doubted = true, append(c.doubted, j)
	}
}

// reviewAll doubts every claim, if anything could have changed. A hook that
// allowed a claim gives no hint of when it would no longer.
func (c *Cycle) reviewAll() {
	if c.stale {
		c.releaseAt = c.Store.Now
	}
	if c.stale || len(c.Hooks.Filters)+len(c.Hooks.PlacementChecks) > 0 {
		for _, j := range c.Store.Claimants {
			c.doubtJob(j)
		}
	}
	c.stale = false
}

// review drops the doubted claims that can no longer be met, the least important
// first, and reports whether it dropped any.
func (c *Cycle) review() bool {
	if len(c.doubted) == 0 {
		return false
	}
	doubted := c.doubted
	slices.SortFunc(doubted, func(a, b *store.Job) int { return store.CompareJobs(b, a) })
	for i, j := range doubted {
		j.Book.Doubted = false
		if c.recentClaims(j) {
			// The plan keeps what it has claimed, even if a filter already refuses that.
			c.reviewNext = c.reviewNext || len(c.Hooks.CachedFilters)+len(c.Hooks.Filters)+len(c.Hooks.PlacementChecks) > 0 && !c.canMeet(j)
			continue
		}
		if len(j.Claims) == 0 || c.canMeet(j) {
			continue
		}
		c.doubted = slices.Delete(doubted, 0, i+1)
		c.Store.DropClaims(j, store.CauseUnmet)
		return true
	}
	c.doubted = store.Reuse(doubted)
	return false
}

func (c *Cycle) canMeet(j *store.Job) (ok bool) {
	// Each failed bind renews its claim, which would never time out otherwise.
	if !j.Ready() || j.Backoff.Holds(c.Store.Now) && j.Backoff.Outlasts(c.config.ClaimTimeout) {
		return false
	}
	failure := c.guard(func() {
		if c.Hooks.PreEnqueue(j) == nil {
			ask := c.placer().Ask(j)
			c.lift(j)
			ok = c.placer().HoldsClaims(ask, store.Later) || c.liftLater(j) && c.placer().HoldsClaims(ask, store.Later)
		}
	})
	if failure != nil {
		c.backOff(j, failure)
	}
	return ok || failure != nil
}

// liftLater lifts the claims that were made after the job's on its nodes, if there
// is room for all, and reports whether it did. A filter's refusal that only those
// cause must not drop the earlier claim, or two jobs could undo each other's for ever.
func (c *Cycle) liftLater(j *store.Job) bool {
	left := map[*store.Node]*store.Vector{}
	var later []*store.Task
	for _, t := range j.Claims {
		n := t.Nominated
		if left[n] == nil {
			left[n] = new(slices.Clone(c.gauge.Room(n, store.Later)))
			later = append(later, slices.DeleteFunc(slices.Clone(n.Claims), func(other *store.Task) bool { return other.Token < t.Token })...)
		}
		if !left[n].Covers(t.Shape.Request) {
			return false
		}
		left[n].Add(t.Shape.Request, -1)
	}
	for _, t := range later {
		c.Store.Try(t, store.Pending, nil)
	}
	return len(later) > 0
}
