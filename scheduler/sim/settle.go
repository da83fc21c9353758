package sim

import (
	"errors"
	"fmt"
	"slices"
)

// ErrUnsettled matches the error for a run that makes no progress and would not
// end, such as one with time slicing and no end time.
var ErrUnsettled = errors.New("the run does not settle")

// Limits on what may happen while no job arrives, no event applies and no task finishes.
const (
	// maxIdleSetbacks is for one job, when nothing is to come that could end them.
	maxIdleSetbacks = 1000
	// maxIdleSteps is for cycles and evictions together, whatever is to come. Each
	// live task adds stepsPerTask to it.
	maxIdleSteps = 1_000_000
	stepsPerTask = 8
)

// churn counts what has happened since the last progress.
type churn struct {
	steps int
	// setbacks counts, for each job, the plans that evicted it and the instants at which it failed.
	setbacks map[int32]int
	// suspect is a job that has just reached a multiple of maxIdleSetbacks.
	suspect *int32
}

func (c *churn) setBack(job int32) {
	if c.setbacks == nil {
		c.setbacks = map[int32]int{}
	}
	if c.setbacks[job]++; c.setbacks[job]%maxIdleSetbacks == 0 {
		c.suspect = new(job)
	}
}

func (s *simulation) progress() {
	s.churn, s.result.End = churn{}, s.now
}

func (s *simulation) checkSettling() error {
	c := &s.churn
	if c.steps > maxIdleSteps+stepsPerTask*s.liveTasks {
		return fmt.Errorf(`%w: there have been %d cycles and evictions since a job arrived or a task finished; set an earlier "until"`, ErrUnsettled, c.steps)
	}
	if c.suspect != nil && !s.reliefIsComing() {
		return fmt.Errorf(`%w: job %q has been evicted or has failed %d times since a job arrived or a task finished; jobs that take turns or fail for ever need an "until"`,
			ErrUnsettled, s.workload.Jobs[*c.suspect].Name, c.setbacks[*c.suspect])
	}
	c.suspect = nil
	return nil
}

// reliefIsComing reports whether something is due that could end the setbacks.
func (s *simulation) reliefIsComing() bool {
	return s.workload.Until != nil || len(s.events) > 0 || s.submitted < len(s.arrivals) ||
		slices.ContainsFunc(s.timers, func(t *task) bool { return s.churn.setbacks[t.Notes.job] == 0 })
}
