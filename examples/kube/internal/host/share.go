package host

import (
	"context"
	"errors"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/berth/berth/examples/kube/internal/dialect"
)

// bindShare asks KAI's binder to bind the pod, and waits until it has, or has given up.
func (h *host) bindShare(ctx context.Context, b binding) error {
	devices := b.Allocation.Devices()[dialect.GPU]
	if len(devices) != 1 {
		return errOutdated
	}
	h.mu.Lock()
	group := h.cluster.JoinGPUGroup(b.pod.UID, b.Node, devices[0])
	h.mu.Unlock()

	// A request that is left from an earlier attempt may name another node.
	if err := h.withdrawBindRequest(b); err != nil {
		return err
	}
	requests := h.Clients.Dynamic.Resource(dialect.BindRequests).Namespace(b.pod.Namespace)
	made, err := requests.Create(ctx, dialect.NewBindRequest(b.pod, b.Node, group, b.share), metav1.CreateOptions{})
	if err == nil {
		// It ends with errOutdated once the pod is bound, which endBind sees through.
		err = h.poll(ctx, b, func() (bool, error) { return false, h.binderFailure(b, made.GetUID()) })
	}
	if pod := h.podOf(b.Task); pod != nil && pod.Spec.NodeName == "" && h.term.Err() == nil {
		h.logError("cannot delete a BindRequest", h.withdrawBindRequest(b))
	}
	return err
}

func (h *host) withdrawBindRequest(b binding) error {
	ctx, cancel := context.WithTimeout(h.term, requestTimeout)
	defer cancel()
	err := h.Clients.Dynamic.Resource(dialect.BindRequests).Namespace(b.pod.Namespace).Delete(ctx, b.pod.Name, metav1.DeleteOptions{})
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}

func (h *host) binderFailure(b binding, request types.UID) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if r := h.bindRequests[types.NamespacedName{Namespace: b.pod.Namespace, Name: b.pod.Name}]; r != nil && r.UID == request && r.Failure != "" {
		return errors.New(r.Failure)
	}
	return nil
}
