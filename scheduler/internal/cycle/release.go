package cycle

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/internal/timeline"
	"github.com/berth/berth/scheduler/internal/evict"
	"github.com/berth/berth/scheduler/internal/hook"
)

// releaseAll tries to release each gang whose time is up, if anything could have changed.
func (c *Cycle) releaseAll() {
	c.expireJobs()
	if len(c.short) == 0 {
		c.releaseAt = time.Time{}
	} else if c.stale || c.config.Exhaustive || !c.releaseAt.IsZero() && !c.releaseAt.After(c.Store.Now) {
		c.releaseAt = time.Time{}
		for _, j := range slices.SortedFunc(maps.Keys(c.short), store.CompareJobs) {
			c.release(j)
		}
	}
}

// release evicts what is left of a gang that has stayed below its minimum, if every filter lets it.
func (c *Cycle) release(j *store.Job) {
	if c.Store.Now.Before(j.ShortSince.Add(c.config.ClaimTimeout)) {
		// The clock has stepped back.
		delete(c.short, j)
		c.setExpiry(j)
		return
	}
	// A claim will make it whole, unless it only holds the room of a bind that has failed again.
	if !j.Preemptible || len(j.Claims) > 0 && !j.Backoff.Holds(c.Store.Now) {
		return
	}
	request, allowed := hook.Request{Store: c.Store, Job: j, View: store.Later}, true
	failure := c.guard(func() {
		for t := range j.Tasks() {
			if t.Phase != store.Running {
				continue
			}
			if t.Shield.Holds(c.Store.Now) {
				c.trace.WakeAt(t.Shield.Until)
			}
			allowed = allowed && !c.recent(t) && !t.Shield.Holds(c.Store.Now) &&
				c.Hooks.FilterVictim(hook.Threat{Victim: t, For: j, Action: evict.Release}) == nil
			request.Victims = append(request.Victims, t)
		}
		for _, t := range request.Victims {
			c.Store.Try(t, store.Leaving, t.Node)
		}
		allowed = allowed && c.Hooks.FilterVictims(&request, evict.Release, "") == nil
	})
	switch {
	case failure != nil:
		c.failed(j, failure)
		c.releaseAt = timeline.Earliest(c.releaseAt, c.Store.Now.Add(store.LongestBackoff))
	case allowed:
		slices.SortFunc(request.Victims, func(a, b *store.Task) int { return cmp.Compare(a.Token, b.Token) })
		c.Store.DropClaims(j, store.CauseTimeout)
		c.evictAll(request.Victims, evict.Release, "")
		c.settle()
	case slices.ContainsFunc(request.Victims, c.recent):
		c.releaseAt = c.Store.Now
	default:
		c.releaseAt = timeline.Earliest(c.releaseAt, c.trace.Until)
	}
}
