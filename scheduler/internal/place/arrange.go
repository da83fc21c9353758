package place

import (
	"cmp"
	"slices"

	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/hook"
	"github.com/berth/berth/scheduler/internal/rank"
)

// arrange fits the ask in its scope, trying the cheaper ways first.
func (p *Placer) arrange(a *Ask) bool {
	// 1. Each choice of tasks, and each order of whole parts.
	for i := range a.Choices() {
		a.Choose(i)
		if p.try(a, p.putInOrder) {
			return true
		}
		if i == 0 && a.Unlike() && a.Found.Admitted && !p.mayFit(a) {
			return false
		}
	}

	// 2. As many of each part as fit.
	if a.flexible() {
		for _, order := range a.orders {
			if p.fill(a, order) && p.try(a, p.putInOrder) {
				return true
			}
		}
	}

	// What follows only moves tasks about, which cannot help like tasks that a single rule keeps.
	if a.Need == 1 || !a.Found.Admitted || !a.Unlike() && !a.entangled() || !p.mayFit(a) {
		return false
	}

	// 3. The parts in turns, and each part spread out.
	if a.Unlike() {
		a.Choose(0)
		a.takeTurns()
		if p.try(a, p.putSingly) {
			return true
		}
		for i := range a.Choices() {
			a.Choose(i)
			if p.try(a, p.putSpreadOut) {
				return true
			}
		}
	}

	// 4. Every way, for a small gang.
	return a.Need <= maxSearched && p.search(a)
}

// entangled reports whether several rules keep the ask's tasks, so that the best node for one may leave none for the next.
func (a *Ask) entangled() bool {
	return a.anyRules(func(r *groupRules) bool { return r.hard > 0 && r.hard+len(r.topologies) > 1 || len(r.topologies) > 1 })
}

// try asks for admission of the request's tasks, has them put on nodes, and checks the whole.
func (p *Placer) try(a *Ask, putAll func(*Ask) bool) bool {
	if !p.admit(a) {
		return false
	}
	a.Effort += len(a.Tasks)
	if len(a.Tasks) > 1 && !p.exhaustive && a.Found.Census == nil && !p.totalRoom(a) {
		return false
	}
	defer p.store.Rollback(p.store.Mark())
	checks := p.begin(a)
	return putAll(a) && p.accepted(a, checks)
}

// begin starts a placement of the request's tasks, and returns what must hold of its slices.
func (p *Placer) begin(a *Ask) []sliceCheck {
	checks := a.sliceChecks()
	p.placed, p.watchers = p.placed[:0], len(checks)+len(a.Hooks.PlacementChecks) > 0
	return checks
}

// accepted reports whether a whole placement, which is in the trial, passes its checks.
func (p *Placer) accepted(a *Ask, checks []sliceCheck) bool {
	if !slicesHold(checks) {
		a.Found.Unsteady = true
		return false
	}
	if a.Hooks.CheckPlacement(&a.Request, p.placed) != nil {
		a.Found.PlacementRefused = true
		return false
	}
	return true
}

// put adds a task to the placement.
func (p *Placer) put(a *Ask, t *store.Task, n *store.Node) { p.putAt(a, t, p.Spot(t, n, a.View)) }

// putAt adds a task to the placement, and to the trial unless nobody is left to see it.
func (p *Placer) putAt(a *Ask, t *store.Task, spot store.Spot) {
	p.placed = append(p.placed, hook.Assignment{Task: t, Node: spot.Node, Devices: spot.Devices})
	if len(p.placed) < len(a.Tasks) || p.watchers {
		p.store.TryPlaceAt(t, spot)
	}
}

// A point is a state of a placement to come back to.
type point struct {
	mark   store.Mark
	placed int
}

func (p *Placer) mark() point { return point{p.store.Mark(), len(p.placed)} }

func (p *Placer) undo(to point) {
	p.store.Rollback(to.mark)
	p.placed = p.placed[:to.placed]
}

