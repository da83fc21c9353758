package outlook

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/berth/berth"
	"github.com/berth/berth/cache"
	"github.com/berth/berth/scheduler"
)

// A shop has the kinds of node that could be added to one cluster. A kind is known by its position.
type shop struct {
	base  *rehearsal
	kinds []Kind
	// names has the names of each kind's nodes so far, and numbers the next number to try.
	names   [][]string
	numbers []int
	taken   map[string]bool
	// hostKeys has, for each kind, the labels in which each of its nodes has its own name.
	hostKeys [][]string
}

func newShop(base *rehearsal, kinds []Kind) *shop {
	s := &shop{base: base, kinds: kinds, names: make([][]string, len(kinds)), numbers: make([]int, len(kinds)), taken: map[string]bool{}}
	base.view(func(c cache.Cluster) {
		for node := range c.Nodes() {
			s.taken[node.Name()] = true
		}
		labels := surveyLabels(c)
		for _, kind := range kinds {
			keys := labels.hostKeys(kind.Node)
			s.hostKeys = append(s.hostKeys, keys)
			for _, key := range keys {
				maps.Copy(s.taken, labels.uses[key].values)
			}
		}
	})
	return s
}

// name returns the name of a kind's node number i.
func (s *shop) name(kind, i int) string {
	for len(s.names[kind]) <= i {
		name := s.kinds[kind].Node.Name + "-" + strconv.Itoa(s.numbers[kind])
		s.numbers[kind]++
		if !s.taken[name] {
			s.taken[name], s.names[kind] = true, append(s.names[kind], name)
		}
	}
	return s.names[kind][i]
}

func (s *shop) node(kind, i int) berth.Node {
	n := s.kinds[kind].Node
	n.Name = s.name(kind, i)
	if keys := s.hostKeys[kind]; len(keys) > 0 {
		n.Labels = map[string]string{}
		maps.Copy(n.Labels, s.kinds[kind].Node.Labels)
		for _, key := range keys {
			n.Labels[key] = n.Name
		}
	}
	return n
}

// nodes returns so many nodes of each kind.
func (s *shop) nodes(counts []int) (nodes []berth.Node) {
	for kind, count := range counts {
		for i := range count {
			nodes = append(nodes, s.node(kind, i))
		}
	}
	return nodes
}

// An offer is nodes of one kind, to add and see what the scheduler makes of them.
type offer struct {
	kind, count int
	// value is the least that the tasks which they suit could cost, over what they cost here.
	value float64
	// filled is how full those tasks would make them.
	filled float64
}

// An attempt is how a kind's offers have gone. Sums cannot see a gang's topology or
// a plugin's filter, so only a node for each task shows that a kind is of no use.
type attempt int

const (
	bySums attempt = iota
	roundedUp
	nodeForEachTask
	spent
)

// offer adds nodes to r, which has the given counts, the best value first, for as
// long as that starts jobs. It returns the counts with those that were used.
func (s *shop) offer(ctx context.Context, r *rehearsal, had []int) ([]int, error) {
	counts, attempts := slices.Clone(had), make([]attempt, len(had))
	waiting := r.waiting()
	wanted := admitted(r, waiting)
	for {
		o, err := s.bestOffer(r, wanted, counts, attempts)
		if err != nil {
			return nil, err
		}
		if o.count == 0 {
			break
		}
		nodes := make([]berth.Node, o.count)
		for i := range nodes {
			nodes[i] = s.node(o.kind, counts[o.kind]+i)
		}
		counts[o.kind] += o.count
		if err := r.setNodes(ctx, nodes); err != nil {
			return nil, err
		}
		before := waiting
		if waiting = r.waiting(); len(without(before, waiting)) == 0 {
			attempts[o.kind]++
			wanted = admitted(r, waiting) // a quota may have filled up
		} else {
			wanted = slices.Concat(without(wanted, without(before, waiting)), without(waiting, before))
			slices.Sort(wanted)
		}
	}
	for kind, used := range s.used(r, counts) {
		counts[kind] = max(had[kind], used)
	}
	return counts, nil
}

// admitted returns those of the jobs that wait for room, and not for a quota, a gate or their own tasks.
func admitted(r *rehearsal, jobs []string) []string {
	return slices.DeleteFunc(slices.Clone(jobs), func(job string) bool {
		e := r.Scheduler.Explain(job)
		held := e.Gated || e.Code() == scheduler.CodeIncomplete || e.Code() == scheduler.CodeBackoff
		r.view(func(c cache.Cluster) {
			j, _ := c.Job(job)
			held = held && !j.Impossible() || j.Suspended()
		})
		return held
	})
}

