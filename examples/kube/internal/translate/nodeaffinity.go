package translate

import (
	corev1 "k8s.io/api/core/v1"
	schedulinghelpers "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/klog/v2"

	"github.com/berth/berth"
	"github.com/berth/berth/examples/kube/internal/watch"
)

func (r *reading) readNodeAffinity() {
	g := &r.out.group
	for key, value := range r.pod.Spec.NodeSelector {
		r.selectNodes(key, value)
	}
	for _, feature := range watch.Features(r.pod) {
		r.selectNodes(featurePrefix+feature, "true")
	}
	a := r.pod.Spec.Affinity
	if a == nil || a.NodeAffinity == nil {
		return
	}
	if required := a.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution; required != nil {
		for _, term := range required.NodeSelectorTerms {
			if list := nodeRequirements(term); list != nil {
				g.NodeTerms = append(g.NodeTerms, list)
			}
		}
		if g.NodeTerms == nil {
			r.obstruct("no node can match the pod's required nodeAffinity")
		}
	}
	for _, p := range a.NodeAffinity.PreferredDuringSchedulingIgnoredDuringExecution {
		if list := nodeRequirements(p.Preference); list != nil {
			g.NodePreferences = append(g.NodePreferences, berth.NodePreference{Weight: int(p.Weight), Requirements: list})
		}
	}
}

func (r *reading) selectNodes(key, value string) {
	g := &r.out.group
	if g.NodeSelector == nil {
		g.NodeSelector = map[string][]string{}
	}
	g.NodeSelector[key] = []string{value}
}

// requireOfNodes adds requirements to each of the pod's alternatives.
func (r *reading) requireOfNodes(list ...berth.Requirement) {
	g := &r.out.group
	if g.NodeTerms == nil && len(list) > 0 {
		g.NodeTerms = make([][]berth.Requirement, 1)
	}
	for i := range g.NodeTerms {
		g.NodeTerms[i] = append(g.NodeTerms[i], list...)
	}
}

// nodeRequirements returns nil for a term that matches no node, as an empty or invalid one does in Kubernetes.
func nodeRequirements(term corev1.NodeSelectorTerm) (list []berth.Requirement) {
	if _, err := nodeaffinity.NewNodeSelector(&corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{term}}); err != nil {
		return nil
	}
	return append(requirements("", term.MatchExpressions), requirements(fieldPrefix, term.MatchFields)...)
}

func requirements(prefix string, expressions []corev1.NodeSelectorRequirement) (list []berth.Requirement) {
	for _, e := range expressions {
		list = append(list, berth.Requirement{Key: prefix + e.Key, Operator: berth.Operator(e.Operator), Values: e.Values})
	}
	return list
}

func (r *reading) readTolerations() {
	g := &r.out.group
	for _, t := range r.pod.Spec.Tolerations {
		// Leaving out another operator, such as Gt, can only keep the pod off a node.
		if exists := t.Operator == corev1.TolerationOpExists; exists || t.Operator == corev1.TolerationOpEqual || t.Operator == "" {
			g.Tolerations = append(g.Tolerations, berth.Toleration{Key: t.Key, Value: t.Value, AnyValue: exists, Effect: string(t.Effect)})
		}
	}
	cordon := corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule}
	g.IgnoresCordon = schedulinghelpers.TolerationsTolerateTaint(klog.Background(), r.pod.Spec.Tolerations, &cordon, false)
}
