package store

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/berth/berth"
)

// A Resource is an interned resource name.
type Resource struct {
	Name string
	// ID indexes a [Vector]. When nothing uses the name any more, its ID goes to
	// another name and this one is set past the end of every vector.
	ID int
	// Share is the coordinate of requests for a part of one device, in thousandths.
	// It is nil until a node has the resource as devices, or a task a share of it.
	Share *Resource
	// Whole is set only on a Share, and on what [Resource.Exact] returns. It leads back.
	Whole *Resource

	refs  int
	exact *Resource
	// sharers counts the unfinished tasks that have a share.
	sharers int
	// devices has each number that has been needed so far.
	devices Devices
	// stray is the coordinate of what tasks hold on none of their node's devices.
	stray int
	// namedMins counts the quotas whose min lists it.
	namedMins int
}

type resourceTable struct {
	// Resources are the names in use, sorted.
	Resources []*Resource
	freeIDs   []int
	// ids counts the coordinates that have ever been handed out.
	ids     int
	entries []entry
	key     []byte
}

// entry is an amount whose name is not interned yet.
type entry struct {
	name  string
	value int64
}

func (t *resourceTable) findResource(name string) (int, bool) {
	return slices.BinarySearchFunc(t.Resources, name, func(r *Resource, name string) int {
		return strings.Compare(r.Name, name)
	})
}

// Resource returns the named resource, or nil if nothing uses it.
func (t *resourceTable) Resource(name string) *Resource {
	if i, ok := t.findResource(name); ok {
		return t.Resources[i]
	}
	return nil
}

// Pin interns a name for good.
func (t *resourceTable) Pin(name string) *Resource {
	i, ok := t.findResource(name)
	if !ok {
		t.Resources = slices.Insert(t.Resources, i, &Resource{Name: name, ID: t.newID()})
	}
	t.Resources[i].refs++
	return t.Resources[i]
}

func (t *resourceTable) newID() int {
	if n := len(t.freeIDs); n > 0 {
		id := t.freeIDs[n-1]
		t.freeIDs = t.freeIDs[:n-1]
		return id
	}
	t.ids++
	return t.ids - 1
}

// share returns the resource's [Resource.Share], which it makes if need be.
func (t *resourceTable) share(r *Resource) *Resource {
	if r.Share == nil {
		r.Share = &Resource{Name: r.Name + " share", ID: t.newID(), Whole: r}
		r.exact = &Resource{Name: r.Name, ID: math.MaxInt, Whole: r}
		r.stray = t.newID()
	}
	return r.Share
}

// devices returns the first so many devices of a resource.
func (t *resourceTable) devices(r *Resource, count int) Devices {
	t.share(r)
	for len(r.devices) < count {
		r.devices = append(r.devices, Device{Resource: r, Number: len(r.devices), id: t.newID()})
	}
	return r.devices[:count:count]
}

// sorted returns the amounts by name, in memory that the next call reuses.
func (t *resourceTable) sorted(r berth.Resources, keepZeros bool) []entry {
	list := t.entries[:0]
	// Most inputs use the few names that are known, and looking those up is quicker than ranging and sorting.
	if len(t.Resources) <= 6 {
		found := 0
		for _, known := range t.Resources {
			value, ok := r[known.Name]
			if ok {
				found++
			}
			if ok && (value != 0 || keepZeros) {
				list = append(list, entry{known.Name, value})
			}
		}
		t.entries = list
		if found == len(r) {
			return list
		}
		list = list[:0]
	}
	for name, value := range r {
		if value != 0 || keepZeros {
			list = append(list, entry{name, value})
		}
	}
	slices.SortFunc(list, func(a, b entry) int { return strings.Compare(a.name, b.name) })
	t.entries = list
	return list
}

// intern takes a reference to each name, which release gives back.
func (t *resourceTable) intern(entries []entry) []Amount {
	amounts := make([]Amount, len(entries))
	for i, e := range entries {
		r := t.Pin(e.name)
		amounts[i] = Amount{ID: r.ID, Value: e.value, Resource: r}
	}
	return amounts
}

func (t *resourceTable) release(amounts []Amount) {
	for _, a := range amounts {
		r := a.Resource.Plain()
		r.refs--
		if r.refs == 0 {
			t.forgetResource(r)
		}
	}
}

func (t *resourceTable) forgetResource(r *Resource) {
	i, _ := t.findResource(r.Name)
	t.Resources = slices.Delete(t.Resources, i, i+1)
	t.freeIDs = append(t.freeIDs, r.ID)
	r.ID = math.MaxInt
	if r.Share == nil {
		return
	}
	t.freeIDs = append(t.freeIDs, r.Share.ID, r.stray)
	for _, d := range r.devices {
		t.freeIDs = append(t.freeIDs, d.id)
	}
	r.Share.ID, r.devices = math.MaxInt, nil
}

// hasRoomFor reports whether the names fit under the limit on resource names.
func (s *Store) hasRoomFor(entries []entry) bool {
	fits := func() bool {
		n := len(s.Resources)
		if n+len(entries) <= berth.MaxResources {
			return true
		}
		for _, e := range entries {
			if s.Resource(e.name) == nil {
				n++
			}
		}
		return n <= max(berth.MaxResources, len(s.Resources))
	}
	if fits() {
		return true
	}
	s.sweepShapes()
	return fits()
}

func fault(kind, name, field, cause string) error {
	return &berth.Fault{Place: fmt.Sprintf("%s %q: %s", kind, name, field), Cause: cause}
}

func tooManyNames(kind, name, field string) error {
	return fault(kind, name, field, fmt.Sprintf("more than %d resource names would be in use", berth.MaxResources))
}

func overflow(kind, name, field string, r *Resource) error {
	return fault(kind, name, fmt.Sprintf("%s %q", field, r.Name), "the sum over the cluster would overflow")
}

// The append functions build interning keys. Every part carries its length, so
// that different inputs never share a key.

func appendText(key []byte, text string) []byte {
	return append(binary.AppendUvarint(key, uint64(len(text))), text...)
}

func appendNumber(key []byte, n int64) []byte { return binary.AppendVarint(key, n) }

func appendFlag(key []byte, flag bool) []byte {
	if flag {
		return append(key, 1)
	}
	return append(key, 0)
}

func appendEntries(key []byte, entries []entry) []byte {
	key = appendNumber(key, int64(len(entries)))
	for _, e := range entries {
		key = binary.LittleEndian.AppendUint64(appendText(key, e.name), uint64(e.value))
	}
	return key
}
