package solve

import (
	"slices"

	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/hook"
	"github.com/berth/berth/scheduler/internal/place"
)

// Rehome finds room for tasks of one job that are leaving, for when they and all other
// leaving tasks are gone. It returns room for the job's minimum and as many of the others
// as fit, or for none, and whether that is all of them. It evicts nobody, and changes nothing.
func (s *Solver) Rehome(tasks []*store.Task) (placed []hook.Assignment, all bool) {
	inner := s.idleInner()
	inner.busy = true
	defer func(mark store.Mark) {
		s.Store.Rollback(mark)
		inner.busy = false
	}(s.Store.Mark())
	j := tasks[0].Job
	// A job's claims go together, so none is added to those that it has. A task that
	// was bound with another request than its group's cannot stand for its next run.
	if len(j.Claims) > 0 || slices.ContainsFunc(tasks, func(t *store.Task) bool { return t.Shape != t.Group.Shape }) {
		return nil, false
	}
	for _, t := range tasks {
		s.Store.TryAgain(t)
	}
	if j.Missing() > 0 {
		placed = inner.placeNext(j, nil)
		if placed == nil {
			return nil, false
		}
	}
	for _, t := range tasks {
		if t.Phase != store.Pending {
			continue
		}
		extra := inner.placeNext(j, t)
		if extra == nil {
			return placed, false
		}
		placed = append(placed, extra...)
	}
	return placed, true
}

// placeNext places, in the trial, what a job's minimum is missing or else one given extra.
func (s *Solver) placeNext(j *store.Job, extra *store.Task) []hook.Assignment {
	if !j.Ready() || !s.begin(j, nil) {
		return nil
	}
	if extra != nil {
		s.ask.Parts, s.ask.Need = append(s.ask.Parts[:0], place.Part{Shape: extra.Shape, Tasks: []*store.Task{extra}}), 1
	}
	placed, ok := s.placer.Fit(s.ask, store.Later)
	if !ok {
		return nil
	}
	placed = slices.Clone(placed)
	for _, at := range placed {
		s.Store.TryPlaceAt(at.Task, at.Spot())
	}
	return placed
}
