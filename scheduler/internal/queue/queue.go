// Package queue decides who is tried next.
//
// Waiting jobs that would all get the same answer form a class, and only a class's
// first job is ever tried, so a refusal or a wake-up costs the same for one job as
// for a hundred thousand. Classes belong to lanes, and a lane can be held back to
// let the others go first.
package queue

import (
	"slices"
	"time"

	"github.com/berth/berth/internal/heap"
	"github.com/berth/berth/internal/timeline"
)

// State is where a waiting job is.
type State uint8

const (
	// Active is to be tried.
	Active State = iota
	// Parked was refused, and sleeps until a relevant event or its deadline.
	Parked
	// Gated is parked without having cost a search for nodes.
	Gated
	// BackingOff sleeps until its deadline, after an error.
	BackingOff
)

// String returns the state's name.
func (s State) String() string {
	return [...]string{"active", "parked", "gated", "backing-off", "unknown"}[min(s, BackingOff+1)]
}

// A Ticket stands for one job in a queue. The zero Ticket stands for none.
type Ticket int32

// Queue holds jobs of type J, in classes with keys of type K. It is not safe for concurrent use.
type Queue[J any, K comparable] struct {
	compare func(a, b J) int

	entries pages[entry[J, K]]
	free    []Ticket
	classes map[K]*class[J, K]
	lanes   map[string]*lane[J, K]
	counts  [BackingOff + 1]int

	// open has the lanes that are not held and have an active class.
	open, held []*lane[J, K]
	granted    []*lane[J, K]
	deadlines  timeline.Timeline[*class[J, K]]

	ticketOrder          heap.Order[Ticket]
	classOrder           heap.Order[*class[J, K]]
	laneOrder, heldOrder heap.Order[*lane[J, K]]
}

// New returns an empty queue. compare is negative if a goes first. A job whose
// order changes must be removed before anything else is done to the queue.
func New[J any, K comparable](compare func(a, b J) int) *Queue[J, K] {
	q := &Queue[J, K]{
		compare: compare, entries: newPages[entry[J, K]](),
		classes: map[K]*class[J, K]{}, lanes: map[string]*lane[J, K]{},
	}
	q.ticketOrder.Less = func(a, b Ticket) bool { return compare(q.entries.at(a).job, q.entries.at(b).job) < 0 }
	q.ticketOrder.Moved = func(t Ticket, i int) { q.entries.at(t).at = int32(i) }
	q.classOrder.Less = func(a, b *class[J, K]) bool { return compare(a.head, b.head) < 0 }
	q.classOrder.Moved = func(c *class[J, K], i int) { c.at = i }
	q.laneOrder.Less = func(a, b *lane[J, K]) bool { return compare(a.active[0].head, b.active[0].head) < 0 }
	q.laneOrder.Moved = func(l *lane[J, K], i int) { l.at = i }
	q.heldOrder.Less = func(a, b *lane[J, K]) bool {
		if c := slices.Compare(a.rank, b.rank); c != 0 {
			return c < 0
		}
		return compare(a.heldBy, b.heldBy) < 0
	}
	return q
}

// Add puts a job in a lane, and in the class of that key, whose state it takes.
// All jobs of a key must have one lane. The zero key gives it an active class of its own.
func (q *Queue[J, K]) Add(job J, lane string, key K) Ticket {
	var none K
	var c *class[J, K]
	if key != none {
		c = q.classes[key]
	}
	if c == nil {
		c = &class[J, K]{key: key, lane: q.lane(lane), at: nowhere}
		if c.lane.classes++; key != none {
			q.classes[key] = c
		}
	}
	t := Ticket(q.entries.len)
	if last := len(q.free) - 1; last >= 0 {
		t, q.free = q.free[last], q.free[:last]
	} else {
		q.entries.grow()
	}
	*q.entries.at(t) = entry[J, K]{job: job, class: c, at: nowhere}
	q.counts[c.state]++
	if q.join(c, t) {
		q.headChanged(c)
	}
	return t
}

// Remove takes a job out. Its ticket may then be given to another.
func (q *Queue[J, K]) Remove(t Ticket) {
	c := q.entries.at(t).class
	q.counts[c.state]--
	if q.leave(c, t) {
		q.headChanged(c)
	}
	*q.entries.at(t), q.free = entry[J, K]{}, append(q.free, t)
	if c.size > 0 {
		return
	}
	q.unpark(c)
	delete(q.classes, c.key)
	if c.lane.classes--; c.lane.classes == 0 {
		delete(q.lanes, c.lane.name)
	}
	if len(q.free) == q.entries.len-1 && len(q.free) > 1024 {
		q.entries, q.free, q.classes = newPages[entry[J, K]](), nil, map[K]*class[J, K]{}
	}
}

func (q *Queue[J, K]) headChanged(c *class[J, K]) {
	q.place(c)
	if c.watcher != nil && c.size > 0 {
		c.watcher.Moved()
	}
}

// Len counts the jobs in a state.
func (q *Queue[J, K]) Len(state State) int {
	if state > BackingOff {
		return 0
	}
	return q.counts[state]
}

// A Sleeper is a class that has been parked.
type Sleeper[J any] interface {
	// First returns the class's first job.
	First() J
	// Wake makes the class active.
	Wake()
}

// A Watcher is told of a class while it sleeps.
type Watcher interface {
	// Moved says that the class has another first job.
	Moved()
	// Woken says, once, that the class has woken or is empty.
	Woken()
}

type sleeper[J any, K comparable] struct {
	queue *Queue[J, K]
	class *class[J, K]
}

func (s sleeper[J, K]) First() J { return s.class.head }
func (s sleeper[J, K]) Wake()    { s.queue.wake(s.class) }

// Park puts the class of a job to sleep, until it is woken or a deadline that is
// not zero. The watcher may be nil.
func (q *Queue[J, K]) Park(t Ticket, state State, until time.Time, watcher Watcher) Sleeper[J] {
	c := q.entries.at(t).class
	q.unpark(c)
	c.watcher = watcher
	q.deadlines.Set(c, until)
	q.setState(c, min(state, BackingOff))
	return sleeper[J, K]{q, c}
}

// WakeDue wakes the classes whose deadline has come.
func (q *Queue[J, K]) WakeDue(now time.Time) {
	for c := range q.deadlines.Due(now) {
		q.wake(c)
	}
}

// NextDeadline returns the earliest deadline of a sleeping class, or the zero time.
func (q *Queue[J, K]) NextDeadline() time.Time { return q.deadlines.Next() }

func (q *Queue[J, K]) wake(c *class[J, K]) {
	q.unpark(c)
	q.setState(c, Active)
}

func (q *Queue[J, K]) unpark(c *class[J, K]) {
	q.deadlines.Clear(c)
	if watcher := c.watcher; watcher != nil {
		c.watcher = nil
		watcher.Woken()
	}
}

func (q *Queue[J, K]) setState(c *class[J, K], state State) {
	q.counts[c.state] -= c.size
	q.counts[state] += c.size
	c.state = state
	q.place(c)
}
