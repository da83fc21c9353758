package elasticquota

import (
	"iter"
	"slices"

	"github.com/berth/berth/cache"
	"github.com/berth/berth/scheduler"
)

// Owed tells another plugin whether a job's next start is owed against a quota: whether some quota on its
// side has a guarantee in a resource that it requests, and stays within all such guarantees. It counts
// on no victim of the job's own. No job is owed against its own quota, or in a scheduler without this plugin.
func Owed(s *scheduler.Session, job cache.Job, against cache.Quota) bool {
	p, ok := scheduler.PluginOf[*Plugin](s)
	return ok && job.Quota() != against && p.ledger(s).owed(job.Quota(), against, needed(job))
}

// Guaranteed is [Owed] against every other quota, by the guarantee of the job's own.
func Guaranteed(s *scheduler.Session, job cache.Job) bool {
	p, ok := scheduler.PluginOf[*Plugin](s)
	return ok && p.ledger(s).guarantees(job.Quota(), needed(job))
}

// Borrows tells another plugin whether a job's next start would take its
// quota above its entitlement. It is false in a scheduler without this plugin.
func Borrows(s *scheduler.Session, job cache.Job) bool {
	p, ok := scheduler.PluginOf[*Plugin](s)
	if !ok {
		return false
	}
	books, q := p.ledger(s), job.Quota()
	for r, amount := range needed(job) {
		if !books.entitledTo(q, r, committed(q, r)+amount) {
			return true
		}
	}
	return false
}

// needed yields the exact total of each resource that a job's next start takes.
func needed(job cache.Job) iter.Seq2[cache.Resource, int64] {
	return func(yield func(cache.Resource, int64) bool) {
		tasks := job.Needed()
		seen := make([]cache.Resource, 0, 8)
		for i, task := range tasks {
			for r := range task.Shape().Requests() {
				if slices.Contains(seen, r) {
					continue
				}
				seen = append(seen, r)
				var total int64
				for _, later := range tasks[i:] {
					total += later.Shape().Request(r.Exact())
				}
				if !yield(r.Exact(), total) {
					return
				}
			}
		}
	}
}
