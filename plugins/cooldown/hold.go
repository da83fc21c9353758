package cooldown

import (
	"fmt"
	"slices"

	"github.com/berth/berth/cache"
	"github.com/berth/berth/plugins/elasticquota"
	"github.com/berth/berth/scheduler"
)

// maxMoved is the largest minimum for which another plan is sought, for each node that a job wants of its first one.
const maxMoved = 16

// filter steers a job with a cooldown to room that the jobs which could evict it can do without.
func (p *Plugin) filter(s *scheduler.Session, c scheduler.Candidate) scheduler.Verdict {
	end := s.Now().Add(p.lengths.Task(c.Task))
	for _, st := range p.startsAgainst(s, c.Task.Job()) {
		if !end.After(st.at) || st.leaves(c.Task.Shape(), c.Node) {
			continue
		}
		place := func(t *scheduler.Trial) { t.Place(c.Task, c.Node) }
		if st.job.Missing() > maxMoved || !p.suppose(s, st, st.at, place).fits() {
			return st.refusal()
		}
	}
	return scheduler.Allow
}

// check has the last word, since a job can also delay another by using its quota.
func (p *Plugin) check(s *scheduler.Session, r scheduler.Request, placed []scheduler.Assignment) scheduler.Verdict {
	for _, st := range p.startsAgainst(s, r.Job()) {
		outlasts := func(a scheduler.Assignment) bool { return s.Now().Add(p.lengths.Task(a.Task)).After(st.at) }
		if slices.ContainsFunc(placed, outlasts) && !p.suppose(s, st, st.at, nil).fits() {
			return st.refusal()
		}
	}
	return scheduler.Allow
}

// behindGuarantees lets quotas that have yet to get their min go first. Room that falls
// idle would otherwise go to one job with a cooldown after another, none of which they could reclaim.
func behindGuarantees(s *scheduler.Session, r scheduler.Request) int {
	for resource := range r.Amounts() {
		if !resource.MinNamed() {
			continue
		}
		for q := range s.Cluster().Quotas() {
			if q == r.Job().Quota() || q.Used(resource) >= min(q.Min(resource), q.Demand(resource)) {
				continue
			}
			if !elasticquota.Owed(s, r.Job(), q) {
				return 1
			}
		}
	}
	return 0
}

// refusal makes no promise about events, since any change can alter where the waiting job would fit.
func (st *start) refusal() scheduler.Verdict {
	message := fmt.Sprintf("its cooldown would delay job %q, which waits for other cooldowns to end", st.job.Name())
	return scheduler.Refuse(CodeHeld).Because(message).Until(st.at).Incurable()
}

// couldEvict reports whether a waiting job could evict another, had that started and were it not for its cooldown.
func (p *Plugin) couldEvict(s *scheduler.Session, waiting, job cache.Job) bool {
	if waiting.Quota() == job.Quota() {
		return outranks(waiting, job) && !slices.Contains(p.except, scheduler.Preempt)
	}
	if slices.Contains(p.except, scheduler.Reclaim) || elasticquota.Owed(s, job, waiting.Quota()) {
		return false
	}
	return elasticquota.Borrows(s, job) || elasticquota.Owed(s, waiting, job.Quota())
}

func outranks(a, b cache.Job) bool {
	// The difference of two priorities may need all 64 bits.
	return a.Priority() > b.Priority() && uint64(a.Priority())-uint64(b.Priority()) > uint64(b.Points())
}
