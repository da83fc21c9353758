package cycle

import (
	"cmp"
	"slices"

	"github.com/berth/berth/internal/store"
)

// KeepStatuses turns [Config.Unstored] off, for the test kit. Call it before the first cycle.
func (c *Cycle) KeepStatuses() {
	c.config.Unstored = false
	for _, j := range c.restored {
		c.unsave(j)
	}
}

// Restored takes in a job that has been restored from its status.
func (c *Cycle) Restored(j *store.Job) {
	c.restored = append(c.restored, j)
	c.Absorb()
}

// resume gives up the restored jobs that the host has not set, and issues again what it never confirmed.
func (c *Cycle) resume() {
	if c.restored == nil {
		return
	}
	for _, j := range c.restored {
		if j.Presence == store.Restored {
			c.Store.RemoveJob(j.Name)
			c.Absorb()
		}
		for t := range j.Tasks() {
			if t.Phase == store.Running && !t.Confirmed {
				c.done.Bound = append(c.done.Bound, t)
			} else if t.Exit != nil && !t.Exit.Confirmed && !t.Exit.Unissued {
				c.done.Evicted = append(c.done.Evicted, t)
			}
		}
	}
	slices.SortFunc(c.done.Bound, byToken)
	slices.SortFunc(c.done.Evicted, func(a, b *store.Task) int { return cmp.Compare(a.Exit.Token, b.Exit.Token) })
	c.restored, c.plan.Reissues = nil, true
}
