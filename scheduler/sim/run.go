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
	onEnd      []func(*scheduler.Scheduler, time.Time) error
}

// OnDecision calls fn for each thing that happens to a task, in order.
func OnDecision(fn func(Decision)) Option {
	return func(w *watchers) { w.onDecision = append(w.onDecision, fn) }
}

// OnInstant calls fn once for each instant, when nothing more happens at it.
func OnInstant(fn func(Instant)) Option {
	return func(w *watchers) { w.onInstant = append(w.onInstant, fn) }
}

// OnEnd calls fn when the run is over, with its scheduler and the time on that
// one's clock, so that fn can ask questions. An error of fn's is the run's.
func OnEnd(fn func(s *scheduler.Scheduler, now time.Time) error) Option {
	return func(w *watchers) { w.onEnd = append(w.onEnd, fn) }
}

// Run replays a workload. It calls configure for the scheduler's options at the
// start and at each restart, so that must return new plugins every time. A nil
// configure means no options.
//
// The error matches [berth.ErrInvalid] for a bad workload, and [ErrUnsettled] for
// one that would go on for ever.
func Run(ctx context.Context, w *Workload, configure func() []scheduler.Option, opts ...Option) (*Result, error) {
	h, err := newHost(w, configure)
	if err != nil {
		return nil, err
	}
	for _, opt := range opts {
		opt(&h.watchers)
	}
	if err := h.boot(); err != nil {
		return nil, err
	}
	last := MaxTime
	if w.Until != nil {
		last = *w.Until
	}
	for h.next <= last && h.next != Never {
		h.now = h.next
		if err := h.round(ctx); err != nil {
			return nil, fmt.Errorf("at %v of simulated time: %w", h.now, err)
		}
		if h.next = h.nextInstant(); h.next != h.now {
			h.endInstant()
		}
	}
	if w.Until != nil {
		h.result.End = last
	} else if h.next != Never {
		h.warn("the run stops at the limit of 100 years of simulated time")
	}
	h.conclude()
	for _, fn := range h.onEnd {
		if err := fn(h.scheduler, Clock(max(h.now, h.result.End))); err != nil {
			return nil, err
		}
	}
	return h.result, nil
}

// round is one pass at an instant. A runtime or grace of zero makes another.
func (h *host) round(ctx context.Context) error {
	if err := h.endDueTasks(); err != nil {
		return err
	}
	if err := h.applyEvents(); err != nil {
		return err
	}
	if err := h.submitArrivals(); err != nil {
		return err
	}
	for {
		if err := ctx.Err(); err != nil {
			return err
		}
		acted, err := h.cycle()
		if err == nil {
			err = h.checkSettling()
		}
		if err != nil || !acted && h.wake != h.now {
			return err
		}
	}
}

func (h *host) nextInstant() time.Duration {
	next := h.wake
	consider := func(t time.Duration) {
		if next == Never || t < next {
			next = t
		}
	}
	if len(h.timers) > 0 {
		consider(h.timers[0].due)
	}
	if len(h.events) > 0 {
		consider(h.events[0].At)
	}
	if h.submitted < len(h.arrivals) {
		consider(h.workload.Jobs[h.arrivals[h.submitted]].At)
	}
	return next
}
