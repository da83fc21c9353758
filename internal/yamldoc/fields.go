package yamldoc

import (
	"slices"
	"strings"
)

// Fields is a mapping with a fixed set of keys. The keys that its reader asks for
// are the valid ones, so no list of them can fall out of step.
type Fields struct {
	Value
	// left are the entries that nothing has taken yet, in the order of the file.
	left  []Value
	taken int
	// valid has the keys that do something, sections those of them that hold a
	// mapping, and ignored the keys that are known and do nothing.
	valid, sections, ignored []string
}

// Fields reads a mapping with fixed keys. Its reader ends with [Fields.Done].
func (v Value) Fields() *Fields {
	f := &Fields{Value: v, left: v.Entries()}
	if last := len(v.file.spareKeys) - 1; last >= 0 {
		f.valid, v.file.spareKeys = v.file.spareKeys[last], v.file.spareKeys[:last]
	}
	return f
}

// Get takes the value of a valid key. Letter case, "_", "-" and spaces in the key do not matter.
func (f *Fields) Get(key string) Value {
	f.Allow(key)
	return f.remove(key, alike)
}

// Exact is [Fields.Get] for a key that holds a name of the user's, and so has only one spelling.
func (f *Fields) Exact(key string) Value {
	f.Allow(key)
	return f.remove(key, func(a, b string) bool { return a == b })
}

// Section is [Fields.Get] for a key that holds a mapping, which people may write flat by mistake.
func (f *Fields) Section(key string) Value {
	f.sections = append(f.sections, key)
	return f.Get(key)
}

// Ignored is [Fields.Get] for a key that is known and does nothing.
func (f *Fields) Ignored(key string) Value {
	f.ignored = append(f.ignored, key)
	return f.remove(key, alike)
}

// Allow adds to the keys that a message may suggest.
func (f *Fields) Allow(keys ...string) {
	// With nothing left, there will be no message.
	if len(f.left) > 0 {
		f.valid = append(f.valid, keys...)
	}
}

func (f *Fields) remove(key string, same func(a, b string) bool) Value {
	found := Value{Key: key, Line: f.Line, file: f.file, path: path{parent: &f.path, key: key}}
	for i := 0; i < len(f.left); {
		e := &f.left[i]
		if !same(e.Key, key) {
			i++
			continue
		}
		if found.node == nil {
			found = *e
		} else {
			e.Faultf("the key is already given on line %d", found.Line)
		}
		f.left = slices.Delete(f.left, i, i+1)
	}
	if found.Given() {
		f.taken++
	}
	return found
}

// Taken returns for how many of the keys asked for so far a value was given.
func (f *Fields) Taken() int { return f.taken }

// Take takes the entries whose keys match, of those that are left.
func (f *Fields) Take(match func(key string) bool) []Value {
	var taken []Value
	f.left = slices.DeleteFunc(f.left, func(e Value) bool {
		matches := match(e.Key)
		if matches {
			taken = append(taken, e)
		}
		return matches
	})
	return taken
}

// Rest takes all the entries that are left.
func (f *Fields) Rest() []Value {
	rest := f.left
	f.left = nil
	return rest
}

// Done notes a fault for each key that was not taken.
func (f *Fields) Done() {
	for _, e := range f.Rest() {
		e.path = f.path
		if outer, _, dotted := strings.Cut(e.Key, "."); dotted && slices.Contains(f.sections, outer) {
			e.Faultf("unknown key %s; %q is a mapping, so nest its keys under it", Quote(e.Key), outer)
		} else {
			e.Faultf("%s", f.file.Unknown("key", e.Key, f.valid, f.ignored))
		}
	}
	f.file.spareKeys, f.valid = append(f.file.spareKeys, f.valid[:0]), nil
}

// alike reports whether two words differ at most in ASCII letter case, "_", "-" and spaces.
func alike(a, b string) bool {
	if a == b {
		return true
	}
	for {
		for a != "" && isSeparator(a[0]) {
			a = a[1:]
		}
		for b != "" && isSeparator(b[0]) {
			b = b[1:]
		}
		if a == "" || b == "" {
			return a == b
		}
		if lower(a[0]) != lower(b[0]) {
			return false
		}
		a, b = a[1:], b[1:]
	}
}

func isSeparator(c byte) bool { return c == '_' || c == '-' || c == ' ' }

func lower(c byte) byte {
	if 'A' <= c && c <= 'Z' {
		return c - 'A' + 'a'
	}
	return c
}
