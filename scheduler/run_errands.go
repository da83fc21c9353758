package scheduler

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/berth/berth/internal/heap"
)

// An errand is one call of an executor: an eviction if that is set, and else a bind.
type errand struct {
	bind     Bind
	eviction *Eviction
	priority int
	// slot is the errand's position in its lane, while it waits there.
	slot int
	// cancel is set while the call is in flight.
	cancel context.CancelCauseFunc
	// overtaken is an eviction's bind that was not made. It is made after all if the eviction fails.
	overtaken *errand
}

// report returns the report of an outcome of the errand.
func (e *errand) report(outcome Outcome) Report {
	if e.eviction != nil {
		return e.eviction.Report(outcome)
	}
	return e.bind.Report(outcome)
}

type taskKey struct{ job, task string }

func (e *errand) task() taskKey {
	r := e.report(0)
	return taskKey{r.Job, r.Task}
}

// A lane holds the errands of one kind that may start, and counts the calls that it may still make.
type lane struct {
	ready []*errand
	free  int
}

// urgency puts higher priorities first, and then earlier decisions.
var urgency = heap.Order[*errand]{
	Less: func(a, b *errand) bool {
		return cmp.Or(cmp.Compare(b.priority, a.priority), cmp.Compare(a.report(0).Attempt, b.report(0).Attempt)) < 0
	},
	Moved: func(e *errand, slot int) { e.slot = slot },
}

// An ending is what became of an errand's call.
type ending uint8

const (
	// settled is a call that succeeded, or was no longer needed.
	settled ending = iota
	refused
	// interrupted is a call that was cancelled, so that its outcome is not known.
	interrupted
)

// errOvertaken cancels the bind of a task that is now being evicted.
var errOvertaken = errors.New("the task is being evicted")

// errands makes a bounded number of calls at a time. Binds and evictions have a
// lane each, so that neither waits for the other.
type errands struct {
	mu               sync.Mutex
	binds, evictions lane
	// byTask has each task's errands in order. The first is in its lane or in flight.
	byTask map[taskKey][]*errand
	calls  sync.WaitGroup

	// These belong to the present Run.
	ctx      context.Context
	timeout  time.Duration
	carryOut func(context.Context, *errand) ending
}

// open takes up what an earlier Run left undone.
func (q *errands) open(ctx context.Context, exec Executor, carryOut func(context.Context, *errand) ending) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.byTask == nil {
		q.byTask = map[taskKey][]*errand{}
	}
	q.ctx, q.timeout, q.carryOut = ctx, exec.Timeout, carryOut
	q.binds.free, q.evictions.free = exec.Concurrency, exec.Concurrency
	q.dispatch()
}

func (q *errands) add(list []*errand) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, e := range list {
		q.push(e)
	}
	q.dispatch()
}

func (q *errands) laneOf(e *errand) *lane {
	if e.eviction != nil {
		return &q.evictions
	}
	return &q.binds
}

// push puts an errand last for its task. An eviction does not wait for the bind whose
// run it stops: it cancels one that is in flight, and takes the place of any other.
func (q *errands) push(e *errand) {
	list := q.byTask[e.task()]
	if last := len(list) - 1; last >= 0 && e.stops(list[last]) {
		if bind := list[last]; bind.cancel != nil {
			bind.cancel(errOvertaken)
		} else {
			if last == 0 {
				urgency.Remove(&q.binds.ready, bind.slot)
			}
			e.overtaken, list = bind, list[:last]
		}
	}
	q.byTask[e.task()] = append(list, e)
	if len(list) == 0 {
		urgency.Push(&q.laneOf(e).ready, e)
	}
}

// stops reports whether e is the eviction of the run that other is to start.
func (e *errand) stops(other *errand) bool {
	return e.eviction != nil && other.eviction == nil && e.eviction.Bind == other.bind.Attempt
}

// dispatch starts every call for which there is room.
func (q *errands) dispatch() {
	for _, l := range []*lane{&q.evictions, &q.binds} {
		for l.free > 0 && len(l.ready) > 0 && q.ctx.Err() == nil {
			l.free--
			q.start(urgency.Remove(&l.ready, 0))
		}
	}
}

// start makes a call. It gives up its room in the lane when it returns or its time
// is up, so that even a call that ignores its deadline holds up only its own task.
func (q *errands) start(e *errand) {
	turn, endTurn := context.WithTimeout(q.ctx, q.timeout)
	ctx, cancel := context.WithCancelCause(turn)
	e.cancel = cancel
	q.calls.Add(1)
	context.AfterFunc(turn, func() {
		defer q.calls.Done()
		q.mu.Lock()
		defer q.mu.Unlock()
		q.laneOf(e).free++
		q.dispatch()
	})
	carryOut := q.carryOut
	q.calls.Go(func() {
		defer endTurn()
		defer cancel(nil)
		q.finish(e, carryOut(ctx, e))
	})
}

// finish lets the task's next errand into its lane.
func (q *errands) finish(e *errand, end ending) {
	q.mu.Lock()
	defer q.mu.Unlock()
	e.cancel = nil
	list := q.byTask[e.task()][1:]
	switch {
	case end == interrupted && len(list) > 0 && list[0].stops(e):
		list[0].overtaken = e
	case end == interrupted:
		list = slices.Insert(list, 0, e)
	case end == refused && e.overtaken != nil && len(list) > 0 && list[0].stops(e.overtaken):
		list[0].overtaken = e.overtaken
	case end == refused && e.overtaken != nil:
		list = slices.Insert(list, 0, e.overtaken)
	}
	if len(list) == 0 {
		delete(q.byTask, e.task())
		return
	}
	q.byTask[e.task()] = list
	urgency.Push(&q.laneOf(list[0]).ready, list[0])
	q.dispatch()
}
