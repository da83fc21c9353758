package store

import (
	"slices"
	"strings"

	"github.com/berth/berth"
)

// A Shape is all that a cacheable hook may know of a task. Tasks that are alike
// in it share one Shape, so the pointer is the identity.
type Shape struct {
	// Request is sorted by name, and has no zero amounts. A share is an amount of a [Resource.Share].
	Request []Amount
	// Shared says that the request has a share.
	Shared bool
	// selective says that the filter has a selector or terms.
	selective bool
	// Values are the parsed values that have a key. See [Parsed].
	Values []Value
	// Dead says that the store has forgotten the shape, and caches should too.
	Dead bool

	NodeFilter
	// Tasks counts the jobs' tasks of this shape that have not finished and are still wanted.
	Tasks int

	packed Packed
	refs   int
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
	key, shares := s.key[:0], []entry(nil)
	if len(g.Share) > 0 {
		shares = slices.Clone(s.sorted(g.Share, false))
	}
	request := s.sorted(g.Request, false)
	key = appendEntries(key, request)
	key = appendEntries(key, shares)
	packed := len(key)
	s.key = appendText(key, parsed.Key)
	var filter NodeFilter
	if hasNodeFilter(g) {
		filter = nodeFilter(g)
		s.key = filter.appendKey(s.key)
	}
	if shape := s.shapes.byName[string(s.key)]; shape != nil {
		return s.hold(shape)
	}

	if !s.hasRoomFor(append(request, shares...)) {
		return nil
	}
	name := string(s.key)
	filter.Tolerations = slices.Clone(filter.Tolerations)
	shape := &Shape{
		Request: s.intern(request), Values: parsed.Keyed, NodeFilter: filter,
		selective: len(filter.Selector)+len(filter.Terms) > 0, packed: Packed{amounts: name[:packed]},
	}
	if len(shares) > 0 {
		s.addShares(shape, shares)
	}
	s.shapes.put(name, shape)
	s.unused++
	return s.hold(shape)
}

// bare returns the shape that requests the same and says nothing else, which is all that a restart knows of it. It takes no reference.
func (s *Store) bare(shape *Shape) *Shape {
	bare := s.shape(&berth.Group{Request: shape.packed.Request(), Share: shape.packed.Share()}, unparsed)
	s.drop(bare)
	return bare
}

func (s *Store) addShares(shape *Shape, shares []entry) {
	for _, a := range s.intern(shares) {
		share := s.share(a.Resource)
		shape.Request = append(shape.Request, Amount{ID: share.ID, Value: a.Value, Resource: share})
	}
	slices.SortFunc(shape.Request, func(a, b Amount) int { return strings.Compare(a.Resource.Name, b.Resource.Name) })
	shape.Shared = true
}

// Shapes returns the shapes, some of which may be unused, by an opaque key.
func (t *shapeTable) Shapes() map[string]*Shape { return t.shapes.byName }

func (t *shapeTable) hold(shape *Shape) *Shape {
	if shape.refs == 0 {
		t.unused--
	}
	shape.refs++
	return shape
}

func (t *shapeTable) drop(shape *Shape) {
	shape.refs--
	if shape.refs == 0 {
		t.unused++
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

// Frees returns the most that the exit of a task of the shape adds to one coordinate
// of its node's room. It is its request but for devices: a share may be the last on
// its device, and whole devices hold any share. The sum over tasks bounds their exits together.
func (s *Shape) Frees(id int) int64 {
	for i := range s.Request {
		a := &s.Request[i]
		switch r := a.Resource; {
		case a.ID == id:
			return a.Value
		case r.Whole != nil && r.Whole.ID == id:
			return 1
		case r.Share != nil && r.Share.ID == id:
			return min(a.Value, berth.MaxDevices) * berth.WholeDevice
		}
	}
	return 0
}
