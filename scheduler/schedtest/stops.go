package schedtest

import (
	"slices"
	"time"

	"github.com/berth/berth/cache"
	"github.com/berth/berth/scheduler"
)

// This file is the part of the audit for evictions that make room for nobody.

// issue takes an eviction of a task that a call has already made leave. It is false for any other.
func (a *audit) issue(e scheduler.Eviction) (bool, *Failure) {
	t := a.After.Task(e.Job, e.Task)
	if t == nil || !t.due {
		return false, nil
	}
	if e.Action != t.action || e.Node != t.Node || e.For != "" && !t.retried {
		return true, broke(Stop, "%s is to stop on %s by %s, and the plan has %+v", t.name(), t.Node, t.action, e)
	}
	t.due, t.eviction = false, e.Attempt
	a.Stops = append(a.Stops, e)
	return true, nil
}

// checkStops holds that nothing runs on which should have stopped.
func (a *audit) checkStops() *Failure {
	b := a.After
	for i := range b.Tasks {
		t := &b.Tasks[i]
		if t.due && (!t.retried || a.Plan.NextWake.IsZero()) {
			return broke(Stop, "%s is to stop by %s, and no plan evicts it", t.name(), t.action)
		}
		if !a.Quiet || t.Job == "" || t.Phase != cache.Running || t.ShieldedUntil.After(a.Now) {
			continue
		}
		if t.requested {
			return broke(Stop, "the host has asked for %s to be evicted, and it runs on", t.name())
		}
		if b.overdue(t.Node, a.Now) && !b.shielded(t.Job, a.Now) {
			return broke(Stop, "%s runs on %s after the deadline of its drain", t.name(), t.Node)
		}
	}
	return nil
}

func (b *Books) shielded(job string, now time.Time) bool {
	return slices.ContainsFunc(b.Tasks, func(t Task) bool { return t.Job == job && t.ShieldedUntil.After(now) })
}

func (b *Books) draining(node string) bool {
	n := b.Node(node)
	return n != nil && n.Drain != nil
}

// overdue reports whether the deadline of a node's drain has come.
func (b *Books) overdue(node string, now time.Time) bool {
	return b.draining(node) && !b.Node(node).Drain.Deadline.IsZero() && !now.Before(b.Node(node).Drain.Deadline)
}

// checkDrain holds that a task on another node goes only with its whole gang.
func (a *audit) checkDrain(d Displacement) *Failure {
	b := d.Before.Clone()
	for _, v := range d.Victims {
		if b.draining(v.Node) {
			b.Task(v.Job, v.ID).Phase = cache.Leaving
		}
	}
	spared := b.Count(d.For, cache.Running) - (d.Before.Count(d.For, cache.Running) - len(d.Victims))
	if spared == len(d.Victims) || spared > 0 && b.Missing(d.For) <= 0 {
		return broke(G4, "a drain evicts %s, and those that are on no draining node could have stayed", setName(d.Victims, Task.name))
	}
	return nil
}
