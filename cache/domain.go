package cache

import (
	"iter"
	"slices"

	"github.com/berth/berth"
	"github.com/berth/berth/internal/store"
)

// Domain is the nodes that share a path of values of some labels.
type Domain store.Ref[store.Domain]

func (d Domain) get() *store.Domain { return store.Ref[store.Domain](d).Get() }

// Domains yields the domains of some labels, widest first, in the order of their
// paths. A node that lacks one of the labels is in none.
func (c Cluster) Domains(keys ...string) iter.Seq[Domain] {
	return handles[Domain](c.layout(keys).At(len(keys)))
}

func (c Cluster) layout(keys []string) *store.Layout {
	return c.get().Cluster().Having(keys...).Split(keys...)
}

// Path returns the domain's values, with slashes between.
func (d Domain) Path() string { return d.get().Path() }

// Nodes yields the domain's nodes by name.
func (d Domain) Nodes() iter.Seq[Node] { return handles[Node](d.get().Nodes) }

// Counts are the running and nominated tasks of some selection in each domain of a
// label. They follow trials. After the first time, getting them costs only what has changed.
type Counts store.Ref[store.Tally]

func (c Counts) get() *store.Tally {
	tally := store.Ref[store.Tally](c).Get()
	tally.Refresh()
	return tally
}

// Count counts the tasks whose labels meet a selector, foreign ones too, by a node label.
func (c Cluster) Count(key string, selector ...berth.Requirement) Counts {
	selector = slices.Clone(selector)
	for i := range selector {
		selector[i].Values = slices.Sorted(slices.Values(selector[i].Values))
	}
	return c.count(key, store.Selection{Phases: store.Staying, Labels: selector})
}

// CountJob counts one job's tasks by a node label.
func (c Cluster) CountJob(key string, job Job) Counts {
	return c.count(key, store.Selection{Phases: store.Staying, Job: job.get()})
}

func (c Cluster) count(key string, selection store.Selection) Counts {
	return Counts(store.RefTo(c.get().Tally(c.layout([]string{key}), selection)))
}

// Beside returns the count in a node's domain, which is zero if it lacks the label.
func (c Counts) Beside(n Node) int {
	tally := c.get()
	d := tally.Layout.Leaf(n.get())
	if d == nil {
		return 0
	}
	return tally.In(d)
}

// TasksBeside yields the tasks that [Counts.Beside] counts, by job name and ID.
func (c Counts) TasksBeside(n Node) iter.Seq[Task] {
	tally := c.get()
	d := tally.Layout.Leaf(n.get())
	if d == nil {
		return inOrder(nil)
	}
	return inOrder(tally.AppendTasks(nil, d))
}

// Least returns the lowest count of any domain.
func (c Counts) Least() int { return c.get().Least() }

// Total returns the sum over all domains.
func (c Counts) Total() int { return c.get().Total() }
