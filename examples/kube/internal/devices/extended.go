package devices

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// An extendedClaim is the claim that a scheduler makes for those of a pod's extended
// resources that its node has only as devices. The mappings tell the kubelet which container gets which.
type extendedClaim struct {
	claim    *resourcev1.ResourceClaim
	mappings []corev1.ContainerExtendedResourceRequest
}

// requested returns the resources that any of a pod's containers names, in order.
func requested(pod *corev1.Pod) []corev1.ResourceName {
	all := corev1.ResourceList{}
	for _, c := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		maps.Copy(all, c.Resources.Requests)
	}
	return slices.Sorted(maps.Keys(all))
}

// extendedClaim has no claim if the pod needs none on this node.
func (in *Inventory) extendedClaim(pod *corev1.Pod, node *corev1.Node) extendedClaim {
	e := extendedClaim{claim: &resourcev1.ResourceClaim{}}
	identity := string(pod.UID)
	for _, name := range requested(pod) {
		if class, offered := in.classes.behind(string(name)), node.Status.Allocatable[name]; class != nil && offered.IsZero() {
			e.add(pod, name, class.Name)
			identity += " " + class.Name
		}
	}
	if len(e.mappings) == 0 {
		return extendedClaim{}
	}
	// With a name that follows from its content, a second attempt finds the claim of the first.
	sum := sha256.Sum256([]byte(identity))
	e.claim.ObjectMeta = metav1.ObjectMeta{
		Namespace:       pod.Namespace,
		Name:            fmt.Sprintf("%s-extended-resources-%x", strings.TrimRight(pod.Name[:min(len(pod.Name), 200)], ".-"), sum[:4]),
		Annotations:     map[string]string{resourcev1.ExtendedResourceClaimAnnotation: "true"},
		OwnerReferences: []metav1.OwnerReference{{APIVersion: "v1", Kind: "Pod", Name: pod.Name, UID: pod.UID, Controller: new(true)}},
	}
	return e
}

// add gives each container that keeps running devices of its own. An init container borrows
// those of one other that has enough, since Kubernetes 1.34 lets a container have only one request.
func (e *extendedClaim) add(pod *corev1.Pod, resource corev1.ResourceName, class string) {
	count := func(c corev1.Container) int64 { return c.Resources.Requests.Name(resource, "").Value() }
	request := func(n int64) resourcev1.DeviceRequest {
		requests := &e.claim.Spec.Devices.Requests
		*requests = append(*requests, resourcev1.DeviceRequest{
			Name:    fmt.Sprint("request-", len(*requests)),
			Exactly: &resourcev1.ExactDeviceRequest{DeviceClassName: class, AllocationMode: resourcev1.DeviceAllocationModeExactCount, Count: n},
		})
		return (*requests)[len(*requests)-1]
	}
	give := func(c corev1.Container, r resourcev1.DeviceRequest) {
		e.mappings = append(e.mappings, corev1.ContainerExtendedResourceRequest{ContainerName: c.Name, ResourceName: string(resource), RequestName: r.Name})
	}

	var lent []resourcev1.DeviceRequest
	for _, c := range pod.Spec.Containers {
		if count(c) > 0 {
			lent = append(lent, request(count(c)))
			give(c, lent[len(lent)-1])
		}
	}
	for _, c := range pod.Spec.InitContainers {
		i := slices.IndexFunc(lent, func(r resourcev1.DeviceRequest) bool { return r.Exactly.Count >= count(c) })
		switch {
		case count(c) == 0:
		case c.RestartPolicy != nil && *c.RestartPolicy == corev1.ContainerRestartPolicyAlways:
			give(c, request(count(c)))
		case i >= 0:
			give(c, lent[i])
		default:
			lent = append(lent, request(count(c)))
			give(c, lent[len(lent)-1])
		}
	}
}
