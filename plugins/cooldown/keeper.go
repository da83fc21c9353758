package cooldown

import (
	"slices"
	"time"

	"github.com/berth/berth/cache"
	"github.com/berth/berth/plugins/elasticquota"
	"github.com/berth/berth/scheduler"
)

// A keeper finds the starts that a job with a cooldown must not delay. It works only when such a job has room.
//
// Of waiting jobs that are alike, only the first counts. One that waits for no cooldown when such
// a job is bound is not asked about again in that run of binds, so a burst costs one what-if for each.
// That depends on the binds alone, and so is the same with and without shortcuts.
type keeper struct {
	// narrowed says that, for the rest of the run, only the jobs in open count.
	narrowed bool
	open     []cache.Job
	// memo is nil until something has been worked out.
	memo *memo
}

// A memo is what has been worked out about one committed state at one time.
type memo struct {
	revision uint64
	now      time.Time
	// waiting has the starts of the jobs that wait for a cooldown, once they have
	// been walked, and walkers the jobs that asked for them.
	waiting []*start
	walkers map[cache.Job]bool
	// nominated is nil until it is needed.
	nominated []cache.Job
	// starts are of the jobs that could evict the one that was judged last, in their order.
	judged cache.Job
	starts []*start
}

func (p *Plugin) track(_ *scheduler.Session, e scheduler.Event) {
	if !p.used {
		return
	}
	job, ofJob := e.Job()
	if ofJob && job.Count(cache.Running) > 0 {
		p.horizon.length = max(p.horizon.length, p.longest(job))
	}
	if t, ok := e.Task(); ok && t.BoundAt().After(p.horizon.lastBind) {
		p.horizon.lastBind = t.BoundAt()
	}
	if e.Kind() != scheduler.TaskPlaced || e.Cause() != "bound" {
		p.keeper = keeper{}
		return
	}
	if m := p.memo; m != nil && m.walkers[job] {
		p.narrowed, p.open = true, nil
		for _, st := range m.waiting {
			p.open = append(p.open, st.job)
		}
	}
	p.memo = nil
}

// startsAgainst returns the starts of the jobs that could evict a job, in their order.
func (p *Plugin) startsAgainst(s *scheduler.Session, job cache.Job) []*start {
	// A plugin that asks has no say in the what-ifs below, so their answers would depend on who asked first.
	if s.InWhatIf() {
		return nil
	}
	if m := p.memo; m == nil || m.revision != s.Revision() || !m.now.Equal(s.Now()) {
		p.memo = &memo{revision: s.Revision(), now: s.Now()}
	}
	if p.memo.judged != job {
		s.Committed(func() { p.memo.starts = p.judge(s, job) })
		p.memo.judged = job
	}
	return p.memo.starts
}

func (p *Plugin) judge(s *scheduler.Session, job cache.Job) (starts []*start) {
	// A job that is nominated has passed already, and may have evicted for its room.
	if job.Count(cache.Claimed) > 0 || p.narrowed && len(p.open) == 0 || unrivalled(s, job) {
		return nil
	}
	if p.memo.walkers == nil {
		p.memo.waiting, p.memo.walkers = p.walk(s), map[cache.Job]bool{}
	}
	p.memo.walkers[job] = true
	for _, st := range p.memo.waiting {
		if p.couldEvict(s, st.job, job) && p.settle(s, st) {
			starts = append(starts, st)
		}
	}
	return starts
}

// walk returns a start, which is not yet settled, for each job that would fit by evicting a task in its cooldown.
func (p *Plugin) walk(s *scheduler.Session) (starts []*start) {
	horizon := p.horizon.at(s.Now())
	// Between cycles, a task that the host has just reported has yet to get its time.
	if !s.DryRun() {
		p.horizon = horizon
	}
	if horizon.passed(s.Now()) {
		return nil
	}
	candidates := s.WaitingClasses()
	if p.narrowed {
		candidates = slices.Values(p.open)
	}
	for job := range candidates {
		if job.Missing() == 0 {
			continue
		}
		if st := p.findStart(s, job); st != nil {
			starts = append(starts, st)
		}
	}
	return starts
}

// A horizon is a time by which every running task's cooldown has ended.
type horizon struct {
	end time.Time
	// length is the longest cooldown of the tasks that have changed since end was worked out.
	length time.Duration
	// lastBind is the latest time at which any task began. It is in the future if the clock has stepped back.
	lastBind time.Time
}

// at returns the horizon with the tasks that have changed taken to begin now.
func (h horizon) at(now time.Time) horizon {
	if h.lastBind.After(now) {
		now = h.lastBind
	}
	if end := now.Add(h.length); h.length > 0 && end.After(h.end) {
		h.end = end
	}
	h.length = 0
	return h
}

func (h horizon) passed(now time.Time) bool { return h.end.IsZero() || !now.Before(h.end) }

// unrivalled reports whether no waiting job has a higher priority, and no other quota could reclaim from the job.
func unrivalled(s *scheduler.Session, job cache.Job) bool {
	for first := range s.Waiting() {
		if first.Points() > 0 || first.Priority() > job.Priority() {
			return false
		}
		break
	}
	for q := range s.Cluster().Quotas() {
		if q != job.Quota() {
			return elasticquota.Guaranteed(s, job)
		}
	}
	return true
}

// claimsBelow returns the claims that a job outranks.
func (k *keeper) claimsBelow(s *scheduler.Session, job cache.Job) (claims []cache.Task) {
	if k.memo.nominated == nil {
		k.memo.nominated = nominated(s)
	}
	for _, rival := range k.memo.nominated {
		if outranks(job, rival) {
			claims = slices.AppendSeq(claims, rival.Tasks())
		}
	}
	return claims
}

func nominated(s *scheduler.Session) []cache.Job {
	jobs, claimed := []cache.Job{}, false
	for r := range s.Cluster().Resources() {
		claimed = claimed || s.Cluster().Claimed(r) > 0
	}
	if !claimed {
		return jobs
	}
	for job := range s.Waiting() {
		if job.Count(cache.Claimed) > 0 {
			jobs = append(jobs, job)
		}
	}
	return jobs
}
