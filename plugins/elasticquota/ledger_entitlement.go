package elasticquota

import "github.com/berth/berth/cache"

// entitlement returns a quota's share of a resource. That of a quota outside the tree is zero.
func (l *ledger) entitlement(q cache.Quota, r cache.Resource) int64 { return l.shareOf(q, r, plain) }

// agedEntitlement is the entitlement with past use counted. Without history the two are the same.
func (l *ledger) agedEntitlement(q cache.Quota, r cache.Resource) int64 {
	return l.shareOf(q, r, l.agedBasis())
}

// entitledTo reports whether a quota's entitlement is at least an amount.
func (l *ledger) entitledTo(q cache.Quota, r cache.Resource, amount int64) bool {
	return l.reaches(q, r, amount, plain)
}

// agedTo reports whether a quota's aged entitlement is at least an amount.
func (l *ledger) agedTo(q cache.Quota, r cache.Resource, amount int64) bool {
	return l.reaches(q, r, amount, l.agedBasis())
}

func (l *ledger) agedBasis() basis {
	if l.history == nil {
		return plain
	}
	return aged
}

func (l *ledger) shareOf(q cache.Quota, r cache.Resource, b basis) int64 {
	a := l.accounts[q]
	if a == nil {
		return 0
	}
	return l.divided(l.column(r), a, b)
}

// reaches divides only if neither the floor nor the ceiling of the share settles the matter.
func (l *ledger) reaches(q cache.Quota, r cache.Resource, amount int64, b basis) bool {
	a := l.accounts[q]
	return a != nil && l.reachesIn(l.column(r), a, amount, b)
}

func (l *ledger) reachesIn(c *column, a *account, amount int64, b basis) bool {
	return amount <= c.assured(a) || amount <= c.cells[a.index].demand && amount <= l.divided(c, a, b)
}

// assured returns a floor under a share that takes no dividing.
func (c *column) assured(a *account) int64 {
	if a.parent == nil {
		return c.total
	}
	own := &c.cells[a.index]
	return min(own.demand, scaled(own.min, c.assured(a.parent), c.cells[a.parent.index].mins))
}

// divided returns an account's share, and divides its parent's again if that is out of date.
func (l *ledger) divided(c *column, a *account, b basis) int64 {
	if a.parent == nil {
		return c.total
	}
	own, above := &c.cells[a.index], &c.cells[a.parent.index]
	if above.dividedAt[b] == c.version {
		return own.shares[b]
	}
	total := l.divided(c, a.parent, b)
	if own.demand == 0 || above.wanted <= total && own.weight != 0 {
		return own.demand
	}
	d := &l.divider
	d.siblings = d.siblings[:0]
	for _, sibling := range a.parent.children {
		s := &c.cells[sibling.index]
		next := claimant{demand: s.demand, min: s.min, weight: c.weight(sibling), priority: sibling.quota.Priority()}
		if b == aged && s.demand > 0 {
			next.usage = l.usage(c, sibling)
		}
		d.siblings = append(d.siblings, next)
	}
	d.divide(total, above.mins)
	for i, sibling := range a.parent.children {
		c.cells[sibling.index].shares[b] = d.siblings[i].share
	}
	above.dividedAt[b] = c.version
	return own.shares[b]
}

func (c *column) weight(a *account) int64 {
	if weight := c.cells[a.index].weight; weight >= 0 {
		return weight
	}
	return c.total
}

// usage returns an account's decayed use. There must be a history.
func (l *ledger) usage(c *column, a *account) fraction {
	own := &c.cells[a.index]
	if own.usageAt != c.era {
		own.usage = l.history.usage(a.quota.Name(), c.resource.Name(), l.tick)
		own.usageAt = c.era
	}
	return own.usage
}
