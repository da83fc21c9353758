package scenario

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"go.uber.org/multierr"
	"go.yaml.in/yaml/v3"

	"github.com/berth/berth"
	"github.com/berth/berth/scheduler/sim"
	"github.com/berth/berth/scheduler/sim/internal/input"
)

// A value is a place in the document. Its methods note what is wrong there and
// return a harmless result, so that reading goes on to the next fault. A value
// that is absent or null gives the default.
type value struct {
	node   *yaml.Node
	path   string
	line   int
	faults *input.Faults
}

func (v value) given() bool { return !isNull(v.node) }

func (v value) child(n *yaml.Node, path string) value {
	c := value{node: resolve(n), path: path, line: v.line, faults: v.faults}
	if n != nil {
		c.line = n.Line
	}
	return c
}

func (v value) field(key string, n *yaml.Node) value {
	if len(key) > input.MaxNameBytes {
		key = input.Quote(key)
	}
	if v.path == "" {
		return v.child(n, key)
	}
	return v.child(n, v.path+"."+key)
}

func (v value) faultf(format string, args ...any) { v.faults.Addf(v.line, v.path, format, args...) }

func (v value) warning(text string) string {
	return fmt.Sprintf("%s: line %d: %s", v.faults.File, v.line, text)
}

// check notes each fault of err, and reports whether there is none.
func (v value) check(err error) bool {
	for _, each := range multierr.Errors(err) {
		v.faults.Add(v.line, v.path, each)
	}
	return err == nil
}

// is reports whether the value is given and of the kind. Another kind is a fault.
func (v value) is(kind yaml.Kind) bool {
	if !v.given() || v.faults.Full() {
		return false
	}
	if v.node.Kind != kind {
		names := map[yaml.Kind]string{yaml.ScalarNode: "a single value", yaml.SequenceNode: "a list", yaml.MappingNode: "a map"}
		v.faultf("expected %s, and found %s", names[kind], names[v.node.Kind])
	}
	return v.node.Kind == kind
}

// size returns how many items, or keys and values, are written directly in the value.
func (v value) size() int {
	if v.node == nil {
		return 0
	}
	return len(v.node.Content)
}

// list yields the items that are given, until there are too many faults.
func (v value) list() iter.Seq[value] {
	return func(yield func(value) bool) {
		if !v.is(yaml.SequenceNode) {
			return
		}
		for i, n := range v.node.Content {
			if item := v.child(n, fmt.Sprintf("%s[%d]", v.path, i)); v.faults.Full() || item.given() && !yield(item) {
				return
			}
		}
	}
}

// texts reads one text or a list of them.
func (v value) texts() []string {
	if v.given() && v.node.Kind == yaml.ScalarNode {
		return []string{v.text()}
	}
	var texts []string
	for item := range v.list() {
		texts = append(texts, item.text())
	}
	return texts
}

type entry struct {
	key string
	value
}

// entries returns a map's own entries in order, and then those that it merges
// in with "<<" and does not override.
func (v value) entries() []entry {
	if !v.is(yaml.MappingNode) {
		return nil
	}
	var merged []entry
	own := make([]entry, 0, v.size()/2)
	seen := map[string]bool{}
	for pair := range slices.Chunk(v.node.Content, 2) {
		if v.faults.Full() {
			return nil
		}
		if pair[0].ShortTag() == "!!merge" {
			merged = append(merged, v.child(pair[1], v.path).merged()...)
			continue
		}
		key := v.child(pair[0], v.path).text()
		e := entry{key, v.field(key, pair[1])}
		if e.line = pair[0].Line; seen[key] {
			e.faultf("the key appears twice")
			continue
		}
		seen[key], own = true, append(own, e)
	}
	for _, e := range merged {
		if !seen[e.key] {
			seen[e.key], own = true, append(own, e)
		}
	}
	return own
}

