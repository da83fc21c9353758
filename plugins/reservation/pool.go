package reservation

import (
	"slices"

	"github.com/berth/berth/cache"
)

// couldUse reports whether a task of the shape could go on the node if that were empty.
func couldUse(shape cache.Shape, node cache.Node) bool {
	for r, amount := range shape.Requests() {
		if amount > node.Allocatable(r) {
			return false
		}
	}
	return node.Accepts(shape)
}

// These bound what pools remembers: pairs of shapes, and entries in lists of nodes.
const (
	maxPairs  = 1 << 16
	maxListed = 1 << 22
)

// pools knows the nodes that a shape could use. Invariant: all that it remembers is of one version of the nodes.
type pools struct {
	cluster cache.Cluster
	version uint64
	nodes   map[cache.Shape][]cache.Node
	listed  int
	// meet says whether two shapes have a node in common, and covers whether the first has all of the second's.
	meet, covers map[[2]cache.Shape]bool
	// apart has, for a shape, those in use at that turnover that could use none of its nodes.
	apart    map[cache.Shape][]cache.Shape
	turnover uint64
}

func (p *pools) refresh(cluster cache.Cluster) {
	if p.nodes == nil || p.version != cluster.NodeVersion() || p.listed > maxListed || len(p.nodes)+len(p.meet)+len(p.covers) > maxPairs {
		*p = pools{
			cluster: cluster, version: cluster.NodeVersion(),
			nodes: map[cache.Shape][]cache.Node{}, apart: map[cache.Shape][]cache.Shape{},
			meet: map[[2]cache.Shape]bool{}, covers: map[[2]cache.Shape]bool{},
		}
	}
	if p.turnover != cluster.Turnover() {
		p.turnover = cluster.Turnover()
		clear(p.apart)
	}
}

// of returns the nodes that a shape could use, by name.
func (p *pools) of(shape cache.Shape) []cache.Node {
	nodes, ok := p.nodes[shape]
	if ok {
		return nodes
	}
	for node := range p.cluster.Nodes() {
		if couldUse(shape, node) {
			nodes = append(nodes, node)
		}
	}
	p.nodes[shape] = nodes
	p.listed += len(nodes)
	return nodes
}

// overlap reports whether any of the shapes could use a node that one of the reserved shapes could.
func (p *pools) overlap(reserved, shapes []cache.Shape) bool {
	for _, r := range reserved {
		for _, shape := range shapes {
			meet, ok := p.meet[[2]cache.Shape{r, shape}]
			if !ok {
				meet = slices.ContainsFunc(p.of(r), func(node cache.Node) bool { return couldUse(shape, node) })
				p.meet[[2]cache.Shape{r, shape}] = meet
			}
			if meet {
				return true
			}
		}
	}
	return false
}

// shutsOut reports whether one of the reserved shapes competes with a shape on every node that this could use.
func (p *pools) shutsOut(reserved []cache.Shape, shape cache.Shape) bool {
	return slices.ContainsFunc(reserved, func(r cache.Shape) bool {
		covers, ok := p.covers[[2]cache.Shape{r, shape}]
		if !ok {
			outside := func(node cache.Node) bool { return !couldUse(r, node) }
			covers = shareResource(r, shape) && !slices.ContainsFunc(p.of(shape), outside)
			p.covers[[2]cache.Shape{r, shape}] = covers
		}
		return covers
	})
}

// exhausted reports whether every shape in use overlaps the reserved ones, so that no other job can get a reservation.
func (p *pools) exhausted(reserved []cache.Shape) bool {
	apart, ok := p.apart[reserved[0]]
	if !ok {
		for shape := range p.cluster.Shapes() {
			if !p.overlap(reserved[:1], []cache.Shape{shape}) {
				apart = append(apart, shape)
			}
		}
		p.apart[reserved[0]] = apart
	}
	return !slices.ContainsFunc(apart, func(shape cache.Shape) bool { return !p.overlap(reserved[1:], []cache.Shape{shape}) })
}

// largest returns the longest of the shapes' lists of nodes.
func (p *pools) largest(shapes []cache.Shape) (nodes []cache.Node) {
	for _, shape := range shapes {
		if own := p.of(shape); len(own) > len(nodes) {
			nodes = own
		}
	}
	return nodes
}
