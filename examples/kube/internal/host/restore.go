package host

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/types"

	"github.com/berth/berth"
	"github.com/berth/berth/examples/kube/internal/dialect"
	"github.com/berth/berth/scheduler"
)

// catchUp waits until the mirror has each pod that the last leader placed and that
// still exists. A standby's watch may lag, and would take such a pod's room for free.
func (h *host) catchUp(ctx context.Context, statuses []scheduler.Status) error {
	unseen := map[string]bool{}
	for _, status := range statuses {
		for _, t := range status.Tasks {
			unseen[t.ID] = true
		}
	}
	for wait := 100 * time.Millisecond; ; wait = min(2*wait, 10*time.Second) {
		h.mu.Lock()
		for id := range h.pods {
			delete(unseen, id)
		}
		h.mu.Unlock()
		if len(unseen) == 0 {
			return nil
		}
		list, err := h.Clients.Metadata.Resource(corev1.SchemeGroupVersion.WithResource("pods")).
			List(ctx, metav1.ListOptions{FieldSelector: fields.OneTermEqualSelector("spec.schedulerName", h.Name).String()})
		if err != nil {
			return fmt.Errorf("cannot list pods: %w", err)
		}
		existing := map[string]bool{}
		for _, pod := range list.Items {
			if unseen[string(pod.UID)] {
				existing[string(pod.UID)] = true
			}
		}
		unseen = existing
		if len(unseen) > 0 && !pause(ctx, wait) {
			return context.Cause(ctx)
		}
	}
}

// restore tells the scheduler of the cluster. That also removes the stored tasks whose pods went while nobody led.
func (h *host) restore(statuses []scheduler.Status) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, status := range statuses {
		g := h.touchGang(status.Job)
		for _, t := range status.Tasks {
			g.tasks[t.ID] = berth.Task{ID: t.ID, Job: status.Job, Group: t.Group}
			if devices := t.Devices[dialect.GPU]; len(devices) > 0 && len(t.Share) > 0 {
				h.cluster.RestoreDevice(types.UID(t.ID), devices[0])
			}
		}
	}
	h.sync()
}
