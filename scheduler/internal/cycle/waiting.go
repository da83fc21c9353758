package cycle

import (
	"time"

	"github.com/google/btree"

	"github.com/berth/berth/internal/store"
)

// A standing is a job's place in the order when it was settled, which the tree can rely on not to change.
type standing struct {
	priority int
	queuedAt time.Time
	seq      uint64
	job      *store.Job
}

func (a standing) before(b standing) bool {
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
	if j.Book.Waiting = waiting; b.waiting == nil {
		return
	}
	if old, ok := b.waitingAs[j]; ok {
		b.waiting.Delete(old)
		delete(b.waitingAs, j)
	}
	if waiting {
		b.waitingAs[j] = standing{j.Priority, j.QueuedAt, j.Seq, j}
		b.waiting.ReplaceOrInsert(b.waitingAs[j])
	}
}

// EachWaiting yields the jobs that are below their minimum and have the tasks to reach it, in the base order.
func (c *Cycle) EachWaiting(yield func(*store.Job) bool) {
	if c.waiting == nil {
		c.waiting, c.waitingAs = btree.NewG(16, standing.before), map[*store.Job]standing{}
		for _, j := range c.Store.Jobs() {
			c.setWaiting(j, j.Book.Waiting)
		}
	}
	c.waiting.Ascend(func(s standing) bool { return s.job.Presence != store.Set || yield(s.job) })
}
