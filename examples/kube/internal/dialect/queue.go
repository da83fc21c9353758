package dialect

import (
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth/berth"
)

// A Queue is a Queue or an ElasticQuota of any family.
type Queue struct {
	metav1.ObjectMeta
	Family   Family
	Resource schema.GroupVersionResource
	Spec     QueueSpec
	// Allocated is what the status of a Volcano Queue says now.
	Allocated berth.Resources
}

// A QueueSpec is a quota, and what else a queue asks of its pods.
type QueueSpec struct {
	// Quota has the names that the family itself uses.
	Quota    berth.Quota
	Priority int
	// Root says that the object only stands for the whole cluster.
	Root bool
	// Namespaces are those whose pods belong here if they name no queue.
	Namespaces []string
	// Closed says why no more pods may start.
	Closed string

	Unreclaimable bool
	// PreemptAfter and ReclaimAfter are how long a job is safe. Nil leaves it to the parent.
	PreemptAfter, ReclaimAfter *time.Duration
	// Affinity is added to that of the queue's pods.
	Required  []corev1.NodeSelectorRequirement
	Preferred []corev1.NodeSelectorRequirement

	// Warnings name what the object asks for and does not get.
	Warnings []string
}

// IsDefault reports whether a queue of this name is built into some family, and so needs no object.
func IsDefault(queue string) bool {
	return slices.Contains([]string{volcanoDefault, kaiDefault, koordinatorDefault, koordinatorSystem}, queue)
}

// DefaultQueue returns the name of the queue that takes the family's other pods, if it has one.
func (f Family) DefaultQueue() string {
	return map[Family]string{Volcano: volcanoDefault, KAI: kaiDefault, Koordinator: koordinatorDefault}[f]
}

func newQueue(u *unstructured.Unstructured, family Family, plural, fault string) *Queue {
	return &Queue{
		ObjectMeta: identity(u), Family: family, Resource: resourceOf(u, plural),
		Spec: QueueSpec{Quota: berth.Quota{Name: u.GetName()}, Closed: fault},
	}
}

func (s *QueueSpec) warn(format string, args ...any) {
	s.Warnings = append(s.Warnings, fmt.Sprintf(format, args...))
}

// setBounds takes what other schedulers accept and Berth would refuse.
func (s *QueueSpec) setBounds(guarantee, limit berth.Resources) {
	const pods = string(corev1.ResourcePods)
	if _, capped := limit[pods]; capped {
		s.warn("the cap on the number of pods is not kept")
	}
	delete(guarantee, pods)
	delete(limit, pods)
	for _, name := range slices.Sorted(maps.Keys(limit)) {
		if guarantee[name] > limit[name] {
			s.warn("the guarantee of %s is cut to its cap", name)
			guarantee[name] = limit[name]
		}
	}
	s.Quota.Min = guarantee
	s.Quota.Max = limit
}
