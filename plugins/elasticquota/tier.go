package elasticquota

import (
	"math/bits"
	"slices"

	"github.com/berth/berth/cache"
)

// A tier is one pass of reclaim. Whether a unit may go in it is a few running sums,
// read from the session with the earlier victims leaving.
type tier int

const (
	// surplusTier leaves each victim's quota at or above its entitlement.
	surplusTier tier = iota
	// fairerTier lets it end below, if the job is owed or the two quotas end closer to their shares.
	fairerTier
	// uncoveredTier gives an owed job whatever no guarantee covers.
	uncoveredTier
)

var tierNames = [...]string{"elasticquota/surplus", "elasticquota/fairer", "elasticquota/uncovered"}

// mayTake reports whether a unit, which is one extra or a gang's minimum, may go now.
func (t *taker) mayTake(tier tier, unit []cache.Task) bool {
	q := unit[0].Job().Quota()
	owedIn := t.owedAgainst(q)
	owed := len(owedIn) > 0
	t.held = sum(t.held[:0], unit)
	switch {
	case !owed && !t.entitled, t.covered(q, t.held, owedIn):
		return false
	case owed && tier == uncoveredTier:
		return true
	}
	for _, n := range t.needs {
		taken := valueOf(t.held, n.resource)
		if taken == 0 || !t.above(q, n) {
			continue
		}
		left, share := ownUse(q, n.resource)-taken, t.ownEntitlement(q, n.resource)
		if left >= share || tier >= fairerTier && (owed || largerFraction(left, share, n.used, t.entitlement(t.quota, n.resource))) {
			return true
		}
	}
	return false
}

// covered reports whether a guarantee protects a unit of quota q that holds so much (G11).
func (t *taker) covered(q cache.Quota, held []amount, owedIn []cache.Resource) bool {
	for each := range side(q, t.quota) {
		if t.covers(each, held, owedIn) {
			return true
		}
	}
	return false
}

// covers reports whether one quota has a guarantee in something that is held, and is within
// all such guarantees. Where the taker is owed, a guarantee that nobody names is one of zero.
func (l *ledger) covers(q cache.Quota, held []amount, owedIn []cache.Resource) bool {
	promised := false
	for _, a := range held {
		limit, named := l.guarantee(q, a.resource)
		if committed(q, a.resource) > limit && (named || slices.Contains(owedIn, a.resource)) {
			return false
		}
		promised = promised || named
	}
	return promised
}

// above reports whether a quota's own tasks, and its whole side, are above their entitlement in a resource.
func (t *taker) above(q cache.Quota, n need) bool {
	for each := range side(q, t.quota) {
		if t.within(t.accounts[each], n) {
			return false
		}
	}
	return ownUse(q, n.resource) != 0
}

// within reports whether an account, which is nil for a quota outside the tree, is within its entitlement in a resource.
func (t *taker) within(a *account, n need) bool {
	return a != nil && t.reachesIn(n.column, a, committed(a.quota, n.resource), plain)
}

// ownUse is what the tasks that name the quota itself hold or have claimed.
func ownUse(q cache.Quota, r cache.Resource) int64 {
	used := committed(q, r)
	if !q.Leaf() {
		for child := range q.Children() {
			used -= committed(child, r)
		}
	}
	return used
}

// ownEntitlement is that of the same tasks. Outside the tree's leaves they are entitled to nothing.
func (l *ledger) ownEntitlement(q cache.Quota, r cache.Resource) int64 {
	if !q.Leaf() {
		return 0
	}
	return l.entitlement(q, r)
}

// largerFraction reports whether a/b is more than c/d.
func largerFraction(a, b, c, d int64) bool {
	leftHi, leftLo := bits.Mul64(uint64(a), uint64(d))
	rightHi, rightLo := bits.Mul64(uint64(c), uint64(b))
	return leftHi > rightHi || leftHi == rightHi && leftLo > rightLo
}

// sum adds what the tasks hold to a list of amounts.
func sum(list []amount, tasks []cache.Task) []amount {
	for len(tasks) > 0 {
		shape, alike := tasks[0].Shape(), 1
		for alike < len(tasks) && tasks[alike].Shape() == shape {
			alike++
		}
		for plain := range shape.Requests() {
			r := plain.Exact()
			i := slices.IndexFunc(list, func(a amount) bool { return a.resource == r })
			if i < 0 {
				i, list = len(list), append(list, amount{resource: r})
			}
			list[i].value += shape.Request(r) * int64(alike)
		}
		tasks = tasks[alike:]
	}
	return list
}

func valueOf(list []amount, r cache.Resource) int64 {
	for _, a := range list {
		if a.resource == r {
			return a.value
		}
	}
	return 0
}
