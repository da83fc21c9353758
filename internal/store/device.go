package store

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/berth/berth"
)

// Devices are kept in room vectors. Each device number of a resource has a
// coordinate of its own, in thousandths, and those are what tasks add to and take
// from. Two coordinates are derived from them: the resource's own counts the wholly
// free devices, and that of its [Resource.Share] is the most that is free on one.
// So comparing a request with a room is exact for shares too.

// A Device is one unit of a resource, on whichever node.
type Device struct {
	Resource *Resource
	Number   int
	// id is its coordinate in a room vector.
	id int
}

// Devices are sorted by resource name and number. They share memory, and must not be changed.
type Devices []Device

// Map returns the numbers by resource name, or nil.
func (list Devices) Map() (numbers map[string][]int) {
	for _, d := range list {
		if numbers == nil {
			numbers = map[string][]int{}
		}
		numbers[d.Resource.Name] = append(numbers[d.Resource.Name], d.Number)
	}
	return numbers
}

// Of returns those of one resource.
func (list Devices) Of(r *Resource) Devices {
	for len(list) > 0 && list[0].Resource != r {
		list = list[1:]
	}
	end := 0
	for end < len(list) && list[end].Resource == r {
		end++
	}
	return list[:end:end]
}

// with returns the list and more, without changing the memory of either.
func (list Devices) with(more Devices) Devices {
	if len(list) == 0 {
		return more
	}
	all := slices.Concat(list, more)
	slices.SortFunc(all, func(a, b Device) int {
		return cmp.Or(strings.Compare(a.Resource.Name, b.Resource.Name), cmp.Compare(a.Number, b.Number))
	})
	return all
}

// A Spot is where a task goes. It has no devices on a node that has none of what the task requests.
type Spot struct {
	Node    *Node
	Devices Devices
}

// A pool is the devices of one resource on a kind of node.
type pool struct {
	resource *Resource
	devices  Devices
	healthy  int
	// empty has the room of each device when it holds nothing.
	empty Vector
}

func (k *Kind) pool(r *Resource) *pool {
	for i := range k.pools {
		if k.pools[i].resource == r {
			return &k.pools[i]
		}
	}
	return nil
}

// HasDevices reports whether any resource comes as devices on the kind of node.
func (k *Kind) HasDevices() bool { return k.pools != nil }

// Devices returns all the devices of a resource on the kind of node.
func (k *Kind) Devices(r *Resource) Devices {
	if p := k.pool(r.Plain()); p != nil {
		return p.devices
	}
	return nil
}

// free is what is free in a pool.
type free struct {
	// whole counts devices. largest, on one device, and total are in thousandths.
	whole, largest, total int64
}

// measure returns what is free in the sum of two vectors. What tasks hold on no device of the pool, as after
// the node has shrunk, or beyond one that the host has named for too many, is withheld from the total.
func (p *pool) measure(room, more Vector) (f free) {
	stray := room.At(p.resource.stray) + more.At(p.resource.stray)
	for i := range p.devices {
		id := p.devices[i].id
		left := room.At(id) + more.At(id)
		if left < 0 {
			// An unhealthy device has no room, and still holds what is on it.
			stray += min(left+berth.WholeDevice-p.empty[id], 0)
			continue
		}
		f.total += left
		f.largest = max(f.largest, left)
		if left >= berth.WholeDevice {
			f.whole++
		}
	}
	if stray < 0 {
		f.total += stray
		f.largest = max(min(f.largest, f.total), 0)
		f.whole = min(f.whole, f.total/berth.WholeDevice)
	}
	return f
}

// derive brings the derived coordinates of a room up to date.
func (k *Kind) derive(room Vector) {
	for i := range k.pools {
		p := &k.pools[i]
		f := p.measure(room, nil)
		room[p.resource.ID], room[p.resource.Share.ID] = f.whole, f.largest
	}
}

// deriveReleasing sets the derived coordinates of Releasing to how much they will grow.
func (n *Node) deriveReleasing() {
	for i := range n.Kind.pools {
		p := &n.Kind.pools[i]
		later, whole, share := p.measure(n.Idle, n.Releasing), p.resource.ID, p.resource.Share.ID
		n.Releasing.set(whole, later.whole-n.Idle[whole])
		n.Releasing.set(share, later.largest-n.Idle[share])
	}
}

// simple reports whether a task of the shape takes just its request from the kind of node.
func (k *Kind) simple(shape *Shape) bool { return k.pools == nil && !shape.Shared }

// addHolding adds to a vector what a task takes from a node's room, leaving the derived coordinates alone.
func (k *Kind) addHolding(v *Vector, shape *Shape, devices Devices, sign int64) {
	if k.simple(shape) {
		v.Add(shape.Request, sign)
		return
	}
	for _, a := range shape.Request {
		r, count, each := a.inDevices()
		p := k.pool(r)
		if p == nil {
			// A share that the host has put on a node without such devices takes a whole unit.
			v.addAt(r.ID, sign*count)
			continue
		}
		for _, d := range devices.Of(r) {
			if d.Number < len(p.devices) {
				v.addAt(d.id, sign*each)
				count--
			}
		}
		if count > 0 {
			v.addAt(r.stray, sign*each*min(count, berth.MaxDevices))
		}
	}
}

