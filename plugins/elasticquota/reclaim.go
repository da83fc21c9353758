package elasticquota

import (
	"slices"

	"github.com/berth/berth/cache"
	"github.com/berth/berth/scheduler"
)

// The two passes of reclaim.
const (
	// surplusPool leaves each victim's quota at or above its entitlement.
	surplusPool = "elasticquota/surplus"
	// indivisiblePool lets victims take their quota below by less than any one of them, for a job within its own quota's min.
	indivisiblePool = "elasticquota/indivisible"
)

// A stake is how a quota stands in one resource that the waiting job requests.
type stake struct {
	resource cache.Resource
	// used is what the quota's own tasks hold, and surplus how far that is above its entitlement.
	used, surplus int64
	// contended says that the quota is entitled to less than it asks for. In any
	// other resource its entitlement is its demand, which every eviction goes below.
	contended bool
	// guaranteed says that the waiting job stays within its own quota's min.
	guaranteed bool
}

// A need is one resource of a request.
type need struct {
	*column
	amount     int64
	guaranteed bool
}

func (l *ledger) needs(r scheduler.Request) (needs []need) {
	own := r.Job().Quota()
	for resource, amount := range r.Amounts() {
		needs = append(needs, need{l.column(resource), amount, guaranteed(own, resource, r, amount)})
	}
	return needs
}

// guaranteed reports whether the request stays within its quota's min, whichever of its tasks the trial has placed.
func guaranteed(own cache.Quota, resource cache.Resource, r scheduler.Request, amount int64) bool {
	limit := own.Min(resource)
	if amount > limit {
		return false
	}
	used := committed(own, resource)
	for _, t := range r.Tasks() {
		if t.Phase() == cache.Running {
			used -= t.Shape().Request(resource)
		}
	}
	return used+amount <= limit
}

// stakes appends a quota's stake in each need. Tasks outside the tree's leaves are entitled to nothing.
func (l *ledger) stakes(list []stake, q cache.Quota, needs []need) []stake {
	a := l.accounts[q]
	for _, n := range needs {
		s := stake{resource: n.resource, used: committed(q, n.resource), contended: true, guaranteed: n.guaranteed}
		if s.surplus = s.used; a != nil && q.Leaf() {
			share := l.share(n.column, a)
			s.surplus, s.contended = s.used-share, share < n.cells[a.index].demand
		} else {
			for child := range q.Children() {
				s.used -= committed(child, n.resource)
			}
			s.surplus = s.used
		}
		list = append(list, s)
	}
	return list
}

// pools offers reclaim the tasks of quotas that are above their entitlement.
func (p *Plugin) pools(s *scheduler.Session, r scheduler.Request, action scheduler.Action) ([]scheduler.Pool, scheduler.Verdict) {
	if action != scheduler.Reclaim {
		return nil, scheduler.Allow
	}
	books, own := p.ledger(s), r.Job().Quota()
	// No other quota's tasks bear on these two, so the job sleeps through their events.
	for _, v := range [...]scheduler.Verdict{withinMax(own, r), withinMinIfProtected(r)} {
		if !v.Allowed() {
			return nil, v
		}
	}
	for resource, amount := range r.Amounts() {
		if !books.entitledTo(own, resource, committed(own, resource)+amount) {
			return nil, books.borrows(own, resource, amount).WakeOn(entitlementEvents(scheduler.TaskLeaving, scheduler.ClaimDropped)...)
		}
	}

	return p.surplusPools(s, books.needs(r), own), scheduler.Allow
}

func (p *Plugin) surplusPools(s *scheduler.Session, needs []need, own cache.Quota) []scheduler.Pool {
	quotas, over, guaranteed := []cache.Quota{}, map[cache.Quota][]stake{}, false
	var stakes []stake
	for _, q := range p.borrowers(s, needs) {
		if stakes = p.books.stakes(stakes[:0], q, needs); q != own && slices.ContainsFunc(stakes, stake.above) {
			over[q], quotas = slices.Clone(stakes), append(quotas, q)
			guaranteed = guaranteed || slices.ContainsFunc(stakes, func(s stake) bool { return s.above() && s.guaranteed })
		}
	}
	inSurplus := func(t cache.Task) bool { return holdsSurplus(t, over[t.Job().Quota()]) }
	pools := []scheduler.Pool{{Name: surplusPool, Quotas: quotas, Limit: p.noSurplus(), Admits: func(t cache.Task) bool {
		overshoots := func(s stake) bool { return s.overshoots(t.Shape().Request(s.resource)) }
		return !slices.ContainsFunc(over[t.Job().Quota()], overshoots) && inSurplus(t)
	}}}
	if !surplusEnough(s.Cluster(), needs, over) {
		pools[0].Quotas = quotas[:0]
	}
	if guaranteed {
		pools = append(pools, scheduler.Pool{Name: indivisiblePool, Quotas: quotas, Admits: inSurplus})
	}
	return pools
}

// borrowers returns the quotas that may be above their entitlement in any of the needs.
func (p *Plugin) borrowers(s *scheduler.Session, needs []need) (quotas []cache.Quota) {
	for i, n := range needs {
		if !n.borrowersKnown || n.borrowersAt != n.version {
			s.Committed(func() { p.books.findBorrowers(needs[i : i+1]) })
		}
		for _, q := range n.borrowers {
			if i == 0 || !slices.Contains(quotas, q) {
				quotas = append(quotas, q)
			}
		}
	}
	return quotas
}

func (l *ledger) findBorrowers(one []need) {
	c := one[0].column
	c.borrowers, c.borrowersKnown, c.borrowersAt = nil, true, c.version
	l.borrowersSought = true
	var stakes []stake
	for q := range l.cluster.Quotas() {
		if stakes = l.stakes(stakes[:0], q, one); stakes[0].above() {
			c.borrowers = append(c.borrowers, q)
		}
	}
}

func (s stake) above() bool { return s.surplus > 0 }

// overshoots reports whether taking so much would leave the quota below an entitlement that counts.
func (s stake) overshoots(taken int64) bool {
	return taken > 0 && taken > s.surplus && (s.above() || s.contended)
}

// holdsSurplus reports whether the task, or a fellow that it may have to go with,
// holds a resource in which its quota is above its entitlement.
func holdsSurplus(t cache.Task, stakes []stake) bool {
	holds := func(t cache.Task) bool {
		return slices.ContainsFunc(stakes, func(s stake) bool { return s.above() && t.Shape().Request(s.resource) > 0 })
	}
	if holds(t) {
		return true
	}
	for fellow := range t.Job().Tasks() {
		if _, placed := fellow.Node(); placed && holds(fellow) {
			return true
		}
	}
	return false
}

// surplusEnough reports whether free room and all surpluses together could hold the request.
func surplusEnough(cluster cache.Cluster, needs []need, over map[cache.Quota][]stake) bool {
	for i, n := range needs {
		room := cluster.Idle(n.resource) + cluster.Leaving(n.resource)
		for _, stakes := range over {
			if s := stakes[i]; s.above() || s.contended {
				room += max(s.surplus, 0)
			} else {
				room += s.used
			}
		}
		if room < n.amount {
			return false
		}
	}
	return true
}

func (p *Plugin) noSurplus() scheduler.Verdict {
	p.surplusAwaited = true
	return scheduler.Refuse(CodeNoSurplus).Because("other quotas have too little above their entitlement").ForClass().
		WakeOn(entitlementEvents(scheduler.TaskLeaving, scheduler.ClaimDropped, scheduler.TaskStaying)...)
}
