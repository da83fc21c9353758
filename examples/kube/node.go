package main

import (
	"maps"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/berth/berth"
)

// Some fields of a node reach Berth as labels. A real label has no colon, so
// none can clash with these.
const (
	fieldPrefix  = "field:"
	nameLabel    = fieldPrefix + "metadata.name"
	maxPodsLabel = fieldPrefix + "status.allocatable.pods"
)

func toNode(node *corev1.Node) berth.Node {
	n := berth.Node{
		Name:        node.Name,
		Allocatable: toResources(node.Status.Allocatable),
		Cordoned:    node.Spec.Unschedulable,
	}
	// The limit on pods is a filter (see podRules). As a resource, every quota
	// would have to guarantee it.
	n.Labels = map[string]string{
		nameLabel:    node.Name,
		maxPodsLabel: strconv.FormatInt(n.Allocatable[string(corev1.ResourcePods)], 10),
	}
	delete(n.Allocatable, string(corev1.ResourcePods))
	maps.Copy(n.Labels, node.Labels)
	for _, t := range node.Spec.Taints {
		if t.Effect != corev1.TaintEffectPreferNoSchedule {
			n.Taints = append(n.Taints, berth.Taint{Key: t.Key, Value: t.Value, Effect: string(t.Effect)})
		}
	}
	return n
}
