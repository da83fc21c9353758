package watch

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/component-helpers/nodedeclaredfeatures"

	"github.com/berth/berth/examples/kube/internal/dialect"
)

// featuresKey keeps what a pod needs of its kubelet, which follows from fields that
// are trimmed away. The server refuses a key with a colon, so no user can set it.
const featuresKey = "field:features"

// helpersVersion is the release of Kubernetes whose helpers go.mod has.
var helpersVersion = version.MajorMinor(1, 37)

// Features returns the features that a pod of the mirror needs its node to declare.
func Features(pod *corev1.Pod) []string { return strings.Fields(pod.Annotations[featuresKey]) }

func inferFeatures(pod *corev1.Pod) []string {
	// Both calls fail only for a nil version or another framework's set.
	framework := nodedeclaredfeatures.DefaultFramework
	set, _ := framework.InferForPodScheduling(&nodedeclaredfeatures.PodInfo{Spec: &pod.Spec}, helpersVersion)
	names, _ := framework.Unmap(set)
	return names
}

// trimPod drops the large parts of a pod that scheduling does not read.
func trimPod(pod *corev1.Pod, scheduler string) {
	if phase := pod.Status.Phase; pod.Spec.SchedulerName != scheduler && (phase == corev1.PodSucceeded || phase == corev1.PodFailed) {
		*pod = corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name, UID: pod.UID, ResourceVersion: pod.ResourceVersion},
			Status:     corev1.PodStatus{Phase: phase},
		}
		return
	}
	features := Features(pod)
	if len(features) == 0 {
		features = inferFeatures(pod)
	}
	pod.Annotations = dialect.Known(pod.Annotations)
	pod.Finalizers = nil
	if len(features) > 0 {
		metav1.SetMetaDataAnnotation(&pod.ObjectMeta, featuresKey, strings.Join(features, " "))
	}

	spec := &pod.Spec
	for _, containers := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
		for i, c := range containers {
			containers[i] = corev1.Container{Name: c.Name, Resources: c.Resources, RestartPolicy: c.RestartPolicy}
			containers[i].Ports = keep(c.Ports, func(p corev1.ContainerPort) bool { return p.HostPort > 0 })
		}
	}
	spec.Volumes = keep(spec.Volumes, func(v corev1.Volume) bool {
		return v.Projected == nil && v.ConfigMap == nil && v.Secret == nil && v.DownwardAPI == nil && v.EmptyDir == nil && v.HostPath == nil
	})
	spec.EphemeralContainers = nil
	spec.SecurityContext = nil
	spec.ImagePullSecrets = nil
	spec.DNSConfig = nil
	spec.HostAliases = nil

	status := &pod.Status
	for _, statuses := range [][]corev1.ContainerStatus{status.InitContainerStatuses, status.ContainerStatuses} {
		for i, s := range statuses {
			statuses[i] = corev1.ContainerStatus{Name: s.Name, Resources: s.Resources, AllocatedResources: s.AllocatedResources}
			if end := s.State.Terminated; end != nil {
				statuses[i].State.Terminated = &corev1.ContainerStateTerminated{FinishedAt: end.FinishedAt}
			}
		}
	}
	status.Conditions = keep(status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodScheduled || c.Type == corev1.PodReady || c.Type == corev1.PodResizePending
	})
	status.EphemeralContainerStatuses = nil
	status.HostIPs = nil
	status.PodIPs = nil
	status.Message = ""
}

func trimNode(node *corev1.Node) {
	node.Annotations = nil
	node.Status = corev1.NodeStatus{Allocatable: node.Status.Allocatable, DeclaredFeatures: node.Status.DeclaredFeatures}
}

// keep returns the wanted items in a slice of their own, so that the memory of the rest is freed.
func keep[T any](items []T, wanted func(T) bool) (kept []T) {
	for _, item := range items {
		if wanted(item) {
			kept = append(kept, item)
		}
	}
	return slices.Clip(kept)
}
