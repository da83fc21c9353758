package report

import (
	"time"

	"github.com/berth/berth/cache"
	"github.com/berth/berth/examples/replay/internal/summary"
	"github.com/berth/berth/plugins/elasticquota"
	"github.com/berth/berth/scheduler"
	"github.com/berth/berth/scheduler/sim"
)

const (
	// maxShares bounds the pairs of quota and resource that are followed.
	maxShares = 5000
	// sharesPerBucket is about how many shares are read within one bucket, so that
	// a run with many quotas does not pay for all of them at every instant.
	sharesPerBucket = 1000
)

// A Recorder keeps what the page shows of one run.
type Recorder struct {
	resources    map[string]*series
	resourceTime timeline

	shares      map[shareKey]*share
	shareTime   timeline
	sharesStale bool
	// sharesRead is how many shares the last reading went through.
	sharesRead int

	// reasons has a reason for each job that waited. Equal texts share memory.
	reasons map[int]reason
	texts   map[string]string
	waiting map[string]sim.Waiting
	result  *sim.Result
	summary *summary.Summary
}

type reason struct{ code, text string }

type shareKey struct{ quota, resource string }

type share struct {
	used, entitled, guaranteed *series
	// largestPart is the most of the cluster's total that was ever used.
	largestPart float64
}

// NewRecorder returns a recorder for one run.
func NewRecorder() *Recorder {
	return &Recorder{
		resources: map[string]*series{}, resourceTime: newTimeline(), shares: map[shareKey]*share{}, shareTime: newTimeline(),
		reasons: map[int]reason{}, texts: map[string]string{}, waiting: map[string]sim.Waiting{},
	}
}

// Instant is for [sim.OnInstant]. It asks why a job waits only once, when it begins to.
func (r *Recorder) Instant(now sim.Instant) {
	if !now.Quiet() {
		r.resourceTime.advance(now.Time())
		r.shareTime.advance(now.Time())
		r.sharesStale = true
		now.View(r.readResources)
	}
	if r.sharesStale && r.sharesDue(now.Time(), now.Next()) {
		r.sharesStale = false
		now.View(r.readShares)
	}
	for job := range now.Touched() {
		if _, known := r.reasons[job]; known {
			continue
		}
		// A job whose tasks are leaving is touched again when they have left.
		if why, waits := now.Waits(job); waits && why.Code != scheduler.CodeLeaving {
			if r.texts[why.Reason] == "" {
				r.texts[why.Reason] = why.Reason
			}
			r.reasons[job] = reason{why.Code, r.texts[why.Reason]}
		}
	}
}

// sharesDue reports whether the state from now until next covers a sampling time.
// Those are evenly spaced, and each bucket has at least one.
func (r *Recorder) sharesDue(now, next time.Duration) bool {
	interval := r.shareTime.width / time.Duration(max(sharesPerBucket/max(r.sharesRead, 1), 1))
	return next == sim.Never || now == 0 || next/interval > now/interval
}

func (r *Recorder) readResources(c cache.Cluster) {
	for _, s := range r.resourceTime.all {
		s.now = 0
	}
	for resource := range c.Resources() {
		if used, total := c.Used(resource), c.Total(resource); used > 0 && total > 0 {
			if r.resources[resource.Name()] == nil {
				r.resources[resource.Name()] = r.resourceTime.newSeries()
			}
			r.resources[resource.Name()].now = float64(used) / float64(total)
		}
	}
}

func (r *Recorder) readShares(c cache.Cluster) {
	for _, s := range r.shareTime.all {
		s.now = 0
	}
	r.sharesRead = 0
	for _, each := range elasticquota.Shares(c) {
		quota, _ := c.Quota(each.Quota)
		for resource := range c.Resources() {
			r.sharesRead++
			key := shareKey{each.Quota, resource.Name()}
			used, entitled := float64(each.Used[key.resource]), float64(each.Entitlement[key.resource])
			s, guaranteed := r.shares[key], float64(quota.Min(resource))
			if s == nil {
				if used+entitled+guaranteed == 0 || len(r.shares) == maxShares {
					continue
				}
				s = &share{used: r.shareTime.newSeries(), entitled: r.shareTime.newSeries(), guaranteed: r.shareTime.newSeries()}
				r.shares[key] = s
			}
			s.used.now, s.entitled.now, s.guaranteed.now = used, entitled, guaranteed
			s.largestPart = max(s.largestPart, used/float64(max(c.Total(resource), 1)))
		}
	}
}

// End gives the recorder what came of its run.
func (r *Recorder) End(result *sim.Result, s *summary.Summary) {
	r.result, r.summary = result, s
	for _, w := range result.Waiting {
		r.waiting[w.Job] = w
	}
}

// standing says where job number i stands at the end, and why it waited.
func (r *Recorder) standing(job *sim.Job, i int) (state string, why reason) {
	if w, waits := r.waiting[job.Name]; waits {
		return "waiting", reason{w.Code, w.Reason}
	}
	switch outcome := r.result.Jobs[i]; {
	case outcome.Finished != sim.Never:
		state = "finished"
	case outcome.Removed:
		state = "removed"
	case job.At > r.result.End:
		state = "not submitted"
	default:
		state = "running"
	}
	return state, r.reasons[i]
}
