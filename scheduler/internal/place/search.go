package place

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/rank"
)

const (
	// maxSearched is the size of the largest gang for which every placement is tried.
	maxSearched = 14
	// searchSteps bounds the placements of one task that such a search tries. It has
	// fewer where rules or filters make tasks bear on other nodes, since it then cannot tell when it has tried enough.
	searchSteps, ruledSearchSteps = 50_000, 2_000
	// ruledWidth is how many nodes it then looks at for each task.
	ruledWidth = 32
	// refusalSteps is what a refusal of a whole placement counts for.
	refusalSteps = 2_000
	// maxMixes bounds the ways of making up a minimum that it tries.
	maxMixes = 256
)

// A search tries every placement of a small gang, by backtracking.
//
// For each task it needs only the best nodes, as many as there are tasks left. If
// any placement exists, the other tasks leave one of those free, and this task can move there.
type search struct {
	*Placer
	ask    *Ask
	checks []sliceCheck
	// local says that where a task goes bears only on its own node.
	local bool
	// seen has a hash of each set of assignments that has led nowhere.
	seen  map[uint64]bool
	steps int
}

// search fits a small ask in any way that there is, as far as its steps allow.
func (p *Placer) search(a *Ask) bool {
	s := search{Placer: p, ask: a, steps: searchSteps, local: !a.Related() && !a.hasTopology() && len(a.Hooks.Filters) == 0}
	if !s.local {
		s.steps = ruledSearchSteps
	}
	order := searchOrder(a.Parts)
	for _, counts := range mixes(a.Parts, a.Need) {
		a.useCounts(order, counts)
		if s.steps > 0 && s.tryMix() {
			return true
		}
	}
	return false
}

// searchOrder has the parts with the largest tasks first, since those have fewest places. The
// one with most tasks goes last, where counting its room is enough to know whether it fits.
func searchOrder(parts []Part) []int {
	order := make([]int, len(parts))
	for i := range order {
		order[i] = i
	}
	size := func(i int) float64 { return parts[i].slack * float64(len(parts[i].Tasks)) }
	slices.SortStableFunc(order, func(x, y int) int {
		return cmp.Or(cmp.Compare(size(x), size(y)), cmp.Compare(bulk(parts[y].Shape), bulk(parts[x].Shape)))
	})
	most := len(order) - 1
	for i := range order {
		if len(parts[order[i]].Tasks) > len(parts[order[most]].Tasks) {
			most = i
		}
	}
	last := order[most]
	return append(slices.Delete(order, most, most+1), last)
}

// bulk orders shapes by the product of what they request.
func bulk(shape *store.Shape) float64 {
	product := 1.0
	for _, a := range shape.Request {
		product *= float64(a.Value + 1)
	}
	return product
}

// mixes returns the ways to take so many tasks from some parts, each with at least its own minimum.
func mixes(parts []Part, tasks int) (list [][]int) {
	// left[i] counts the tasks of the parts from i on, and least[i] those that must be taken.
	left, least := make([]int, len(parts)+1), make([]int, len(parts)+1)
	for i := len(parts) - 1; i >= 0; i-- {
		left[i], least[i] = left[i+1]+len(parts[i].Tasks), least[i+1]+parts[i].Least
	}
	counts := make([]int, len(parts))
	var extend func(i, tasks int)
	extend = func(i, tasks int) {
		if i == len(parts) {
			list = append(list, slices.Clone(counts))
			return
		}
		// The first parts are the most constrained, so mixes with fewer of theirs are likelier to fit.
		most := min(len(parts[i].Tasks), tasks-least[i+1])
		for count := max(parts[i].Least, tasks-left[i+1]); count <= most && len(list) < maxMixes; count++ {
			counts[i] = count
			extend(i+1, tasks-count)
		}
	}
	extend(0, tasks)
	return list
}

func (s *search) tryMix() bool {
	a := s.ask
	if !s.admit(a) || !s.totalRoom(a) {
		return false
	}
	defer s.store.Rollback(s.store.Mark())
	s.checks, s.seen = s.begin(a), map[uint64]bool{}
	return s.extend(0)
}

