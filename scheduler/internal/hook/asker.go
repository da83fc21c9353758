package hook

import (
	"github.com/berth/berth/cache"
	"github.com/berth/berth/internal/store"
)

// An Asker asks the hooks that apply to one job. Every refusal goes into its log,
// so no caller can forget one that the job should be woken for (G8).
type Asker struct {
	*JobHooks
	set *Set
	log *Log
}

// veto asks each hook in turn, and logs and returns the first refusal.
func veto[F any](a Asker, hooks []Fn[F], about Veto, ask func(F) *Refusal) *Refusal {
	for _, h := range hooks {
		// Every eviction passes every filter (G3), in a plugin's own what-if too.
		if h.Plugin.asking && about.Action == "" {
			continue
		}
		outer := a.set.enter(h.Plugin)
		r := ask(h.Call)
		a.set.leaveWith(outer, r)
		if r != nil {
			about.Plugin, about.Refusal = h.Plugin, r
			a.log.Add(about)
			return r
		}
	}
	return nil
}

// PreEnqueue returns the refusal to try the job, if any.
func (a Asker) PreEnqueue(j *store.Job) *Refusal {
	return veto(a, a.PreEnqueues, Veto{}, func(f func(*store.Job) *Refusal) *Refusal { return f(j) })
}

// Admit returns the refusal to start the tasks, if any.
func (a Asker) Admit(r *Request) *Refusal {
	about := Veto{Admission: true, Displacing: r.Displaces}
	return veto(a, a.Admissions, about, func(f func(*Request) *Refusal) *Refusal { return f(r) })
}

// OfferedSets returns the sets of nodes of each plugin that offers any, or false if one refuses.
func (a Asker) OfferedSets(r *Request) (offers [][]NodeSet, ok bool) {
	refusal := veto(a, a.NodeSets, Veto{}, func(f func(*Request) ([]NodeSet, *Refusal)) *Refusal {
		sets, refusal := f(r)
		if len(sets) > 0 {
			offers = append(offers, sets)
		}
		return refusal
	})
	return offers, refusal == nil
}

// Preferred returns the first node that a hook prefers for the task and that suits it, or nil.
func (a Asker) Preferred(t *store.Task, suits func(*store.Node) bool) *store.Node {
	for _, h := range a.Preferences {
		if h.Plugin.asking {
			continue
		}
		outer := a.set.enter(h.Plugin)
		n := h.Call(t)
		a.set.leave(outer)
		if n != nil && suits(n) {
			return n
		}
	}
	return nil
}

// Filter returns the refusal of a node filter that sees the session, if any.
func (a Asker) Filter(c Candidate) *Refusal {
	return veto(a, a.Filters, Veto{}, func(f func(Candidate) *Refusal) *Refusal { return f(c) })
}

// Score returns the sum of the scorers that see the session, in fixed point.
func (a Asker) Score(c Candidate) int64 {
	sum := 0.0
	for _, h := range a.Scorers {
		if !h.Plugin.asking {
			outer := a.set.enter(h.Plugin)
			sum += CheckScore(h.Call(c))
			a.set.leave(outer)
		}
	}
	return Fixed(sum)
}

// CheckPlacement returns the refusal of a whole placement, if any.
func (a Asker) CheckPlacement(r *Request, placed []Assignment) *Refusal {
	return veto(a, a.PlacementChecks, Veto{}, func(f func(*Request, []Assignment) *Refusal) *Refusal { return f(r, placed) })
}

// LaneRank returns how late each lane order puts the request's lane, or nil if none holds it back.
func (a Asker) LaneRank(r *Request) (ranks []int) {
	for _, h := range a.LaneOrders {
		outer := a.set.enter(h.Plugin)
		rank := h.Call(r)
		a.set.leave(outer)
		if rank <= 0 {
			continue
		}
		if ranks == nil {
			ranks = make([]int, len(a.set.Plugins))
		}
		ranks[h.Plugin.ID-1] = max(ranks[h.Plugin.ID-1], rank)
	}
	return ranks
}

// FilterVictim returns the refusal of one eviction, if any.
func (a Asker) FilterVictim(t Threat) *Refusal {
	about := Veto{Victim: t.Victim, Action: t.Action}
	return veto(a, a.VictimFilters, about, func(f func(Threat) *Refusal) *Refusal { return f(t) })
}

// FilterVictims returns the refusal of the request's victims together, if any.
func (a Asker) FilterVictims(r *Request, action, pool string) *Refusal {
	ask := func(f func(*Request, string, string) *Refusal) *Refusal { return f(r, action, pool) }
	return veto(a, a.SetFilters, Veto{Action: action}, ask)
}

// VictimPools returns the pools that plugins offer an action, or false if one of them refuses it.
func (a Asker) VictimPools(r *Request, action string) (all []Pool, ok bool) {
	refusal := veto(a, a.Pools, Veto{Action: action}, func(f func(*Request, string) ([]Pool, *Refusal)) *Refusal {
		pools, refusal := f(r, action)
		all = append(all, pools...)
		return refusal
	})
	if refusal != nil {
		return nil, false
	}
	return all, true
}

// InPool asks the pool's plugin whether a task is in it.
func (a Asker) InPool(p *Pool, t *store.Task) bool {
	if p.Admits == nil {
		return true
	}
	outer := a.set.enter(p.Plugin)
	in := p.Admits(cache.Task(store.RefTo(t)))
	a.set.leave(outer)
	return in
}

// MayTake asks the pool's plugin whether some running tasks of one job may go now.
func (a Asker) MayTake(p *Pool, unit []*store.Task) bool {
	if p.MayTake == nil {
		return true
	}
	a.set.unit = a.set.unit[:0]
	for _, t := range unit {
		a.set.unit = append(a.set.unit, cache.Task(store.RefTo(t)))
	}
	outer := a.set.enter(p.Plugin)
	may := p.MayTake(a.set.unit)
	a.set.leave(outer)
	return may
}

// PoolFailed logs why a pool that gave no plan was no larger.
func (a Asker) PoolFailed(p *Pool, action string) {
	if p.Limit != nil {
		a.set.leaveWith(a.set.enter(p.Plugin), p.Limit)
		a.log.Add(Veto{Plugin: p.Plugin, Refusal: p.Limit, Action: action})
	}
}

// OrderVictims returns the first opinion on which of two victims goes first.
func (a Asker) OrderVictims(x, y *store.Task) int {
	for _, h := range a.VictimOrders {
		outer := a.set.enter(h.Plugin)
		order := h.Call(cache.Task(store.RefTo(x)), cache.Task(store.RefTo(y)))
		a.set.leave(outer)
		if order != 0 {
			return order
		}
	}
	return 0
}
