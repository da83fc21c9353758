package elasticquota

import (
	"github.com/berth/berth/cache"
	"github.com/berth/berth/scheduler"
)

// maxHintWork bounds the siblings that hints divide between two attempts. Past
// it they wake the job, so that a flood of submissions costs one division and not one each.
const maxHintWork = 20_000

// entitlementEvents returns the kinds of event that can change an entitlement, and some more.
func entitlementEvents(more ...scheduler.EventKind) []scheduler.EventKind {
	return append(more, scheduler.NodeSet, scheduler.NodeRemoved, scheduler.QuotaChanged,
		scheduler.JobAdded, scheduler.JobChanged, scheduler.JobRemoved, scheduler.TaskGone)
}

// observe keeps the ledger in step, and wakes the jobs that wait for a surplus when one grows.
func (p *Plugin) observe(s *scheduler.Session, e scheduler.Event) {
	q, ok := e.Quota()
	switch kind := e.Kind(); {
	case kind == scheduler.QuotaChanged:
		p.books = nil
	case !ok:
	case kind == scheduler.TaskPlaced && e.Cause() == "bound" || kind == scheduler.ClaimMade:
		if (p.surplusAwaited || p.books != nil && p.books.borrowersSought) && p.inSurplus(s, q, e) {
			p.books.noteBorrowing()
			p.surplusAwaited = false
			s.Wake(CodeNoSurplus)
		}
	default:
		if p.books != nil {
			p.books.noteBorrowing()
		}
		if kind == scheduler.TaskPlaced {
			s.Wake(CodeNoSurplus)
		}
	}
}

// inSurplus reports whether a quota is above its entitlement in a resource of the event's task.
func (p *Plugin) inSurplus(s *scheduler.Session, q cache.Quota, e scheduler.Event) bool {
	shape, _ := e.Shape()
	for resource := range shape.Requests() {
		if !p.ledger(s).entitledTo(q, resource, committed(q, resource)) || !q.Leaf() {
			return true
		}
	}
	return false
}

func (p *Plugin) hint(s *scheduler.Session, j cache.Job, refusal scheduler.Reason, e scheduler.Event) (bool, error) {
	resource, _ := s.Cluster().Resource(refusal.Resource)
	switch refusal.Code {
	case CodeMax, CodeNonPreemptible:
		return movesUsage(e, resource), nil
	case CodeUnlent:
		// A bind or a claim takes as much from the room as it can from what is kept free.
		planned := e.Kind() == scheduler.ClaimMade || e.Kind() == scheduler.TaskPlaced && e.Cause() == "bound"
		return !planned && movesUsage(e, resource), nil
	case CodeBorrow:
		if q, _ := e.Quota(); q == j.Quota() && movesUsage(e, resource) || p.hintWork > maxHintWork {
			return true, nil
		}
		books := p.ledger(s)
		before := books.work
		grown := books.entitledTo(j.Quota(), resource, refusal.Limit+1)
		p.hintWork += books.work - before
		return grown, nil
	}
	return true, nil
}

// movesUsage reports whether an event can change what is used of a resource, or a limit on it.
func movesUsage(e scheduler.Event, r cache.Resource) bool {
	if shape, ok := e.Shape(); ok {
		return shape.Request(r) > 0
	}
	if j, ok := e.Job(); ok {
		// A job takes its tasks along when it changes quota.
		return j.Count(cache.Running)+j.Count(cache.Leaving)+j.Count(cache.Stuck)+j.Count(cache.Claimed) > 0
	}
	return e.Kind() != scheduler.Notified
}
