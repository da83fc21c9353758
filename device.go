package berth

import (
	"fmt"
	"maps"
	"slices"
)

// WholeDevice is one device in the unit of a share, which is thousandths.
const WholeDevice = 1000

// deviceFault says why a resource cannot come as devices, or returns "".
func deviceFault(resource string) string {
	if cause := nameFault(resource); cause != "" {
		return "the resource name " + cause
	}
	if resource == CPU || resource == Memory {
		return "it has a fine unit of its own, and does not come as devices"
	}
	return ""
}

func (f *faults) checkShare(field string, share, request Resources) {
	for _, name := range slices.Sorted(maps.Keys(share)) {
		place := fmt.Sprintf("%s %q", field, name)
		if cause := deviceFault(name); cause != "" {
			f.add(place, cause)
		}
		if amount := share[name]; amount <= 0 {
			f.add(place, fmt.Sprintf("a share must be above zero, and is %d thousandths", amount))
		} else if amount > WholeDevice {
			f.add(place, fmt.Sprintf("%d thousandths are more than one device: request whole devices instead", amount))
		}
		if request[name] > 0 {
			f.add(place, "the resource is also requested whole, and a task takes either a share or whole devices")
		}
	}
}

func (f *faults) checkNodeDevices(n *Node) {
	seen := make(map[string]bool, len(n.Devices))
	for _, name := range n.Devices {
		cause := deviceFault(name)
		if seen[name] {
			cause = "it is listed twice"
		} else if count := n.Allocatable[name]; cause == "" && count > MaxDevices {
			cause = fmt.Sprintf("%d devices are more than the limit of %d", count, MaxDevices)
		}
		if cause != "" {
			f.add(fmt.Sprintf("devices %q", name), cause)
		}
		seen[name] = true
	}
	if len(n.Unhealthy) == 0 {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(n.Unhealthy)) {
		field := fmt.Sprintf("unhealthy %q", name)
		if seen[name] {
			f.checkDeviceNumbers(field, n.Unhealthy[name], min(n.Allocatable[name], MaxDevices))
		} else {
			f.add(field, "the node does not list that resource among its devices")
		}
	}
}

func (f *faults) checkDeviceNumbers(field string, numbers []int, devices int64) {
	var seen [MaxDevices]bool
	for _, number := range numbers {
		if number < 0 || int64(number) >= devices {
			f.add(field, fmt.Sprintf("there is no device %d: numbers start at 0, and are below %d", number, devices))
			return
		}
		if seen[number] {
			f.add(field, fmt.Sprintf("device %d is listed twice", number))
			return
		}
		seen[number] = true
	}
}
