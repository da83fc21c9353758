package sim

import "github.com/berth/berth/scheduler"

// Scheduler returns the run's scheduler, to ask questions of. A call that changes it spoils the run.
func (i Instant) Scheduler() *scheduler.Scheduler { return i.run.scheduler.Scheduler }
