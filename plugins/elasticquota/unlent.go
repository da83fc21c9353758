package elasticquota

import (
	"fmt"

	"github.com/berth/berth/cache"
	"github.com/berth/berth/scheduler"
)

// sparesUnlent refuses a request that would use the unused min of a quota that does not lend.
func (l *ledger) sparesUnlent(r scheduler.Request) scheduler.Verdict {
	if len(l.root.reserving) == 0 {
		return scheduler.Allow
	}
	leaf := l.accounts[r.Job().Quota()]
	for resource, amount := range amounts(r) {
		for _, later := range [...]bool{true, false} {
			u := unlent{l.cluster, l.column(resource), leaf, amount, later}
			if v := u.check(); !v.Allowed() {
				return v
			}
			if r.Later() {
				break
			}
		}
	}
	return scheduler.Allow
}

// unlent measures one resource of a request against unlent mins, now or once leaving tasks are gone.
type unlent struct {
	cluster cache.Cluster
	*column
	leaf   *account
	amount int64
	later  bool
}

// check tests the request under each cap above it: the max of each ancestor, and the cluster's size.
func (u unlent) check() scheduler.Verdict {
	if u.leaf == nil {
		return scheduler.Allow
	}
	for a := u.leaf.parent; a != nil; a = a.parent {
		room := u.room(a)
		if len(a.reserving) == 0 || room-u.unlent >= u.amount {
			continue
		}
		before, _ := u.keptBelow(a, 0)
		after, holder := u.keptBelow(a, u.amount)
		// A request that its own quota's unlent min covers takes nothing from anyone.
		if after > 0 && after+u.amount > before && after+u.amount > room {
			message := fmt.Sprintf("it does not lend, and %s of unused min is kept free", decimal(u.resource, after))
			return over(scheduler.Refuse(CodeUnlent).AboutQuota(holder.quota).ForClass().Because(message), amount{u.resource, u.amount}, after, max(room, 0))
		}
	}
	return scheduler.Allow
}

func (u unlent) used(a *account) int64 {
	if u.later {
		return committed(a.quota, u.resource)
	}
	return a.quota.Used(u.resource)
}

// room leaves out cordoned nodes, which are of no use to a quota that comes for its min.
func (u unlent) room(a *account) int64 {
	if a.parent != nil {
		return u.cells[a.index].max - u.used(a)
	}
	closedIdle, closedLeaving := u.cluster.Cordoned(u.resource)
	room := u.cluster.Idle(u.resource) - closedIdle
	if u.later {
		room += u.cluster.Leaving(u.resource) - closedLeaving - u.cluster.Claimed(u.resource)
	}
	return room
}

// keptBelow returns the unused, unlent min below an account if the leaf used so much more, and a quota that has some.
func (u unlent) keptBelow(parent *account, more int64) (sum int64, holder *account) {
	limit := u.total
	for a := parent; a.parent != nil; a = a.parent {
		limit = min(limit, u.cells[a.index].max)
	}
	for _, a := range parent.reserving {
		kept, below := u.keptBelow(a, more)
		if !a.quota.Lends() {
			unused := scaled(u.cells[a.index].min, limit, u.cells[parent.index].mins) - u.used(a)
			if a.holds(u.leaf) {
				unused -= more
			}
			if unused > kept {
				kept, below = unused, a
			}
		}
		if sum += kept; holder == nil {
			holder = below
		}
	}
	return sum, holder
}

func (a *account) holds(leaf *account) bool {
	for leaf != nil && leaf != a {
		leaf = leaf.parent
	}
	return leaf != nil
}
