package fragmentation

import (
	"cmp"
	"fmt"
	"maps"
	"math/bits"
	"slices"

	"github.com/berth/berth"
	"github.com/berth/berth/cache"
)

const (
	// maxClasses bounds a mix. Beyond it, shapes that are nearly alike count as one.
	maxClasses = 512
	// maxScarcity bounds how many ordinary tasks one may weigh as much as.
	maxScarcity = 1024
	// allWeight is what the weights of a mix, with that of the tasks that want no device, add up to.
	allWeight = 1 << 20
	// lean is the part of the mean CPU and memory with which a device still counts as usable.
	lean = 0.8
)

// A mix is what the tasks of one moment asked of one shared resource. It is stored as JSON.
type mix struct {
	Resource string  `json:"resource"`
	Classes  []class `json:"classes"`
	// Selectors are those that the classes refer to.
	Selectors []selector `json:"selectors"`
	// PerCPU and PerMemory are the thousandths of a device that one unit of each can keep busy, or zero for any number.
	PerCPU    float64 `json:"perCPU"`
	PerMemory float64 `json:"perMemory"`
	// Outline is what the mix was learnt from, in short.
	Outline outline `json:"outline"`
}

// A class is a kind of task that wants the resource.
type class struct {
	request
	Weight int64 `json:"weight"`
}

type request struct {
	// Thousandths is a share of one device, or a multiple of a whole one.
	Thousandths int64 `json:"thousandths"`
	CPU         int64 `json:"cpu"`
	Memory      int64 `json:"memory"`
	Selector    int   `json:"selector"`
}

func (r request) compare(other request) int {
	return cmp.Or(cmp.Compare(r.Thousandths, other.Thousandths), cmp.Compare(r.CPU, other.CPU),
		cmp.Compare(r.Memory, other.Memory), cmp.Compare(r.Selector, other.Selector))
}

// resources are the handles by which one mix reads shapes and nodes.
type resources struct{ shared, cpu, memory cache.Resource }

func (rs resources) requestOf(shape cache.Shape) request {
	return request{Thousandths: shape.Request(rs.shared.Exact()), CPU: shape.Request(rs.cpu), Memory: shape.Request(rs.memory)}
}

// learn returns the mix of the cluster's unfinished tasks.
func learn(cluster cache.Cluster, rs resources, o outline) *mix {
	m := &mix{Resource: rs.shared.Name(), Outline: o}
	counts, others := m.count(cluster, rs)
	requests := slices.SortedFunc(maps.Keys(counts), request.compare)
	m.setMeans(requests, counts)

	stock := stockOf(cluster, rs, newProfiles(m.Selectors))
	weights, total := make([]float64, len(requests)), float64(others)
	for i, r := range requests {
		// The conversion keeps a compiler from fusing the product into the sum, which would round differently.
		weights[i] = float64(float64(counts[r]) * stock.scarcity(r))
		total += weights[i]
	}
	for i, r := range requests {
		m.Classes = append(m.Classes, class{r, int64(weights[i] / total * allWeight)})
	}
	return m
}

// count sets the selectors, and returns the numbers of tasks that want the resource, by request, and of the others.
func (m *mix) count(cluster cache.Cluster, rs resources) (counts map[request]int64, others int64) {
	selectors, texts := map[string]selector{}, map[cache.Shape]string{}
	for shape := range cluster.Shapes() {
		if shape.Request(rs.shared) == 0 {
			others += int64(shape.Tasks())
			continue
		}
		s := selectorOf(shape)
		texts[shape] = fmt.Sprintf("%q", s)
		selectors[texts[shape]] = s
	}
	inOrder := slices.Sorted(maps.Keys(selectors))
	counts = map[request]int64{}
	for shape, text := range texts {
		r := rs.requestOf(shape)
		r.Selector, _ = slices.BinarySearch(inOrder, text)
		counts[r] += int64(shape.Tasks())
	}
	// Only the selectors of the classes that remain are kept.
	counts = bounded(counts)
	kept, places := map[request]int64{}, map[int]int{}
	for _, r := range slices.SortedFunc(maps.Keys(counts), request.compare) {
		tasks := counts[r]
		if _, ok := places[r.Selector]; !ok {
			places[r.Selector] = len(m.Selectors)
			m.Selectors = append(m.Selectors, selectors[inOrder[r.Selector]])
		}
		r.Selector = places[r.Selector]
		kept[r] = tasks
	}
	return kept, others
}

// bounded rounds requests down to fewer and fewer binary digits until there are at
// most maxClasses of them. If two digits still leave too many, the rarest are dropped.
func bounded(counts map[request]int64) map[request]int64 {
	for digits := 8; digits >= 2 && len(counts) > maxClasses; digits-- {
		merged := map[request]int64{}
		for r, tasks := range counts {
			r.CPU, r.Memory = leading(r.CPU, digits), leading(r.Memory, digits)
			if r.Thousandths < berth.WholeDevice {
				r.Thousandths = leading(r.Thousandths, digits)
			}
			merged[r] += tasks
		}
		counts = merged
	}
	commonFirst := slices.SortedFunc(maps.Keys(counts), func(a, b request) int {
		return cmp.Or(cmp.Compare(counts[b], counts[a]), a.compare(b))
	})
	for _, r := range commonFirst[min(len(commonFirst), maxClasses):] {
		delete(counts, r)
	}
	return counts
}

// leading keeps the first binary digits of a number.
func leading(n int64, digits int) int64 {
	dropped := max(bits.Len64(uint64(n))-digits, 0)
	return n >> dropped << dropped
}

func (m *mix) setMeans(requests []request, counts map[request]int64) {
	var thousandths, cpu, memory float64
	for _, r := range requests {
		tasks := float64(counts[r])
		thousandths += float64(tasks * float64(r.Thousandths))
		cpu += float64(tasks * float64(r.CPU))
		memory += float64(tasks * float64(r.Memory))
	}
	if cpu > 0 {
		m.PerCPU = thousandths / (lean * cpu)
	}
	if memory > 0 {
		m.PerMemory = thousandths / (lean * memory)
	}
}
