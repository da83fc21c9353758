package config

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/berth/berth"
)

// A value is one place in the file. Its methods read it as a type. They return
// the fallback where it is absent or null, and also after recording a fault, so
// that loading goes on and finds every fault.
type value struct {
	l    *loader
	node *yaml.Node // nil if absent
	key  string
	path string
	line int // of the key, where there is one
}

func isNull(n *yaml.Node) bool { return n == nil || n.IsZero() || n.ShortTag() == "!!null" }

func (v value) given() bool { return !isNull(v.node) }

func (v value) fault(format string, args ...any) { v.l.fault(v.line, v.path, format, args...) }

func (v value) warn(format string, args ...any) { v.l.warn(v.line, format, args...) }

func (v value) want(what string) { v.fault("want %s, not %s", what, describe(v.node)) }

func describe(n *yaml.Node) string {
	switch {
	case isNull(n):
		return "nothing"
	case n.Kind == yaml.MappingNode:
		return "a mapping"
	case n.Kind == yaml.SequenceNode:
		return "a list"
	case n.ShortTag() == "!!str":
		return "the text " + quote(n.Value)
	}
	return clip(n.Value)
}

// clip shortens the user's text for a message.
func clip(text string) string {
	if short := fmt.Sprintf("%.80s", text); len(short) < len(text) {
		return short + "..."
	}
	return text
}

func quote(text string) string { return fmt.Sprintf("%q", clip(text)) }

func (v value) text(fallback string) string {
	if !v.given() {
		return fallback
	}
	if v.node.Kind != yaml.ScalarNode {
		v.want("text")
		return fallback
	}
	return v.node.Value
}

// choice reads one of the valid words, the first being the fallback.
func (v value) choice(valid ...string) string {
	word := v.text(valid[0])
	if !slices.Contains(valid, word) {
		v.fault("%s", v.l.unknown("value", word, valid, nil))
		return valid[0]
	}
	return word
}

func (v value) flag(fallback bool) bool {
	flag := fallback
	if v.given() && v.node.Decode(&flag) != nil {
		v.want("true or false")
	}
	return flag
}

// maxNumber bounds weights and ratios.
const maxNumber = 1_000_000

func (v value) number(fallback float64) float64 {
	number := fallback
	if v.given() && (v.node.Decode(&number) != nil || !(number >= 0 && number <= maxNumber)) {
		v.want(fmt.Sprintf("a number from 0 to %d", maxNumber))
		return fallback
	}
	return number
}

// duration reads a duration of least or more, and reports whether there is one.
func (v value) duration(least time.Duration) (time.Duration, bool) {
	if !v.given() {
		return 0, false
	}
	d, err := berth.ParseDuration(v.node.Value)
	switch {
	case v.node.Kind != yaml.ScalarNode:
		v.want("a duration")
	case err != nil:
		v.fault("%v", err)
	case d < least:
		v.want(fmt.Sprintf("a duration of at least %v", least))
	default:
		return d, true
	}
	return 0, false
}

func (v value) list() []value {
	if !v.given() {
		return nil
	}
	if v.node.Kind != yaml.SequenceNode {
		v.want("a list")
		return nil
	}
	items := make([]value, len(v.node.Content))
	for i, n := range v.node.Content {
		items[i] = value{l: v.l, node: n, path: v.path, line: n.Line}
	}
	return items
}

// names reads a list of names, or names between commas. Each is its value's key.
func (v value) names() []value {
	items := []value{v}
	if v.given() && v.node.Kind == yaml.SequenceNode {
		items = v.list()
	}
	var names []value
	for _, item := range items {
		for name := range strings.SplitSeq(item.text(""), ",") {
			if len(names) == berth.MaxResources {
				v.fault("it is past the limit of %d names", berth.MaxResources)
				return nil
			}
			if item.key = strings.TrimSpace(name); item.key != "" {
				names = append(names, item)
			}
		}
	}
	return names
}

// entries reads a mapping, in the order of the file.
func (v value) entries() []value {
	if !v.given() {
		return nil
	}
	if v.node.Kind != yaml.MappingNode {
		v.want("a mapping")
		return nil
	}
	entries := make([]value, 0, len(v.node.Content)/2)
	for pair := range slices.Chunk(v.node.Content, 2) {
		entries = append(entries, v.under(pair[0].Value, pair[1], pair[0].Line))
	}
	return entries
}

func (v value) under(key string, n *yaml.Node, line int) value {
	path := clip(key)
	if v.path != "" {
		path = v.path + ": " + path
	}
	return value{l: v.l, node: n, key: key, path: path, line: line}
}

// A fields is a mapping with a fixed set of keys. The keys that its reader asks
// for are the valid ones, so no list of them can fall out of step.
type fields struct {
	value
	all  []value
	left map[string]value
	// valid has the keys that do something, and sections those of them that hold a mapping.
	valid, sections, lacking []string
}

func (v value) fields() *fields {
	f := &fields{value: v, all: v.entries(), left: map[string]value{}}
	for _, entry := range f.all {
		f.left[entry.key] = entry
	}
	return f
}

// get takes the value of a valid key.
func (f *fields) get(key string) value {
	f.valid = append(f.valid, key)
	return f.remove(key)
}

// section is get for a key that holds a mapping.
func (f *fields) section(key string) value {
	f.sections = append(f.sections, key)
	return f.get(key)
}

// lacked is get for a key that means something only to Volcano.
func (f *fields) lacked(key string) value {
	f.lacking = append(f.lacking, key)
	return f.remove(key)
}

func (f *fields) remove(key string) value {
	entry, ok := f.left[key]
	if !ok {
		return f.under(key, nil, f.line)
	}
	delete(f.left, key)
	return entry
}

// take takes the entries whose keys match, of those that are left.
func (f *fields) take(match func(key string) bool) []value {
	var taken []value
	for _, entry := range f.all {
		if _, ok := f.left[entry.key]; ok && match(entry.key) {
			delete(f.left, entry.key)
			taken = append(taken, entry)
		}
	}
	return taken
}

// lacks takes arguments that mean something only to Volcano, with a warning.
func (f *fields) lacks(keys ...string) {
	for _, key := range keys {
		if entry := f.lacked(key); entry.node != nil {
			entry.warn("Berth lacks the argument %s, and ignores it", quote(key))
		}
	}
}

// done records a fault for each key that was not taken.
func (f *fields) done() {
	for _, entry := range f.take(func(string) bool { return true }) {
		if outer, _, dotted := strings.Cut(entry.key, "."); dotted && slices.Contains(f.sections, outer) {
			f.l.fault(entry.line, f.path, "unknown key %s; %q is a mapping, so nest its keys under it", quote(entry.key), outer)
		} else {
			f.l.fault(entry.line, f.path, "%s", f.l.unknown("key", entry.key, f.valid, f.lacking))
		}
	}
}
