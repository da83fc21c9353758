package evict

import (
	"math"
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
	// maxAge is for how many milliseconds an entry is kept whose bound falls behind the costs.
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
	// Its floors hold from refreshed on, and none of its entries expires before expires. Both are in milliseconds.
	refreshed, expires int64
	// walked counts the tasks that walks have read since it was last refreshed.
	walked int
}

// indexed is an entry of an index. Its cost.lost is that of time zero, as if it grew by count
// for each millisecond, so that the order never changes. It does if each victim is one task that weighs one job.
type indexed struct {
	cost cost
	name string
	slot int32
	// expires is the last millisecond at which the cost holds.
	expires int64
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
	// An index that all quotas share is mostly other nodes, for a pool of a few of them.
	if shared == nil || s.stock.size <= fewTasks || key.quota == nil && 2*s.stock.size < s.store.Evictable {
		return nil
	}
	x, _ := xs.recent.Get(indexKey{shape, key})
	x.key = indexKey{shape, key}
	return x
}

// pays reports whether bringing the index up to date costs no more than a
// few times what this walk has read so far, or a part of what earlier ones have.
func (x *index) pays(s *store.Store, read int) bool {
	credit := 4*read + x.walked/4
	now := s.Now.UnixMilli()
	if x.void(now) {
		return len(s.Slots) <= credit
	}
	if now > x.expires {
		credit -= len(x.heap) / entriesPerBound
		for i := 0; i < len(x.heap) && credit >= 0; i++ {
			if now > x.heap[i].expires {
				credit--
			}
		}
	}
	for n := s.Newest; n != nil && n.Version > x.version && credit >= 0; n = n.Older {
		credit--
	}
	return credit >= 0
}

// entriesPerBound is how many entries can be read in the time that one bound takes.
const entriesPerBound = 64

// void reports whether none of the index holds: it is new, or the clock has stepped back.
func (x *index) void(now int64) bool { return x.version == 0 || now < x.refreshed }

// refresh works out the bounds of the nodes that have changed, and of those whose entries have expired.
func (xs *indexes) refresh(s *search, x *index) {
	before, now := x.bytes(), s.store.Now.UnixMilli()
	order := heap.Order[indexed]{
		Less:  func(a, b indexed) bool { return a.before(&b) },
		Moved: func(e indexed, i int) { x.at[e.slot] = int32(i + 1) },
	}
	x.at = append(x.at, make([]int32, len(s.store.Slots)-len(x.at))...)
	for _, n := range x.outdated(s.store, now) {
		e, ok := x.entryOf(s, n, now)
		switch i := int(x.at[n.Slot]) - 1; {
		case ok && i < 0:
			order.Push(&x.heap, e)
		case ok:
			x.heap[i] = e
			order.Fix(x.heap, i)
		case i >= 0:
			order.Remove(&x.heap, i)
			x.at[n.Slot] = 0
		}
		x.expires = min(x.expires, e.expires)
	}
	x.version, x.refreshed, x.walked = s.store.Version(), now, 0
	if more := x.bytes() - before; more != 0 {
		xs.recent.Weigh(x.key, more)
	}
}

// outdated returns the nodes whose entries no longer hold, and moves the index's expiry on to that of the others.
func (x *index) outdated(s *store.Store, now int64) []*store.Node {
	if x.void(now) {
		x.expires = math.MaxInt64
		return s.ByName()
	}
	var nodes []*store.Node
	if now > x.expires {
		x.expires = math.MaxInt64
		for i := range x.heap {
			if e := &x.heap[i]; now > e.expires {
				nodes = append(nodes, s.Slots[e.slot])
			} else {
				x.expires = min(x.expires, e.expires)
			}
		}
	}
	for n := s.Newest; n != nil && n.Version > x.version; n = n.Older {
		nodes = append(nodes, n)
	}
	return nodes
}

// entryOf returns a node's bound as it is indexed, or false if no victims make room there.
func (x *index) entryOf(s *search, n *store.Node, now int64) (indexed, bool) {
	e := indexed{name: n.Name, slot: n.Slot, expires: math.MaxInt64}
	if crowded(s.store, n) {
		e.cost.importance = crowdedBound.importance
		return e, couldHold(n, x.key.shape)
	}
	shared, _ := s.rule.shared()
	c, ok := s.bounder.bound(n, x.key.shape, shared, func(t *store.Task) bool { return covers(shared, t) }, now)
	if !ok {
		return e, false
	}
	at := now
	for i := range s.bounder.holders {
		h := &s.bounder.holders[i]
		steady := h.started + longRun
		if h.count > 1 || h.task.Job.Whole > 1 {
			steady = now
		}
		e.expires = min(e.expires, max(steady, now+maxAge))
		if h.count > 1 {
			// Its loss grows more slowly than its count says, so the floor must be low enough to last.
			at = now + maxAge
		}
	}
	c.lost -= c.count * at
	e.cost = c
	return e, true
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
	floor.lost += floor.count * c.store.Now.UnixMilli()
	return entry{cost: floor, name: top.name, node: c.store.Slots[top.slot]}, true
}

func (c *climb) advance() {
	i := c.order.Remove(&c.rest, 0)
	for child := 2*i + 1; child <= 2*i+2 && child < len(c.index.heap); child++ {
		c.order.Push(&c.rest, child)
	}
}
