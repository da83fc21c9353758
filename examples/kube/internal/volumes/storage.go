package volumes

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/component-helpers/storage/ephemeral"
	"k8s.io/component-helpers/storage/volume"
)

// storage is what the server says.
type storage struct {
	// pods are by UID, and the rest by name.
	pods     map[string]*corev1.Pod
	nodes    map[string]*corev1.Node
	claims   map[types.NamespacedName]*corev1.PersistentVolumeClaim
	volumes  map[string]*corev1.PersistentVolume
	classes  map[string]*storagev1.StorageClass
	drivers  map[string]*storagev1.CSIDriver
	csiNodes map[string]*storagev1.CSINode
	// capacities are by class, and attachments by node. Both are then by UID.
	capacities  map[string]map[string]*storagev1.CSIStorageCapacity
	attachments map[string]map[string]*storagev1.VolumeAttachment

	// unbound are the volumes that a claim could still get. reachable keeps those
	// that each node can use, by name, until one of them or the node changes.
	unbound   map[string]*corev1.PersistentVolume
	reachable map[string][]*corev1.PersistentVolume
}

func newStorage() *storage {
	return &storage{
		pods:        map[string]*corev1.Pod{},
		nodes:       map[string]*corev1.Node{},
		claims:      map[types.NamespacedName]*corev1.PersistentVolumeClaim{},
		volumes:     map[string]*corev1.PersistentVolume{},
		classes:     map[string]*storagev1.StorageClass{},
		drivers:     map[string]*storagev1.CSIDriver{},
		csiNodes:    map[string]*storagev1.CSINode{},
		capacities:  map[string]map[string]*storagev1.CSIStorageCapacity{},
		attachments: map[string]map[string]*storagev1.VolumeAttachment{},
		unbound:     map[string]*corev1.PersistentVolume{},
		reachable:   map[string][]*corev1.PersistentVolume{},
	}
}

func (s *storage) set(object metav1.Object, gone bool) {
	switch o := object.(type) {
	case *corev1.Pod:
		put(s.pods, string(o.UID), o, gone)
	case *corev1.Node:
		put(s.nodes, o.Name, o, gone)
		delete(s.reachable, o.Name)
	case *corev1.PersistentVolumeClaim:
		put(s.claims, keyOf(o), o, gone)
	case *corev1.PersistentVolume:
		put(s.volumes, o.Name, o, gone)
		bound := gone || o.Status.Phase == corev1.VolumeBound
		if !bound || s.unbound[o.Name] != nil {
			clear(s.reachable)
		}
		put(s.unbound, o.Name, o, bound)
	case *storagev1.StorageClass:
		put(s.classes, o.Name, o, gone)
	case *storagev1.CSIDriver:
		put(s.drivers, o.Name, o, gone)
	case *storagev1.CSINode:
		put(s.csiNodes, o.Name, o, gone)
	case *storagev1.CSIStorageCapacity:
		putUnder(s.capacities, o.StorageClassName, o, gone)
	case *storagev1.VolumeAttachment:
		putUnder(s.attachments, o.Spec.NodeName, o, gone)
	}
}

func put[K comparable, V any](m map[K]V, key K, value V, gone bool) {
	m[key] = value
	if gone {
		delete(m, key)
	}
}

func putUnder[V metav1.Object](m map[string]map[string]V, key string, value V, gone bool) {
	if m[key] == nil {
		m[key] = map[string]V{}
	}
	if put(m[key], string(value.GetUID()), value, gone); len(m[key]) == 0 {
		delete(m, key)
	}
}

func keyOf(claim *corev1.PersistentVolumeClaim) types.NamespacedName {
	return types.NamespacedName{Namespace: claim.Namespace, Name: claim.Name}
}

// Claims yields the claim that each of a pod's volumes names, with that volume.
func Claims(pod *corev1.Pod) iter.Seq2[types.NamespacedName, *corev1.Volume] {
	return func(yield func(types.NamespacedName, *corev1.Volume) bool) {
		for i := range pod.Spec.Volumes {
			v := &pod.Spec.Volumes[i]
			key := types.NamespacedName{Namespace: pod.Namespace}
			switch {
			case v.PersistentVolumeClaim != nil:
				key.Name = v.PersistentVolumeClaim.ClaimName
			case v.Ephemeral != nil:
				key.Name = ephemeral.VolumeClaimName(pod, v)
			default:
				continue
			}
			if !yield(key, v) {
				return
			}
		}
	}
}

// IsBound reports whether the volume controller has finished binding the claim.
func IsBound(claim *corev1.PersistentVolumeClaim) bool {
	return claim.Spec.VolumeName != "" && metav1.HasAnnotation(claim.ObjectMeta, volume.AnnBindCompleted)
}

// unboundFor returns the unbound volumes that a node can use.
func (s *storage) unboundFor(node *corev1.Node) []*corev1.PersistentVolume {
	list, known := s.reachable[node.Name]
	if !known {
		for pv := range maps.Values(s.unbound) {
			// One that is kept for a claim stays in the list, since it rules all others out for that claim.
			if pv.Spec.ClaimRef != nil || volume.CheckNodeAffinity(pv, node.Labels) == nil {
				list = append(list, pv)
			}
		}
		slices.SortFunc(list, func(a, b *corev1.PersistentVolume) int { return cmp.Compare(a.Name, b.Name) })
		s.reachable[node.Name] = list
	}
	return list
}
