package reservation

import (
	"slices"
	"time"

	"github.com/berth/berth/cache"
	"github.com/berth/berth/scheduler"
)

// An ending is when a task is expected to give up its room.
type ending struct {
	task cache.Task
	at   time.Time
	// claimed says that the task is taken to start now, so that its end moves with the clock.
	claimed bool
}

func (e ending) happen(t *scheduler.Trial) {
	if node, ok := e.task.NominatedNode(); ok {
		t.Place(e.task, node)
	}
	t.End(e.task)
}

// endings lists them in order of time. Those of one time always happen together,
// so their order, which is a map's, has no effect.
func (p *Plugin) endings(s *scheduler.Session) []ending {
	var endings []ending
	for name := range p.timed {
		job, ok := s.Cluster().Job(name)
		if !ok {
			continue
		}
		runtime := p.runtimes.Job(job)
		for task := range job.Tasks() {
			if phase := task.Phase(); phase == cache.Running {
				endings = append(endings, ending{task, task.BoundAt().Add(runtime), false})
			} else if phase == cache.Claimed {
				endings = append(endings, ending{task, s.Now().Add(runtime), true})
			}
		}
	}
	slices.SortFunc(endings, func(a, b ending) int { return a.at.Compare(b.at) })
	return endings
}

// nextChange returns the first time at which the clock alone could change which
// tasks end by the reserved start, or zero for never. Until then the start only
// comes nearer, which lets no more jobs in.
func nextChange(endings []ending, start, now time.Time) (next time.Time) {
	consider := func(t time.Time) {
		if next.IsZero() || t.Before(next) {
			next = t
		}
	}
	var fixed time.Time // the earliest fixed end of those seen
	var moving time.Time
	for _, e := range slices.Backward(endings) {
		if e.claimed {
			if moving = e.at; !fixed.IsZero() {
				// It catches up with a fixed end, and passes it the next instant.
				consider(now.Add(max(fixed.Sub(e.at), 1)))
			}
			continue
		}
		if fixed = e.at; e.at.After(start) {
			consider(e.at)
		}
		if e.at.Equal(moving) {
			consider(now.Add(1))
		}
	}
	return next
}
