package store

import (
	"encoding/binary"
	"maps"
	"slices"

	"github.com/berth/berth"
)

// Packed is a task's request, share and devices in a form that cannot change and
// compares by value. A task without devices takes it from its shape at no cost.
type Packed struct {
	// amounts has the entries of the request, and then those of the share.
	amounts, devices string
}

// Packed returns what the task holds or is promised.
func (t *Task) Packed() Packed {
	p := t.Shape.packed
	if len(t.Devices) == 0 {
		return p
	}
	var few [8]entry
	list := few[:0]
	for _, d := range t.Devices {
		list = append(list, entry{d.Resource.Name, int64(d.Number)})
	}
	p.devices = string(appendEntries(make([]byte, 0, 128), list))
	return p
}

// Packed returns the shape's request and share.
func (s *Shape) Packed() Packed { return s.packed }

// Pack is the reverse of [Packed.Request], [Packed.Share] and [Packed.Devices].
func Pack(request, share berth.Resources, devices map[string][]int) Packed {
	var table resourceTable
	amounts := appendEntries(nil, table.sorted(request, false))
	p := Packed{amounts: string(appendEntries(amounts, table.sorted(share, false)))}
	var list []entry
	for _, name := range slices.Sorted(maps.Keys(devices)) {
		for _, number := range devices[name] {
			list = append(list, entry{name, int64(number)})
		}
	}
	if len(list) > 0 {
		p.devices = string(appendEntries(nil, list))
	}
	return p
}

// Request returns the whole amounts, or nil.
func (p Packed) Request() berth.Resources {
	request, _ := unpack(p.amounts)
	return toResources(request)
}

// Share returns the shares, or nil.
func (p Packed) Share() berth.Resources {
	_, rest := unpack(p.amounts)
	share, _ := unpack(rest)
	return toResources(share)
}

// Devices returns the numbers of the devices by resource, or nil.
func (p Packed) Devices() (devices map[string][]int) {
	entries, _ := unpack(p.devices)
	for _, e := range entries {
		if devices == nil {
			devices = map[string][]int{}
		}
		devices[e.name] = append(devices[e.name], int(e.value))
	}
	return devices
}

func toResources(entries []entry) (amounts berth.Resources) {
	for _, e := range entries {
		if amounts == nil {
			amounts = berth.Resources{}
		}
		amounts[e.name] = e.value
	}
	return amounts
}

// unpack reads what appendEntries wrote, and returns what follows that too.
func unpack(packed string) (entries []entry, rest string) {
	if packed == "" {
		return nil, ""
	}
	data := []byte(packed)
	count, at := binary.Varint(data)
	entries = make([]entry, count)
	for i := range entries {
		length, width := binary.Uvarint(data[at:])
		at += width + int(length)
		entries[i].name = packed[at-int(length) : at]
		entries[i].value = int64(binary.LittleEndian.Uint64(data[at:]))
		at += 8
	}
	return entries, packed[at:]
}
