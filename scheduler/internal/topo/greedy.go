package topo

import "slices"

// A Share is so many tasks in one domain.
type Share struct{ Domain, Tasks int }

// greedy splits tasks over the leaves of a domain that has room for them. Above
// the widest slice it pools the children of all the domains that it has chosen.
// From there down, each domain splits its own count.
func (t *Tree) greedy(id, tasks int) []Share {
	shares := []Share{{id, tasks}}
	var pool []int
	for depth := t.depth(id); depth < t.leafDepth(); depth++ {
		var below []Share
		for _, s := range shares {
			pool = t.children(pool, s.Domain)
			if depth >= t.sliced {
				below, pool = t.split(below, pool, s.Tasks), pool[:0]
			}
		}
		if depth < t.sliced {
			below, pool = t.split(below, pool, tasks), pool[:0]
		}
		shares = below
	}
	return shares
}

// split fills the roomiest domains of a pool until one holds all that is left, and gives that to the tightest such.
func (t *Tree) split(shares []Share, pool []int, tasks int) []Share {
	slices.SortFunc(pool, t.roomier)
	for t.Room(pool[0]) < tasks {
		shares = append(shares, Share{pool[0], t.Room(pool[0])})
		tasks -= t.Room(pool[0])
		pool = pool[1:]
	}
	last := pool[0]
	for _, id := range pool {
		if t.Room(id) < tasks {
			break
		}
		if t.Room(id) < t.Room(last) {
			last = id
		}
	}
	return append(shares, Share{last, tasks})
}
