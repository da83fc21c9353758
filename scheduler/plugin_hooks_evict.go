package scheduler

import (
	"github.com/berth/berth/cache"
	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/hook"
)

// AddVictimPoolFn adds a hook that says where an action looks for victims. The
// pools of all plugins are searched in order, until one gives a plan. If there are
// none, [Preempt] and [Requeue] search all that they may take, and [Reclaim]
// takes nothing. A refusal keeps the action from evicting for this request.
func (r *Registry) AddVictimPoolFn(fn func(*Session, Request, Action) ([]Pool, Verdict)) {
	poolOf := func(p Pool) hook.Pool {
		pool := hook.Pool{Plugin: r.plugin, Name: p.Name, Admits: p.Admits, MayTake: p.MayTake, Widens: p.Widens, Limit: p.Limit.refusal}
		if p.Quotas != nil {
			pool.Quotas = make([]*store.Quota, 0, len(p.Quotas))
		}
		for _, q := range p.Quotas {
			if q := store.Ref[store.Quota](q).Get(); q != nil {
				pool.Quotas = append(pool.Quotas, q)
			}
		}
		return pool
	}
	add(r, "", &r.hooks.Pools, func(q *hook.Request, action string) ([]hook.Pool, *hook.Refusal) {
		pools, verdict := fn(r.session, Request{q}, Action(action))
		return convert(pools, poolOf), r.refusal(verdict)
	})
}

// AddVictimFilterFn adds a filter that every eviction, by every action, must
// pass. Its answer must not depend on who else is evicted: that is for a set filter.
func (r *Registry) AddVictimFilterFn(fn func(*Session, Victim) Verdict) {
	add(r, "", &r.hooks.VictimFilters, func(t hook.Threat) *hook.Refusal {
		return r.refusal(fn(r.session, Victim{taskView(t.Victim), Action(t.Action), jobView(t.For)}))
	})
}

// AddVictimSetFilterFn adds a filter of victims together, such as a disruption
// budget. It is asked as a set grows, and last of the final set. A refusal sends
// the search on to other sets. If it refuses a set, it must refuse every larger one.
func (r *Registry) AddVictimSetFilterFn(fn func(*Session, VictimSet) Verdict) {
	r.AddVictimSetFilterWhenFn(func(Action, string) bool { return true }, fn)
}

// AddVictimSetFilterWhenFn is [Registry.AddVictimSetFilterFn] for a filter that has a
// say only on some actions and pools. It saves listing the victims of the others.
func (r *Registry) AddVictimSetFilterWhenFn(when func(action Action, pool string) bool, fn func(*Session, VictimSet) Verdict) {
	add(r, "", &r.hooks.SetFilters, func(q *hook.Request, action, pool string) *hook.Refusal {
		if !when(Action(action), pool) {
			return nil
		}
		return r.refusal(fn(r.session, VictimSet{Request{q}.Victims(), Action(action), Request{q}, pool}))
	})
}

// AddVictimOrderFn adds an order among victims of equal priority, ahead of the
// default, which takes the latest start first. fn is negative if a goes first,
// and zero for no opinion. It must be a consistent order.
func (r *Registry) AddVictimOrderFn(fn func(a, b cache.Task) int) {
	add(r, VictimOrderHook, &r.hooks.VictimOrders, fn)
}

// AddRequeueCandidateNominationFn adds a hook that says whether a job may give
// way to the [Requeue] action. It is asked when the job or its tasks change, at
// the time that its last opinion named, and after a [Notify] of the plugin, so it
// must depend on nothing else. Each new opinion of a job adds one to
// requeue_nominations_total or requeue_nomination_skipped_total.
func (r *Registry) AddRequeueCandidateNominationFn(fn func(*Session, cache.Job) RequeueOpinion) {
	add(r, "", &r.hooks.Nominators, func(j *store.Job) hook.Opinion { return hook.Opinion(fn(r.session, jobView(j))) })
}
