package wake

import (
	"slices"

	"github.com/berth/berth/internal/heap"
	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/solve"
)

const nowhere = -1

// lines wakes the classes that wait for room one at a time, each just before its
// turn. Most freed room goes to the first, and the others then sleep on at no cost.
//
// Invariant: a class that could use a gain since its last attempt is in the heap of an open line
// that has that node, or has taken the gain's room off what it lacks.
type lines struct {
	reacher *reacher
	compare func(a, b *store.Job) int

	// gains counts those so far.
	gains uint64

	byKey map[lineKey]*line
	all   []*line
	// open are the lines with gains to hand out, by their first class.
	open []*line
	// paused are the open lines whose lane is held, and some that have closed since.
	paused       []*line
	lineOrder    heap.Order[*line]
	sleeperOrder heap.Order[*sleeper]
}

// A lineKey is all that a job's reach on a node depends on.
type lineKey struct {
	quota    *store.Quota
	priority int
	actions  solve.Actions
}

// A line is the classes with one reach, in the order of the queue.
type line struct {
	key  lineKey
	heap []*sleeper
	// passed are the classes that have no use for the present gains.
	passed []*sleeper
	// floor is no more than any class's smallest task requests. It is worked out anew once as many have left as there are.
	floor  []store.Amount
	left   int
	gains  []gain
	paused bool
	// inAll and inOpen are positions, the second of which may be nowhere.
	inAll, inOpen int
}

// A gain is a node with more room, and the line's reach there as of a version.
type gain struct {
	node    *store.Node
	number  uint64
	version uint64
	reach   store.Room
}

func (ls *lines) init(r *reacher, compare func(a, b *store.Job) int) {
	ls.reacher, ls.compare, ls.byKey = r, compare, map[lineKey]*line{}
	ls.sleeperOrder.Less = func(a, b *sleeper) bool { return compare(a.class.First(), b.class.First()) < 0 }
	ls.sleeperOrder.Moved = func(s *sleeper, i int) { s.inLine = i }
	ls.lineOrder.Less = func(a, b *line) bool { return ls.sleeperOrder.Less(a.heap[0], b.heap[0]) }
	ls.lineOrder.Moved = func(l *line, i int) { l.inOpen = i }
}

// add takes in a class that has just been refused, and so has no use for the gains so far.
func (ls *lines) add(s *sleeper) {
	j := s.class.First()
	key := lineKey{j.Quota, j.Priority, s.actions}
	l := ls.byKey[key]
	if l == nil {
		l = &line{key: key, floor: slices.Clone(s.shapes[0].Request), inAll: len(ls.all), inOpen: nowhere}
		ls.byKey[key], ls.all = l, append(ls.all, l)
	}
	s.line, s.heard = l, ls.gains
	l.lowerFloor(s)
	if len(l.gains) == 0 {
		ls.sleeperOrder.Push(&l.heap, s)
	} else {
		l.pass(s)
	}
}

func (l *line) pass(s *sleeper) {
	s.passed, s.inLine = true, len(l.passed)
	l.passed = append(l.passed, s)
}

func (l *line) lowerFloor(s *sleeper) {
	for _, shape := range s.shapes {
		for i := range l.floor {
			l.floor[i].Value = min(l.floor[i].Value, shape.Amount(l.floor[i].ID))
		}
	}
	l.floor = slices.DeleteFunc(l.floor, func(a store.Amount) bool { return a.Value == 0 })
}

func (ls *lines) remove(s *sleeper) {
	l := s.line
	s.line = nil
	l.left++
	if s.passed {
		last := len(l.passed) - 1
		l.passed[last].inLine, l.passed[s.inLine] = s.inLine, l.passed[last]
		l.passed = slices.Delete(l.passed, last, last+1)
	} else {
		ls.reorder(l, func() { ls.sleeperOrder.Remove(&l.heap, s.inLine) })
	}
	if len(l.heap) == 0 {
		last := len(ls.all) - 1
		ls.all[last].inAll, ls.all[l.inAll] = l.inAll, ls.all[last]
		ls.all = slices.Delete(ls.all, last, last+1)
		delete(ls.byKey, l.key)
	}
}

// moved takes in that a class has a new first job.
func (ls *lines) moved(s *sleeper) {
	if l := s.line; l != nil && !s.passed {
		ls.reorder(l, func() { ls.sleeperOrder.Fix(l.heap, s.inLine) })
	}
}

