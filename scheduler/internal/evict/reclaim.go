package evict

import "github.com/berth/berth/internal/store"

// reclaim takes tasks of other quotas, of any priority. Which of them may go is for a plugin's pools to say.
type reclaim struct {
	// job is nil in the rule that all quotas share.
	job *store.Job
}

func (reclaim) action() string   { return Reclaim }
func (reclaim) needsOffer() bool { return true }
func (reclaim) moves() bool      { return false }

func (reclaim) importance(j *store.Job) int64 { return int64(j.Rank) }

func (r reclaim) terms(j *store.Job) terms {
	if r.job != nil && j.Quota == r.job.Quota {
		return 0
	}
	return singly | whole
}

func (r reclaim) stock(to *stock, s *store.Store, quotas []*store.Quota) {
	if quotas == nil {
		quotas = s.Quotas()
	}
	for _, q := range quotas {
		if to.full() {
			return
		}
		if q == r.job.Quota {
			continue
		}
		for _, tier := range q.Victims {
			to.addTier(tier)
		}
	}
}

func (reclaim) shared() (rule, ruleKey) { return reclaim{}, ruleKey{action: Reclaim} }
