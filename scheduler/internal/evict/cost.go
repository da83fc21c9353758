package evict

import (
	"cmp"
	"time"

	"github.com/berth/berth/internal/store"
)

// A cost ranks one set of victims against another. Each field counts only where those before it tie.
type cost struct {
	// importance is that of the most important victim.
	importance int64
	// count is the number of victims.
	count int32
	// lost is the time for which they have run, in milliseconds.
	lost int64
}

// compareCoarsely compares what goes ahead of the plugins' order of victims.
func (a cost) compareCoarsely(b cost) int {
	if a.importance != b.importance {
		return cmp.Compare(a.importance, b.importance)
	}
	return cmp.Compare(a.count, b.count)
}

func (a cost) compare(b cost) int {
	if c := a.compareCoarsely(b); c != 0 {
		return c
	}
	return cmp.Compare(a.lost, b.lost)
}

func ranFor(t *store.Task, now time.Time) int64 { return now.UnixMilli() - t.Since.UnixMilli() }

// costOf returns the cost of some victims, of which there must be one.
func (s *search) costOf(victims []*store.Task) cost {
	c := cost{importance: s.rule.importance(victims[0].Job), count: int32(len(victims))}
	for _, v := range victims {
		c.importance = max(c.importance, s.rule.importance(v.Job))
		c.lost += ranFor(v, s.store.Now)
	}
	return c
}

// compare orders victims: the first goes first.
func (s *search) compare(a, b *store.Task) int {
	if a.Job != b.Job {
		if c := cmp.Or(cmp.Compare(s.rule.importance(a.Job), s.rule.importance(b.Job)), cmp.Compare(a.Job.Priority, b.Job.Priority)); c != 0 {
			return c
		}
	}
	if c := s.hooks.OrderVictims(a, b); c != 0 {
		return c
	}
	return store.CompareBinds(b, a)
}
