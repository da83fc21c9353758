// Package translate turns Kubernetes' objects into Berth's: a node into a node, a
// pod into a task and its group, the pods of a gang into a job, and queues into
// quotas. It talks to neither the server nor the scheduler.
package translate

import (
	"maps"
	"reflect"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/berth/berth"
	"github.com/berth/berth/examples/kube/internal/devices"
	"github.com/berth/berth/examples/kube/internal/dialect"
	"github.com/berth/berth/examples/kube/internal/watch"
)

// A Topic is something that the reading of a pod can depend on. Reading a pod lists
// its topics, and a change of the cluster lists those that it touches.
type Topic struct{ kind, namespace, name string }

var (
	// AllPods is a change so rare that every pod is simply read again.
	AllPods = Topic{kind: "pods"}
	// AllNodes says that every node must be translated again.
	AllNodes = Topic{kind: "nodes"}
	// AllQuotas says that [Cluster.Quotas] has changed.
	AllQuotas = Topic{kind: "quotas"}

	namespacesTopic = Topic{kind: "namespaces"}
	gpuSizesTopic   = Topic{kind: "GPU sizes"}
)

// GroupTopic stands for a PodGroup, whether or not it exists.
func GroupTopic(family dialect.Family, namespace, name string) Topic {
	return Topic{string(family), namespace, name}
}

// OwnerTopic stands for a pod's owner, whether or not it exists.
func OwnerTopic(uid types.UID) Topic { return Topic{kind: "owner", name: string(uid)} }

// Node returns the node that a topic asks to be translated again, or "".
func (t Topic) Node() string {
	if t.kind == "node" {
		return t.name
	}
	return ""
}

func nodeTopic(name string) Topic               { return Topic{kind: "node", name: name} }
func namespaceTopic(name string) Topic          { return Topic{kind: "namespace", name: name} }
func claimTopic(key types.NamespacedName) Topic { return Topic{"claim", key.Namespace, key.Name} }
func gpuGroupTopic(name string) Topic           { return Topic{kind: "GPU group", name: name} }

// A Cluster is the objects that say what a pod means.
type Cluster struct {
	// scheduler is the schedulerName that is served.
	scheduler string
	served    map[schema.GroupResource]*watch.Served

	nodes      map[string]*corev1.Node
	namespaces map[string]*corev1.Namespace
	priorities map[string]*schedulingv1.PriorityClass
	claims     map[types.NamespacedName]*corev1.PersistentVolumeClaim
	classes    map[string]*storagev1.StorageClass
	groups     map[Topic]*dialect.Group
	owners     map[Topic]*watch.Owner
	// absent are the owners that the server is known not to have.
	absent map[Topic]bool

	fileQuotas []berth.Quota
	queues     map[types.UID]*dialect.Queue
	levels     map[string]*dialect.Levels
	hyperNodes map[string]*dialect.HyperNode
	// builtTree and builtTiers follow from those. Each is nil until it is needed.
	builtTree  *quotaTree
	builtTiers *tiers

	gpus      gpuGroups
	inventory *devices.Inventory
	// selected are the label keys that some pod's selector has named. Tasks carry
	// no others, or no two pods of a StatefulSet would be alike.
	selected map[string]bool
}

// NewCluster returns an empty cluster, in which pods of this schedulerName are to be scheduled.
func NewCluster(scheduler string) *Cluster {
	return &Cluster{
		scheduler:  scheduler,
		served:     map[schema.GroupResource]*watch.Served{},
		nodes:      map[string]*corev1.Node{},
		namespaces: map[string]*corev1.Namespace{},
		priorities: map[string]*schedulingv1.PriorityClass{},
		claims:     map[types.NamespacedName]*corev1.PersistentVolumeClaim{},
		classes:    map[string]*storagev1.StorageClass{},
		groups:     map[Topic]*dialect.Group{},
		owners:     map[Topic]*watch.Owner{},
		absent:     map[Topic]bool{},
		queues:     map[types.UID]*dialect.Queue{},
		levels:     map[string]*dialect.Levels{},
		hyperNodes: map[string]*dialect.HyperNode{},
		gpus:       newGPUGroups(),
		inventory:  devices.NewInventory(),
		selected:   map[string]bool{},
	}
}

