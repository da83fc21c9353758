package schedtest

import (
	"github.com/berth/berth/cache"
	"github.com/berth/berth/scheduler"
)

// Coverage counts what histories reached. A check that never reaches a plugin's refusal proves little about it.
type Coverage struct {
	Histories, Cycles int
	// Binds and Claims count tasks, and Evictions those of each action.
	Binds, Claims int
	Evictions     map[scheduler.Action]int
	// Reasons counts the reasons of each code in the explanations of quiet
	// cycles, and Gated the explanations of gated jobs.
	Reasons map[string]int
	Gated   int
	// MostRunning is the largest number of tasks that ran when a cycle evicted.
	MostRunning int
	// Restarts counts crashes, and Repeats the binds and evictions that were issued again after one.
	Restarts, Repeats int
}

func (c *Coverage) count(cycle *Cycle) {
	if c.Cycles++; c.Reasons == nil {
		c.Evictions, c.Reasons = map[scheduler.Action]int{}, map[string]int{}
	}
	c.Binds += len(cycle.Binds)
	c.Claims += len(cycle.Plan.Nominations)
	c.Repeats += len(cycle.Plan.Binds) + len(cycle.Plan.Evictions) - len(cycle.Binds)
	for _, e := range cycle.Stops {
		c.Evictions[e.Action]++
		c.Repeats--
	}
	for _, d := range cycle.Displacements {
		c.Evictions[d.Action] += len(d.Victims)
		c.Repeats -= len(d.Victims)
		running := 0
		for _, t := range d.Before.Tasks {
			if t.Phase == cache.Running {
				running++
			}
		}
		c.MostRunning = max(c.MostRunning, running)
	}
	for _, e := range cycle.Explanations {
		if e.Gated {
			c.Gated++
		}
		for _, r := range e.Reasons {
			c.Reasons[r.Code]++
		}
	}
}
