package elasticquota

import (
	"slices"

	"github.com/berth/berth/cache"
	"github.com/berth/berth/scheduler"
)

// leavesEntitlement refuses victims that would take another quota below its entitlement.
func (p *Plugin) leavesEntitlement(s *scheduler.Session, set scheduler.VictimSet) scheduler.Verdict {
	if set.Action != scheduler.Reclaim && set.Action != scheduler.Requeue {
		return scheduler.Allow
	}
	books := p.ledger(s)
	judged := []cache.Quota{set.Request.Job().Quota()}
	var needs []need
	for _, t := range set.Tasks {
		q := t.Job().Quota()
		if slices.Contains(judged, q) {
			continue
		}
		if judged = append(judged, q); needs == nil {
			needs = books.needs(set.Request)
		}
		if !mayLose(q, books.stakes(nil, q, needs), set) {
			return p.noSurplus()
		}
	}
	return scheduler.Allow
}

// mayLose judges one quota's victims. Its stakes are those with the victims already gone.
func mayLose(q cache.Quota, stakes []stake, set scheduler.VictimSet) bool {
	holdsAny, fromSurplus, overshot := false, false, false
	for _, s := range stakes {
		taken, last := takenFrom(q, s.resource, set.Tasks)
		s.surplus, holdsAny = s.surplus+taken, holdsAny || taken > 0
		if taken > 0 && s.above() {
			// The quota was still above its entitlement until its last victim went.
			if fromSurplus = true; set.Pool == indivisiblePool && s.guaranteed && taken-last < s.surplus {
				return true
			}
		}
		overshot = overshot || s.overshoots(taken)
	}
	return fromSurplus && !overshot || !holdsAny
}

// takenFrom returns what a quota's victims hold, and the most that any indivisible one of them does: a task, or a gang's minimum.
func takenFrom(q cache.Quota, r cache.Resource, victims []cache.Task) (taken, largest int64) {
	var gangs map[cache.Job][]int64
	for _, t := range victims {
		j, amount := t.Job(), t.Shape().Request(r)
		if j.Quota() != q {
			continue
		}
		if taken, largest = taken+amount, max(largest, amount); j.Missing() > 1 {
			if gangs == nil {
				gangs = map[cache.Job][]int64{}
			}
			gangs[j] = append(gangs[j], amount)
		}
	}
	for j, amounts := range gangs {
		slices.Sort(amounts)
		var minimum int64
		for _, amount := range amounts[max(len(amounts)-j.Missing(), 0):] {
			minimum += amount
		}
		largest = max(largest, minimum)
	}
	return taken, largest
}
