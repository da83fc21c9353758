package cache

import (
	"iter"
	"math"

	"github.com/berth/berth"
	"github.com/berth/berth/internal/store"
)

// Resource is an interned resource name, by which amounts are read without a
// map. One from Registry.Resource is good for ever, and any other for as long as
// a node, shape or quota uses it. After that its amounts are zero, as are those
// of the zero Resource.
type Resource store.Ref[store.Resource]

// none stands for the zero Resource. It has no coordinate, and is never changed.
var none = &store.Resource{ID: math.MaxInt}

func (r Resource) get() *store.Resource {
	if p := store.Ref[store.Resource](r).Get(); p != nil {
		return p
	}
	return none
}

// Exact returns a handle on the same resource whose amounts are never rounded. While
// any task has a share of it, that is another handle, on which every amount is in
// thousandths. Otherwise it is the plain handle. [Cluster.TreeVersion] changes when the answer does.
//
// On the plain handle, shares that are requested or held round up to whole units,
// and only wholly free devices are idle.
func (r Resource) Exact() Resource { return r.to(r.get().Exact()) }

// Plain is the reverse of Exact.
func (r Resource) Plain() Resource { return r.to(r.get().Plain()) }

func (r Resource) to(p *store.Resource) Resource {
	if p == none {
		return r
	}
	return Resource(store.RefTo(p))
}

// Unit returns one whole unit as an amount of this handle: 1000 or 1.
func (r Resource) Unit() int64 { return r.get().Scale(1) }

// MinNamed reports whether the min of any quota lists the resource, if only as zero.
func (r Resource) MinNamed() bool { return r.get().MinNamed() }

// Name returns the resource's name.
func (r Resource) Name() string { return r.get().Name }

// Shape is all that a cacheable hook may know of a task. Tasks share a shape when
// they match in request, selector, tolerations and the keys that plugins parsed.
type Shape store.Ref[store.Shape]

func (s Shape) get() *store.Shape { return store.Ref[store.Shape](s).Get() }

// Request returns how much of a resource one task needs. See [Resource.Exact] for shares.
func (s Shape) Request(r Resource) int64 { return r.get().Among(s.get().Request) }

// Share returns the thousandths of one device that one task needs, or zero if it has no share of the resource.
func (s Shape) Share(r Resource) int64 {
	if share := r.get().Plain().Share; share != nil {
		return s.get().Amount(share.ID)
	}
	return 0
}

// Shares yields each resource of which one task needs a share, with its thousandths.
func (s Shape) Shares() iter.Seq2[Resource, int64] {
	return func(yield func(Resource, int64) bool) {
		for _, a := range s.get().Request {
			if a.Resource.Whole != nil && !yield(Resource(store.RefTo(a.Resource.Whole)), a.Value) {
				return
			}
		}
	}
}

// Tasks counts the unfinished tasks of jobs that have the shape, placed or not.
func (s Shape) Tasks() int { return s.get().Tasks }

// Selector returns the node selector as requirements, by key. The caller must not change them.
func (s Shape) Selector() []berth.Requirement { return s.get().Selector }

// NodeTerms returns the alternatives that a node must meet one of. The caller must not change them.
func (s Shape) NodeTerms() [][]berth.Requirement { return s.get().Terms }

// Requests yields each resource that one task needs, by name, with its amount above zero.
// The handles are plain, so a share is 1.
func (s Shape) Requests() iter.Seq2[Resource, int64] {
	return func(yield func(Resource, int64) bool) {
		for _, a := range s.get().Request {
			if a.Resource.Whole != nil {
				a.Resource, a.Value = a.Resource.Whole, 1
			}
			if !yield(Resource(store.RefTo(a.Resource)), a.Value) {
				return
			}
		}
	}
}
