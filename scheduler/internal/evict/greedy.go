package evict

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/hook"
)

// greedy makes room for each task in turn, in each order of the ask, and then for admission.
func (s *search) greedy() ([]hook.Assignment, bool) {
	for i := range s.ask.Choices() {
		start := s.mark()
		s.ask.Choose(i)
		s.rulings.forget()
		if placed, ok := s.pass(); ok {
			return placed, true
		}
		s.undo(start)
		if !s.ask.Unlike() {
			continue
		}
		s.proof.waste(s.ask.Need)
		if s.proof.mustStop() {
			break
		}
	}
	return nil, false
}

// pass is the greedy pass for the request's tasks in their present order.
func (s *search) pass() ([]hook.Assignment, bool) {
	placed, ok := s.makeRoom()
	if !ok {
		return nil, false
	}
	s.settled = len(s.ask.Victims)
	if s.relieve() {
		if best, ok := s.fit(); ok {
			return slices.Clone(best), true
		}
		if s.holds(placed) {
			return placed, true
		}
	}
	s.proof.doubt(wholeRefused, true)
	return nil, false
}

// makeRoom finds a node for each of the request's tasks, evicting where it must.
// It leaves the victims leaving, and the tasks unplaced.
func (s *search) makeRoom() (placed []hook.Assignment, ok bool) {
	s.frontier.close()
	defer s.frontier.close()
	s.frontier.began = nil
	for i, t := range s.ask.Tasks {
		earlier := len(s.ask.Victims)
		n := s.placer.Best(s.ask, t, store.Later)
		if n == nil {
			n = s.clearCheapest(t)
		}
		if n == nil {
			s.ask.Found.NoteRoomFor(i)
			s.proof.doubt(poolLimit, s.limitInTheWay(t.Shape))
			return nil, false
		}
		placed = append(placed, hook.Assignment{Task: t, Node: n})
		if i < len(s.ask.Tasks)-1 {
			s.store.TryPlace(t, n)
			s.frontier.changed(n, s.ask.Victims[earlier:])
		}
	}
	for _, at := range placed[:len(placed)-1] {
		s.store.Try(at.Task, store.Pending, nil)
	}
	return placed, true
}

// clearCheapest takes the victims on the node where they cost least, and returns that node, or nil.
func (s *search) clearCheapest(t *store.Task) *store.Node {
	f := &s.frontier
	f.open(s, t)
	var best option
	promising := func(e entry) bool { return best.node == nil || s.mayBeat(e, &best) }
	for {
		e, ok := f.next(promising)
		if !ok {
			break
		}
		o := s.optionOn(e, t)
		f.priced(e, &o)
		best = s.cheaper(best, o)
		if s.proof.mustStop() {
			break
		}
	}
	if s.Exhaustive && best.node != nil && !s.proof.ranOut {
		best = s.checkBounds(t, best)
	}
	for _, v := range best.victims {
		s.leaveAs(v)
	}
	if f.began == nil {
		f.began = best.node
	}
	return best.node
}

// checkBounds prices the nodes that their bounds ruled out, free of charge. If
// one is cheaper, a bound is wrong, and the plans with and without shortcuts differ.
func (s *search) checkBounds(t *store.Task, best option) option {
	kept, setRefused, movable := s.proof, s.setRefused, maps.Clone(s.movable)
	for _, e := range s.frontier.unpriced() {
		best = s.cheaper(best, s.optionOn(e, t))
	}
	s.proof, s.setRefused, s.movable = kept, setRefused, movable
	return best
}

func (s *search) cheaper(a, b option) option {
	if a.node == nil || b.node != nil && s.compareOptions(b, a) < 0 {
		return b
	}
	return a
}

func (s *search) compareOptions(a, b option) int {
	if order := a.cost.compareCoarsely(b.cost); order != 0 {
		return order
	}
	return cmp.Or(s.hooks.OrderVictims(a.worst, b.worst), a.cost.compare(b.cost), strings.Compare(a.node.Name, b.node.Name))
}

// mayBeat reports whether a node with that bound, or a later one, could be better than the best so far.
func (s *search) mayBeat(e entry, best *option) bool {
	if len(s.hooks.VictimOrders) > 0 {
		return e.cost.compareCoarsely(best.cost) <= 0
	}
	return e.before(entry{cost: best.cost, name: best.node.Name})
}
