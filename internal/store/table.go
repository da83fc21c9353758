package store

import "maps"

// table is a map by name that gives memory back as it empties, which Go's own does not.
type table[V any] struct {
	byName map[string]V
	peak   int
}

func (t *table[V]) put(name string, v V) {
	if t.byName == nil {
		t.byName = map[string]V{}
	}
	t.byName[name] = v
	t.peak = max(t.peak, len(t.byName))
}

func (t *table[V]) remove(name string) {
	delete(t.byName, name)
	if t.peak > 1024 && len(t.byName) < t.peak/8 {
		smaller := make(map[string]V, len(t.byName))
		maps.Copy(smaller, t.byName)
		t.byName, t.peak = smaller, len(smaller)
	}
}

// Reuse empties a work list, keeping its memory only if that is little.
func Reuse[T any](list []T) []T {
	if cap(list) > 1<<14 {
		return nil
	}
	clear(list)
	return list[:0]
}

// cut removes list[i] by moving the last element into its place, and returns that element.
func cut[T any](list *[]*T, i int32) *T {
	l := *list
	last := l[len(l)-1]
	l[i], l[len(l)-1] = last, nil
	*list = l[:len(l)-1]
	return last
}
