package dialect

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/berth/berth"
	"github.com/berth/berth/scheduler"
)

const (
	// GPU is the resource that KAI's shares and quotas are of.
	GPU = "nvidia.com/gpu"
	// KAIName is the schedulerName whose pods KAI's pod-grouper gives PodGroups.
	KAIName = "kai-scheduler"
	// KAIProtectedPriority is the priority from which KAI evicts no pod that does not allow it.
	KAIProtectedPriority = 100

	kaiDefault       = "default-queue"
	kaiQueuePriority = 100
)

type kaiTopology struct{ Topology, RequiredTopologyLevel, PreferredTopologyLevel string }

func (t kaiTopology) read() Topology {
	if t.RequiredTopologyLevel == "" && t.PreferredTopologyLevel == "" {
		return Topology{}
	}
	return Topology{Levels: t.Topology, Required: t.RequiredTopologyLevel, Preferred: t.PreferredTopologyLevel}
}

type kaiSubGroup struct {
	Name, Parent       string
	MinMember          int
	MinSubGroup        *int
	TopologyConstraint kaiTopology
}

func readKAIGroup(u *unstructured.Unstructured) metav1.Object {
	var o struct {
		Spec struct {
			MinMember                                int
			MinSubGroup                              *int
			Queue, PriorityClassName, Preemptibility string
			PreemptionDelay, StalenessGracePeriod    metav1.Duration
			SubGroups                                []kaiSubGroup
			TopologyConstraint                       kaiTopology
		}
	}
	fault := decode(u, &o)
	g := newGroup(u, KAI, fault, o.Spec.MinMember)
	s := &g.Spec
	s.Queue = o.Spec.Queue
	s.PriorityClass = o.Spec.PriorityClassName
	s.Preemptibility = o.Spec.Preemptibility
	// Berth releases after the claim timeout, so a group that asks for longer is never released.
	staleness := o.Spec.StalenessGracePeriod.Duration
	s.PreemptionDelay = o.Spec.PreemptionDelay.Duration
	s.Releasable = staleness >= 0 && staleness <= scheduler.DefaultClaimTimeout
	s.Topology = o.Spec.TopologyConstraint.read()

	below := map[string][]kaiSubGroup{}
	for _, sub := range o.Spec.SubGroups {
		below[sub.Parent] = append(below[sub.Parent], sub)
	}
	s.RoleKey = kaiRoleKey
	s.Roles = Role{Children: takeRoles(below, ""), MinChildren: o.Spec.MinSubGroup}
	if len(below) > 0 {
		s.Fault = fmt.Sprintf("the subGroups of PodGroup %q are not a tree", g.Name)
	}
	return g
}

// takeRoles returns the tree under a parent, and takes it out of the map. So a cycle ends, and is left behind.
func takeRoles(below map[string][]kaiSubGroup, parent string) (roles []Role) {
	subs := below[parent]
	delete(below, parent)
	for _, sub := range subs {
		roles = append(roles, Role{
			Name: sub.Name, Minimum: sub.MinMember, MinChildren: sub.MinSubGroup,
			Children: takeRoles(below, sub.Name), Topology: sub.TopologyConstraint.read(),
		})
	}
	return roles
}

// A kaiShare counts GPUs, millicores or megabytes. A negative number is no limit, and an absent one is 0.
type kaiShare struct{ Quota, Limit, OverQuotaWeight float64 }

