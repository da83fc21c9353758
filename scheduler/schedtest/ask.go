package schedtest

import (
	"fmt"
	"time"

	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler"
	"github.com/berth/berth/scheduler/internal/hook"
)

// askAbout lets ask put questions to hooks about a job's request, as at a time, and undoes any trial.
func askAbout(s *scheduler.Scheduler, job string, at time.Time, ask func(*hook.Request)) (failure *hook.Failure) {
	s.View(func(session *scheduler.Session) {
		state, hooks := store.Ref[store.Store](session.Cluster()).Get(), cycleOf(session).Hooks
		defer func(now time.Time, mark store.Mark) {
			state.Rollback(mark)
			state.Now = now
		}(state.Now, state.Mark())
		state.Now = at
		defer func() {
			if problem := recover(); problem != nil {
				failure = &hook.Failure{Err: fmt.Errorf("%v", problem)}
			}
		}()
		failure = hooks.Guard(func() { ask(request(state, need(state.Job(job), "job", job))) })
	})
	return failure
}

// displace makes the request one that takes room from its victims, and makes those leave.
func displace(q *hook.Request) {
	if !q.Displaces {
		q.View, q.Displaces, q.Before = store.Later, true, make(store.Vector, len(q.Store.Total))
		for id := range q.Before {
			q.Before[id] = q.Job.Quota.Committed(id)
		}
	}
	for _, t := range q.Victims {
		if t.Phase == store.Running {
			q.Store.Try(t, store.Leaving, t.Node)
		}
	}
}

func need[T any](p *T, kind, name string) *T {
	if p == nil {
		panic(fmt.Sprintf("there is no %s %q", kind, name))
	}
	return p
}

func request(state *store.Store, j *store.Job) *hook.Request {
	q := &hook.Request{Store: state, Job: j, Extra: j.Missing() <= 0}
	for _, g := range j.Groups {
		q.Tasks = g.AppendUnplaced(q.Tasks, max(j.Missing(), 1)-len(q.Tasks))
	}
	for _, r := range state.Resources {
		total := store.Amount{Resource: r, ID: r.ID}
		for _, t := range q.Tasks {
			total.Value += t.Shape.Amount(r.ID)
		}
		if total.Value > 0 {
			q.Total = append(q.Total, total)
		}
	}
	return q
}

func candidate(q *hook.Request, node string) hook.Candidate {
	if len(q.Tasks) == 0 {
		panic("it has no task that waits")
	}
	n := need(q.Store.Node(node), "node", node)
	return hook.Candidate{Task: q.Tasks[0], Node: n, State: store.StateOf(n, store.Now, new(store.RoomReader).Read(n, store.Now).Vector, 0)}
}