// Set takes in an object, or that it is gone, and returns the topics that this touches.
func (c *Cluster) Set(object metav1.Object, gone bool) []Topic {
	switch o := object.(type) {
	case *corev1.Pod:
		return append(when(!gone && c.noteSelectors(o), AllPods), c.noteGPUGroup(o, gone)...)
	case *corev1.Node:
		return append(when(put(c.nodes, o.Name, o, gone, sameGPUSize), gpuSizesTopic), nodeTopic(o.Name))
	case *corev1.Namespace:
		return when(put(c.namespaces, o.Name, o, gone, sameKeys), namespaceTopic(o.Name), namespacesTopic)
	case *watch.Owner:
		return when(put(c.owners, OwnerTopic(o.UID), o, gone, sameOwner), OwnerTopic(o.UID))
	case *corev1.PersistentVolumeClaim:
		key := types.NamespacedName{Namespace: o.Namespace, Name: o.Name}
		return when(put(c.claims, key, o, gone, sameVersion), claimTopic(key))
	case *dialect.Group:
		topic := GroupTopic(o.Family, o.Namespace, o.Name)
		return when(put(c.groups, topic, o, gone, func(a, b *dialect.Group) bool { return reflect.DeepEqual(a.Spec, b.Spec) }), topic)
	case *dialect.Queue:
		if put(c.queues, o.UID, o, gone, func(a, b *dialect.Queue) bool { return reflect.DeepEqual(a.Spec, b.Spec) }) {
			c.builtTree = nil
			return []Topic{AllQuotas, AllPods}
		}
	case *dialect.HyperNode:
		if put(c.hyperNodes, o.Name, o, gone, func(a, b *dialect.HyperNode) bool { return a.Generation == b.Generation }) {
			c.builtTiers = nil
			return []Topic{AllNodes, AllPods}
		}
	case *dialect.Levels:
		return when(put(c.levels, o.Name, o, gone, sameVersion), AllPods)
	case *schedulingv1.PriorityClass:
		return when(put(c.priorities, o.Name, o, gone, sameVersion), AllPods)
	case *storagev1.StorageClass:
		return when(put(c.classes, o.Name, o, gone, sameVersion), AllPods)
	case *resourcev1.DeviceClass:
		c.inventory.Set(o, gone)
		return []Topic{AllNodes, AllPods}
	case *resourcev1.ResourceSlice, *resourcev1.ResourceClaim:
		var topics []Topic
		for _, node := range c.inventory.Set(o, gone) {
			topics = append(topics, nodeTopic(node))
		}
		return topics
	case *watch.Served:
		return when(put(c.served, o.Resource, o, gone, sameVersion), AllNodes, AllPods)
	}
	return nil
}

// SetFileQuotas takes in the quotas of the quota file.
func (c *Cluster) SetFileQuotas(quotas []berth.Quota) []Topic {
	if reflect.DeepEqual(quotas, c.fileQuotas) {
		return nil
	}
	c.fileQuotas = quotas
	c.builtTree = nil
	return []Topic{AllQuotas, AllPods}
}

// SetAbsent notes that the server has no such owner, so that its pods wait for it no longer.
func (c *Cluster) SetAbsent(owner types.UID) Topic {
	c.absent[OwnerTopic(owner)] = true
	return OwnerTopic(owner)
}

// Forget drops what was noted for a topic on which no pod depends any more.
func (c *Cluster) Forget(topic Topic) { delete(c.absent, topic) }

// Group returns the PodGroup of a [GroupTopic], or nil.
func (c *Cluster) Group(topic Topic) *dialect.Group { return c.groups[topic] }

// put stores or removes an object, and reports whether that made a difference.
func put[K comparable, T any](objects map[K]*T, key K, object *T, gone bool, same func(a, b *T) bool) bool {
	old := objects[key]
	if gone {
		delete(objects, key)
		return old != nil
	}
	objects[key] = object
	return old == nil || !same(old, object)
}

func when(changed bool, topics ...Topic) []Topic {
	if changed {
		return topics
	}
	return nil
}

func sameVersion[P metav1.Object](a, b P) bool {
	return a.GetResourceVersion() == b.GetResourceVersion()
}

func sameKeys[P metav1.Object](a, b P) bool {
	return maps.Equal(a.GetLabels(), b.GetLabels()) && maps.Equal(a.GetAnnotations(), b.GetAnnotations())
}

func sameOwner(a, b *watch.Owner) bool {
	return sameKeys(a, b) && reflect.DeepEqual(a.OwnerReferences, b.OwnerReferences)
}
