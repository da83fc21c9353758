package queue

import "github.com/berth/berth/internal/heap"

type lane[J any, K comparable] struct {
	name    string
	classes int
	active  []*class[J, K]
	// at is the position among the open lanes, or nowhere.
	at int

	// heldBy is the job that could act, but had to let other lanes go first.
	heldBy        J
	rank          []int
	held, granted bool
}

func (q *Queue[J, K]) lane(name string) *lane[J, K] {
	l := q.lanes[name]
	if l == nil {
		l = &lane[J, K]{name: name, at: nowhere}
		q.lanes[name] = l
	}
	return l
}

// place puts a class where it belongs, after a change of its head or state.
func (q *Queue[J, K]) place(c *class[J, K]) {
	if reposition(&q.classOrder, &c.lane.active, c, &c.at, c.state == Active && c.size > 0) {
		q.placeLane(c.lane)
	}
}

func (q *Queue[J, K]) placeLane(l *lane[J, K]) {
	reposition(&q.laneOrder, &q.open, l, &l.at, !l.held && len(l.active) > 0)
}

// reposition adds, moves or removes an element whose position is kept in at, and reports whether it did.
func reposition[T any](order *heap.Order[T], list *[]T, x T, at *int, belongs bool) bool {
	switch {
	case belongs && *at == nowhere:
		order.Push(list, x)
	case belongs:
		order.Fix(*list, *at)
	case *at != nowhere:
		order.Remove(list, *at)
		*at = nowhere
	default:
		return false
	}
	return true
}

// Next returns the first active job of the lanes that are not held. The job stays in the queue.
func (q *Queue[J, K]) Next() (job J, ok bool) {
	if len(q.open) == 0 {
		return job, false
	}
	return q.open[0].active[0].head, true
}

// Grant lets the first held lane go on, and reports whether there was one. Unless
// rank is nil, it first asks that of each held lane afresh, by the job that held it.
func (q *Queue[J, K]) Grant(rank func(J) []int) bool {
	if len(q.held) == 0 {
		return false
	}
	if rank != nil && len(q.held) > 1 {
		held := q.held
		q.held = q.held[:0]
		for _, l := range held {
			l.rank = rank(l.heldBy)
			q.heldOrder.Push(&q.held, l)
		}
	}
	l := q.heldOrder.Remove(&q.held, 0)
	l.held, l.granted = false, true
	q.granted = append(q.granted, l)
	q.placeLane(l)
	return true
}

// Holding reports whether any lane is held.
func (q *Queue[J, K]) Holding() bool { return len(q.held) > 0 }

// Holds reports whether the named lane is.
func (q *Queue[J, K]) Holds(lane string) bool { return len(q.held) > 0 && q.lanes[lane].held }

// Yield is for a job from [Queue.Next] that can act. It reports whether the job
// must let other lanes go first, and if so holds its lane. That is when rank, which
// is asked only if it matters, is not nil, and the job has not yielded already.
// more says that classes of other lanes may be about to wake.
// Held lanes go on by rank, and then in the order of the jobs that held them.
func (q *Queue[J, K]) Yield(t Ticket, more bool, rank func() []int) bool {
	e := q.entries.at(t)
	l := e.class.lane
	alone := !more && len(q.open) <= 1 && len(q.held) == 0
	if alone || l.granted && q.compare(e.job, l.heldBy) <= 0 {
		l.granted = false
		return false
	}
	l.rank, l.granted = rank(), false
	if l.rank == nil {
		return false
	}
	l.held, l.heldBy = true, e.job
	q.placeLane(l)
	q.heldOrder.Push(&q.held, l)
	return true
}

// Reopen forgets which lanes are held, and which jobs have yielded.
func (q *Queue[J, K]) Reopen() {
	var none J
	for _, lanes := range [...][]*lane[J, K]{q.held, q.granted} {
		for _, l := range lanes {
			l.held, l.granted, l.heldBy = false, false, none
			q.placeLane(l)
		}
	}
	q.held, q.granted = nil, nil
}
