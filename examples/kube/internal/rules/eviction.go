package rules

import (
	"time"

	"github.com/berth/berth/scheduler"
)

const evictionKey = "field:eviction"

// Eviction is what a job's pods, group and queue say about evicting, and about being evicted.
type Eviction struct {
	// NeverPreempts is preemptionPolicy: Never.
	NeverPreempts bool `json:",omitempty"`
	// Delay is how long after it was queued the job begins to evict.
	Delay time.Duration `json:",omitempty"`

	// Spared protects a job that, unlike a non-preemptible one, need not fit in its quota's min.
	Spared        bool `json:",omitempty"`
	Unreclaimable bool `json:",omitempty"`
	// PreemptAfter and ReclaimAfter are how long the job runs before each action may take it.
	PreemptAfter, ReclaimAfter time.Duration `json:",omitempty"`
	// Releasable lets the job be evicted for nobody, once it has long been below its minimum.
	Releasable bool `json:",omitempty"`
}

// Annotate adds the rules to a job's annotations.
func (e Eviction) Annotate(annotations map[string]string) {
	if e != (Eviction{}) {
		annotations[evictionKey] = encode(e)
	}
}

// evictionRules keeps each job's [Eviction].
type evictionRules struct{}

func (evictionRules) Name() string { return "kubernetes-eviction" }

func (evictionRules) Register(r *scheduler.Registry) error {
	parsed := scheduler.AddJobParseFn(r, func(m *scheduler.Metadata) (Eviction, string) {
		text, _ := m.JobAnnotation(evictionKey)
		return decode[Eviction](text), ""
	})
	r.AddVictimPoolFn(func(s *scheduler.Session, request scheduler.Request, _ scheduler.Action) ([]scheduler.Pool, scheduler.Verdict) {
		return nil, parsed.Job(request.Job()).mayEvict(request.Job().QueuedAt(), s.Now())
	})
	r.AddVictimFilterFn(func(s *scheduler.Session, v scheduler.Victim) scheduler.Verdict {
		return parsed.Task(v.Task).mayBeEvicted(v.Action, v.Task.Job().StartedAt(), s.Now())
	})
	return nil
}

var (
	polite  = scheduler.Refuse("preemption-policy").Because("the pod's preemptionPolicy is Never").WakeOn(scheduler.JobChanged)
	delayed = scheduler.Refuse("preemption-delay").Because("its PodGroup's preemptionDelay has not passed").WakeOn(scheduler.JobChanged)

	spared        = ofVictim("protected", "a victim is protected")
	unreclaimable = ofVictim("unreclaimable", "a victim's queue is not reclaimable")
	tooYoung      = ofVictim("min-runtime", "a victim has not run for its queue's minimum")
	kept          = ofVictim("not-released", "only a KAI PodGroup is evicted for being below its minimum")
)

// ofVictim returns a refusal that only a change of the victim ends, which the core watches.
func ofVictim(code, message string) scheduler.Verdict {
	return scheduler.Refuse(code).Because(message).WakeOn().ForClass()
}

func (e Eviction) mayEvict(queued, now time.Time) scheduler.Verdict {
	switch end := queued.Add(e.Delay); {
	case e.NeverPreempts:
		return polite
	case e.Delay > 0 && now.Before(end):
		return delayed.Until(end)
	}
	return scheduler.Allow
}

func (e Eviction) mayBeEvicted(action scheduler.Action, started, now time.Time) scheduler.Verdict {
	var safeFor time.Duration
	switch {
	case e.Spared:
		return spared
	case action == scheduler.Release && !e.Releasable:
		return kept
	case action == scheduler.Reclaim && e.Unreclaimable:
		return unreclaimable
	case action == scheduler.Reclaim:
		safeFor = e.ReclaimAfter
	case action == scheduler.Preempt:
		safeFor = e.PreemptAfter
	}
	if end := started.Add(safeFor); safeFor > 0 && now.Before(end) {
		return tooYoung.Until(end)
	}
	return scheduler.Allow
}