// reorder changes a line's heap, and keeps its place among the open ones. A line with nobody left to ask closes.
func (ls *lines) reorder(l *line, change func()) {
	ls.unlist(l)
	change()
	if len(l.heap) > 0 && len(l.gains) > 0 {
		ls.list(l)
		return
	}
	l.gains = l.gains[:0]
	ls.recall(l)
}

func (ls *lines) list(l *line) {
	if !l.paused {
		ls.lineOrder.Push(&ls.open, l)
	}
}

// resume takes up the lines that were paused.
func (ls *lines) resume() {
	for _, l := range ls.paused {
		l.paused = false
		if len(l.gains) > 0 {
			ls.list(l)
		}
	}
	ls.paused = store.Reuse(ls.paused)
}

func (ls *lines) unlist(l *line) {
	if l.inOpen != nowhere {
		ls.lineOrder.Remove(&ls.open, l.inOpen)
		l.inOpen = nowhere
	}
}

// recall puts the classes that were passed over back in the heap.
func (ls *lines) recall(l *line) {
	for _, s := range l.passed {
		s.passed = false
		ls.sleeperOrder.Push(&l.heap, s)
	}
	l.passed = store.Reuse(l.passed)
}

// gain opens the lines within whose reach a node may now have room.
func (ls *lines) gain(n *store.Node) {
	ls.gains++
	for _, l := range ls.all {
		if l.left > len(l.heap) && len(l.passed) == 0 {
			l.raiseFloor()
		}
		if !n.Kind.Present || !n.Kind.EmptyRoom().Covers(l.floor) {
			continue
		}
		i := slices.IndexFunc(l.gains, func(g gain) bool { return g.node == n })
		if i < 0 {
			i = len(l.gains)
			l.gains = slices.Grow(l.gains, 1)[:i+1]
		}
		l.gains[i].node, l.gains[i].number = n, ls.gains
		if ls.measure(l, &l.gains[i]) {
			ls.reorder(l, func() { ls.recall(l) })
		} else {
			ls.reorder(l, func() { l.dropGain(i) })
		}
	}
}

// anyFloorIn reports whether some room is up to the floor of any line. If not, it holds no task of their classes.
func (ls *lines) anyFloorIn(room store.Vector) bool {
	return slices.ContainsFunc(ls.all, func(l *line) bool { return room.Covers(l.floor) })
}

func (l *line) raiseFloor() {
	l.floor, l.left = append(l.floor[:0], l.heap[0].shapes[0].Request...), 0
	for _, s := range l.heap {
		l.lowerFloor(s)
	}
}

// measure works out the line's reach on a gain's node, and reports whether that is up to its floor.
func (ls *lines) measure(l *line, g *gain) bool {
	g.version = g.node.Version
	g.reach = ls.reacher.reach(l.heap[0].class.First(), l.key.actions, g.node, g.reach)
	return g.reach.Covers(l.floor)
}

// dropGain keeps the gain's memory past the end of the list.
func (l *line) dropGain(i int) {
	last := len(l.gains) - 1
	l.gains[i], l.gains[last] = l.gains[last], l.gains[i]
	l.gains = l.gains[:last]
}

// wakeOne wakes the first class that could use a gain, if it goes before a job or that is nil, and reports whether it did.
func (ls *lines) wakeOne(before *store.Job, held func(*store.Quota) bool) bool {
	for len(ls.open) > 0 {
		l := ls.open[0]
		s := l.heap[0]
		if before != nil && ls.compare(before, s.class.First()) < 0 {
			break
		}
		if held(l.key.quota) {
			ls.unlist(l)
			l.paused, ls.paused = true, append(ls.paused, l)
			continue
		}
		if ls.hasUse(l, s) {
			s.class.Wake()
			return true
		}
		ls.reorder(l, func() { l.pass(ls.sleeperOrder.Remove(&l.heap, 0)) })
	}
	return false
}

// hasUse reports whether a class could use one of its line's gains. It drops those that nobody can any more.
func (ls *lines) hasUse(l *line, s *sleeper) bool {
	for i := len(l.gains) - 1; i >= 0; i-- {
		g := &l.gains[i]
		if g.version != g.node.Version && !ls.measure(l, g) {
			l.dropGain(i)
		} else if s.fitsIn(g.node, g.reach) && ls.reacher.enoughIdle(s) && s.madeUpBy(g) {
			return true
		}
	}
	s.heard = ls.gains
	return false
}

// madeUpBy takes a gain's room off what a class lacks, and reports whether all its tasks may fit by now.
func (s *sleeper) madeUpBy(g *gain) bool {
	if g.number > s.heard {
		s.lacking -= g.reach.Slots(s.shapes[0])
	}
	return s.lacking <= 0
}
