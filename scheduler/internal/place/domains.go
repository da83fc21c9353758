package place

import (
	"math"
	"slices"

	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/internal/timeline"
	"github.com/berth/berth/scheduler/internal/rank"
	"github.com/berth/berth/scheduler/internal/topo"
)

// A run is some tasks of one group that are being placed by a topology.
type run struct {
	*Placer
	ask   *Ask
	tasks []*store.Task
	*topology
}

// putInDomains places some tasks of one group, in the trial, in the fewest domains that a topology allows.
func (p *Placer) putInDomains(a *Ask, tasks []*store.Task, t *topology) bool {
	r := run{p, a, tasks, t}
	a.noteTopology(t)
	required := a.required(t)
	layout := a.Scope.Within(t.home(required)).Split(t.levels()...)
	gang := topo.Gang{Tasks: len(tasks), Required: required, Preferred: t.preferred, Placed: t.placedIn(layout)}
	shares, ok := r.choose(layout, gang)
	if !ok {
		r.noteClosest(layout, gang)
		return r.putShort(layout, required)
	}
	if r.follow(layout, shares) {
		return true
	}

	// Room is only a bound, since filters and other rules may refuse. So try each domain for what it really takes.
	for depth := t.preferred; depth >= required; depth-- {
		for _, id := range r.rooms(layout).Candidates(depth, len(tasks)) {
			d := layout.Domains[id]
			if (depth == required || t.allIn(d)) && (r.measure(d, gang) || r.oneByOne(d)) {
				return true
			}
		}
	}
	return false
}

// putShort is for tasks whose count leaves their last slice short, where no domain has room for the rest of it.
func (r *run) putShort(l *store.Layout, required int) bool {
	whole := len(r.tasks) - r.short(len(r.tasks))
	if whole == len(r.tasks) {
		return false
	}
	q := r.query(l)
	q.Slices = rank.Slices{}
	for _, id := range r.finder.Rooms(q).Candidates(required, len(r.tasks)) {
		if r.putShortIn(l.Domains[id], whole) {
			return true
		}
	}
	return false
}

func (r *run) putShortIn(d *store.Domain, whole int) bool {
	defer r.ask.narrow(d)()
	start := r.mark()
	if (whole == 0 || r.putInDomains(r.ask, r.tasks[:whole], r.topology)) && r.putEach(r.ask, r.tasks[whole:]) {
		return true
	}
	r.undo(start)
	return false
}

// noteTopology records what a failure to place by a topology depends on, besides room.
func (a *Ask) noteTopology(t *topology) {
	a.Found.Personal = true
	a.Found.Until = timeline.Earliest(a.Found.Until, a.patientUntil(t))
	a.Found.Unsteady = a.Found.Unsteady || a.Job.In[store.Running] > 0 && !a.patient
}

// allIn reports whether a domain, which may be of another layout, has every placed task.
func (t *topology) allIn(d *store.Domain) bool {
	placed := t.placed()
	return placed == nil || placed.In(t.layout.Of(d.Nodes[0], d.Depth)) == placed.Total()
}

// placedIn returns the placed tasks by the leaves of a layout of some of the topology's nodes.
func (t *topology) placedIn(l *store.Layout) (shares []topo.Share) {
	placed := t.placed()
	if placed == nil {
		return nil
	}
	for d, count := range placed.Occupied {
		if d.Depth < len(t.levels()) {
			continue
		}
		if i := slices.IndexFunc(d.Nodes, l.Root().Has); i >= 0 {
			shares = append(shares, topo.Share{Domain: l.Leaf(d.Nodes[i]).ID, Tasks: count})
		}
	}
	return shares
}

func (r *run) query(l *store.Layout) rank.RoomQuery {
	return rank.RoomQuery{Shape: r.tasks[0].Shape, View: r.ask.View, Layout: l, Slices: r.slices}
}

func (r *run) rooms(l *store.Layout) *topo.Tree { return r.finder.Rooms(r.query(l)) }

