package elasticquota

import (
	"fmt"
	"slices"

	"github.com/berth/berth/cache"
	"github.com/berth/berth/scheduler"
)

// mayHold reports whether a quota keeps within its entitlement, plain and aged, with so much more.
func (l *ledger) mayHold(q cache.Quota, a amount) bool {
	held := committed(q, a.resource) + a.value
	return l.entitledTo(q, a.resource, held) && l.agedTo(q, a.resource, held)
}

// counted returns how much of a request counts against an entitlement. The job's own victims start
// again on the room that they leave, so it is always more than those free: they cannot make a debt of a surplus.
func counted(r scheduler.Request, a amount) int64 { return max(a.value, r.Freed(a.resource)+1) }

// mustNotBorrow refuses a request that borrows some resource, unless the job is owed.
func (p *Plugin) mustNotBorrow(s *scheduler.Session, l *ledger, r scheduler.Request, borrows func(amount) bool) scheduler.Verdict {
	q := r.Job().Quota()
	var first amount
	for resource, value := range amounts(r) {
		a := amount{resource, value}
		if !borrows(a) {
			continue
		}
		if l.overEveryGuarantee(r, a) {
			return p.awaitShare(s, l, r, a)
		}
		if first.value == 0 {
			first = a
		}
	}
	if first.value == 0 || l.owedToDisplace(r) {
		return scheduler.Allow
	}
	// Less use of another resource could make the job owed, so the refusal can promise nothing about this one.
	message := fmt.Sprintf("%s of %s", borrowMessage(q), first.resource.Name())
	return borrowRefusal.AboutQuota(q).Because(message).Until(l.withinAged(q, first.resource, counted(r, first)).Reason().Until)
}

// owedToDisplace reports whether the job is owed, and so against each other quota whose claims it would take.
func (l *ledger) owedToDisplace(r scheduler.Request) bool {
	q := r.Job().Quota()
	notOwed := func(rival cache.Job) bool { return rival.Quota() != q && !l.owed(q, rival.Quota(), amounts(r)) }
	return l.owed(q, cache.Quota{}, amounts(r)) && !slices.ContainsFunc(r.Outranked(), notOwed)
}

// sparesOwedClaims keeps a job that is not owed from taking the claim of one that is. That one would evict
// again, and the circle rule would then keep it from its guarantee (G11). An entitlement is no excuse, as idle room that nobody can use inflates it.
func (l *ledger) sparesOwedClaims(r scheduler.Request) scheduler.Verdict {
	q := r.Job().Quota()
	for _, rival := range r.Outranked() {
		other := rival.Quota()
		if other != q && !l.owed(q, other, amounts(r)) && l.owed(other, q, l.needsOf(rival)) {
			return borrowRefusal.AboutQuota(q).Because(fmt.Sprintf("it would take the claim of job %q, which is within its guarantee", rival.Name()))
		}
	}
	return scheduler.Allow
}

// overEveryGuarantee reports whether one amount alone keeps the job from being owed,
// at each quota that has a guarantee in anything that it requests.
func (l *ledger) overEveryGuarantee(r scheduler.Request, a amount) bool {
	for q := range side(r.Job().Quota(), cache.Quota{}) {
		limit, named := l.guarantee(q, a.resource)
		if named && committed(q, a.resource)+a.value > limit {
			continue
		}
		for other := range amounts(r) {
			if _, named := l.guarantee(q, other); named {
				return false
			}
		}
	}
	return true
}

var borrowRefusal = scheduler.Refuse(CodeBorrow).ForClass()

func borrowMessage(q cache.Quota) string {
	if q.Name() == "" {
		return "the default quota would borrow above its entitlement"
	}
	return "it would borrow above its entitlement"
}
