package evict

import (
	"slices"

	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/hook"
	"github.com/berth/berth/scheduler/internal/place"
)

// roomEnough reports whether, by capacity alone, the job could fit with every allowed victim gone.
func (s *search) roomEnough() bool {
	defer s.undo(s.mark())
	for t := range s.stock.all {
		if s.allowed(t) {
			s.leave(t)
		}
	}
	if len(s.ask.Victims) == 0 {
		return false
	}
	var tasks int64
	for _, part := range s.ask.Parts {
		var slots int64
		for _, n := range s.store.Slots {
			if n.Kind.Accepts(part.Shape) {
				slots += place.Slots(s.gauge.Room(n, store.Later), part.Shape)
			}
		}
		tasks += min(slots, int64(len(part.Tasks)))
	}
	s.ask.Choose(0)
	if s.ask.Varies() {
		return tasks >= int64(s.ask.Need)
	}
	return tasks >= int64(s.ask.Need) && !slices.ContainsFunc(s.ask.Total, func(a store.Amount) bool {
		return s.store.Spare.At(a.ID)+s.store.Releasing.At(a.ID) < a.Value
	})
}

// trySets tries sets of victims, taking earlier ones first, until the job fits or the budget runs out.
func (s *search) trySets() (placed []hook.Assignment, ok bool) {
	var candidates []*store.Task
	for t := range s.inOrder {
		if s.allowed(t) {
			candidates = append(candidates, t)
		}
	}
	var extend func(from int) bool
	extend = func(from int) bool {
		for i := from; i < len(candidates) && !s.proof.mustStop(); i++ {
			before := s.mark()
			if candidates[i].Phase != store.Running || !s.takeIfAccepted(candidates[i]) {
				continue
			}
			placed, ok = s.fit()
			if ok {
				return true
			}
			s.proof.waste(s.ask.Need * s.ask.Choices())
			if extend(i + 1) {
				return true
			}
			s.undo(before)
		}
		return false
	}
	ok = extend(0)
	return slices.Clone(placed), ok
}
