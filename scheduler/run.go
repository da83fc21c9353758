package scheduler

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// ErrRunning is returned by [Scheduler.Run] while another Run is in progress.
var ErrRunning = errors.New("the scheduler is already running")

// loop is the state of Run. What one Run leaves undone, the next one does.
type loop struct {
	running  bool
	poke     chan struct{}
	unstored *Plan
	errands  errands
	// storeFailure is the last error of Store, until that succeeds, and heldUp has the
	// jobs whose binds wait for it. Like running, they are under the scheduler's lock.
	storeFailure error
	heldUp       map[string]bool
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
	exec, err := exec.withDefaults(s)
	if err != nil {
		return err
	}
	if !s.setRunning(true) {
		return ErrRunning
	}
	defer s.setRunning(false)
	ctx, cancel := context.WithCancel(ctx)
	errands := &s.loop.errands
	errands.open(ctx, exec, func(call context.Context, e *errand) ending { return s.carryOut(ctx, call, exec, e) })
	defer errands.calls.Wait()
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
		errands.add(s.errandsOf(plan))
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
		call, cancel := context.WithTimeout(ctx, exec.Timeout)
		err := guarded(call, s, exec.Store, plan)
		cancel()
		if err != nil && ctx.Err() != nil {
			break
		}
		s.noteStoring(plan, err)
		if err == nil {
			return true
		}
		s.logFailure(ctx, "cannot store a plan", err)
		sleep(ctx, time.Now().Add(wait), nil)
	}
	return false
}

func (s *Scheduler) noteStoring(plan Plan, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.loop.storeFailure = err
	if err == nil {
		s.loop.heldUp = nil
		return
	}
	s.tally.Counter("store_failures_total").Add(1)
	if s.loop.heldUp == nil {
		s.loop.heldUp = map[string]bool{}
		for _, b := range plan.Binds {
			s.loop.heldUp[b.Job] = true
		}
	}
}

func (s *Scheduler) logFailure(ctx context.Context, what string, err error) {
	if s.logger != nil {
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
