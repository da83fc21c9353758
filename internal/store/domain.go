package store

import (
	"iter"
	"maps"
	"slices"
	"strings"
)

// A Domain is a set of nodes that are there. It never changes: when a node comes,
// goes or gets other labels or taints, [Store.Cluster] starts afresh. A nil Domain is every node.
type Domain struct {
	// Nodes are in the order of their paths, and then of their names.
	Nodes []*Node
	// Parent is nil for the root of a layout.
	Parent *Domain
	// Value is the label that sets it apart from its siblings, unless its nodes are Unlabelled.
	Value      string
	Unlabelled bool
	// ID is its place in its layout's Domains, and First is that of its first node in the root's Nodes.
	Depth, ID, First int

	layout  *Layout
	derived recent[string, *Layout]
	shared  recent[*Domain, *Domain]
}

// A Layout is some nodes as nested domains, by their values of some labels.
type Layout struct {
	// Keys are the labels. The domains at depth d are told apart by the first d.
	Keys []string
	// Domains are in the order of depth and then of path. The first is the root.
	Domains []*Domain

	// firstAt has the ID of the first domain of each depth, and then the number of domains.
	firstAt []int
	// leafAt has the ID of the narrowest domain of each of the root's nodes.
	leafAt []int32
	// unlabelled says that some domain is.
	unlabelled bool
	// One of these has each node's place among the root's, plus one, by slot.
	dense  []int32
	sparse map[int32]int32

	tallies recent[selectionKey, *Tally]
}

type domainTable struct {
	cluster    *Domain
	watches    watchTable
	labelsRead labelsRead
	// Enrollments counts the times that a task came, went, or was set again with its job.
	Enrollments uint64
}

// Cluster returns the domain of all nodes.
func (s *Store) Cluster() *Domain {
	if s.cluster == nil {
		nodes := slices.Clone(s.ByName())
		if s.Present < len(nodes) {
			nodes = slices.DeleteFunc(nodes, func(n *Node) bool { return !n.Kind.Present })
		}
		s.cluster = newLayout(nodes, nil).Root()
	}
	return s.cluster
}

// relabel forgets all domains if a node's change of kind bears on them.
func (t *domainTable) relabel(old, kind *Kind) {
	if t.cluster != nil && (old.Present != kind.Present || !maps.Equal(old.Labels, kind.Labels) || !slices.Equal(old.Taints, kind.Taints)) {
		t.cluster = nil
	}
}

// NewDomain returns the domain of those of some nodes that are there.
func NewDomain(nodes []*Node) *Domain {
	nodes = slices.DeleteFunc(slices.Clone(nodes), func(n *Node) bool { return n == nil || !n.Kind.Present })
	slices.SortFunc(nodes, compareNodes)
	return newLayout(slices.Compact(nodes), nil).Root()
}

func compareNodes(a, b *Node) int { return strings.Compare(a.Name, b.Name) }

// Has reports whether a node is in the domain.
func (d *Domain) Has(n *Node) bool {
	if d == nil {
		return true
	}
	at := d.layout.Position(n)
	return at >= d.First && at < d.First+len(d.Nodes)
}

// Within returns the nodes that are in both domains. If that is all of the first, it is the first itself.
func (d *Domain) Within(other *Domain) *Domain {
	switch {
	case d == nil:
		return other
	case other == nil || other == d:
		return d
	}
	return d.shared.get(other, layoutsKept, func() *Domain {
		small, large := d, other
		if len(other.Nodes) < len(d.Nodes) {
			small, large = other, d
		}
		outside := func(n *Node) bool { return !large.Has(n) }
		if !slices.ContainsFunc(small.Nodes, outside) {
			return small
		}
		return NewDomain(slices.DeleteFunc(slices.Clone(small.Nodes), outside))
	})
}

// Path returns the domain's values from the widest level down, with slashes between.
func (d *Domain) Path() string {
	if d.Depth <= 1 {
		return d.Value
	}
	return d.Parent.Path() + "/" + d.Value
}

// Level returns the label that sets the domain apart from its siblings, or "" for a root.
func (d *Domain) Level() string {
	if d.Depth == 0 {
		return ""
	}
	return d.layout.Keys[d.Depth-1]
}

// Split lays the domain's nodes out by some labels. Those that lack one are in an Unlabelled domain at its depth.
func (d *Domain) Split(keys ...string) *Layout {
	return d.derive('/', keys, func() *Layout { return newLayout(d.byName(), slices.Clone(keys)) })
}

// Having returns the domain's nodes that have all of some labels.
func (d *Domain) Having(keys ...string) *Domain {
	if !d.Split(keys...).unlabelled {
		return d
	}
	return d.subset('+', keys, func(n *Node) bool {
		return !slices.ContainsFunc(keys, func(key string) bool {
			_, ok := n.Kind.Labels[key]
			return !ok
		})
	})
}

// Selected returns the domain's nodes that a shape's node selector and terms pick, cordoned and tainted ones too.
func (d *Domain) Selected(shape *Shape) *Domain {
	if !shape.selective {
		return d
	}
	name := (&NodeFilter{Selector: shape.Selector, Terms: shape.Terms}).appendKey(nil)
	return d.subset('?', []string{string(name)}, func(n *Node) bool { return shape.Selects(n.Kind.Labels) })
}

// Tolerated returns the domain's nodes whose taints a shape tolerates.
func (d *Domain) Tolerated(shape *Shape) *Domain {
	name := (&NodeFilter{Tolerations: shape.Tolerations}).appendKey(nil)
	return d.subset('!', []string{string(name)}, func(n *Node) bool { return shape.Tolerates(n.Kind.Taints) })
}

