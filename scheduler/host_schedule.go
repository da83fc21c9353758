package scheduler

import (
	"time"

	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/internal/timeline"
)

// Schedule runs one cycle at the given time, and returns what the host must do.
// It reads no clock, does no I/O and starts nothing that outlives it.
//
// Time may step back. Whatever was reported since the last cycle is taken to have
// happened now. A time outside the years 1 to 9000 is taken as the nearest one inside.
func (s *Scheduler) Schedule(now time.Time) Plan {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cycle.DefaultWorkLimit(0)
	if s.loop.running {
		s.cycle.DefaultWorkLimit(runWorkLimit)
	}
	s.cycle.Begin(storable(now))
	s.parseAgain()
	done := s.cycle.Run()
	plan := Plan{
		Binds:        convert(done.Bound, bindOf),
		Evictions:    convert(done.Evicted, evictionOf),
		Nominations:  convert(done.Nominated, func(t *store.Task) Nomination { return Nomination{t.Job.Name, t.ID, t.Node.Name} }),
		PluginStates: s.appendNodeState(s.saveStates()),
	}
	plan.NextWake = timeline.Earliest(done.NextWake, s.saveAgainAt)
	plan.Statuses, plan.Removed = s.statuses(done.Changed)
	if s.strayParts != nil {
		plan.Removed, s.strayParts = withoutKept(append(plan.Removed, s.strayParts...), plan.Statuses), nil
	}
	if len(plan.Statuses)+len(plan.Removed)+len(plan.PluginStates) > 0 {
		s.store.Seq++
	}
	plan.Seq, plan.Warnings, s.warnings = s.store.Seq, s.warnings, nil
	s.cycle.End()
	if s.logger != nil && !plan.Empty() {
		s.logger.Debug("cycle", "seq", plan.Seq, "binds", len(plan.Binds), "evictions", len(plan.Evictions), "nominations", len(plan.Nominations))
	}
	return plan
}

// runWorkLimit keeps a cycle under [Scheduler.Run] to some tens of milliseconds.
const runWorkLimit = 4096

// storable keeps a time clear of the zero Time, which stands for none, and every
// deadline that follows from it inside the years that JSON can hold.
func storable(now time.Time) time.Time {
	const lastSecond = 221_845_392_000
	if first := (time.Time{}).Add(1); now.Before(first) {
		return first
	}
	if now.Unix() > lastSecond {
		return time.Unix(lastSecond, 0).UTC()
	}
	return now.UTC()
}
