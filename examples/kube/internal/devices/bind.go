package devices

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/util/retry"
	"k8s.io/dynamic-resource-allocation/resourceclaim"

	"github.com/berth/berth/scheduler"
)

// A Binding allocates the claims of one pod, and reserves them for it.
type Binding struct {
	plugin    *Plugin
	scheduler *scheduler.Scheduler
	client    kubernetes.Interface
	pod       *corev1.Pod
	node      string
	// touched are the claims that a write may have reserved.
	touched []string
	// pointed says that the pod's status may name its extended claim.
	pointed bool
}

// NewBinding returns the binding of a pod that the scheduler has placed on a node.
func (p *Plugin) NewBinding(s *scheduler.Scheduler, client kubernetes.Interface, pod *corev1.Pod, node string) *Binding {
	return &Binding{plugin: p, scheduler: s, client: client, pod: pod, node: node}
}

// A reservation is a claim, with the allocation that it gets if it has none.
type reservation struct {
	claim      *resourcev1.ResourceClaim
	allocation *resourcev1.AllocationResult
}

// Step reports whether the pod has its devices. Until those of pods that have gone are freed, it does nothing. An error is final.
func (b *Binding) Step(ctx context.Context) (done bool, err error) {
	var reservations []reservation
	var extended extendedClaim
	var node *corev1.Node
	b.scheduler.View(func(*scheduler.Session) {
		node = b.plugin.nodes[b.node]
		if node == nil {
			err = errors.New("the node is gone")
		} else {
			reservations, extended, done, err = b.next(node)
		}
	})
	if !done || err != nil {
		return false, err
	}
	for _, r := range reservations {
		b.touched = append(b.touched, r.claim.Name)
		if err := retry.RetryOnConflict(retry.DefaultBackoff, func() error { return b.reserve(ctx, r, node) }); err != nil {
			return false, fmt.Errorf("resourceClaim %q: %w", r.claim.Name, err)
		}
	}
	if extended.claim == nil {
		return true, nil
	}
	return true, b.point(ctx, &corev1.PodExtendedResourceClaimStatus{ResourceClaimName: extended.claim.Name, RequestMappings: extended.mappings})
}

func (b *Binding) next(node *corev1.Node) (reservations []reservation, extended extendedClaim, ready bool, err error) {
	p := b.plugin
	claims, extended, err := p.claimsOf(b.pod, node)
	ready = true
	for _, claim := range claims {
		r := reservation{claim, p.grants[string(b.pod.UID)].allocations[keyOf(claim)]}
		if r.allocation == nil && claim.Status.Allocation == nil {
			return nil, extended, false, fmt.Errorf("no devices are left for the resourceClaim %q", claim.Name)
		}
		for _, id := range devicesOf(r.allocation) {
			for holder := range p.holders[id] {
				ready = false
				if !p.lapses(p.claims[holder], nil) {
					return nil, extended, false, fmt.Errorf("the device %v went to another claim", id)
				}
			}
		}
		reservations = append(reservations, r)
	}
	return reservations, extended, ready, err
}

func (b *Binding) reserve(ctx context.Context, r reservation, node *corev1.Node) error {
	client := b.client.ResourceV1().ResourceClaims(b.pod.Namespace)
	claim, err := client.Get(ctx, r.claim.Name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) && r.claim.UID == "" {
		claim, err = client.Create(ctx, r.claim, metav1.CreateOptions{})
	}
	if err != nil {
		return err
	}
	switch {
	case r.claim.UID != "" && claim.UID != r.claim.UID, claim.Status.Allocation == nil && r.allocation == nil:
		return errors.New("it was replaced or freed")
	case claim.Status.Allocation != nil && !reaches(node, claim.Status.Allocation):
		return errors.New("it has devices that the node cannot use")
	case resourceclaim.IsReservedForPod(b.pod, claim, false):
		return nil
	}
	if claim.Status.Allocation == nil {
		if !slices.Contains(claim.Finalizers, resourcev1.Finalizer) {
			claim.Finalizers = append(claim.Finalizers, resourcev1.Finalizer)
			if claim, err = client.Update(ctx, claim, metav1.UpdateOptions{}); err != nil {
				return err
			}
		}
		claim.Status.Allocation = r.allocation
	}
	claim.Status.ReservedFor = append(claim.Status.ReservedFor, resourcev1.ResourceClaimConsumerReference{Resource: "pods", Name: b.pod.Name, UID: b.pod.UID})
	_, err = client.UpdateStatus(ctx, claim, metav1.UpdateOptions{})
	return err
}

// point sets the part of the pod's status that leads the kubelet to its extended claim.
func (b *Binding) point(ctx context.Context, status *corev1.PodExtendedResourceClaimStatus) error {
	b.pointed = true
	to, err := json.Marshal(status)
	if err != nil {
		return err
	}
	patch := fmt.Appendf(nil, `{"metadata": {"uid": %q}, "status": {"extendedResourceClaimStatus": %s}}`, b.pod.UID, to)
	pod, err := b.client.CoreV1().Pods(b.pod.Namespace).Patch(ctx, b.pod.Name, types.MergePatchType, patch, metav1.PatchOptions{}, "status")
	if err == nil && status != nil && pod.Status.ExtendedResourceClaimStatus == nil {
		return errors.New("the server's feature DRAExtendedResource is off")
	}
	return err
}

// Undo frees what was reserved for a pod that was not bound after all, which would otherwise be tied to the node.
func (b *Binding) Undo(ctx context.Context) (err error) {
	if b.pointed {
		err = ignoreNotFound(b.point(ctx, nil))
	}
	client := b.client.ResourceV1().ResourceClaims(b.pod.Namespace)
	for _, name := range b.touched {
		err = errors.Join(err, ignoreNotFound(retry.RetryOnConflict(retry.DefaultBackoff, func() error {
			claim, err := client.Get(ctx, name, metav1.GetOptions{})
			if err != nil || !resourceclaim.IsReservedForPod(b.pod, claim, false) {
				return err
			}
			claim.Status.ReservedFor = slices.DeleteFunc(claim.Status.ReservedFor, func(user resourcev1.ResourceClaimConsumerReference) bool {
				return user.UID == b.pod.UID
			})
			if len(claim.Status.ReservedFor) == 0 {
				claim.Status = resourcev1.ResourceClaimStatus{}
			}
			_, err = client.UpdateStatus(ctx, claim, metav1.UpdateOptions{})
			return err
		})))
	}
	return err
}

func ignoreNotFound(err error) error {
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}
