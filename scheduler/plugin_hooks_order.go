package scheduler

import (
	"time"

	"github.com/berth/berth/cache"
	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/hook"
)

// AddJobOrderFn adds an order among jobs of equal priority, ahead of submit
// time. fn is negative if a goes first, and zero for no opinion. It must be a
// consistent order that changes only when one of the two jobs is set again.
func (r *Registry) AddJobOrderFn(fn func(a, b cache.Job) int) {
	add(r, JobOrderHook, &r.hooks.JobOrders, fn)
}

// AddJobRankFn adds an order among jobs of equal priority, ahead of job order hooks: the
// lowest sum of ranks goes first. It is asked when a job or its tasks change, and when the nodes do.
func (r *Registry) AddJobRankFn(fn func(*Session, cache.Job) int64) {
	add(r, JobOrderHook, &r.hooks.JobRanks, func(j *store.Job) int64 { return fn(r.session, jobView(j)) })
}

// AddPointsFn adds a hook that gives a job points, which are not negative. Points
// add to its priority in the queue, and against those who would evict or outrank it.
// They never let it evict. The hook is asked when the job or its tasks change, and at the time that it returns, unless that is zero.
func (r *Registry) AddPointsFn(fn func(*Session, cache.Job) (points int, until time.Time)) {
	add(r, JobOrderHook, &r.hooks.Points, func(j *store.Job) (int, time.Time) { return fn(r.session, jobView(j)) })
}

// AddLaneOrderFn adds an order between lanes, which are leaf quotas. fn ranks a
// lane by its next job that can act. With a rank of zero or less the job acts at
// once. With a higher one, its lane waits until no other lane has a job of a
// lower rank that can act. Ranks are compared plugin by plugin, in the
// scheduler's order, and a held lane is ranked afresh before it goes on.
func (r *Registry) AddLaneOrderFn(fn func(*Session, Request) int) {
	add(r, LaneOrderHook, &r.hooks.LaneOrders, func(q *hook.Request) int { return fn(r.session, Request{q}) })
}
