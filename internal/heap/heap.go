// Package heap is a typed binary heap whose elements know their position. Unlike
// container/heap it does not box them, and an order that is not consistent can
// only make it return the wrong one.
package heap

// Order says how a heap of T is kept.
type Order[T any] struct {
	Less func(a, b T) bool
	// Moved, unless nil, is told each element's new position.
	Moved func(T, int)
}

// Push adds an element.
func (o *Order[T]) Push(h *[]T, x T) {
	*h = append(*h, x)
	o.Fix(*h, len(*h)-1)
}

// Remove takes out and returns the element at a position. That at zero is the least.
func (o *Order[T]) Remove(h *[]T, i int) T {
	var zero T
	list, last := *h, len(*h)-1
	x, filler := list[i], list[last]
	list[last] = zero
	*h = list[:last]
	if i < last {
		// The filler most likely belongs near the bottom, and the way there takes half the comparisons without it.
		i = o.lower(*h, i)
		list[i] = filler
		o.Fix(*h, i)
	}
	return x
}

// lower moves a gap down to a leaf, and returns where that is.
func (o *Order[T]) lower(h []T, gap int) int {
	for child := 2*gap + 1; child < len(h); child = 2*gap + 1 {
		if child+1 < len(h) && o.Less(h[child+1], h[child]) {
			child++
		}
		o.put(h, gap, h[child])
		gap = child
	}
	return gap
}

// Fix restores the order after the element at a position has changed.
func (o *Order[T]) Fix(h []T, i int) {
	x, start := h[i], i
	for ; i > 0 && o.Less(x, h[(i-1)/2]); i = (i - 1) / 2 {
		o.put(h, i, h[(i-1)/2])
	}
	for child := 2*i + 1; i >= start && child < len(h); child = 2*i + 1 {
		if child+1 < len(h) && o.Less(h[child+1], h[child]) {
			child++
		}
		if !o.Less(h[child], x) {
			break
		}
		o.put(h, i, h[child])
		i = child
	}
	o.put(h, i, x)
}

func (o *Order[T]) put(h []T, i int, x T) {
	if h[i] = x; o.Moved != nil {
		o.Moved(x, i)
	}
}
