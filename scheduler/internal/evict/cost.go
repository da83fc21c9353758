package evict

import (
	"cmp"
	"math"
	"time"

	"github.com/berth/berth/internal/store"
)

// A cost ranks one set of victims against another. Each field counts only where those before it tie.
type cost struct {
	// importance is that of the most important victim.
	importance int64
	// dislike is how badly the node suits the job's soft constraints.
	dislike int64
	// count is the number of jobs that lose tasks, or of tasks if they are moved.
	count int32
	// lost is the time for which the tasks have run, in milliseconds.
	lost int64
}

// compareCoarsely compares what goes ahead of the plugins' order of victims.
func (a cost) compareCoarsely(b cost) int {
	switch {
	case a.importance != b.importance:
		return cmp.Compare(a.importance, b.importance)
	case a.dislike != b.dislike:
		return cmp.Compare(a.dislike, b.dislike)
	}
	return cmp.Compare(a.count, b.count)
}

func (a cost) compare(b cost) int {
	if c := a.compareCoarsely(b); c != 0 {
		return c
	}
	return cmp.Compare(a.lost, b.lost)
}

func ranFor(t *store.Task, now time.Time) int64 { return max(now.UnixMilli()-t.Since.UnixMilli(), 0) }

func (s *search) costOf(victims []victim) cost {
	c := cost{importance: math.MinInt64}
	var last *store.Job
	var gangs map[*store.Job]bool
	for _, v := range victims {
		j := v.task.Job
		c.lost += ranFor(v.task, s.store.Now)
		if s.rule.moves() || j != last && !gangs[j] {
			c.importance = max(c.importance, s.rule.importance(j))
			c.count++
		}
		if j != last && last != nil && last.Gang {
			if gangs == nil {
				gangs = map[*store.Job]bool{}
			}
			gangs[last] = true
		}
		last = j
	}
	return c
}

// compare orders victims: the first goes first.
func (s *search) compare(a, b *store.Task) int {
	if a.Job != b.Job {
		if c := cmp.Or(cmp.Compare(s.rule.importance(a.Job), s.rule.importance(b.Job)), cmp.Compare(a.Job.Rank, b.Job.Rank)); c != 0 {
			return c
		}
	}
	if c := s.hooks.OrderVictims(a, b); c != 0 {
		return c
	}
	return store.CompareBinds(b, a)
}
