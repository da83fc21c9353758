package schedtest

import (
	"maps"
	"math/bits"
	"slices"
	"strconv"
	"time"

	"pgregory.net/rapid"

	"github.com/berth/berth"
	"github.com/berth/berth/scheduler/sim/script"
)

// Generators makes small, crowded clusters and their histories. The zero value
// uses the resources "gpu", cpu and memory, and no annotations or notifications.
type Generators struct {
	// Resources are more resource names, each with the amount of one unit. Nodes
	// offer up to 8 units, and tasks request up to 4.
	Resources berth.Resources
	// Annotations gives the values of each key. About half of the jobs get a
	// key, and a few groups. Include bad values.
	Annotations map[string]*rapid.Generator[string]
	// Steps, unless nil, are mixed into each history, and one of them comes
	// before the first cycle. Use it for [script.Notify].
	Steps *rapid.Generator[script.Step]
	// Always are features that every history has, and Never those that none has.
	Always, Never Features
	// EditNode and EditJob, unless nil, have the last word on each new node and job.
	EditNode func(*rapid.T, *berth.Node)
	EditJob  func(*rapid.T, *berth.Job)
}

// Nodes generates nodes of that name.
func (g Generators) Nodes(name string) *rapid.Generator[berth.Node] {
	return rapid.Custom(func(t *rapid.T) berth.Node { return g.world(t).node(name) })
}

// Jobs generates jobs of that name, which count their tasks. Each names one of the quotas, or none.
func (g Generators) Jobs(name string, quotas ...string) *rapid.Generator[berth.Job] {
	return rapid.Custom(func(t *rapid.T) berth.Job {
		w := g.world(t)
		w.leaves = quotas
		return w.job(name, false)
	})
}

// QuotaTrees generates flat quotas and trees of up to three levels, with parents first.
func (g Generators) QuotaTrees() *rapid.Generator[[]berth.Quota] {
	return rapid.Custom(func(t *rapid.T) []berth.Quota {
		w := g.world(t)
		w.units = 4 + w.below(20)
		w.plantQuotas()
		return w.quotas
	})
}

// dice draw evenly. The integers of rapid favour small values, which would make most histories dull.
type dice struct {
	t   *rapid.T
	bit *rapid.Generator[bool]
}

// below returns a number in [0, n).
func (d dice) below(n int) int {
	width, v := bits.Len(uint(n))+2, 0
	for range width {
		if v *= 2; d.bit.Draw(d.t, "bit") {
			v++
		}
	}
	return v * n >> width
}

func (d dice) oneIn(n int) bool { return d.below(n) == n-1 }

func pick[T any](d dice, options ...T) T { return options[d.below(len(options))] }

// A world is the cluster of one history. Each world turns on only some features,
// since a fault often shows only when certain others are absent.
type world struct {
	Generators
	dice
	resources []resource
	keys      []string
	features  Features
	// constrained turns on selectors, taints and cordons.
	gangs, unlike, constrained bool
	// largest bounds the units that a task requests, and units is about how many the cluster has.
	largest, units int
	// lowest is the least priority of a new job. It rises, so that later jobs have someone to evict.
	lowest int

	nodes  []berth.Node
	quotas []berth.Quota
	leaves []string
	jobs   []berth.Job
}

type resource struct {
	name string
	unit int64
}

func (g Generators) world(t *rapid.T) *world {
	w := &world{Generators: g, dice: dice{t, rapid.Bool()}, keys: slices.Sorted(maps.Keys(g.Annotations))}
	w.resources = []resource{{"gpu", 1}, {berth.CPU, 1000}, {berth.Memory, 1e9}}[:pick(w.dice, 1, 1, 2, 2, 2, 3)]
	for _, name := range slices.Sorted(maps.Keys(g.Resources)) {
		if !w.oneIn(4) {
			w.resources = append(w.resources, resource{name, g.Resources[name]})
		}
	}
	w.gangs, w.unlike, w.constrained, w.largest = !w.oneIn(4), w.oneIn(3), w.oneIn(3), pick(w.dice, 1, 2, 3, 3, 4)
	w.drawFeatures()
	return w
}

// amounts draws from least to most units of each resource, and leaves out one in skip.
func (w *world) amounts(least, most, skip int) berth.Resources {
	amounts := berth.Resources{}
	for _, r := range w.resources {
		if skip == 0 || !w.oneIn(skip) {
			amounts[r.name] = r.unit * int64(least+w.below(most-least+1))
		}
	}
	return amounts
}

