package yamldoc

import (
	"fmt"
	"iter"
	"slices"
	"strconv"

	"go.uber.org/multierr"
	"go.yaml.in/yaml/v3"
)

// A Value is one place in a file. Its methods note what is wrong there and return
// a harmless result, so that reading goes on to the next fault. One that is absent
// or null gives the default. Aliases and "<<" are followed.
type Value struct {
	// Key is the key that the value is under, if any.
	Key string
	// Line is that of the key, where there is one.
	Line int

	file *File
	// node is nil if the value is absent, and so is keyNode, also for one that is under no key.
	node, keyNode *yaml.Node
	path          path
}

// A path leads from the root to a value. It becomes text only for a fault.
type path struct {
	parent *path
	key    string
	// item is the position in a list plus one, or 0 under a key.
	item int
}

func (p *path) String() string {
	switch {
	case p == nil:
		return ""
	case p.item > 0:
		return p.parent.String() + "[" + strconv.Itoa(p.item-1) + "]"
	}
	if above := p.parent.String(); above != "" {
		return above + "." + Clip(p.key)
	}
	return Clip(p.key)
}

// File returns the file that the value is in.
func (v Value) File() *File { return v.file }

// Node returns the value as it was parsed, or nil if it is absent.
func (v Value) Node() *yaml.Node { return v.node }

// KeyNode returns a copy of the key of a mapping's entry, as it was parsed.
func (v Value) KeyNode() *yaml.Node { return v.beside(v.keyNode).Copy() }

// As returns the value under a short path of its own, for messages.
func (v Value) As(name string) Value {
	v.path = path{key: name}
	return v
}

// Given reports whether the value is neither absent nor null.
func (v Value) Given() bool { return !IsNull(v.node) }

// Is reports whether the value is given, and of that kind.
func (v Value) Is(kind yaml.Kind) bool { return v.Given() && v.node.Kind == kind }

// Len returns how many items, or keys and values, are written directly in the value.
func (v Value) Len() int {
	if v.node == nil {
		return 0
	}
	return len(v.node.Content)
}

// Faultf notes a fault here.
func (v Value) Faultf(format string, args ...any) {
	v.file.fault(Remark{Line: v.Line, Path: v.path.String(), Text: fmt.Sprintf(format, args...)})
}

// Warnf notes a warning here.
func (v Value) Warnf(format string, args ...any) {
	v.file.warnings = append(v.file.warnings, Remark{Line: v.Line, Text: fmt.Sprintf(format, args...)})
}

// Check notes each fault of err, and reports whether there is none.
func (v Value) Check(err error) bool {
	for _, each := range multierr.Errors(err) {
		v.Faultf("%v", each)
	}
	return err == nil
}

// Want notes that the value is not what it should be, such as "a list".
func (v Value) Want(what string) {
	found := "nothing"
	switch {
	case !v.Given():
	case v.node.Kind == yaml.MappingNode:
		found = "a mapping"
	case v.node.Kind == yaml.SequenceNode:
		found = "a list"
	default:
		found = Quote(v.node.Value)
	}
	v.Faultf("want %s, not %s", what, found)
}

// expect is [Value.Is], where another kind is a fault. It is false once the file has too many.
func (v Value) expect(kind yaml.Kind, what string) bool {
	if !v.Given() || v.file.full() {
		return false
	}
	if v.node.Kind != kind {
		v.Want(what)
	}
	return v.node.Kind == kind
}

// beside returns another node at the same place.
func (v Value) beside(n *yaml.Node) Value {
	v.node, v.Line = resolve(n), n.Line
	return v
}

// List yields the items of a list, less the empty ones.
func (v Value) List() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if !v.expect(yaml.SequenceNode, "a list") {
			return
		}
		here := new(v.path)
		for i, n := range v.node.Content {
			item := Value{file: v.file, node: resolve(n), Line: n.Line, path: path{parent: here, item: i + 1}}
			if v.file.full() || item.Given() && !yield(item) {
				return
			}
		}
	}
}

// OneOrMore is [Value.List] where a single item may stand without a list around it.
func (v Value) OneOrMore() iter.Seq[Value] {
	if v.Given() && v.node.Kind != yaml.SequenceNode {
		return slices.Values([]Value{v})
	}
	return v.List()
}

// Entries returns a mapping's own entries in order, and then those that it merges in
// with "<<" and does not override.
func (v Value) Entries() []Value {
	if !v.expect(yaml.MappingNode, "a mapping") {
		return nil
	}
	here := new(v.path)
	var merged []Value
	own := make([]Value, 0, v.Len()/2)
	lines := map[string]int{}
	for i := 0; i+1 < v.Len() && !v.file.full(); i += 2 {
		key, value := v.beside(v.node.Content[i]), v.beside(v.node.Content[i+1])
		if key.node == nil || key.node.Kind != yaml.ScalarNode {
			key.Want("text as a key")
			continue
		}
		if key.node.Tag == "!!merge" {
			for source := range value.OneOrMore() {
				merged = append(merged, v.beside(source.node).Entries()...)
			}
			continue
		}
		value.Key, value.Line, value.keyNode = key.Text(), key.Line, key.node
		if !key.Given() {
			// A key such as "null" is a word like any other.
			value.Key = key.node.Value
		}
		value.path = path{parent: here, key: value.Key}
		if first, repeated := lines[value.Key]; repeated {
			value.Faultf("the key is already given on line %d", first)
			continue
		}
		lines[value.Key] = value.Line
		own = append(own, value)
	}
	for _, e := range merged {
		if _, overridden := lines[e.Key]; !overridden {
			lines[e.Key] = e.Line
			own = append(own, e)
		}
	}
	return own
}

// MapOf reads a mapping with keys of the user's choice, or nil if it is empty.
func MapOf[T any](v Value, read func(Value) T) map[string]T {
	entries := v.Entries()
	if len(entries) == 0 {
		return nil
	}
	m := make(map[string]T, len(entries))
	for _, e := range entries {
		m[e.Key] = read(e)
	}
	return m
}

// ListOf reads a list, or nil if it is empty. A single item may stand alone.
func ListOf[T any](v Value, read func(Value) T) []T {
	var all []T
	if v.Is(yaml.SequenceNode) {
		all = slices.Grow(all, v.Len())
	}
	for item := range v.OneOrMore() {
		all = append(all, read(item))
	}
	return all
}

// Copy returns the value as a tree of its own, with no alias or "<<" in it.
func (v Value) Copy() *yaml.Node {
	if v.node == nil {
		return nil
	}
	c := *v.node
	c.Anchor, c.Content = "", nil
	if v.Is(yaml.MappingNode) {
		for _, e := range v.Entries() {
			c.Content = append(c.Content, e.KeyNode(), e.Copy())
		}
		return &c
	}
	for _, n := range v.node.Content {
		c.Content = append(c.Content, v.beside(n).Copy())
	}
	return &c
}
