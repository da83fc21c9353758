package backlog

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/berth/berth/cache"
	"github.com/berth/berth/examples/replay/internal/words"
)

// Idle divides the idle part of one resource by why no waiting job takes it.
type Idle struct {
	Resource      string
	Amount, Total float64
	// Parts add up to Amount. The largest is first.
	Parts []IdlePart
}

// An IdlePart is idle room with one obstacle.
type IdlePart struct {
	Amount float64
	obstacle
}

type obstacle struct {
	// lacks is the resource that is missing beside the idle one. Otherwise state
	// says what is wrong, after "is" or "are".
	lacks, state string
}

var (
	barred    = obstacle{state: "on nodes that the waiting jobs may not use"}
	scattered = obstacle{state: "in pieces too small for any waiting task"}
	withheld  = obstacle{state: "enough for a task whose job waits for something else"}
)

// String returns a sentence such as "8 of 64 GPUs are idle: 6 lack CPU beside them, and 2 memory."
func (i Idle) String() string {
	unit, size := words.Unit(i.Resource)
	verb := func(amount float64, singular, plural string) string {
		if amount == size {
			return singular
		}
		return plural
	}
	text := fmt.Sprintf("%s of %s %s %s idle: ", words.Number(i.Resource, i.Amount), words.Number(i.Resource, i.Total), unit, verb(i.Amount, "is", "are"))
	for k, p := range i.Parts {
		if k > 0 {
			text += ", "
		}
		if k > 0 && k == len(i.Parts)-1 {
			text += "and "
		}
		text += words.Number(i.Resource, p.Amount) + " "
		switch {
		case p.lacks == "":
			text += verb(p.Amount, "is ", "are ") + p.state
		case k > 0 && i.Parts[k-1].lacks != "":
			text += words.Resource(p.lacks)
		default:
			text += verb(p.Amount, "lacks ", "lack ") + words.Resource(p.lacks) + verb(p.Amount, " beside it", " beside them")
		}
	}
	return text + "."
}

// Label names the obstacle, for a legend.
func (p IdlePart) Label() string {
	if p.lacks != "" {
		return "with too little " + words.Resource(p.lacks) + " beside"
	}
	return p.state
}

// idleRoom looks at each resource that is the scarcest of some need.
func idleRoom(c cache.Cluster, needs []need) (all []Idle) {
	byScarcest := map[string][]need{}
	for _, n := range needs {
		byScarcest[n.parts[0].name] = append(byScarcest[n.parts[0].name], n)
	}
	for _, name := range slices.SortedFunc(maps.Keys(byScarcest), words.CompareResources) {
		if idle := idleOf(c, byScarcest[name]); idle.Amount > 0 {
			all = append(all, idle)
		}
	}
	return all
}

func idleOf(c cache.Cluster, needs []need) Idle {
	scarce := needs[0].parts[0]
	idle := Idle{Resource: scarce.name, Total: float64(c.Total(scarce.resource))}
	for node := range c.Nodes() {
		amount, _ := room(node, scarce.resource)
		if amount == 0 {
			continue
		}
		o := obstacleOn(node, needs)
		i := slices.IndexFunc(idle.Parts, func(p IdlePart) bool { return p.obstacle == o })
		if i < 0 {
			i, idle.Parts = len(idle.Parts), append(idle.Parts, IdlePart{obstacle: o})
		}
		idle.Parts[i].Amount += amount
		idle.Amount += amount
	}
	slices.SortStableFunc(idle.Parts, func(a, b IdlePart) int { return cmp.Compare(b.Amount, a.Amount) })
	return idle
}

// obstacleOn says what keeps the needs that come nearest to fitting off a node.
// Where they lack several resources, it names the one that most of them do.
func obstacleOn(node cache.Node, needs []need) obstacle {
	found, lacking := barred, map[string]int{}
	for _, n := range needs {
		if !node.Accepts(n.shape) {
			continue
		}
		if found = scattered; !n.parts[0].fits(node) {
			continue
		}
		fits := true
		for _, p := range n.parts[1:] {
			if !p.fits(node) {
				fits = false
				lacking[p.name]++
			}
		}
		if fits {
			return withheld
		}
	}
	for _, name := range slices.SortedFunc(maps.Keys(lacking), words.CompareResources) {
		if lacking[name] > lacking[found.lacks] {
			found = obstacle{lacks: name}
		}
	}
	return found
}
