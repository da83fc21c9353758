package words

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/berth/berth"
	"github.com/berth/berth/scheduler/sim"
)

// IsGPU reports whether a resource is "gpu", or a vendor's such as "nvidia.com/gpu".
func IsGPU(resource string) bool { return resource == "gpu" || strings.HasSuffix(resource, "/gpu") }

// Resource writes a resource's name as people say it. Only the usual names of
// GPUs become "GPU", so that two vendors' stay apart.
func Resource(name string) string {
	switch name {
	case berth.CPU:
		return "CPU"
	case "gpu", "nvidia.com/gpu":
		return "GPU"
	}
	return name
}

// Heading is [Resource] for the start of a line.
func Heading(resource string) string {
	if resource == berth.Memory {
		return "Memory"
	}
	return Resource(resource)
}

// CompareResources puts the scarce resources that clusters are mostly about
// first, and then CPU and memory.
func CompareResources(a, b string) int {
	common := []string{berth.CPU, berth.Memory}
	return cmp.Or(cmp.Compare(slices.Index(common, a), slices.Index(common, b)), strings.Compare(a, b))
}

// Unit returns the unit in which people count a resource, and its size in Berth's.
func Unit(resource string) (name string, size float64) {
	switch Resource(resource) {
	case "CPU":
		return "CPUs", 1000
	case "GPU":
		return "GPUs", 1
	case berth.Memory:
		return "GiB", 1 << 30
	}
	return resource, 1
}

// Number writes an amount of a resource in its [Unit], without the unit's name.
func Number(resource string, amount float64) string {
	_, size := Unit(resource)
	if amount /= size; resource == berth.Memory && amount >= 1 {
		amount = math.Round(amount*10) / 10
	}
	return Decimal(amount)
}

// Amount writes an amount of a resource, such as "0.5 CPUs" or "48 GiB".
func Amount(resource string, amount float64) string {
	unit, size := Unit(resource)
	switch {
	case resource == berth.Memory && amount > 0 && amount < 1<<20:
		return Counted(int(amount), "byte")
	case amount == size && unit == Resource(resource)+"s":
		unit = Resource(resource)
	}
	return Number(resource, amount) + " " + unit
}

// Amounts returns what one task of a group asks for, with a share as its fraction.
func Amounts(g *berth.Group) map[string]float64 {
	amounts := map[string]float64{}
	for name, amount := range g.Request {
		if amount > 0 {
			amounts[name] = float64(amount)
		}
	}
	for name, share := range g.Share {
		amounts[name] = float64(share) / berth.WholeDevice
	}
	return amounts
}

// Request writes what a job asks for, such as "3 × (4 GPUs, 12 CPUs)".
func Request(job *sim.Job) string {
	const mostGroups = 4
	var groups []string
	for i := range job.Groups[:min(len(job.Groups), mostGroups)] {
		groups = append(groups, groupRequest(&job.Groups[i]))
	}
	return Some(groups, len(job.Groups)) + topology(job.Topology)
}

func groupRequest(g *berth.Group) string {
	amounts := Amounts(g)
	var parts []string
	for _, name := range slices.SortedFunc(maps.Keys(amounts), CompareResources) {
		parts = append(parts, Amount(name, amounts[name]))
	}
	text := cmp.Or(strings.Join(parts, ", "), "no resources")
	if g.Count > 1 && len(parts) > 1 {
		text = "(" + text + ")"
	}
	if g.Count > 1 {
		text = Count(g.Count) + " × " + text
	}
	for _, key := range slices.Sorted(maps.Keys(g.NodeSelector)) {
		text += " on " + key + " " + strings.Join(g.NodeSelector[key], " or ")
	}
	return text + topology(g.Topology)
}

func topology(t *berth.Topology) (text string) {
	if t != nil && t.Required != "" {
		text = " in one " + t.Required
	}
	if t != nil && t.Preferred != "" && t.Preferred != t.Required {
		text += ", best in one " + t.Preferred
	}
	return text
}
