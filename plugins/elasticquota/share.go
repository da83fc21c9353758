package elasticquota

import (
	"github.com/berth/berth"
	"github.com/berth/berth/cache"
)

// A Share is how one quota stands. Its maps leave out amounts that are zero.
type Share struct {
	// Quota is empty for the default quota, and Parent at the top of the tree.
	Quota, Parent string
	// Demand is what counts in the sharing: at most max, and at least min if the quota does not lend.
	Demand      berth.Resources
	Entitlement berth.Resources
	// Used includes Leaving. Claimed is promised to nominated tasks.
	Used, Leaving, Claimed berth.Resources
}

// Shares returns how each quota of the tree stands, by name. Call it inside [scheduler.Scheduler.View].
func Shares(cluster cache.Cluster) []Share {
	books := newLedger(cluster)
	var shares []Share
	for q := range cluster.Quotas() {
		a := books.accounts[q]
		if a == nil {
			continue
		}
		each := func(amount func(cache.Resource) int64) berth.Resources {
			amounts := berth.Resources{}
			for r := range cluster.Resources() {
				if n := amount(r); n != 0 {
					amounts[r.Name()] = n
				}
			}
			return amounts
		}
		share := Share{
			Quota: q.Name(), Used: each(q.Used), Leaving: each(q.Leaving), Claimed: each(q.Claimed),
			Demand:      each(func(r cache.Resource) int64 { return books.column(r).cells[a.index].demand }),
			Entitlement: each(func(r cache.Resource) int64 { return books.entitlement(q, r) }),
		}
		if parent, ok := q.Parent(); ok {
			share.Parent = parent.Name()
		}
		shares = append(shares, share)
	}
	return shares
}
