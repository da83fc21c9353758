package outlook

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"go.uber.org/multierr"

	"github.com/berth/berth"
	"github.com/berth/berth/cache"
)

// A Kind is nodes that could be added.
type Kind struct {
	// Node is what each would be, and names the kind. Each gets its own name as the value
	// of a label that names a host: kubernetes.io/hostname, one whose value is unique to
	// each existing node, or one whose value is the kind's name. The manual has the exceptions.
	Node berth.Node
	// Limit is the most that may be added.
	Limit int
	// Price is that of one, in any unit. Between kinds of one price, fewer nodes are better.
	Price float64
}

// An Addition is nodes to add, and what they would do.
type Addition struct {
	// Counts has how many nodes of each kind, by its name. It leaves out zeros.
	Counts map[string]int
	// Nodes are those nodes, named "kind-0", "kind-1" and so on, past the names in use.
	Nodes []berth.Node
	// Jobs are the waiting jobs that they would start, by name.
	Jobs []string
}

// maxRepairs bounds how often nodes are added because those found one kind at a
// time do less when they come all at once.
const maxRepairs = 8

// NodesToAdd returns nodes that would start as many of the waiting jobs as it can.
//
// Adding them starts those jobs, once any tasks that are leaving have left, and no
// one node could be left out without some job waiting for it. Jobs that start anyway,
// or that a quota or a gate holds, count for nothing. It prefers the kinds that do
// the work for the least money, but the total is not always the lowest possible.
//
// The error matches [berth.ErrInvalid] for a bad kind.
func NodesToAdd(ctx context.Context, s Subject, kinds []Kind) (Addition, error) {
	if err := checkKinds(kinds); err != nil {
		return Addition{}, err
	}
	base, err := s.settled(ctx)
	if err != nil {
		return Addition{}, err
	}
	shop, waiting := newShop(base, kinds), base.waiting()
	none := make([]int, len(kinds))
	best, err := shop.grow(ctx, order{counts: none, used: none, waiting: waiting})
	if err != nil {
		return Addition{}, err
	}
	if best, err = shop.prune(ctx, best); err != nil {
		return Addition{}, err
	}
	a := Addition{Counts: map[string]int{}, Nodes: shop.nodes(best.counts), Jobs: without(waiting, best.waiting)}
	for i, count := range best.counts {
		if count > 0 {
			a.Counts[kinds[i].Node.Name] = count
		}
	}
	return a, nil
}

func checkKinds(kinds []Kind) (err error) {
	seen := map[string]bool{}
	for _, k := range kinds {
		fault := func(applies bool, cause string) {
			if applies {
				err = multierr.Append(err, &berth.Fault{Place: fmt.Sprintf("kind %q", k.Node.Name), Cause: cause})
			}
		}
		err = multierr.Append(err, k.Node.Validate())
		fault(seen[k.Node.Name], "the name is used twice")
		fault(k.Limit < 0, "the limit is negative")
		fault(k.Price < 0 || math.IsNaN(k.Price) || math.IsInf(k.Price, 0), "the price must be a number of zero or more")
		seen[k.Node.Name] = true
	}
	return err
}

// An order is so many nodes of each kind, and what came of adding them all at once.
type order struct {
	counts []int
	// used counts those of them that got a task.
	used []int
	// waiting has the jobs that are then below their minimum, by name.
	waiting []string
}

// asGoodAs reports whether no job waits that does not with the other order.
func (o order) asGoodAs(other order) bool { return len(without(o.waiting, other.waiting)) == 0 }

// without returns the names in one sorted list that another lacks.
func without(names, others []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		_, found := slices.BinarySearch(others, name)
		return found
	})
}

// try adds nodes to a copy of the cluster, all at once.
func (s *shop) try(ctx context.Context, counts []int) (order, *rehearsal, error) {
	r, err := s.base.changed(ctx, s.nodes(counts))
	if err != nil {
		return order{}, nil, err
	}
	return order{counts: counts, used: s.used(r, counts), waiting: r.waiting()}, r, nil
}

// used counts the nodes of each kind that got a task.
func (s *shop) used(r *rehearsal, counts []int) []int {
	used := make([]int, len(counts))
	r.view(func(c cache.Cluster) {
		for kind, count := range counts {
			for i := range count {
				if node, _ := c.Node(s.name(kind, i)); occupied(node) {
					used[kind]++
				}
			}
		}
	})
	return used
}

// grow returns the order that leaves fewest jobs waiting, of those that it finds by offering more nodes.
func (s *shop) grow(ctx context.Context, best order) (order, error) {
	if len(best.waiting) == 0 {
		return best, nil
	}
	last, r, err := s.try(ctx, best.counts)
	for repairs := 0; err == nil && len(last.waiting) > 0 && repairs < maxRepairs; repairs++ {
		var counts []int
		if counts, err = s.offer(ctx, r, last.counts); err != nil || slices.Equal(counts, last.counts) {
			break
		}
		if repairs > 0 { // these too will do less at once, and what is left unused costs little to find
			for kind, had := range last.counts {
				counts[kind] = min(2*counts[kind]-had, s.kinds[kind].Limit)
			}
		}
		if last, r, err = s.try(ctx, counts); err == nil && len(last.waiting) < len(best.waiting) {
			best = last
		}
	}
	return best, err
}

// prune leaves out the nodes that got no task, and then others, the dearest first,
// until each kind has been seen to need all it has.
func (s *shop) prune(ctx context.Context, best order) (order, error) {
	if !slices.Equal(best.used, best.counts) {
		used, _, err := s.try(ctx, best.used)
		if err != nil {
			return best, err
		}
		if used.asGoodAs(best) {
			best = used
		}
	}
	kinds := make([]int, len(s.kinds))
	for i := range kinds {
		kinds[i] = i
	}
	slices.SortStableFunc(kinds, func(a, b int) int { return cmp.Compare(s.kinds[b].Price, s.kinds[a].Price) })
	for turn, proven := 0, 0; proven < len(kinds); turn++ {
		kind := kinds[turn%len(kinds)]
		less, err := s.fewest(ctx, best, kind)
		if err != nil {
			return best, err
		}
		if proven++; less.counts[kind] < best.counts[kind] {
			best, proven = less, 1
		}
	}
	return best, nil
}

// fewest lowers the count of one kind for as long as no other job waits for it. It
// takes ever longer steps down, and ends only when a step of one fails.
func (s *shop) fewest(ctx context.Context, best order, kind int) (order, error) {
	for step := 1; best.counts[kind] > 0; {
		counts := slices.Clone(best.counts)
		counts[kind] = max(counts[kind]-step, 0)
		less, _, err := s.try(ctx, counts)
		switch {
		case err != nil:
			return best, err
		case less.asGoodAs(best):
			best, step = less, max(2*step, less.counts[kind]-less.used[kind])
		case step == 1:
			return best, nil
		default:
			step = max(step/4, 1)
		}
	}
	return best, nil
}