func (v value) merged() []entry {
	if v.node.Kind != yaml.SequenceNode {
		return v.entries()
	}
	var all []entry
	for _, n := range v.node.Content {
		all = append(all, v.child(n, v.path).entries()...)
	}
	return all
}

// fields reads a map with fixed keys, and returns a function that looks them up.
// Letter case, "_", "-" and spaces in a key do not matter.
func (v value) fields(keys ...string) func(string) value {
	entries, found := v.entries(), make([]*value, len(keys))
	for k, e := range entries {
		plain := strings.Map(dropSeparator, e.key)
		switch i := slices.IndexFunc(keys, func(k string) bool { return strings.EqualFold(k, plain) }); {
		case i < 0:
			e.faultf("unknown key: the keys here are %s", strings.Join(keys, ", "))
		case found[i] != nil:
			e.faultf("the key appears twice")
		default:
			found[i] = &entries[k].value
		}
	}
	return func(key string) value {
		if f := found[slices.Index(keys, key)]; f != nil {
			return *f
		}
		return v.field(key, nil)
	}
}

func dropSeparator(r rune) rune {
	if r == '_' || r == '-' || r == ' ' {
		return -1
	}
	return r
}

func (v value) text() string {
	if !v.is(yaml.ScalarNode) {
		return ""
	}
	v.check(input.CheckText(v.node.Value))
	return v.node.Value
}

// name reads a name that must be there.
func (v value) name() string {
	if !v.given() {
		v.faultf("a name is missing")
	} else if v.is(yaml.ScalarNode) && v.check(input.CheckName(v.node.Value)) {
		return v.node.Value
	}
	return ""
}

// reference reads the name of something else, which may be left out.
func (v value) reference() string {
	if !v.given() || v.node.Kind == yaml.ScalarNode && v.node.Value == "" {
		return ""
	}
	return v.name()
}

// scalar reads a single value with parse.
func scalar[T any](v value, otherwise T, parse func(string) (T, error)) T {
	if v.is(yaml.ScalarNode) {
		if parsed, err := parse(strings.TrimSpace(v.node.Value)); v.check(err) {
			return parsed
		}
	}
	return otherwise
}

func (v value) whole(otherwise, least, most int64) int64 {
	return scalar(v, otherwise, func(text string) (int64, error) {
		return input.Whole(strings.ReplaceAll(text, "_", ""), least, most)
	})
}

func (v value) flag(otherwise bool) bool {
	return scalar(v, otherwise, func(text string) (bool, error) {
		switch strings.ToLower(text) {
		case "true", "yes", "on":
			return true, nil
		case "false", "no", "off":
			return false, nil
		}
		return false, fmt.Errorf("%s is neither true nor false", input.Quote(text))
	})
}

func (v value) duration(otherwise time.Duration) time.Duration {
	return scalar(v, otherwise, parseTime)
}

func parseTime(text string) (time.Duration, error) {
	d, err := berth.ParseDuration(text)
	if err == nil && (d < 0 || d > sim.MaxTime) {
		err = fmt.Errorf("%s is not between 0 and 100 years", input.Quote(text))
	}
	return d, err
}

// mapOf reads a map with keys of the user's choice, or nil if it is empty.
func mapOf[T any](v value, read func(entry) T) map[string]T {
	entries := v.entries()
	if len(entries) == 0 {
		return nil
	}
	m := make(map[string]T, len(entries))
	for _, e := range entries {
		m[e.key] = read(e)
	}
	return m
}

func (v value) labels() map[string]string { return mapOf(v, entry.text) }

func (v value) resources() berth.Resources {
	return mapOf(v, func(e entry) int64 {
		if len(e.key) > input.MaxNameBytes {
			e.check(input.CheckName(e.key))
		}
		if !e.given() {
			e.faultf("an amount is missing")
		}
		return scalar(e.value, 0, func(text string) (int64, error) { return berth.ParseQuantity(e.key, text) })
	})
}
