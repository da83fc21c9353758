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

// maxRemembered bounds the shapes, and the pairs of them, that pools remembers.
const maxRemembered = 1 << 12

// pools knows the nodes that a shape could use. Invariant: all that it remembers is of one version of the nodes.
type pools struct {
	cluster cache.Cluster
	version uint64
	// open counts the nodes that are not cordoned.
	open  int
	nodes map[cache.Shape][]cache.Node
	// listed counts the entries of those lists.
	listed int
	meet   map[[2]cache.Shape]bool
}

func (p *pools) refresh(cluster cache.Cluster) {
	if p.nodes != nil && p.version == cluster.NodeVersion() && p.listed <= 2*maxHolds*p.open && len(p.nodes)+len(p.meet) <= maxRemembered {
		return
	}
	*p = pools{cluster: cluster, version: cluster.NodeVersion(), nodes: map[cache.Shape][]cache.Node{}, meet: map[[2]cache.Shape]bool{}}
	for node := range cluster.Nodes() {
		if !node.Cordoned() {
			p.open++
		}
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

// largest returns the longest of the shapes' lists of nodes.
func (p *pools) largest(shapes []cache.Shape) (nodes []cache.Node) {
	for _, shape := range shapes {
		if own := p.of(shape); len(own) > len(nodes) {
			nodes = own
		}
	}
	return nodes
}