func readKAIQueue(u *unstructured.Unstructured) metav1.Object {
	var o struct {
		Spec struct {
			ParentQueue                          string
			Priority                             int
			PreemptMinRuntime, ReclaimMinRuntime *metav1.Duration
			Resources                            struct{ GPU, CPU, Memory kaiShare }
		}
	}
	o.Spec.Priority = kaiQueuePriority
	q := newQueue(u, KAI, "queues", decode(u, &o))
	s := &q.Spec
	s.Quota.Parent = o.Spec.ParentQueue
	s.Priority = o.Spec.Priority
	s.PreemptAfter = duration(o.Spec.PreemptMinRuntime)
	s.ReclaimAfter = duration(o.Spec.ReclaimMinRuntime)

	guarantee := berth.Resources{}
	limit := berth.Resources{}
	s.Quota.Weights = berth.Resources{}
	whole := func(n float64) int64 { return int64(min(max(n, 0), MaxAmount)) }
	add := func(name string, share kaiShare, unit float64) {
		if share.Quota >= 0 {
			guarantee[name] = whole(share.Quota * unit)
		}
		if share.Limit >= 0 {
			limit[name] = whole(share.Limit * unit)
		}
		// Only the ratios of weights matter.
		s.Quota.Weights[name] = whole(math.Round(share.OverQuotaWeight * 1000))
	}
	gpu := o.Spec.Resources.GPU
	add(GPU, gpu, 1)
	add(berth.CPU, o.Spec.Resources.CPU, 1)
	add(berth.Memory, o.Spec.Resources.Memory, 1e6)
	// A guarantee of everything would shrink those of its siblings to nothing.
	s.Unreclaimable = gpu.Quota < 0
	if gpu.Limit >= 0 {
		limit["amd.com/gpu"] = limit[GPU]
	}
	if slices.ContainsFunc([]float64{gpu.Quota, gpu.Limit}, func(n float64) bool { return n > 0 && n != math.Floor(n) }) {
		s.warn("a quota or limit of part of a GPU is rounded down")
	}
	s.setBounds(guarantee, limit)
	return q
}

func duration(d *metav1.Duration) *time.Duration {
	if d == nil {
		return nil
	}
	return &d.Duration
}

func readKAITopology(u *unstructured.Unstructured) metav1.Object {
	var o struct {
		Spec struct{ Levels []struct{ NodeLabel string } }
	}
	decode(u, &o) // without levels, a constraint's own keys are used
	levels := &Levels{ObjectMeta: identity(u)}
	for _, level := range o.Spec.Levels {
		levels.Keys = append(levels.Keys, level.NodeLabel)
	}
	return levels
}

// BindRequests is the resource by which KAI's binder is asked to bind a pod. Only
// that binder gives a pod its share of a GPU.
var BindRequests = schema.GroupVersionResource{Group: "scheduling.run.ai", Version: "v1alpha2", Resource: "bindrequests"}

// A BindRequest has the name of its pod.
type BindRequest struct {
	metav1.ObjectMeta
	// Failure says why the binder has given up.
	Failure string
}

func readBindRequest(u *unstructured.Unstructured) metav1.Object {
	var o struct {
		Status struct{ Phase, Reason string }
	}
	r := &BindRequest{ObjectMeta: identity(u), Failure: decode(u, &o)}
	if o.Status.Phase == "Failed" {
		r.Failure = "KAI's binder failed: " + o.Status.Reason
	}
	return r
}

// NewBindRequest asks for a pod to be bound with thousandths of the GPU that a group of pods shares.
func NewBindRequest(pod *corev1.Pod, node, gpuGroup string, thousandths int64) *unstructured.Unstructured {
	u := &unstructured.Unstructured{Object: map[string]any{"spec": map[string]any{
		"podName":              pod.Name,
		"selectedNode":         node,
		"receivedResourceType": "Fraction",
		"receivedGPU":          map[string]any{"count": int64(1), "portion": strconv.FormatFloat(float64(thousandths)/1000, 'f', -1, 64)},
		"selectedGPUGroups":    []any{gpuGroup},
	}}}
	u.SetGroupVersionKind(BindRequests.GroupVersion().WithKind("BindRequest"))
	u.SetNamespace(pod.Namespace)
	u.SetName(pod.Name)
	u.SetOwnerReferences([]metav1.OwnerReference{{APIVersion: "v1", Kind: "Pod", Name: pod.Name, UID: pod.UID}})
	return u
}
