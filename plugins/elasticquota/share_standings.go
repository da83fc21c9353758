package elasticquota

import (
	"iter"

	"github.com/berth/berth/cache"
	"github.com/berth/berth/scheduler"
)

// Owed tells another plugin whether a job's next start is owed against a quota: whether some quota on its
// side has a guarantee in a resource that it requests, and stays within all such guarantees. It counts
// on no victim of the job's own. No job is owed against its own quota, or in a scheduler without this plugin.
func Owed(s *scheduler.Session, job cache.Job, against cache.Quota) bool {
	p, ok := scheduler.PluginOf[*Plugin](s)
	if !ok || job.Quota() == against {
		return false
	}
	books := p.ledger(s)
	return books.owed(job.Quota(), against, books.needsOf(job))
}

// Guaranteed is [Owed] against every other quota, by the guarantee of the job's own.
func Guaranteed(s *scheduler.Session, job cache.Job) bool {
	p, ok := scheduler.PluginOf[*Plugin](s)
	if !ok {
		return false
	}
	books := p.ledger(s)
	return books.guarantees(job.Quota(), books.needsOf(job))
}

// Borrows tells another plugin whether a job's next start would take its
// quota above its entitlement. It is false in a scheduler without this plugin.
func Borrows(s *scheduler.Session, job cache.Job) bool {
	p, ok := scheduler.PluginOf[*Plugin](s)
	if !ok {
		return false
	}
	books, q := p.ledger(s), job.Quota()
	for r, amount := range books.needsOf(job) {
		if !books.entitledTo(q, r, committed(q, r)+amount) {
			return true
		}
	}
	return false
}

// needsOf yields the exact total of each resource that a job's next start takes. It is good until the next call.
func (l *ledger) needsOf(job cache.Job) iter.Seq2[cache.Resource, int64] {
	l.needs = sum(l.needs[:0], job.Needed())
	return l.eachNeed
}

func (l *ledger) eachNeed(yield func(cache.Resource, int64) bool) {
	for _, a := range l.needs {
		if !yield(a.resource, a.value) {
			return
		}
	}
}
