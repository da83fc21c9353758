package evict

import (
	"iter"
	"math"
	"slices"

	"github.com/berth/berth/internal/store"
)

// This file is for refusals that name the tasks which cause them. Those may run on any node.

// related reports whether a constraint between tasks has a say on the ask.
func (s *search) related() bool { return s.ask.Related() || s.ask.Nested() }

// refusedForCulprits yields the nodes that have room for a task and refuse it because
// of tasks in the pool, each with a cost that evicting those cannot beat. No bound on capacity finds them.
func (s *search) refusedForCulprits(t *store.Task) iter.Seq2[*store.Node, cost] {
	return func(yield func(*store.Node, cost) bool) {
		if !s.ask.Found.Culprits && !s.ask.Related() {
			return
		}
		for _, n := range s.scopeNodes() {
			_, refusal := s.placer.Check(s.ask, t, n, store.Later)
			if refusal == nil || refusal.Incurable {
				continue
			}
			floor, found := cost{importance: math.MaxInt64, count: 1, lost: math.MaxInt64}, false
			for _, culprit := range refusal.Culprits {
				if s.inReach(culprit) {
					floor.importance = min(floor.importance, s.rule.importance(culprit.Job))
					floor.lost = min(floor.lost, ranFor(culprit, s.store.Now))
					found = true
				}
			}
			if found && !yield(n, floor) {
				return
			}
		}
	}
}

// tookAnchor reports whether the clearing has taken a task that its own must be near. Other victims may then do.
func (c *clearing) tookAnchor() bool {
	for _, rules := range [...]*store.Rules{c.task.Job.Rules(), c.task.Group.Rules()} {
		if rules == nil {
			continue
		}
		for _, near := range rules.Near {
			anchor := func(t *store.Task) bool { return isLeaving(t) && t.Matches(near.Selector) }
			if !near.Soft && len(near.Selector) > 0 && slices.ContainsFunc(c.ask.Victims[c.earlier:], anchor) {
				return true
			}
		}
	}
	return false
}

// evictCulprit takes the first of the culprits that may go, and goes on curing the node.
// Any that can end the refusal are taken in the end, so there is no other set to try.
func (c *clearing) evictCulprit(culprits []*store.Task, from int) bool {
	c.failure.Filtered = true
	culprits = slices.DeleteFunc(slices.Clone(culprits), func(t *store.Task) bool { return !c.allowed(t) })
	for len(culprits) > 0 {
		first := slices.MinFunc(culprits, c.compare)
		if c.takeIfAccepted(first) {
			return c.cure(from)
		}
		// A limit on victims together may have been used up by the wrong ones.
		c.proof.doubt(sessionFilter, len(c.ask.Victims) > c.lead.victims)
		culprits = slices.DeleteFunc(culprits, func(t *store.Task) bool { return t.Job == first.Job && t.Shape == first.Shape })
	}
	return false
}
