package evict

import (
	"cmp"
	"math"
	"time"

	"github.com/berth/berth"
	"github.com/berth/berth/internal/store"
)

// A cost ranks one set of victims against another. Each field counts only where those before it tie.
type cost struct {
	// importance is that of the most important victim.
	importance int64
	// dislike is how badly the node suits the job's soft constraints.
	dislike int64
	// count is the number of jobs that lose tasks, each by its [weight], or of tasks if they are moved.
	count int64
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

// longRun is the lost work, in milliseconds of a whole node, that weighs as much as one more job. Without
// it "fewer jobs" ends a gang's week of work to spare two jobs' minutes. docs/eviction.md has the measurements.
const longRun = int64(8 * time.Hour / time.Millisecond)

// oftenOusted is how many earlier evictions of a job weigh as much as one more job. A job
// that has just started again is the youngest, and would otherwise be the victim every time.
const oftenOusted = 12

// weight returns as how many jobs a victim job counts, that loses so much time of a whole node.
func weight(j *store.Job, nodeTime int64) int64 {
	return 1 + nodeTime/longRun + int64(j.Ousted/oftenOusted)
}

// partOfNode returns a time, times the largest part of any of its node's resources that a task holds.
func partOfNode(t *store.Task, milliseconds int64) int64 {
	var most float64
	for _, a := range t.Shape.Request {
		most = max(most, float64(a.Value)/float64(max(t.Node.Kind.Allocatable.At(a.Resource.Plain().ID), 1))/float64(unitOf(a)))
	}
	return int64(min(most, 1) * float64(milliseconds))
}

func unitOf(a store.Amount) int64 {
	if a.Resource.Whole != nil {
		return berth.WholeDevice
	}
	return 1
}

func (s *search) costOf(victims []victim) cost {
	c := cost{importance: math.MinInt64}
	gangs := map[*store.Job]int64{}
	for _, v := range victims {
		j, ran := v.task.Job, ranFor(v.task, s.store.Now)
		c.importance, c.lost = max(c.importance, s.rule.importance(j)), c.lost+ran
		switch {
		case s.rule.moves():
			c.count++
		case j.Gang:
			gangs[j] += partOfNode(v.task, ran)
		default:
			c.count += weight(j, partOfNode(v.task, ran))
		}
	}
	for j, nodeTime := range gangs {
		c.count += weight(j, nodeTime)
	}
	return c
}

// costOfUnit returns about what it costs to evict a task with the fellows that must go with it.
func (s *search) costOfUnit(t *store.Task) cost {
	lost := ranFor(t, s.store.Now) * int64(max(t.Job.Whole, 1))
	return cost{importance: s.rule.importance(t.Job), count: weight(t.Job, partOfNode(t, lost)), lost: lost}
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
