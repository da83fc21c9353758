package elasticquota

import "github.com/berth/berth/cache"

// guarantee returns what a quota is promised of a resource, and whether it has a
// guarantee in it at all. That is its min, or the sum of its children's if it names
// none, cut in proportion where siblings' add up to more than there is above them.
func (l *ledger) guarantee(q cache.Quota, r cache.Resource) (amount int64, named bool) {
	a := l.accounts[q]
	if a == nil {
		return 0, false
	}
	c := l.column(r)
	if c.guaranteedOf != c.total {
		c.guaranteedOf = c.total
		c.cutGuarantees(l.root, c.total)
	}
	return c.cells[a.index].guarantee, c.cells[a.index].named
}

// minNamed reports whether any quota names a min in a resource.
func (*ledger) minNamed(r cache.Resource) bool { return r.MinNamed() }

// cutGuarantees works out the guarantees below an account, whose own is given.
func (c *column) cutGuarantees(parent *account, above int64) {
	for _, a := range parent.children {
		own := &c.cells[a.index]
		own.guarantee = scaled(own.min, above, c.cells[parent.index].mins)
		c.cutGuarantees(a, own.guarantee)
	}
}
