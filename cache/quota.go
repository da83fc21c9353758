package cache

import (
	"iter"

	"github.com/berth/berth/internal/store"
)

// Quota is a node of the quota tree, with what its jobs ask for and hold.
type Quota store.Ref[store.Quota]

func (q Quota) get() *store.Quota { return store.Ref[store.Quota](q).Get() }

// Name returns the quota's name. That of the default quota is empty.
func (q Quota) Name() string { return q.get().Name }

// Known reports whether the host has set the quota. The default quota is always known.
func (q Quota) Known() bool { return q.get().Declared }

// Parent returns the quota above, unless this one is at the top.
func (q Quota) Parent() (Quota, bool) {
	p := q.get().Parent
	return Quota(store.RefTo(p)), p != nil
}

// Leaf reports whether no quota lies below this one.
func (q Quota) Leaf() bool { return len(q.get().Children) == 0 }

// Children yields the quotas directly below, by name.
func (q Quota) Children() iter.Seq[Quota] { return handles[Quota](q.get().Children) }

// Min returns the guarantee.
func (q Quota) Min(r Resource) int64 { return q.get().Spec.Min[r.Name()] }

// Max returns the cap, if there is one.
func (q Quota) Max(r Resource) (int64, bool) {
	limit, ok := q.get().Spec.Max[r.Name()]
	return limit, ok
}

// Weight returns the weight, if the host gave one.
func (q Quota) Weight(r Resource) (int64, bool) {
	spec := &q.get().Spec
	if weight, ok := spec.Weights[r.Name()]; ok || spec.Weight == nil {
		return weight, ok
	}
	return *spec.Weight, true
}

// Lends reports whether others may use the unused part of Min.
func (q Quota) Lends() bool { return !q.get().Spec.NoLend }

// Demand returns what the quota's own jobs request, running or waiting. Trials do not change it.
func (q Quota) Demand(r Resource) int64 { return q.get().Demand.At(r.id()) }

// Used returns what tasks hold in this quota and below, leaving ones included.
func (q Quota) Used(r Resource) int64 { return q.get().Used.At(r.id()) }

// Leaving returns the part of Used that is about to be freed.
func (q Quota) Leaving(r Resource) int64 { return q.get().Leaving.At(r.id()) }

// Claimed returns what is promised to nominated tasks in this quota and below.
func (q Quota) Claimed(r Resource) int64 { return q.get().Claimed.At(r.id()) }

// NonPreemptible returns what non-preemptible jobs hold or are promised in this
// quota and below, and the part of that which is about to be freed.
func (q Quota) NonPreemptible(r Resource) (all, leaving int64) {
	return q.get().Protected.At(r.id()), q.get().ProtectedLeaving.At(r.id())
}
