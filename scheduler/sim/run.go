// Package sim is a simulated host. It runs the real scheduler on a [Workload] in
// simulated time, and carries every plan out at once and without failure.
//
// At each instant tasks finish or exit, then events apply, then jobs arrive, and
// then the scheduler runs until its plan is empty. The next instant is the next
// such happening or the scheduler's next wake-up: there is no polling. An evicted
// task exits after its grace, waits again, and later runs from its beginning.
//
// The packages below this one read workloads from files.
package sim

import (
	"context"
	"fmt"
	"time"

	"github.com/berth/berth/scheduler"
)

// An Option lets a caller watch a run. Each may be given several times.
type Option func(*watchers)

type watchers struct {
	onDecision []func(Decision)
	onInstant  []func(Instant)
}

// OnDecision calls fn for each thing that happens to a task, in order.
func OnDecision(fn func(Decision)) Option {
	return func(w *watchers) { w.onDecision = append(w.onDecision, fn) }
}

// OnInstant calls fn once for each instant, when nothing more happens at it.
func OnInstant(fn func(Instant)) Option {
	return func(w *watchers) { w.onInstant = append(w.onInstant, fn) }
}

// Run replays a workload. It calls configure for the scheduler's options at the
// start and at each restart, so that must return new plugins every time. A nil
// configure means no options.
//
// The error matches [berth.ErrInvalid] for a bad workload, and [ErrUnsettled] for
// one that would go on for ever.
func Run(ctx context.Context, w *Workload, configure func() []scheduler.Option, opts ...Option) (*Result, error) {
	s, err := newSimulation(w, configure)
	if err != nil {
		return nil, err
	}
	for _, opt := range opts {
		opt(&s.watchers)
	}
	if err := s.boot(); err != nil {
		return nil, err
	}
	last := MaxTime
	if w.Until != nil {
		last = *w.Until
	}
	for s.next <= last && s.next != Never {
		s.now = s.next
		if err := s.round(ctx); err != nil {
			return nil, fmt.Errorf("at %v of simulated time: %w", s.now, err)
		}
		if s.next = s.nextInstant(); s.next != s.now {
			s.endInstant()
		}
	}
	if w.Until != nil {
		s.result.End = last
	} else if s.next != Never {
		s.warn("the run stops at the limit of 100 years of simulated time")
	}
	s.conclude()
	return s.result, nil
}

// round is one pass at an instant. A runtime or grace of zero makes another.
func (s *simulation) round(ctx context.Context) error {
	if err := s.endDueTasks(); err != nil {
		return err
	}
	if err := s.applyEvents(); err != nil {
		return err
	}
	if err := s.submitArrivals(); err != nil {
		return err
	}
	for {
		if err := ctx.Err(); err != nil {
			return err
		}
		acted, err := s.cycle()
		if err == nil {
			err = s.checkSettling()
		}
		if err != nil || !acted && s.wake != s.now {
			return err
		}
	}
}

func (s *simulation) nextInstant() time.Duration {
	next := s.wake
	consider := func(t time.Duration) {
		if next == Never || t < next {
			next = t
		}
	}
	if len(s.timers) > 0 {
		consider(s.timers[0].Notes.due)
	}
	if len(s.events) > 0 {
		consider(s.events[0].At)
	}
	if s.submitted < len(s.arrivals) {
		consider(s.workload.Jobs[s.arrivals[s.submitted]].At)
	}
	return next
}
