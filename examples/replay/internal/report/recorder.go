package report

import (
	"time"

	"github.com/berth/berth/cache"
	"github.com/berth/berth/examples/replay/internal/story"
	"github.com/berth/berth/examples/replay/internal/summary"
	"github.com/berth/berth/plugins/elasticquota"
	"github.com/berth/berth/scheduler/sim"
)

const (
	// maxShares bounds the pairs of quota and resource that are followed.
	maxShares = 2000
	// sharesPerStep is about how many shares are read within one step of a long run,
	// so that one with many quotas does not pay for all of them at every instant.
	sharesPerStep = 1000
)

// A Recorder keeps what the page shows of one run.
type Recorder struct {
	journal *story.Journal
	summary *summary.Summary

	time      timeline
	waiting   *series
	resources map[string]*use
	shares    map[shareKey]*share

	sharesStale bool
	// sharesRead is how many shares the last reading went through.
	sharesRead int
}

type use struct{ used, total *series }

type shareKey struct{ quota, resource string }

type share struct {
	used, entitled, guaranteed, borrowed *series
	// borrowing is 1 while the quota uses more than its guarantee.
	borrowing *series
	// mostUsed and mostBorrowed are peaks, which a mean over a step would hide.
	mostUsed, mostBorrowed float64
}

// NewRecorder returns a recorder for one run of w.
func NewRecorder(w *sim.Workload) *Recorder {
	jobs := make([]int, len(w.Jobs))
	for i := range jobs {
		jobs[i] = i
	}
	r := &Recorder{journal: story.New(w, jobs), resources: map[string]*use{}, shares: map[shareKey]*share{}}
	r.waiting = r.time.newSeries()
	return r
}

// Options returns what a run needs in order to be recorded.
func (r *Recorder) Options() []sim.Option {
	return append(r.journal.Options(), sim.OnInstant(r.instant))
}

// End gives the recorder what came of its run.
func (r *Recorder) End(s *summary.Summary) {
	r.summary = s
	r.journal.End(s.Result, s.Backlog.Reasons())
	r.time.advance(s.Result.End)
}

func (r *Recorder) instant(now sim.Instant) {
	if !now.Quiet() {
		r.time.advance(now.Time())
		r.waiting.now = float64(r.journal.Waiting())
		r.sharesStale = true
		now.View(r.readResources)
	}
	if r.sharesStale && r.sharesDue(now.Time(), now.Next()) {
		r.sharesStale = false
		now.View(r.readShares)
	}
}

// sharesDue reports whether the state from now until next covers a sampling time.
// Those are evenly spaced, and each step has at least one.
func (r *Recorder) sharesDue(now, next time.Duration) bool {
	interval := r.time.width / time.Duration(max(sharesPerStep/max(r.sharesRead, 1), 1))
	return interval == 0 || next == sim.Never || next/interval > now/interval
}

func (r *Recorder) readResources(c cache.Cluster) {
	for _, u := range r.resources {
		u.used.now, u.total.now = 0, 0
	}
	for resource := range c.Resources() {
		name := resource.Name()
		if c.Total(resource) == 0 {
			continue
		}
		if r.resources[name] == nil {
			r.resources[name] = &use{r.time.newSeries(), r.time.newSeries()}
		}
		r.resources[name].used.now = exactly(c.Used, resource)
		r.resources[name].total.now = exactly(c.Capacity, resource)
	}
}

// exactly reads an amount with each share of a device as its fraction.
func exactly(amount func(cache.Resource) int64, r cache.Resource) float64 {
	exact := r.Exact()
	return float64(amount(exact)) / float64(exact.Unit())
}

func (r *Recorder) readShares(c cache.Cluster) {
	for _, s := range r.shares {
		s.set(0, 0, 0)
	}
	r.sharesRead = 0
	for _, each := range elasticquota.Shares(c) {
		for resource := range c.Resources() {
			r.sharesRead++
			key := shareKey{each.Quota, resource.Name()}
			used, entitled, guaranteed := exactAmounts(&each, resource)
			if r.shares[key] == nil && used+entitled+guaranteed > 0 && len(r.shares) < maxShares {
				r.shares[key] = newShare(&r.time)
			}
			if s := r.shares[key]; s != nil {
				s.set(used, entitled, guaranteed)
			}
		}
	}
}

// exactAmounts returns a quota's use, entitlement and guarantee, with each share of a device as its fraction.
func exactAmounts(s *elasticquota.Share, r cache.Resource) (used, entitled, guaranteed float64) {
	a, name, unit := s.Amounts, r.Name(), float64(r.Exact().Unit())
	if unit > 1 {
		a = s.Thousandths
	}
	return float64(a.Used[name]) / unit, float64(a.Entitlement[name]) / unit, float64(a.Guarantee[name]) / unit
}

func newShare(t *timeline) *share {
	return &share{used: t.newSeries(), entitled: t.newSeries(), guaranteed: t.newSeries(), borrowed: t.newSeries(), borrowing: t.newSeries()}
}

func (s *share) set(used, entitled, guaranteed float64) {
	s.used.now, s.entitled.now, s.guaranteed.now = used, entitled, guaranteed
	s.borrowed.now, s.borrowing.now = max(used-guaranteed, 0), 0
	if used > guaranteed {
		s.borrowing.now = 1
	}
	s.mostUsed, s.mostBorrowed = max(s.mostUsed, used), max(s.mostBorrowed, s.borrowed.now)
}
