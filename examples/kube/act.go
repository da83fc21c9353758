package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/berth/berth/scheduler"
)

var errOutdated = errors.New("the pod or the node has changed since the plan was made")

// bind carries a bind out. The UID makes the server refuse it for a new pod of the same name.
func (h *host) bind(ctx context.Context, b scheduler.Bind) error {
	m, pod := h.beginBind(b)
	if m == nil {
		return errOutdated
	}
	request, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	err := h.client.CoreV1().Pods(pod.Namespace).Bind(request, &corev1.Binding{
		ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name, UID: pod.UID},
		Target:     corev1.ObjectReference{Kind: "Node", Name: b.Node},
	}, metav1.CreateOptions{})
	if err == nil {
		h.events.Eventf(pod, corev1.EventTypeNormal, "Scheduled", "Bound to %s", b.Node)
		return nil
	}
	// The bind may have gone through, or someone else's may have. The pod is then
	// on a node, and must keep a task's room until the watch says which node.
	now := h.reread(ctx, pod)
	if now != nil && now.Spec.NodeName != "" {
		return nil
	}
	if ctx.Err() != nil {
		return err
	}
	h.events.Eventf(pod, corev1.EventTypeWarning, "FailedBinding", "Binding to %s failed: %v", b.Node, err)
	h.change(func() {
		if m.binding = false; h.members[b.Task] == m {
			h.setMember(m.pod)
			h.touch(m.task.Job)
		}
	})
	return err
}

// beginBind marks the pod as being bound, unless the bind is out of date.
func (h *host) beginBind(b scheduler.Bind) (*member, *corev1.Pod) {
	h.mu.Lock()
	defer h.mu.Unlock()
	g := h.gangs[b.Job]
	if g == nil || g.tasks[b.Task].Job != b.Job {
		return nil, nil
	}
	m := g.members[b.Task]
	if m.waiting() && !h.stillFits(b) {
		return nil, nil
	}
	m.binding = m.waiting()
	return m, m.pod
}

// stillFits reports whether the node still takes the task, which already holds
// room on it. A bind that is repeated after a restart may be hours old.
func (h *host) stillFits(b scheduler.Bind) (fits bool) {
	h.scheduler.View(func(s *scheduler.Session) {
		node, ok := s.Cluster().Node(b.Node)
		if !ok {
			return
		}
		for t := range node.Tasks() {
			if t.ID() == b.Task {
				fits = node.Accepts(t.Shape())
				for resource := range t.Shape().Requests() {
					fits = fits && node.Idle(resource) >= 0
				}
			}
		}
	})
	return fits
}

// reread returns the pod as the server has it, or nil if it is gone or ctx has
// ended. It does not give up: to guess the outcome of a bind could overfill a node.
func (h *host) reread(ctx context.Context, pod *corev1.Pod) *corev1.Pod {
	for {
		request, cancel := context.WithTimeout(ctx, requestTimeout)
		now, err := h.client.CoreV1().Pods(pod.Namespace).Get(request, pod.Name, metav1.GetOptions{})
		cancel()
		switch {
		case apierrors.IsNotFound(err), err == nil && now.UID != pod.UID, ctx.Err() != nil:
			return nil
		case err == nil:
			return now
		}
		h.logError("cannot read a pod", err)
		pause(ctx, time.Second)
	}
}

// evict carries an eviction out. A disruption budget's refusal is an error, so
// the scheduler spares the pod for a while and looks for other victims.
func (h *host) evict(ctx context.Context, e scheduler.Eviction) error {
	pod := h.podOf(e.Task)
	if pod == nil {
		return nil
	}
	// By default client-go would retry a refusal for minutes, while the claim holds room.
	err := h.client.CoreV1().RESTClient().Post().MaxRetries(0).Timeout(requestTimeout).
		Namespace(pod.Namespace).Resource("pods").Name(pod.Name).SubResource("eviction").
		Body(&policyv1.Eviction{
			ObjectMeta:    metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name},
			DeleteOptions: &metav1.DeleteOptions{Preconditions: metav1.NewUIDPreconditions(e.Task)},
		}).Do(ctx).Error()
	why := fmt.Sprintf("%s, for %s", e.Action, e.For)
	if e.Action == scheduler.Release {
		why = "its gang has been below its minimum for too long"
	}
	if err == nil {
		h.events.Eventf(pod, corev1.EventTypeNormal, "Preempted", "Evicted from %s: %s", e.Node, why)
		return nil
	}
	switch now := h.reread(ctx, pod); {
	case ctx.Err() != nil:
		return err
	case now == nil || now.DeletionTimestamp != nil:
		return nil
	}
	h.events.Eventf(pod, corev1.EventTypeWarning, "FailedEviction", "Not evicted (%s): %v", why, err)
	return err
}

func (h *host) podOf(task string) *corev1.Pod {
	h.mu.Lock()
	defer h.mu.Unlock()
	if m := h.members[task]; m != nil {
		return m.pod
	}
	return nil
}
