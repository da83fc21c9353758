package store

import (
	"maps"
	"slices"

	"github.com/berth/berth"
)

// A Shape is all that a cacheable hook may know of a task. Tasks that are alike
// in it share one Shape, so the pointer is the identity.
type Shape struct {
	// Request is sorted by name, and has no zero amounts.
	Request []Amount
	// Values are the parsed values that have a key. See [Parsed].
	Values []Value
	// Dead says that the store has forgotten the shape, and caches should too.
	Dead bool

	// packed is the request, as [Packed] has it.
	packed      string
	selector    []requirement
	tolerations []berth.Toleration
	refs        int
}

// Value is what one plugin parsed. Plugins differ in its type, which their own handles restore.
type Value = any

// Parsed is what the plugins made of one group's labels and annotations.
type Parsed struct {
	// Values has one value for each parse hook.
	Values []Value
	// Keyed is Values without those that have no key.
	Keyed []Value
	// Key joins the keys. It is part of the shape.
	Key string
}

type requirement struct {
	key    string
	values []string
}

// shapeTable keeps unused shapes for a while, so that a stream of short jobs
// finds its rankings still there.
type shapeTable struct {
	// Sweeps counts the times that unused shapes were forgotten.
	Sweeps int
	shapes table[*Shape]
	unused int
}

const unusedShapesKept = 512

// shape returns the group's shape with a reference taken, or nil if it would need too many resource names.
func (s *Store) shape(g *berth.Group, parsed *Parsed) *Shape {
	request := s.sorted(g.Request, false)
	selector := requirements(g.NodeSelector)
	key := appendEntries(s.key[:0], request)
	packed := len(key)
	key = appendText(key, parsed.Key)
	key = appendNumber(key, int64(len(selector)))
	for _, r := range selector {
		key = appendNumber(appendText(key, r.key), int64(len(r.values)))
		for _, v := range r.values {
			key = appendText(key, v)
		}
	}
	for _, t := range g.Tolerations {
		key = appendFlag(appendText(appendText(appendText(key, t.Key), t.Value), t.Effect), t.AnyValue)
	}
	s.key = key

	shape := s.shapes.byName[string(key)]
	if shape == nil {
		if !s.hasRoomFor(request) {
			return nil
		}
		name := string(key)
		shape = &Shape{
			packed: name[:packed], Request: s.intern(request), Values: parsed.Keyed,
			selector: selector, tolerations: slices.Clone(g.Tolerations),
		}
		s.shapes.put(name, shape)
		s.unused++
	}
	return s.hold(shape)
}

func requirements(selector map[string][]string) []requirement {
	if len(selector) == 0 {
		return nil
	}
	list := make([]requirement, 0, len(selector))
	for _, key := range slices.Sorted(maps.Keys(selector)) {
		values := slices.Clone(selector[key])
		slices.Sort(values)
		list = append(list, requirement{key, slices.Compact(values)})
	}
	return list
}

func (t *shapeTable) hold(shape *Shape) *Shape {
	if shape.refs++; shape.refs == 1 {
		t.unused--
	}
	return shape
}

func (t *shapeTable) drop(shape *Shape) {
	if shape.refs--; shape.refs == 0 {
		t.unused++
	}
}

// Tidy forgets unused shapes if there are many. Call it when no event is outstanding.
func (s *Store) Tidy() {
	if s.unused > max(unusedShapesKept, len(s.shapes.byName)/2) {
		s.sweepShapes()
	}
}

func (s *Store) sweepShapes() {
	if s.unused == 0 {
		return
	}
	var kept table[*Shape]
	for key, shape := range s.shapes.byName {
		if shape.refs > 0 {
			kept.put(key, shape)
			continue
		}
		shape.Dead = true
		s.release(shape.Request)
	}
	s.shapes, s.unused = kept, 0
	s.Sweeps++
}

// Amount returns how much of a resource the shape requests.
func (s *Shape) Amount(id int) int64 {
	for i := range s.Request {
		if s.Request[i].ID == id {
			return s.Request[i].Value
		}
	}
	return 0
}
