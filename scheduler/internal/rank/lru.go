package rank

import (
	"maps"
	"slices"
)

// An LRU is a cache with bounded memory. When it is over either bound, it forgets the half that was used least recently.
type LRU[K comparable, V any] struct {
	// MaxWeight bounds the sum of what [LRU.Weigh] has been told.
	MaxWeight int

	items  map[K]*entry[V]
	weight int
	clock  uint64
}

const maxEntries = 2048

type entry[V any] struct {
	value  V
	weight int
	used   uint64
}

// Get returns the key's value, and whether it was there already. A new one is zero.
func (c *LRU[K, V]) Get(key K) (value *V, found bool) {
	item, found := c.items[key]
	if !found {
		if c.items == nil {
			c.items = map[K]*entry[V]{}
		}
		if len(c.items) >= maxEntries {
			c.halve()
		}
		item = &entry[V]{}
		c.items[key] = item
	}
	c.clock++
	item.used = c.clock
	return &item.value, found
}

// Weigh adds to the weight of a key that has just been got.
func (c *LRU[K, V]) Weigh(key K, weight int) {
	if item := c.items[key]; item != nil {
		item.weight += weight
		c.weight += weight
	}
	for c.weight > c.MaxWeight && len(c.items) > 1 {
		c.halve()
	}
}

func (c *LRU[K, V]) halve() {
	used := make([]uint64, 0, len(c.items))
	for _, item := range c.items {
		used = append(used, item.used)
	}
	slices.Sort(used)
	c.drop(func(_ K, item *entry[V]) bool { return item.used < used[len(used)/2] })
}

// Forget drops the keys for which stale is true.
func (c *LRU[K, V]) Forget(stale func(K) bool) {
	c.drop(func(key K, _ *entry[V]) bool { return stale(key) })
}

func (c *LRU[K, V]) drop(stale func(K, *entry[V]) bool) {
	maps.DeleteFunc(c.items, func(key K, item *entry[V]) bool {
		drop := stale(key, item)
		if drop {
			c.weight -= item.weight
		}
		return drop
	})
}
