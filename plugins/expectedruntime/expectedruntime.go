// Package expectedruntime nominates jobs that have run for longer than they said
// they would. The [scheduler.Requeue] action evicts a nominee only if a waiting job
// then fits.
//
// A job opts in with the annotation [RuntimeKey]. Each time that such a job is
// passed over, requeue_nomination_skipped_total counts one of these reasons:
//
//	not_running         none of its tasks runs
//	not_preemptible     it may never be evicted
//	invalid_duration    its expected runtime or its delay is bad
//	missing_start       it runs, and its start is not known
//	clock_skew          its start lies in the future
//	invalid_not_before  it is overdue, and its NotBeforeKey is bad
//	cooldown            it is overdue, and the delay of its last requeue is not over
package expectedruntime

import (
	"strings"
	"time"

	"github.com/berth/berth"
	"github.com/berth/berth/cache"
	"github.com/berth/berth/scheduler"
)

// Name is the plugin's name.
const Name = "expectedruntime"

// The annotations of a job. One with a bad value is not nominated.
const (
	// RuntimeKey is how long the job expects to run: a duration above zero.
	RuntimeKey = "kai.scheduler/expected-runtime"
	// DelayKey is how long after a requeue the job is safe from the next. The default is zero.
	DelayKey = "kai.scheduler/requeue-delay"
	// NotBeforeKey is an RFC 3339 time before which the job is not nominated. The
	// later of this and [cache.Job.RequeueNotBefore] counts.
	NotBeforeKey = "kai.scheduler/requeue-not-before"
)

// Plugin is the nomination hook.
type Plugin struct{}

// New returns the plugin.
func New() *Plugin { return &Plugin{} }

// Name returns [Name].
func (*Plugin) Name() string { return Name }

// Register adds the hook.
func (*Plugin) Register(r *scheduler.Registry) error {
	parsed := scheduler.AddJobParseFn(r, func(m *scheduler.Metadata) (*terms, string) { return parse(m), "" })
	r.AddRequeueCandidateNominationFn(func(s *scheduler.Session, job cache.Job) scheduler.RequeueOpinion {
		if t := parsed.Job(job); t != nil {
			return t.opinion(job, s.Now())
		}
		return scheduler.RequeueOpinion{}
	})
	return nil
}

// Runtime is for other plugins' parse hooks. It returns the job's expected
// runtime, or zero if it has none or, with a warning, a bad one.
func Runtime(m *scheduler.Metadata) time.Duration {
	value, ok := m.JobAnnotation(RuntimeKey)
	if !ok {
		return 0
	}
	runtime, err := berth.ParseDuration(value)
	if err != nil || runtime <= 0 {
		m.Warn(RuntimeKey, value, "want a duration above zero, such as 90m or 2d; the job has no expected runtime")
		return 0
	}
	return runtime
}

// terms is what the annotations of a job that opts in say.
type terms struct {
	runtime, delay            time.Duration
	notBefore                 time.Time
	badDuration, badNotBefore bool
}

func parse(m *scheduler.Metadata) *terms {
	if _, ok := m.JobAnnotation(RuntimeKey); !ok {
		return nil
	}
	t := &terms{runtime: Runtime(m)}
	t.badDuration = t.runtime == 0
	var err error
	if value, ok := m.JobAnnotation(DelayKey); ok {
		if t.delay, err = berth.ParseDuration(value); err != nil || t.delay < 0 {
			m.Warn(DelayKey, value, "want a duration of zero or more, such as 10m; the job will not be requeued")
			t.badDuration = true
		}
	}
	if value, ok := m.JobAnnotation(NotBeforeKey); ok {
		if t.notBefore, err = time.Parse(time.RFC3339, strings.TrimSpace(value)); err != nil {
			m.Warn(NotBeforeKey, value, "want an RFC 3339 time, such as 2030-01-02T15:04:05Z; the job will not be requeued")
			t.badNotBefore = true
		}
	}
	return t
}

func (t *terms) opinion(job cache.Job, now time.Time) scheduler.RequeueOpinion {
	start := job.StartedAt()
	due, notBefore := start.Add(t.runtime), job.RequeueNotBefore()
	if t.notBefore.After(notBefore) {
		notBefore = t.notBefore.UTC()
	}
	switch {
	case job.Count(cache.Running) == 0:
		return scheduler.RequeueOpinion{Skip: "not_running"}
	case !job.Preemptible():
		return scheduler.RequeueOpinion{Skip: "not_preemptible"}
	case t.badDuration:
		return scheduler.RequeueOpinion{Skip: "invalid_duration"}
	case start.IsZero():
		return scheduler.RequeueOpinion{Skip: "missing_start"}
	case now.Before(start):
		return scheduler.RequeueOpinion{Skip: "clock_skew", Until: start}
	case now.Before(due):
		return scheduler.RequeueOpinion{Until: due}
	case t.badNotBefore:
		return scheduler.RequeueOpinion{Skip: "invalid_not_before"}
	case now.Before(notBefore):
		return scheduler.RequeueOpinion{Skip: "cooldown", Until: notBefore}
	}
	return scheduler.RequeueOpinion{Nominate: true, Due: due, Delay: t.delay}
}
