package cache

import (
	"iter"
	"math"

	"github.com/berth/berth/internal/store"
)

// Resource is an interned resource name, by which amounts are read without a
// map. One from Registry.Resource is good for ever, and any other for as long as
// a node, shape or quota uses it. After that its amounts are zero, as are those
// of the zero Resource.
type Resource store.Ref[store.Resource]

func (r Resource) id() int {
	if p := store.Ref[store.Resource](r).Get(); p != nil {
		return p.ID
	}
	return math.MaxInt
}

// Name returns the resource's name.
func (r Resource) Name() string {
	if p := store.Ref[store.Resource](r).Get(); p != nil {
		return p.Name
	}
	return ""
}

// Shape is all that a cacheable hook may know of a task. Tasks share a shape when
// they match in request, selector, tolerations and the keys that plugins parsed.
type Shape store.Ref[store.Shape]

func (s Shape) get() *store.Shape { return store.Ref[store.Shape](s).Get() }

// Request returns how much of a resource one task needs.
func (s Shape) Request(r Resource) int64 { return s.get().Amount(r.id()) }

// Requests yields each resource that one task needs, by name, with its amount above zero.
func (s Shape) Requests() iter.Seq2[Resource, int64] {
	return func(yield func(Resource, int64) bool) {
		for _, a := range s.get().Request {
			if !yield(Resource(store.RefTo(a.Resource)), a.Value) {
				return
			}
		}
	}
}
