package cycle

import (
	"time"

	"github.com/google/btree"

	"github.com/berth/berth/internal/store"
)

// waitingJobs are the jobs below their minimum that have the tasks to reach it. They are kept in order only once somebody has asked.
type waitingJobs struct {
	tree   *btree.BTreeG[position]
	places map[*store.Job]position
}

// A position is a job's place in the order when it was settled, which the tree can rely on not to change.
type position struct {
	priority int
	queuedAt time.Time
	seq      uint64
	job      *store.Job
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

func (w *waitingJobs) set(j *store.Job, waiting bool) {
	j.Book.Waiting = waiting
	if w.tree == nil {
		return
	}
	if old, ok := w.places[j]; ok {
		w.tree.Delete(old)
		delete(w.places, j)
	}
	if waiting {
		w.places[j] = position{j.Priority, j.QueuedAt, j.Seq, j}
		w.tree.ReplaceOrInsert(w.places[j])
	}
}

// EachWaiting yields the jobs that are below their minimum and have the tasks to reach it, in the base order.
func (c *Cycle) EachWaiting(yield func(*store.Job) bool) {
	w := &c.backlog.waiting
	if w.tree == nil {
		w.tree, w.places = btree.NewG(16, position.before), map[*store.Job]position{}
		for _, j := range c.Store.Jobs() {
			w.set(j, j.Book.Waiting)
		}
	}
	w.tree.Ascend(func(s position) bool { return s.job.Presence != store.Set || yield(s.job) })
}
