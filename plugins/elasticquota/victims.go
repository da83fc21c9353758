package elasticquota

import (
	"math"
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
		taken, least := takenFrom(q, s.resource, set.Tasks)
		s.surplus, holdsAny = s.surplus+taken, holdsAny || taken > 0
		if taken > 0 && s.above() {
			// No victim may be able to come back without borrowing, or it could outrank the claim, for ever.
			if fromSurplus = true; set.Pool == indivisiblePool && s.guaranteed && taken-least < s.surplus {
				return true
			}
		}
		overshot = overshot || s.overshoots(taken)
	}
	return fromSurplus && !overshot || !holdsAny
}

// takenFrom returns what a quota's victims hold, and the least that could start
// again by itself: one task, or the minimum of a gang that goes whole.
func takenFrom(q cache.Quota, r cache.Resource, victims []cache.Task) (taken, least int64) {
	least = math.MaxInt64
	var gangs map[cache.Job][]int64
	for _, t := range victims {
		j, amount := t.Job(), t.Shape().Request(r)
		switch {
		case j.Quota() != q:
			continue
		case j.Missing() > 1:
			if gangs == nil {
				gangs = map[cache.Job][]int64{}
			}
			gangs[j] = append(gangs[j], amount)
		case amount > 0:
			least = min(least, amount)
		}
		taken += amount
	}
	for j, amounts := range gangs {
		slices.Sort(amounts)
		var minimum int64
		for _, amount := range amounts[:min(j.Missing(), len(amounts))] {
			minimum += amount
		}
		if slices.Max(amounts) > 0 {
			least = min(least, minimum)
		}
	}
	return taken, least
}
