package topo

import (
	"cmp"
	"slices"
)

// The search for fewer domains than the greedy rule uses may take so many steps, and so many more for each task.
const (
	baseSteps    = 4096
	stepsPerTask = 16
)

// A cost counts the domains used at each depth, with the widest in the highest
// bits, so that costs add and compare from the top as numbers do.
type cost uint64

// A way is one way to use a domain: how many tasks it then holds at most, and at what cost.
type way struct {
	tasks int
	cost  cost
	use   *use
}

// A use is a leaf, or two uses together.
type use struct {
	leaf        int
	first, rest *use
}

// A search is the dynamic program for the fewest domains.
//
// Invariant: a list of ways is in the order of cost, and each holds more than the
// one before. A way that costs more and holds no more is part of no best answer.
type search struct {
	*Tree
	// prices has the cost of one domain at each depth. Those too deep for the bits of a cost are free.
	prices []cost
	// steps is what it may still spend. What it returns once that is negative is incomplete.
	steps int
}

func (t *Tree) newSearch(tasks int) *search {
	s := &search{Tree: t, prices: make([]cost, len(t.units))}
	price := cost(1)
	radix := cost(tasks + 1)
	deepest := 0
	for ; deepest < t.leafDepth() && price < 1<<62/radix; deepest++ {
		price *= radix
	}
	for depth := 1; depth <= deepest; depth++ {
		price /= radix
		s.prices[depth] = price
	}
	return s
}

// costOf returns the cost of shares of leaves.
func (s *search) costOf(shares []Share) (sum cost) {
	ids := make([]int, len(shares))
	for i, share := range shares {
		ids[i] = share.Domain
	}
	slices.Sort(ids)
	for depth := s.leafDepth(); depth > 0; depth-- {
		ids = slices.Compact(ids)
		sum += s.prices[depth] * cost(len(ids))
		for i, id := range ids {
			ids[i] = int(s.domains[id].parent)
		}
	}
	return sum
}

// bound returns a cost that no way of putting tasks in a domain can beat: the
// fewest of its children, and as many domains below as the largest leaf allows.
func (s *search) bound(id, tasks int) (sum cost) {
	depth := s.depth(id)
	for _, price := range s.prices[:depth+1] {
		sum += price
	}
	if depth == s.leafDepth() {
		return sum
	}
	_, sums := s.byRoom(id)
	used := enough(sums, tasks)
	for _, price := range s.prices[depth+1 : s.leafDepth()] {
		sum += price * cost(used)
	}
	largest := s.largestLeaf(id)
	return sum + s.prices[s.leafDepth()]*cost(max(used, (tasks+largest-1)/largest))
}

// largestLeaf returns the most room of any leaf in a domain.
func (s *search) largestLeaf(id int) (room int) {
	first, end := int32(id), int32(id+1)
	for range s.leafDepth() - s.depth(id) {
		first, end = s.domains[first].first, s.domains[end-1].end
	}
	for i := first; i < end; i++ {
		room = max(room, s.domains[i].room)
	}
	return room
}

// byRoom returns a domain's children, the roomiest first, and the sum of the room before each and after the last.
func (s *search) byRoom(id int) (children, sums []int) {
	children = s.children(make([]int, 0, s.domains[id].end-s.domains[id].first), id)
	slices.SortFunc(children, s.roomier)
	sums = make([]int, len(children)+1)
	for i, child := range children {
		sums[i+1] = sums[i] + s.Room(child)
	}
	s.steps -= len(children)
	return children, sums
}

// enough returns how many children it takes to hold so many tasks.
func enough(sums []int, tasks int) int {
	count, _ := slices.BinarySearch(sums, tasks)
	return count
}

// ways returns the best ways in which a domain holds from least to most tasks. More than most counts as most.
func (s *search) ways(id, least, most int) (ways []way) {
	depth := s.depth(id)
	most = min(most, s.Room(id))
	if depth == s.leafDepth() {
		return []way{{most, s.prices[depth], &use{leaf: id}}}
	}
	children, sums := s.byRoom(id)
	if depth+1 == s.leafDepth() {
		ways = s.ofLeaves(children, sums, most)
	} else {
		// The count of children outweighs all below, so a count is best only for more tasks than one fewer can hold.
		for count := enough(sums, least); count <= enough(sums, most) && s.steps >= 0; count++ {
			ways = append(ways, s.ofChildren(children, sums, count, max(least, sums[count-1]+1), most)...)
		}
	}
	for i := range ways {
		ways[i].tasks -= ways[i].tasks % s.units[depth]
		ways[i].cost += s.prices[depth]
	}
	return frontier(ways, least)
}

// ofLeaves returns the ways of taking the roomiest leaves.
func (s *search) ofLeaves(leaves, sums []int, most int) []way {
	ways := make([]way, enough(sums, most))
	uses := make([]use, len(ways))
	var before *use
	for i := range ways {
		uses[i] = use{leaf: leaves[i], rest: before}
		before = &uses[i]
		ways[i] = way{min(sums[i+1], most), s.prices[s.leafDepth()] * cost(i+1), before}
	}
	return ways
}

