package rank

import (
	"slices"

	"github.com/berth/berth/internal/store"
)

// maxPinned is up to how many nodes a shape's selector may pick for it to go without a ranking.
const maxPinned = 16

// pins finds the nodes of a shape whose selector picks only a few, as one that names a host does.
//
// Invariant: as of nodeSets, byKind has every node that is there, and kinds has the kind of each slot.
type pins struct {
	byKind            map[*store.Kind][]*store.Node
	kinds             []*store.Kind
	nodeSets, version uint64
}

// A pinning is what a rater keeps of that. It is good while no node is set.
type pinning struct {
	nodes    []*store.Node
	pinned   bool
	nodeSets uint64
}

// nodesOf returns the nodes that a rater's shape may use, or false if they are many.
func (p *pins) nodesOf(s *store.Store, r *Rater) ([]*store.Node, bool) {
	if len(r.shape.Selector)+len(r.shape.Terms) == 0 {
		return nil, false
	}
	if r.pinning.nodeSets != s.NodeSets {
		r.pinning = p.find(s, r.shape)
	}
	return r.pinning.nodes, r.pinning.pinned
}

func (p *pins) find(s *store.Store, shape *store.Shape) pinning {
	found, count := pinning{nodeSets: s.NodeSets}, 0
	var few [maxPinned]*store.Kind
	kinds := few[:0]
	for k := range s.KindsFor(shape) {
		count += k.Nodes
		if count > maxPinned {
			return found
		}
		kinds = append(kinds, k)
	}
	p.refresh(s)
	for _, k := range kinds {
		found.nodes = append(found.nodes, p.byKind[k]...)
	}
	found.pinned = true
	return found
}

func (p *pins) refresh(s *store.Store) {
	if p.nodeSets == s.NodeSets {
		return
	}
	if p.byKind == nil {
		p.byKind = map[*store.Kind][]*store.Node{}
	}
	p.kinds = append(p.kinds, make([]*store.Kind, len(s.Slots)-len(p.kinds))...)
	// Each kind that has lost a node is swept once, after all have moved.
	left := map[*store.Kind]bool{}
	for n := s.Newest; n != nil && n.Version > p.version; n = n.Older {
		old := p.kinds[n.Slot]
		if old == n.Kind {
			continue
		}
		left[old], p.kinds[n.Slot] = true, n.Kind
		if n.Kind.Present {
			p.byKind[n.Kind] = append(p.byKind[n.Kind], n)
		}
	}
	for k := range left {
		p.byKind[k] = slices.DeleteFunc(p.byKind[k], func(n *store.Node) bool { return n.Kind != k })
		if len(p.byKind[k]) == 0 {
			delete(p.byKind, k)
		}
	}
	p.nodeSets, p.version = s.NodeSets, s.Version()
}
