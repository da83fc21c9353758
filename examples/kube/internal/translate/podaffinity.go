package translate

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/berth/berth"
)

const (
	namespaceLabel = fieldPrefix + "metadata.namespace"
	ownerLabel     = fieldPrefix + "metadata.owner"
)

// nobody selects no task. An empty selector would select the job's own.
var nobody = []berth.Requirement{{Key: fieldPrefix + "nobody", Operator: berth.Exists}}

// A podTerm is a term of pod affinity or anti-affinity. A required one has no weight.
type podTerm struct {
	corev1.PodAffinityTerm
	weight int32
	anti   bool
}

func podTerms(pod *corev1.Pod) (terms []podTerm) {
	add := func(required []corev1.PodAffinityTerm, preferred []corev1.WeightedPodAffinityTerm, anti bool) {
		for _, t := range required {
			terms = append(terms, podTerm{t, 0, anti})
		}
		for _, t := range preferred {
			terms = append(terms, podTerm{t.PodAffinityTerm, t.Weight, anti})
		}
	}
	if a := pod.Spec.Affinity; a != nil && a.PodAffinity != nil {
		add(a.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution, a.PodAffinity.PreferredDuringSchedulingIgnoredDuringExecution, false)
	}
	if a := pod.Spec.Affinity; a != nil && a.PodAntiAffinity != nil {
		add(requiredAntiAffinity(pod), a.PodAntiAffinity.PreferredDuringSchedulingIgnoredDuringExecution, true)
	}
	return terms
}

func requiredAntiAffinity(pod *corev1.Pod) []corev1.PodAffinityTerm {
	if a := pod.Spec.Affinity; a != nil && a.PodAntiAffinity != nil {
		return a.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	}
	return nil
}

// noteSelectors adds the keys by which a pod selects others, and reports whether any is new.
func (c *Cluster) noteSelectors(pod *corev1.Pod) bool {
	before := len(c.selected)
	note := func(list []berth.Requirement) {
		c.selected[namespaceLabel] = true
		for _, r := range list {
			c.selected[r.Key] = true
		}
	}
	member := c.IsMember(pod)
	for _, t := range podTerms(pod) {
		if member || t.anti && t.weight == 0 {
			note(labelRequirements(t.LabelSelector))
		}
	}
	for _, s := range pod.Spec.TopologySpreadConstraints {
		if member {
			note(spreadRequirements(pod, s))
		}
	}
	return len(c.selected) > before
}

func (r *reading) readLabels() {
	if !r.selected[namespaceLabel] {
		return
	}
	r.label(namespaceLabel, r.pod.Namespace)
	for key, value := range r.pod.Labels {
		if r.selected[key] {
			r.label(key, value)
		}
	}
}

func (r *reading) label(key, value string) {
	g := &r.out.group
	if g.Labels == nil {
		g.Labels = map[string]string{}
	}
	g.Labels[key] = value
}

// readPodAffinity need not read matchLabelKeys, which the server merges into the selector.
func (r *reading) readPodAffinity() {
	g := &r.out.group
	for _, t := range podTerms(r.pod) {
		if a := r.affinity(t.PodAffinityTerm, t.weight); t.anti {
			g.Avoid = append(g.Avoid, a)
		} else {
			g.Near = append(g.Near, a)
		}
	}
	// In Kubernetes, a pod meets a required term only if it meets them all.
	var all []berth.Requirement
	for _, a := range g.Near {
		if !a.Soft {
			all = append(all, a.Selector...)
		}
	}
	for i := range g.Near {
		if !g.Near[i].Soft {
			g.Near[i].Selector = all
		}
	}
}

func (r *reading) affinity(term corev1.PodAffinityTerm, weight int32) berth.Affinity {
	a := berth.Affinity{Key: term.TopologyKey, Selector: nobody, Soft: weight > 0, Weight: int(weight)}
	if scope, some := r.scope(term); some && term.LabelSelector != nil {
		a.Selector = append(labelRequirements(term.LabelSelector), scope)
	}
	return a
}

// scope returns the namespaces in which a term selects pods. It is false if there are none.
func (r *reading) scope(term corev1.PodAffinityTerm) (berth.Requirement, bool) {
	names := slices.Clone(term.Namespaces)
	switch selector, err := metav1.LabelSelectorAsSelector(term.NamespaceSelector); {
	case term.NamespaceSelector == nil && len(names) == 0:
		names = []string{r.pod.Namespace}
	case term.NamespaceSelector == nil || err != nil:
	case selector.Empty():
		return berth.Requirement{Key: namespaceLabel, Operator: berth.Exists}, true
	default:
		r.dependOn(namespacesTopic)
		for name, namespace := range r.namespaces {
			if selector.Matches(labels.Set(namespace.Labels)) {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return oneOf(namespaceLabel, slices.Compact(names)...), len(names) > 0
}

func oneOf(key string, values ...string) berth.Requirement {
	return berth.Requirement{Key: key, Operator: berth.In, Values: values}
}

func labelRequirements(s *metav1.LabelSelector) (list []berth.Requirement) {
	if s == nil {
		return nil
	}
	for _, key := range slices.Sorted(maps.Keys(s.MatchLabels)) {
		list = append(list, oneOf(key, s.MatchLabels[key]))
	}
	for _, e := range s.MatchExpressions {
		list = append(list, berth.Requirement{Key: e.Key, Operator: berth.Operator(e.Operator), Values: e.Values})
	}
	return list
}

func spreadRequirements(pod *corev1.Pod, s corev1.TopologySpreadConstraint) []berth.Requirement {
	list := labelRequirements(s.LabelSelector)
	for _, key := range s.MatchLabelKeys {
		if value, ok := pod.Labels[key]; ok && s.LabelSelector != nil {
			list = append(list, oneOf(key, value))
		}
	}
	return list
}

func (r *reading) readSpread() {
	g := &r.out.group
	for _, s := range r.pod.Spec.TopologySpreadConstraints {
		spread := berth.Spread{
			Key: s.TopologyKey, MaxSkew: int(s.MaxSkew), Selector: nobody, Soft: s.WhenUnsatisfiable == corev1.ScheduleAnyway,
			IgnoreSelector: s.NodeAffinityPolicy != nil && *s.NodeAffinityPolicy == corev1.NodeInclusionPolicyIgnore,
			HonorTaints:    s.NodeTaintsPolicy != nil && *s.NodeTaintsPolicy == corev1.NodeInclusionPolicyHonor,
		}
		// kube-scheduler counts no pod for an empty selector.
		if list := spreadRequirements(r.pod, s); len(list) > 0 {
			spread.Selector = slices.Concat(list, []berth.Requirement{oneOf(namespaceLabel, r.pod.Namespace)})
		}
		if s.MinDomains != nil {
			spread.MinDomains = int(*s.MinDomains)
		}
		g.Spread = append(g.Spread, spread)
	}

	// Replicas that say nothing get kube-scheduler's defaults.
	owner := metav1.GetControllerOfNoCopy(r.pod)
	if g.Spread == nil && owner != nil && slices.Contains([]string{"ReplicaSet", "StatefulSet", "ReplicationController"}, owner.Kind) {
		r.label(ownerLabel, string(owner.UID))
		replicas := []berth.Requirement{oneOf(ownerLabel, string(owner.UID))}
		g.Spread = []berth.Spread{
			{Key: nameLabel, MaxSkew: 3, Selector: replicas, Soft: true},
			{Key: corev1.LabelTopologyZone, MaxSkew: 5, Selector: replicas, Soft: true},
		}
	}
}
