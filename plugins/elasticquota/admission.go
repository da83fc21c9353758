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
	p.hintWork = 0
	for q, ok := r.Job().Quota(), true; ok; q, ok = q.Parent() {
		if v := withinMax(q, r); !v.Allowed() {
			return v
		}
	}
	if v := withinMinIfProtected(r); !v.Allowed() {
		return v
	}
	books := p.ledger(s)
	if v := books.sparesUnlent(r); !v.Allowed() || !r.Displaces() {
		return v
	}
	// Nobody displaces others in order to borrow.
	q := r.Job().Quota()
	for resource, amount := range r.Amounts() {
		if amount > r.Freed(resource) && !books.entitledTo(q, resource, committed(q, resource)+amount) {
			return books.borrows(q, resource, amount)
		}
	}
	return scheduler.Allow
}

// overLimit is a refusal that only less usage inside a quota, or a change of it, can end.
func overLimit(code string, q cache.Quota, message string) scheduler.Verdict {
	return scheduler.Refuse(code).Because(message).InQuota(q).ForClass().
		WakeOn(scheduler.TaskGone, scheduler.TaskLeaving, scheduler.ClaimDropped, scheduler.JobChanged, scheduler.QuotaChanged)
}

func withinMax(q cache.Quota, r scheduler.Request) scheduler.Verdict {
	for resource, amount := range r.Amounts() {
		limit, capped := q.Max(resource)
		if !capped {
			continue
		}
		used := committed(q, resource)
		if !r.Later() {
			used = max(used, q.Used(resource))
		}
		if used+amount > limit {
			return overLimit(CodeMax, q, "it would go over its max").Over(resource.Name(), amount, used, limit)
		}
	}
	return scheduler.Allow
}

func withinMinIfProtected(r scheduler.Request) scheduler.Verdict {
	q := r.Job().Quota()
	if r.Job().Preemptible() || q.Name() == "" {
		return scheduler.Allow
	}
	for resource, amount := range r.Amounts() {
		used, leaving := q.NonPreemptible(resource)
		if r.Later() {
			used -= leaving
		}
		if limit := q.Min(resource); used+amount > limit {
			return overLimit(CodeNonPreemptible, q, "its non-preemptible jobs must fit in its min").Over(resource.Name(), amount, used, limit)
		}
	}
	return scheduler.Allow
}

func (l *ledger) borrows(q cache.Quota, r cache.Resource, amount int64) scheduler.Verdict {
	message := "it would borrow above its entitlement"
	if q.Name() == "" {
		message = "the default quota would borrow above its entitlement"
	}
	return scheduler.Refuse(CodeBorrow).Because(message).AboutQuota(q).ForClass().
		Over(r.Name(), amount, committed(q, r), l.entitlement(q, r))
}
