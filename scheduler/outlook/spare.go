package outlook

import (
	"cmp"
	"context"
	"slices"

	"github.com/berth/berth"
	"github.com/berth/berth/cache"
)

// A spare is a node that seems not to be needed, with the job of each of its tasks.
type spare struct {
	berth.Node
	jobs []string
}

// A bin is a node in a rough packing, which goes by sums alone. It only proposes: a drain of a copy decides.
type bin struct {
	node  cache.Node
	tasks []cache.Task
	// fullness is the largest part of any resource that is in use.
	fullness float64
	// taken is what the tasks that moved here need.
	taken map[cache.Resource]int64
	// stays says that some did, and goes that its own have moved away.
	stays, goes bool
}

type packing struct {
	// bins has the fullest first.
	bins []*bin
	// first has, for each shape, a place before which no bin will ever take it.
	first map[cache.Shape]int
}

// spareNodes returns the empty nodes, and then those whose tasks seem to fit on fuller ones.
func spareNodes(ctx context.Context, c cache.Cluster) (spares []spare) {
	p := packing{first: map[cache.Shape]int{}}
	for node := range c.Nodes() {
		if !occupied(node) {
			spares = append(spares, spare{Node: node.Spec()})
			continue
		}
		b := &bin{node: node, tasks: slices.Collect(node.Tasks()), taken: map[cache.Resource]int64{}}
		for r := range c.Resources() {
			if size := node.Allocatable(r.Exact()); size > 0 {
				b.fullness = max(b.fullness, 1-float64(node.Idle(r.Exact()))/float64(size))
			}
		}
		p.bins = append(p.bins, b)
	}
	slices.SortStableFunc(p.bins, func(a, b *bin) int { return cmp.Compare(b.fullness, a.fullness) })
	for _, b := range slices.Backward(p.bins) {
		if ctx.Err() != nil || !b.movable() || !p.empty(b) {
			continue
		}
		s := spare{Node: b.node.Spec()}
		for _, task := range b.tasks {
			s.jobs = append(s.jobs, task.Job().Name())
		}
		spares = append(spares, s)
	}
	return spares
}

func (b *bin) movable() bool {
	fixed := func(t cache.Task) bool { return t.Foreign() || !t.Job().Preemptible() }
	return !b.stays && len(b.tasks) > 0 && !slices.ContainsFunc(b.tasks, fixed)
}

func (b *bin) takes(shape cache.Shape) bool {
	if b.goes {
		return false
	}
	for r := range shape.Requests() {
		if r = r.Exact(); b.taken[r]+shape.Request(r) > b.node.Idle(r) {
			return false
		}
	}
	return b.node.Accepts(shape)
}

func (b *bin) add(shape cache.Shape, times int64) {
	for r := range shape.Requests() {
		b.taken[r.Exact()] += times * shape.Request(r.Exact())
	}
}

// empty moves all of a bin's tasks to others, or none.
func (p *packing) empty(from *bin) bool {
	for _, task := range from.tasks {
		shape := task.Shape()
		for p.first[shape] < len(p.bins) && !p.bins[p.first[shape]].takes(shape) {
			p.first[shape]++
		}
	}
	from.goes = true
	var homes []*bin
	for _, task := range from.tasks {
		rest := p.bins[p.first[task.Shape()]:]
		i := slices.IndexFunc(rest, func(b *bin) bool { return b.takes(task.Shape()) })
		if i < 0 {
			from.goes = false
			break
		}
		rest[i].add(task.Shape(), 1)
		homes = append(homes, rest[i])
	}
	for i, home := range homes {
		if from.goes {
			home.stays = true
		} else {
			home.add(from.tasks[i].Shape(), -1)
		}
	}
	return from.goes
}
