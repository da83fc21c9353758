package elasticquota

import (
	"github.com/berth/berth/cache"
	"github.com/berth/berth/scheduler"
)

// inLeaf refuses a job that does not belong to a leaf of the tree.
func inLeaf(_ *scheduler.Session, j cache.Job) scheduler.Verdict {
	leaf := j.Quota()
	for q, ok := leaf, true; ok; q, ok = q.Parent() {
		if !q.Known() {
			return misplaced(CodeUnknown, q, "the quota is unknown")
		}
	}
	if !leaf.Leaf() {
		return misplaced(CodeNotLeaf, leaf, "it has quotas below it, and jobs belong to leaves")
	}
	return scheduler.Allow
}

func misplaced(code string, q cache.Quota, message string) scheduler.Verdict {
	return scheduler.Refuse(code).Because(message).InQuota(q).WakeOn(scheduler.QuotaChanged).ForClass()
}

// admit is the one admission function, for the gate and the cycle alike.
func (p *Plugin) admit(s *scheduler.Session, r scheduler.Request) scheduler.Verdict {
	for q := range side(r.Job().Quota(), cache.Quota{}) {
		if v := withinMax(q, r); !v.Allowed() {
			return v
		}
	}
	books := p.ledger(s)
	if v := books.withinMinIfProtected(r); !v.Allowed() {
		return v
	}
	if v := books.sparesUnlent(r); !v.Allowed() || !r.Displaces() {
		return v
	}
	// Nobody displaces others in order to borrow.
	q := r.Job().Quota()
	borrows := func(a amount) bool { return a.value > r.Freed(a.resource) && !books.mayHold(q, a) }
	if v := p.mustNotBorrow(s, books, r, borrows); !v.Allowed() {
		return v
	}
	return books.sparesOwedClaims(r)
}

// overLimit is a refusal that only less usage inside a quota, or a change of it, can end.
func overLimit(code string, q cache.Quota, message string) scheduler.Verdict {
	return scheduler.Refuse(code).Because(message).InQuota(q).ForClass().
		WakeOn(scheduler.TaskGone, scheduler.TaskLeaving, scheduler.ClaimDropped, scheduler.JobChanged, scheduler.QuotaChanged)
}

func withinMax(q cache.Quota, r scheduler.Request) scheduler.Verdict {
	if q.Name() == "" { // the default quota has no max
		return scheduler.Allow
	}
	for resource, value := range amounts(r) {
		limit, capped := q.Max(resource)
		if !capped {
			continue
		}
		used := committed(q, resource)
		if !r.Later() {
			used = max(used, q.Used(resource))
		}
		if used+value > limit {
			return over(overLimit(CodeMax, q, "it would go over its max"), amount{resource, value}, used, limit)
		}
	}
	return scheduler.Allow
}

// withinMinIfProtected keeps non-preemptible jobs within their quota's min, in each resource for which some quota names one.
func (l *ledger) withinMinIfProtected(r scheduler.Request) scheduler.Verdict {
	q := r.Job().Quota()
	if r.Job().Preemptible() || q.Name() == "" {
		return scheduler.Allow
	}
	for resource, value := range amounts(r) {
		used, leaving := q.NonPreemptible(resource)
		if r.Later() {
			used -= leaving
		}
		if limit := q.Min(resource); used+value > limit && l.minNamed(resource) {
			return over(overLimit(CodeNonPreemptible, q, "its non-preemptible jobs must fit in its min"), amount{resource, value}, used, limit)
		}
	}
	return scheduler.Allow
}
