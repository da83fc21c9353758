package cycle

import (
	"slices"
	"time"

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

// WakeCode wakes the classes that the plugin whose hook is running has refused with a code.
func (c *Cycle) WakeCode(code string) {
	if p := c.Hooks.Running(); p != nil && !c.dry {
		c.parked.WakeCode(p, code)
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

// WakeKey wakes the classes that the plugin whose hook is running has refused with a key.
func (c *Cycle) WakeKey(key uint64) {
	if p := c.Hooks.Running(); p != nil && !c.dry {
		c.parked.WakeKey(p, key)
	}
}

// WakeKeyInTurn is WakeKey for a class at a time, until the next recheck. It reports whether any sleeps on the key.
func (c *Cycle) WakeKeyInTurn(key uint64) bool {
	p := c.Hooks.Running()
	return p == nil || c.dry || c.parked.WakeKeyInTurn(p, key)
}

// StateChanged notes that the plugin whose hook is running has something new to store.
func (c *Cycle) StateChanged() {
	if !c.dry {
		c.Store.Revision++
	}
}

// cacheVersions are what the plugins' cached answers rest on.
type cacheVersions struct {
	// cached is what the answers that are kept rest on, and decided what the parked classes and the claims do.
	cached, decided []uint64
}

// CheckCaches drops the cached answers that no longer hold, and has all that followed from them checked again.
func (c *Cycle) CheckCaches() {
	v := &c.versions
	if len(v.cached) != len(c.Hooks.CacheVersions) {
		v.cached = make([]uint64, len(c.Hooks.CacheVersions))
	}
	for i, h := range c.Hooks.CacheVersions {
		old := v.cached[i]
		c.call(h.Plugin, nil, func() { v.cached[i] = h.Call() })
		if v.cached[i] != old {
			c.Hooks.Epoch++
		}
	}
	if c.dry || slices.Equal(v.cached, v.decided) {
		return
	}
	v.decided = append(v.decided[:0], v.cached...)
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
