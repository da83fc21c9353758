package store

import (
	"slices"
	"strings"

	"go.uber.org/multierr"

	"github.com/berth/berth"
)

// A Node is one slot of the cluster. It stays while the host has set it or any
// task is on it, and is then vacant until another name takes the slot.
type Node struct {
	// Idle is allocatable less what every task holds, leaving ones included. It
	// is negative where the node has shrunk below its usage.
	Idle Vector
	// few is the memory of Idle while it is short, so that one read of the node brings both.
	few  [4]int64
	Kind *Kind
	// Version is the store's count of node changes at this node's last one. It
	// never goes back, even on undo.
	Version uint64
	// Older is the node whose last change came before this one's.
	Older *Node
	Slot  int32
	// Leavers counts the tasks here that are about to free their room.
	Leavers int32
	// Tasks hold room here, and Claims are promised it. Neither is in any order.
	Tasks, Claims []*Task
	// open is its kind's. Where nodes have labels of their own, reading each one's kind would double the cost of a scan.
	open     bool
	unsorted bool
	// Named is the Version at which the slot took its present name.
	Named uint64

	Name string
	// Releasing is how much Idle grows once the leaving tasks are gone. Claimed is
	// what the claims take, and has nothing in the coordinates that devices derive.
	Releasing, Claimed Vector

	newer *Node
}

type nodeTable struct {
	// Slots are all nodes, vacant ones too, by [Node.Slot].
	Slots []*Node
	// Newest is the node that changed last. [Node.Older] leads on from it.
	Newest *Node
	// Present counts the nodes that the host has set.
	Present int

	nodes     table[*Node]
	kinds     table[*Kind]
	absent    *Kind
	kindIndex kindIndex
	// vacant slots may be used again. Those in vacated may not yet, as an event may still name them.
	vacant, vacated []*Node
	// NodeSets counts the times that a node was set or removed.
	NodeSets uint64
	version  uint64
	labels   []string

	byName, arrivals []*Node
	order            []int32
}

// Node returns the named node, or nil.
func (t *nodeTable) Node(name string) *Node { return t.nodes.byName[name] }

// Version counts changes of nodes, trials included.
func (t *nodeTable) Version() uint64 { return t.version }

// SetNode adds or replaces a valid node.
func (s *Store) SetNode(spec *berth.Node) error {
	kind, old := s.kind(spec), s.absent
	if kind == nil {
		return tooManyNames("node", spec.Name, "allocatable")
	}
	if n := s.Node(spec.Name); n != nil {
		old = n.Kind
	}
	if kind == old {
		return nil
	}
	var err error
	for _, a := range kind.amounts {
		if s.Total.At(a.ID)-old.Allocatable.At(a.ID) > berth.MaxAmount-a.Value {
			err = multierr.Append(err, overflow("node", spec.Name, "allocatable", a.Resource))
		}
	}
	if err != nil {
		s.forgetIfUnused(kind)
		return err
	}
	s.setKind(s.node(spec.Name), kind, NodeSet)
	return nil
}

// RemoveNode removes a node. Its tasks stay until they are reported gone.
func (s *Store) RemoveNode(name string) {
	if n := s.Node(name); n != nil && n.Kind.Present {
		s.setKind(n, s.absent, NodeRemoved)
		s.vacate(n)
	}
}

// setKind changes what a node is. Its tasks are off the books meanwhile, as what they hold depends on that.
func (s *Store) setKind(n *Node, kind *Kind, event EventKind) {
	old, tasks := n.Kind, slices.Concat(n.Tasks, n.Claims)
	for _, t := range tasks {
		s.count(t, -1)
	}
	s.countNode(n, -1)
	n.Kind, n.Idle = kind, append(n.Idle[:0], kind.Empty...)
	n.open = kind.open
	s.countNode(n, 1)
	for _, t := range tasks {
		s.count(t, 1)
	}
	s.relabel(old, kind)
	s.forgetIfUnused(old)
	s.touch(n)
	s.absolveIfChanged(n)
	s.forgetTakingsIfNew()
	s.NodeSets++
	s.grew, s.shrank = s.grew || kind.Present, s.shrank || old.Present
	s.emit(Event{Kind: event, Node: n})
	s.guessDevices(n)
}

