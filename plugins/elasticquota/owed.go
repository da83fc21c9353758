package elasticquota

import (
	"iter"

	"github.com/berth/berth/cache"
)

// side yields a quota and its ancestors, up to the nearest that it shares with
// another quota, which is left out. Against the zero Quota it yields them all.
func side(q, against cache.Quota) iter.Seq[cache.Quota] {
	return func(yield func(cache.Quota) bool) {
		for each, ok := q, true; ok && !inside(against, each); each, ok = each.Parent() {
			if !yield(each) {
				return
			}
		}
	}
}

// inside reports whether a quota is the given one or lies below it. The zero Quota is inside none.
func inside(q, ancestor cache.Quota) bool {
	for ok := q != (cache.Quota{}); ok; q, ok = q.Parent() {
		if q == ancestor {
			return true
		}
	}
	return false
}

// owed reports whether a job of quota q that starts so much is owed against another
// quota: whether some quota on its side keeps within its guarantees with the job started (G11).
func (l *ledger) owed(q, against cache.Quota, amounts iter.Seq2[cache.Resource, int64]) bool {
	for each := range side(q, against) {
		if l.guarantees(each, amounts) {
			return true
		}
	}
	return false
}

// guarantees reports whether one quota has a guarantee in some of the resources, and
// stays within all such guarantees with the amounts added. Other resources do not matter.
func (l *ledger) guarantees(q cache.Quota, amounts iter.Seq2[cache.Resource, int64]) bool {
	promised := false
	for r, amount := range amounts {
		limit, named := l.guarantee(q, r)
		if named && committed(q, r)+amount > limit {
			return false
		}
		promised = promised || named
	}
	return promised
}
