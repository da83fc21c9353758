package elasticquota

import (
	"iter"

	"github.com/berth/berth/cache"
	"github.com/berth/berth/scheduler"
)

// The ranks of lanes. A lower one goes first.
const (
	rankEntitled = iota
	// rankOwedAbove is a job that is owed only through an ancestor. It goes behind its siblings.
	rankOwedAbove
	rankBorrowing
)

// rank puts a quota whose next job would borrow behind those whose next job would not, or is owed.
// With history, the borrower that has used least for its weight goes first.
func (p *Plugin) rank(s *scheduler.Session, r scheduler.Request) int {
	books, q := p.ledger(s), r.Job().Quota()
	request := amounts(r)
	switch {
	case books.withinAgedEntitlement(q, request), books.guarantees(q, request):
		return rankEntitled
	case books.owed(q, cache.Quota{}, request):
		return rankOwedAbove
	}
	return rankBorrowing + books.overuse(q, r)
}

func (l *ledger) withinAgedEntitlement(q cache.Quota, amounts iter.Seq2[cache.Resource, int64]) bool {
	for r, amount := range amounts {
		if !l.agedTo(q, r, committed(q, r)+amount) {
			return false
		}
	}
	return true
}

// overuse returns the largest U / W of a quota among the resources of a request, in
// units of 2^-16. U is its decayed use and W its weight, both as fractions of the cluster.
func (l *ledger) overuse(q cache.Quota, r scheduler.Request) int {
	const unit, most = 1 << 16, 1 << 30
	a := l.accounts[q]
	if l.history == nil || a == nil {
		return 0
	}
	var largest int64
	for resource := range r.Amounts() {
		c := l.column(resource.Exact())
		weight := c.weightInCluster(a)
		if weight == 0 {
			return most
		}
		largest = max(largest, int64(l.usage(c, a))*unit/int64(weight))
	}
	return int(min(largest, most))
}

// weightInCluster multiplies, down the tree, each quota's weight as a fraction of those of the siblings that have demand.
func (c *column) weightInCluster(a *account) fraction {
	weight := whole
	for ; a.parent != nil; a = a.parent {
		own := c.weight(a)
		if own == 0 {
			return 0
		}
		var all uint128
		for _, sibling := range a.parent.children {
			if sibling == a || c.cells[sibling.index].demand > 0 {
				all = all.plus(c.weight(sibling))
			}
		}
		part, _ := mulDiv(int64(weight), own, all)
		weight = fraction(part)
	}
	return weight
}
