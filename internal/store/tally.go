package store

// A Tally counts the tasks of a selection in each domain of a layout, trials included.
//
// Invariant: it has counted the tasks on each node as of version. Every change of a
// task touches its node, so only the nodes that have changed since need be read again.
// That makes it free for whoever does not ask.
type Tally struct {
	Selection
	Layout *Layout
	// Falls counts the times that a domain lost a task, Arrivals those that a leaf got
	// its first, and Rises those that Least grew. They tell a reader what it need not ask again.
	Falls, Arrivals, Rises uint64

	store   *Store
	version uint64
	// onNode is by slot, and inDomain by ID. Neither has zeros.
	onNode, inDomain map[int32]int32
	// leavesWith counts the leaves by how many tasks they have, from one up.
	leavesWith []int
	occupied   int
	least      int
}

const talliesKept = 256

// Tally returns the counts of a selection in a layout, up to date.
func (s *Store) Tally(l *Layout, selection Selection) *Tally {
	t := l.tallies.get(selection.key(), talliesKept, func() *Tally {
		return &Tally{Selection: selection, Layout: l, store: s, onNode: map[int32]int32{}, inDomain: map[int32]int32{}}
	})
	t.Refresh()
	return t
}

// Refresh takes in what has changed. Call it before reading a tally that has been kept.
func (t *Tally) Refresh() {
	s := t.store
	if t.version == s.version {
		return
	}
	if t.Job != nil && min(s.version-t.version, uint64(len(t.Layout.Root().Nodes))) > uint64(4*t.Job.Size+4) {
		t.recountJob()
	} else {
		for _, n := range s.Changed(t.Layout, t.version) {
			t.recount(n)
		}
	}
	t.version = s.version
}

// recountJob reads only the nodes on which the selection's job was or is.
func (t *Tally) recountJob() {
	nodes := map[*Node]bool{}
	for slot := range t.onNode {
		nodes[t.store.Slots[slot]] = true
	}
	for task := range t.Job.Tasks() {
		nodes[task.Node] = true
	}
	for _, claim := range t.Job.Claims {
		nodes[claim.Node] = true
	}
	delete(nodes, nil)
	for n := range nodes {
		t.recount(n)
	}
}

func (t *Tally) recount(n *Node) {
	leaf := t.Layout.Leaf(n)
	if leaf == nil {
		return
	}
	count := int32(0)
	for _, list := range [...][]*Task{n.Tasks, n.Claims} {
		for _, task := range list {
			if t.Picks(task) {
				count++
			}
		}
	}
	more := count - t.onNode[n.Slot]
	if more == 0 {
		return
	}
	setCount(t.onNode, n.Slot, count)
	before := t.In(leaf)
	for d := leaf; d != nil; d = d.Parent {
		setCount(t.inDomain, int32(d.ID), t.inDomain[int32(d.ID)]+more)
	}
	t.noteLeaf(before, before+int(more))
}

func setCount(counts map[int32]int32, key, count int32) {
	if count == 0 {
		delete(counts, key)
	} else {
		counts[key] = count
	}
}

// noteLeaf records that a leaf has gone from one count to another.
func (t *Tally) noteLeaf(from, to int) {
	if to < from {
		t.Falls++
	}
	if from == 0 {
		t.Arrivals++
		t.occupied++
	} else {
		t.leavesWith[from-1]--
	}
	if to == 0 {
		t.occupied--
	} else {
		t.leavesWith = append(t.leavesWith, make([]int, max(to-len(t.leavesWith), 0))...)
		t.leavesWith[to-1]++
	}
	t.least = min(t.least, to)
	if t.occupied < t.Leaves() {
		return
	}
	for t.least == 0 || t.leavesWith[t.least-1] == 0 {
		t.least++
		t.Rises++
	}
}

// In returns the count in one of the layout's domains.
func (t *Tally) In(d *Domain) int { return int(t.inDomain[int32(d.ID)]) }

// Total returns the count on all of the layout's nodes.
func (t *Tally) Total() int { return int(t.inDomain[0]) }

// Leaves returns how many domains the narrowest level has.
func (t *Tally) Leaves() int { return len(t.Layout.At(len(t.Layout.Keys))) }

// Least returns the lowest count of any leaf.
func (t *Tally) Least() int { return t.least }

// Occupied yields the domains of every depth that have a task, with their counts, in no order.
func (t *Tally) Occupied(yield func(*Domain, int) bool) {
	for id, count := range t.inDomain {
		if !yield(t.Layout.Domains[id], int(count)) {
			return
		}
	}
}

// AppendTasks appends the tasks that are counted in a domain, in no order.
func (t *Tally) AppendTasks(list []*Task, d *Domain) []*Task {
	want := len(list) + t.In(d)
	for _, n := range d.Nodes {
		if len(list) == want {
			break
		}
		if t.onNode[n.Slot] == 0 {
			continue
		}
		for _, tasks := range [...][]*Task{n.Tasks, n.Claims} {
			for _, task := range tasks {
				if t.Picks(task) {
					list = append(list, task)
				}
			}
		}
	}
	return list
}
