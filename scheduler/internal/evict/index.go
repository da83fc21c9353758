package evict

import (
	"unsafe"

	"github.com/berth/berth/internal/heap"
	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/rank"
)

const (
	// maxBytes bounds the memory of all indexes.
	maxBytes = 720 << 20
	// fewTasks is the size of a pool that is quicker to read than to index.
	fewTasks = 64
	// maxAge is after how many milliseconds the bounds have fallen too far behind the costs.
	maxAge = longRun / 16
)

// indexes has an index for each shape and rule that has been searched for of late.
type indexes struct {
	recent rank.LRU[indexKey, index]
	sweeps int
}

// indexKey is all that a bound depends on, besides the node.
type indexKey struct {
	shape *store.Shape
	rule  ruleKey
}

// An index keeps the nodes in the order of their bounds between searches. It pays in
// a wave of like jobs. Where much changes between two of them, a [walk] is cheaper.
//
// Invariant: heap has each node on which victims might make room, by its bound at
// some version no older than the index's own, and at has its position there, plus one.
type index struct {
	key     indexKey
	heap    []indexed
	at      []int32
	version uint64
	// refreshed is when any bound was last worked out, and rebuilt when all were, in milliseconds.
	refreshed, rebuilt int64
	// searched is the store's version after the last search, and walked the nodes that the last walk met.
	searched uint64
	walked   int
}

// indexed is an entry of an index. The time of its bound is taken off cost.lost, so that with any later time added it is still a floor.
type indexed struct {
	cost cost
	name string
	slot int32
}

func (a *indexed) before(b *indexed) bool {
	if c := a.cost.compare(b.cost); c != 0 {
		return c < 0
	}
	return a.name < b.name
}

func newIndexes() indexes { return indexes{recent: rank.LRU[indexKey, index]{MaxWeight: maxBytes}} }

// of returns the index for a search, which may be empty or out of date, or nil if it can have none.
func (xs *indexes) of(s *search, shape *store.Shape) *index {
	shared, key := s.rule.shared()
	if shared == nil || s.stock.size <= fewTasks {
		return nil
	}
	x, _ := xs.recent.Get(indexKey{shape, key})
	x.key = indexKey{shape, key}
	return x
}

// pays reports whether fewer nodes have changed since the last search than a walk is likely to meet.
func (x *index) pays(s *store.Store) bool {
	changed := 0
	for n := s.Newest; n != nil && n.Version > x.searched && 2*changed < x.walked; n = n.Older {
		changed++
	}
	return 2*changed < x.walked
}

func (x *index) used(s *store.Store, walked bool, met int) {
	x.searched = s.Version()
	if walked {
		x.walked = met
	}
}

// refresh works out the bounds of the nodes that have changed.
func (xs *indexes) refresh(s *search, x *index) {
	before := x.bytes()
	shared, _ := s.rule.shared()
	covered := func(t *store.Task) bool { return covers(shared, t) }
	order := heap.Order[indexed]{
		Less:  func(a, b indexed) bool { return a.before(&b) },
		Moved: func(e indexed, i int) { x.at[e.slot] = int32(i + 1) },
	}
	now := s.store.Now.UnixMilli()
	if now < x.refreshed || now-x.rebuilt > maxAge {
		x.version, x.rebuilt = 0, now
	}
	x.refreshed = now
	x.at = append(x.at, make([]int32, len(s.store.Slots)-len(x.at))...)
	for n := s.store.Newest; n != nil && n.Version > x.version; n = n.Older {
		c, ok := s.bounder.bound(n, x.key.shape, shared, covered, now)
		c.lost -= now
		switch i := int(x.at[n.Slot]) - 1; {
		case ok && i < 0:
			order.Push(&x.heap, indexed{c, n.Name, n.Slot})
		case ok:
			x.heap[i] = indexed{c, n.Name, n.Slot}
			order.Fix(x.heap, i)
		case i >= 0:
			order.Remove(&x.heap, i)
			x.at[n.Slot] = 0
		}
	}
	x.version = s.store.Version()
	if more := x.bytes() - before; more != 0 {
		xs.recent.Weigh(x.key, more)
	}
}

func (x *index) bytes() int { return cap(x.heap)*int(unsafe.Sizeof(indexed{})) + 4*len(x.at) }

func (xs *indexes) tidy(s *store.Store) {
	if xs.sweeps != s.Sweeps {
		xs.sweeps = s.Sweeps
		xs.recent.Forget(func(k indexKey) bool { return k.shape.Dead })
	}
}

// A climb is the feed that reads an index in order, and leaves it as it is.
type climb struct {
	index *index
	store *store.Store
	// rest is a heap of the positions whose subtrees have every entry not yet read.
	rest  []int
	order heap.Order[int]
}

func (c *climb) start(x *index, s *store.Store) {
	c.index, c.store, c.rest = x, s, c.rest[:0]
	c.order.Less = func(a, b int) bool { return x.heap[a].before(&x.heap[b]) }
	if len(x.heap) > 0 {
		c.rest = append(c.rest, 0)
	}
}

func (c *climb) first() (entry, bool) {
	if len(c.rest) == 0 {
		return entry{}, false
	}
	top := &c.index.heap[c.rest[0]]
	floor := top.cost
	floor.lost += c.store.Now.UnixMilli()
	return entry{cost: floor, name: top.name, node: c.store.Slots[top.slot]}, true
}

func (c *climb) advance() {
	i := c.order.Remove(&c.rest, 0)
	for child := 2*i + 1; child <= 2*i+2 && child < len(c.index.heap); child++ {
		c.order.Push(&c.rest, child)
	}
}
