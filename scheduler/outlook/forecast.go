package outlook

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/berth/berth"
	"github.com/berth/berth/cache"
	"github.com/berth/berth/internal/heap"
	"github.com/berth/berth/scheduler"
)

// runtimeKey is the annotation that says how long a job's tasks expect to run.
const runtimeKey = "kai.scheduler/expected-runtime"

// maxFruitless bounds the cycles in a row in which no task finishes and no job
// starts for the first time, beyond two for each task that is due to end. Jobs that
// take turns would go on for ever.
const maxFruitless = 10_000

// A Start is when a waiting job is expected to start.
type Start struct {
	Job string
	// At is when the job reaches its minimum, or zero if no such time is known.
	At time.Time
	// Why says why no time is known, and Explanation how the job then stands, once
	// all that is expected has happened.
	Why         string
	Explanation scheduler.Explanation
}

// Forecast returns when each job that is below its minimum will start, by name.
//
// A task is taken to finish when its job's annotation kai.scheduler/expected-runtime
// has passed since its bind, and to exit when its grace has passed since its
// eviction. One that has no expected runtime, or has overrun it, runs on for ever.
// The times are exact if all that holds, no bind fails, and nothing arrives or changes.
func Forecast(ctx context.Context, s Subject) ([]Start, error) {
	r, err := s.rehearse()
	if err != nil {
		return nil, err
	}
	f := &forecast{rehearsal: r, jobs: map[string]*future{}}
	waiting := r.waiting()
	for _, job := range waiting {
		f.job(job).waits = true
	}
	f.waiting = len(waiting)
	if err := f.adopt(); err != nil {
		return nil, err
	}
	if err := f.play(ctx); err != nil {
		return nil, err
	}
	starts, endless := make([]Start, len(waiting)), f.endless()
	for i, job := range waiting {
		if starts[i] = (Start{Job: job, At: f.jobs[job].start}); starts[i].At.IsZero() {
			starts[i].Why, starts[i].Explanation = f.whyNever(job, endless), f.Scheduler.Explain(job)
		}
	}
	return starts, nil
}

type forecast struct {
	*rehearsal
	jobs map[string]*future
	// waiting counts the jobs whose start is yet to be found.
	waiting int
	// ends is a heap. It may hold ends that a later one of the same task has replaced.
	ends      []*end
	scheduled int
	fruitless int
}

// A future is what is known and found of one job.
type future struct {
	// runtime is zero if none is expected.
	runtime time.Duration
	waits   bool
	start   time.Time
	// ends has the end of each task that is due to have one.
	ends map[string]*end
}

// An end is a task that finishes or, if it is leaving, exits. Ends at one time keep the order in which they were made.
type end struct {
	stay
	at    time.Time
	order int
}

var byTime = heap.Order[*end]{Less: func(a, b *end) bool { return a.at.Before(b.at) || a.at.Equal(b.at) && a.order < b.order }}

func (f *forecast) job(name string) *future {
	if j := f.jobs[name]; j != nil {
		return j
	}
	j := &future{}
	f.jobs[name] = j
	f.view(func(c cache.Cluster) {
		job, _ := c.Job(name)
		text, _ := job.Annotation(runtimeKey)
		if runtime, err := berth.ParseDuration(text); err == nil && runtime > 0 {
			j.runtime = runtime
		}
	})
	return j
}

func (f *forecast) endAt(s stay, at time.Time) {
	j := f.job(s.job)
	if j.ends == nil {
		j.ends = map[string]*end{}
	}
	f.scheduled++
	j.ends[s.ID] = &end{s, at, f.scheduled}
	byTime.Push(&f.ends, j.ends[s.ID])
}

// adopt gives an end to the tasks that hold room already.
func (f *forecast) adopt() error {
	stays := f.stays(f.jobsWith(cache.Running, cache.Leaving, cache.Stuck))
	graces := map[[2]string]time.Duration{}
	for _, name := range f.jobsWith(cache.Leaving, cache.Stuck) {
		f.view(func(c cache.Cluster) {
			job, _ := c.Job(name)
			for task := range job.Tasks() {
				graces[[2]string{name, task.ID()}] = task.Grace()
			}
		})
	}
	for _, s := range stays {
		f.reports = append(f.reports, s.report(scheduler.Bound))
		if s.Exit != nil {
			f.endAt(s, latest(f.since(s.Exit.Since).Add(graces[[2]string{s.job, s.ID}]), f.Now))
			continue
		}
		runtime := f.job(s.job).runtime
		if due := f.since(s.Since).Add(runtime); runtime > 0 && !due.Before(f.Now) {
			f.endAt(s, due)
		}
	}
	return f.flush()
}

