package devices

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/dynamic-resource-allocation/resourceclaim"
	"k8s.io/dynamic-resource-allocation/structured"

	"github.com/berth/berth/cache"
	"github.com/berth/berth/scheduler"
)

const (
	name = "kubernetes-devices"
	// JobKey is the annotation of a job whose pods [Inventory.Concerns]. Other jobs cost the plugin nothing.
	JobKey = "field:spec.resourceClaims"
	// searchTimeout ends the allocator's search, which some constraints make exponential.
	searchTimeout = time.Second
)

// features are those that need nothing of a scheduler but the allocator. A device that
// several claims could share goes to one, and one with binding conditions is not used.
var features = structured.Features{AdminAccess: true, PrioritizedList: true, PartitionableDevices: true, DeviceTaints: true}

// A Plugin serves one scheduler. Its tasks' IDs are the UIDs of pods.
type Plugin struct {
	*Inventory
	nodes map[string]*corev1.Node
	// pods are those that have claims and have not ended, by UID.
	pods map[string]*corev1.Pod
	// grants are those of the tasks that are placed, until their pods are bound.
	grants map[string]grant
}

// A grant is the devices that one pod's claims get on a node.
type grant struct {
	node string
	// allocations has one for each claim that the server shows none for.
	allocations map[types.NamespacedName]*resourcev1.AllocationResult
}

// New returns a plugin that knows no devices yet.
func New() *Plugin {
	return &Plugin{NewInventory(), map[string]*corev1.Node{}, map[string]*corev1.Pod{}, map[string]grant{}}
}

type change struct {
	object metav1.Object
	gone   bool
}

// Set tells the plugin of a node, a pod that it concerns, or an object of the inventory, or that it is gone.
func Set(s *scheduler.Scheduler, object metav1.Object, gone bool) error {
	return scheduler.Notify(s, name, change{object, gone})
}

// Name returns the plugin's name.
func (*Plugin) Name() string { return name }

// Register adds the plugin's hooks.
func (p *Plugin) Register(r *scheduler.Registry) error {
	scheduler.AddNotifyFn(r, p.set)
	r.AddChangeFn(p.track)
	r.For(func(job cache.Job) bool {
		_, concerned := job.Annotation(JobKey)
		return concerned
	}).AddNodeFilterFn(func(_ *scheduler.Session, c scheduler.Candidate) scheduler.Verdict {
		if p.pods[c.Task.ID()] == nil {
			return scheduler.Allow
		}
		_, verdict := p.allocate(c.Task, c.Node, c.Later, p.grantsBefore(c.Task, c.Node, c.Later))
		return verdict
	})
	return nil
}

func (p *Plugin) set(c change) error {
	switch o := c.object.(type) {
	case *corev1.Node:
		p.nodes[o.Name] = o
		if c.gone {
			delete(p.nodes, o.Name)
		}
	case *corev1.Pod:
		p.pods[string(o.UID)] = o
		if c.gone {
			delete(p.pods, string(o.UID))
			delete(p.grants, string(o.UID))
		}
	default:
		p.Set(c.object, c.gone)
	}
	// The watches of pods and of claims may lag behind each other, so only a claim can end a grant early.
	if claim, ok := c.object.(*resourcev1.ResourceClaim); ok && claim.Status.Allocation != nil {
		for id, g := range p.grants {
			delete(g.allocations, keyOf(claim))
			if len(g.allocations) == 0 {
				delete(p.grants, id)
			}
		}
	}
	return nil
}

func (p *Plugin) track(_ *scheduler.Session, e scheduler.Event) {
	if e.Kind() != scheduler.TaskPlaced && e.Kind() != scheduler.TaskGone {
		return
	}
	task, _ := e.Task()
	node, placed := task.Node()
	if !placed {
		delete(p.grants, task.ID())
	} else if p.ungranted(task) {
		if g, verdict := p.allocate(task, node, false, nil); verdict.Allowed() && len(g.allocations) > 0 {
			p.grants[task.ID()] = g
		}
	}
}

func (p *Plugin) ungranted(task cache.Task) bool {
	pod := p.pods[task.ID()]
	return pod != nil && pod.Spec.NodeName == "" && p.grants[task.ID()].node == ""
}

// grantsBefore returns what goes to the tasks that a trial has placed, and to those nominated to the node.
func (p *Plugin) grantsBefore(task cache.Task, node cache.Node, later bool) (grants []grant) {
	add := func(other cache.Task, on cache.Node, later bool) {
		if other != task && p.ungranted(other) {
			g, _ := p.allocate(other, on, later, grants)
			grants = append(grants, g)
		}
	}
	// The gang's tasks on other nodes matter only if they could want the same claim or device.
	byName := func(c corev1.PodResourceClaim) bool { return c.ResourceClaimName != nil }
	if len(p.slices[""]) > 0 || slices.ContainsFunc(p.pods[task.ID()].Spec.ResourceClaims, byName) {
		for peer := range task.Job().Tasks() {
			if on, placed := peer.Node(); placed && on != node {
				add(peer, on, later)
			}
		}
	}
	for other := range node.Tasks() {
		add(other, node, later)
	}
	for other := range node.Claims() {
		add(other, node, true)
	}
	return grants
}

var (
	elsewhere = scheduler.Refuse("device-elsewhere").Because("a resourceClaim has devices that the node cannot use").
			WakeOn(scheduler.TaskGone, scheduler.ClaimDropped).Incurable()
	noDevices = scheduler.Refuse("no-devices").Because("the node has no free devices for the pod's claims").
			WakeOn(scheduler.TaskGone, scheduler.TaskLeaving, scheduler.ClaimDropped)
)

