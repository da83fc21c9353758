package dialect

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// disruptionMode is a string in v1alpha2, and an object in later versions.
type disruptionMode struct{ all bool }

func (m *disruptionMode) UnmarshalJSON(data []byte) error {
	var name string
	if json.Unmarshal(data, &name) == nil {
		m.all = name == "PodGroup"
		return nil
	}
	var choice struct{ All *struct{} }
	err := json.Unmarshal(data, &choice)
	m.all = choice.All != nil
	return err
}

func readKubernetesGroup(u *unstructured.Unstructured) metav1.Object {
	var o struct {
		Spec struct {
			SchedulingPolicy            struct{ Gang *struct{ MinCount int } }
			SchedulingConstraints       struct{ Topology []struct{ Key string } }
			DisruptionMode              disruptionMode
			PriorityClassName           string
			PreemptionPolicy            corev1.PreemptionPolicy
			ParentCompositePodGroupName string
		}
		Status struct{ Conditions []metav1.Condition }
	}
	g := newGroup(u, Kubernetes, decode(u, &o), 1)
	s := &g.Spec
	s.PriorityClass = o.Spec.PriorityClassName
	s.NeverPreempts = o.Spec.PreemptionPolicy == corev1.PreemptNever
	s.Indivisible = o.Spec.DisruptionMode.all
	// The server allows one key.
	for _, level := range o.Spec.SchedulingConstraints.Topology {
		s.Topology.Required = level.Key
	}
	if gang := o.Spec.SchedulingPolicy.Gang; gang != nil {
		s.Minimum = max(gang.MinCount, 1)
	} else {
		s.Loose = !s.Indivisible && s.Topology == Topology{}
	}
	if parent := o.Spec.ParentCompositePodGroupName; parent != "" {
		s.Fault = fmt.Sprintf("this scheduler cannot honour the CompositePodGroup %q", parent)
	}

	if c := meta.FindStatusCondition(o.Status.Conditions, scheduledCondition(g)); c != nil {
		g.Status.Scheduled = c.Status == metav1.ConditionTrue
		g.Status.Message = c.Message
	}
	g.conditions = o.Status.Conditions
	return g
}

func scheduledCondition(g *Group) string {
	if g.Resource.Version == "v1alpha2" {
		return "PodGroupScheduled"
	}
	return "PodGroupInitiallyScheduled"
}

// kubernetesGroupPatch keeps the condition up to date until it is true, which it then stays.
func kubernetesGroupPatch(g *Group, p Progress, now time.Time) (Patch, bool) {
	c := metav1.Condition{Type: scheduledCondition(g), ObservedGeneration: g.Generation, LastTransitionTime: metav1.NewTime(now)}
	switch {
	case g.Status.Scheduled:
		return Patch{}, false
	case p.Placed >= g.Spec.Minimum:
		c.Status = metav1.ConditionTrue
		c.Reason = "Scheduled"
	case p.Waits == "" || p.Waits == g.Status.Message:
		return Patch{}, false
	default:
		c.Status = metav1.ConditionFalse
		c.Reason = corev1.PodReasonUnschedulable
		c.Message = p.Waits
	}
	conditions := slices.Clone(g.conditions)
	meta.SetStatusCondition(&conditions, c)
	status := map[string][]metav1.Condition{"conditions": conditions}
	return Patch{Body: statusPatch(g.ResourceVersion, status), Subresource: []string{"status"}}, true
}