func (w *world) node(name string) berth.Node {
	n := berth.Node{Name: name, Allocatable: w.amounts(w.largest, min(2*w.largest+2, 8), 16)}
	if len(w.nodes) > 0 && w.oneIn(3) {
		n.Allocatable = maps.Clone(w.nodes[0].Allocatable)
	}
	if w.constrained {
		n.Labels, n.Cordoned = map[string]string{"zone": pick(w.dice, "a", "b")}, w.oneIn(8)
		if w.oneIn(4) {
			n.Taints = []berth.Taint{{Key: "special", Value: "yes"}}
		}
	}
	w.furnishNode(&n)
	if w.EditNode != nil {
		w.EditNode(w.t, &n)
	}
	return n
}

func (w *world) plantQuotas() {
	var parents []string
	if w.oneIn(2) {
		for i := range 1 + w.below(2) {
			parent := w.quota("p"+strconv.Itoa(i), parents)
			w.quotas, parents = append(w.quotas, parent), append(parents, parent.Name)
		}
	}
	for i := range pick(w.dice, 2, 2, 3, 3, 4) {
		leaf := w.quota("q"+strconv.Itoa(i), parents)
		w.quotas, w.leaves = append(w.quotas, leaf), append(w.leaves, leaf.Name)
	}
}

func (w *world) quota(name string, parents []string) berth.Quota {
	q := berth.Quota{Name: name, Min: w.amounts(0, w.units*2/3+1, 4), NoLend: w.oneIn(12)}
	if len(w.resources) > 1 && w.oneIn(3) {
		// Teams often have a min of the scarce resource alone.
		maps.DeleteFunc(q.Min, func(name string, _ int64) bool { return name != w.resources[0].name })
	}
	if len(parents) > 0 && !w.oneIn(3) {
		q.Parent = pick(w.dice, parents...)
	}
	if w.oneIn(4) {
		q.Max = w.amounts(0, w.units/2+1, 4)
		for r := range q.Max {
			q.Max[r] += q.Min[r]
		}
	}
	if w.has(QuotaPriorities) {
		q.Priority = w.below(3)
	}
	switch w.below(6) {
	case 4:
		q.Weight = new(int64(w.below(4)))
	case 5:
		q.Weights = w.amounts(0, 3, 3)
	}
	return q
}

func (w *world) job(name string, named bool) berth.Job {
	j := berth.Job{Name: name, Priority: w.lowest + w.below(3), NonPreemptible: w.oneIn(16), Quota: w.quotaName(), Annotations: w.annotations(2)}
	if w.oneIn(10) {
		j.Submitted = script.Start().Add(time.Duration(w.below(5)-3) * time.Minute)
	}
	j.Groups = []berth.Group{w.group("")}
	if w.unlike && w.oneIn(2) {
		j.Groups = append(j.Groups, w.group("b"))
	}
	tasks := 0
	for i := range j.Groups {
		if tasks += j.Groups[i].Count; named {
			j.Groups[i].Count = 0
		}
	}
	if tasks > 1 && w.oneIn(2) {
		j.MinAvailable = 1 + w.below(tasks)
	}
	w.furnishJob(&j)
	if w.EditJob != nil {
		w.EditJob(w.t, &j)
	}
	return j
}

func (w *world) quotaName() string {
	if len(w.leaves) == 0 || w.oneIn(8) {
		return ""
	}
	return pick(w.dice, w.leaves...)
}

func (w *world) group(name string) berth.Group {
	g := berth.Group{Name: name, Count: 1, Request: w.amounts(1, w.largest, 3), Annotations: w.annotations(16)}
	if len(g.Request) == 0 && !w.oneIn(16) {
		g.Request = w.amounts(1, w.largest, 0)
	}
	if w.gangs {
		g.Count = pick(w.dice, 1, 1, 2, 2, 3, 4)
	}
	// Most jobs should fit an empty cluster, or little would ever be evicted.
	if w.units > 0 && !w.oneIn(6) {
		g.Count = min(g.Count, max(w.units/(w.largest+1), 1))
	}
	if w.constrained && w.oneIn(2) {
		g.NodeSelector = map[string][]string{"zone": {pick(w.dice, "a", "b")}}
	}
	if w.constrained && w.oneIn(2) {
		g.Tolerations = []berth.Toleration{{Key: "special", AnyValue: true}}
	}
	return g
}

// annotations gives each key to one in every so many.
func (w *world) annotations(every int) (annotations map[string]string) {
	for _, key := range w.keys {
		if !w.oneIn(every) {
			continue
		}
		if annotations == nil {
			annotations = map[string]string{}
		}
		annotations[key] = w.Annotations[key].Draw(w.t, key)
	}
	return annotations
}
