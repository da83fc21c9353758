package solve

import (
	"slices"

	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/hook"
	"github.com/berth/berth/scheduler/internal/place"
)

// Rehome finds room for tasks of one job that are leaving, for when they and
// all other leaving tasks are gone. It evicts nobody, and changes nothing.
func (s *Solver) Rehome(tasks []*store.Task) (placed []hook.Assignment, ok bool) {
	inner := s.idleInner()
	inner.busy = true
	defer func(mark store.Mark) {
		s.Store.Rollback(mark)
		inner.busy = false
	}(s.Store.Mark())
	for _, t := range tasks {
		s.Store.Try(t, store.Pending, nil)
	}
	j := tasks[0].Job
	if !j.Ready() || !inner.begin(j, nil) {
		return nil, false
	}
	if inner.ask.Extra {
		return inner.rehomeExtras(tasks)
	}
	placed, ok = inner.placer.Fit(inner.ask, store.Later)
	return slices.Clone(placed), ok
}

// rehomeExtras places tasks that their job's minimum can do without, one at a time.
func (s *Solver) rehomeExtras(tasks []*store.Task) (placed []hook.Assignment, ok bool) {
	for _, t := range tasks {
		s.ask.Parts = append(s.ask.Parts[:0], place.Part{Shape: t.Shape, Tasks: []*store.Task{t}})
		one, ok := s.placer.Fit(s.ask, store.Later)
		if !ok {
			return nil, false
		}
		placed = append(placed, one[0])
		s.Store.TryPlace(t, one[0].Node)
	}
	return placed, true
}
