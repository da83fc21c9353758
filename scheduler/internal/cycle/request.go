package cycle

import (
	"slices"
	"time"

	"github.com/berth/berth/internal/store"
)

// The actions of evictions that the host or a plugin asks for.
const (
	Request = "request"
	Drain   = "drain"
)

// A request is an eviction that a hook has asked for. The store takes it in once that has returned.
type request struct {
	job   *store.Job
	tasks []*store.Task
	at    time.Time
}

// Evict notes the running hook's request to evict some of a job's tasks, or all, at a time.
func (c *Cycle) Evict(j *store.Job, tasks []*store.Task, at time.Time) {
	if !c.dry {
		c.requests = append(c.requests, request{j, tasks, at})
	}
}

func (c *Cycle) fileRequests() {
	for _, r := range c.requests {
		if r.job.Presence == store.Set {
			c.Store.RequestEviction(r.job, r.tasks, r.at)
		}
	}
	c.requests = nil
}

// issueStops puts in the plan the evictions that the store has made itself.
func (c *Cycle) issueStops() {
	for _, t := range c.Store.TakeStops() {
		c.listEviction(t)
	}
	c.Absorb()
}

// evictRequested carries out the requests that are due. They are orders, so no victim filter has a say.
func (c *Cycle) evictRequested() {
	for _, tasks := range byJob(c.Store.DueRequests()) {
		unit := c.unitOf(tasks)
		if !slices.ContainsFunc(unit, c.plan.Protects) {
			c.evictAll(victimsOf(unit, Request), nil)
			continue
		}
		for _, t := range tasks {
			c.Store.Postpone(t, c.Store.Now)
		}
	}
	c.settle()
}

// byJob splits tasks by their jobs, the most important job first.
func byJob(tasks []*store.Task) (groups [][]*store.Task) {
	slices.SortFunc(tasks, func(a, b *store.Task) int {
		if a.Job != b.Job {
			return store.CompareJobs(a.Job, b.Job)
		}
		return byToken(a, b)
	})
	for len(tasks) > 0 {
		end := 1
		for end < len(tasks) && tasks[end].Job == tasks[0].Job {
			end++
		}
		groups, tasks = append(groups, tasks[:end:end]), tasks[end:]
	}
	return groups
}

// unitOf returns what must go for some running tasks of one job to go: those alone if they are extras, and else all that runs (G2).
func (s *shared) unitOf(tasks []*store.Task) []*store.Task {
	mark, j := s.Store.Mark(), tasks[0].Job
	extras := !slices.ContainsFunc(tasks, func(t *store.Task) bool {
		alone := j.MayGoAlone(t)
		s.Store.Try(t, store.Leaving, t.Node)
		return !alone
	})
	s.Store.Rollback(mark)
	if extras {
		return tasks
	}
	return runningTasks(j)
}
