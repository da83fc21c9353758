package main

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/berth/berth/scheduler"
)

// A notice is what a pod's status should say. An empty message leaves the condition alone.
type notice struct {
	pod                *corev1.Pod
	message, nominated string
}

// explainPods keeps the status of waiting pods up to date, one request at a
// time. It rests for longer than it works, so that binding comes first.
func (h *host) explainPods(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-h.stale:
		}
		var worked time.Duration
		for _, g := range h.unsettled() {
			start := time.Now()
			notices := h.notices(g)
			worked += time.Since(start)
			for _, n := range notices {
				if err := h.post(ctx, n); ctx.Err() != nil {
					return
				} else if err != nil {
					h.markStale()
					if !apierrors.IsConflict(err) && !apierrors.IsNotFound(err) {
						h.logError("cannot write a pod's status", err)
					}
				}
			}
		}
		pause(ctx, max(4*worked, 250*time.Millisecond))
	}
}

// unsettled returns the gangs that have a pod that waits, or that still shows a nomination.
func (h *host) unsettled() []*gang {
	h.mu.Lock()
	defer h.mu.Unlock()
	gangs := map[*gang]bool{}
	for _, m := range h.members {
		if m.waiting() && !m.binding || m.pod.Status.NominatedNodeName != "" {
			gangs[h.gangs[m.task.Job]] = true
		}
	}
	return slices.Collect(maps.Keys(gangs))
}

// notices returns what differs from what the gang's pods say now.
func (h *host) notices(g *gang) []notice {
	h.mu.Lock()
	defer h.mu.Unlock()
	defer h.metrics.time("explain")()
	status, _ := h.scheduler.Status(g.name)
	tasks := map[string]scheduler.TaskStatus{}
	for _, t := range status.Tasks {
		tasks[t.ID] = t
	}
	// Explain is a dry run, which a gang whose binds are under way does not need.
	why := sync.OnceValue(func() string {
		if e := h.scheduler.Explain(g.name); e.Code() != "" && e.Code() != scheduler.CodeReady {
			return e.String()
		}
		return ""
	})
	var notices []notice
	for id, m := range g.members {
		n := notice{pod: m.pod}
		switch t, ok := tasks[id]; {
		case !m.waiting() || m.dormant:
		case !ok:
			n.message = cmp.Or(m.obstacle, g.obstacle, why())
		case t.Phase == scheduler.PhaseClaimed:
			n.message, n.nominated = why(), t.Node
		default:
			continue // its bind is under way
		}
		if c := scheduledCondition(m.pod); c.Message == n.message {
			n.message = ""
		}
		if n.message != "" || n.nominated != m.pod.Status.NominatedNodeName {
			notices = append(notices, n)
		}
	}
	return notices
}

func scheduledCondition(pod *corev1.Pod) corev1.PodCondition {
	for _, c := range pod.Status.Conditions {
		if c.Type == corev1.PodScheduled {
			return c
		}
	}
	return corev1.PodCondition{}
}

// post writes a notice, on condition that the pod has not changed since it was
// seen. So it never marks a bound pod as unschedulable, or says a thing twice.
func (h *host) post(ctx context.Context, n notice) error {
	var patch struct {
		Metadata metav1.ObjectMeta `json:"metadata"`
		Status   struct {
			Conditions        []corev1.PodCondition `json:"conditions,omitempty"`
			NominatedNodeName string                `json:"nominatedNodeName"`
		} `json:"status"`
	}
	patch.Metadata.ResourceVersion, patch.Status.NominatedNodeName = n.pod.ResourceVersion, n.nominated
	if n.message != "" {
		since := scheduledCondition(n.pod).LastTransitionTime
		if since.IsZero() {
			since = metav1.Now()
		}
		patch.Status.Conditions = []corev1.PodCondition{{
			Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Reason: corev1.PodReasonUnschedulable,
			Message: n.message, LastTransitionTime: since,
		}}
	}
	data, err := json.Marshal(patch)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	_, err = h.client.CoreV1().Pods(n.pod.Namespace).Patch(ctx, n.pod.Name, types.StrategicMergePatchType, data, metav1.PatchOptions{}, "status")
	if err == nil && n.message != "" {
		h.events.Event(n.pod, corev1.EventTypeWarning, "FailedScheduling", n.message)
	}
	return err
}
