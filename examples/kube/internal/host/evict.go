package host

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/berth/berth/examples/kube/internal/events"
	"github.com/berth/berth/examples/kube/internal/rules"
	"github.com/berth/berth/scheduler"
)

// evict carries an eviction out as kube-scheduler does: it marks the pod, and deletes it.
// The plan has weighed the disruption budgets. The Eviction API would weigh them again pod
// by pod, and could stop half way through a gang.
func (h *host) evict(ctx context.Context, e scheduler.Eviction) error {
	pod := h.podOf(e.Task)
	if pod == nil {
		return nil
	}
	if e.Action == scheduler.Remove {
		// The host removes a task before its job or group, and only pods' owners end them.
		return errors.New("the pod still exists")
	}
	why := string(e.Action)
	if e.For != "" {
		why += ", for " + e.For
	} else if e.Action == scheduler.Release {
		why = "its gang has been below its minimum for too long"
	}
	message := fmt.Sprintf("Evicted from %s: %s", e.Node, why)

	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	err := h.markVictim(ctx, pod, message)
	if err == nil {
		h.logError("cannot note an eviction", rules.Deleting(h.scheduler, pod))
		err = h.Clients.Typed.CoreV1().Pods(pod.Namespace).Delete(ctx, pod.Name, metav1.DeleteOptions{Preconditions: metav1.NewUIDPreconditions(e.Task)})
	}
	if err != nil {
		now := h.reread(pod)
		if h.term.Err() != nil {
			return err
		}
		if now != nil && now.DeletionTimestamp == nil {
			h.events.Add(events.Warning(pod, "FailedEviction", fmt.Sprintf("Not evicted (%s): %v", why, err)))
			return err
		}
	}
	h.events.Write(ctx, events.Normal(pod, "Preempted", message))
	return nil
}

// markVictim sets the condition by which a Job's failure policy tells a preemption from a
// crash. If the pod is not deleted after all, the disruption controller takes it off again.
func (h *host) markVictim(ctx context.Context, pod *corev1.Pod, message string) error {
	// The server refuses to change a UID, so a new pod of the same name is safe.
	return h.patchPod(ctx, pod, metav1.ObjectMeta{UID: pod.UID}, statusPatch{Conditions: []corev1.PodCondition{{
		Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue, Reason: corev1.PodReasonPreemptionByScheduler,
		Message: h.Name + ": " + message, LastTransitionTime: metav1.Now(),
	}}})
}

type statusPatch struct {
	Conditions        []corev1.PodCondition `json:"conditions,omitempty"`
	NominatedNodeName *string               `json:"nominatedNodeName,omitempty"`
}

// patchPod changes a pod's status, if its metadata is as given.
func (h *host) patchPod(ctx context.Context, pod *corev1.Pod, precondition metav1.ObjectMeta, status statusPatch) error {
	data, err := json.Marshal(struct {
		Metadata metav1.ObjectMeta `json:"metadata"`
		Status   statusPatch       `json:"status"`
	}{precondition, status})
	if err == nil {
		_, err = h.Clients.Typed.CoreV1().Pods(pod.Namespace).Patch(ctx, pod.Name, types.StrategicMergePatchType, data, metav1.PatchOptions{}, "status")
	}
	return err
}
