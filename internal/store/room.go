package store

import (
	"iter"
	"math"
	"slices"

	"github.com/berth/berth"
)

// A Room is what is free on a node, and the one judge of what fits there. It says
// nothing of selectors, taints or cordons: see [Kind.Accepts].
type Room struct {
	Vector
	kind *Kind
}

// EmptyRoom returns the room of a node of the kind that has no task. It must not be changed.
func (k *Kind) EmptyRoom() Room { return Room{k.Empty, k} }

// Copy returns a room that may be changed, in the memory of another, which may be the zero Room.
func (r Room) Copy(into Room) Room { return Room{append(into.Vector[:0], r.Vector...), r.kind} }

// Fits reports whether one task of the shape has room.
func (r Room) Fits(shape *Shape) bool { return r.Covers(shape.Request) }

// FitsOn reports whether one task of the shape has room on just those devices.
func (r Room) FitsOn(shape *Shape, devices Devices) bool {
	if !r.Fits(shape) {
		return false
	}
	if r.kind.pools == nil {
		return true
	}
	for _, a := range shape.Request {
		resource, count, each := a.inDevices()
		if r.kind.pool(resource) == nil {
			continue
		}
		own := devices.Of(resource)
		if int64(len(own)) != count || slices.ContainsFunc(own, func(d Device) bool { return r.At(d.id) < each }) {
			return false
		}
	}
	return true
}

// Slots counts the tasks of a shape that fit, up to [math.MaxInt32].
func (r Room) Slots(shape *Shape) int64 {
	slots := int64(math.MaxInt32)
	for i := range shape.Request {
		a := &shape.Request[i]
		if shape.Shared && a.Resource.Whole != nil {
			slots = min(slots, r.shares(a.Resource.Whole, a.Value))
		} else {
			slots = min(slots, max(r.At(a.ID), 0)/a.Value)
		}
	}
	return slots
}

// shares counts the shares of one size that the devices of a resource hold.
func (r Room) shares(resource *Resource, size int64) (count int64) {
	for _, d := range r.kind.Devices(resource) {
		count += r.FreeOn(d) / size
	}
	return min(count, max(r.Thousandths(resource), 0)/size)
}

// FreeOn returns the thousandths that are free on a device. An unhealthy one has none.
func (r Room) FreeOn(d Device) int64 { return max(r.At(d.id), 0) }

// Thousandths returns all that is free of a resource, in thousandths of its unit.
func (r Room) Thousandths(resource *Resource) int64 {
	if p := r.kind.pool(resource); p != nil {
		return p.measure(r.Vector, nil).total
	}
	return thousandths(r.At(resource.ID), 0)
}

// Lacking appends by how much each of the shape's amounts exceeds the room, for those that do.
func (r Room) Lacking(list []Amount, shape *Shape) []Amount {
	for _, a := range shape.Request {
		if a.Value > r.At(a.ID) {
			a.Value -= r.At(a.ID)
			list = append(list, a)
		}
	}
	return list
}

// Helps reports whether a task that is placed here holds anything that the shape lacks.
func (r Room) Helps(shape *Shape, t *Task) bool {
	return slices.ContainsFunc(shape.Request, func(a Amount) bool { return r.At(a.ID) < a.Value && t.Shape.Frees(a.ID) > 0 })
}

// Free adds what a task on the node holds or is promised. The room must be a copy.
func (r *Room) Free(t *Task) {
	r.kind.addHolding(&r.Vector, t.Shape, t.Devices, 1)
	r.kind.derive(r.Vector)
}

// Take takes out a task of the shape, on the given devices or, if there are none,
// on those of [Room.Choose]. The room must be a copy.
func (r *Room) Take(shape *Shape, devices Devices) {
	if devices == nil {
		devices = r.Choose(shape)
	}
	r.kind.addHolding(&r.Vector, shape, devices, -1)
	r.kind.derive(r.Vector)
}

