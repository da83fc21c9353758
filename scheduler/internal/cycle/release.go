package cycle

import (
	"maps"
	"slices"
	"time"

	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/internal/timeline"
	"github.com/berth/berth/scheduler/internal/evict"
)

// shortGangs keeps the time of the gangs that run below their minimum.
type shortGangs struct {
	*shared
	// timeouts are when a gang has been short for too long, and expired has those that have.
	timeouts timeline.Timeline[*store.Job]
	expired  map[*store.Job]bool
	// retryAt is when to try again to release those.
	retryAt time.Time
	// changed says that something has since the last try.
	changed bool
}

func (g *shortGangs) end(j *store.Job) time.Time { return j.ShortSince.Add(g.config.ClaimTimeout) }

func (g *shortGangs) settle(j *store.Job) {
	switch {
	case j.ShortSince.IsZero() || j.Missing() <= 0:
		g.timeouts.Clear(j)
		if len(g.expired) > 0 {
			delete(g.expired, j)
		}
	case !g.expired[j]:
		g.timeouts.Set(j, g.end(j))
	}
}

func (g *shortGangs) expire() {
	for j := range g.timeouts.Due(g.Store.Now) {
		g.expired[j], g.retryAt = true, g.Store.Now
	}
}

func (g *shortGangs) nextDeadline() time.Time { return timeline.Earliest(g.timeouts.Next(), g.retryAt) }

// releaseAll tries to release each gang whose time is up, if anything could have changed.
func (c *Cycle) releaseAll() {
	c.expireJobs()
	g := &c.short
	due := !g.retryAt.IsZero() && !g.retryAt.After(c.Store.Now)
	if len(g.expired) == 0 {
		g.retryAt = time.Time{}
	} else if due || g.changed || c.config.Exhaustive {
		g.retryAt, g.changed = time.Time{}, false
		for _, j := range slices.SortedFunc(maps.Keys(g.expired), store.CompareJobs) {
			g.retryAt = timeline.Earliest(g.retryAt, c.release(j))
		}
	}
}

// release evicts what is left of a gang that has stayed below its minimum. If a
// filter does not let it, it returns when time alone might change that.
func (c *Cycle) release(j *store.Job) (retryAt time.Time) {
	if c.Store.Now.Before(c.short.end(j)) {
		// The clock has stepped back.
		delete(c.short.expired, j)
		c.short.settle(j)
		return time.Time{}
	}
	// A claim will make it whole, unless it only holds the room of a bind that has failed again.
	if !j.Preemptible || len(j.Claims) > 0 && !j.Backoff.Holds(c.Store.Now) {
		return time.Time{}
	}
	tasks := runningTasks(j)
	consent := c.consentTo(tasks, evict.Release)
	if !consent.given {
		return consent.retryAt
	}
	c.Store.DropClaims(j, store.CauseTimeout)
	c.evictAll(victimsOf(tasks, evict.Release), nil)
	c.settle()
	return time.Time{}
}
