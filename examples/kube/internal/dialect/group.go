package dialect

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth/berth"
)

// A Group is a PodGroup of any family.
type Group struct {
	metav1.ObjectMeta
	Family   Family
	Resource schema.GroupVersionResource
	Spec     GroupSpec
	// Status is what the object says now, as far as a scheduler writes it.
	Status GroupStatus

	// conditions are those of Kubernetes' own kind, which a patch must repeat.
	conditions []metav1.Condition
}

// A GroupSpec is what a PodGroup asks for.
type GroupSpec struct {
	// Fault says why the group cannot be honoured. Its pods then wait.
	Fault string
	// Keys are the object's labels and annotations that mean something here.
	Keys Keys
	// OneRun says that a controller made the group, and so makes another for another run.
	OneRun bool

	// Minimum is at least 1. Loose means that the pods are no gang at all.
	Minimum int
	Loose   bool
	// Indivisible says that no pod may be evicted without all the others.
	Indivisible  bool
	MinResources berth.Resources
	Topology     Topology

	// RoleKey is the key by which a pod names one of Roles.
	RoleKey string
	// Roles is the root of a tree. It has no name.
	Roles Role
	// Policies each sort pods into further roles.
	Policies []Policy

	Queue         string
	PriorityClass string
	// Preemptibility has the values of KAI's key.
	Preemptibility string
	NeverPreempts  bool
	// PreemptionDelay is how long the group waits before it evicts.
	PreemptionDelay time.Duration
	// Releasable says that the group's own scheduler evicts what is left of a broken gang.
	Releasable bool
}

// A Role is a part of a gang that has a minimum or a topology of its own.
type Role struct {
	Name string
	// Minimum counts pods. It is for a role with no children.
	Minimum  int
	Children []Role
	// MinChildren is how many children must have their minimums. Nil means all.
	MinChildren *int
	Topology    Topology
}

// A Policy makes a role of each set of pods that it selects and that agree in Keys.
type Policy struct {
	Name     string
	Selector *metav1.LabelSelector
	Keys     []string
	// Size is each role's minimum, and MinRoles how many roles the gang needs.
	Size, MinRoles int
	Topology       Topology
}

// A Topology keeps pods close. The zero value does not.
type Topology struct {
	// Required and Preferred are keys of node labels. Levels may name a [Levels] that has them.
	Levels, Required, Preferred string
	// Tiered means a tier of [HyperNode] instead: by name, or else the highest up to MaxTier.
	Tiered   bool
	TierName string
	MaxTier  int
	// Soft makes the tier a preference.
	Soft bool
}

// Levels is a named list of the keys of node labels, the widest first.
type Levels struct {
	metav1.ObjectMeta
	Keys []string
}

// A GroupStatus is how far a gang has come.
type GroupStatus struct {
	// Phase and the counts are Volcano's.
	Phase                      string
	Running, Succeeded, Failed int
	// Scheduled says that the gang has its minimum. If not, Message may say why.
	Scheduled bool
	Message   string
}

// Progress is what the host knows of a group's pods.
type Progress struct {
	// Placed counts the pods that have been given a node, finished ones included.
	Placed                     int
	Running, Succeeded, Failed int
	// Refusal says why the group's queue does not admit it.
	Refusal string
	// Waits says why its pods wait, if they do.
	Waits string
}

// A Patch is a JSON merge patch of an object, or of its subresource.
type Patch struct {
	Body        []byte
	Subresource []string
}

// StatusPatch returns what makes the object tell of this progress. It is false if
// nothing is to be written: the object is up to date, or its status is the work of
// its family's controller.
func (g *Group) StatusPatch(p Progress, now time.Time) (Patch, bool) {
	switch g.Family {
	case Volcano:
		return volcanoGroupPatch(g, p, now)
	case Kubernetes:
		return kubernetesGroupPatch(g, p, now)
	default:
		return Patch{}, false
	}
}

func newGroup(u *unstructured.Unstructured, family Family, fault string, minimum int) *Group {
	g := &Group{ObjectMeta: identity(u), Family: family, Resource: resourceOf(u, "podgroups")}
	g.Spec = GroupSpec{
		Fault:   fault,
		Keys:    Keys{Labels: Known(u.GetLabels()), Annotations: Known(u.GetAnnotations())},
		OneRun:  len(u.GetOwnerReferences()) > 0,
		Minimum: max(minimum, 1),
	}
	return g
}
