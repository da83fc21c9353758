package store

import (
	"maps"
	"slices"

	"github.com/berth/berth"
)

// A Kind is all that a host says of a node but its name. Nodes that are alike share one.
type Kind struct {
	// Allocatable has one whole device for each [Resource.Share] that the node can serve.
	Allocatable Vector
	// Empty is the room of a node that has no task.
	Empty  Vector
	Labels map[string]string
	Taints []berth.Taint
	// Cordoned is set for a draining node too.
	Cordoned bool
	Drain    *berth.Drain
	// DeviceNames and Unhealthy are as the host gave them.
	DeviceNames []string
	Unhealthy   map[string][]int
	// Present is false for the kind of nodes that the host has not set, or has removed.
	Present bool
	// Nodes counts the nodes of this kind.
	Nodes int

	// open says that only a selector can keep a task off.
	open bool
	// declaredCordon says that the node would be cordoned without its drain.
	declaredCordon bool
	// usable is amounts less the unhealthy devices.
	amounts, usable []Amount
	pools           []pool
	key             string
	// packedLabels is the end of key, and labelsRead is the store's.
	packedLabels packedLabels
	labelsRead   *labelsRead
	// lastShape and lastBar remember one answer, as scans ask about one shape many times.
	lastShape *Shape
	lastBar   Bar
}

// A Bar is what keeps a shape off a kind of node, whatever room it has.
type Bar uint8

// The bars, in the order in which they are tested.
const (
	Unbarred Bar = iota
	Absent
	Cordon
	Selector
	Taint
)

// Accepts reports whether nothing bars the shape.
func (k *Kind) Accepts(s *Shape) bool {
	return k.open && !s.selective || k.Bar(s) == Unbarred
}

// Bar returns what keeps the shape off, if anything.
func (k *Kind) Bar(s *Shape) Bar {
	if k.lastShape != s {
		k.lastShape, k.lastBar = s, k.bar(s)
	}
	return k.lastBar
}

func (k *Kind) bar(s *Shape) Bar {
	switch {
	case !k.Present:
		return Absent
	case k.Cordoned && (!s.IgnoresCordon || k.Drain != nil):
		return Cordon
	case !s.Selects(k.Labels):
		return Selector
	case !s.Tolerates(k.Taints):
		return Taint
	}
	return Unbarred
}

// Suits reports whether the kind meets the shape's selector and tolerations, cordoned or not.
func (k *Kind) Suits(s *Shape) bool {
	if !k.Cordoned {
		return k.Accepts(s)
	}
	return s.Selects(k.Labels) && s.Tolerates(k.Taints)
}

// kind returns the node's kind, or nil if it would need too many resource names.
func (s *Store) kind(n *berth.Node) *Kind {
	allocatable := s.sorted(n.Allocatable, false)
	key := appendFlag(appendEntries(s.key[:0], allocatable), n.Cordoned)
	key = appendDevices(appendDrain(key, n.Drain), n)
	key = appendNumber(key, int64(len(n.Taints)))
	for _, t := range n.Taints {
		key = appendText(appendText(appendText(key, t.Key), t.Value), t.Effect)
	}
	// The labels come last, which [Kind.AppendLikeness] and [packedLabels] count on.
	labelsAt := len(key)
	s.labels = slices.AppendSeq(s.labels[:0], maps.Keys(n.Labels))
	slices.Sort(s.labels)
	for _, label := range s.labels {
		key = appendText(appendText(key, label), n.Labels[label])
	}
	s.key = key
	if k := s.kinds.byName[string(key)]; k != nil {
		return k
	}
	if !s.hasRoomFor(allocatable) {
		return nil
	}
	k := &Kind{
		Labels: maps.Clone(n.Labels), Taints: slices.Clone(n.Taints), Cordoned: n.Cordoned || n.Drain != nil, Present: true,
		declaredCordon: n.Cordoned, amounts: s.intern(allocatable), key: string(key), labelsRead: &s.labelsRead,
	}
	k.packedLabels = packedLabels(k.key[labelsAt:])
	k.open = !k.Cordoned && len(k.Taints) == 0
	if n.Drain != nil {
		k.Drain = &berth.Drain{Deadline: n.Drain.Deadline.UTC()}
	}
	k.Allocatable.Add(k.amounts, 1)
	s.addPools(k, n)
	s.kindIndex.add(k)
	s.kinds.put(k.key, k)
	return k
}

func appendDrain(key []byte, drain *berth.Drain) []byte {
	key = appendFlag(key, drain != nil)
	if drain == nil {
		return key
	}
	return appendNumber(appendNumber(key, drain.Deadline.Unix()), int64(drain.Deadline.Nanosecond()))
}

func appendDevices(key []byte, n *berth.Node) []byte {
	key = appendNumber(key, int64(len(n.Devices)))
	names := n.Devices
	if len(names) > 1 {
		names = slices.Sorted(slices.Values(names))
	}
	for _, name := range names {
		unhealthy := slices.Clone(n.Unhealthy[name])
		slices.Sort(unhealthy)
		key = appendNumber(appendText(key, name), int64(len(unhealthy)))
		for _, number := range unhealthy {
			key = appendNumber(key, int64(number))
		}
	}
	return key
}

// Spec returns what a host would set for the node. It shares no memory with the store.
func (n *Node) Spec() berth.Node {
	spec := n.Kind.Spec()
	spec.Name = n.Name
	return spec
}

// Spec is [Node.Spec] without a name. It reads only what never changes.
func (k *Kind) Spec() berth.Node {
	spec := berth.Node{
		Allocatable: make(berth.Resources, len(k.amounts)), Labels: maps.Clone(k.Labels), Taints: slices.Clone(k.Taints),
		Cordoned: k.Cordoned, Devices: slices.Clone(k.DeviceNames), Unhealthy: cloneNumbers(k.Unhealthy),
	}
	for _, a := range k.amounts {
		spec.Allocatable[a.Resource.Name] = a.Value
	}
	if k.Drain != nil {
		spec.Drain, spec.Cordoned = new(*k.Drain), k.declaredCordon
	}
	return spec
}

func (s *Store) forgetIfUnused(k *Kind) {
	if k.Present && k.Nodes == 0 {
		s.kinds.remove(k.key)
		s.kindIndex.remove(k)
		s.release(k.amounts)
	}
}

// Kinds returns the kinds of the nodes that are there, by an opaque key.
func (s *Store) Kinds() map[string]*Kind { return s.kinds.byName }
