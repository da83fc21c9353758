package cycle

import (
	"time"

	"github.com/google/btree"

	"github.com/berth/berth/internal/store"
)

// waitingJobs are the jobs that are below their minimum and have the tasks to reach it.
// They are kept in order only once somebody has asked, and Book.Waiting marks them until then.
type waitingJobs struct {
	all    *positions
	places map[*store.Job]position
	// classes has those without a claim, by class, and firsts the first of each.
	classes map[classKey]*positions
	firsts  *positions
}

type positions = btree.BTreeG[position]

func newPositions() *positions { return btree.NewG(8, position.before) }

// A position is a job's place in the order when it was settled, which a tree can rely on not to change.
type position struct {
	priority int
	queuedAt time.Time
	seq      uint64
	job      *store.Job
	class    classKey
}

func (a position) before(b position) bool {
	switch {
	case a.priority != b.priority:
		return a.priority > b.priority
	case !a.queuedAt.Equal(b.queuedAt):
		return a.queuedAt.Before(b.queuedAt)
	case a.seq != b.seq:
		return a.seq < b.seq
	}
	return a.job.Name < b.job.Name
}

func (b *backlog) setWaiting(j *store.Job, waiting bool) {
	j.Book.Waiting = waiting
	w := &b.waiting
	if w.all == nil {
		return
	}
	if old, ok := w.places[j]; ok {
		w.remove(old)
	}
	if waiting {
		w.add(position{j.Rank, j.QueuedAt, j.Seq, j, b.likenessOf(j)})
	}
}

func (w *waitingJobs) add(p position) {
	w.places[p.job] = p
	w.all.ReplaceOrInsert(p)
	switch {
	case len(p.job.Claims) > 0:
	case p.class == classKey{}:
		w.firsts.ReplaceOrInsert(p)
	default:
		w.changeClass(p.class, func(class *positions) { class.ReplaceOrInsert(p) })
	}
}

func (w *waitingJobs) remove(p position) {
	delete(w.places, p.job)
	w.all.Delete(p)
	if p.class == (classKey{}) {
		w.firsts.Delete(p)
	} else {
		w.changeClass(p.class, func(class *positions) { class.Delete(p) })
	}
}

// changeClass keeps the first of a class among the firsts.
func (w *waitingJobs) changeClass(key classKey, change func(*positions)) {
	class := w.classes[key]
	if class == nil {
		class = newPositions()
		w.classes[key] = class
	}
	old, had := class.Min()
	change(class)
	first, has := class.Min()
	if had && old.job != first.job {
		w.firsts.Delete(old)
	}
	if !has {
		delete(w.classes, key)
	} else if old.job != first.job {
		w.firsts.ReplaceOrInsert(first)
	}
}

func (b *backlog) orderedWaiting() *waitingJobs {
	if b.waiting.all == nil {
		b.waiting = waitingJobs{newPositions(), map[*store.Job]position{}, map[classKey]*positions{}, newPositions()}
		b.Store.Suspend(func() {
			for _, j := range b.Store.Jobs() {
				b.setWaiting(j, j.Book.Waiting)
			}
		})
	}
	return &b.waiting
}

// EachWaiting yields the jobs that are below their minimum and have the tasks to reach it, in the base order.
func (c *Cycle) EachWaiting(yield func(*store.Job) bool) {
	ascend(c.backlog.orderedWaiting().all, yield)
}

// EachWaitingClass yields the first of each class of those, leaving out the jobs with claims.
func (c *Cycle) EachWaitingClass(yield func(*store.Job) bool) {
	ascend(c.backlog.orderedWaiting().firsts, yield)
}

func ascend(tree *positions, yield func(*store.Job) bool) {
	tree.Ascend(func(p position) bool { return p.job.Presence != store.Set || yield(p.job) })
}