// subset returns the nodes that pass a test, which the mark and the words name. If all do, that is the domain itself.
func (d *Domain) subset(mark byte, words []string, keep func(*Node) bool) *Domain {
	l := d.derive(mark, words, func() *Layout {
		if !slices.ContainsFunc(d.Nodes, func(n *Node) bool { return !keep(n) }) {
			return nil
		}
		return newLayout(slices.DeleteFunc(d.byName(), func(n *Node) bool { return !keep(n) }), nil)
	})
	if l == nil {
		return d
	}
	return l.Root()
}

const layoutsKept = 64

func (d *Domain) derive(mark byte, words []string, build func() *Layout) *Layout {
	key := append(make([]byte, 0, 128), mark)
	for _, word := range words {
		key = appendText(key, word)
	}
	if l, ok := d.derived.young[string(key)]; ok {
		return l
	}
	return d.derived.get(string(key), layoutsKept, build)
}

// byName returns a copy of the domain's nodes, sorted by name.
func (d *Domain) byName() []*Node {
	nodes := slices.Clone(d.Nodes)
	if d.Depth < len(d.layout.Keys) {
		slices.SortFunc(nodes, compareNodes)
	}
	return nodes
}

// newLayout lays out nodes that are sorted by name, and keeps the list.
func newLayout(nodes []*Node, keys []string) *Layout {
	l := &Layout{Keys: keys, firstAt: []int{0, 1}, leafAt: make([]int32, len(nodes))}
	l.Domains = []*Domain{{Nodes: nodes, layout: l}}
	var d divider
	for depth, key := range keys {
		for _, parent := range l.At(depth) {
			children := d.divide(parent, key)
			for i := range children {
				children[i].ID = len(l.Domains)
				l.Domains = append(l.Domains, &children[i])
				l.unlabelled = l.unlabelled || children[i].Unlabelled
			}
		}
		l.firstAt = append(l.firstAt, len(l.Domains))
	}
	for _, leaf := range l.At(len(keys)) {
		for i := range leaf.Nodes {
			l.leafAt[leaf.First+i] = int32(leaf.ID)
		}
	}
	return l
}

// notePositions is put off until one is asked for, since many layouts are only split further.
func (l *Layout) notePositions() {
	nodes := l.Root().Nodes
	const fewNodes = 64
	if len(nodes) < fewNodes {
		l.sparse = make(map[int32]int32, len(nodes))
		for i, n := range nodes {
			l.sparse[n.Slot] = int32(i + 1)
		}
		return
	}
	l.dense = make([]int32, len(nodes))
	for i, n := range nodes {
		if int(n.Slot) >= len(l.dense) {
			l.dense = append(l.dense, make([]int32, int(n.Slot)+1-len(l.dense))...)
		}
		l.dense[n.Slot] = int32(i + 1)
	}
}

// Root returns the domain of all the layout's nodes.
func (l *Layout) Root() *Domain { return l.Domains[0] }

// At returns the domains of a depth, by path.
func (l *Layout) At(depth int) []*Domain { return l.Domains[l.firstAt[depth]:l.firstAt[depth+1]] }

// Position returns a node's place among the root's nodes, or -1.
func (l *Layout) Position(n *Node) int {
	if int(n.Slot) < len(l.dense) {
		return int(l.dense[n.Slot]) - 1
	}
	if l.dense == nil && l.sparse == nil {
		l.notePositions()
		return l.Position(n)
	}
	return int(l.sparse[n.Slot]) - 1
}

// Leaf returns the narrowest domain of a node, or nil.
func (l *Layout) Leaf(n *Node) *Domain {
	at := l.Position(n)
	if at < 0 {
		return nil
	}
	return l.Domains[l.leafAt[at]]
}

// LeafAt returns the ID of the narrowest domain of the node at a position.
func (l *Layout) LeafAt(position int) int { return int(l.leafAt[position]) }

// Of returns a node's domain at a depth, or nil.
func (l *Layout) Of(n *Node, depth int) *Domain {
	d := l.Leaf(n)
	for d != nil && d.Depth > depth {
		d = d.Parent
	}
	return d
}

// Find returns the nodes with a value of the first label, or nil. It makes a layout an index of nodes by label.
func (l *Layout) Find(value string) *Domain {
	domains := l.At(1)
	i, found := slices.BinarySearchFunc(domains, value, func(d *Domain, value string) int {
		if d.Unlabelled {
			return 1
		}
		return strings.Compare(d.Value, value)
	})
	if !found {
		return nil
	}
	return domains[i]
}

// Changed yields the layout's nodes that have changed since a [Store.Version], with their positions.
func (s *Store) Changed(l *Layout, since uint64) iter.Seq2[int, *Node] {
	return func(yield func(int, *Node) bool) {
		nodes := l.Root().Nodes
		if s.version-since >= uint64(len(nodes)) {
			for at, n := range nodes {
				if n.Version > since && !yield(at, n) {
					return
				}
			}
			return
		}
		for n := s.Newest; n != nil && n.Version > since; n = n.Older {
			if at := l.Position(n); at >= 0 && !yield(at, n) {
				return
			}
		}
	}
}

// recent is a cache that keeps what has been used since it was last half full.
type recent[K comparable, V any] struct{ young, old map[K]V }

func (r *recent[K, V]) get(key K, half int, build func() V) V {
	value, ok := r.young[key]
	if ok {
		return value
	}
	value, ok = r.old[key]
	if !ok {
		value = build()
	}
	if r.young == nil || len(r.young) >= half {
		r.young, r.old = map[K]V{}, r.young
	}
	r.young[key] = value
	return value
}
