package dialect

// assignedDevices are the resources whose node agents wait for the family's own scheduler
// to name a device in an annotation of the pod.
var assignedDevices = map[string]Family{
	"volcano.sh/gpu-memory":             Volcano,
	"volcano.sh/gpu-number":             Volcano,
	"volcano.sh/vgpu-cores":             Volcano,
	"volcano.sh/vgpu-memory":            Volcano,
	"volcano.sh/vgpu-memory-percentage": Volcano,
	"volcano.sh/vgpu-number":            Volcano,
	"koordinator.sh/fpga":               Koordinator,
	"koordinator.sh/gpu":                Koordinator,
	"koordinator.sh/gpu.shared":         Koordinator,
	"koordinator.sh/gpu-core":           Koordinator,
	"koordinator.sh/gpu-memory":         Koordinator,
	"koordinator.sh/gpu-memory-ratio":   Koordinator,
	"koordinator.sh/rdma":               Koordinator,
}

// AssignerOf returns the family whose scheduler alone can give a pod the device behind a resource, or "".
func AssignerOf(resource string) Family { return assignedDevices[resource] }
