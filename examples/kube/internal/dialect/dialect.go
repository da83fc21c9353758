// Package dialect reads the objects and keys of other schedulers. Each family has
// a file, and all of them come out as the same few types: [Group], [Queue],
// [Levels] and [HyperNode].
package dialect

import (
	"encoding/json"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth/berth"
)

// A Family is the project that defines an object or a key.
type Family string

// The families.
const (
	Volcano          Family = "volcano"
	KAI              Family = "kai"
	Koordinator      Family = "koordinator"
	SchedulerPlugins Family = "scheduler-plugins"
	Kubernetes       Family = "kubernetes"
)

// A Kind is a resource that a server may or may not have.
type Kind struct {
	schema.GroupResource
	// Versions are those that can be read, the best first.
	Versions []string
	// Read converts an object. It cannot fail: what is wrong with the object is in the result.
	Read func(*unstructured.Unstructured) metav1.Object
}

// Kinds lists every optional resource that is read.
func Kinds() []Kind {
	kind := func(group, resource string, read func(*unstructured.Unstructured) metav1.Object, versions ...string) Kind {
		return Kind{schema.GroupResource{Group: group, Resource: resource}, versions, read}
	}
	return []Kind{
		kind("scheduling.volcano.sh", "podgroups", readVolcanoGroup, "v1beta1"),
		kind("scheduling.volcano.sh", "queues", readVolcanoQueue, "v1beta1"),
		kind("topology.volcano.sh", "hypernodes", readHyperNode, "v1alpha1"),
		kind("scheduling.x-k8s.io", "podgroups", readPluginsGroup, "v1alpha1"),
		kind("scheduling.x-k8s.io", "elasticquotas", readPluginsQuota, "v1alpha1"),
		kind("scheduling.sigs.k8s.io", "podgroups", readKoordinatorGroup, "v1alpha1"),
		kind("scheduling.sigs.k8s.io", "elasticquotas", readKoordinatorQuota, "v1alpha1"),
		kind("scheduling.run.ai", "podgroups", readKAIGroup, "v2alpha2"),
		kind("scheduling.run.ai", "queues", readKAIQueue, "v2"),
		kind(BindRequests.Group, BindRequests.Resource, readBindRequest, BindRequests.Version),
		kind("kai.scheduler", "topologies", readKAITopology, "v1alpha1"),
		kind("scheduling.k8s.io", "podgroups", readKubernetesGroup, "v1beta1", "v1alpha3", "v1alpha2"),
	}
}

// decode fills a struct with the object's fields. It returns what is wrong with them, or "".
func decode[T any](u *unstructured.Unstructured, into *T) (fault string) {
	data, err := u.MarshalJSON()
	if err == nil {
		err = json.Unmarshal(data, into)
	}
	if err != nil {
		return fmt.Sprintf("%s %q cannot be read: %v", u.GetKind(), u.GetName(), err)
	}
	return ""
}

// identity returns what tells an object and its version from others.
func identity(u *unstructured.Unstructured) metav1.ObjectMeta {
	return metav1.ObjectMeta{
		Namespace: u.GetNamespace(), Name: u.GetName(), UID: u.GetUID(),
		ResourceVersion: u.GetResourceVersion(), Generation: u.GetGeneration(), CreationTimestamp: u.GetCreationTimestamp(),
	}
}

func resourceOf(u *unstructured.Unstructured, plural string) schema.GroupVersionResource {
	return u.GroupVersionKind().GroupVersion().WithResource(plural)
}

// MaxAmount is where an amount is cut off: 1 PiB, in bytes. Kubernetes accepts
// quantities that overflow an int64, and one such object must not use up Berth's
// limit on sums.
const MaxAmount = 1 << 50

// Amounts converts to Berth's units, rounding up as Kubernetes does. It keeps
// zeros, since a cap of zero is a cap.
func Amounts(list corev1.ResourceList) berth.Resources {
	amounts := make(berth.Resources, len(list))
	for name, quantity := range list {
		scale := resource.Scale(0)
		limit := float64(MaxAmount)
		if name == corev1.ResourceCPU {
			scale = resource.Milli
			limit /= 1000
		}
		switch {
		case quantity.Sign() <= 0:
			amounts[string(name)] = 0
		case quantity.AsApproximateFloat64() >= limit:
			amounts[string(name)] = MaxAmount
		default:
			amounts[string(name)] = quantity.ScaledValue(scale)
		}
	}
	return amounts
}

// Quantities is the reverse of [Amounts].
func Quantities(amounts berth.Resources) corev1.ResourceList {
	list := make(corev1.ResourceList, len(amounts))
	for name, amount := range amounts {
		switch name {
		case berth.CPU:
			list[corev1.ResourceCPU] = *resource.NewMilliQuantity(amount, resource.DecimalSI)
		case berth.Memory:
			list[corev1.ResourceMemory] = *resource.NewQuantity(amount, resource.BinarySI)
		default:
			list[corev1.ResourceName(name)] = *resource.NewQuantity(amount, resource.DecimalSI)
		}
	}
	return list
}
