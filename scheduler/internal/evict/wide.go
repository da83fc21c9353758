package evict

import (
	"cmp"
	"math"
	"slices"

	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/hook"
)

// A wideVictim is a gang whose leaving is sure to make room for several of the ask's tasks.
// The greedy pass prices one task at a time, and so overlooks that it is only one job.
type wideVictim struct {
	task *store.Task
	// slots is for how many.
	slots int64
	cost  cost
}

// withWideVictims returns a plan that starts from such gangs, none more important than the victims of a plan to beat.
func (s *search) withWideVictims(rival *draft) draft {
	if s.ask.Need < 2 || s.rule.moves() {
		return draft{}
	}
	limit := cost{importance: math.MaxInt64, count: math.MaxInt64}
	if rival.found() {
		limit = rival.cost
	}
	gangs := s.wideVictims(s.mainPart().Shape, limit)
	if len(gangs) == 0 {
		return draft{}
	}
	return s.draft(func() ([]hook.Assignment, bool) {
		if !s.takeWidest(gangs, int64(s.homeless())) {
			return nil, false
		}
		return s.greedy()
	})
}

func (s *search) wideVictims(shape *store.Shape, limit cost) (gangs []wideVictim) {
	var last *store.Job
	seen := map[*store.Job]bool{}
	for t := range s.inScope {
		j := t.Job
		if j.Whole < 2 || j == last || seen[j] {
			continue
		}
		last = j
		each := slotsFreed(t.Shape, shape)
		if each == 0 || s.rule.importance(j) > limit.importance {
			continue
		}
		seen[j] = true
		g := wideVictim{t, min(each*int64(j.Whole), int64(s.ask.Need)), s.costOfUnit(t)}
		if g.cost.count < limit.count {
			gangs = append(gangs, g)
		}
	}
	slices.SortFunc(gangs, func(a, b wideVictim) int { return cmp.Or(a.cost.compare(b.cost), s.compare(a.task, b.task)) })
	return gangs
}

// slotsFreed returns how many tasks of a shape fit in the room of one victim.
func slotsFreed(victim, shape *store.Shape) int64 {
	slots := int64(math.MaxInt32)
	for _, a := range shape.Request {
		slots = min(slots, victim.Amount(a.ID)/a.Value)
	}
	return slots
}

// takeWidest takes the cheapest of the gangs that make room for most tasks for their weight, again
// and again while several lack room. It reports whether it took any.
func (s *search) takeWidest(gangs []wideVictim, homeless int64) (took bool) {
	for homeless > 1 && len(gangs) > 0 && !s.proof.mustStop() {
		widest := 0
		for i, g := range gangs {
			if min(g.slots, homeless)*gangs[widest].cost.count > min(gangs[widest].slots, homeless)*g.cost.count {
				widest = i
			}
		}
		g := gangs[widest]
		gangs = slices.Delete(gangs, widest, widest+1)
		if g.task.Node.Kind.Accepts(s.mainPart().Shape) && s.allowed(g.task) && s.mayGoNext(g.task) && s.takeIfAccepted(g.task) {
			homeless, took = homeless-g.slots, true
		}
	}
	return took
}

// homeless counts the tasks of the ask that have no room as things are.
func (s *search) homeless() int {
	defer s.store.Rollback(s.store.Mark())
	s.ask.Choose(0)
	homeless := len(s.ask.Tasks)
	for _, t := range s.ask.Tasks {
		n := s.placer.Best(s.ask, t, store.Later)
		if n == nil {
			break
		}
		s.store.TryPlace(t, n)
		homeless--
	}
	return homeless
}
