package evict

import (
	"cmp"
	"slices"

	"github.com/berth/berth"
	"github.com/berth/berth/internal/store"
)

// A node's candidates are first taken the least important and youngest first. The
// orders here give a clearing another first path, whose victims may cost less.

// bySize returns the candidates up to an importance, first the jobs that free most of what is lacking for their weight, and then those that lose least.
func (c *clearing) bySize(importance int64) []*store.Task {
	type worth struct {
		// frees is the part of what is lacking that the job's tasks here free.
		frees float64
		cost  cost
	}
	lacking := c.room().Lacking(nil, c.task.Shape)
	tasks := slices.DeleteFunc(slices.Clone(c.candidates), func(t *store.Task) bool { return c.rule.importance(t.Job) > importance })
	worths := make(map[*store.Job]worth, len(tasks))
	for _, t := range tasks {
		w, seen := worths[t.Job]
		if !seen {
			w.cost = c.costOfUnit(t)
		}
		part := 1.0
		for _, a := range lacking {
			part = min(part, float64(t.Shape.Frees(a.ID))/float64(a.Value))
		}
		w.frees = min(w.frees+part, 1)
		worths[t.Job] = w
	}
	slices.SortStableFunc(tasks, func(a, b *store.Task) int {
		x, y := worths[a.Job], worths[b.Job]
		return cmp.Or(cmp.Compare(y.frees/float64(y.cost.count), x.frees/float64(x.cost.count)), cmp.Compare(x.cost.lost, y.cost.lost))
	})
	return tasks
}

// byDevice returns the candidates with those first that clear the cheapest devices: one
// for a share, and as many as are lacking for a whole request. It is nil if no device is lacking.
func (c *clearing) byDevice() (first []*store.Task) {
	for _, a := range c.room().Lacking(nil, c.task.Shape) {
		devices, each := int(a.Value), int64(berth.WholeDevice)
		if a.Resource.Whole != nil {
			devices, each = 1, c.task.Shape.Amount(a.ID)
		}
		var options []option
		for _, d := range c.node.Kind.Devices(a.Resource) {
			if victims := c.clearDevice(d, each); victims != nil {
				options = append(options, c.optionOf(c.node, victims))
			}
		}
		slices.SortStableFunc(options, c.compareOptions)
		for _, o := range options[:min(devices, len(options))] {
			for _, v := range o.victims {
				first = append(first, v.task)
			}
		}
	}
	if first == nil {
		return nil
	}
	order := slices.Clone(c.candidates)
	slices.SortStableFunc(order, func(a, b *store.Task) int { return cmp.Compare(lateUnless(first, a), lateUnless(first, b)) })
	return order
}

func lateUnless(first []*store.Task, t *store.Task) int {
	if slices.Contains(first, t) {
		return 0
	}
	return 1
}

// clearDevice returns the candidates whose leaving frees so many thousandths of a device, or nil if it has them or cannot.
func (c *clearing) clearDevice(d store.Device, thousandths int64) (victims []victim) {
	lacking := thousandths - c.room().FreeOn(d)
	held := func(t *store.Task) int64 {
		if !slices.Contains(t.Devices, d) {
			return 0
		}
		return cmp.Or(t.Shape.Amount(d.Resource.Share.ID), berth.WholeDevice)
	}
	for _, t := range c.candidates {
		if lacking > 0 && held(t) > 0 {
			victims, lacking = append(victims, victim{task: t}), lacking-held(t)
		}
	}
	if lacking > 0 || c.node.Kind.EmptyRoom().FreeOn(d) == 0 {
		return nil
	}
	for i := len(victims) - 1; i >= 0; i-- {
		if spared := held(victims[i].task); lacking+spared <= 0 {
			victims, lacking = slices.Delete(victims, i, i+1), lacking+spared
		}
	}
	return victims
}
