package cycle

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/berth/berth/internal/store"
)

// A position is a job's place in the order when it was settled, which a list can rely on not to change.
type position struct {
	rank     int
	queuedAt time.Time
	seq      uint64
	job      *store.Job
}

func positionOf(j *store.Job) position { return position{j.Rank, j.QueuedAt, j.Seq, j} }

func (a position) compare(b position) int {
	if a.rank != b.rank {
		return cmp.Compare(b.rank, a.rank)
	}
	if c := a.queuedAt.Compare(b.queuedAt); c != 0 {
		return c
	}
	if a.seq != b.seq || a.job == b.job {
		return cmp.Compare(a.seq, b.seq)
	}
	return strings.Compare(a.job.Name, b.job.Name)
}

// positions is a sorted list that can say how many go before one. Invariant: no run is empty or longer than maxRun.
type positions struct{ runs [][]position }

const maxRun = 128

// positionsOf sorts some positions, and returns them as a list.
func positionsOf(all []position) (l positions) {
	slices.SortFunc(all, position.compare)
	for run := range slices.Chunk(all, maxRun) {
		l.runs = append(l.runs, slices.Clone(run))
	}
	return l
}

// find returns the run where a position is or would go, and the index there. The list must not be empty.
func (l *positions) find(p position) (run, i int, found bool) {
	run, _ = slices.BinarySearchFunc(l.runs, p, func(r []position, p position) int { return r[len(r)-1].compare(p) })
	run = min(run, len(l.runs)-1)
	i, found = slices.BinarySearchFunc(l.runs[run], p, position.compare)
	return run, i, found
}

func (l *positions) add(p position) {
	if len(l.runs) == 0 {
		l.runs = append(l.runs, []position{p})
		return
	}
	run, i, _ := l.find(p)
	all := slices.Insert(l.runs[run], i, p)
	l.runs[run] = all
	if len(all) > maxRun {
		l.runs[run] = all[:maxRun/2]
		l.runs = slices.Insert(l.runs, run+1, slices.Clone(all[maxRun/2:]))
		clear(all[maxRun/2:])
	}
}

func (l *positions) remove(p position) {
	if len(l.runs) == 0 {
		return
	}
	run, i, found := l.find(p)
	switch {
	case !found:
	case i == 0:
		// Jobs tend to go from the front, and this moves none.
		l.runs[run][0] = position{}
		l.runs[run] = l.runs[run][1:]
	default:
		l.runs[run] = slices.Delete(l.runs[run], i, i+1)
	}
	if len(l.runs[run]) == 0 {
		l.runs = slices.Delete(l.runs, run, run+1)
	}
}

// first returns the first position, or the zero one.
func (l *positions) first() position {
	if len(l.runs) == 0 {
		return position{}
	}
	return l.runs[0][0]
}

// before counts the positions that go before one.
func (l *positions) before(p position) int {
	if len(l.runs) == 0 {
		return 0
	}
	run, count, _ := l.find(p)
	for _, earlier := range l.runs[:run] {
		count += len(earlier)
	}
	return count
}

// each yields the jobs in order, but for those that have been removed since they were settled.
func (l *positions) each(yield func(*store.Job) bool) {
	for _, run := range l.runs {
		for _, p := range run {
			if p.job.Presence == store.Set && !yield(p.job) {
				return
			}
		}
	}
}
