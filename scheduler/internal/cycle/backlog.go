package cycle

import (
	"slices"
	"time"

	"github.com/berth/berth/cache"
	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/queue"
	"github.com/berth/berth/scheduler/internal/hook"
	"github.com/berth/berth/scheduler/internal/wake"
)

// backlog keeps the queue in step with the store. Invariant: a job leaves the
// queue as soon as it changes, and comes back when it is settled.
type backlog struct {
	*shared
	queue   *queue.Queue[*store.Job, classKey]
	parked  *wake.Index
	waiting waitingJobs

	unsettled []*store.Job
	// grown is a job of which the last commit bound one extra.
	grown *store.Job
}

// A classKey is what jobs must share for one refusal to hold for all. The zero key is a class of one.
type classKey struct {
	shape       *store.Shape
	quota       *store.Quota
	missing     int
	priority    int
	hooks       hook.Mask
	preemptible bool
}

func (b *backlog) init(s *shared, parked *wake.Index) {
	b.shared, b.parked = s, parked
	b.queue = queue.New[*store.Job, classKey](b.compare)
}

// classOf returns a job's class in the queue. Without shortcuts each job has its own.
func (s *shared) classOf(j *store.Job) classKey {
	if s.config.Exhaustive {
		return classKey{}
	}
	return s.likenessOf(j)
}

func (s *shared) likenessOf(j *store.Job) classKey {
	if j.Presence != store.Set || j.Placed()+len(j.Claims) > 0 || j.Missing() <= 0 {
		return classKey{}
	}
	shape := j.Groups[0].Shape
	if slices.ContainsFunc(j.Groups[1:], func(g *store.Group) bool { return g.Shape != shape }) {
		return classKey{}
	}
	key := classKey{shape: shape, quota: j.Quota, missing: j.Missing(), priority: j.Priority, preemptible: j.Preemptible}
	// A condition that fails will do so again in the job's own turn.
	if len(s.Hooks.Conditions) > 0 && s.Hooks.Guard(func() { key.hooks = s.Hooks.Met(j) }) != nil {
		return classKey{}
	}
	return key
}

func (b *backlog) compare(x, y *store.Job) int {
	if len(b.Hooks.JobOrders) == 0 || x.Priority != y.Priority {
		return store.CompareJobs(x, y)
	}
	return b.askOrder(x, y)
}

func (b *backlog) askOrder(x, y *store.Job) (order int) {
	for _, h := range b.Hooks.JobOrders {
		// A failure cannot be pinned on one of the two, so it counts as no opinion.
		b.call(h.Plugin, nil, func() { order = h.Call(cache.Job(store.RefTo(x)), cache.Job(store.RefTo(y))) })
		if order != 0 {
			return order
		}
	}
	return store.CompareJobs(x, y)
}

// track takes the job of an event out of the queue, until it is settled.
func (b *backlog) track(e *store.Event) {
	j := e.Job
	if e.Cause != store.CauseConfirmed && !j.Book.Unsettled {
		j.Book.Unsettled = true
		b.unsettled = append(b.unsettled, j)
	}
	if e.Kind != store.Noted {
		b.remove(j)
	}
}

// takeIfTimeless takes a job that has just been added off the unsettled list, if it has
// no use for the time of a cycle. Queueing those at once keeps a flood of them out of the next one.
func (b *backlog) takeIfTimeless(j *store.Job) bool {
	last := len(b.unsettled) - 1
	if b.unsettled[last] != j || j.QueuedAt.IsZero() || j.Backoff != nil || j.Placed() > 0 {
		return false
	}
	b.unsettled = slices.Delete(b.unsettled, last, last+1)
	return true
}

func (b *backlog) settle(j *store.Job) {
	j.Book.Unsettled = false
	b.setWaiting(j, j.Ready() && j.Missing() > 0)
	if j.Book.Ticket == 0 || j.Backoff.Holds(b.Store.Now) {
		b.file(j)
	}
}

// file puts a job where it belongs in the queue, if anywhere.
func (b *backlog) file(j *store.Job) {
	b.remove(j)
	switch {
	case !j.Ready():
	case j.Backoff.Holds(b.Store.Now):
		b.queue.Park(b.add(j, classKey{}), queue.BackingOff, j.Backoff.Until, nil)
	default:
		b.add(j, b.classOf(j))
	}
}

func (b *backlog) add(j *store.Job, key classKey) queue.Ticket {
	ticket := b.queue.Add(j, j.Quota.Name, key)
	j.Book.Ticket = int32(ticket)
	return ticket
}

func (b *backlog) remove(j *store.Job) {
	if j.Book.Ticket != 0 {
		b.queue.Remove(queue.Ticket(j.Book.Ticket))
		j.Book.Ticket = 0
	}
}

// park puts a refused job's class to sleep, or the job alone if the refusal was its own.
func (b *backlog) park(j *store.Job, deps wake.Deps) {
	if deps.Personal {
		b.remove(j)
		b.add(j, classKey{})
	}
	if b.config.Exhaustive {
		deps = deps.Coarsest()
	}
	wake.Park(b.parked, b.queue, queue.Ticket(j.Book.Ticket), &deps)
}

func (b *backlog) next() (*store.Job, bool) { return b.queue.Next() }

// yield reports whether a job that can act must let other lanes go first.
func (b *backlog) yield(j *store.Job, rank func() []int) bool {
	return b.queue.Yield(queue.Ticket(j.Book.Ticket), rank)
}

func (b *backlog) reopen()                 { b.queue.Reopen() }
func (b *backlog) wakeDue()                { b.queue.WakeDue(b.Store.Now) }
func (b *backlog) nextDeadline() time.Time { return b.queue.NextDeadline() }
func (b *backlog) anyParked() bool         { return b.queue.Len(queue.Parked)+b.queue.Len(queue.Gated) > 0 }

// Queued counts the jobs in one state of the queue. One that no cycle has seen yet is active.
func (c *Cycle) Queued(state queue.State) int {
	n := c.backlog.queue.Len(state)
	for _, j := range c.backlog.unsettled {
		if state == queue.Active && j.Book.Ticket == 0 && j.Ready() {
			n++
		}
	}
	return n
}
