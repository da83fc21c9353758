package evict

import (
	"cmp"
	"slices"

	"github.com/berth/berth/internal/heap"
	"github.com/berth/berth/internal/store"
)

// An entry is a node with a cost that its victims cannot beat.
type entry struct {
	cost cost
	name string
	node *store.Node
	// stamp tells a node's latest entry from older ones. priced says that the cost is that of victims that were found.
	stamp  uint64
	priced bool
	// victims counts those that had been taken when a pool with a limit had its say on the bound. It is [timeless] for other entries.
	victims int
}

const timeless = -1

func (e entry) before(other entry) bool {
	if c := e.cost.compare(other.cost); c != 0 {
		return c < 0
	}
	return e.name < other.name
}

var byCost = heap.Order[entry]{Less: entry.before}

// A feed lists the nodes that hold a pool's tasks, each at least once, and
// in the order of a floor under the costs of all that are still to come.
type feed interface {
	first() (entry, bool)
	advance()
}

// A frontier hands a greedy pass the nodes for one shape, in the order of their bounds.
//
// Invariant: a node has been met, or no entry of the feed's so far was for it. One that has
// been met is in the heap under its latest stamp, or waits in later, or is of no use as it
// is. A bound is always worked out here, so the order is the same with any feed (G8).
type frontier struct {
	search *search
	// shape is nil while the frontier is closed.
	shape *store.Shape
	feed  feed
	heap  []entry
	// later are the entries that were priced for the task in hand, and stale the nodes that have changed since.
	later []entry
	stale []*store.Node

	// stamps has each slot's latest stamp. Those above opened are of this frontier.
	stamps        []uint64
	clock, opened uint64
	// began is the first node that the last pass cleared, and barred are those that passes must leave alone.
	began  *store.Node
	barred []*store.Node
	// read counts the feed's entries. index is the one that a walk may give way to, or nil.
	read  int
	index *index
	walk  walk
	climb climb
}

// open gets the frontier ready for the next task, keeping what it knows if that has the same shape.
func (f *frontier) open(s *search, t *store.Task) {
	if f.shape == t.Shape {
		f.catchUp()
	} else {
		f.close()
		f.search, f.shape, f.opened, f.read = s, t.Shape, f.clock, 0
		f.stamps = append(f.stamps, make([]uint64, len(s.store.Slots)-len(f.stamps))...)
		f.chooseFeed()
	}
	for n, floor := range s.refusedForCulprits(t) {
		f.enter(entry{cost: floor, node: n, victims: timeless}, true)
	}
	if s.placer.HasSoft(s.ask) {
		f.weigh(t)
	}
}

func (f *frontier) catchUp() {
	for _, e := range f.later {
		byCost.Push(&f.heap, e)
	}
	slices.SortFunc(f.stale, func(a, b *store.Node) int { return cmp.Compare(a.Slot, b.Slot) })
	for _, n := range slices.Compact(f.stale) {
		f.meet(n)
	}
	f.later, f.stale = f.later[:0], f.stale[:0]
}

// weigh gives each entry its node's dislike for the task, which changes as the gang is placed.
func (f *frontier) weigh(t *store.Task) {
	entries := f.heap
	f.heap = f.heap[:0]
	for _, e := range entries {
		if e.stamp == f.stamps[e.node.Slot] {
			e.cost.dislike = -f.search.placer.SoftScore(f.search.ask, t, e.node)
			byCost.Push(&f.heap, e)
		}
	}
}

func (f *frontier) chooseFeed() {
	s := f.search
	if s.Exhaustive || s.ask.Scope != nil || s.placer.HasSoft(s.ask) {
		for _, n := range s.scopeNodes() {
			f.meet(n)
		}
		return
	}
	f.index = s.indexes.of(s, f.shape)
	if !f.switchToIndex() {
		f.walk.start(s)
		f.feed = &f.walk
	}
}

// switchToIndex makes the index the feed, if there is one and that pays by now.
func (f *frontier) switchToIndex() bool {
	s := f.search
	if f.index == nil {
		return false
	}
	// A pool that spans the cluster is indexed from the start, so that no later job pays for that.
	spans := f.index.version == 0 && s.stock.size >= len(s.store.Slots)
	if !spans && !f.index.pays(s.store, max(f.read, firstLook)) {
		return false
	}
	s.indexes.refresh(s, f.index)
	f.climb.start(f.index, s.store)
	f.feed, f.index = &f.climb, nil
	return true
}

// firstLook is how many tasks a walk is taken to read at least.
const firstLook = 4

