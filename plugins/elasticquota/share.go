package elasticquota

import (
	"github.com/berth/berth"
	"github.com/berth/berth/cache"
	"github.com/berth/berth/scheduler"
)

// A Share is how one quota stands.
type Share struct {
	// Quota is empty for the default quota, and Parent at the top of the tree.
	Quota, Parent string
	// Amounts are in whole units. Parts of shared devices are rounded up.
	Amounts
	// Thousandths has the exact amounts of the resources of which some task has a share.
	Thousandths Amounts
	// History is the quota's decayed use of each resource, from 0 to 1 of the cluster's capacity. See [SharesOverTime].
	History map[string]float64
}

// Amounts are those of a [Share]. The maps leave out amounts that are zero, except for guarantees.
type Amounts struct {
	// Guarantee lists the resources in which the quota has one: its min, or the sum of
	// its children's, cut in proportion where siblings' add up to more than there is.
	Guarantee berth.Resources
	// Demand is what counts in the sharing: at most max, and at least min if the quota does not lend.
	Demand      berth.Resources
	Entitlement berth.Resources
	// Aged is the entitlement with history counted. Without history the two are the same.
	Aged berth.Resources
	// Used includes Leaving. Claimed is promised to nominated tasks.
	Used, Leaving, Claimed berth.Resources
}

// Shares returns how each quota of the tree stands, by name, without history. Call it inside [scheduler.Scheduler.View].
func Shares(cluster cache.Cluster) []Share { return newLedger(cluster).shares() }

// SharesOverTime is [Shares] with the history that the scheduler's plugin keeps, if it was made [WithHistory].
func SharesOverTime(s *scheduler.Session) []Share {
	books := newLedger(s.Cluster())
	if p, ok := scheduler.PluginOf[*Plugin](s); ok {
		books.history, books.tick = p.history, tickAt(s.Now())
	}
	return books.shares()
}

func (l *ledger) shares() (shares []Share) {
	for q := range l.cluster.Quotas() {
		a := l.accounts[q]
		if a == nil {
			continue
		}
		share := Share{Quota: q.Name(), Amounts: newAmounts(), Thousandths: newAmounts(), History: map[string]float64{}}
		if parent, ok := q.Parent(); ok {
			share.Parent = parent.Name()
		}
		for plain := range l.cluster.Resources() {
			r := plain.Exact()
			l.list(share.Amounts, a, r, r.Unit())
			if r != plain {
				l.list(share.Thousandths, a, r, 1)
			}
			if l.history == nil {
				continue
			}
			if usage := l.usage(l.column(r), a); usage > 0 {
				share.History[r.Name()] = float64(usage) / float64(whole)
			}
		}
		shares = append(shares, share)
	}
	return shares
}

func newAmounts() Amounts {
	type list = berth.Resources
	return Amounts{list{}, list{}, list{}, list{}, list{}, list{}, list{}}
}

// list adds an account's amounts of one resource, in a unit.
func (l *ledger) list(into Amounts, a *account, r cache.Resource, unit int64) {
	q := a.quota
	put := func(list berth.Resources, amount int64) {
		if amount > 0 {
			list[r.Name()] = (amount-1)/unit + 1
		}
	}
	if amount, named := l.guarantee(q, r); named {
		into.Guarantee[r.Name()] = 0
		put(into.Guarantee, amount)
	}
	put(into.Demand, l.column(r).cells[a.index].demand)
	put(into.Entitlement, l.entitlement(q, r))
	put(into.Aged, l.agedEntitlement(q, r))
	put(into.Used, q.Used(r))
	put(into.Leaving, q.Leaving(r))
	put(into.Claimed, q.Claimed(r))
}
