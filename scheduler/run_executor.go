package scheduler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/berth/berth"
)

// The defaults of an [Executor].
const (
	DefaultConcurrency = 16
	DefaultCallTimeout = time.Minute
)

// An Executor carries plans out for [Scheduler.Run]. Its functions are called
// outside the scheduler's lock, so they may call the scheduler. They should return
// soon after their context ends. A panic in Store, Bind or Evict is that call's error.
type Executor struct {
	// Store, unless nil, is given each plan that is not empty, in order, before
	// any of it is carried out. After an error it is given the same plan again,
	// with a backoff, and nothing new is planned meanwhile.
	Store func(context.Context, Plan) error
	// Bind starts a task. Run reports nil as [Bound], and an error as [BindFailed].
	Bind func(context.Context, Bind) error
	// Evict begins to stop a task. Run reports nil as [Leaving], and an error as
	// [EvictionFailed]. The host itself reports [Exited] and [Finished], and Exited
	// also for a task that never started.
	Evict func(context.Context, Eviction) error
	// Schedule, unless nil, is called in place of [Scheduler.Schedule], which it
	// must call once, and whose plan it must return. With it a host can time
	// cycles, see empty plans, or keep a cycle from falling between two of its calls.
	Schedule func(now time.Time) Plan
	// Concurrency bounds the calls of Bind in flight, and apart from those the calls
	// of Evict. Zero means [DefaultConcurrency]. A backlog goes in the order of priority,
	// and calls for one task are made one at a time.
	Concurrency int
	// Timeout is the time to each call's deadline. Zero means [DefaultCallTimeout].
	// A call that goes on past it no longer counts toward Concurrency, and its
	// outcome is reported when it does return.
	Timeout time.Duration
}

// ErrPending may be returned by an [Executor]'s Bind that has begun some slow
// work. Run then reports nothing, and the host reports the outcome when it knows it.
var ErrPending = errors.New("the outcome will be reported later")

// withDefaults returns the executor with nothing left out but Store.
func (exec Executor) withDefaults(s *Scheduler) (Executor, error) {
	if exec.Bind == nil || exec.Evict == nil || exec.Concurrency < 0 || exec.Timeout < 0 {
		return exec, &berth.Fault{Place: "executor", Cause: "needs Bind, Evict, and a concurrency and a timeout that are not negative"}
	}
	if exec.Schedule == nil {
		exec.Schedule = s.Schedule
	}
	exec.Concurrency = cmp.Or(exec.Concurrency, DefaultConcurrency)
	exec.Timeout = cmp.Or(exec.Timeout, DefaultCallTimeout)
	return exec, nil
}

// guarded makes one call of an executor, and turns a panic into its error.
func guarded[T Plan | Bind | Eviction](ctx context.Context, s *Scheduler, call func(context.Context, T) error, what T) (err error) {
	defer func() {
		problem := recover()
		if problem == nil {
			return
		}
		err = fmt.Errorf("panic: %v", problem)
		if s.logger != nil {
			s.logger.ErrorContext(ctx, "the executor panicked", "panic", problem, "stack", string(debug.Stack()))
		}
	}()
	return call(ctx, what)
}

// errandsOf returns the calls that a plan asks for. An eviction is as urgent as the job that it makes room for.
func (s *Scheduler) errandsOf(plan Plan) []*errand {
	s.mu.Lock()
	defer s.mu.Unlock()
	priority := func(job string) int {
		if j := s.store.Job(job); j != nil {
			return j.Priority
		}
		return 0
	}
	list := make([]*errand, 0, len(plan.Binds)+len(plan.Evictions))
	for _, b := range plan.Binds {
		list = append(list, &errand{bind: b, priority: priority(b.Job)})
	}
	for _, e := range plan.Evictions {
		list = append(list, &errand{eviction: &e, priority: priority(cmp.Or(e.For, e.Job))})
	}
	return list
}

// carryOut makes an errand's call, and reports on it. run is the context of the whole Run.
func (s *Scheduler) carryOut(run, ctx context.Context, exec Executor, e *errand) ending {
	if !s.stillCurrent(e) {
		return settled
	}
	var err error
	report, failed := e.report(Bound), BindFailed
	if e.eviction == nil {
		err = guarded(ctx, s, exec.Bind, e.bind)
	} else {
		report, failed = e.report(Leaving), EvictionFailed
		err = guarded(ctx, s, exec.Evict, *e.eviction)
	}
	end := settled
	switch {
	case e.eviction == nil && errors.Is(err, ErrPending):
		return settled
	case err != nil && (run.Err() != nil || errors.Is(context.Cause(ctx), errOvertaken)):
		return interrupted
	case err != nil:
		end, report.Outcome, report.Message = refused, failed, err.Error()
		s.logFailure(ctx, fmt.Sprintf("%s: task %q of job %q", failed, report.Task, report.Job), err)
	}
	// The report has a token and an outcome, so it cannot be refused.
	_ = s.Report(report)
	return end
}

// stillCurrent reports whether the attempt is still open. One that has ended while
// its errand waited must not touch the task's next attempt. Nor is a task started
// that its job no longer has: its eviction follows.
func (s *Scheduler) stillCurrent(e *errand) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := e.report(0)
	j := s.store.Job(r.Job)
	if j == nil {
		return false
	}
	t := j.Task(r.Task)
	return t != nil && t.Phase.Holds() && t.Token <= uint64(r.Attempt) && (e.eviction != nil || !t.Surplus)
}
