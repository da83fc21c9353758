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
func (q Quota) Min(r Resource) int64 { return r.get().Scale(q.get().Spec.Min[r.Name()]) }

// NamesMin reports whether the quota's min lists the resource, if only as zero.
func (q Quota) NamesMin(r Resource) bool {
	_, ok := q.get().Spec.Min[r.Name()]
	return ok
}

// Priority orders siblings for what is left once guarantees are met. Larger goes first.
func (q Quota) Priority() int { return q.get().Spec.Priority }

// Max returns the cap, if there is one.
func (q Quota) Max(r Resource) (int64, bool) {
	limit, ok := q.get().Spec.Max[r.Name()]
	return r.get().Scale(limit), ok
}

// Weight returns the weight, if the host gave one. It is scaled as amounts are, since its default is one.
func (q Quota) Weight(r Resource) (int64, bool) {
	spec := &q.get().Spec
	if weight, ok := spec.Weights[r.Name()]; ok || spec.Weight == nil {
		return r.get().Scale(weight), ok
	}
	return r.get().Scale(*spec.Weight), true
}

// Lends reports whether others may use the unused part of Min.
func (q Quota) Lends() bool { return !q.get().Spec.NoLend }

// Demand returns what the quota's own jobs request, running or waiting. It leaves out jobs
// that are suspended, have failed, or are impossible and do not run. Trials do not change it.
func (q Quota) Demand(r Resource) int64 { return r.get().In(q.get().Demanded()) }

// Used returns what tasks hold in this quota and below, leaving ones included.
func (q Quota) Used(r Resource) int64 { return r.get().In(q.get().Used) }

// Leaving returns the part of Used that is about to be freed.
func (q Quota) Leaving(r Resource) int64 { return r.get().In(q.get().Leaving) }

// Claimed returns what is promised to nominated tasks in this quota and below.
func (q Quota) Claimed(r Resource) int64 { return r.get().In(q.get().Claimed) }

// NonPreemptible returns what non-preemptible jobs hold or are promised in this
// quota and below, and the part of that which is about to be freed.
func (q Quota) NonPreemptible(r Resource) (all, leaving int64) {
	return r.get().In(q.get().Protected), r.get().In(q.get().ProtectedLeaving)
}