func unusable(err error) scheduler.Verdict {
	return scheduler.Refuse("resource-claim").Because(err.Error()).WakeOn().Incurable()
}

// allocate finds devices for a task beside the committed grants and some more.
func (p *Plugin) allocate(task cache.Task, on cache.Node, later bool, more []grant) (grant, scheduler.Verdict) {
	pod := p.pods[task.ID()]
	node := p.nodes[on.Name()]
	if node == nil {
		return grant{}, noDevices
	}
	claims, _, err := p.claimsOf(pod, node)
	if err != nil {
		return grant{}, unusable(err)
	}
	granted := p.granted(task.ID(), more)
	g := grant{node.Name, map[types.NamespacedName]*resourcev1.AllocationResult{}}
	var open []*resourcev1.ResourceClaim
	for _, claim := range claims {
		allocation := claim.Status.Allocation
		if allocation == nil && granted[keyOf(claim)] != nil {
			allocation = granted[keyOf(claim)]
			g.allocations[keyOf(claim)] = allocation
		}
		if allocation == nil {
			open = append(open, claim)
		} else if !reaches(node, allocation) {
			return grant{}, elsewhere
		}
	}
	if len(open) == 0 {
		return g, scheduler.Allow
	}

	ctx, cancel := context.WithTimeout(context.Background(), searchTimeout)
	defer cancel()
	offered := p.slicesFor(node.Name)
	state := structured.AllocatedState{AllocatedDevices: p.taken(offered, granted, leavingOn(on, later))}
	allocator, err := structured.NewAllocator(ctx, features, state, p.classes, offered, p.selectors())
	var results []resourcev1.AllocationResult
	if err == nil {
		results, err = allocator.Allocate(ctx, node, open)
	}
	if err != nil {
		return grant{}, unusable(err)
	}
	if len(results) != len(open) {
		return grant{}, noDevices
	}
	for i, claim := range open {
		g.allocations[keyOf(claim)] = &results[i]
	}
	return g, scheduler.Allow
}

// claimsOf returns all the claims that a pod would have on a node. That for its extended resources may not exist yet.
func (p *Plugin) claimsOf(pod *corev1.Pod, node *corev1.Node) ([]*resourcev1.ResourceClaim, extendedClaim, error) {
	var claims []*resourcev1.ResourceClaim
	for i := range pod.Spec.ResourceClaims {
		name, generated, err := resourceclaim.Name(pod, &pod.Spec.ResourceClaims[i])
		if err != nil {
			return nil, extendedClaim{}, fmt.Errorf("the resourceClaim %q has not been made yet", pod.Spec.ResourceClaims[i].Name)
		}
		if name == nil {
			continue
		}
		switch claim := p.claims[types.NamespacedName{Namespace: pod.Namespace, Name: *name}]; {
		case claim == nil || claim.DeletionTimestamp != nil:
			return nil, extendedClaim{}, fmt.Errorf("the resourceClaim %q does not exist, or is being deleted", *name)
		case generated && resourceclaim.IsForPod(pod, claim, true) != nil:
			return nil, extendedClaim{}, fmt.Errorf("the resourceClaim %q was not made for this pod", *name)
		case !slices.Contains(claims, claim):
			claims = append(claims, claim)
		}
	}
	extended := p.extendedClaim(pod, node)
	if extended.claim != nil {
		if made := p.claims[keyOf(extended.claim)]; made != nil {
			extended.claim = made
		}
		claims = append(claims, extended.claim)
	}
	return claims, extended, nil
}

func reaches(node *corev1.Node, allocation *resourcev1.AllocationResult) bool {
	if allocation.NodeSelector == nil {
		return true
	}
	matches, err := nodeaffinity.NewLazyErrorNodeSelector(allocation.NodeSelector).Match(node)
	return err == nil && matches
}

// granted returns the allocations of all grants but one task's.
func (p *Plugin) granted(except string, more []grant) map[types.NamespacedName]*resourcev1.AllocationResult {
	all := map[types.NamespacedName]*resourcev1.AllocationResult{}
	for id, g := range p.grants {
		if id != except {
			maps.Copy(all, g.allocations)
		}
	}
	for _, g := range more {
		maps.Copy(all, g.allocations)
	}
	return all
}

func leavingOn(node cache.Node, later bool) map[string]bool {
	leaving := map[string]bool{}
	for task := range node.Tasks() {
		leaving[task.ID()] = later && task.Phase() == cache.Leaving
	}
	return leaving
}

// taken returns the devices that a task cannot have.
func (p *Plugin) taken(
	offered []*resourcev1.ResourceSlice, granted map[types.NamespacedName]*resourcev1.AllocationResult, leaving map[string]bool,
) sets.Set[structured.DeviceID] {
	taken := sets.New[structured.DeviceID]()
	for _, allocation := range granted {
		taken.Insert(devicesOf(allocation)...)
	}
	for _, slice := range offered {
		for _, device := range slice.Spec.Devices {
			id := structured.MakeDeviceID(slice.Spec.Driver, slice.Spec.Pool.Name, device.Name)
			for key := range p.holders[id] {
				if !p.lapses(p.claims[key], leaving) {
					taken.Insert(id)
				}
			}
		}
	}
	return taken
}

// lapses reports whether all of a claim's pods have ended or are leaving, so that its controller is
// about to free it. Its devices count as free, or the job that evicted for them would evict again.
func (p *Plugin) lapses(claim *resourcev1.ResourceClaim, leaving map[string]bool) bool {
	return len(claim.Status.ReservedFor) > 0 && !slices.ContainsFunc(claim.Status.ReservedFor, func(user resourcev1.ResourceClaimConsumerReference) bool {
		return user.Resource != "pods" || p.pods[string(user.UID)] != nil && !leaving[string(user.UID)]
	})
}
