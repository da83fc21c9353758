package cycle

import (
	"cmp"
	"slices"
	"time"

	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/internal/timeline"
	"github.com/berth/berth/scheduler/internal/evict"
	"github.com/berth/berth/scheduler/internal/hook"
)

// A consent is whether some tasks may be evicted, when the room is for no other job.
type consent struct {
	given bool
	// retryAt, unless zero, is when time alone might end the objection.
	retryAt time.Time
	// vetoes are the filters' refusals.
	vetoes []hook.Veto
}

// coreConsent objects only for a moment: to tasks that the plan in hand binds, or whose last eviction failed.
func (s *shared) coreConsent(tasks []*store.Task) consent {
	if slices.ContainsFunc(tasks, s.plan.Protects) {
		return consent{retryAt: s.Store.Now}
	}
	for _, t := range tasks {
		if t.Backoff.Holds(s.Store.Now) {
			return consent{retryAt: t.Backoff.Until}
		}
	}
	return consent{given: true}
}

// consentTo also asks every victim filter about running tasks of one job (G3).
func (s *shared) consentTo(tasks []*store.Task, action string) consent {
	if core := s.coreConsent(tasks); !core.given || len(tasks) == 0 {
		return core
	}
	var log hook.Log
	j := tasks[0].Job
	if failure := s.guard(func() { s.askFilters(s.Hooks.For(j, &log), tasks, action) }); failure != nil {
		if !s.dry {
			s.failed(j, failure)
		}
		return consent{retryAt: s.Store.Now.Add(store.BriefBackoff)}
	}
	c := consent{given: len(log.Vetoes) == 0, vetoes: log.Vetoes}
	for _, v := range log.Vetoes {
		if v.Until.After(s.Store.Now) {
			c.retryAt = timeline.Earliest(c.retryAt, v.Until)
		}
	}
	return c
}

// askFilters stops at the first refusal, which the hooks log. It leaves a trial open.
func (s *shared) askFilters(hooks hook.Asker, tasks []*store.Task, action string) {
	j := tasks[0].Job
	for _, t := range tasks {
		if hooks.FilterVictim(hook.Threat{Victim: t, For: j, Action: action}) != nil {
			return
		}
	}
	for _, t := range tasks {
		s.Store.Try(t, store.Leaving, t.Node)
	}
	hooks.FilterVictims(&hook.Request{Store: s.Store, Job: j, View: store.Later, Victims: tasks}, action, "")
}

// runningTasks returns a job's running tasks, in the order of their binds.
func runningTasks(j *store.Job) (tasks []*store.Task) {
	for t := range j.Tasks() {
		if t.Phase == store.Running {
			tasks = append(tasks, t)
		}
	}
	slices.SortFunc(tasks, byToken)
	return tasks
}

func byToken(a, b *store.Task) int { return cmp.Compare(a.Token, b.Token) }

func victimsOf(tasks []*store.Task, action string) []evict.Victim {
	victims := make([]evict.Victim, len(tasks))
	for i, t := range tasks {
		victims[i] = evict.Victim{Task: t, Action: action}
	}
	return victims
}
