package rules

import (
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	schedulinghelpers "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/klog/v2"

	"github.com/berth/berth/cache"
	"github.com/berth/berth/scheduler"
)

// Fields of nodes and pods reach the plugin as labels and annotations. A real key
// has no colon, so none can clash with these.
const (
	maxPodsKey         = "field:status.allocatable.pods"
	softTaintsKey      = "field:spec.taints"
	softTolerationsKey = "field:spec.tolerations"
)

// softTaintScore outweighs a pod's own preferences, as it does in kube-scheduler.
const softTaintScore = -10_000

// LabelNode adds what the plugin reads of a node to its labels. The limit on pods
// is among them because, as a resource, every quota would have to guarantee it.
func LabelNode(labels map[string]string, node *corev1.Node) {
	labels[maxPodsKey] = strconv.FormatInt(node.Status.Allocatable.Pods().Value(), 10)
	var soft []corev1.Taint
	for _, t := range node.Spec.Taints {
		if t.Effect == corev1.TaintEffectPreferNoSchedule {
			soft = append(soft, corev1.Taint{Key: t.Key, Value: t.Value, Effect: t.Effect})
		}
	}
	if soft != nil {
		labels[softTaintsKey] = encode(soft)
	}
}

// AnnotateGroup adds what the plugin reads of a pod to its group's annotations, and returns them.
func AnnotateGroup(annotations map[string]string, pod *corev1.Pod) map[string]string {
	soft := slices.DeleteFunc(slices.Clone(pod.Spec.Tolerations), func(t corev1.Toleration) bool {
		return t.Effect != "" && t.Effect != corev1.TaintEffectPreferNoSchedule
	})
	if len(soft) > 0 {
		if annotations == nil {
			annotations = map[string]string{}
		}
		annotations[softTolerationsKey] = encode(soft)
	}
	return annotations
}

// nodeRules keeps a node's limit on pods, and scores what resources do not.
type nodeRules struct{}

func (nodeRules) Name() string { return "kubernetes-nodes" }

func (nodeRules) Register(r *scheduler.Registry) error {
	full := scheduler.Refuse("too-many-pods").Because("the node is at its limit of pods")
	r.AddCachedNodeFilterFn(func(cache.Shape) func(cache.NodeState) scheduler.Verdict {
		return func(n cache.NodeState) scheduler.Verdict {
			if n.Tasks() >= maxPods(n) {
				return full
			}
			return scheduler.Allow
		}
	})

	tolerations := scheduler.AddJobParseFn(r, func(m *scheduler.Metadata) ([]corev1.Toleration, string) {
		_, text, _ := m.Lookup(softTolerationsKey)
		return decode[[]corev1.Toleration](text), text
	})
	r.AddCachedNodeOrderFn(func(shape cache.Shape) func(cache.NodeState) float64 {
		tolerated := tolerations.Shape(shape)
		return func(n cache.NodeState) (score float64) {
			text, _ := n.Label(softTaintsKey)
			for _, taint := range decode[[]corev1.Taint](text) {
				if !schedulinghelpers.TolerationsTolerateTaint(klog.Background(), tolerated, &taint, true) {
					score += softTaintScore
				}
			}
			return score
		}
	})

	// Pods that request nothing score the same everywhere, and would all go to the first node.
	r.AddCachedNodeOrderFn(func(shape cache.Shape) func(cache.NodeState) float64 {
		for range shape.Requests() {
			return nil
		}
		return func(n cache.NodeState) float64 { return -100 * float64(n.Tasks()) / float64(max(maxPods(n), 1)) }
	})
	return nil
}

func maxPods(n cache.NodeState) int {
	text, _ := n.Label(maxPodsKey)
	limit, _ := strconv.Atoi(text)
	return limit
}
