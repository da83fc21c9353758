package fragmentation

import (
	"encoding/binary"
	"slices"

	"github.com/berth/berth"
	"github.com/berth/berth/cache"
)

// A selector is what a class requires of a node's labels: all of All, and all of one of Any if there are any.
type selector struct {
	All []berth.Requirement   `json:"all,omitempty"`
	Any [][]berth.Requirement `json:"any,omitempty"`
}

func selectorOf(shape cache.Shape) selector { return selector{shape.Selector(), shape.NodeTerms()} }

func (s selector) accepts(labels map[string]string) bool {
	met := func(all []berth.Requirement) bool {
		return !slices.ContainsFunc(all, func(r berth.Requirement) bool { return !r.Matches(labels) })
	}
	return met(s.All) && (len(s.Any) == 0 || slices.ContainsFunc(s.Any, met))
}

// A profile stands for all nodes that meet the same selectors.
type profile struct {
	number int
	// meets is by selector.
	meets []bool
}

// maxRemembered bounds the sets of label values whose profile is remembered.
const maxRemembered = 1 << 15

// profiles finds a node's profile from the few labels that any selector reads.
type profiles struct {
	selectors []selector
	keys      []string
	byValues  map[string]*profile
	byMeets   map[string]*profile
	made      int
	values    []byte
	// only is the profile of every node, if no selector reads a label.
	only *profile
}

func newProfiles(selectors []selector) *profiles {
	p := &profiles{selectors: selectors, byValues: map[string]*profile{}, byMeets: map[string]*profile{}}
	for _, s := range selectors {
		for _, r := range slices.Concat(s.All, slices.Concat(s.Any...)) {
			p.keys = append(p.keys, r.Key)
		}
	}
	slices.Sort(p.keys)
	p.keys = slices.Compact(p.keys)
	if len(p.keys) == 0 {
		p.only = p.ofLabels(nil)
	}
	return p
}

type labelled interface {
	Label(key string) (string, bool)
}

func profileOf[N labelled](p *profiles, node N) *profile {
	if p.only != nil {
		return p.only
	}
	p.values = p.values[:0]
	for i, key := range p.keys {
		if value, ok := node.Label(key); ok {
			p.values = binary.AppendUvarint(p.values, uint64(i))
			p.values = binary.AppendUvarint(p.values, uint64(len(value)))
			p.values = append(p.values, value...)
		}
	}
	if known := p.byValues[string(p.values)]; known != nil {
		return known
	}
	if len(p.byValues) >= maxRemembered {
		clear(p.byValues)
		clear(p.byMeets)
	}
	labels := map[string]string{}
	for _, key := range p.keys {
		if value, ok := node.Label(key); ok {
			labels[key] = value
		}
	}
	found := p.ofLabels(labels)
	p.byValues[string(p.values)] = found
	return found
}

func (p *profiles) ofLabels(labels map[string]string) *profile {
	meets, key := make([]bool, len(p.selectors)), make([]byte, len(p.selectors))
	for i, s := range p.selectors {
		if s.accepts(labels) {
			meets[i], key[i] = true, 1
		}
	}
	if p.byMeets[string(key)] == nil {
		p.made++
		p.byMeets[string(key)] = &profile{p.made, meets}
	}
	return p.byMeets[string(key)]
}
