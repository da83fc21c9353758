package evict

import (
	"slices"

	"github.com/berth/berth/internal/heap"
	"github.com/berth/berth/internal/store"
)

// A stock is where a pool's tasks are listed: whole tiers of the store, and single jobs.
// Making one costs nothing for each task, so a search pays only for those that it reads.
type stock struct {
	tiers []*store.Tier
	jobs  []*store.Job
	// size is how many tasks it has at most.
	size int
	// probe says that it is only to show whether there is any task.
	probe bool
}

// full reports whether no more need be added.
func (st *stock) full() bool { return st.probe && st.size > 0 }

func (st *stock) reset() { *st = stock{tiers: store.Reuse(st.tiers), jobs: store.Reuse(st.jobs)} }

func (st *stock) addTier(tier *store.Tier) {
	st.tiers = append(st.tiers, tier)
	st.size += tier.Len
}

// addTiersBelow adds a quota's tiers that are below a priority, and if asked the one at it.
func (st *stock) addTiersBelow(q *store.Quota, priority int, orAt bool) {
	for _, tier := range q.Victims {
		if tier.Priority > priority || tier.Priority == priority && !orAt {
			return
		}
		st.addTier(tier)
	}
}

func (st *stock) addJob(j *store.Job) {
	st.jobs = append(st.jobs, j)
	st.size += int(j.In[store.Running])
}

// all yields the running tasks, in an order that depends on no map.
func (st *stock) all(yield func(*store.Task) bool) {
	for _, tier := range st.tiers {
		for _, t := range slices.Backward(tier.ByBind()) {
			if t != nil && t.Phase == store.Running && !yield(t) {
				return
			}
		}
	}
	slices.SortFunc(st.jobs, store.CompareJobs)
	for _, j := range st.jobs {
		for t := range j.Tasks() {
			if t.Phase == store.Running && !yield(t) {
				return
			}
		}
	}
}

// A merge reads a stock's running tasks in an order that agrees, inside a tier, with the latest bind first.
//
// Invariant: runs is a heap of lists that are in order already, each with its first task, never nil, at the end.
type merge struct {
	runs  [][]*store.Task
	order heap.Order[[]*store.Task]
}

func (m *merge) start(st *stock, compare func(a, b *store.Task) int) {
	m.runs = store.Reuse(m.runs)
	m.order.Less = func(a, b []*store.Task) bool { return compare(a[len(a)-1], b[len(b)-1]) < 0 }
	for _, tier := range st.tiers {
		m.push(tier.ByBind())
	}
	for _, j := range st.jobs {
		for _, g := range j.Groups {
			for i, t := range g.Tasks {
				if t.Phase == store.Running {
					m.push(g.Tasks[i : i+1])
				}
			}
		}
	}
}

func (m *merge) push(run []*store.Task) {
	if run = trimmed(run); len(run) > 0 {
		m.order.Push(&m.runs, run)
	}
}

func trimmed(run []*store.Task) []*store.Task {
	for len(run) > 0 && run[len(run)-1] == nil {
		run = run[:len(run)-1]
	}
	return run
}

// first returns the next task that is running, or nil.
func (m *merge) first() *store.Task {
	for len(m.runs) > 0 {
		if t := m.runs[0][len(m.runs[0])-1]; t.Phase == store.Running {
			return t
		}
		m.advance()
	}
	return nil
}

func (m *merge) advance() { m.replaceFirst(trimmed(m.runs[0][:len(m.runs[0])-1])) }

func (m *merge) replaceFirst(rest []*store.Task) {
	if len(rest) == 0 {
		m.order.Remove(&m.runs, 0)
		return
	}
	m.runs[0] = rest
	m.order.Fix(m.runs, 0)
}

// lookAhead is how many tasks of one run are skipped before the runs are put in order again.
const lookAhead = 64

// skip passes over some of the next tasks that are not to be kept.
func (m *merge) skip(keep func(*store.Task) bool) {
	if len(m.runs) == 0 {
		return
	}
	run := m.runs[0]
	for range lookAhead {
		if len(run) == 0 || run[len(run)-1].Phase == store.Running && keep(run[len(run)-1]) {
			break
		}
		run = trimmed(run[:len(run)-1])
	}
	m.replaceFirst(run)
}
