package cycle

import "github.com/berth/berth/internal/store"

// waitingJobs are the jobs that are below their minimum and have the tasks to reach it. Book.Waiting
// marks them. Each of the two orders is nil, and costs nothing, until somebody has asked for it.
type waitingJobs struct {
	all     *waitingOrder
	classes *waitingClasses
}

// waitingOrder has them all.
type waitingOrder struct {
	positions
	of   map[*store.Job]position
	peak store.Peak
}

func newWaitingOrder(jobs map[string]*store.Job) *waitingOrder {
	list := make([]position, 0, len(jobs))
	for _, j := range jobs {
		if j.Book.Waiting {
			list = append(list, positionOf(j))
		}
	}
	w := &waitingOrder{positions: positionsOf(list), of: make(map[*store.Job]position, len(list))}
	for _, p := range list {
		w.of[p.job] = p
	}
	return w
}

func (w *waitingOrder) set(j *store.Job) {
	if old, ok := w.of[j]; ok {
		w.remove(old)
		store.Delete(&w.of, j, &w.peak)
	}
	if j.Book.Waiting {
		w.of[j] = positionOf(j)
		w.add(w.of[j])
	}
}

// waitingClasses has those without claims by class, and the first of each class in order.
type waitingClasses struct {
	firsts positions
	byKey  map[classKey]*positions
	of     map[*store.Job]member

	peak, peakKeys store.Peak
}

type member struct {
	position
	class classKey
}

func (w *waitingClasses) set(j *store.Job, classOf func(*store.Job) classKey) {
	if old, ok := w.of[j]; ok {
		w.change(old, (*positions).remove)
		store.Delete(&w.of, j, &w.peak)
	}
	if j.Book.Waiting && len(j.Claims) == 0 {
		w.of[j] = member{positionOf(j), classOf(j)}
		w.change(w.of[j], (*positions).add)
	}
}

// change adds a member or removes it, and keeps the first of its class among the firsts.
func (w *waitingClasses) change(m member, change func(*positions, position)) {
	if m.class == (classKey{}) {
		change(&w.firsts, m.position)
		return
	}
	class := w.byKey[m.class]
	if class == nil {
		class = &positions{}
		w.byKey[m.class] = class
	}
	old := class.first()
	change(class, m.position)
	first := class.first()
	if first.job == old.job {
		return
	}
	if old.job != nil {
		w.firsts.remove(old)
	}
	if first.job != nil {
		w.firsts.add(first)
	} else {
		store.Delete(&w.byKey, m.class, &w.peakKeys)
	}
}

func (b *backlog) setWaiting(j *store.Job, waiting bool) {
	j.Book.Waiting = waiting
	if all := b.waiting.all; all != nil {
		all.set(j)
	}
	if classes := b.waiting.classes; classes != nil {
		classes.set(j, b.likenessOf)
	}
}

func (b *backlog) waitingInOrder() *waitingOrder {
	if b.waiting.all == nil {
		b.waiting.all = newWaitingOrder(b.Store.Jobs())
	}
	return b.waiting.all
}

// EachWaiting yields the jobs that are below their minimum and have the tasks to reach it, in the base order.
func (c *Cycle) EachWaiting(yield func(*store.Job) bool) { c.backlog.waitingInOrder().each(yield) }

// Ahead counts those of them that go before a job, as of the last cycle.
func (c *Cycle) Ahead(j *store.Job) int {
	p := positionOf(j)
	if p.queuedAt.IsZero() {
		p.queuedAt = c.Store.Now
	}
	return c.backlog.waitingInOrder().before(p)
}

// EachWaitingClass yields the first of each class of them, leaving out the jobs with claims.
func (c *Cycle) EachWaitingClass(yield func(*store.Job) bool) {
	w := &c.backlog.waiting
	if w.classes == nil {
		w.classes = &waitingClasses{byKey: map[classKey]*positions{}, of: map[*store.Job]member{}}
		c.Store.Suspend(func() {
			for _, j := range c.Store.Jobs() {
				w.classes.set(j, c.likenessOf)
			}
		})
	}
	w.classes.firsts.each(yield)
}
