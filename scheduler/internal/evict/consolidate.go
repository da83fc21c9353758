package evict

import (
	"cmp"
	"slices"

	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/hook"
)

// consolidate moves tasks of any quota, and of no higher priority, to other nodes. It moves as few as it can.
type consolidate struct{ job *store.Job }

func (consolidate) action() string              { return Consolidate }
func (consolidate) needsOffer() bool            { return false }
func (consolidate) moves() bool                 { return true }
func (consolidate) importance(*store.Job) int64 { return 0 }

func (r consolidate) terms(j *store.Job) terms {
	if j.Rank <= r.job.Priority {
		return singly | whole
	}
	return 0
}

func (r consolidate) stock(to *stock, s *store.Store, quotas []*store.Quota) {
	if quotas == nil {
		quotas = s.Quotas()
	}
	for _, q := range quotas {
		to.addTiersBelow(q, r.job.Priority, true)
	}
}

func (consolidate) shared() (rule, ruleKey) { return nil, ruleKey{} }

// lacksOnlyAPlace reports whether some choice of the ask is admitted, and has room
// in the cluster as a whole. Victims that come back elsewhere help with neither.
func (s *search) lacksOnlyAPlace() bool {
	for i := range s.ask.Choices() {
		s.ask.Choose(i)
		if s.hooks.Admit(&s.ask.Request) != nil {
			continue
		}
		if s.totalEnough() {
			return true
		}
		s.failure.Elsewhere = true
	}
	return false
}

// mayMove reports whether some node had room for a task when its shape was first asked about.
func (s *search) mayMove(t *store.Task) bool {
	ok, asked := s.movable[t.Shape]
	if !asked {
		ok = slices.ContainsFunc(s.store.Slots, func(n *store.Node) bool {
			return s.reader.Read(n, store.Later).Fits(t.Shape) && n.Kind.Accepts(t.Shape)
		})
		s.movable[t.Shape] = ok
	}
	s.failure.Elsewhere = s.failure.Elsewhere || !ok
	return ok
}

// moves returns where each victim would go with some of the ask's tasks placed, or false
// if one has nowhere. For a rule that does not move its victims there is nothing to find.
func (s *search) moves(placed []hook.Assignment) (moves []hook.Assignment, ok bool) {
	if !s.rule.moves() {
		return nil, true
	}
	defer s.store.Rollback(s.store.Mark())
	byJob := groupedByJob(s.ask.Evicted())
	s.placeAll(placed)
	for _, tasks := range byJob {
		homes, ok := s.Rehome(tasks)
		if !ok {
			s.failure.Elsewhere = true
			return nil, false
		}
		for _, at := range homes {
			if at.Task.Phase.Holds() {
				s.store.TryAgain(at.Task)
			}
			s.store.TryPlaceAt(at.Task, at.Spot())
		}
		moves = append(moves, homes...)
	}
	if !s.standsBesideMoves(placed) {
		s.failure.Elsewhere = true
		return nil, false
	}
	return moves, true
}

// standsBesideMoves reports whether each placed task could still start if the victims came back first. It would evict them again otherwise (G7).
func (s *search) standsBesideMoves(placed []hook.Assignment) bool {
	if !s.related() && len(s.hooks.Filters) == 0 && !s.placer.Filtered(s.ask) {
		return true
	}
	return !slices.ContainsFunc(placed, func(at hook.Assignment) bool {
		defer s.store.Rollback(s.store.Mark())
		s.store.Try(at.Task, store.Pending, nil)
		return !s.placer.Takes(s.ask, at.Task, at.Node, store.Later)
	})
}

// groupedByJob returns the tasks of each job together. Those that ask for most, which are hardest to place, come first.
func groupedByJob(tasks []*store.Task) (groups [][]*store.Task) {
	at := map[*store.Job]int{}
	for _, t := range tasks {
		if _, seen := at[t.Job]; !seen {
			at[t.Job], groups = len(groups), append(groups, nil)
		}
		groups[at[t.Job]] = append(groups[at[t.Job]], t)
	}
	slices.SortStableFunc(groups, func(a, b []*store.Task) int {
		return cmp.Compare(partOfNode(b[0], longRun), partOfNode(a[0], longRun))
	})
	return groups
}
