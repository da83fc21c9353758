package evict

import (
	"slices"

	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/hook"
)

// This file holds a set of victims to the pool's MayTake: each unit must be legal at the moment when
// it goes. More victims never make one legal, so no set is ever enumerated for that.

// orderable reports whether the victims from an index on could go in some order, each
// unit legal in its turn. A unit that may go last is never better placed earlier,
// so taking such units off the end finds an order if there is one.
func (s *search) orderable(from int) bool {
	if s.pool.MayTake == nil {
		return true
	}
	defer s.store.Rollback(s.store.Mark())
	units := s.units(from)
	for len(units) > 0 {
		i := len(units) - 1
		for i >= 0 && !s.takeOffTheEnd(units[i]) {
			i--
		}
		if i < 0 {
			return false
		}
		units = slices.Delete(units, i, i+1)
	}
	return true
}

// takeOffTheEnd lets a unit run again if it could go after all the other victims.
func (s *search) takeOffTheEnd(unit []*store.Task) bool {
	mark := s.store.Mark()
	for _, t := range unit {
		s.store.Try(t, store.Running, t.Node)
	}
	if s.hooks.MayTake(s.pool, unit) {
		return true
	}
	s.store.Rollback(mark)
	return false
}

// units returns the units of the victims from an index on. Those of a job that has been spared in part are extras.
func (s *search) units(from int) (units [][]*store.Task) {
	tasks := make([]*store.Task, 0, len(s.ask.Victims)-from)
	last := int32(0)
	for i := from; i < len(s.ask.Victims); i++ {
		t := s.ask.Victims[i]
		if t.Phase != store.Leaving {
			continue
		}
		tasks = append(tasks, t)
		if s.unitOf[i] == last && t.Job.In[store.Running] == 0 {
			unit := &units[len(units)-1]
			*unit = (*unit)[:len(*unit)+1]
			continue
		}
		units, last = append(units, tasks[len(tasks)-1:]), s.unitOf[i]
	}
	return units
}

// stillOffered reports whether the victims are legal in a pool that is offered for
// the request as it is now. The pool in hand may be of another choice of
// tasks, or of a time when more victims of the leading action were gone.
func (s *search) stillOffered() bool {
	victims := s.ask.Victims[s.lead.victims:]
	if s.pool.MayTake == nil || !slices.ContainsFunc(victims, isLeaving) {
		return true
	}
	mark := s.store.Mark()
	for _, t := range victims {
		if t.Phase == store.Leaving {
			s.store.Try(t, store.Running, t.Node)
		}
	}
	pools, _ := s.hooks.VictimPools(&s.ask.Request, s.rule.action())
	s.store.Rollback(mark)

	inHand := s.pool
	defer func() { s.pool = inHand }()
	return slices.ContainsFunc(pools, func(pool hook.Pool) bool {
		s.pool = &pool
		return pool.Plugin == inHand.Plugin && (pool.Name == inHand.Name || pool.Widens) && s.orderable(s.lead.victims)
	})
}

func isLeaving(t *store.Task) bool { return t.Phase == store.Leaving }