// Choose returns the devices for a shape that fits: for a share the fullest that
// holds it, and otherwise the lowest numbers.
func (r Room) Choose(shape *Shape) Devices { return r.complete(shape, nil, nil) }

// Options yields the ways in which a shape that fits could take devices: one for
// each device that holds its first share, by number, or else just that of [Room.Choose].
func (r Room) Options(shape *Shape) iter.Seq[Devices] {
	return func(yield func(Devices) bool) {
		first := slices.IndexFunc(shape.Request, func(a Amount) bool { return a.Resource.Whole != nil })
		if first < 0 {
			yield(r.Choose(shape))
			return
		}
		share := shape.Request[first]
		all := r.kind.Devices(share.Resource)
		for i, d := range all {
			if r.At(d.id) >= share.Value && !yield(r.complete(shape, all[i:i+1:i+1], nil)) {
				return
			}
		}
	}
}

// complete adds devices for each resource of which the list has none, as far as
// there is room. Whole devices that are free in idle too are taken last.
func (r Room) complete(shape *Shape, devices Devices, idle Vector) Devices {
	if r.kind.pools == nil {
		return devices
	}
	for _, a := range shape.Request {
		resource, count, each := a.inDevices()
		p := r.kind.pool(resource)
		switch {
		case p == nil || len(devices.Of(resource)) > 0:
		case a.Resource.Whole != nil:
			devices = devices.with(r.fullest(p.devices, each))
		default:
			devices = devices.with(r.whollyFree(p.devices, count, idle))
		}
	}
	return devices
}

func (r Room) fullest(all Devices, share int64) (best Devices) {
	for i, d := range all {
		if left := r.At(d.id); left >= share && (best == nil || left < r.At(best[0].id)) {
			best = all[i : i+1 : i+1]
		}
	}
	return best
}

func (r Room) whollyFree(all Devices, count int64, idle Vector) Devices {
	var few [16]int
	numbers := few[:0]
	for _, wantIdle := range [...]bool{false, true} {
		for _, d := range all {
			isIdle := idle.At(d.id) >= berth.WholeDevice
			if int64(len(numbers)) < count && r.At(d.id) >= berth.WholeDevice && isIdle == wantIdle {
				numbers = append(numbers, d.Number)
			}
		}
	}
	if len(numbers) == 0 {
		return nil
	}
	slices.Sort(numbers)
	if first, end := numbers[0], numbers[len(numbers)-1]+1; end-first == len(numbers) {
		return all[first:end:end]
	}
	devices := make(Devices, len(numbers))
	for i, number := range numbers {
		devices[i] = all[number]
	}
	return devices
}

// SpotFor returns where on a node a task goes that fits there in a view: on the
// devices of its claim if they have room, or else on those of [Room.Choose]. A task
// that has to wait anyway leaves the devices that are idle now to others.
func (s *Store) SpotFor(t *Task, n *Node, view View) Spot {
	if n.Kind.pools == nil {
		return Spot{Node: n}
	}
	room := s.reader.Read(n, view)
	if claim := t.ClaimedSpot(); claim.Node == n && room.FitsOn(t.Shape, claim.Devices) {
		return claim
	}
	if view == Later {
		return Spot{n, room.complete(t.Shape, nil, n.Idle)}
	}
	return Spot{n, room.Choose(t.Shape)}
}

// spotOn returns where a task goes that moves to a phase on a node, which may be nil, if nobody says.
func (s *Store) spotOn(t *Task, phase Phase, n *Node) Spot {
	switch {
	case n == t.Node:
		return t.Spot()
	case n == nil || n.Kind.pools == nil:
		return Spot{Node: n}
	case phase == Claimed && n == t.Nominated:
		return t.ClaimedSpot()
	case phase != Claimed && s.reader.Read(n, Now).Fits(t.Shape):
		return s.SpotFor(t, n, Now)
	}
	return s.SpotFor(t, n, Later)
}

// IdleRoom returns the node's idle room, which takes no account of claims. It must not be changed.
func (n *Node) IdleRoom() Room { return Room{n.Idle, n.Kind} }