// countNode adds a node that has no task to the cluster's sums, or takes it out.
func (s *Store) countNode(n *Node, sign int64) {
	if !n.Kind.Present {
		return
	}
	n.Kind.Nodes += int(sign)
	s.Present += int(sign)
	s.countOffer(n.Kind, sign)
	s.countRoom(n, sign, false)
}

func (s *Store) countOffer(k *Kind, sign int64) {
	s.Total.Add(k.amounts, sign)
	if !k.Cordoned {
		s.capacity.Add(k.usable, sign)
	}
}

// Accepts is [Kind.Accepts] for the node's kind.
func (n *Node) Accepts(s *Shape) bool { return n.open && !s.selective || n.Kind.Bar(s) == Unbarred }

// gain returns how much more room the node will have once its leaving tasks are gone.
func (n *Node) gain(id int) int64 {
	idle := n.Idle.At(id)
	return max(idle+n.Releasing.At(id), 0) - max(idle, 0)
}

// node returns the named node, giving it a slot if it has none.
func (t *nodeTable) node(name string) *Node {
	n := t.Node(name)
	if n != nil {
		return n
	}
	if last := len(t.vacant) - 1; last >= 0 {
		n, t.vacant = t.vacant[last], t.vacant[:last]
	} else {
		n = &Node{Slot: int32(len(t.Slots)), Kind: t.absent}
		n.Idle, t.Slots = n.few[:0], append(t.Slots, n)
	}
	n.Name = name
	t.nodes.put(name, n)
	if !n.unsorted {
		n.unsorted = true
		t.arrivals = append(t.arrivals, n)
	}
	t.touch(n)
	n.Named = n.Version
	return n
}

func (t *nodeTable) vacate(n *Node) {
	if !n.Kind.Present && len(n.Tasks)+len(n.Claims) == 0 && t.Node(n.Name) == n {
		t.nodes.remove(n.Name)
		t.vacated = append(t.vacated, n)
	}
}

// touch gives the node a new version, and moves it to the front of the list of changes.
func (t *nodeTable) touch(n *Node) {
	t.version++
	n.Version = t.version
	if t.Newest == n {
		return
	}
	if n.newer != nil {
		n.newer.Older = n.Older
	}
	if n.Older != nil {
		n.Older.newer = n.newer
	}
	n.newer, n.Older = nil, t.Newest
	if t.Newest != nil {
		t.Newest.newer = n
	}
	t.Newest = n
}

// Order returns, for each slot, the position of its name among all names. New
// nodes shift positions, and never swap two others.
func (t *nodeTable) Order() []int32 {
	if len(t.arrivals) > 0 {
		t.sortArrivals()
	}
	return t.order
}

// ByName returns every slot, sorted by name.
func (t *nodeTable) ByName() []*Node {
	t.Order()
	return t.byName
}

func (t *nodeTable) sortArrivals() {
	byName := func(a, b *Node) int { return strings.Compare(a.Name, b.Name) }
	slices.SortFunc(t.arrivals, byName)
	rest := slices.DeleteFunc(t.byName, func(n *Node) bool { return n.unsorted })
	merged := make([]*Node, 0, len(t.Slots))
	for _, n := range t.arrivals {
		n.unsorted = false
		i, _ := slices.BinarySearchFunc(rest, n, byName)
		merged, rest = append(append(merged, rest[:i]...), n), rest[i:]
	}
	merged = append(merged, rest...)
	t.byName, t.arrivals = merged, nil
	t.order = append(t.order, make([]int32, len(t.Slots)-len(t.order))...)
	for i, n := range t.byName {
		t.order[n.Slot] = int32(i)
	}
}
