package store

import (
	"cmp"
	"slices"
)

// A Tier is a quota's possible victims of one priority. Tasks nearly always join
// in the order of their binds, so that keeping them in that order costs little.
//
// Invariant: slots has each task at its inTier, and nil where one has left. It does
// not end in nil, and the tasks in its first sorted slots are in order.
type Tier struct {
	// Priority is the [Job.Rank] of their jobs.
	Priority int
	// Len counts the tasks.
	Len    int
	slots  []*Task
	sorted int
}

// CompareBinds orders placed tasks by when they were bound.
func CompareBinds(a, b *Task) int {
	return cmp.Or(a.Since.Compare(b.Since), cmp.Compare(a.Token, b.Token))
}

// ByBind returns the tasks by [CompareBinds], with some nils between. It is valid until the next commit.
func (tier *Tier) ByBind() []*Task {
	var last *Task
	for i := tier.sorted - 1; i >= 0 && last == nil; i-- {
		last = tier.slots[i]
	}
	for _, t := range tier.slots[tier.sorted:] {
		if t == nil {
			continue
		}
		if last != nil && CompareBinds(last, t) > 0 {
			tier.pack(true)
			break
		}
		last = t
	}
	tier.sorted = len(tier.slots)
	return tier.slots
}

// pack closes the gaps.
func (tier *Tier) pack(sort bool) {
	tier.slots, tier.sorted = slices.DeleteFunc(tier.slots, func(t *Task) bool { return t == nil }), 0
	if sort {
		slices.SortFunc(tier.slots, CompareBinds)
	}
	for i, t := range tier.slots {
		t.inTier = int32(i)
	}
}

func (tier *Tier) add(t *Task) {
	t.inTier, tier.slots = int32(len(tier.slots)), append(tier.slots, t)
	tier.Len++
}

func (tier *Tier) remove(t *Task) {
	tier.slots[t.inTier] = nil
	tier.Len--
	end := len(tier.slots)
	for end > 0 && tier.slots[end-1] == nil {
		end--
	}
	tier.slots, tier.sorted = tier.slots[:end], min(tier.sorted, end)
	if end > 2*tier.Len {
		tier.pack(false)
	}
}

// index adds a running, preemptible task to its quota's victims, or takes it out.
func (s *Store) index(t *Task, sign int) {
	q, priority := t.Job.Quota, t.Job.Rank
	s.Evictable += sign
	q.Evictable += sign
	i, found := slices.BinarySearchFunc(q.Victims, priority, func(t *Tier, p int) int { return cmp.Compare(t.Priority, p) })
	if !found {
		q.Victims = slices.Insert(q.Victims, i, &Tier{Priority: priority})
	}
	tier := q.Victims[i]
	if sign > 0 {
		tier.add(t)
		return
	}
	tier.remove(t)
	if tier.Len == 0 {
		q.Victims = slices.Delete(q.Victims, i, i+1)
	}
}
