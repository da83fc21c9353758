package evict

import (
	"slices"

	"github.com/berth/berth/internal/store"
)

// preempt takes tasks of the job's own quota that have a lower priority.
type preempt struct{ job *store.Job }

func (preempt) action() string   { return Preempt }
func (preempt) needsOffer() bool { return false }

func (preempt) importance(j *store.Job) int64 { return int64(j.Priority) }

func (r preempt) terms(j *store.Job) terms {
	if j.Quota == r.job.Quota && j.Priority < r.job.Priority {
		return singly | whole
	}
	return 0
}

func (r preempt) stock(to *stock, _ *store.Store, quotas []*store.Quota) {
	if quotas != nil && !slices.Contains(quotas, r.job.Quota) {
		return
	}
	for _, tier := range r.job.Quota.Victims {
		if tier.Priority >= r.job.Priority {
			break
		}
		to.addTier(tier)
	}
}

func (r preempt) shared() (rule, ruleKey) {
	return r, ruleKey{action: Preempt, quota: r.job.Quota, priority: r.job.Priority}
}
