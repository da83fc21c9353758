package main

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// unsupported names the pod's hard constraints that Berth cannot honour, other
// than node affinity. Soft constraints are ignored, as a scheduler may.
func unsupported(pod *corev1.Pod) []string {
	var found []string
	spec := &pod.Spec
	if a := spec.Affinity; a != nil && a.PodAffinity != nil && len(a.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution) > 0 {
		found = append(found, "required podAffinity")
	}
	if len(antiAffinity(pod)) > 0 {
		found = append(found, "required podAntiAffinity")
	}
	for _, c := range spec.TopologySpreadConstraints {
		if c.WhenUnsatisfiable == corev1.DoNotSchedule {
			found = append(found, fmt.Sprintf("topologySpreadConstraints over %q with DoNotSchedule", c.TopologyKey))
		}
	}
	for _, c := range slices.Concat(spec.InitContainers, spec.Containers) {
		for _, port := range c.Ports {
			if port.HostPort != 0 {
				found = append(found, fmt.Sprintf("hostPort %d", port.HostPort))
			}
		}
	}
	for _, v := range spec.Volumes {
		switch {
		case v.PersistentVolumeClaim != nil || v.Ephemeral != nil:
			found = append(found, fmt.Sprintf("the persistentVolumeClaim of volume %q", v.Name))
		case !mountsAnywhere(&v.VolumeSource):
			found = append(found, fmt.Sprintf("the attached disk of volume %q", v.Name))
		}
	}
	if len(spec.ResourceClaims) > 0 {
		found = append(found, "resourceClaims")
	}
	if spec.SchedulingGroup != nil {
		found = append(found, "schedulingGroup")
	}
	return found
}

// mountsAnywhere lists the harmless kinds, so that a new kind is held back.
func mountsAnywhere(v *corev1.VolumeSource) bool {
	return v.ConfigMap != nil || v.Secret != nil || v.Projected != nil || v.DownwardAPI != nil ||
		v.EmptyDir != nil || v.HostPath != nil || v.Image != nil || v.NFS != nil || v.CSI != nil
}

// A selector gives, for each node label, the sorted values that are accepted.
type selector = map[string][]string

// nodeSelector joins the pod's nodeSelector and required node affinity.
func nodeSelector(pod *corev1.Pod) (selector, error) {
	base := selector{}
	for key, value := range pod.Spec.NodeSelector {
		base[key] = []string{value}
	}
	a := pod.Spec.Affinity
	if a == nil || a.NodeAffinity == nil || a.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution == nil {
		return base, nil
	}
	var joined selector
	for _, term := range a.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms {
		next, err := narrow(base, term)
		switch {
		case err != nil:
			return nil, err
		case next == nil:
		case joined == nil:
			joined = next
		case !widen(joined, next):
			return nil, errors.New("required nodeAffinity whose terms differ in more than the values of one key")
		}
	}
	if joined == nil {
		return nil, errors.New("required nodeAffinity that no node can match")
	}
	return joined, nil
}

// narrow returns base AND term, or nil if no node can match that.
func narrow(base selector, term corev1.NodeSelectorTerm) (selector, error) {
	requirements := slices.Clone(term.MatchExpressions)
	for _, field := range term.MatchFields {
		field.Key = fieldPrefix + field.Key
		requirements = append(requirements, field)
	}
	if len(requirements) == 0 {
		return nil, nil // in Kubernetes, an empty term matches nothing
	}
	s := maps.Clone(base)
	for _, r := range requirements {
		if r.Operator != corev1.NodeSelectorOpIn {
			return nil, fmt.Errorf("required nodeAffinity with the operator %s on %q", r.Operator, r.Key)
		}
		values := sortedSet(r.Values)
		if earlier, ok := s[r.Key]; ok {
			values = slices.DeleteFunc(values, func(v string) bool {
				_, both := slices.BinarySearch(earlier, v)
				return !both
			})
		}
		if len(values) == 0 {
			return nil, nil
		}
		s[r.Key] = values
	}
	return s, nil
}

// widen makes s mean s OR other, and reports whether one selector can say that.
func widen(s, other selector) bool {
	var differing []string
	for key, values := range s {
		if other[key] == nil {
			return false
		}
		if !slices.Equal(values, other[key]) {
			differing = append(differing, key)
		}
	}
	if len(s) != len(other) || len(differing) > 1 {
		return false
	}
	for _, key := range differing {
		s[key] = sortedSet(slices.Concat(s[key], other[key]))
	}
	return true
}

func sortedSet(values []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(values)))
}

func antiAffinity(pod *corev1.Pod) []corev1.PodAffinityTerm {
	if a := pod.Spec.Affinity; a != nil && a.PodAntiAffinity != nil {
		return a.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	}
	return nil
}

// repels reports whether the required anti-affinity of a placed pod may apply
// to a waiting one, for which it is then a hard constraint too. Namespaces are
// not watched, so a namespace selector is taken to match.
func repels(placed, waiting *corev1.Pod) bool {
	return slices.ContainsFunc(antiAffinity(placed), func(term corev1.PodAffinityTerm) bool {
		inScope := term.NamespaceSelector != nil || slices.Contains(term.Namespaces, waiting.Namespace) ||
			len(term.Namespaces) == 0 && placed.Namespace == waiting.Namespace
		if !inScope {
			return false
		}
		s, err := metav1.LabelSelectorAsSelector(term.LabelSelector)
		return err != nil || s.Matches(labels.Set(waiting.Labels))
	})
}