func (f *frontier) close() {
	if f.index != nil {
		f.index.walked += f.read
	}
	f.shape, f.feed, f.index = nil, nil, nil
	f.heap, f.later, f.stale = f.heap[:0], f.later[:0], f.stale[:0]
}

// meet works out a node's bound as it is now.
func (f *frontier) meet(n *store.Node) {
	s := f.search
	bound, ok := s.boundOn(n, f.shape)
	e := entry{cost: bound, node: n, victims: timeless}
	if s.pool.MayTake != nil {
		e.victims = len(s.ask.Victims)
	}
	f.enter(e, ok)
}

// enter replaces what is known of a node: with a bound if it is of use, or else with nothing.
func (f *frontier) enter(e entry, useful bool) {
	n := e.node
	f.clock++
	f.stamps[n.Slot] = f.clock
	if useful && f.search.ask.Scope.Has(n) && !slices.Contains(f.barred, n) {
		e.name, e.stamp = n.Name, f.clock
		byCost.Push(&f.heap, e)
	}
}

// next takes out the node with the lowest bound, unless there is none or that is not promising.
func (f *frontier) next(promising func(entry) bool) (entry, bool) {
	for {
		for len(f.heap) > 0 && f.heap[0].stamp != f.stamps[f.heap[0].node.Slot] {
			byCost.Remove(&f.heap, 0)
		}
		floor, more := entry{}, false
		if f.feed != nil {
			floor, more = f.feed.first()
		}
		if len(f.heap) > 0 && (!more || f.heap[0].before(floor)) {
			if !promising(f.heap[0]) {
				return entry{}, false
			}
			if e := byCost.Remove(&f.heap, 0); !f.raise(e) {
				return e, true
			}
			continue
		}
		if !more || !promising(floor) {
			return entry{}, false
		}
		f.feed.advance()
		if f.stamps[floor.node.Slot] <= f.opened {
			f.meet(floor.node)
		}
		f.read++
		if f.read > firstLook && f.read&(f.read-1) == 0 {
			f.switchToIndex()
		}
	}
}

// raise works out a bound again if later victims may have used up the pool's limit, and reports whether it did.
func (f *frontier) raise(e entry) bool {
	s := f.search
	if e.priced || e.victims == timeless || e.victims == len(s.ask.Victims) {
		return false
	}
	bound, ok := s.boundOn(e.node, f.shape)
	bound.dislike = e.cost.dislike
	f.enter(entry{cost: bound, node: e.node, victims: len(s.ask.Victims)}, ok)
	return true
}

// priced keeps what a node's victims cost for the next task. More victims elsewhere
// make none allowed that was not, so only a filter that sees the session can improve on it.
func (f *frontier) priced(e entry, o *option) {
	switch {
	case o.swayed:
		f.later = append(f.later, e)
	case o.node != nil:
		e.cost, e.priced = o.cost, true
		f.later = append(f.later, e)
	}
}

// changed notes that a task was placed on a node, and that victims left theirs.
func (f *frontier) changed(n *store.Node, victims []*store.Task) {
	if f.shape == nil {
		return
	}
	f.stale = append(f.stale, n)
	for _, v := range victims {
		f.stale = append(f.stale, v.Node)
	}
}

// unpriced returns the entries of nodes that have been met, and judged by their bound alone.
func (f *frontier) unpriced() (entries []entry) {
	for _, e := range f.heap {
		if !e.priced && e.stamp == f.stamps[e.node.Slot] {
			entries = append(entries, e)
		}
	}
	return entries
}

// A walk is the feed that needs no index: it reads the pool's tasks, the least important and
// youngest first. A node that it has not come to has only victims that cost as much as the next.
type walk struct {
	search *search
	merge  merge
}

func (w *walk) start(s *search) {
	w.search = s
	w.merge.start(&s.stock, func(a, b *store.Task) int {
		return cmp.Or(cmp.Compare(s.rule.importance(a.Job), s.rule.importance(b.Job)), b.Since.Compare(a.Since))
	})
}

func (w *walk) first() (entry, bool) {
	s, t := w.search, w.merge.first()
	if t == nil {
		return entry{}, false
	}
	return entry{cost: cost{importance: s.rule.importance(t.Job), count: 1, lost: ranFor(t, s.store.Now)}, node: t.Node}, true
}

func (w *walk) advance() {
	w.merge.advance()
	if w.search.pool.MayTake != nil {
		w.merge.skip(w.search.mayGoNext)
	}
}
