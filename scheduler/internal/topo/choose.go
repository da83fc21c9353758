package topo

import (
	"maps"
	"slices"
)

// A Gang is some like tasks to be placed.
type Gang struct {
	Tasks int
	// All tasks go in one domain of the depth Preferred if they fit, and failing
	// that in one of the depth above, up to Required. Zero is the root.
	Required, Preferred int
	// Placed are the gang's tasks that have their place already, by leaf.
	Placed []Share
}

// Choose returns how many of the gang's tasks go in which leaves, or false if
// they do not fit. Tasks that complete a broken slice come first, and the tasks
// of one slice are neighbours. If the count leaves the last slice short, there is room for all of it.
func (t *Tree) Choose(g Gang) ([]Share, bool) {
	if len(g.Placed) > 0 {
		return t.join(g)
	}
	tasks := roundUp(g.Tasks, t.units[0])
	for depth := max(g.Preferred, g.Required); depth >= g.Required; depth-- {
		if candidates := t.Candidates(depth, tasks); len(candidates) > 0 {
			return trim(t.fewest(candidates, tasks), g.Tasks), true
		}
	}
	return nil, false
}

// Candidates returns the domains of a depth that have room for so many tasks, the tightest first.
func (t *Tree) Candidates(depth, tasks int) (list []int) {
	for id := t.firstAt[depth]; id < t.firstAt[depth+1]; id++ {
		if t.Room(id) >= tasks {
			list = append(list, id)
		}
	}
	slices.SortFunc(list, t.tighter)
	return list
}

func roundUp(tasks, unit int) int { return (tasks + unit - 1) / unit * unit }

// trim keeps the first so many tasks of some shares.
func trim(shares []Share, tasks int) []Share {
	for i := range shares {
		if shares[i].Tasks >= tasks {
			shares[i].Tasks = tasks
			return shares[:i+1]
		}
		tasks -= shares[i].Tasks
	}
	return shares
}

// A joining adds tasks to a gang that has some placed. It takes their room from the tree as it goes.
type joining struct {
	*Tree
	// holds counts the gang's tasks in each domain that has any.
	holds map[int]int
	// added are the new tasks, and left is how many more there must be.
	added []Share
	left  int
}

// join completes the gang's broken slices, and puts the rest as near its placed tasks as they fit.
func (t *Tree) join(g Gang) ([]Share, bool) {
	j := joining{Tree: t, holds: map[int]int{}, left: g.Tasks}
	defer j.giveBack()
	for _, s := range g.Placed {
		j.hold(s)
	}
	home := j.home(g.Required)
	if !j.repair(home) {
		return nil, false
	}
	if j.left > 0 && !j.grow(home) {
		return nil, false
	}
	return trim(slices.Clone(j.added), g.Tasks), true
}

func (j *joining) hold(s Share) {
	for id := s.Domain; id >= 0; id = int(j.domains[id].parent) {
		j.holds[id] += s.Tasks
	}
}

func (j *joining) take(shares []Share) {
	for _, s := range shares {
		j.hold(s)
		j.SetRoom(s.Domain, j.Total(s.Domain)-s.Tasks)
		j.added = append(j.added, s)
		j.left -= s.Tasks
	}
}

func (j *joining) giveBack() {
	for _, s := range j.added {
		j.SetRoom(s.Domain, j.Total(s.Domain)+s.Tasks)
	}
}

// used returns the domains of a depth, inside another, that hold some of the gang.
func (j *joining) used(depth, inside int) []int {
	list := slices.DeleteFunc(slices.Collect(maps.Keys(j.holds)), func(id int) bool { return j.depth(id) != depth || !j.isIn(id, inside) })
	slices.Sort(list)
	return list
}

func (t *Tree) isIn(id, outer int) bool {
	for id > outer {
		id = int(t.domains[id].parent)
	}
	return id == outer
}

// home returns the first domain of a depth that holds most of the gang. There is
// more than one only if labels or the topology have changed under it.
func (j *joining) home(depth int) int {
	return slices.MaxFunc(j.used(depth, 0), func(a, b int) int { return j.holds[a] - j.holds[b] })
}

// repair completes broken slices, the narrowest first. It may pass over one that
// has no room only if the others use up the tasks, as when some have finished.
func (j *joining) repair(home int) bool {
	whole := true
	for depth := j.leafDepth(); depth >= max(j.sliced, j.depth(home)); depth-- {
		unit := j.units[depth]
		for _, id := range j.used(depth, home) {
			missing := roundUp(j.holds[id], unit) - j.holds[id]
			switch {
			case missing == 0 || j.left <= 0:
			case depth == j.leafDepth() && j.Total(id) >= min(missing, j.left):
				j.take([]Share{{id, min(missing, j.left)}})
			case depth < j.leafDepth() && j.Total(id) >= missing:
				j.take(j.fill(id, missing))
			default:
				whole = false
			}
		}
		if !whole {
			break
		}
	}
	return j.left <= 0 || whole
}

// fill splits the tasks that complete a domain's slice over its children, whose own slices are whole.
func (j *joining) fill(id, tasks int) (shares []Share) {
	for _, s := range j.split(nil, j.children(nil, id), tasks) {
		shares = append(shares, j.greedy(s.Domain, s.Tasks)...)
	}
	return shares
}

// grow adds whole slices: in the narrowest domains that the gang uses already, and then in wider ones.
func (j *joining) grow(home int) bool {
	j.left = roundUp(j.left, j.units[0])
	if j.Room(home) < j.left {
		return false
	}
	for depth := max(j.sliced, j.depth(home)); j.left > 0; depth-- {
		used := j.used(depth, home)
		slices.SortFunc(used, j.roomier)
		for _, id := range used {
			if tasks := min(j.left, j.Room(id)); tasks > 0 {
				j.take(j.fewest([]int{id}, tasks))
			}
		}
	}
	return true
}
