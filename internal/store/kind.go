package store

import (
	"maps"
	"slices"

	"github.com/berth/berth"
)

// A Kind is all that a host says of a node but its name. Nodes that are alike share one.
type Kind struct {
	Allocatable Vector
	Labels      map[string]string
	Taints      []berth.Taint
	Cordoned    bool
	// Present is false for the kind of nodes that the host has not set, or has removed.
	Present bool
	// Nodes counts the nodes of this kind.
	Nodes int

	// open says that only a selector can keep a task off.
	open    bool
	amounts []Amount
	key     string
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
	return k.open && len(s.selector) == 0 || k.Bar(s) == Unbarred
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
	case k.Cordoned:
		return Cordon
	}
	for _, r := range s.selector {
		if value, ok := k.Labels[r.key]; !ok || !slices.Contains(r.values, value) {
			return Selector
		}
	}
	for _, taint := range k.Taints {
		if !slices.ContainsFunc(s.tolerations, func(t berth.Toleration) bool { return t.Tolerates(taint) }) {
			return Taint
		}
	}
	return Unbarred
}

// kind returns the node's kind, or nil if it would need too many resource names.
func (s *Store) kind(n *berth.Node) *Kind {
	allocatable := s.sorted(n.Allocatable, false)
	key := appendFlag(appendEntries(s.key[:0], allocatable), n.Cordoned)
	key = appendNumber(key, int64(len(n.Labels)))
	s.labels = slices.AppendSeq(s.labels[:0], maps.Keys(n.Labels))
	slices.Sort(s.labels)
	for _, label := range s.labels {
		key = appendText(appendText(key, label), n.Labels[label])
	}
	for _, t := range n.Taints {
		key = appendText(appendText(appendText(key, t.Key), t.Value), t.Effect)
	}
	s.key = key
	if k := s.kinds.byName[string(key)]; k != nil {
		return k
	}
	if !s.hasRoomFor(allocatable) {
		return nil
	}
	k := &Kind{
		Labels: maps.Clone(n.Labels), Taints: slices.Clone(n.Taints), Cordoned: n.Cordoned, Present: true,
		open: !n.Cordoned && len(n.Taints) == 0, amounts: s.intern(allocatable), key: string(key),
	}
	k.Allocatable.Add(k.amounts, 1)
	s.kinds.put(k.key, k)
	return k
}

func (s *Store) forgetIfUnused(k *Kind) {
	if k.Present && k.Nodes == 0 {
		s.kinds.remove(k.key)
		s.release(k.amounts)
	}
}

// Kinds returns the kinds of the nodes that are there, by an opaque key.
func (s *Store) Kinds() map[string]*Kind { return s.kinds.byName }
