package translate

import (
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/uuid"

	"github.com/berth/berth"
	"github.com/berth/berth/examples/kube/internal/dialect"
)

// Kubernetes has no part of a GPU. KAI's binder makes one: for each group of pods that
// share a GPU it runs a pod that reserves the GPU, and points the group at it.
// Berth's device numbers stand for those groups, and for no real GPU.

const (
	gpuSizeLabel         = "nvidia.com/gpu.memory"
	reservationNamespace = "kai-resource-reservation"
)

func (c *Cluster) sharesGPUs() bool { return c.served[dialect.BindRequests.GroupResource()] != nil }

func (r *reading) readShare() {
	share, gpus, err := r.keys.Share()
	switch {
	case err != nil:
		r.obstruct("%v", err)
	case gpus == 0:
	case !r.sharesGPUs():
		r.obstruct(cannotHonour + "a share of a GPU without KAI's binder: nothing on the node would enforce it")
	case gpus > 1:
		r.obstruct(cannotHonour + "a share of each of several GPUs")
	case r.out.group.Request[dialect.GPU] > 0:
		r.obstruct("the pod asks for both whole GPUs and a share of one")
	case share.MiB > 0:
		r.readMemoryShare(share.MiB)
	default:
		r.out.group.Share = berth.Resources{dialect.GPU: share.Thousandths}
	}
}

// readMemoryShare takes the share that so much memory is of the smallest GPU that has it. On a larger one that is more than enough.
func (r *reading) readMemoryShare(mib int64) {
	var smallest int64
	if node := r.nodes[r.pod.Spec.NodeName]; node != nil {
		smallest = max(gpuSize(node), mib)
	} else {
		r.dependOn(gpuSizesTopic)
		for _, node := range r.nodes {
			if size := gpuSize(node); size >= mib && (smallest == 0 || size < smallest) {
				smallest = size
			}
		}
	}
	if smallest == 0 {
		r.obstruct("no node's label %s has the %d MiB that the pod asks for", gpuSizeLabel, mib)
		return
	}
	r.out.group.Share = berth.Resources{dialect.GPU: (mib*berth.WholeDevice + smallest - 1) / smallest}
	r.requireOfNodes(berth.Requirement{Key: gpuSizeLabel, Operator: berth.Gt, Values: []string{strconv.FormatInt(smallest-1, 10)}})
}

func gpuSize(node *corev1.Node) int64 {
	size, err := strconv.ParseInt(node.Labels[gpuSizeLabel], 10, 32)
	if err != nil {
		return 0
	}
	return size
}

func sameGPUSize(a, b *corev1.Node) bool { return gpuSize(a) == gpuSize(b) }

// gpuGroups are the groups in which this scheduler's pods share GPUs.
type gpuGroups struct {
	byName map[string]*gpuGroup
	byPod  map[types.UID]*gpuGroup
	// stored has the device that the last leader gave each pod.
	stored map[types.UID]int
}

type gpuGroup struct {
	name, node string
	// device is negative until it is first needed.
	device int
	pods   int
}

func newGPUGroups() gpuGroups {
	return gpuGroups{map[string]*gpuGroup{}, map[types.UID]*gpuGroup{}, map[types.UID]int{}}
}

// RestoreDevice tells which device a stored status gives a pod.
func (c *Cluster) RestoreDevice(pod types.UID, device int) { c.gpus.stored[pod] = device }

// JoinGPUGroup returns the group of a pod that is about to be bound to a device.
func (c *Cluster) JoinGPUGroup(pod types.UID, node string, device int) string {
	name := string(uuid.NewUUID())
	for _, g := range c.gpus.byName {
		if g.node == node && g.device == device {
			name = g.name
		}
	}
	c.gpus.join(pod, name, node)
	c.gpus.byPod[pod].device = device
	return name
}

// LeaveGPUGroup undoes [Cluster.JoinGPUGroup].
func (c *Cluster) LeaveGPUGroup(pod types.UID) []Topic {
	delete(c.gpus.stored, pod)
	return c.gpus.leave(pod)
}

func (c *Cluster) noteGPUGroup(pod *corev1.Pod, gone bool) []Topic {
	switch name := pod.Labels[dialect.GPUGroupLabel]; {
	case gone || pod.Spec.NodeName != "" && !HoldsRoom(pod):
		return c.LeaveGPUGroup(pod.UID)
	case name != "" && HoldsRoom(pod) && pod.Spec.SchedulerName == c.scheduler:
		// Any other pod with the label is counted by its group's reservation.
		if _, gpus, _ := dialect.KeysOf(pod).Share(); gpus == 1 {
			return c.gpus.join(pod.UID, name, pod.Spec.NodeName)
		}
	}
	return nil
}

func (gs gpuGroups) join(pod types.UID, name, node string) []Topic {
	if old := gs.byPod[pod]; old != nil && old.name == name {
		return nil
	}
	topics := gs.leave(pod)
	g := gs.byName[name]
	if g == nil {
		g = &gpuGroup{name: name, node: node, device: -1}
		gs.byName[name] = g
		topics = append(topics, gpuGroupTopic(name))
	}
	if device, ok := gs.stored[pod]; ok {
		g.device = device
	}
	gs.byPod[pod] = g
	g.pods++
	return topics
}

func (gs gpuGroups) leave(pod types.UID) []Topic {
	g := gs.byPod[pod]
	if g == nil {
		return nil
	}
	delete(gs.byPod, pod)
	g.pods--
	if g.pods > 0 {
		return nil
	}
	delete(gs.byName, g.name)
	return []Topic{gpuGroupTopic(g.name)}
}

// devices returns the device of a pod that runs in a group. The groups that KAI's
// own scheduler made are numbered from the top, since whole GPUs go from the bottom.
func (r *reading) devices() map[string][]int {
	g := r.gpus.byPod[r.pod.UID]
	node := r.nodes[r.pod.Spec.NodeName]
	if g == nil || node == nil || r.out.group.Share == nil {
		return nil
	}
	if g.device < 0 {
		var taken []int
		for _, other := range r.gpus.byName {
			if other.node == g.node {
				taken = append(taken, other.device)
			}
		}
		device := int(min(dialect.Amounts(node.Status.Allocatable)[dialect.GPU], berth.MaxDevices)) - 1
		for device > 0 && slices.Contains(taken, device) {
			device--
		}
		g.device = max(device, 0)
	}
	return map[string][]int{dialect.GPU: {g.device}}
}

// reservesOurGPU reports whether the pod only stands for shares that are counted already.
func (r *reading) reservesOurGPU() bool {
	name := r.pod.Labels[dialect.GPUGroupLabel]
	if name == "" || r.pod.Namespace != reservationNamespace {
		return false
	}
	r.dependOn(gpuGroupTopic(name))
	return r.sharesGPUs() && r.gpus.byName[name] != nil
}
