package elasticquota

import (
	"github.com/berth/berth/cache"
	"github.com/berth/berth/scheduler"
)

// observe keeps the waits in step with a change.
func (p *Plugin) observe(s *scheduler.Session, e scheduler.Event) {
	if e.Kind() == scheduler.QuotaChanged {
		p.surplus.wake(s, growth{owed: true, entitled: true})
		// Any quota's min decides in which resources that limit holds.
		s.Wake(CodeNonPreemptible)
	}
	// Books of an older tree will do, since the next recheck then wakes those jobs in any case.
	if e.Kind() == scheduler.TaskPlaced && p.books != nil && len(p.books.root.reserving) > 0 && onClosedNode(e) {
		// It may use a min that was kept free, and takes none of the room that counts.
		s.Wake(CodeUnlent)
	}
	p.shares.observe(s, e)
}

func onClosedNode(e scheduler.Event) bool {
	n, ok := e.Node()
	if !ok {
		return false
	}
	spec := n.Spec()
	return spec.Cordoned || spec.Drain != nil
}

// recheck wakes the jobs whose refusals rest on entitlements, which nearly every event moves.
func (p *Plugin) recheck(s *scheduler.Session) {
	books := p.ledger(s)
	if p.checkedTree != books.tree {
		// Mins that are cut round to whole units or to thousandths, as tasks with shares come and go.
		p.checkedTree = books.tree
		s.Wake(CodeUnlent)
	}
	p.shares.recheck(s, books)
	p.surplus.recheck(s, books)
}

func hint(s *scheduler.Session, _ cache.Job, refusal scheduler.Reason, e scheduler.Event) (bool, error) {
	resource, _ := s.Cluster().Resource(refusal.Resource)
	switch refusal.Code {
	case CodeMax, CodeNonPreemptible:
		return movesUsage(e, resource), nil
	case CodeUnlent:
		// A bind or a claim takes as much from the room as it can from what is kept free.
		planned := e.Kind() == scheduler.ClaimMade || e.Kind() == scheduler.TaskPlaced && e.Cause() == "bound"
		return !planned && movesUsage(e, resource), nil
	}
	return true, nil
}

// threatensClaims reports whether a change could make admission refuse a claim. What Berth
// binds or claims was admitted with every claim counted, and what leaves only makes room.
func (p *Plugin) threatensClaims(s *scheduler.Session, e scheduler.Event) bool {
	if len(p.ledger(s).root.reserving) > 0 {
		return true
	}
	switch e.Kind() {
	case scheduler.TaskGone, scheduler.TaskLeaving, scheduler.ClaimDropped, scheduler.JobRemoved, scheduler.NodeSet, scheduler.NodeRemoved:
		return false
	case scheduler.TaskPlaced:
		return e.Cause() != "bound"
	case scheduler.ClaimMade:
		return e.Cause() == "bind-failed" || e.Cause() == "restored" || e.Cause() == string(scheduler.Restart)
	case scheduler.JobAdded:
		// After a restart, a job brings its tasks along.
		return movesUsage(e, cache.Resource{})
	}
	return true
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
