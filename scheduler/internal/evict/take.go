package evict

import (
	"slices"

	"github.com/berth/berth/internal/store"
)

// takeIfAccepted makes an allowed task leave, with what must go with it. It reports false,
// and does nothing, if those may not go, or the pool or a set filter refuses the victims so far.
func (s *search) takeIfAccepted(t *store.Task) bool {
	before := s.mark()
	s.outOfTurn = false
	if !s.take(t) {
		return false
	}
	switch {
	case s.outOfTurn && !s.orderable(s.settled):
		s.proof.doubt(poolLimit, s.settled > s.lead.victims)
	case !s.filtersAccept():
		s.setRefused = true
		s.proof.doubt(setLimit, s.ask.Need > 1)
	default:
		return true
	}
	s.undo(before)
	s.proof.waste(1)
	return false
}

// take makes an allowed task leave: alone if it is an extra, and otherwise with all of
// its job (G2). It reports false, and does nothing, if one of those may not go.
func (s *search) take(t *store.Task) bool {
	j, terms := t.Job, s.rule.terms(t.Job)
	if goesAlone(t, terms) {
		s.takeUnit(append(s.unit[:0], t))
		return true
	}
	if terms&whole == 0 || !s.allAllowed(j) {
		s.proof.doubt(spentExtras, j.In[store.Leaving] > 0)
		return false
	}
	// Extras of other groups are units of their own.
	if terms&singly != 0 && j.HasExtras {
		for extra := range j.Tasks() {
			if extra.Phase == store.Running && j.MayGoAlone(extra) {
				s.takeUnit(append(s.unit[:0], extra))
			}
		}
	}
	s.takeUnit(appendRunning(s.unit[:0], j))
	return true
}

func goesAlone(t *store.Task, terms terms) bool {
	return terms&whole != 0 && t.Job.In[store.Running] == 1 || terms&singly != 0 && t.Job.MayGoAlone(t)
}

func appendRunning(list []*store.Task, j *store.Job) []*store.Task {
	for t := range j.Tasks() {
		if t.Phase == store.Running {
			list = append(list, t)
		}
	}
	return list
}

// takeUnit makes one extra, or a job's minimum, leave. It notes if the pool would not let it go at this point.
func (s *search) takeUnit(unit []*store.Task) {
	s.unit = unit
	s.outOfTurn = s.outOfTurn || !s.hooks.MayTake(s.pool, unit)
	s.lastUnit++
	for _, t := range unit {
		s.leaveAs(victim{t, s.lastUnit})
	}
}

// A victim is a task with the number of the unit in which it goes.
type victim struct {
	task *store.Task
	unit int32
}

// leave makes one task a victim by itself, whatever the rules.
func (s *search) leave(t *store.Task) {
	s.lastUnit++
	s.leaveAs(victim{t, s.lastUnit})
}

func (s *search) leaveAs(v victim) {
	s.store.Try(v.task, store.Leaving, v.task.Node)
	s.ask.Victims, s.unitOf = append(s.ask.Victims, v.task), append(s.unitOf, v.unit)
}

// leaving returns a new list of the victims, from an index on, that have not been spared.
func (s *search) leaving(from int) []victim {
	list := make([]victim, 0, len(s.ask.Victims)-from)
	for i := from; i < len(s.ask.Victims); i++ {
		if t := s.ask.Victims[i]; t.Phase == store.Leaving {
			list = append(list, victim{t, s.unitOf[i]})
		}
	}
	return list
}

// allAllowed reports whether each of a job's running tasks may be a victim.
func (s *search) allAllowed(j *store.Job) bool {
	ok, asked := s.mayGoWhole[j]
	if !asked {
		ok = !slices.ContainsFunc(appendRunning(nil, j), func(t *store.Task) bool { return !s.allowed(t) })
		s.mayGoWhole[j] = ok
	}
	return ok
}
