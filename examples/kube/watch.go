package main

import (
	"context"
	"reflect"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	informers "k8s.io/client-go/informers/core/v1"
	"k8s.io/client-go/tools/cache"
)

// watch follows nodes and pods, and returns once all that exist have been seen.
func (h *host) watch(ctx context.Context, running *sync.WaitGroup) error {
	err := follow(ctx, running, h, informers.NewNodeInformer(h.client, 0, nil), h.setNode, h.removeNode)
	if err != nil {
		return err
	}
	return follow(ctx, running, h, informers.NewPodInformer(h.client, metav1.NamespaceAll, 0, nil), h.setPod, h.removePod)
}

func follow[T metav1.Object](ctx context.Context, running *sync.WaitGroup, h *host, informer cache.SharedInformer, set, remove func(T)) error {
	handler, err := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc: func(object any) { h.change(func() { set(object.(T)) }) },
		UpdateFunc: func(before, after any) {
			// After a gap in the watch, a new object with an old name comes as an update.
			if before.(T).GetUID() != after.(T).GetUID() {
				h.change(func() { remove(before.(T)) })
			}
			h.change(func() { set(after.(T)) })
		},
		DeleteFunc: func(object any) {
			if missed, ok := object.(cache.DeletedFinalStateUnknown); ok {
				object = missed.Obj
			}
			h.change(func() { remove(object.(T)) })
		},
	})
	if err != nil {
		return err
	}
	running.Go(func() { informer.RunWithContext(ctx) })
	if !cache.WaitForCacheSync(ctx.Done(), handler.HasSynced) {
		return context.Cause(ctx)
	}
	return nil
}

func (h *host) setNode(node *corev1.Node) {
	if err := h.scheduler.SetNode(toNode(node)); err != nil {
		h.logError("cannot use a node", err)
		h.removeNode(node)
	}
}

func (h *host) removeNode(node *corev1.Node) { h.scheduler.RemoveNode(node.Name) }

func (h *host) setPod(pod *corev1.Pod) {
	switch ours := pod.Spec.SchedulerName == h.name; {
	case ours && pod.Status.Phase != corev1.PodFailed:
		h.setMember(pod)
	case holdsRoom(pod):
		h.logError("cannot count a pod", h.scheduler.SetTask(toForeignTask(pod)))
	default:
		h.removePod(pod)
		return
	}
	h.setRepeller(pod, holdsRoom(pod) && len(antiAffinity(pod)) > 0)
}

func (h *host) removePod(pod *corev1.Pod) {
	id := string(pod.UID)
	if m := h.members[id]; m != nil {
		delete(h.members, id)
		delete(h.touch(m.task.Job).members, id)
	} else {
		h.scheduler.RemoveTask("", id)
	}
	h.setRepeller(pod, false)
}

func (h *host) setMember(pod *corev1.Pod) {
	id, f := string(pod.UID), toFacts(pod)
	if f.waiting() && f.obstacle == "" {
		for _, repeller := range h.repellers {
			if repels(repeller, pod) {
				f.obstacle = cannotHonour + "the required podAntiAffinity of a running pod, which selects this one"
				break
			}
		}
	}
	m, known := h.members[id]
	if !known {
		m = &member{}
		h.members[id] = m
	}
	m.pod, m.binding = pod, m.binding && f.waiting()
	if m.binding || reflect.DeepEqual(f, m.facts) {
		return
	}
	if !slices.Equal(f.warnings, m.warnings) {
		for _, warning := range f.warnings {
			h.events.Event(pod, corev1.EventTypeWarning, "SchedulingWarning", warning)
		}
	}
	if known {
		delete(h.touch(m.task.Job).members, id)
	}
	m.facts = f
	h.touch(f.task.Job).members[id] = m
}

// setRepeller judges again the waiting pods that a pod begins or ceases to repel.
func (h *host) setRepeller(pod *corev1.Pod, is bool) {
	id := string(pod.UID)
	if _, was := h.repellers[id]; was == is {
		return
	}
	if delete(h.repellers, id); is {
		h.repellers[id] = pod
	}
	for _, m := range h.members {
		if m.waiting() && repels(pod, m.pod) {
			h.setMember(m.pod)
		}
	}
}
