package evict

import (
	"slices"

	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/hook"
)

// A draft is a plan that has been found, spared and checked, and is not in the trial. The zero draft is none.
type draft struct {
	placed, moves []hook.Assignment
	victims       []victim
	cost          cost
}

func (d *draft) found() bool { return d.placed != nil }

func cheaperDraft(a, b draft) draft {
	if !a.found() || b.found() && b.cost.compare(a.cost) < 0 {
		return b
	}
	return a
}

// draft makes a plan of the victims that find takes, and leaves the trial as it was.
func (s *search) draft(find func() ([]hook.Assignment, bool)) draft {
	defer s.undo(s.mark())
	defer s.rulings.forget()
	s.settled = s.lead.victims
	placed, ok := find()
	if !ok {
		return draft{}
	}
	placed, ok = s.spareAll(placed)
	moves, moved := s.moves(placed)
	if !ok || !moved || !s.confirmed() {
		s.proof.doubt(wholeRefused, true)
		return draft{}
	}
	d := draft{placed: placed, moves: moves, victims: s.leaving(0)}
	d.cost = s.costOf(d.victims)
	return d
}

// confirmed asks the filters once more, of the final set (G3).
func (s *search) confirmed() bool {
	victims := s.ask.Evicted()
	return len(victims) == 0 || !slices.ContainsFunc(victims, s.vetoed) && s.filtersAccept()
}

// adopt makes a draft's victims the only ones in the trial, and returns it as a plan.
func (s *search) adopt(d draft) Plan {
	s.undo(s.start)
	plan := Plan{Placed: d.placed, Moves: d.moves, Victims: make([]Victim, len(d.victims))}
	s.lead.victims = 0
	for i, v := range d.victims {
		s.leaveAs(v)
		plan.Victims[i] = Victim{Task: v.task, Action: s.actionOf(v.task)}
		if plan.Victims[i].Action != s.rule.action() {
			s.lead.victims++
		}
	}
	s.ask.UseAssigned(d.placed)
	s.ask.View = store.Later
	return plan
}