// A demand is the waiting tasks of one shape, and how many of them fit on a node of each kind.
type demand struct {
	tasks int
	slots []int64
}

// bestOffer returns an offer of no nodes if there is none left to make.
func (s *shop) bestOffer(r *rehearsal, jobs []string, counts []int, attempts []attempt) (best offer, err error) {
	if len(jobs) == 0 {
		return best, nil
	}
	demands, err := s.demands(r, jobs, counts)
	open := func(kind int) bool { return attempts[kind] < spent && counts[kind] < s.kinds[kind].Limit }
	least := make([]float64, len(demands))
	for i, d := range demands {
		least[i] = math.Inf(1)
		for kind, slots := range d.slots {
			if slots > 0 && open(kind) {
				least[i] = min(least[i], s.price(kind)/float64(slots))
			}
		}
	}
	for kind := range s.kinds {
		var load, worth float64
		tasks := 0
		for i, d := range demands {
			if d.slots[kind] > 0 {
				load += float64(d.tasks) / float64(d.slots[kind])
				worth += float64(d.tasks) * least[i]
				tasks += d.tasks
			}
		}
		if tasks == 0 || !open(kind) {
			continue
		}
		count, paid := nodesFor(load, tasks, attempts[kind])
		o := offer{kind: kind, count: min(count, s.kinds[kind].Limit-counts[kind]), value: worth / (paid * s.price(kind)), filled: load / paid}
		if counts[kind] == 0 {
			o.value = worth / (paid*s.price(kind) + newKindCost*s.cost(counts))
		}
		if cmp.Or(cmp.Compare(rounded(o.value), rounded(best.value)), cmp.Compare(o.filled, best.filled)) > 0 {
			best = o
		}
	}
	return best, err
}

// newKindCost is the part of an order's cost that one more kind must save. Each kind
// takes a trial of the whole order to prove, and a buyer prefers few.
const newKindCost = 0.002

func (s *shop) cost(counts []int) (total float64) {
	for kind, count := range counts {
		total += float64(count) * s.price(kind)
	}
	return total
}

// price is above zero, so that fewer nodes are better even where they are free.
func (s *shop) price(kind int) float64 { return s.kinds[kind].Price + 1e-9 }

func rounded(value float64) float64 { return math.Round(value * 1e6) }

// nodesFor returns how many nodes to offer for tasks that fill load of them, and how
// many those tasks pay for. At first it offers only those that they fill, since
// another kind may take the rest for less.
func nodesFor(load float64, tasks int, a attempt) (count int, paid float64) {
	const slack = 1e-9 // sums of fractions are not exact
	switch {
	case a == nodeForEachTask:
		return tasks, float64(tasks)
	case a == bySums && load+slack >= 1:
		return int(load + slack), load
	}
	count = max(int(math.Ceil(load-slack)), 1)
	return count, float64(count)
}

// demands holds the jobs' tasks against one node of each kind, which is there only meanwhile.
func (s *shop) demands(r *rehearsal, jobs []string, counts []int) (all []demand, err error) {
	for kind := range s.kinds {
		sample := s.node(kind, counts[kind])
		if err := r.Scheduler.SetNode(sample); err != nil {
			return nil, err
		}
		defer r.Scheduler.RemoveNode(sample.Name)
	}
	r.view(func(c cache.Cluster) {
		places := map[cache.Shape]int{}
		for _, name := range jobs {
			job, _ := c.Job(name)
			for _, task := range job.Needed() {
				shape := task.Shape()
				if _, seen := places[shape]; !seen {
					d := demand{slots: make([]int64, len(s.kinds))}
					for kind := range s.kinds {
						sample, _ := c.Node(s.name(kind, counts[kind]))
						d.slots[kind] = slots(sample, shape)
					}
					places[shape], all = len(all), append(all, d)
				}
				all[places[shape]].tasks++
			}
		}
	})
	return all, nil
}

// slots returns how many tasks of a shape fit on an empty node.
func slots(node cache.Node, shape cache.Shape) int64 {
	if !node.Accepts(shape) {
		return 0
	}
	fit := int64(berth.MaxTasks)
	for resource, amount := range shape.Requests() {
		if shape.Share(resource) == 0 {
			fit = min(fit, node.Idle(resource)/amount)
		}
	}
	for resource, share := range shape.Shares() {
		var onDevices int64
		for _, free := range node.AppendDevices(nil, resource) {
			onDevices += free / share
		}
		fit = min(fit, onDevices)
	}
	return fit
}
