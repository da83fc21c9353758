package translate

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/resource"
	schedulinghelpers "k8s.io/component-helpers/scheduling/corev1"

	"github.com/berth/berth"
	"github.com/berth/berth/examples/kube/internal/devices"
	"github.com/berth/berth/examples/kube/internal/dialect"
	"github.com/berth/berth/examples/kube/internal/rules"
)

// A Pod is all that scheduling needs to know of a pod that is a job's task. An
// update that leaves it the same, as most do, need go no further.
type Pod struct {
	// Task has the pod's UID as its ID, so a new pod with an old name is another task.
	Task   berth.Task
	Failed bool
	// Dormant is a pod that is not to be scheduled or explained: it has a scheduling
	// gate, is being deleted, or something that says what it means is still to come.
	Dormant bool
	// Obstacle says why the pod must not be bound, whatever room there is.
	Obstacle string
	Warnings []string

	// Topics are what the reading depended on. It is good until Expires, unless that is zero.
	Topics  []Topic
	Expires time.Time
	// UnseenOwner is an owner that the pod waits for, until it is set or absent.
	UnseenOwner *metav1.OwnerReference

	group berth.Group
	gang  membership
	run   run
}

// Waiting reports whether the pod still needs a node.
func (p *Pod) Waiting() bool { return p.Task.Node == "" && !p.Task.Finished && !p.Failed }

// Share returns the thousandths of a GPU that the pod asks for.
func (p *Pod) Share() int64 { return p.group.Share[dialect.GPU] }

// A reading is the translation of one pod, while it is under way.
type reading struct {
	*Cluster
	pod       *corev1.Pod
	keys      dialect.Keys
	out       Pod
	obstacles []string
}

func (c *Cluster) read(pod *corev1.Pod) *reading {
	return &reading{Cluster: c, pod: pod, keys: dialect.KeysOf(pod)}
}

func (r *reading) dependOn(topic Topic) {
	if !slices.Contains(r.out.Topics, topic) {
		r.out.Topics = append(r.out.Topics, topic)
	}
}

func (r *reading) obstruct(format string, args ...any) {
	r.obstacles = append(r.obstacles, fmt.Sprintf(format, args...))
}

const cannotHonour = "this scheduler cannot honour "

// IsMember reports whether a pod is a job's task. So are this scheduler's pods, and
// the placeholders of others: lone pods of a priority below zero, which exist to be evicted.
func (c *Cluster) IsMember(pod *corev1.Pod) bool {
	if pod.Spec.SchedulerName == c.scheduler {
		return true
	}
	if !HoldsRoom(pod) || schedulinghelpers.PodPriority(pod) >= 0 || NamedGang(pod) != (dialect.Ref{}) {
		return false
	}
	// These two would come back to the same node.
	owner := metav1.GetControllerOfNoCopy(pod)
	return owner == nil || owner.Kind != "DaemonSet" && owner.Kind != "Node"
}

// Member translates a pod that is a job's task.
func (c *Cluster) Member(pod *corev1.Pod) Pod {
	r := c.read(pod)
	p := &r.out
	r.readGroup()
	r.readMembership()
	p.group.Name = groupName(p.group, p.gang.role)
	p.Task.ID = string(pod.UID)
	p.Task.Group = p.group.Name
	p.run = runOf(pod)

	switch deleted := pod.DeletionTimestamp != nil; {
	case pod.Status.Phase == corev1.PodSucceeded:
		p.Task.Finished = true
	case pod.Status.Phase == corev1.PodFailed:
		p.Failed = true
	case pod.Spec.NodeName != "":
		p.Task.Node = pod.Spec.NodeName
		p.Task.Leaving = deleted
		p.Task.Devices = r.devices()
		// The server stamps the condition with the bind. A pod that was made with its node has none.
		p.Task.Started = cmp.Or(ScheduledCondition(pod).LastTransitionTime, pod.CreationTimestamp).Time
	default:
		p.Dormant = deleted || len(pod.Spec.SchedulingGates) > 0 || p.UnseenOwner != nil || !p.Expires.IsZero()
		p.Obstacle = strings.Join(r.obstacles, "; ")
		return *p
	}
	p.UnseenOwner = nil
	p.Expires = time.Time{}
	return *p
}

// readGroup reads what the pod asks of a node.
func (r *reading) readGroup() {
	g := &r.out.group
	g.Request = Request(r.pod)
	g.Annotations = rules.AnnotateGroup(r.keys.ForTask(), r.pod)
	for _, name := range slices.Sorted(maps.Keys(g.Request)) {
		if g.Request[name] == dialect.MaxAmount {
			r.obstruct(cannotHonour+"so large a request for %s", name)
		}
		if family := dialect.AssignerOf(name); family != "" {
			r.obstruct(cannotHonour+"a request for %s: only the scheduler of %s tells the node which device to give", name, family)
		}
	}
	if r.UsesDevices(r.pod) {
		r.annotateJob(devices.JobKey, "")
	}
	if seconds := r.pod.Spec.TerminationGracePeriodSeconds; seconds != nil {
		g.Grace = time.Duration(min(max(*seconds, 0), int64(berth.MaxWait/time.Second))) * time.Second
	}
	r.readNodeAffinity()
	r.readTolerations()
	r.readLabels()
	r.readPodAffinity()
	r.readSpread()
	r.readPorts()
	r.readVolumes()
	r.readShare()
}

// groupName is the same for pods that are alike. Names are stored, so they depend on nothing but the content.
func groupName(g berth.Group, role string) string {
	text, _ := json.Marshal(g) // it is plain data, and maps come out sorted
	sum := sha256.Sum256(append(text, role...))
	return fmt.Sprintf("%x", sum[:8])
}

// Foreign translates a pod that holds room, and that Berth must leave alone.
func (c *Cluster) Foreign(pod *corev1.Pod) (berth.Task, []Topic) {
	r := c.read(pod)
	r.readLabels()
	r.readPorts()
	r.readVolumes()
	task := berth.Task{
		ID: string(pod.UID), Node: pod.Spec.NodeName, Leaving: pod.DeletionTimestamp != nil,
		Request: Request(pod), Labels: r.out.group.Labels,
	}
	terms := requiredAntiAffinity(pod)
	for _, term := range terms[:min(len(terms), berth.MaxRules)] {
		task.Avoid = append(task.Avoid, r.affinity(term, 0))
	}
	if r.reservesOurGPU() {
		delete(task.Request, dialect.GPU)
	}
	return task, r.out.Topics
}

// UsesDevices reports whether a pod is one for package devices.
func (c *Cluster) UsesDevices(pod *corev1.Pod) bool {
	return c.inventory.Concerns(pod)
}

// Request is what the kubelet counts for the pod: init containers, sidecars,
// overhead, pod-level resources and a resize in progress included.
func Request(pod *corev1.Pod) berth.Resources {
	return positive(dialect.Amounts(resource.PodRequests(pod, resource.PodResourcesOptions{
		UseStatusResources: true,
		InPlacePodLevelResourcesVerticalScalingEnabled: true,
	})))
}

// HoldsRoom reports whether the pod uses its node, as it does while it terminates.
func HoldsRoom(pod *corev1.Pod) bool {
	return pod.Spec.NodeName != "" && pod.Status.Phase != corev1.PodSucceeded && pod.Status.Phase != corev1.PodFailed
}

// ScheduledCondition returns the pod's PodScheduled condition, or the zero one.
func ScheduledCondition(pod *corev1.Pod) corev1.PodCondition {
	for _, c := range pod.Status.Conditions {
		if c.Type == corev1.PodScheduled {
			return c
		}
	}
	return corev1.PodCondition{}
}