// since fills in the time of something that no cycle has seen yet.
func (f *forecast) since(t time.Time) time.Time {
	if t.IsZero() {
		return f.Now
	}
	return t
}

func latest(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

// play goes from one instant to the next, until every start is known or nothing more can happen.
func (f *forecast) play(ctx context.Context) error {
	for busy := false; f.waiting > 0 && f.fruitless < maxFruitless+2*len(f.ends); f.fruitless++ {
		if !busy {
			if err := f.endDueTasks(); err != nil {
				return err
			}
		}
		plan, err := f.cycle(ctx)
		if err != nil {
			return err
		}
		f.follow(plan)
		if busy = f.busy(plan); busy {
			continue
		}
		next := plan.NextWake
		if len(f.ends) > 0 && (next.IsZero() || f.ends[0].at.Before(next)) {
			next = f.ends[0].at
		}
		if next.IsZero() {
			return nil
		}
		f.Now = next
	}
	return nil
}

// follow gives an end to each task that a plan starts or stops, and notes the jobs that start.
func (f *forecast) follow(plan scheduler.Plan) {
	graces := map[[2]string]time.Duration{}
	for _, e := range plan.Evictions {
		graces[[2]string{e.Job, e.Task}] = e.Grace
	}
	for _, s := range f.evicted(plan) {
		f.endAt(s, f.Now.Add(graces[[2]string{s.job, s.ID}]))
	}
	for _, b := range plan.Binds {
		j := f.job(b.Job)
		if j.runtime > 0 {
			f.endAt(stay{b.Job, scheduler.TaskStatus{ID: b.Task, Attempt: b.Attempt}}, f.Now.Add(j.runtime))
		}
		if j.waits {
			j.waits, j.start = false, f.Now
			f.waiting--
			f.fruitless = 0
		}
	}
}

// endDueTasks also removes each job that is then done, as a host would.
func (f *forecast) endDueTasks() error {
	var exits []stay
	var finishing []string
	for len(f.ends) > 0 && !f.ends[0].at.After(f.Now) {
		e := byTime.Remove(&f.ends, 0)
		j := f.jobs[e.job]
		if j.ends[e.ID] != e {
			continue
		}
		delete(j.ends, e.ID)
		if e.Exit != nil {
			exits = append(exits, e.stay)
			continue
		}
		f.reports, f.fruitless = append(f.reports, e.report(scheduler.Finished)), 0
		if len(j.ends) == 0 {
			finishing = append(finishing, e.job)
		}
	}
	if err := f.exit(exits); err != nil {
		return err
	}
	f.view(func(c cache.Cluster) {
		finishing = slices.DeleteFunc(finishing, func(name string) bool {
			job, ok := c.Job(name)
			return !ok || job.Count(cache.Pending)+job.Count(cache.Claimed)+job.Count(cache.Running)+job.Count(cache.Leaving) > 0
		})
	})
	for _, job := range finishing {
		f.Scheduler.RemoveJob(job)
	}
	return nil
}

// endless returns the running jobs whose end is not known.
func (f *forecast) endless() []string {
	if f.waiting == 0 {
		return nil
	}
	return slices.DeleteFunc(f.jobsWith(cache.Running), func(job string) bool { return len(f.job(job).ends) > 0 })
}

func (f *forecast) whyNever(job string, endless []string) string {
	var failed, suspended, impossible bool
	f.view(func(c cache.Cluster) {
		if j, ok := c.Job(job); ok {
			failed, suspended, impossible = j.Failed(), j.Suspended(), j.Impossible()
		}
	})
	switch {
	case failed:
		return "it has failed"
	case suspended:
		return "it is suspended"
	case impossible || len(endless) == 0:
		return "no job's end would let it start"
	case len(endless) == 1:
		return fmt.Sprintf("job %q has no expected runtime or has overrun it, and the others' ends would not let it start", endless[0])
	}
	return fmt.Sprintf("job %q and %d more have no expected runtime or have overrun it, and the others' ends would not let it start",
		endless[0], len(endless)-1)
}
