// Package cache is the read-only view of a cluster that plugins and hosts get
// from a scheduler.
//
// Each type here is a small handle on live state, not a copy. It shows the trial
// in progress, if there is one, and is good only during the call that received
// it. Handles compare equal when they stand for the same thing. Only a [Resource]
// may be kept for later.
package cache

import (
	"iter"
	"maps"
	"slices"

	"github.com/berth/berth/internal/store"
)

// Cluster is everything that a scheduler knows.
type Cluster store.Ref[store.Store]

func (c Cluster) get() *store.Store { return store.Ref[store.Store](c).Get() }

// Resource returns the named resource. It is false if nothing uses the name.
func (c Cluster) Resource(name string) (Resource, bool) {
	r := c.get().Resource(name)
	return Resource(store.RefTo(r)), r != nil
}

// Resources yields the resources in use, by name. It may include some whose amounts are all zero.
func (c Cluster) Resources() iter.Seq[Resource] { return handles[Resource](c.get().Resources) }

// Total returns the sum of what the nodes offer, cordoned ones included.
func (c Cluster) Total(r Resource) int64 { return r.get().In(c.get().Total) }

// Capacity returns what the nodes that are not cordoned offer, less their unhealthy
// devices, plus what tasks still hold on those devices and on cordoned nodes.
func (c Cluster) Capacity(r Resource) int64 { return c.get().Capacity(r.get()) }

// Used returns what all tasks hold on those nodes, leaving and foreign ones included.
func (c Cluster) Used(r Resource) int64 { return r.get().In(c.get().Used) }

// Idle returns the sum of the nodes' idle room. A node that has shrunk below its usage adds nothing.
func (c Cluster) Idle(r Resource) int64 { return c.get().Idle(r.get()) }

// Leaving returns how much Idle will grow once the leaving tasks are gone.
func (c Cluster) Leaving(r Resource) int64 { return c.get().Freeing(r.get()) }

// Cordoned returns the parts of Idle and Leaving that are on cordoned or draining nodes.
func (c Cluster) Cordoned(r Resource) (idle, leaving int64) {
	sums := &c.get().Cordoned
	return sums.Idle(r.get()), sums.Freeing(r.get())
}

// Claimed returns what is promised to nominated tasks.
func (c Cluster) Claimed(r Resource) int64 { return r.get().In(c.get().Claimed) }

// Node returns the named node. It is false if the host has not set it.
func (c Cluster) Node(name string) (Node, bool) {
	n := c.get().Node(name)
	return Node(store.RefTo(n)), n != nil && n.Kind.Present
}

// Nodes yields the nodes by name.
func (c Cluster) Nodes() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for _, n := range c.get().ByName() {
			if n.Kind.Present && !yield(Node(store.RefTo(n))) {
				return
			}
		}
	}
}

// Job returns the named job. A removed job is there until its last task has left.
func (c Cluster) Job(name string) (Job, bool) {
	j := c.get().Job(name)
	return Job(store.RefTo(j)), j != nil
}

// Jobs yields the jobs by name. It sorts them all at each call.
func (c Cluster) Jobs() iter.Seq[Job] {
	return func(yield func(Job) bool) {
		jobs := c.get().Jobs()
		for _, name := range slices.Sorted(maps.Keys(jobs)) {
			if !yield(Job(store.RefTo(jobs[name]))) {
				return
			}
		}
	}
}

// Quota returns the named quota, where "" is the default one. It is false if nothing names it.
func (c Cluster) Quota(name string) (Quota, bool) {
	q := c.get().Quota(name)
	return Quota(store.RefTo(q)), q != nil
}

// Quotas yields the quotas by name: the default one, those that the host has
// set, and unknown ones that a job or a quota names.
func (c Cluster) Quotas() iter.Seq[Quota] { return handles[Quota](c.get().Quotas()) }

// Suspect reports whether the node has failed so many binds that it is used only if no other fits.
func (c Cluster) Suspect(n Node) bool { return c.get().Suspect(n.get()) }

// TreeVersion changes whenever a quota comes, goes or changes, and whenever what [Resource.Exact] returns does.
func (c Cluster) TreeVersion() uint64 { return c.get().TreeVersion() }

// NodeVersion changes whenever a node comes, goes or is set to something else.
func (c Cluster) NodeVersion() uint64 { return c.get().NodeSets }

// DemandVersion grows whenever the demand of a quota changes.
func (c Cluster) DemandVersion() uint64 { return c.get().DemandVersion() }

// DemandChangedSince yields the quotas whose own demand may have changed since [Cluster.DemandVersion] gave a version, in no order.
func (c Cluster) DemandChangedSince(version uint64) iter.Seq[Quota] {
	return func(yield func(Quota) bool) {
		for q := range c.get().DemandChangedSince(version) {
			if !yield(Quota(store.RefTo(q))) {
				return
			}
		}
	}
}

// Sharing reports whether any task, placed or not, has a share of a device.
func (c Cluster) Sharing() bool { return c.get().Sharing() }

// Shapes yields the shapes of the jobs' unfinished tasks. Their order differs from call to call.
func (c Cluster) Shapes() iter.Seq[Shape] {
	return func(yield func(Shape) bool) {
		for _, shape := range c.get().Shapes() {
			if shape.Tasks > 0 && !yield(Shape(store.RefTo(shape))) {
				return
			}
		}
	}
}

// Turnover grows by at least as much as the [Shape.Tasks] of all shapes change. It starts again at a restart.
func (c Cluster) Turnover() uint64 { return c.get().Turnover }

// handles yields a handle on each element of a list.
func handles[H store.Handle[T], T any](list []*T) iter.Seq[H] {
	return func(yield func(H) bool) {
		for _, p := range list {
			if !yield(H(store.RefTo(p))) {
				return
			}
		}
	}
}
