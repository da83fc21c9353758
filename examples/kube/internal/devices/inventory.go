// Package devices is dynamic resource allocation: a plugin that gives pods' ResourceClaims
// their devices with Kubernetes' own allocator, and a count of the devices that stand
// behind an extended resource, such as nvidia.com/gpu, on a node with no device plugin.
package devices

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/dynamic-resource-allocation/cel"
	"k8s.io/dynamic-resource-allocation/structured"

	"github.com/berth/berth"
)

// compiledSelectors is how many expressions are kept compiled.
const compiledSelectors = 256

// An Inventory is what the server says of devices.
type Inventory struct {
	classes classes
	// slices are by node, and then by name. Those that are not of one node are under "".
	slices map[string]map[string]*resourcev1.ResourceSlice
	claims map[types.NamespacedName]*resourcev1.ResourceClaim
	// holders has the claims to which each device is allocated.
	holders map[structured.DeviceID]map[types.NamespacedName]bool
	// pools has the node of each.
	pools map[pool]string
	cel   *cel.Cache
}

type pool struct{ driver, name string }

// NewInventory returns an inventory with no devices.
func NewInventory() *Inventory {
	return &Inventory{
		classes: classes{},
		slices:  map[string]map[string]*resourcev1.ResourceSlice{},
		claims:  map[types.NamespacedName]*resourcev1.ResourceClaim{},
		holders: map[structured.DeviceID]map[types.NamespacedName]bool{},
		pools:   map[pool]string{},
	}
}

// Set takes in a DeviceClass, a ResourceSlice or a ResourceClaim, or that it is gone.
// For the last two it returns the nodes for which [Inventory.Extended] may have changed.
func (in *Inventory) Set(object metav1.Object, gone bool) (nodes []string) {
	switch o := object.(type) {
	case *resourcev1.DeviceClass:
		in.classes[o.Name] = o
		if gone {
			delete(in.classes, o.Name)
		}
	case *resourcev1.ResourceSlice:
		return in.setSlice(o, gone)
	case *resourcev1.ResourceClaim:
		return in.setClaim(o, gone)
	}
	return nil
}

func (in *Inventory) setSlice(slice *resourcev1.ResourceSlice, gone bool) []string {
	node := *cmp.Or(slice.Spec.NodeName, new(string))
	if in.slices[node] == nil {
		in.slices[node] = map[string]*resourcev1.ResourceSlice{}
	}
	in.pools[pool{slice.Spec.Driver, slice.Spec.Pool.Name}] = node
	in.slices[node][slice.Name] = slice
	if gone {
		delete(in.slices[node], slice.Name)
	}
	if len(in.slices[node]) == 0 {
		delete(in.slices, node)
		maps.DeleteFunc(in.pools, func(_ pool, of string) bool { return of == node })
	}
	return []string{node}
}

func (in *Inventory) setClaim(claim *resourcev1.ResourceClaim, gone bool) (nodes []string) {
	key := keyOf(claim)
	mark := func(claim *resourcev1.ResourceClaim, holds bool) {
		for _, id := range devicesOf(claim.Status.Allocation) {
			if in.holders[id] == nil {
				in.holders[id] = map[types.NamespacedName]bool{}
			}
			in.holders[id][key] = true
			if !holds {
				delete(in.holders[id], key)
			}
			if len(in.holders[id]) == 0 {
				delete(in.holders, id)
			}
			nodes = append(nodes, in.pools[pool{id.Driver.String(), id.Pool.String()}])
		}
	}
	if old := in.claims[key]; old != nil {
		mark(old, false)
	}
	delete(in.claims, key)
	if !gone {
		in.claims[key] = claim
		mark(claim, true)
	}
	return nodes
}

func keyOf(claim *resourcev1.ResourceClaim) types.NamespacedName {
	return types.NamespacedName{Namespace: claim.Namespace, Name: claim.Name}
}

// devicesOf returns the devices that an allocation, which may be nil, keeps from others.
func devicesOf(allocation *resourcev1.AllocationResult) (ids []structured.DeviceID) {
	if allocation == nil {
		return nil
	}
	for _, result := range allocation.Devices.Results {
		if result.AdminAccess == nil || !*result.AdminAccess {
			ids = append(ids, structured.MakeDeviceID(result.Driver, result.Pool, result.Device))
		}
	}
	return ids
}

