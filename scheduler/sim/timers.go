package sim

import (
	"container/heap"
	"time"
)

// timers is a heap of tasks by when they are due.
type timers []*task

func (q timers) Len() int { return len(q) }

func (q timers) Less(i, j int) bool {
	a, b := &q[i].Notes, &q[j].Notes
	return a.due < b.due || a.due == b.due && a.order < b.order
}

func (q timers) Swap(i, j int) {
	q[i], q[j] = q[j], q[i]
	q[i].Notes.slot, q[j].Notes.slot = int32(i), int32(j)
}

func (q *timers) Push(x any) {
	if t, ok := x.(*task); ok {
		t.Notes.slot = int32(len(*q))
		*q = append(*q, t)
	}
}

func (q *timers) Pop() any {
	last := len(*q) - 1
	t := (*q)[last]
	t.Notes.slot, (*q)[last] = -1, nil
	*q = (*q)[:last]
	return t
}

func (s *simulation) setTimer(t *task, after time.Duration) {
	s.timersSet++
	t.Notes.due, t.Notes.order = s.now+after, s.timersSet
	if t.Notes.slot < 0 {
		heap.Push(&s.timers, t)
	} else {
		heap.Fix(&s.timers, int(t.Notes.slot))
	}
}

func (s *simulation) clearTimer(t *task) {
	if t.Notes.slot >= 0 {
		heap.Remove(&s.timers, int(t.Notes.slot))
	}
}
