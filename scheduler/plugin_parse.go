package scheduler

import (
	"iter"
	"slices"
	"strconv"

	"github.com/berth/berth"
	"github.com/berth/berth/cache"
	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/hook"
)

// Metadata is the labels and annotations of one group and of its job.
type Metadata struct {
	// sources are the group's labels and annotations, then the job's.
	sources  [4]map[string]string
	warnings []Warning
}

// Lookup returns the most specific value of any of the keys, and the key that it
// has. A group's value beats its job's, then a label beats an annotation, then an
// earlier key beats a later one.
func (m *Metadata) Lookup(keys ...string) (key, value string, ok bool) {
	for _, source := range m.sources {
		for _, key := range keys {
			if value, ok := source[key]; ok {
				return key, value, true
			}
		}
	}
	return "", "", false
}

// JobLabel returns one of the job's own labels.
func (m *Metadata) JobLabel(key string) (string, bool) {
	value, ok := m.sources[2][key]
	return value, ok
}

// JobAnnotation returns one of the job's own annotations.
func (m *Metadata) JobAnnotation(key string) (string, bool) {
	value, ok := m.sources[3][key]
	return value, ok
}

// Warn reports a bad value. It appears once, in the next plan, with the job's name.
func (m *Metadata) Warn(key, value, message string) {
	m.warnings = append(m.warnings, Warning{Key: key, Value: value, Message: message})
}

// Parsed gives back the values of one parse hook.
type Parsed[T any] struct{ index int }

// AddJobParseFn adds a hook that says what labels and annotations mean. It is
// asked once for each group when a job is set, and again only if they change.
// Groups without any share one answer, so a value must never be changed.
//
// If the value matters to a cached hook or to a refusal for a class, key must
// tell different values apart: it becomes part of the shape. Otherwise it should
// be empty, since more shapes cost more.
func AddJobParseFn[T any](r *Registry, fn func(*Metadata) (value T, key string)) Parsed[T] {
	p := &r.scheduler.parser
	add(r, "", &p.hooks, func(m *Metadata) (store.Value, string) { return fn(m) })
	return Parsed[T]{len(p.hooks) - 1}
}

func (p Parsed[T]) in(values []store.Value) (value T) {
	if p.index < len(values) {
		value, _ = values[p.index].(T)
	}
	return value
}

// Task returns the value for the task's group. That of a foreign task is zero.
func (p Parsed[T]) Task(t cache.Task) (value T) {
	if g := taskOf(t).Group; g != nil {
		return p.in(g.Parsed.Values)
	}
	return value
}

// Job returns the value for the job's first group.
func (p Parsed[T]) Job(j cache.Job) (value T) {
	if groups := jobOf(j).Groups; len(groups) > 0 {
		return p.in(groups[0].Parsed.Values)
	}
	return value
}

// Groups yields the value for each of the job's groups.
func (p Parsed[T]) Groups(j cache.Job) iter.Seq[T] {
	return func(yield func(T) bool) {
		for _, g := range jobOf(j).Groups {
			if !yield(p.in(g.Parsed.Values)) {
				return
			}
		}
	}
}

// Shape returns the value for tasks of that shape, or zero if its key was empty.
func (p Parsed[T]) Shape(s cache.Shape) T { return p.in(store.Ref[store.Shape](s).Get().Values) }

// parser runs the parse hooks.
type parser struct {
	hooks []hook.Fn[func(*Metadata) (store.Value, string)]
	// bare is the answer for groups without labels or annotations.
	bare   *store.Parsed
	parsed []*store.Parsed
}

// parse returns an element for each group, in memory that the next call reuses.
// A hook that fails leaves its value zero.
func (p *parser) parse(hooks *hook.Set, spec *berth.Job) (parsed []*store.Parsed, warnings []Warning, failure *hook.Failure) {
	p.parsed = p.parsed[:0]
	for i := range spec.Groups {
		g := &spec.Groups[i]
		bare := len(g.Labels)+len(g.Annotations)+len(spec.Labels)+len(spec.Annotations) == 0
		if bare && p.bare != nil {
			p.parsed = append(p.parsed, p.bare)
			continue
		}
		m := &Metadata{sources: [4]map[string]string{g.Labels, g.Annotations, spec.Labels, spec.Annotations}}
		one, failed := p.parseGroup(hooks, m)
		if failed != nil {
			failure = failed
		} else if bare && len(m.warnings) == 0 {
			p.bare = one
		}
		for _, w := range m.warnings {
			// Several groups or plugins may trip over one value.
			w.Job = spec.Name
			if !slices.ContainsFunc(warnings, func(old Warning) bool { return old.Key == w.Key && old.Value == w.Value }) {
				warnings = append(warnings, w)
			}
		}
		p.parsed = append(p.parsed, one)
	}
	return p.parsed, warnings, failure
}

func (p *parser) parseGroup(hooks *hook.Set, m *Metadata) (parsed *store.Parsed, failure *hook.Failure) {
	parsed = &store.Parsed{Values: make([]store.Value, len(p.hooks))}
	for i, h := range p.hooks {
		key, before := "", len(m.warnings)
		if failed := hooks.Call(h.Plugin, func() { parsed.Values[i], key = h.Call(m) }); failed != nil {
			failure = failed
		}
		for w := before; w < len(m.warnings); w++ {
			m.warnings[w].Plugin = h.Plugin.Name
		}
		if key == "" {
			continue
		}
		if parsed.Keyed == nil {
			parsed.Keyed = make([]store.Value, len(p.hooks))
		}
		parsed.Keyed[i] = parsed.Values[i]
		parsed.Key += strconv.Itoa(i) + ":" + strconv.Itoa(len(key)) + ":" + key
	}
	return parsed, failure
}
