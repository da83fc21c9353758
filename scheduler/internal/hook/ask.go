package hook

import (
	"fmt"
	"math"

	"github.com/berth/berth/cache"
	"github.com/berth/berth/internal/store"
)

// veto asks each hook in turn, and notes and returns the first refusal.
func veto[F any](s *Set, hooks []Fn[F], about Veto, ask func(F) *Refusal) *Refusal {
	for _, h := range hooks {
		if h.Plugin.Busy {
			continue
		}
		s.Inside = h.Plugin.ID
		r := ask(h.Call)
		s.Leave(r)
		if r != nil {
			about.Plugin, about.Refusal = h.Plugin, r
			s.Trace.Add(about)
			return r
		}
	}
	return nil
}

// Leave marks the end of a hook that answered r, or aborts if that is a failure.
func (s *Set) Leave(r *Refusal) {
	if r != nil && r.Err != nil {
		Abort(r.Err)
	}
	s.Inside = 0
}

// PreEnqueue returns the refusal to try the job, if any.
func (s *Set) PreEnqueue(j *store.Job) *Refusal {
	return veto(s, s.PreEnqueues, Veto{}, func(f func(*store.Job) *Refusal) *Refusal { return f(j) })
}

// Admit returns the refusal to start the tasks, if any.
func (s *Set) Admit(r *Request) *Refusal {
	return veto(s, s.Admissions, Veto{Admission: true, Displacing: r.Displaces}, func(f func(*Request) *Refusal) *Refusal { return f(r) })
}

// Filter returns a general node filter's refusal, if any.
func (s *Set) Filter(c Candidate) *Refusal {
	return veto(s, s.Filters, Veto{}, func(f func(Candidate) *Refusal) *Refusal { return f(c) })
}

// CheckPlacement returns the refusal of a whole placement, if any.
func (s *Set) CheckPlacement(r *Request, placed []Assignment) *Refusal {
	return veto(s, s.PlacementChecks, Veto{}, func(f func(*Request, []Assignment) *Refusal) *Refusal { return f(r, placed) })
}

// FilterVictim returns the refusal of one eviction, if any.
func (s *Set) FilterVictim(t Threat) *Refusal {
	return veto(s, s.VictimFilters, Veto{Victim: t.Victim, Action: t.Action}, func(f func(Threat) *Refusal) *Refusal { return f(t) })
}

// FilterVictims returns the refusal of the request's victims together, if any.
func (s *Set) FilterVictims(r *Request, action, pool string) *Refusal {
	return veto(s, s.SetFilters, Veto{Action: action}, func(f func(*Request, string, string) *Refusal) *Refusal { return f(r, action, pool) })
}

// VictimPools returns the pools that plugins offer an action, or false if one of them refuses it.
func (s *Set) VictimPools(r *Request, action string) (all []Pool, ok bool) {
	refusal := veto(s, s.Pools, Veto{Action: action}, func(f func(*Request, string) ([]Pool, *Refusal)) *Refusal {
		pools, refusal := f(r, action)
		all = append(all, pools...)
		return refusal
	})
	return all, refusal == nil
}

// InPool asks the pool's plugin whether a task is in it.
func (s *Set) InPool(p *Pool, t *store.Task) bool {
	if p.Admits == nil {
		return true
	}
	s.Inside = p.Plugin.ID
	in := p.Admits(cache.Task(store.RefTo(t)))
	s.Inside = 0
	return in
}

// Score returns the sum of the general scorers, in fixed point.
func (s *Set) Score(c Candidate) int64 {
	sum := 0.0
	for _, h := range s.Scorers {
		if !h.Plugin.Busy {
			s.Inside = h.Plugin.ID
			sum += CheckScore(h.Call(c))
			s.Inside = 0
		}
	}
	return Fixed(sum)
}

// maxScore leaves room for a thousand scorers in a fixed-point sum.
const maxScore = 1e10

// CheckScore returns a hook's score, or aborts if it is not a number of a sane size.
func CheckScore(score float64) float64 {
	if !(score <= maxScore && score >= -maxScore) {
		badScore(score)
	}
	return score
}

func badScore(score float64) {
	Abort(fmt.Errorf("the score %v is not between %v and %v", score, -maxScore, maxScore))
}

// Fixed rounds a score to millionths, so that sums which differ only by
// floating-point error tie, and the node's name decides.
func Fixed(score float64) int64 { return int64(math.RoundToEven(min(max(score, -4e12), 4e12) * 1e6)) }

// Lane returns the first opinion, other than zero, on how late the request's lane goes.
func (s *Set) Lane(r *Request) int {
	for _, h := range s.LaneOrders {
		s.Inside = h.Plugin.ID
		rank := h.Call(r)
		if s.Inside = 0; rank != 0 {
			return rank
		}
	}
	return 0
}

// OrderVictims returns the first opinion on which of two victims goes first.
func (s *Set) OrderVictims(a, b *store.Task) int {
	for _, h := range s.VictimOrders {
		s.Inside = h.Plugin.ID
		order := h.Call(cache.Task(store.RefTo(a)), cache.Task(store.RefTo(b)))
		if s.Inside = 0; order != 0 {
			return order
		}
	}
	return 0
}
