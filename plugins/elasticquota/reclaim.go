package elasticquota

import (
	"slices"

	"github.com/berth/berth/cache"
	"github.com/berth/berth/scheduler"
)

// A taker is a job that reclaims, as it stands before any victim of another quota has gone.
type taker struct {
	*ledger
	quota cache.Quota
	needs []need
	// entitled says that the job keeps its quota within its entitlement.
	entitled bool
	// owedIn has, for each length of the job's side, the resources in which it is owed.
	owedIn [][]cache.Resource
	// held is scratch space for what one unit holds.
	held []amount
}

// An amount is so much of one resource.
type amount struct {
	resource cache.Resource
	value    int64
}

// A need is one resource of a request, with what the job's quota had of it before.
type need struct {
	amount
	used int64
	// column stays up to date, as no trial changes demand.
	column *column
}

// pools offers reclaim its tiers, each wider than the one before.
func (p *Plugin) pools(s *scheduler.Session, r scheduler.Request, action scheduler.Action) ([]scheduler.Pool, scheduler.Verdict) {
	if action != scheduler.Reclaim {
		return nil, scheduler.Allow
	}
	books, own := p.ledger(s), r.Job().Quota()
	// No other quota's tasks bear on these two, so the job sleeps through their events.
	if v := withinMax(own, r); !v.Allowed() {
		return nil, v
	}
	if v := books.withinMinIfProtected(r); !v.Allowed() {
		return nil, v
	}
	borrows := func(a amount) bool { return !books.mayReclaim(r, a) }
	if v := p.mustNotBorrow(s, books, r, borrows); !v.Allowed() {
		return nil, v
	}
	t := books.taker(r)
	lenders := t.aboveEntitlement()
	pools := make([]scheduler.Pool, 0, 3)
	if t.surplusEnough(lenders) {
		pools = append(pools, t.pool(surplusTier, lenders))
	}
	pools = append(pools, t.pool(fairerTier, lenders))
	if t.owedAtAll() {
		pools = append(pools, t.pool(uncoveredTier, t.notCovered()))
	}
	pools[len(pools)-1].Limit = p.awaitSurplus(s, t)
	return pools, scheduler.Allow
}

// mayReclaim reports whether a job's quota is below its entitlement with the job's own victims, and within it without them.
func (l *ledger) mayReclaim(r scheduler.Request, a amount) bool {
	return l.mayHold(r.Job().Quota(), amount{a.resource, counted(r, a)})
}

func (l *ledger) taker(r scheduler.Request) *taker {
	t := &taker{ledger: l, quota: r.Job().Quota(), entitled: true, owedIn: [][]cache.Resource{nil}}
	for resource, value := range amounts(r) {
		a := amount{resource, value}
		t.needs = append(t.needs, need{a, committed(t.quota, resource) + r.Freed(resource), l.column(resource)})
		t.entitled = t.entitled && l.mayReclaim(r, a)
	}
	var owedIn []cache.Resource
	for q := range side(t.quota, cache.Quota{}) {
		if l.guarantees(q, amounts(r)) {
			for _, n := range t.needs {
				if _, named := l.guarantee(q, n.resource); named && !slices.Contains(owedIn, n.resource) {
					owedIn = append(owedIn, n.resource)
				}
			}
		}
		t.owedIn = append(t.owedIn, owedIn)
	}
	return t
}

// owedAgainst returns the resources in which the job is owed against a quota. There are none if it is not owed.
func (t *taker) owedAgainst(q cache.Quota) []cache.Resource {
	length := 0
	for range side(t.quota, q) {
		length++
	}
	return t.owedIn[length]
}

func (t *taker) owedAtAll() bool { return len(t.owedIn[len(t.owedIn)-1]) > 0 }

// owedByAll reports whether the job's own quota guarantees it in every resource that any
// quota on its side could, so that it is owed as much as it can be, against every other.
func (t *taker) owedByAll() bool {
	missing := func(n need) bool { return t.minNamed(n.resource) && !slices.Contains(t.owedIn[1], n.resource) }
	return len(t.owedIn[1]) > 0 && !slices.ContainsFunc(t.needs, missing)
}

func (t *taker) pool(tier tier, quotas []cache.Quota) scheduler.Pool {
	return scheduler.Pool{
		Name: tierNames[tier], Quotas: quotas, Widens: true,
		MayTake: func(unit []cache.Task) bool { return t.mayTake(tier, unit) },
	}
}

// aboveEntitlement returns the quotas that the first two tiers can draw on.
func (t *taker) aboveEntitlement() []cache.Quota {
	quotas := []cache.Quota{}
	for q := range t.cluster.Quotas() {
		if t.hasSurplus(q) && (t.entitled || len(t.owedAgainst(q)) > 0) {
			quotas = append(quotas, q)
		}
	}
	return quotas
}

func (t *taker) hasSurplus(q cache.Quota) bool {
	return q != t.quota && slices.ContainsFunc(t.needs, func(n need) bool { return t.above(q, n) })
}

// notCovered returns the quotas that the last tier can draw on.
func (t *taker) notCovered() []cache.Quota {
	quotas := []cache.Quota{}
	for q := range t.cluster.Quotas() {
		owedIn := t.owedAgainst(q)
		if len(owedIn) > 0 && !t.allCovered(q, owedIn) || t.entitled && t.hasSurplus(q) {
			quotas = append(quotas, q)
		}
	}
	return quotas
}

// allCovered reports whether each of a quota's own tasks is sure to be covered: some quota on
// its side is within a guarantee in every resource that they hold. It is a shortcut, and may say no.
func (t *taker) allCovered(q cache.Quota, owedIn []cache.Resource) bool {
	t.held = t.held[:0]
	for plain := range t.cluster.Resources() {
		r := plain.Exact()
		if used := ownUse(q, r); used > 0 {
			t.held = append(t.held, amount{r, used})
		}
	}
	for each := range side(q, t.quota) {
		unnamed := func(a amount) bool {
			_, named := t.guarantee(each, a.resource)
			return !named
		}
		if !slices.ContainsFunc(t.held, unnamed) && t.covers(each, t.held, owedIn) {
			return true
		}
	}
	return len(t.held) == 0
}

// surplusEnough reports whether free room and all that the first tier could give would hold the request.
func (t *taker) surplusEnough(lenders []cache.Quota) bool {
	for _, n := range t.needs {
		room := t.cluster.Idle(n.resource) + t.cluster.Leaving(n.resource)
		for _, q := range lenders {
			// A surplus of another resource lets units go whatever they hold of this one.
			other := func(m need) bool { return m.resource != n.resource && t.above(q, m) }
			if room += ownUse(q, n.resource); !slices.ContainsFunc(t.needs, other) {
				room -= min(t.ownEntitlement(q, n.resource), ownUse(q, n.resource))
			}
		}
		if room < n.value {
			return false
		}
	}
	return true
}
