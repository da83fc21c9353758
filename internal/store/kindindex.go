package store

import (
	"iter"
	"slices"

	"github.com/berth/berth"
)

// kindIndex finds kinds of node by a label's value, where nodes have labels of
// their own and so the kinds are many.
//
// Invariant: a key that is in the index has every kind with that label, under its value.
type kindIndex map[string]map[string][]*Kind

const (
	// fewKinds is up to where testing every kind is quicker than the index.
	fewKinds = 32
	// maxIndexedKeys bounds what the index adds to the cost of a new kind.
	maxIndexedKeys = 16
)

// KindsFor yields the kinds of node that suit a shape, cordoned or not, in no order.
func (s *Store) KindsFor(shape *Shape) iter.Seq[*Kind] {
	return func(yield func(*Kind) bool) {
		if r := s.narrowest(shape); r != nil {
			byValue := s.kindsBy(r.Key)
			for _, value := range r.Values {
				for _, k := range byValue[value] {
					if k.Suits(shape) && !yield(k) {
						return
					}
				}
			}
			return
		}
		for _, k := range s.kinds.byName {
			if k.Suits(shape) && !yield(k) {
				return
			}
		}
	}
}

// narrowest returns the list of values that a node must be in whose label has most values, if the index is worth using.
func (s *Store) narrowest(shape *Shape) (best *berth.Requirement) {
	if len(s.kinds.byName) <= fewKinds {
		return nil
	}
	required := shape.Selector
	if len(shape.Terms) == 1 {
		required = slices.Concat(required, shape.Terms[0])
	}
	most := -1
	for i, r := range required {
		if r.Operator != berth.In {
			continue
		}
		if values := len(s.kindsBy(r.Key)); values > most {
			best, most = &required[i], values
		}
	}
	return best
}

func (s *Store) kindsBy(key string) map[string][]*Kind {
	byValue, ok := s.kindIndex[key]
	if ok {
		return byValue
	}
	if s.kindIndex == nil || len(s.kindIndex) == maxIndexedKeys {
		s.kindIndex = kindIndex{}
	}
	byValue = map[string][]*Kind{}
	for _, k := range s.kinds.byName {
		if value, ok := k.Labels[key]; ok {
			byValue[value] = append(byValue[value], k)
		}
	}
	s.kindIndex[key] = byValue
	return byValue
}

func (index kindIndex) add(k *Kind) {
	for key, byValue := range index {
		if value, ok := k.Labels[key]; ok {
			byValue[value] = append(byValue[value], k)
		}
	}
}

func (index kindIndex) remove(k *Kind) {
	for key, byValue := range index {
		value, ok := k.Labels[key]
		if !ok {
			continue
		}
		kinds := byValue[value]
		cut(&kinds, int32(slices.Index(kinds, k)))
		byValue[value] = kinds
		if len(kinds) == 0 {
			delete(byValue, value)
		}
	}
}
