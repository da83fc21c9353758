package wake

import (
	"github.com/berth/berth/internal/heap"
	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/hook"
	"github.com/berth/berth/scheduler/internal/queue"
	"github.com/berth/berth/scheduler/internal/solve"
)

// A sleeper is one parked class.
type sleeper struct {
	index *Index
	class queue.Sleeper[*store.Job]
	// waiters never grows past its first capacity, since lists point into it.
	waiters []waiter

	// These are of a class that waits for room. See [Deps].
	shapes    []*store.Shape
	actions   solve.Actions
	idle      []store.Amount
	refusedOn nodeSet
	// lacking falls by the tasks that each gain has room for, and heard is the number of the last gain that it has.
	lacking int64
	heard   uint64
	// claimant is the class's one job, if that has claims.
	claimant *store.Job
	// line, unless nil, has the class at inLine, in its heap or among those that it has passed.
	line   *line
	inLine int
	passed bool
}

// Moved keeps the class's place in its line, and among those of a key.
func (s *sleeper) Moved() {
	s.index.lines.moved(s)
	for i := range s.waiters {
		if w := &s.waiters[i]; w.list.order != nil {
			w.list.order.Fix(w.list.members, w.at)
		}
	}
}

// Woken takes the class out of all lists.
func (s *sleeper) Woken() { s.index.forget(s) }

// A waiter is a sleeper's place in one list.
type waiter struct {
	*sleeper
	// veto is the refusal on whose account it is there, if any.
	veto *hook.Veto
	list *waiters
	at   int
}

// waiters are the sleepers that wait for one thing. The nil list is empty.
type waiters struct {
	topic   topic
	members []*waiter
	// order, unless nil, keeps the members as a heap. inTurn says that [turns] is waking them.
	order  *heap.Order[*waiter]
	inTurn bool
}

func (l *waiters) len() int {
	if l == nil {
		return 0
	}
	return len(l.members)
}

func (l *waiters) add(s *sleeper, v *hook.Veto) {
	s.waiters = s.waiters[:len(s.waiters)+1]
	w := &s.waiters[len(s.waiters)-1]
	*w = waiter{s, v, l, len(l.members)}
	if l.order != nil {
		l.order.Push(&l.members, w)
	} else {
		l.members = append(l.members, w)
	}
}

func (l *waiters) remove(w *waiter) {
	if l.order != nil {
		l.order.Remove(&l.members, w.at)
		return
	}
	last := len(l.members) - 1
	l.members[last].at, l.members[w.at] = w.at, l.members[last]
	l.members[last] = nil
	l.members = l.members[:last]
	if last == 0 {
		l.members = store.Reuse(l.members)
	}
}

// wakeIf wakes the members of a list without an order that something concerns. Waking one moves the last
// members into the gaps, so going backward skips none.
func (l *waiters) wakeIf(concerns func(*waiter) bool) {
	for i := l.len() - 1; i >= 0; i = min(i, l.len()) - 1 {
		if w := l.members[i]; concerns(w) {
			w.class.Wake()
		}
	}
}

func (l *waiters) wakeAll() {
	for l.len() > 0 {
		l.members[l.len()-1].class.Wake()
	}
}
