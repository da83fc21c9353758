package watch

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	resourcev1 "k8s.io/api/resource/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"

	"github.com/berth/berth/examples/kube/internal/dialect"
)

// builtinSources returns the kinds that every server has.
func builtinSources(c Clients, scheduler string) []*source {
	core := c.Typed.CoreV1().RESTClient()
	storage := c.Typed.StorageV1().RESTClient()
	sources := []*source{
		typed(core, "pods", func(pod *corev1.Pod) { trimPod(pod, scheduler) }),
		typed(core, "nodes", trimNode),
		typed(core, "namespaces", func(n *corev1.Namespace) { n.Annotations = dialect.Known(n.Annotations) }),
		// These two are written back, so they stay whole.
		typed(core, "persistentvolumeclaims", whole[*corev1.PersistentVolumeClaim]),
		typed(core, "persistentvolumes", whole[*corev1.PersistentVolume]),
		typed(storage, "storageclasses", bare[*storagev1.StorageClass]),
		typed(storage, "csinodes", bare[*storagev1.CSINode]),
		typed(storage, "csidrivers", bare[*storagev1.CSIDriver]),
		typed(storage, "csistoragecapacities", bare[*storagev1.CSIStorageCapacity]),
		typed(storage, "volumeattachments", bare[*storagev1.VolumeAttachment]),
		typed(c.Typed.PolicyV1().RESTClient(), "poddisruptionbudgets", bare[*policyv1.PodDisruptionBudget]),
		typed(c.Typed.SchedulingV1().RESTClient(), "priorityclasses", bare[*schedulingv1.PriorityClass]),
	}
	for _, resource := range ownerResources {
		sources = append(sources, owners(c, resource))
	}
	return sources
}

// optionalKinds returns those of other schedulers, and those that came with Kubernetes 1.34.
func optionalKinds(c Clients) (kinds []optionalKind) {
	for _, kind := range dialect.Kinds() {
		kinds = append(kinds, optionalKind{kind.GroupResource, kind.Versions, func(version string) *source { return custom(c, kind, version) }})
	}
	return append(kinds,
		ofDevices(c, "deviceclasses", bare[*resourcev1.DeviceClass]),
		ofDevices(c, "resourceslices", bare[*resourcev1.ResourceSlice]),
		ofDevices(c, "resourceclaims", whole[*resourcev1.ResourceClaim]))
}

func ofDevices[T any, P object[T]](c Clients, resource string, trim func(P)) optionalKind {
	return optionalKind{resourcev1.Resource(resource), []string{"v1"}, func(string) *source {
		return typed(c.Typed.ResourceV1().RESTClient(), resource, trim)
	}}
}

func custom(c Clients, kind dialect.Kind, version string) *source {
	client := c.Dynamic.Resource(kind.WithVersion(version))
	return &source{
		informer: cache.NewSharedInformer(&cache.ListWatch{
			ListWithContextFunc:  func(ctx context.Context, o metav1.ListOptions) (runtime.Object, error) { return client.List(ctx, o) },
			WatchFuncWithContext: client.Watch,
		}, &unstructured.Unstructured{}, 0),
		trim: func(object any) any {
			if u, ok := object.(*unstructured.Unstructured); ok {
				return kind.Read(u)
			}
			return object
		},
	}
}

func whole[P metav1.Object](P) {}

func bare[P metav1.Object](o P) { o.SetAnnotations(nil) }

type object[T any] interface {
	*T
	runtime.Object
	metav1.Object
}

func typed[T any, P object[T]](client rest.Interface, resource string, trim func(P)) *source {
	return &source{
		informer: cache.NewSharedInformer(cache.NewListWatchFromClient(client, resource, metav1.NamespaceAll, fields.Everything()), P(new(T)), 0),
		trim: func(object any) any {
			if o, ok := object.(P); ok {
				o.SetManagedFields(nil)
				trim(o)
			}
			return object
		},
	}
}

// An Owner is the metadata of a pod's controller, or of that one's.
type Owner struct{ metav1.ObjectMeta }

var ownerResources = map[schema.GroupKind]schema.GroupVersionResource{
	{Group: "apps", Kind: "ReplicaSet"}:  {Group: "apps", Version: "v1", Resource: "replicasets"},
	{Group: "apps", Kind: "Deployment"}:  {Group: "apps", Version: "v1", Resource: "deployments"},
	{Group: "apps", Kind: "StatefulSet"}: {Group: "apps", Version: "v1", Resource: "statefulsets"},
	{Group: "apps", Kind: "DaemonSet"}:   {Group: "apps", Version: "v1", Resource: "daemonsets"},
	{Group: "batch", Kind: "Job"}:        {Group: "batch", Version: "v1", Resource: "jobs"},
	{Group: "batch", Kind: "CronJob"}:    {Group: "batch", Version: "v1", Resource: "cronjobs"},
}

// OwnerResource returns the resource of an owner, if owners of its kind are followed.
func OwnerResource(ref *metav1.OwnerReference) (schema.GroupVersionResource, bool) {
	resource, ok := ownerResources[schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind).GroupKind()]
	return resource, ok
}

func owners(c Clients, resource schema.GroupVersionResource) *source {
	client := c.Metadata.Resource(resource)
	return &source{
		informer: cache.NewSharedInformer(&cache.ListWatch{
			ListWithContextFunc:  func(ctx context.Context, o metav1.ListOptions) (runtime.Object, error) { return client.List(ctx, o) },
			WatchFuncWithContext: client.Watch,
		}, &metav1.PartialObjectMetadata{}, 0),
		trim: func(object any) any {
			o, ok := object.(*metav1.PartialObjectMetadata)
			if !ok {
				return object
			}
			return &Owner{metav1.ObjectMeta{
				Namespace: o.Namespace, Name: o.Name, UID: o.UID, ResourceVersion: o.ResourceVersion,
				Labels: dialect.Known(o.Labels), Annotations: dialect.Known(o.Annotations), OwnerReferences: o.OwnerReferences,
			}}
		},
	}
}