// ofChildren returns the best ways in which exactly count of the children hold from least to most tasks.
func (s *search) ofChildren(children, sums []int, count, least, most int) []way {
	// using[i] has the ways that use i of the children so far.
	using := make([][]way, count+1)
	using[0] = []way{{}}
	for i, child := range children {
		needed := max(least-sums[count-1], 1)
		if s.Room(child) < needed || s.steps < 0 {
			break
		}
		own := s.ways(child, needed, most)
		for used := min(i+1, count); used > 0; used-- {
			toCome := sums[min(i+1+count-used, len(children))] - sums[i+1]
			using[used] = s.extend(using[used], using[used-1], own, least-toCome, most)
		}
	}
	return using[count]
}

// extend adds to some ways each of those before together with each of a child's own.
func (s *search) extend(ways, before, own []way, least, most int) []way {
	for _, a := range before {
		for i := len(own) - 1; i >= 0 && a.tasks+own[i].tasks >= least && s.steps >= 0; i-- {
			s.steps--
			w := way{tasks: min(a.tasks+own[i].tasks, most), cost: a.cost + own[i].cost}
			at, _ := slices.BinarySearchFunc(ways, w.tasks, func(w way, tasks int) int { return w.tasks - tasks })
			if at < len(ways) && ways[at].cost <= w.cost {
				continue
			}
			w.use = &use{first: own[i].use, rest: a.use}
			ways = insert(ways, at, w)
		}
	}
	return ways
}

// insert puts a way where it belongs by its tasks, in place of those that it beats.
func insert(ways []way, at int, w way) []way {
	from, to := at, at
	for from > 0 && ways[from-1].cost >= w.cost {
		from--
	}
	if to < len(ways) && ways[to].tasks == w.tasks {
		to++
	}
	return slices.Replace(ways, from, to, w)
}

// frontier keeps the ways that hold at least so many tasks, and more than any cheaper one.
func frontier(ways []way, least int) []way {
	slices.SortStableFunc(ways, func(a, b way) int { return cmp.Or(cmp.Compare(a.cost, b.cost), b.tasks-a.tasks) })
	kept := ways[:0]
	for _, w := range ways {
		if w.tasks >= least {
			kept, least = append(kept, w), w.tasks+1
		}
	}
	return kept
}

// leaves appends the leaves of a use.
func (u *use) leaves(list []int) []int {
	for ; u != nil; u = u.rest {
		if u.first != nil {
			list = u.first.leaves(list)
		} else {
			list = append(list, u.leaf)
		}
	}
	return list
}

// fewest splits tasks over the leaves of one of some domains, which are of one
// depth, have room, and are in the order of tighter. It takes the greedy rule's
// answer in the first, unless it finds one with fewer domains, compared from the top.
func (t *Tree) fewest(candidates []int, tasks int) []Share {
	best := t.greedy(candidates[0], tasks)
	if len(best) == 1 {
		return best
	}
	s := t.newSearch(tasks)
	lowest := s.costOf(best)
	bounds := make([]cost, len(candidates))
	order := make([]int, len(candidates))
	for i, id := range candidates {
		order[i], bounds[i] = i, s.bound(id, tasks)
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(bounds[a], bounds[b]) })
	s.steps = baseSteps + stepsPerTask*tasks
	for _, i := range order {
		if bounds[i] >= lowest || s.steps < 0 {
			break
		}
		for _, shares := range s.answers(candidates[i], tasks, bounds[i]) {
			if c := s.costOf(shares); c < lowest {
				best, lowest = shares, c
			}
		}
	}
	return best
}

// answers returns the greedy rule's answer in a domain and, unless that meets the bound, the best that the steps allow.
func (s *search) answers(id, tasks int, bound cost) [][]Share {
	greedy := s.greedy(id, tasks)
	s.steps -= len(greedy)
	if s.costOf(greedy) == bound {
		return [][]Share{greedy}
	}
	ways := s.ways(id, tasks, tasks)
	if len(ways) == 0 {
		return [][]Share{greedy}
	}
	return [][]Share{greedy, s.within(ways[0].use.leaves(nil), id, tasks)}
}

// within splits tasks by the greedy rule over some of a domain's leaves, which hold them.
func (t *Tree) within(leaves []int, id, tasks int) []Share {
	// The part has those leaves and their ancestors, up to the domain.
	slices.Sort(leaves)
	levels := [][]int{leaves}
	for depth := t.leafDepth(); depth > t.depth(id); depth-- {
		var above []int
		for _, child := range levels[0] {
			above = append(above, int(t.domains[child].parent))
		}
		levels = slices.Insert(levels, 0, slices.Compact(above))
	}
	ids := slices.Concat(levels...)
	parents := make([]int32, len(ids))
	parents[0] = -1
	for i, child := range ids[1:] {
		parent, _ := slices.BinarySearch(ids, int(t.domains[child].parent))
		parents[i+1] = int32(parent)
	}
	part := New(parents, t.units[t.depth(id):])
	part.sliced = max(t.sliced-t.depth(id), 0)
	for i := len(ids) - len(leaves); i < len(ids); i++ {
		part.SetRoom(i, t.Total(ids[i]))
	}
	shares := part.greedy(0, tasks)
	for i := range shares {
		shares[i].Domain = ids[shares[i].Domain]
	}
	return shares
}
