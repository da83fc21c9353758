package evict

import (
	"slices"

	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/hook"
)

// spareAll lets every victim stay that the job can do without (G4), and returns the job's
// placement after that. It reports false if the victims are not legal in the pool.
func (s *search) spareAll(placed []hook.Assignment) ([]hook.Assignment, bool) {
	mark := s.store.Mark()
	// Sparing seldom makes the other victims illegal, so that is first checked only at the end.
	if spared := s.spareWhile(slices.Clone(placed), func() bool { return true }); s.legal() {
		return spared, true
	}
	s.store.Rollback(mark)
	placed = s.spareWhile(placed, s.legal)
	return placed, s.legal()
}

func (s *search) legal() bool {
	if s.lead.rule != nil || s.ask.Varies() {
		return s.stillOffered()
	}
	return s.orderable(0)
}

func (s *search) spareWhile(placed []hook.Assignment, legal func() bool) []hook.Assignment {
	fits := func() bool {
		better, ok := s.fit()
		if ok && legal() {
			placed = append(placed[:0], better...)
			return true
		}
		return (s.ask.Unlike() || s.rule.moves() || s.related()) && s.holds(placed) && legal()
	}
	var needed func([][]*store.Task) []bool
	if s.ask.Need > 1 && !s.ask.Unlike() && len(s.hooks.Filters) == 0 && !s.related() && !s.Exhaustive {
		needed = func(reprieves [][]*store.Task) []bool { return s.plainlyNeeded(reprieves, placed) }
	}
	s.spare(0, fits, needed)
	s.ask.UseAssigned(placed)
	return placed
}

// spare lets victims from an index on stay, the most important first, as long as
// fits holds. It goes round until nothing changes, as filters need not be
// monotonic. needed, unless nil, may rule reprieves out cheaply.
func (s *search) spare(from int, fits func() bool, needed func([][]*store.Task) []bool) {
	for changed := true; changed; {
		changed = false
		reprieves := s.reprieves(s.ask.Victims[from:])
		var skip []bool
		if needed != nil {
			skip = needed(reprieves)
		}
		for i, tasks := range reprieves {
			if skip != nil && skip[i] || tasks[0].Phase != store.Leaving {
				continue
			}
			mark := s.store.Mark()
			if s.restore(tasks) && fits() {
				changed = true
				// What was ruled out stays so, unless a filter can change its mind.
				if skip != nil && s.placer.Filtered(s.ask) {
					skip = nil
				}
			} else {
				s.store.Rollback(mark)
			}
		}
	}
}

// reprieves lists the ways to let victims stay, for the most important first. A
// gang that goes whole may stay whole, or with the first or the last tasks that
// make up its minimum. Any other victim may stay alone.
func (s *search) reprieves(victims []*store.Task) (list [][]*store.Task) {
	victims = slices.DeleteFunc(slices.Clone(victims), func(t *store.Task) bool { return !isLeaving(t) })
	slices.SortFunc(victims, func(a, b *store.Task) int { return s.compare(b, a) })
	var gangs map[*store.Job][]*store.Task
	for _, t := range victims {
		if t.Job.Size > 1 && t.Job.In[store.Running] == 0 {
			if gangs == nil {
				gangs = map[*store.Job][]*store.Task{}
			}
			gangs[t.Job] = append(gangs[t.Job], t)
		}
	}
	for i, t := range victims {
		gang := gangs[t.Job]
		if len(gang) > 1 && gang[0] == t {
			list = append(list, gang)
			if missing := t.Job.Missing(); s.ruleOf(t.Job).terms(t.Job)&singly != 0 && missing > 1 && missing < len(gang) {
				list = append(list, gang[:missing], gang[len(gang)-missing:])
			}
		}
		if len(gang) < 2 || s.ruleOf(t.Job).terms(t.Job)&singly != 0 && t.Job.Missing() < len(gang) {
			list = append(list, victims[i:i+1])
		}
	}
	return list
}

// restore lets victims stay, and reports whether their job is then still at its minimum or untouched.
func (s *search) restore(tasks []*store.Task) bool {
	j := tasks[0].Job
	for _, t := range tasks {
		if t.Phase == store.Leaving {
			s.store.Try(t, store.Running, t.Node)
		}
	}
	return j.Missing() <= 0 || !slices.ContainsFunc(s.ask.Victims, func(t *store.Task) bool {
		return t.Job == j && t.Phase == store.Leaving
	})
}

// plainlyNeeded reports, for each reprieve, whether it would leave the tasks of a
// gang of one shape without room. Where nodes are judged each alone, only the
// tasks on the victims' own nodes need to be placed again to know that.
func (s *search) plainlyNeeded(reprieves [][]*store.Task, placed []hook.Assignment) []bool {
	defer s.store.Rollback(s.store.Mark())
	s.placeAll(placed)
	needed := make([]bool, len(reprieves))
	var moved []*store.Task
	for i, victims := range reprieves {
		mark := s.store.Mark()
		moved = moved[:0]
		for _, v := range victims {
			s.store.Try(v, store.Running, v.Node)
			first := len(moved)
			for _, t := range v.Node.Tasks {
				if t.Job == s.ask.Job && t.Token == 0 {
					moved = append(moved, t)
				}
			}
			for _, t := range moved[first:] {
				s.store.Try(t, store.Pending, nil)
			}
		}
		for _, t := range moved {
			n := s.placer.Best(s.ask, t, store.Later)
			if n == nil {
				needed[i] = true
				break
			}
			s.store.TryPlace(t, n)
		}
		s.store.Rollback(mark)
	}
	return needed
}
