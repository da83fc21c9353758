package fragmentation

import (
	"math"
	"slices"

	"github.com/berth/berth"
	"github.com/berth/berth/cache"
)

const (
	// step is a hundredth of a device, in the unit of waste: thousandths times weight.
	step = allWeight * berth.WholeDevice / 100
	// maxRows bounds the rows that a gauge remembers.
	maxRows = 1 << 13
)

// A gauge measures waste under one mix. A node's waste is the free part of its devices that a random
// task of the mix could not use, plus the part for which it has too little CPU or memory left.
type gauge struct {
	*mix
	resources
	profiles *profiles
	// cpus, memories and sizes are the distinct requests of the classes, in order.
	cpus, memories, sizes []int64
	// shareSizes counts, for each amount free on one device, the sizes of shares that it holds.
	shareSizes [berth.WholeDevice + 1]int16
	rows       map[rowKey]row
	free       []int64
}

// A rowKey stands for all nodes on which the same classes have their labels, CPU and memory.
type rowKey struct {
	profile        int32
	cpus, memories int16
}

// A row has, for each n, the weight of those classes whose size is among the n smallest.
type row []int64

func newGauge(m *mix, rs resources) *gauge {
	g := &gauge{mix: m, resources: rs, profiles: newProfiles(m.Selectors), rows: map[rowKey]row{}}
	distinct := func(of func(class) int64) (values []int64) {
		for _, c := range m.Classes {
			values = append(values, of(c))
		}
		slices.Sort(values)
		return slices.Compact(values)
	}
	g.cpus = distinct(func(c class) int64 { return c.CPU })
	g.memories = distinct(func(c class) int64 { return c.Memory })
	g.sizes = distinct(func(c class) int64 { return c.Thousandths })
	for free := range g.shareSizes {
		g.shareSizes[free] = int16(atMost(g.sizes, min(int64(free), berth.WholeDevice-1)))
	}
	return g
}

// atMost counts the values of a sorted list that are at most a limit.
func atMost(sorted []int64, limit int64) int {
	n, _ := slices.BinarySearch(sorted, limit+1)
	return n
}

func (g *gauge) row(p *profile, cpu, memory int64) row {
	key := rowKey{int32(p.number), int16(atMost(g.cpus, cpu)), int16(atMost(g.memories, memory))}
	if r := g.rows[key]; r != nil {
		return r
	}
	if len(g.rows) >= maxRows {
		clear(g.rows)
	}
	r := make(row, len(g.sizes)+1)
	for _, c := range g.Classes {
		if c.CPU <= cpu && c.Memory <= memory && p.meets[c.Selector] {
			r[atMost(g.sizes, c.Thousandths)] += c.Weight
		}
	}
	for i := range g.sizes {
		r[i+1] += r[i]
	}
	g.rows[key] = r
	return r
}

// A tally is a node's waste in parts, which a change to one device moves by a few terms.
type tally struct {
	gauge *gauge
	row   row
	// fed is the most of its devices that the node's CPU and memory can keep busy.
	fed int64
	// free is in thousandths, of which shares could use forShares, weighted. whole counts the wholly free devices.
	free, forShares, whole int64
}

func (g *gauge) tally(p *profile, cpu, memory int64) tally {
	cpu, memory = max(cpu, 0), max(memory, 0)
	fed := float64(math.MaxInt32)
	if g.PerCPU > 0 {
		fed = min(fed, float64(cpu)*g.PerCPU)
	}
	if g.PerMemory > 0 {
		fed = min(fed, float64(memory)*g.PerMemory)
	}
	t := tally{gauge: g, row: g.row(p, cpu, memory), fed: int64(fed)}
	for _, free := range g.free {
		t.add(free, 1)
	}
	return t
}

// add counts so many devices with that much free, or takes them out.
func (t *tally) add(free, devices int64) {
	t.free += devices * free
	t.forShares += devices * free * t.row[t.gauge.shareSizes[free]]
	if free == berth.WholeDevice {
		t.whole += devices
	}
}

func (t *tally) waste() int64 {
	usable := t.forShares
	if t.whole > 0 {
		room := t.whole * berth.WholeDevice
		usable += room * (t.row[atMost(t.gauge.sizes, room)] - t.row[t.gauge.shareSizes[berth.WholeDevice]])
	}
	return allWeight*(t.free+max(t.free-t.fed, 0)) - usable
}

// An offer is what one node's waste would become under one task.
type offer struct {
	before int64
	// after has the task's CPU and memory taken, and no device yet.
	after tally
}

// offer reads a node, and leaves what is free on each of its devices in g.free. It is false if none is.
func (g *gauge) offer(n cache.NodeState, r request) (offer, bool) {
	g.free = n.AppendDevices(g.free[:0], g.shared)
	var sum int64
	for i, free := range g.free {
		// A device that the host has overfilled has none.
		g.free[i] = max(free, 0)
		sum += g.free[i]
	}
	if sum == 0 {
		return offer{}, false
	}
	p, cpu, memory := profileOf(g.profiles, n), n.Idle(g.cpu), n.Idle(g.memory)
	before := g.tally(p, cpu, memory)
	return offer{before.waste(), g.tally(p, cpu-r.CPU, memory-r.Memory)}, true
}

// gain returns by how many steps the waste falls if the task takes that much from
// a device with so much free. A whole request takes as many wholly free devices as it needs.
func (o *offer) gain(thousandths, free int64) int64 {
	t := o.after
	if thousandths%berth.WholeDevice == 0 {
		t.add(berth.WholeDevice, -min(thousandths/berth.WholeDevice, t.whole))
	} else {
		t.add(free, -1)
		t.add(free-thousandths, 1)
	}
	fall := o.before - t.waste()
	if fall < 0 {
		return (fall - step/2) / step
	}
	return (fall + step/2) / step
}

// best returns the task's largest gain on a node, and how much of its devices is free.
func (g *gauge) best(n cache.NodeState, r request) (gain, free int64) {
	o, ok := g.offer(n, r)
	if !ok {
		return 0, 0
	}
	if r.Thousandths%berth.WholeDevice == 0 {
		return o.gain(r.Thousandths, berth.WholeDevice), o.after.free
	}
	found, last := false, int64(0)
	for _, free := range g.free {
		if free < r.Thousandths || free == last {
			continue
		}
		if here := o.gain(r.Thousandths, free); !found || here > gain {
			gain = here
		}
		found, last = true, free
	}
	return gain, o.after.free
}