// slicesFor returns the slices that a node may be able to use, in a fixed order.
func (in *Inventory) slicesFor(node string) []*resourcev1.ResourceSlice {
	all := slices.AppendSeq(slices.Collect(maps.Values(in.slices[node])), maps.Values(in.slices[""]))
	slices.SortFunc(all, func(a, b *resourcev1.ResourceSlice) int { return cmp.Compare(a.Name, b.Name) })
	return all
}

// selectors is made on first use, which a cluster with no devices never pays for.
func (in *Inventory) selectors() *cel.Cache {
	if in.cel == nil {
		in.cel = cel.NewCache(compiledSelectors, cel.Features{EnableConsumableCapacity: true})
	}
	return in.cel
}

// Concerns reports whether a pod has claims, or could come to have one.
func (in *Inventory) Concerns(pod *corev1.Pod) bool {
	if len(in.classes) > 0 {
		for _, name := range requested(pod) {
			if in.classes.behind(string(name)) != nil {
				return true
			}
		}
	}
	return len(pod.Spec.ResourceClaims) > 0
}

// Extended counts a node's own devices for each extended resource that a class stands behind. Those
// that a pod has through a claim of its own are left out, since its request does not show them.
func (in *Inventory) Extended(node string) berth.Resources {
	if len(in.slices[node]) == 0 {
		return nil
	}
	counts := berth.Resources{}
	for _, class := range in.classes {
		n := in.count(node, class)
		counts[resourcev1.ResourceDeviceClassPrefix+class.Name] = n
		if name := class.Spec.ExtendedResourceName; name != nil && in.classes.behind(*name) == class {
			counts[*name] = n
		}
	}
	return counts
}

func (in *Inventory) count(node string, class *resourcev1.DeviceClass) int64 {
	// While a pool is being replaced, a device may be in two slices.
	found := map[structured.DeviceID]bool{}
	for _, slice := range in.slices[node] {
		for _, device := range slice.Spec.Devices {
			id := structured.MakeDeviceID(slice.Spec.Driver, slice.Spec.Pool.Name, device.Name)
			if !in.claimedByName(id) && in.selects(class, slice.Spec.Driver, device) {
				found[id] = true
			}
		}
	}
	return int64(len(found))
}

func (in *Inventory) claimedByName(id structured.DeviceID) bool {
	for key := range in.holders[id] {
		if in.claims[key].Annotations[resourcev1.ExtendedResourceClaimAnnotation] == "" {
			return true
		}
	}
	return false
}

func (in *Inventory) selects(class *resourcev1.DeviceClass, driver string, device resourcev1.Device) bool {
	input := cel.Device{Driver: driver, AllowMultipleAllocations: device.AllowMultipleAllocations, Attributes: device.Attributes, Capacity: device.Capacity}
	return !slices.ContainsFunc(class.Spec.Selectors, func(s resourcev1.DeviceSelector) bool {
		if s.CEL == nil {
			return true
		}
		compiled := in.selectors().GetOrCompile(s.CEL.Expression)
		if compiled.Error != nil {
			return true
		}
		matches, _, err := compiled.DeviceMatches(context.Background(), input)
		return err != nil || !matches
	})
}

// classes are by name, and are the allocator's lister.
type classes map[string]*resourcev1.DeviceClass

func (c classes) List() ([]*resourcev1.DeviceClass, error) {
	return slices.Collect(maps.Values(c)), nil
}

func (c classes) Get(name string) (*resourcev1.DeviceClass, error) {
	if c[name] == nil {
		return nil, fmt.Errorf("the DeviceClass %q does not exist", name)
	}
	return c[name], nil
}

// behind returns the class that provides an extended resource, or nil. Of several, the newest does, and then the first by name.
func (c classes) behind(resource string) (best *resourcev1.DeviceClass) {
	for _, class := range c {
		name := class.Spec.ExtendedResourceName
		if resource != resourcev1.ResourceDeviceClassPrefix+class.Name && (name == nil || *name != resource) {
			continue
		}
		if best == nil || cmp.Or(best.CreationTimestamp.Compare(class.CreationTimestamp.Time), cmp.Compare(class.Name, best.Name)) < 0 {
			best = class
		}
	}
	return best
}
