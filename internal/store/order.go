package store

import (
	"cmp"
	"math"
	"math/bits"
	"strings"
	"time"
)

// CompareJobs orders jobs by priority and points, then by their place in the queue.
func CompareJobs(a, b *Job) int {
	if a.Rank != b.Rank {
		return cmp.Compare(b.Rank, a.Rank)
	}
	if c := a.QueuedAt.Compare(b.QueuedAt); c != 0 {
		return c
	}
	if a.Seq != b.Seq {
		return cmp.Compare(a.Seq, b.Seq)
	}
	return strings.Compare(a.Name, b.Name)
}

// Points returns what the job has earned on top of its priority.
func (j *Job) Points() int { return int(j.points) }

// SetPoints changes what a job has earned on top of its priority. They are not stored.
func (s *Store) SetPoints(j *Job, points int) {
	points = min(max(points, 0), math.MaxInt32)
	if j.Points() == points {
		return
	}
	s.indexAll(j, -1)
	j.points = int32(points)
	j.setRank()
	s.indexAll(j, 1)
	s.emit(Event{Kind: JobChanged, Cause: CausePoints, Job: j, Quota: j.Quota, Reweighed: j.Placed()+len(j.Claims) > 0})
}

func (j *Job) setRank() { j.Rank = min(j.Priority, math.MaxInt-j.Points()) + j.Points() }

// indexAll adds the job's running tasks to the victims, or takes them out, and marks their nodes.
func (s *Store) indexAll(j *Job, sign int) {
	if j.running == 0 || !j.Preemptible {
		return
	}
	for t := range j.Tasks() {
		if t.Phase == Running {
			s.index(t, sign)
			s.touch(t.Node)
		}
	}
}

// Waited returns how long the job has been below its minimum in all, as of a time. Time while halted does not count.
func (j *Job) Waited(now time.Time) time.Duration {
	if j.WaitingSince.IsZero() {
		return j.WaitedBefore
	}
	return j.WaitedBefore + min(max(now.Sub(j.WaitingSince), 0), math.MaxInt64-j.WaitedBefore)
}

// timeWait starts or stops the clock of a job's wait. Its first wait began when it was submitted.
func (j *Job) timeWait(now time.Time, missing int) {
	if j.Presence != Set {
		return
	}
	waiting := missing > 0 && !j.halted
	switch {
	case waiting && !j.WaitEnded:
		j.WaitingSince = j.QueuedAt
	case waiting && j.WaitingSince.IsZero():
		j.WaitingSince = now
	case !waiting && j.Size > 0:
		j.WaitedBefore, j.WaitingSince, j.WaitEnded = j.Waited(now), noTime, true
	}
}

// WholeShare is all of a resource, in the unit of [Store.DominantShare].
const WholeShare = 1 << 40

// DominantShare returns the largest fraction of any resource that the job's running tasks hold, trials included.
func (s *Store) DominantShare(j *Job) (share int64) {
	held := s.scratch[:0]
	if j.reshaped || j.Presence != Set {
		for t := range j.Tasks() {
			if t.Phase == Running {
				held.Add(t.Shape.Request, 1)
			}
		}
	} else {
		for _, g := range j.Groups {
			if g.In[Running] > 0 {
				held.Add(g.Shape.Request, int64(g.In[Running]))
			}
		}
	}
	s.scratch = held
	for _, r := range s.Resources {
		r = r.Exact()
		share = max(share, fraction(r.In(held), r.In(s.Total)))
	}
	return share
}

// fraction returns part over whole in the unit of [WholeShare], and at most that.
func fraction(part, whole int64) int64 {
	switch {
	case part == 0:
		return 0
	case part >= whole:
		return WholeShare
	}
	hi, lo := bits.Mul64(uint64(part), WholeShare)
	quotient, _ := bits.Div64(hi, lo, uint64(whole))
	return int64(quotient)
}

// Running counts the job's tasks that are running, leaving trials aside.
func (j *Job) Running() int { return int(j.running) }

// Halted reports whether the job is suspended or has failed, so that it has no demand and is not started.
func (j *Job) Halted() bool { return j.halted }
