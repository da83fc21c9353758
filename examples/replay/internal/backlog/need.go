package backlog

import (
	"fmt"
	"maps"
	"slices"

	"github.com/berth/berth"
	"github.com/berth/berth/cache"
	"github.com/berth/berth/examples/replay/internal/words"
	"github.com/berth/berth/scheduler/sim"
)

// A need is what one waiting task asks for, with the scarcest resource first.
type need struct {
	shape cache.Shape
	parts []part
}

type part struct {
	resource cache.Resource
	name     string
	amount   float64
}

// needsOf returns a need for each group of a job that has a task waiting.
func needsOf(c cache.Cluster, spec *sim.Job) (needs []need) {
	job, _ := c.Job(spec.Name)
	shapes := map[string]cache.Shape{}
	for task := range job.Tasks() {
		if phase := task.Phase(); phase == cache.Pending || phase == cache.Claimed {
			shapes[task.Group()] = task.Shape()
		}
	}
	for i := range spec.Groups {
		shape, waits := shapes[spec.GroupName(i)]
		amounts := words.Amounts(&spec.Groups[i])
		if !waits || len(amounts) == 0 {
			continue
		}
		n := need{shape: shape}
		for _, name := range slices.SortedFunc(maps.Keys(amounts), words.CompareResources) {
			resource, _ := c.Resource(name)
			n.parts = append(n.parts, part{resource, name, amounts[name]})
		}
		needs = append(needs, n)
	}
	return needs
}

// room returns how much of a resource is idle on a node, and the most of that which
// one task could take.
func room(node cache.Node, r cache.Resource) (idle, largest float64) {
	whole := float64(max(node.Idle(r), 0))
	idle, largest = whole, whole
	for _, free := range node.AppendDevices(nil, r) {
		if free > 0 && free < berth.WholeDevice {
			part := float64(free) / berth.WholeDevice
			idle, largest = idle+part, max(largest, part)
		}
	}
	return idle, largest
}

func (p part) fits(node cache.Node) bool {
	_, largest := room(node, p.resource)
	return p.amount <= largest
}

// stranded says what is missing on the nodes that have enough of the scarcest
// resource. It is false if there is no such node, or if one lacks nothing.
func (n need) stranded(c cache.Cluster) (cause, sentence string, ok bool) {
	nodes, lacking := 0, make([]int, len(n.parts))
	for node := range c.Nodes() {
		if !node.Accepts(n.shape) {
			continue
		}
		switch lacked := slices.IndexFunc(n.parts, func(p part) bool { return !p.fits(node) }); {
		case lacked < 0:
			return "", "", false
		case lacked > 0:
			nodes++
			lacking[lacked]++
		}
	}
	if nodes == 0 {
		return "", "", false
	}
	var clauses []string
	for i, count := range lacking {
		if count > 0 {
			clauses = append(clauses, fmt.Sprintf("%s %s %s", words.Count(count), words.Agree(count, "lacks", "lack"), words.Resource(n.parts[i].name)))
		}
	}
	scarce, mostLacked := n.parts[0], n.parts[slices.Index(lacking, slices.Max(lacking))]
	cause = fmt.Sprintf("Too little %s beside the free %s", words.Resource(mostLacked.name), words.Resource(scarce.name))
	sentence = fmt.Sprintf("Of the %s with %s free, %s.", words.Counted(nodes, "node"), words.Amount(scarce.name, scarce.amount), words.List(clauses))
	return cause, sentence, true
}