// putInOrder places the request's tasks in order. Those of a group with a topology go together.
func (p *Placer) putInOrder(a *Ask) bool {
	if !a.ruled {
		return p.putEach(a, a.Tasks)
	}
	for tasks := range runs(a.Tasks) {
		t := a.rulesOf(tasks[0], a.View).planned
		if t == nil && !p.putEach(a, tasks) || t != nil && !p.putInDomains(a, tasks, t) {
			return false
		}
	}
	return true
}

// runs yields each longest stretch of tasks of one group.
func runs(tasks []*store.Task) func(func([]*store.Task) bool) {
	return func(yield func([]*store.Task) bool) {
		for len(tasks) > 0 {
			end := 1
			for end < len(tasks) && tasks[end].Group == tasks[0].Group {
				end++
			}
			if !yield(tasks[:end]) {
				return
			}
			tasks = tasks[end:]
		}
	}
}

func (p *Placer) putSingly(a *Ask) bool { return p.putEach(a, a.Tasks) }

// putEach puts each of some tasks on its best node.
func (p *Placer) putEach(a *Ask, tasks []*store.Task) bool {
	for _, t := range tasks {
		n := p.Best(a, t, a.View)
		if n == nil {
			a.Found.NoteRoomFor(len(p.placed))
			p.takeCensus(a, t)
			return false
		}
		p.put(a, t, n)
	}
	return true
}

// takeTurns reorders the request's tasks so that each group's are evenly spaced.
func (a *Ask) takeTurns() {
	type turn struct {
		task *store.Task
		at   float64
	}
	var turns []turn
	for tasks := range runs(a.Tasks) {
		for i, t := range tasks {
			turns = append(turns, turn{t, float64(i) / float64(len(tasks))})
		}
	}
	slices.SortStableFunc(turns, func(x, y turn) int { return cmp.Compare(x.at, y.at) })
	for i, turn := range turns {
		a.Tasks[i] = turn.task
	}
}

// putSpreadOut places each group's tasks in rounds, one on each node that takes one.
func (p *Placer) putSpreadOut(a *Ask) bool {
	for tasks := range runs(a.Tasks) {
		for len(tasks) > 0 {
			before := len(tasks)
			for _, n := range p.bestFew(a, tasks[0], len(tasks)) {
				if p.Suits(a, tasks[0], n, a.View) {
					p.put(a, tasks[0], n)
					tasks = tasks[1:]
				}
			}
			if len(tasks) == before {
				return false
			}
		}
	}
	return true
}

// fill puts in the request each part's own minimum, and then as many more of each
// part in turn as fit. It reports whether those are enough.
func (p *Placer) fill(a *Ask, order []int) bool {
	p.Note(a)
	defer p.store.Rollback(p.store.Mark())
	counts, total := make([]int, len(a.Parts)), 0
	grow := func(i, most int) {
		for counts[i] < most && total < a.Need {
			t := a.Parts[i].Tasks[counts[i]]
			n := p.Best(a, t, a.View)
			if n == nil {
				return
			}
			p.store.TryPlaceAt(t, p.Spot(t, n, a.View))
			counts[i]++
			total++
		}
	}
	for _, i := range order {
		grow(i, a.Parts[i].Least)
		if counts[i] < a.Parts[i].Least {
			return false
		}
	}
	for _, i := range order {
		grow(i, len(a.Parts[i].Tasks))
	}
	if total < a.Need {
		return false
	}
	a.useCounts(order, counts)
	return true
}

// totalRoom reports whether the whole cluster has as much room as the request. If not, no placement exists.
func (p *Placer) totalRoom(a *Ask) bool {
	for _, want := range a.Total {
		room := p.store.IdleSum.At(want.ID)
		if a.View == store.Later {
			room += p.store.Releasing.At(want.ID)
		}
		// The room for a share is the most on one device, which does not add up.
		if room < want.Value && want.Resource.Whole == nil {
			a.Found.NoteRoomFor(int(room / max(want.Value/int64(len(a.Tasks)), 1)))
			return false
		}
	}
	return true
}

// mayFit reports whether the ask's scope has room for each part on its own. If not, no placement exists.
func (p *Placer) mayFit(a *Ask) bool {
	domains, _ := p.roomy(a, rank.RoomQuery{View: a.View, Layout: a.Scope.Within(p.store.Cluster()).Split()}, 0)
	return len(domains) > 0
}
