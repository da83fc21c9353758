package evict

import (
	"slices"
	"time"

	"github.com/berth/berth/internal/store"
)

// requeue takes whole jobs of lower priority that a plugin has nominated, the longest overdue first.
type requeue struct {
	job *store.Job
	// due has the nominees, with when each should have ended.
	due map[*store.Job]time.Time
	// slicing lets it take jobs of the same priority too.
	slicing bool
}

func (*requeue) action() string          { return Requeue }
func (*requeue) needsOffer() bool        { return false }
func (*requeue) moves() bool             { return false }
func (*requeue) shared() (rule, ruleKey) { return nil, ruleKey{} }

func (r *requeue) importance(j *store.Job) int64 { return r.due[j].UnixMicro() }

func (r *requeue) terms(j *store.Job) terms {
	if _, nominated := r.due[j]; !nominated || j == r.job {
		return 0
	}
	switch {
	case r.slicing && j.Priority == r.job.Priority:
		return whole | inTurn
	case j.Rank < r.job.Priority:
		return whole
	}
	return 0
}

func (r *requeue) stock(to *stock, _ *store.Store, quotas []*store.Quota) {
	for j := range r.due {
		if r.terms(j) != 0 && (quotas == nil || slices.Contains(quotas, j.Quota)) {
			to.addJob(j)
		}
	}
}
