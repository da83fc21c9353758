package elasticquota

import (
	"math"

	"github.com/berth/berth"
	"github.com/berth/berth/cache"
	"github.com/berth/berth/scheduler"
)

// A ledger works out entitlements, and only those that are asked for.
//
// Invariant: it mirrors one version of the tree, and its columns one version of demand. It
// needs no event. One change of demand costs the depth of the tree, and siblings are
// divided again only when they are contended. Amounts are in the unit of the handle that is passed.
type ledger struct {
	cluster cache.Cluster
	// root stands for the cluster. Quotas with an unknown ancestor are not in the tree.
	root     *account
	accounts map[cache.Quota]*account
	columns  map[cache.Resource]*column
	// tree and demand are those versions.
	tree, demand uint64
	divider      divider
	// needs is scratch space for what one job needs.
	needs []amount
	// history is nil if past use does not count. tick is the one as of which it is read.
	history *history
	tick    int64
}

type account struct {
	quota    cache.Quota
	index    int
	parent   *account
	children []*account
	// reserving are the children that do not lend, or have such a quota below them.
	reserving []*account
}

// A column is the ledger for one resource.
type column struct {
	resource cache.Resource
	cells    []cell
	// total is the cluster's capacity.
	total int64
	// guaranteedOf is the total from which the guarantees were cut.
	guaranteedOf int64
	// unlent is the sum of the mins of all quotas that do not lend.
	unlent int64
	// version changes with the total, with any demand, and with each tick of history.
	version int
	// era changes with each tick alone.
	era int
}

type cell struct {
	// min is the quota's own, or the sum of its children's if it names none. guarantee is that, cut to what there is.
	min, guarantee, max int64
	// named says that the quota, or one below it, names a min.
	named bool
	// weight is negative where it is the cluster's total.
	weight int64
	demand int64
	// wanted and mins are sums over the children.
	wanted, mins int64
	// shares are by basis. The children's are those of version dividedAt.
	shares    [2]int64
	dividedAt [2]int
	// usage is the decayed use as of the era usageAt.
	usage   fraction
	usageAt int
}

// A basis says which weights divide what is left above the guarantees.
type basis uint8

const (
	// plain is the weights that the host gave.
	plain basis = iota
	// aged lowers the weight of a quota that has used much lately.
	aged
)

// ledger returns the ledger as of the session's time.
func (p *Plugin) ledger(s *scheduler.Session) *ledger {
	if p.books == nil || p.books.tree != s.Cluster().TreeVersion() {
		p.books = newLedger(s.Cluster())
		p.books.history = p.history
	}
	if p.history != nil {
		p.books.advance(tickAt(s.Now()))
	}
	return p.books
}

func newLedger(cluster cache.Cluster) *ledger {
	l := &ledger{
		cluster: cluster, tree: cluster.TreeVersion(), demand: cluster.DemandVersion(),
		root: &account{}, accounts: map[cache.Quota]*account{}, columns: map[cache.Resource]*column{},
	}
	for q := range cluster.Quotas() {
		if _, below := q.Parent(); q.Known() && !below {
			l.open(q, l.root)
		}
	}
	return l
}

func (l *ledger) open(q cache.Quota, parent *account) {
	a := &account{quota: q, index: len(l.accounts) + 1, parent: parent}
	l.accounts[q], parent.children = a, append(parent.children, a)
	for child := range q.Children() {
		l.open(child, a)
	}
	if !q.Lends() || len(a.reserving) > 0 {
		parent.reserving = append(parent.reserving, a)
	}
}

func (l *ledger) followDemand() {
	version := l.cluster.DemandVersion()
	if version == l.demand {
		return
	}
	for q := range l.cluster.DemandChangedSince(l.demand) {
		if a := l.accounts[q]; a != nil {
			for _, c := range l.columns {
				c.update(a)
			}
		}
	}
	l.demand = version
}

// column returns the resource's column, up to date.
func (l *ledger) column(r cache.Resource) *column {
	l.followDemand()
	c := l.columns[r]
	if c == nil {
		// Only names that have gone out of use can make so many.
		if len(l.columns) > berth.MaxResources {
			clear(l.columns)
		}
		c = &column{resource: r, cells: make([]cell, len(l.accounts)+1), version: 1, era: 1}
		c.fill(l.root)
		l.columns[r] = c
	}
	if total := l.cluster.Capacity(r); total != c.total {
		c.total = total
		c.version++
	}
	return c
}

func (c *column) fill(parent *account) {
	for _, a := range parent.children {
		c.fill(a)
		own, above, q := &c.cells[a.index], &c.cells[parent.index], a.quota
		limit, capped := q.Max(c.resource)
		weight, weighted := q.Weight(c.resource)
		own.min, own.max, own.weight = own.mins, math.MaxInt64, -1
		if q.NamesMin(c.resource) {
			own.min, own.named = q.Min(c.resource), true
		}
		if c.resource.Unit() > 1 {
			// The limit on the sum of all mins holds only for whole units.
			own.min = min(own.min, berth.MaxAmount/int64(len(c.cells)))
		}
		if capped {
			own.max, own.weight = limit, limit
		}
		if weighted {
			own.weight = weight
		}
		if !q.Lends() {
			c.unlent += own.min
		}
		above.named = above.named || own.named
		own.demand = c.demand(a)
		above.wanted, above.mins = above.wanted+own.demand, above.mins+own.min
	}
}

func (c *column) demand(a *account) int64 {
	own := &c.cells[a.index]
	demand := own.wanted
	if len(a.children) == 0 {
		demand = a.quota.Demand(c.resource)
	}
	if !a.quota.Lends() {
		demand = max(demand, own.min)
	}
	return min(demand, own.max)
}

func (c *column) update(a *account) {
	for ; a.parent != nil; a = a.parent {
		change := c.demand(a) - c.cells[a.index].demand
		if change == 0 {
			return
		}
		c.cells[a.index].demand += change
		c.cells[a.parent.index].wanted += change
		c.version++
	}
}

// advance makes the ledger read history as of a tick.
func (l *ledger) advance(tick int64) {
	if tick == l.tick {
		return
	}
	l.tick = tick
	for _, c := range l.columns {
		c.version++
		c.era++
	}
}
