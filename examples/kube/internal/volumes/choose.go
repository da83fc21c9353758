package volumes

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/component-helpers/storage/volume"

	"github.com/berth/berth/scheduler"
)

var (
	missing   = refuse("volume-missing", "a claim or its persistent volume does not exist").WakeOn()
	elsewhere = refuse("volume-affinity", "a volume cannot be used from the node").WakeOn()
	selected  = refuse("volume-selected", "a claim is being bound for another node").WakeOn(scheduler.TaskGone, scheduler.ClaimDropped)
	noVolume  = refuse("no-volume", "no persistent volume is free or can be provisioned for a claim").WakeOn(scheduler.TaskGone, scheduler.ClaimDropped)
)

func refuse(code, message string) scheduler.Verdict {
	return scheduler.Refuse(code).Because(message).Incurable()
}

// choose says whether the pod can have its volumes on the node, and which the unbound claims would take.
func (s *storage) choose(pod *corev1.Pod, node *corev1.Node, promised *promises) (choice, scheduler.Verdict) {
	var unbound []*corev1.PersistentVolumeClaim
	for key := range Claims(pod) {
		switch claim := s.claims[key]; {
		case claim == nil:
			return choice{}, missing
		case IsBound(claim):
			if verdict := s.reaches(node, s.volumes[claim.Spec.VolumeName]); !verdict.Allowed() {
				return choice{}, verdict
			}
		case !slices.Contains(unbound, claim):
			unbound = append(unbound, claim)
		}
	}
	if len(unbound) == 0 {
		return choice{}, scheduler.Allow
	}
	// The smallest claim goes first, as in kube-scheduler.
	slices.SortStableFunc(unbound, func(a, b *corev1.PersistentVolumeClaim) int {
		return a.Spec.Resources.Requests.Storage().Cmp(*b.Spec.Resources.Requests.Storage())
	})
	c := choice{node: node.Name, volumes: map[types.NamespacedName]string{}}
	own := map[string]*corev1.PersistentVolume{}
	for _, claim := range unbound {
		name, verdict := s.chooseOne(claim, string(pod.UID), node, promised, own)
		if !verdict.Allowed() {
			return choice{}, verdict
		}
		c.volumes[keyOf(claim)] = name
		own[name] = s.volumes[name]
	}
	return c, scheduler.Allow
}

// chooseOne returns the volume for an unbound claim, or "" to have one provisioned.
func (s *storage) chooseOne(
	claim *corev1.PersistentVolumeClaim, task string, node *corev1.Node, promised *promises, own map[string]*corev1.PersistentVolume,
) (string, scheduler.Verdict) {
	shared, isShared := promised.ofClaim(keyOf(claim), task)
	if name := cmp.Or(claim.Spec.VolumeName, shared.volumes[keyOf(claim)]); name != "" {
		return name, s.reaches(node, s.volumes[name])
	}
	// A gang that shares one new claim could not start on several nodes if it had to wait for the claim to be bound.
	chosenNode := cmp.Or(claim.Annotations[volume.AnnSelectedNode], shared.node)
	if chosenNode != "" && chosenNode != node.Name && (!isShared || !servesManyNodes(claim)) {
		return "", selected
	}
	if chosenNode == "" {
		free := slices.DeleteFunc(slices.Clone(s.unboundFor(node)), func(pv *corev1.PersistentVolume) bool { return promised.taken(pv.Name, task) })
		if pv, err := volume.FindMatchingVolume(claim, free, node, own, true, true); err == nil && pv != nil {
			return pv.Name, scheduler.Allow
		}
	}
	if !s.canProvision(claim, node) {
		return "", noVolume
	}
	return "", scheduler.Allow
}

func servesManyNodes(claim *corev1.PersistentVolumeClaim) bool {
	return slices.Contains(claim.Spec.AccessModes, corev1.ReadWriteMany) || slices.Contains(claim.Spec.AccessModes, corev1.ReadOnlyMany)
}

// reaches says whether a node can use a volume.
func (s *storage) reaches(node *corev1.Node, pv *corev1.PersistentVolume) scheduler.Verdict {
	switch {
	case pv == nil:
		return missing
	case volume.CheckNodeAffinity(pv, node.Labels) != nil && volume.CheckNodeAffinity(asCSI(pv), node.Labels) != nil, !inZone(pv, node):
		return elsewhere
	}
	return scheduler.Allow
}

// zoneKeys has the labels by which old volumes say where they are, and the present name of each.
var zoneKeys = map[string]string{
	corev1.LabelFailureDomainBetaZone:   corev1.LabelTopologyZone,
	corev1.LabelFailureDomainBetaRegion: corev1.LabelTopologyRegion,
	corev1.LabelTopologyZone:            corev1.LabelTopologyZone,
	corev1.LabelTopologyRegion:          corev1.LabelTopologyRegion,
}

// inZone is true of any node that has none of those labels.
func inZone(pv *corev1.PersistentVolume, node *corev1.Node) bool {
	zoned := false
	outside := false
	for key, present := range zoneKeys {
		zoned = zoned || node.Labels[key] != ""
		if zones := pv.Labels[key]; zones != "" {
			outside = outside || !slices.Contains(strings.Split(zones, "__"), cmp.Or(node.Labels[key], node.Labels[present]))
		}
	}
	return !zoned || !outside
}

func (s *storage) canProvision(claim *corev1.PersistentVolumeClaim, node *corev1.Node) bool {
	class := s.classes[volume.GetPersistentVolumeClaimClass(claim)]
	if class == nil || class.Provisioner == "" || class.Provisioner == volume.NotSupportedProvisioner {
		return false
	}
	allows := func(term corev1.TopologySelectorTerm) bool { return inTopology(term, node) }
	if len(class.AllowedTopologies) > 0 && !slices.ContainsFunc(class.AllowedTopologies, allows) {
		return false
	}
	if driver := s.drivers[class.Provisioner]; driver == nil || driver.Spec.StorageCapacity == nil || !*driver.Spec.StorageCapacity {
		return true
	}
	for _, capacity := range s.capacities[class.Name] {
		if hasRoom(capacity, claim, node) {
			return true
		}
	}
	return false
}

func inTopology(term corev1.TopologySelectorTerm, node *corev1.Node) bool {
	for _, e := range term.MatchLabelExpressions {
		if value, ok := node.Labels[e.Key]; !ok || !slices.Contains(e.Values, value) {
			return false
		}
	}
	return len(term.MatchLabelExpressions) > 0
}

func hasRoom(capacity *storagev1.CSIStorageCapacity, claim *corev1.PersistentVolumeClaim, node *corev1.Node) bool {
	largest := cmp.Or(capacity.MaximumVolumeSize, capacity.Capacity)
	if largest == nil || largest.Cmp(*claim.Spec.Resources.Requests.Storage()) < 0 {
		return false
	}
	selector, err := metav1.LabelSelectorAsSelector(capacity.NodeTopology)
	return err == nil && selector.Matches(labels.Set(node.Labels))
}