// extend places the rest of the tasks. The hash is that of the assignments so far, in any order.
func (s *search) extend(hash uint64) bool {
	a := s.ask
	rest := a.Tasks[len(s.placed):]
	if len(rest) == 0 {
		if s.accepted(a, s.checks) {
			return true
		}
		s.steps -= refusalSteps
		return false
	}
	if !s.roomFor(rest) {
		return false
	}
	t, width := rest[0], len(rest)
	if !s.local {
		width = ruledWidth
	}
	// Like tasks can trade places, so they are known by the first of them.
	first := slices.IndexFunc(a.Tasks, func(other *store.Task) bool { return other.Group == t.Group || !a.ruled && other.Shape == t.Shape })
	for _, spot := range s.spots(t, s.bestFew(a, t, width)) {
		next := hash + mix(first, spot)
		if s.steps <= 0 || s.seen[next] {
			continue
		}
		s.steps--
		a.Effort++
		s.seen[next] = true
		before := s.mark()
		s.putAt(a, t, spot)
		if s.extend(next) {
			return true
		}
		s.undo(before)
	}
	return false
}

// roomFor reports whether the scope has room for each shape of some tasks on its own.
func (s *search) roomFor(tasks []*store.Task) bool {
	q := rank.RoomQuery{View: s.ask.View, Layout: s.ask.Scope.Within(s.store.Cluster()).Split()}
	for tasks := range runs(tasks) {
		q.Shape = tasks[0].Shape
		if s.finder.Rooms(q).Room(0) < len(tasks) {
			return false
		}
	}
	return true
}

// spots returns where on some nodes a task could go, leaving out what would only repeat an earlier one.
func (s *search) spots(t *store.Task, nodes []*store.Node) (spots []store.Spot) {
	var rooms []store.Room
	for i, n := range nodes {
		room := s.reader.Read(n, s.ask.View).Copy(store.Room{})
		rooms = append(rooms, room)
		repeats := false
		for k, earlier := range nodes[:i] {
			repeats = repeats || slices.Equal(rooms[k].Vector, room.Vector) && s.alike(earlier, n)
		}
		if repeats {
			continue
		}
		spots = append(spots, s.Spot(t, n, s.ask.View))
		if t.Shape.Shared {
			spots = appendOtherDevices(spots, t.Shape, room)
		}
	}
	return spots
}

// appendOtherDevices adds, after a spot for a share, one for each other amount that is free on a device of its node.
func appendOtherDevices(spots []store.Spot, shape *store.Shape, room store.Room) []store.Spot {
	from := len(spots) - 1
	for devices := range room.Options(shape) {
		same := func(spot store.Spot) bool {
			return slices.EqualFunc(spot.Devices, devices, func(a, b store.Device) bool { return room.FreeOn(a) == room.FreeOn(b) })
		}
		if !slices.ContainsFunc(spots[from:], same) {
			spots = append(spots, store.Spot{Node: spots[from].Node, Devices: devices})
		}
	}
	return spots
}

// alike reports whether two nodes with the same room can take the same tasks.
func (s *search) alike(a, b *store.Node) bool {
	if !s.local || len(s.ask.Hooks.PlacementChecks) > 0 {
		return false
	}
	if s.ask.Found.Filtered {
		return a.Kind == b.Kind && len(a.Tasks) == len(b.Tasks) && a.Leavers == b.Leavers && len(a.Claims)+len(b.Claims) == 0
	}
	return !slices.ContainsFunc(s.ask.Parts, func(part Part) bool { return a.Kind.Accepts(part.Shape) != b.Kind.Accepts(part.Shape) })
}

// mix returns a hash of one assignment, such that sums of them do not collide.
func mix(part int, spot store.Spot) uint64 {
	x := uint64(part)<<48 | uint64(spot.Node.Slot)<<16
	for _, d := range spot.Devices {
		x = x*31 + uint64(d.Number) + 1
	}
	return rand.NewPCG(x, x).Uint64()
}