// choose splits the gang over a layout's leaves by their room, less that of the nodes that are left out for now.
func (r *run) choose(l *store.Layout, gang topo.Gang) ([]topo.Share, bool) {
	r.ask.Meter.Spend(1)
	tree, q := r.rooms(l), r.query(l)
	if r.ask.latest == math.MaxInt {
		return tree.Choose(gang)
	}
	add := func(sign int) {
		for _, n := range r.lastResorts(r.ask.Job) {
			if leaf := l.Leaf(n); leaf != nil && r.lateness(r.ask, n) > r.ask.latest {
				tree.SetRoom(leaf.ID, tree.Total(leaf.ID)+sign*q.Slots(&r.reader, n))
			}
		}
	}
	add(-1)
	defer add(1)
	return tree.Choose(gang)
}

// follow places the tasks in the leaves that were chosen for them, where scores choose the nodes. It undoes a failure.
func (r *run) follow(l *store.Layout, shares []topo.Share) bool {
	start, tasks := r.mark(), r.tasks
	for _, share := range shares {
		for _, t := range tasks[:share.Tasks] {
			n := r.bestIn(r.ask, t, r.ask.View, l.Domains[share.Domain])
			if n == nil {
				r.takeCensus(r.ask, t)
				r.undo(start)
				return false
			}
			r.put(r.ask, t, n)
		}
		tasks = tasks[share.Tasks:]
	}
	return true
}

// measure places the tasks in a domain by how many each of its leaves really takes, when that alone is filled.
func (r *run) measure(d *store.Domain, gang topo.Gang) bool {
	l := d.Split(r.levels()...)
	tree := rank.NewTree(l, &r.slices)
	for _, leaf := range l.At(len(l.Keys)) {
		tree.SetRoom(leaf.ID, r.takes(leaf))
	}
	gang.Placed = r.placedIn(l)
	shares, ok := tree.Choose(gang)
	return ok && r.follow(l, shares)
}

// takes returns how many of the tasks find a node in a leaf. If all do, it is enough to make their last slice whole too.
func (r *run) takes(leaf *store.Domain) int {
	defer r.Placer.store.Rollback(r.Placer.store.Mark())
	for i, t := range r.tasks {
		n := r.bestIn(r.ask, t, r.ask.View, leaf)
		if n == nil {
			return i
		}
		r.Placer.store.TryPlaceAt(t, r.Spot(t, n, r.ask.View))
	}
	size := r.widestSlice()
	return (len(r.tasks) + size - 1) / size * size
}

// oneByOne places each task on its best node in a domain. That is what works where the leaves bear on each other, as in a spread.
func (r *run) oneByOne(d *store.Domain) bool {
	defer r.ask.narrow(d)()
	start := r.mark()
	if r.putEach(r.ask, r.tasks) {
		return true
	}
	r.undo(start)
	return false
}

// narrow sets the ask's scope, and returns what puts the old one back.
func (a *Ask) narrow(scope *store.Domain) (restore func()) {
	old := a.Scope
	a.Scope = scope
	return func() { a.Scope = old }
}

// noteClosest tells the census which domain has most room for a gang that fits in none.
func (r *run) noteClosest(l *store.Layout, gang topo.Gang) {
	if !r.ask.wantsCensus() {
		return
	}
	tree := r.rooms(l)
	closest := Closest{Tasks: gang.Tasks, Slices: r.spec.Slices, Until: r.ask.patientUntil(r.topology), Joins: len(gang.Placed) > 0}
	if r.who.Group != nil {
		closest.Group = r.who.Group.Name
	}
	id := tree.Roomiest(gang.Required)
	if id >= 0 {
		closest.Domain, closest.Room = l.Domains[id], tree.Room(id)
	}
	if broken := r.broken(); len(broken) > 0 {
		closest.Broken = broken[0]
	}
	if r.takeCensus(r.ask, r.tasks[0]) {
		r.ask.Found.Census.Closest = &closest
	}
}
