package schedtest

import (
	"cmp"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/berth/berth/cache"
	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler"
	"github.com/berth/berth/scheduler/internal/hook"
	"github.com/berth/berth/scheduler/sim/script"
)

// A Stage is a cluster on which to ask one plugin's hooks one question at a time.
//
// A refusal comes back as its [scheduler.Reason], and the zero Reason means that
// the plugin allows. Asking changes nothing. An unknown name, or a hook that
// fails, fails the test.
type Stage struct {
	t      testing.TB
	target soloist
	now    time.Time
}

// NewStage plays the steps on a scheduler that has only this plugin. A job that
// is set before a [script.Cycle] may be running, and one set after it waits.
// Questions are asked at the time at which the steps end.
func NewStage(t testing.TB, plugin scheduler.Plugin, steps ...script.Step) *Stage {
	t.Helper()
	s := &Stage{t: t, target: soloist{plugin: plugin}}
	host, err := script.NewHost(&s.target)
	submitted := map[string]time.Time{}
	for i := 0; err == nil && i < len(steps); i++ {
		step := steps[i]
		if j := step.SetJob; j != nil && j.Submitted.IsZero() {
			// No cycle may come to give the job its time.
			submitted[j.Name] = cmp.Or(submitted[j.Name], host.Now())
			step.SetJob = new(*j)
			step.SetJob.Submitted = submitted[j.Name]
		}
		err = host.Play(step)
	}
	if err != nil {
		t.Fatalf("cannot set the stage: %v", err)
	}
	s.now = host.Now()
	return s
}

// PreEnqueue asks whether the job may be tried.
func (s *Stage) PreEnqueue(job string) scheduler.Reason {
	s.t.Helper()
	return s.verdict(job, func(q *hook.Request) *hook.Refusal { return s.target.hooks.For(q.Job, &hook.Log{}).PreEnqueue(q.Job) })
}

// Admit asks whether the tasks missing from the job's minimum may start now, or else one extra.
func (s *Stage) Admit(job string) scheduler.Reason {
	s.t.Helper()
	return s.verdict(job, func(q *hook.Request) *hook.Refusal { return s.target.hooks.For(q.Job, &hook.Log{}).Admit(q) })
}

// FilterNode asks the node filters, cached or not, about the job's next task. It does not look at room.
func (s *Stage) FilterNode(job, node string) scheduler.Reason {
	s.t.Helper()
	return s.verdict(job, func(q *hook.Request) *hook.Refusal {
		c := candidate(q, node)
		for _, h := range s.target.hooks.CachedFilters {
			if filter := h.Call(cache.Shape(store.RefTo(c.Task.Shape))); filter != nil {
				if r := filter(cache.NodeState(c.State)); r != nil {
					return r
				}
			}
		}
		return s.target.hooks.For(q.Job, &hook.Log{}).Filter(c)
	})
}

// Score returns the sum of the node scorers, cached or not, for the job's next task.
func (s *Stage) Score(job, node string) (score float64) {
	s.t.Helper()
	s.verdict(job, func(q *hook.Request) *hook.Refusal {
		c := candidate(q, node)
		for _, h := range s.target.hooks.CachedScorers {
			if scorer := h.Call(cache.Shape(store.RefTo(c.Task.Shape))); scorer != nil {
				score += scorer(cache.NodeState(c.State))
			}
		}
		for _, h := range s.target.hooks.Scorers {
			score += h.Call(c)
		}
		return nil
	})
	return score
}

// Evict asks the victim filters about each running task, and then the set filters about them together.
func (s *Stage) Evict(action scheduler.Action, forJob string, victims ...script.TaskName) scheduler.Reason {
	s.t.Helper()
	return s.verdict(forJob, func(q *hook.Request) *hook.Refusal {
		for _, name := range victims {
			t := need(need(q.Store.Job(name.Job), "job", name.Job).Task(name.ID), "task", name.ID)
			if t.Phase != store.Running {
				panic(fmt.Sprintf("task %q is not running", name.ID))
			}
			if r := s.target.hooks.For(q.Job, &hook.Log{}).FilterVictim(hook.Threat{Victim: t, For: q.Job, Action: string(action)}); r != nil {
				return r
			}
			q.Victims = append(q.Victims, t)
		}
		displace(q)
		return s.target.hooks.For(q.Job, &hook.Log{}).FilterVictims(q, string(action), "")
	})
}

// CompareJobs asks the job orders. It is negative if a goes first, and zero for no opinion.
func (s *Stage) CompareJobs(a, b string) (order int) {
	s.t.Helper()
	s.verdict(a, func(q *hook.Request) *hook.Refusal {
		other := need(q.Store.Job(b), "job", b)
		for i := 0; order == 0 && i < len(s.target.hooks.JobOrders); i++ {
			order = s.target.hooks.JobOrders[i].Call(cache.Job(store.RefTo(q.Job)), cache.Job(store.RefTo(other)))
		}
		return nil
	})
	return order
}

// verdict asks about the job's request, at the stage's time.
func (s *Stage) verdict(job string, ask func(*hook.Request) *hook.Refusal) (reason scheduler.Reason) {
	s.t.Helper()
	failure := askAbout(s.target.Scheduler, job, s.now, func(q *hook.Request) {
		if r := ask(q); r != nil {
			reason = scheduler.Reason{
				Code: r.Code, Message: r.Message, Quota: r.Quota, Until: r.Until,
				Resource: r.Resource, Requested: r.Requested, Used: r.Used, Limit: r.Limit,
				Thousandths: scheduler.Thousandths(r.Thousandths),
			}
		}
	})
	if failure != nil {
		s.t.Fatalf("asking about job %q: %v", job, failure.Err)
	}
	return reason
}

// A soloist is the [script.Target] of one scheduler with one plugin.
type soloist struct {
	*scheduler.Scheduler
	plugin scheduler.Plugin
	hooks  *hook.Set
}

func (s *soloist) Start(scheduler.Stored) (err error) {
	if s.Scheduler != nil {
		return errors.New("a plugin serves one scheduler, so a stage has no restarts")
	}
	if s.Scheduler, err = scheduler.New(scheduler.WithPlugins(s.plugin)); err == nil {
		s.hooks, _ = inside(s.Scheduler)
	}
	return err
}

func (s *soloist) Call(step script.Step) error     { return step.Call(s.Scheduler) }
func (s *soloist) Report(r scheduler.Report) error { return s.Scheduler.Report(r) }

func (s *soloist) Schedule(now time.Time) (scheduler.Plan, error) {
	return s.Scheduler.Schedule(now), nil
}