// inDevices returns an amount as so many devices of a resource, and the thousandths of each.
func (a Amount) inDevices() (r *Resource, count, each int64) {
	if a.Resource.Whole != nil {
		return a.Resource.Whole, 1, a.Value
	}
	return a.Resource, a.Value, berth.WholeDevice
}

// addPools gives a new kind its devices, and the room that it has when empty.
func (s *Store) addPools(k *Kind, spec *berth.Node) {
	k.Empty, k.usable = k.Allocatable, k.amounts
	if len(spec.Devices) == 0 {
		return
	}
	k.DeviceNames, k.Unhealthy = slices.Clone(spec.Devices), cloneNumbers(spec.Unhealthy)
	k.Empty, k.usable = slices.Clone(k.Allocatable), slices.Clone(k.amounts)
	for i, a := range k.amounts {
		r := a.Resource
		if !slices.Contains(spec.Devices, r.Name) {
			continue
		}
		unhealthy := spec.Unhealthy[r.Name]
		p := pool{resource: r, devices: s.devices(r, int(a.Value)), healthy: int(a.Value) - len(unhealthy)}
		for _, d := range p.devices {
			k.Empty.set(d.id, berth.WholeDevice)
		}
		for _, number := range unhealthy {
			k.Empty[p.devices[number].id] = 0
		}
		k.Empty.set(r.Share.ID, 0)
		k.Allocatable.set(r.Share.ID, berth.WholeDevice)
		k.usable[i].Value = int64(p.healthy)
		k.pools = append(k.pools, p)
	}
	for i := range k.pools {
		k.pools[i].empty = k.Empty
	}
	k.derive(k.Empty)
}

func cloneNumbers(numbers map[string][]int) map[string][]int {
	numbers = maps.Clone(numbers)
	for name, list := range numbers {
		numbers[name] = slices.Clone(list)
	}
	return numbers
}

// namedDevices returns those of the devices that a host names which a task of the shape can have.
func (s *Store) namedDevices(shape *Shape, numbers map[string][]int) (devices Devices) {
	if len(numbers) == 0 {
		return nil
	}
	for _, a := range shape.Request {
		r, count, _ := a.inDevices()
		list := slices.Sorted(slices.Values(numbers[r.Name]))
		var some Devices
		for _, number := range list[:min(int64(len(list)), count)] {
			some = append(some, s.devices(r, number+1)[number])
		}
		devices = devices.with(some)
	}
	return devices
}

// lacksDevices reports whether the task requests a resource that its node has as devices, and names none of them.
func (t *Task) lacksDevices() bool {
	return t.Node.Kind.pools != nil && slices.ContainsFunc(t.Shape.Request, func(a Amount) bool {
		r, _, _ := a.inDevices()
		return t.Node.Kind.pool(r) != nil && len(t.Devices.Of(r)) == 0
	})
}

// guessDevices chooses devices for the tasks of a node that hold or are promised
// some without naming them. An earlier guess gives way to what the host has said since.
func (s *Store) guessDevices(n *Node) {
	if n.Kind.pools == nil {
		return
	}
	var unknown []*Task
	for _, t := range slices.Concat(n.Tasks, n.Claims) {
		if t.lacksDevices() || t.Guessed && t.overcommits() {
			unknown = append(unknown, t)
		}
	}
	slices.SortFunc(unknown, compareNames)
	for _, t := range unknown {
		s.count(t, -1)
	}
	for _, t := range unknown {
		old, wasGuessed := t.Devices, t.Guessed
		if t.Guessed {
			t.Devices = nil
		}
		room := Room{n.Idle, n.Kind}
		if t.Phase == Claimed {
			room = s.reader.Read(n, Later)
		}
		t.Guessed = len(t.Devices) == 0 && t.Phase != Claimed
		t.Devices = room.complete(t.Shape, t.Devices, nil)
		s.count(t, 1)
		if t.Phase == Claimed {
			t.rare().claimed = t.Devices
		}
		if t.Job != nil && (!slices.Equal(old, t.Devices) || t.Guessed != wasGuessed) {
			s.noteTask(t, "")
		}
	}
}

// overcommits reports whether one of the task's devices has less than nothing free.
func (t *Task) overcommits() bool {
	return slices.ContainsFunc(t.Devices, func(d Device) bool {
		return t.Node.Idle.At(d.id) < 0 && t.Node.Kind.Empty.At(d.id) > 0
	})
}

// nameDevices takes the host's word for the devices of a placed task.
func (s *Store) nameDevices(t *Task, numbers map[string][]int) {
	named := s.namedDevices(t.Shape, numbers)
	if len(named) == 0 {
		return
	}
	for _, d := range t.Devices {
		if len(numbers[d.Resource.Name]) == 0 {
			named = named.with(Devices{d})
		}
	}
	if slices.Equal(named, t.Devices) {
		if t.Guessed && t.Job != nil {
			s.noteTask(t, "")
		}
		t.Guessed = false
		return
	}
	s.emitTask(TaskGone, CauseReported, t, t.Node)
	s.count(t, -1)
	t.Devices, t.Guessed = named, false
	if t.Job != nil {
		t.Job.noteStored(t)
	}
	s.count(t, 1)
	s.tell(t, CauseReported)
	s.guessDevices(t.Node)
}

// compareNames orders tasks by job name and ID, foreign ones first.
func compareNames(a, b *Task) int {
	return cmp.Or(strings.Compare(a.JobName(), b.JobName()), CompareIDs(a.ID, b.ID))
}
