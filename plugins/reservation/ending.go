package reservation

import (
	"slices"
	"time"

	"github.com/berth/berth/cache"
	"github.com/berth/berth/scheduler"
)

// An ending is when some tasks of a job are expected to give up their room.
type ending struct {
	tasks []cache.Task
	at    time.Time
	// claimed says that the tasks are taken to start now, so that their end moves with the clock.
	claimed bool
}

func (e ending) happen(t *scheduler.Trial) {
	for _, task := range e.tasks {
		end(t, task)
	}
}

// end frees the room that a task holds or has claimed.
func end(t *scheduler.Trial, task cache.Task) {
	if node, ok := task.NominatedNode(); ok {
		t.Place(task, node)
	}
	t.End(task)
}

// endings lists them in order of time. Those of one time always happen together,
// so their order, which is a map's, has no effect.
func (p *Plugin) endings(s *scheduler.Session) []ending {
	endings := make([]ending, 0, len(p.timed))
	for name := range p.timed {
		if job, ok := s.Cluster().Job(name); ok {
			endings = appendEndings(endings, job, p.runtimes.Job(job), s.Now())
		}
	}
	slices.SortFunc(endings, func(a, b ending) int { return a.at.Compare(b.at) })
	return endings
}

// appendEndings adds one ending for each run of the job's tasks that start together.
func appendEndings(endings []ending, job cache.Job, runtime time.Duration, now time.Time) []ending {
	tasks := make([]cache.Task, 0, job.Count(cache.Running)+job.Count(cache.Claimed))
	var runStart time.Time
	from := 0
	for task := range job.Tasks() {
		start, phase := now, task.Phase()
		if phase == cache.Running {
			start = task.BoundAt()
		} else if phase != cache.Claimed {
			continue
		}
		if len(tasks) == 0 || !start.Equal(runStart) || phase != tasks[from].Phase() {
			from, runStart = len(tasks), start
			endings = append(endings, ending{at: start.Add(runtime), claimed: phase == cache.Claimed})
		}
		tasks = append(tasks, task)
		endings[len(endings)-1].tasks = tasks[from:]
	}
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
	var fixed, moving time.Time // the earliest end of each kind, of those seen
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
