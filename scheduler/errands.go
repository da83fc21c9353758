package scheduler

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/berth/berth/internal/store"
)

// An errand is one bind, or one eviction if Action is set.
type errand Eviction

type taskKey struct{ job, task string }

// errands hands binds and evictions to a bounded number of workers. A task is in
// ready, or with a worker, at most once. Its later errands wait in behind.
type errands struct {
	mu      sync.Mutex
	ready   []errand
	behind  map[taskKey][]errand
	idle    int
	work    func()
	workers sync.WaitGroup
}

func (q *errands) start(ctx context.Context, s *Scheduler, exec Executor) {
	if q.behind == nil {
		q.behind = map[taskKey][]errand{}
	}
	q.idle = cmp.Or(exec.Concurrency, 16)
	q.work = func() {
		for e, ok := q.take(ctx); ok; e, ok = q.take(ctx) {
			q.finish(e, s.carryOut(ctx, exec, e))
		}
	}
	q.add(Plan{})
}

func (q *errands) add(plan Plan) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, e := range plan.Evictions {
		q.push(errand(e))
	}
	for _, b := range plan.Binds {
		q.push(errand{Job: b.Job, Task: b.Task, Node: b.Node, Attempt: b.Attempt})
	}
	for range min(q.idle, len(q.ready)) {
		q.idle--
		q.workers.Go(q.work)
	}
}

func (q *errands) push(e errand) {
	key := taskKey{e.Job, e.Task}
	if later, busy := q.behind[key]; busy {
		q.behind[key] = append(later, e)
		return
	}
	q.behind[key], q.ready = nil, append(q.ready, e)
}

// take returns the next errand, or false if the worker is to end.
func (q *errands) take(ctx context.Context) (e errand, ok bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.ready) == 0 || ctx.Err() != nil {
		q.idle++
		return e, false
	}
	e, q.ready = q.ready[0], q.ready[1:]
	return e, true
}

func (q *errands) finish(e errand, done bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	key := taskKey{e.Job, e.Task}
	switch later := q.behind[key]; {
	case !done:
		q.ready = slices.Insert(q.ready, 0, e)
	case len(later) > 0:
		q.ready, q.behind[key] = append(q.ready, later[0]), later[1:]
	default:
		delete(q.behind, key)
	}
}

// carryOut does an errand and reports on it. It returns false if the end of ctx left the outcome unknown.
func (s *Scheduler) carryOut(ctx context.Context, exec Executor, e errand) bool {
	if !s.stillCurrent(e) {
		return true
	}
	var err error
	outcome, failed := Leaving, EvictionFailed
	if e.Action == "" {
		outcome, failed = Bound, BindFailed
		err = exec.Bind(ctx, Bind{Job: e.Job, Task: e.Task, Node: e.Node, Attempt: e.Attempt})
	} else {
		err = exec.Evict(ctx, Eviction(e))
	}
	if err != nil {
		if ctx.Err() != nil {
			return false
		}
		outcome = failed
		s.logFailure(ctx, fmt.Sprintf("%s: task %q of job %q", failed, e.Task, e.Job), err)
	}
	// The report has a token and an outcome, so it cannot be refused.
	_ = s.Report(Eviction(e).Report(outcome))
	return true
}

// stillCurrent reports whether the attempt is still open. One that has ended while
// its errand waited must not touch the task's next attempt. A bind of a task that
// its job no longer has is not made, and the task counts as exited.
func (s *Scheduler) stillCurrent(e errand) (current bool) {
	s.remove(func() {
		j := s.store.Job(e.Job)
		if j == nil {
			return
		}
		t := j.Task(e.Task)
		current = t != nil && t.Phase.Holds() && t.Token <= uint64(e.Attempt)
		if current && e.Action == "" && t.Retired {
			current = false
			s.store.Report(e.Job, e.Task, uint64(e.Attempt), store.HasExited)
		}
	})
	return current
}
