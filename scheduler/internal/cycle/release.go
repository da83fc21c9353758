package cycle

import (
	"cmp"
	"slices"

	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/internal/timeline"
	"github.com/berth/berth/scheduler/internal/evict"
	"github.com/berth/berth/scheduler/internal/hook"
)

// release evicts what is left of a gang that has stayed below its minimum, if every filter lets it.
func (c *Cycle) release(j *store.Job) {
	if c.Store.Now.Before(j.ShortSince.Add(c.config.ClaimTimeout)) {
		// The clock has stepped back.
		delete(c.short, j)
		c.setExpiry(j)
		return
	}
	if !j.Preemptible {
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
		c.evictAll(request.Victims, evict.Release, "")
		c.settle()
	case slices.ContainsFunc(request.Victims, c.recent):
		c.releaseAt = c.Store.Now
	default:
		c.releaseAt = timeline.Earliest(c.releaseAt, c.trace.Until)
	}
}
