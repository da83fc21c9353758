package evict

import "github.com/berth/berth/internal/store"

// This file keeps a greedy pass away from the tasks that the pool's limit rules out.

// A unitKind is all that the pool's answer on a unit depends on, besides the victims so far. Only a gang of several shapes needs a job.
type unitKind struct {
	quota *store.Quota
	shape *store.Shape
	tasks int
	job   *store.Job
}

// A ruling is that answer, after so many victims of the pass in hand. A no holds after more too.
type ruling struct {
	mayGo   bool
	victims int
}

// rulings are the answers in the pass in hand. The last is kept apart, since a gang's tasks come in a row.
type rulings struct {
	byKind   map[unitKind]ruling
	lastKind unitKind
	last     ruling
}

func (rs *rulings) forget() { *rs = rulings{byKind: emptied(rs.byKind)} }

// on returns the ruling that holds for a kind after so many victims, if there is one.
func (rs *rulings) on(kind unitKind, victims int) (mayGo, ruled bool) {
	if kind != rs.lastKind {
		r, found := rs.byKind[kind]
		if !found {
			return false, false
		}
		rs.lastKind, rs.last = kind, r
	}
	return rs.last.mayGo, !rs.last.mayGo || rs.last.victims == victims
}

func (rs *rulings) set(kind unitKind, r ruling) { rs.byKind[kind], rs.lastKind, rs.last = r, kind, r }

// mayGoNext reports whether the pool would let a task's unit go after the victims so far. If not, it never will in this pass.
func (s *search) mayGoNext(t *store.Task) bool {
	if s.pool.MayTake == nil {
		return true
	}
	j, kind := t.Job, unitKind{quota: t.Job.Quota, shape: t.Shape, tasks: 1}
	switch {
	case goesAlone(t, s.rule.terms(j)) && (!j.HasExtras || j.OneShape()):
	case j.HasExtras:
		// Its unit is not known until other extras have gone.
		return true
	case j.OneShape():
		kind.tasks = int(j.In[store.Running])
	default:
		kind = unitKind{job: j}
	}
	mayGo, ruled := s.rulings.on(kind, len(s.ask.Victims))
	if !ruled {
		s.unit = append(s.unit[:0], t)
		if kind.tasks != 1 {
			s.unit = appendRunning(s.unit[:0], j)
		}
		mayGo = s.hooks.MayTake(s.pool, s.unit)
		s.rulings.set(kind, ruling{mayGo, len(s.ask.Victims)})
	}
	s.failure.Gangs = s.failure.Gangs || !mayGo && j.Size > 1
	return mayGo
}

// inPlay reports whether a task is in reach, and the pool's limit does not rule it out.
func (s *search) inPlay(t *store.Task) bool { return s.inReach(t) && s.mayGoNext(t) }

// limitInTheWay reports whether the victims so far may have used up the pool's limit, so that a task has no node.
func (s *search) limitInTheWay(shape *store.Shape) bool {
	if s.pool.MayTake == nil || len(s.ask.Victims) == s.lead.victims {
		return false
	}
	for t := range s.inScope {
		if !s.mayGoNext(t) && s.slotsWithoutPool(t.Node, shape) > 0 && couldHold(t.Node, shape) && s.allowed(t) {
			return true
		}
	}
	return false
}
