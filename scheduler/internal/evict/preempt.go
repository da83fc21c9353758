package evict

import (
	"slices"

	"github.com/berth/berth/internal/store"
)

// preempt takes tasks of the job's own quota that have a lower priority, and extras that have the same.
type preempt struct{ job *store.Job }

func (preempt) action() string   { return Preempt }
func (preempt) needsOffer() bool { return false }
func (preempt) moves() bool      { return false }

func (preempt) importance(j *store.Job) int64 { return int64(j.Rank) }

func (r preempt) terms(j *store.Job) terms {
	switch {
	case j.Quota != r.job.Quota:
		return 0
	case j.Rank < r.job.Priority:
		return singly | whole
	case j.HasExtras && j.Priority <= r.job.Priority:
		return singly
	}
	return 0
}

func (r preempt) stock(to *stock, _ *store.Store, quotas []*store.Quota) {
	q := r.job.Quota
	if quotas != nil && !slices.Contains(quotas, q) {
		return
	}
	to.addTiersBelow(q, r.job.Priority, false)
	for _, j := range q.Stretched {
		if r.terms(j) == singly && j != r.job {
			to.addJob(j)
		}
	}
}

func (r preempt) shared() (rule, ruleKey) {
	return r, ruleKey{action: Preempt, quota: r.job.Quota, priority: r.job.Priority}
}
