package schedtest

import (
	"fmt"
	"maps"
	"slices"

	"github.com/berth/berth"
	"github.com/berth/berth/cache"
)

// onDevice returns the thousandths that a task holds or is promised on one device.
func (t *Task) onDevice(resource string, device int) int64 {
	if !slices.Contains(t.Devices[resource], device) {
		return 0
	}
	if share := t.Share[resource]; share > 0 {
		return share
	}
	return berth.WholeDevice
}

// devicesNeeded returns how many devices of a resource the task takes, whole or in part.
func (t *Task) devicesNeeded(resource string) int {
	if t.Share[resource] > 0 {
		return 1
	}
	return int(t.Request[resource])
}

// A measure says how much a task takes of one thing on its node.
type measure func(*Task) int64

func (b *Books) deviceRoom(node, resource string, device int, counts func(Task) bool) int64 {
	room := int64(berth.WholeDevice)
	for i := range b.Tasks {
		if t := &b.Tasks[i]; t.Node == node && counts(*t) {
			room -= t.onDevice(resource, device)
		}
	}
	return room
}

// FutureOnDevice is [Books.Future] for one device, in thousandths.
func (b *Books) FutureOnDevice(node, resource string, device int) int64 {
	return b.deviceRoom(node, resource, device, staying)
}

func staying(t Task) bool { return t.Phase != cache.Leaving }

// wrongDevices says why a task that is bound or claimed cannot have its devices, or returns "".
func (b *Books) wrongDevices(t *Task) string {
	n := b.Node(t.Node)
	for _, r := range slices.Concat(slices.Sorted(maps.Keys(t.Share)), slices.Sorted(maps.Keys(t.Devices))) {
		// A claim may outlast its node's devices, if it needs no share.
		if !slices.Contains(n.Devices, r) && (t.Phase == cache.Running || t.Share[r] > 0) {
			return fmt.Sprintf("the node has no devices of %s", r)
		}
	}
	for _, r := range n.Devices {
		own := t.Devices[r]
		if distinct := slices.Compact(slices.Sorted(slices.Values(own))); len(own) != t.devicesNeeded(r) || len(distinct) != len(own) {
			return fmt.Sprintf("it needs %d devices of %s, and has %v", t.devicesNeeded(r), r, own)
		}
		for _, d := range own {
			switch {
			case d < 0 || int64(d) >= n.Allocatable[r] || slices.Contains(n.Unhealthy[r], d):
				return fmt.Sprintf("%s %d is missing or unhealthy", r, d)
			case b.FutureOnDevice(t.Node, r, d) < 0:
				return fmt.Sprintf("%s %d will be over its capacity even when the leaving tasks are gone", r, d)
			case t.Phase == cache.Running && b.deviceRoom(t.Node, r, d, Task.Placed) < 0:
				return fmt.Sprintf("%s %d is over its capacity", r, d)
			}
		}
	}
	return ""
}

// takesHeldDevice reports whether a task that was just bound takes room on a device that is held for a claim.
func (b *Books) takesHeldDevice(t *Task) bool {
	for r, devices := range t.Devices {
		for _, d := range devices {
			if b.deviceRoom(t.Node, r, d, Task.Placed) < b.held(t.Node, func(other *Task) int64 { return other.onDevice(r, d) }) {
				return true
			}
		}
	}
	return false
}

// learnDevices takes from the statuses the devices that Berth has chosen for tasks that it did not place there itself.
func (a *audit) learnDevices() *Failure {
	for i := range a.After.Tasks {
		t := &a.After.Tasks[i]
		if t.Phase == cache.Claimed && a.Before.Job(t.Job).shaken {
			// Its node may have got devices, or lost them.
			if s, _ := a.storedClaim(t.Job, t.token); s != nil {
				t.Devices = s.Devices
			}
		}
		if t.Job == "" || !t.Placed() {
			continue
		}
		if s := a.status(t.Job, t.ID); s.Guessed || t.adopted || t.Devices == nil {
			t.Devices = s.Devices
		}
	}
	return nil
}

func sameDevices(a, b map[string][]int) bool { return maps.EqualFunc(a, b, slices.Equal) }

// unknownDevices reports whether some task holds devices of the node that the books cannot name, or that are named for too many.
func (b *Books) unknownDevices(node string) bool {
	n := b.Node(node)
	for i := range b.Tasks {
		t := &b.Tasks[i]
		if n == nil || t.Node != node {
			continue
		}
		if len(t.Share) > 0 && len(n.Devices) == 0 {
			return true
		}
		for _, r := range n.Devices {
			unsound := func(d int) bool { return int64(d) >= n.Allocatable[r] || b.deviceRoom(node, r, d, Task.Placed) < 0 }
			if len(t.Devices[r]) != t.devicesNeeded(r) || slices.ContainsFunc(t.Devices[r], unsound) {
				return true
			}
		}
	}
	return false
}
