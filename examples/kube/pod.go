package main

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/resource"
	schedulinghelpers "k8s.io/component-helpers/scheduling/corev1"

	"github.com/berth/berth"
)

// facts is all that scheduling needs to know of one of this scheduler's pods.
// An update that leaves it the same, as most do, goes no further.
type facts struct {
	// task has the pod's UID as its ID, so a new pod with an old name is another task.
	task  berth.Task
	group berth.Group

	// What the pod says about its whole job. A minimum of zero says nothing.
	minimum, priority int
	quota             string
	protected         bool
	annotations       map[string]string

	// dormant is a pod that is not to be scheduled or explained: it has a
	// scheduling gate, or is being deleted.
	dormant bool
	// obstacle says why the pod must not be bound, whatever room there is.
	obstacle string
	warnings []string
}

func toFacts(pod *corev1.Pod) facts {
	f := facts{priority: int(schedulinghelpers.PodPriority(pod)), annotations: pick(pod, jobKeys)}
	_, f.quota = lookup(pod, quotaKeys...)
	f.protected, f.warnings = protected(pod)
	if policy := pod.Spec.PreemptionPolicy; policy != nil && *policy == corev1.PreemptNever {
		f.annotations[neverPreempts] = "true"
	}

	var obstacles []string
	job := "pod/" + pod.Namespace + "/" + pod.Name
	if _, gang := lookup(pod, gangNameKeys...); gang == "" {
		f.minimum = 1
	} else {
		job = "gang/" + pod.Namespace + "/" + gang
		var err error
		if f.minimum, err = gangMinimum(pod); err != nil {
			obstacles = append(obstacles, err.Error())
		}
	}
	var faults []string
	if f.group, faults = toGroup(pod); len(faults) > 0 {
		obstacles = append(obstacles, cannotHonour+strings.Join(faults, ", "))
	}

	f.task = berth.Task{ID: string(pod.UID), Job: job, Group: f.group.Name}
	switch deleted := pod.DeletionTimestamp != nil; {
	case pod.Status.Phase == corev1.PodSucceeded:
		f.task.Finished = true
	case pod.Spec.NodeName != "":
		f.task.Node, f.task.Leaving = pod.Spec.NodeName, deleted
		// The server stamps the condition with the bind. A pod that was made with its node has none.
		f.task.Started = cmp.Or(scheduledCondition(pod).LastTransitionTime, pod.CreationTimestamp).Time
	default:
		f.dormant, f.obstacle = deleted || len(pod.Spec.SchedulingGates) > 0, strings.Join(obstacles, "; ")
	}
	return f
}

const cannotHonour = "this scheduler cannot honour "

// waiting reports whether the pod still needs a node.
func (f *facts) waiting() bool { return f.task.Node == "" && !f.task.Finished }

// toGroup returns the pod's group, whose name is the same for pods that are
// alike, and the hard constraints that the group leaves out.
func toGroup(pod *corev1.Pod) (g berth.Group, faults []string) {
	faults = unsupported(pod)
	g.Request, g.Annotations = request(pod), pick(pod, taskKeys)
	for _, name := range slices.Sorted(maps.Keys(g.Request)) {
		if g.Request[name] == maxAmount {
			faults = append(faults, fmt.Sprintf("so large a request for %s", name))
		}
	}
	var err error
	if g.NodeSelector, err = nodeSelector(pod); err != nil {
		faults = append(faults, err.Error())
	}
	for _, t := range pod.Spec.Tolerations {
		// Leaving out another operator, such as Gt, can only keep the pod off a node.
		if exists := t.Operator == corev1.TolerationOpExists; exists || t.Operator == corev1.TolerationOpEqual || t.Operator == "" {
			g.Tolerations = append(g.Tolerations, berth.Toleration{Key: t.Key, Value: t.Value, AnyValue: exists, Effect: string(t.Effect)})
		}
	}
	// Names are stored, so they depend on nothing but the pod. fmt sorts maps.
	sum := sha256.Sum256(fmt.Appendf(nil, "%v %q %q %v", g.Request, g.NodeSelector, g.Annotations, g.Tolerations))
	g.Name = fmt.Sprintf("%x", sum[:8])
	return g, faults
}

// request is what the kubelet counts for the pod: init containers, sidecars,
// overhead, pod-level resources and a resize in progress included.
func request(pod *corev1.Pod) berth.Resources {
	return toResources(resource.PodRequests(pod, resource.PodResourcesOptions{
		UseStatusResources: true,
		InPlacePodLevelResourcesVerticalScalingEnabled: true,
	}))
}

// holdsRoom reports whether the pod uses its node, as it does while it terminates.
func holdsRoom(pod *corev1.Pod) bool {
	return pod.Spec.NodeName != "" && pod.Status.Phase != corev1.PodSucceeded && pod.Status.Phase != corev1.PodFailed
}

func toForeignTask(pod *corev1.Pod) berth.Task {
	return berth.Task{ID: string(pod.UID), Node: pod.Spec.NodeName, Leaving: pod.DeletionTimestamp != nil, Request: request(pod)}
}
