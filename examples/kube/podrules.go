package main

import (
	"strconv"

	"github.com/berth/berth/cache"
	"github.com/berth/berth/scheduler"
)

// neverPreempts is the job annotation that stands for preemptionPolicy: Never.
const neverPreempts = fieldPrefix + "spec.preemptionPolicy"

// podRules is a plugin for two rules of Kubernetes that Berth does not have.
type podRules struct{}

func (podRules) Name() string { return "kubernetes" }

func (podRules) Register(r *scheduler.Registry) error {
	full := scheduler.Refuse("too-many-pods").Because("the node is at its limit of pods")
	r.AddCachedNodeFilterFn(func(cache.Shape) func(cache.NodeState) scheduler.Verdict {
		return func(n cache.NodeState) scheduler.Verdict {
			text, _ := n.Label(maxPodsLabel)
			if limit, _ := strconv.Atoi(text); n.Tasks() >= limit {
				return full
			}
			return scheduler.Allow
		}
	})

	polite := scheduler.Refuse("preemption-policy").Because("the pod's preemptionPolicy is Never").WakeOn(scheduler.JobChanged)
	r.AddVictimPoolFn(func(_ *scheduler.Session, request scheduler.Request, _ scheduler.Action) ([]scheduler.Pool, scheduler.Verdict) {
		if _, never := request.Job().Annotation(neverPreempts); never {
			return nil, polite
		}
		return nil, scheduler.Allow
	})
	return nil
}
