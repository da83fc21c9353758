package elasticquota

import (
	"time"

	"github.com/berth/berth/cache"
	"github.com/berth/berth/scheduler"
)

// patience is both how much work, in time of a whole node, makes a run a long one,
// and how long a job beyond its guarantee waits before it ends such a run.
const patience = 8 * time.Hour

var longRun = scheduler.Refuse(CodeLongRun).Because("it would lose a long run for a job that is beyond its quota's guarantee").
	WakeOn(scheduler.JobChanged, scheduler.TaskStaying).Key(entitledKey)

// sparesLongRuns keeps a job that only its entitlement lets reclaim from ending a long run, until it has
// waited for a while. Entitlements move with every arrival, and other room usually comes much sooner.
// It never holds back a job that is owed (G11), or one whose quota has no guarantee to fall back on.
func (p *Plugin) sparesLongRuns(s *scheduler.Session, v scheduler.Victim) scheduler.Verdict {
	if v.Action != scheduler.Reclaim || !isLongRun(v.Task, s.Now()) {
		return scheduler.Allow
	}
	end := v.For.WaitingSince().Add(patience)
	if !end.After(s.Now()) || !p.ledger(s).beyondGuarantee(v.For) {
		return scheduler.Allow
	}
	p.surplus.await(s, p.ledger(s), v.For.Quota())
	return longRun.Until(end)
}

func isLongRun(t cache.Task, now time.Time) bool {
	j := t.Job()
	tasks := j.Count(cache.Running) + j.Count(cache.Leaving)
	if tasks+j.Count(cache.Finished) > j.Minimum() {
		tasks = 1
	}
	hours := now.Sub(t.BoundAt()).Hours() * float64(tasks)
	if hours < patience.Hours() || t.BoundAt().IsZero() {
		return false
	}
	node, _ := t.Node()
	for plain := range t.Shape().Requests() {
		r := plain.Exact()
		if hours*float64(t.Shape().Request(r)) >= patience.Hours()*float64(max(node.Allocatable(r), t.Shape().Request(r))) {
			return true
		}
	}
	return false
}

// beyondGuarantee reports whether a job's side has a guarantee in something that it needs, and it is not owed.
// What the trial has placed of the job is in its quota's use, and no longer among its needs.
func (l *ledger) beyondGuarantee(j cache.Job) bool {
	if j.Count(cache.Pending)+j.Count(cache.Claimed) != j.Missing() {
		// It has a choice of tasks, and may be owed with another.
		return false
	}
	amounts := l.needsOf(j)
	promised := false
	for r := range amounts {
		_, named := l.guarantee(top(j.Quota()), r)
		promised = promised || named
	}
	return promised && !l.owed(j.Quota(), cache.Quota{}, amounts)
}
