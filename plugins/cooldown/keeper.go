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
	memo     memo
}

// A memo is what has been worked out about one committed state at one time.
type memo struct {
	revision uint64
	now      time.Time
	// found has the starts of the open jobs. It is nil if nothing has been worked out.
	found map[cache.Job]*start
	// nominated is nil until it is needed.
	nominated []cache.Job
	// open are the waiting jobs that have a start, once they have been walked, and walkers the jobs that asked for them.
	open    []cache.Job
	walkers map[cache.Job]bool
	// starts are of the jobs that could evict the one that was judged last, in their order.
	judged cache.Job
	starts []*start
}

func (k *keeper) forget() {
	if k.memo.found != nil {
		*k = keeper{}
	}
}

func (k *keeper) track(s *scheduler.Session, e scheduler.Event) {
	if k.memo.found == nil {
		return
	}
	if e.Kind() != scheduler.TaskPlaced || e.Cause() != "bound" {
		k.forget()
		return
	}
	if job, _ := e.Job(); k.memo.walkers[job] {
		k.narrowed, k.open = true, k.memo.open
	}
	clear(k.memo.found)
	k.memo = memo{revision: s.Revision(), now: k.memo.now, found: k.memo.found}
}

// startsAgainst returns the starts of the jobs that could evict a job, in their order.
func (p *Plugin) startsAgainst(s *scheduler.Session, job cache.Job) []*start {
	// A plugin that asks has no say in the what-ifs below, so their answers would depend on who asked first.
	if s.InWhatIf() {
		return nil
	}
	if m := &p.memo; m.found == nil || m.revision != s.Revision() || !m.now.Equal(s.Now()) {
		p.keeper = keeper{memo: memo{revision: s.Revision(), now: s.Now(), found: map[cache.Job]*start{}}}
	}
	if p.memo.judged != job {
		s.Committed(func() { p.memo.starts = p.judge(s, job) })
		p.memo.judged = job
	}
	return p.memo.starts
}

func (p *Plugin) judge(s *scheduler.Session, job cache.Job) (starts []*start) {
	// A job that is nominated has passed already, and may have evicted for its room.
	if job.Count(cache.Claimed) > 0 || unrivalled(s, job) {
		return nil
	}
	if p.memo.walkers == nil {
		p.walk(s)
	}
	p.memo.walkers[job] = true
	for _, waiting := range p.memo.open {
		if p.couldEvict(s, waiting, job) {
			starts = append(starts, p.memo.found[waiting])
		}
	}
	return starts
}

func (p *Plugin) walk(s *scheduler.Session) {
	candidates := s.WaitingClasses()
	if p.narrowed {
		candidates = slices.Values(p.open)
	}
	var open []cache.Job
	for waiting := range candidates {
		if waiting.Missing() == 0 {
			continue
		}
		if st := p.findStart(s, waiting); st != nil {
			p.memo.found[waiting] = st
			open = append(open, waiting)
		}
	}
	p.memo.open, p.memo.walkers = open, map[cache.Job]bool{}
}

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
