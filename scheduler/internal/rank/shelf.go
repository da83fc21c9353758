package rank

import (
	"maps"
	"slices"
)

// A Shelf is a cache with bounded memory. When it is over either bound, it forgets the half that was used least recently.
type Shelf[K comparable, V any] struct {
	// MaxWeight bounds the sum of what [Shelf.Weigh] has been told.
	MaxWeight int

	items  map[K]*shelved[V]
	weight int
	clock  uint64
}

const maxShelved = 2048

type shelved[V any] struct {
	value  V
	weight int
	used   uint64
}

// Get returns the key's value, and whether it was there already. A new one is zero.
func (s *Shelf[K, V]) Get(key K) (value *V, found bool) {
	item, found := s.items[key]
	if !found {
		if s.items == nil {
			s.items = map[K]*shelved[V]{}
		}
		if len(s.items) >= maxShelved {
			s.halve()
		}
		item = &shelved[V]{}
		s.items[key] = item
	}
	s.clock++
	item.used = s.clock
	return &item.value, found
}

// Weigh adds to the weight of a key that has just been got.
func (s *Shelf[K, V]) Weigh(key K, weight int) {
	if item := s.items[key]; item != nil {
		item.weight += weight
		s.weight += weight
	}
	for s.weight > s.MaxWeight && len(s.items) > 1 {
		s.halve()
	}
}

func (s *Shelf[K, V]) halve() {
	used := make([]uint64, 0, len(s.items))
	for _, item := range s.items {
		used = append(used, item.used)
	}
	slices.Sort(used)
	s.Forget(func(key K) bool { return s.items[key].used < used[len(used)/2] })
}

// Forget drops the keys for which stale is true.
func (s *Shelf[K, V]) Forget(stale func(K) bool) {
	maps.DeleteFunc(s.items, func(key K, item *shelved[V]) bool {
		drop := stale(key)
		if drop {
			s.weight -= item.weight
		}
		return drop
	})
}
