package solve

import (
	"math"
	"slices"

	"github.com/berth/berth/internal/store"
)

// A claimFloor saves a look at the claimants. Invariant: no job with a claim has a lower priority.
type claimFloor struct{ priority int }

// NoteClaimant must be told of each job that has claims, whenever it changes.
func (s *Solver) NoteClaimant(j *store.Job) { s.floor.priority = min(s.floor.priority, j.Priority) }

// lift takes a job's claims away, in the trial.
func (s *Solver) lift(j *store.Job) {
	for _, t := range j.Claims {
		if t.Phase == store.Claimed {
			s.Store.Try(t, store.Pending, nil)
		}
	}
}

// outrankable returns the sets of claimants whose room a job may try to take: all
// that it outranks, and then, in case that would be borrowing, those of its own quota.
func (s *Solver) outrankable(j *store.Job) [][]*store.Job {
	if j.Priority <= s.floor.priority && !s.Exhaustive {
		return nil
	}
	var all, own []*store.Job
	s.floor.priority = math.MaxInt
	for _, rival := range s.Store.Claimants {
		s.NoteClaimant(rival)
		switch {
		case !Outranks(j, rival):
		case s.Store.HasTaken(rival, j):
			s.failure.Circle = true
		case s.Plan.Claims(rival):
			s.failure.FreshClaims = true
		default:
			all = append(all, rival)
		}
	}
	if all == nil {
		return nil
	}
	slices.SortFunc(all, store.CompareJobs)
	for _, rival := range all {
		if rival.Quota == j.Quota {
			own = append(own, rival)
		}
	}
	if len(own) == 0 || len(own) == len(all) {
		return [][]*store.Job{all}
	}
	return [][]*store.Job{all, own}
}

// Outranks reports whether a job may take a rival's claims, as far as the core is concerned (G6).
//
// A job that has claims leaves those of other quotas alone. Its quota may be within
// its entitlement only because its victims are leaving: see [Solver.outranksUnaided].
func Outranks(j, rival *store.Job) bool {
	return rival.Rank < j.Priority && (len(j.Claims) == 0 || rival.Quota == j.Quota)
}

// outranksUnaided reports whether the job may take other quotas' claims without counting
// victims of its own. Those could start again on idle room, so that its quota would borrow
// after all, and the outranked job would reclaim from it again.
func (s *Solver) outranksUnaided(rivals []*store.Job) bool {
	ask := s.ask
	if !slices.ContainsFunc(rivals, func(rival *store.Job) bool { return rival.Quota != ask.Job.Quota }) {
		return true
	}
	defer s.Store.Rollback(s.Store.Mark())
	for _, rival := range rivals {
		s.lift(rival)
	}
	ask.View, ask.Displaces, ask.Lifted, ask.Victims = store.Later, true, rivals, nil
	for i := range ask.Choices() {
		ask.Choose(i)
		if ask.Hooks.Admit(&ask.Request) != nil {
			return false
		}
	}
	return true
}

// giveBack restores each lifted claim that a proposal can do without, and returns the jobs of the others.
func (s *Solver) giveBack(lifted []*store.Job, p *Proposal) (outranked []*store.Job) {
	for _, rival := range lifted {
		mark := s.Store.Mark()
		for _, t := range rival.Claims {
			s.Store.TryAt(t, store.Claimed, t.ClaimedSpot())
		}
		if !s.placer.Holds(s.ask, p.View, p.Placed) || !s.planner.Accepted(s.ask) {
			s.Store.Rollback(mark)
			outranked = append(outranked, rival)
		}
	}
	return outranked
}
