package script

import (
	"fmt"

	"github.com/berth/berth/scheduler"
)

func (h *Host) drain(d Drain) error {
	h.churn = &churn{begun: map[*run]bool{}, evictions: map[TaskName]int{}}
	defer func() { h.churn = nil }()
	end := h.now.Add(d.For)
	exit := Report{Outcome: scheduler.Exited, Stopping: true, All: !d.Slow, Pick: d.Pick}
	for range maxDrainRounds {
		if err := h.cycle(Cycle{}); err != nil {
			return err
		}
		if r := h.churn.restless; r != nil && d.For == 0 {
			return fmt.Errorf("%w: task %q of job %q was evicted %d times", ErrRestless, r.Task, r.Job, maxEvictions)
		}
		switch {
		case len(h.choose(exit)) > 0:
			h.now = h.now.Add(d.Grace)
			if err := h.happen(exit); err != nil {
				return err
			}
		case !h.wake.After(h.now), d.For != 0 && h.wake.After(end):
			return nil
		default:
			h.now = h.wake
		}
	}
	return nil
}

// churn counts the runs that are both begun and evicted during one drain.
type churn struct {
	begun     map[*run]bool
	evictions map[TaskName]int
	// restless is a run of the first task to reach maxEvictions.
	restless *run
}

func (c *churn) count(evicted, bound []*run) {
	for _, r := range bound {
		if r != nil {
			c.begun[r] = true
		}
	}
	for _, r := range evicted {
		if !c.begun[r] {
			continue
		}
		delete(c.begun, r)
		name := TaskName{r.Job, r.Task}
		c.evictions[name]++
		if c.evictions[name] == maxEvictions && c.restless == nil {
			c.restless = r
		}
	}
}
