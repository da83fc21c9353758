package elasticquota

import (
	"slices"

	"github.com/berth/berth/cache"
	"github.com/berth/berth/scheduler"
)

// outsideTiers reports whether victims can be of another quota without coming from one of this plugin's pools.
func outsideTiers(action scheduler.Action, pool string) bool {
	return action == scheduler.Requeue || action == scheduler.Reclaim && !slices.Contains(tierNames[:], pool)
}

// leavesEntitlement refuses such victims if they would take their quota below its entitlement.
func (p *Plugin) leavesEntitlement(s *scheduler.Session, set scheduler.VictimSet) scheduler.Verdict {
	judged := []cache.Quota{set.Request.Job().Quota()}
	for _, t := range set.Tasks {
		q := t.Job().Quota()
		if slices.Contains(judged, q) {
			continue
		}
		if !p.ledger(s).mayLose(q, set) {
			return noSurplus
		}
		judged = append(judged, q)
	}
	return scheduler.Allow
}

// mayLose judges one quota's victims, which are leaving already. They must come from a surplus
// in some resource that the job requests, and take the quota below its entitlement in none.
func (l *ledger) mayLose(q cache.Quota, set scheduler.VictimSet) bool {
	held := sum(nil, slices.DeleteFunc(slices.Clone(set.Tasks), func(t cache.Task) bool { return t.Job().Quota() != q }))
	holdsAny, fromSurplus := false, false
	for r := range amounts(set.Request) {
		taken, left, share := valueOf(held, r), ownUse(q, r), l.ownEntitlement(q, r)
		if taken == 0 {
			continue
		}
		above := left+taken > share
		// Where a quota is entitled to all that it demands, every eviction would go below.
		if left < share && (above || share < l.column(r).cells[l.accounts[q].index].demand) {
			return false
		}
		holdsAny, fromSurplus = true, fromSurplus || above
	}
	return fromSurplus || !holdsAny
}
