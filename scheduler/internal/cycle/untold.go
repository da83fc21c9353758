package cycle

import (
	"errors"
	"time"

	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/hook"
)

// untold keeps the host's changes for the event hooks, until the next cycle gives them a time.
type untold struct {
	events []store.Event
	// listeners are by position in [hook.Set.Listeners].
	listeners []listener
	// early says that a hook is being told before that cycle.
	early bool
}

type listener struct {
	// heard counts the events that it has been told already.
	heard int
	// needsTime says that it has asked for the time of an event, and so is never told early.
	needsTime bool
}

var errNoTimeYet = errors.New("the event has no time yet")

// Now returns the time of the cycle. An event hook that is being told early is stopped instead, and told again later.
func (c *Cycle) Now() time.Time {
	if c.untold.early {
		hook.Abort(errNoTimeYet)
	}
	return c.Store.Now
}

// TellLate tells the event hooks of the host's calls since the last cycle, whose time is now known.
func (c *Cycle) TellLate() {
	u := &c.untold
	if len(u.events) == 0 {
		return
	}
	c.tellUntold()
	for i := range u.events {
		c.parked.HearLate(&u.events[i])
	}
	for i := range u.listeners {
		u.listeners[i].heard = 0
	}
	u.events = store.Reuse(u.events)
}

// TellEarly tells those that have no use for the time, so that a question between two cycles finds them up to date.
func (c *Cycle) TellEarly() {
	if len(c.untold.events) > 0 {
		c.untold.early = true
		c.tellUntold()
		c.untold.early = false
	}
}

func (c *Cycle) tellUntold() {
	u := &c.untold
	u.listeners = append(u.listeners, make([]listener, len(c.Hooks.Listeners)-len(u.listeners))...)
	for i, h := range c.Hooks.Listeners {
		l := &u.listeners[i]
		for l.heard < len(u.events) && (!u.early || !l.needsTime) {
			e := &u.events[l.heard]
			c.Store.Revision++
			failure := c.Hooks.Call(h.Plugin, func() { h.Call(e) })
			if failure != nil && errors.Is(failure.Err, errNoTimeYet) {
				l.needsTime = true
				continue
			}
			if failure != nil {
				c.failed(e.Job, failure)
			}
			l.heard++
		}
	}
}
