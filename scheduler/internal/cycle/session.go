package cycle

import (
	"time"

	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/internal/timeline"
	"github.com/berth/berth/scheduler/internal/hook"
	"github.com/berth/berth/scheduler/internal/solve"
	"github.com/berth/berth/scheduler/internal/wake"
)

// alarms are the plugins' own wake-ups.
type alarms struct {
	timeline.Timeline[*hook.Plugin]
	// lost says that a plugin has asked for one in a dry run.
	lost bool
}

// WakeAt sets an alarm for the plugin whose hook is running, unless it has an earlier one.
func (c *Cycle) WakeAt(at time.Time) {
	p := c.Hooks.Running()
	if p == nil || !at.After(c.Store.Now) {
		return
	}
	switch old := c.alarms.At(p); {
	case !old.IsZero() && !at.Before(old):
	case c.dry:
		c.alarms.lost = true
	default:
		c.alarms.Set(p, at)
	}
}

// WakeIf wakes the classes that the plugin whose hook is running has refused, of those that pass a test.
func (c *Cycle) WakeIf(concerns func(*store.Job, *hook.Refusal) bool) {
	if p := c.Hooks.Running(); p != nil && !c.dry {
		c.parked.WakeRefusedIf(p, concerns)
	}
}

// WhatIf answers the running hook's question. A deadline that the answer met becomes an alarm of its plugin.
func (c *Cycle) WhatIf(q solve.Question) solve.Answer {
	answer := c.solver.WhatIf(q)
	c.WakeAt(answer.Until)
	return answer
}

// NoteAllowance notes when time may turn an allowance into a refusal.
func (c *Cycle) NoteAllowance(end time.Time) {
	if !c.dry && end.After(c.Store.Now) {
		c.allowanceEnds.Set(end.UnixNano(), end)
	}
}

// DropCaches drops what cached hooks have answered, and has all that followed from it checked again.
func (c *Cycle) DropCaches() {
	c.Hooks.Epoch++
	c.Store.Revision++
	if len(c.Hooks.CachedFilters) > 0 {
		c.checkAllAgain()
		return
	}
	// A score can only matter to a job whose tasks it steered.
	c.parked.Wake(wake.AnyNode)
	c.parked.Wake(wake.Anything)
}

func (c *Cycle) checkAllAgain() {
	c.parked.WakeAll()
	c.claims.stale, c.disturbed = true, true
}
