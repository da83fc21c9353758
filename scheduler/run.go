package scheduler

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/berth/berth"
)

// An Executor carries plans out for [Scheduler.Run]. Its functions are called
// outside the scheduler's lock, so they may call the scheduler. They should return
// soon after their context ends.
type Executor struct {
	// Store, unless nil, is given each plan that is not empty, in order, before
	// any of it is carried out. After an error it is given the same plan again,
	// with a backoff, and nothing new is planned meanwhile.
	Store func(context.Context, Plan) error
	// Bind starts a task. Run reports nil as [Bound], and an error as [BindFailed].
	Bind func(context.Context, Bind) error
	// Evict begins to stop a task. Run reports nil as [Leaving], and an error as
	// [EvictionFailed]. The host itself reports [Exited] and [Finished].
	Evict func(context.Context, Eviction) error
	// Schedule, unless nil, is called in place of [Scheduler.Schedule], which it
	// must call once, and whose plan it must return. With it a host can time
	// cycles, see empty plans, or keep a cycle from falling between two of its calls.
	Schedule func(now time.Time) Plan
	// Concurrency bounds the calls of Bind and Evict in flight. Zero means 16.
	// Calls for one task are made one at a time, in order.
	Concurrency int
}

// ErrRunning is returned by [Scheduler.Run] while another Run is in progress.
var ErrRunning = errors.New("the scheduler is already running")

// loop is the state of Run. What one Run leaves undone, the next one does.
type loop struct {
	running  bool
	poke     chan struct{}
	unstored *Plan
	errands  errands
}

func (l *loop) wake() {
	select {
	case l.poke <- struct{}{}:
	default:
	}
}

// Run schedules on the wall clock until ctx ends, and then returns its cause. It
// sleeps until a call changes something or a plan's next wake-up comes. When it
// returns, none of its goroutines is left, and calling it again goes on where it
// stopped. The host must not call Schedule meanwhile.
func (s *Scheduler) Run(ctx context.Context, exec Executor) error {
	if exec.Bind == nil || exec.Evict == nil || exec.Concurrency < 0 {
		return &berth.Fault{Place: "executor", Cause: "needs Bind, Evict, and a concurrency that is not negative"}
	}
	if !s.setRunning(true) {
		return ErrRunning
	}
	defer s.setRunning(false)
	if exec.Schedule == nil {
		exec.Schedule = s.Schedule
	}
	ctx, cancel := context.WithCancel(ctx)
	errands := &s.loop.errands
	errands.start(ctx, s, exec)
	defer errands.workers.Wait()
	defer cancel()

	for ctx.Err() == nil {
		if s.loop.unstored == nil {
			s.loop.unstored = new(exec.Schedule(time.Now()))
		}
		plan := *s.loop.unstored
		if !s.storePlan(ctx, exec, plan) {
			break
		}
		s.loop.unstored = nil
		errands.add(plan)
		sleep(ctx, plan.NextWake, s.loop.poke)
	}
	return fmt.Errorf("scheduler stopped: %w", context.Cause(ctx))
}

// setRunning reports whether it changed the flag.
func (s *Scheduler) setRunning(running bool) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	changed := s.loop.running != running
	s.loop.running = running
	if changed && running {
		s.loop.wake()
	}
	return changed
}

// storePlan reports whether the plan was stored before ctx ended.
func (s *Scheduler) storePlan(ctx context.Context, exec Executor, plan Plan) bool {
	if exec.Store == nil || plan.Empty() {
		return true
	}
	for wait := 50 * time.Millisecond; ctx.Err() == nil; wait = min(2*wait, 10*time.Second) {
		err := exec.Store(ctx, plan)
		if err == nil {
			return true
		}
		s.logFailure(ctx, "cannot store a plan", err)
		sleep(ctx, time.Now().Add(wait), nil)
	}
	return false
}

func (s *Scheduler) logFailure(ctx context.Context, what string, err error) {
	if s.logger != nil && ctx.Err() == nil {
		s.logger.WarnContext(ctx, what, "error", err)
	}
}

// sleep returns when ctx ends, at a poke, or at a time that is not zero.
func sleep(ctx context.Context, until time.Time, poke <-chan struct{}) {
	var alarm <-chan time.Time
	if !until.IsZero() {
		alarm = time.After(time.Until(until))
	}
	select {
	case <-ctx.Done():
	case <-poke:
	case <-alarm:
	}
}
