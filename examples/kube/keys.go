package main

import (
	"fmt"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/berth/berth"
)

// The keys that users of Volcano, KAI Scheduler, Koordinator, Kueue and the
// coscheduling plugin already put on pods. Each may be a label or an
// annotation, and an earlier key in a list beats a later one.
var (
	gangNameKeys = []string{
		"scheduling.k8s.io/group-name",
		"scheduling.volcano.sh/group-name",
		"pod-group-name",
		"gang.scheduling.koordinator.sh/name",
		"scheduling.x-k8s.io/pod-group",
		"pod-group.scheduling.sigs.k8s.io",
		"pod-group.scheduling.sigs.k8s.io/name",
		"kueue.x-k8s.io/pod-group-name",
	}
	gangMinimumKeys = []string{
		"scheduling.volcano.sh/group-min-member",
		"gang.scheduling.koordinator.sh/min-available",
		"pod-group.scheduling.sigs.k8s.io/min-available",
		"kueue.x-k8s.io/pod-group-total-count",
	}
	quotaKeys = []string{
		"scheduling.volcano.sh/queue-name",
		"kai.scheduler/queue",
		"quota.scheduling.koordinator.sh/name",
	}
	preemptibleKeys = []string{
		"volcano.sh/preemptable",
		"kai.scheduler/preemptibility",
		"quota.scheduling.koordinator.sh/preemptible",
	}
)

// The keys that are passed on to plugins: add those of your own plugins here.
// Passing every key would make each pod of a gang a group of its own, because
// controllers label pods with their index.
var (
	// taskKeys apply to the pod that has them.
	taskKeys = []string{
		"volcano.sh/cooldown-time",
		"volcano.sh/preempt_stable_time",
		"volcano.sh/preempt-stable-time",
	}
	// jobKeys apply to the pod's whole gang.
	jobKeys = []string{
		"volcano.sh/resource-strategy-scoring-type",
		"volcano.sh/resource-strategy-weight",
		"kai.scheduler/expected-runtime",
		"kai.scheduler/requeue-delay",
		"kai.scheduler/requeue-not-before",
	}
)

// lookup returns the first of the keys that the pod sets, and its value. A
// label beats an annotation.
func lookup(pod *corev1.Pod, keys ...string) (key, value string) {
	for _, key := range keys {
		for _, source := range []map[string]string{pod.Labels, pod.Annotations} {
			if value := strings.TrimSpace(source[key]); value != "" {
				return key, value
			}
		}
	}
	return "", ""
}

// pick returns those of the keys that the pod sets, with their values.
func pick(pod *corev1.Pod, keys []string) map[string]string {
	picked := map[string]string{}
	for _, key := range keys {
		if _, value := lookup(pod, key); value != "" {
			picked[key] = value
		}
	}
	return picked
}

// protected reports whether any key forbids evicting the pod, and warns of
// values that mean nothing.
func protected(pod *corev1.Pod) (forbidden bool, warnings []string) {
	for _, key := range preemptibleKeys {
		switch _, value := lookup(pod, key); strings.ToLower(value) {
		case "false", "f", "0", "non-preemptible":
			forbidden = true
		case "", "true", "t", "1", "preemptible":
		default:
			warnings = append(warnings, fmt.Sprintf("%s: %.64q is not true, false, preemptible or non-preemptible, and is ignored", key, value))
		}
	}
	return forbidden, warnings
}

// gangMinimum returns the minimum that the pod states for its gang, or 0.
func gangMinimum(pod *corev1.Pod) (int, error) {
	key, value := lookup(pod, gangMinimumKeys...)
	if key == "" {
		return 0, nil
	}
	n, err := strconv.Atoi(value)
	if err != nil || n < 1 || n > berth.MaxTasks {
		return 0, fmt.Errorf("%s: %.64q is not a number from 1 to %d", key, value, berth.MaxTasks)
	}
	return n, nil
}
