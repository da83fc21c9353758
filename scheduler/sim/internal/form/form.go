// Package form is the written form of nodes, quotas, jobs and tasks. Each key is
// described once, and that serves to read scenarios and to read and write scripts.
package form

import (
	"maps"
	"slices"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/berth/berth/internal/yamldoc"
)

// A Dialect is what differs between a scenario and a script.
type Dialect struct {
	// Start is the time from which times are counted.
	Start time.Time
	// Strict refuses a missing name, and a number or word that is out of range. A
	// script is not strict, since a call that the scheduler refuses is a legal step.
	Strict bool
}

// A Type is how values of T are read and written.
type Type[T any] struct {
	// Read gives the default for an absent value.
	Read  func(Dialect, yamldoc.Value) T
	Write func(Dialect, T) *yaml.Node
	// IsDefault, unless nil, tells the values that need not be written.
	IsDefault func(T) bool
}

// A Form is one mapping that is being either read or written.
type Form struct {
	Dialect
	// In is nil while writing.
	In  *yamldoc.Fields
	out []*yaml.Node
}

// Key reads a key into *field, or writes *field under it.
func Key[T any](f *Form, key string, field *T, t Type[T]) {
	if f.In != nil {
		*field = t.Read(f.Dialect, f.In.Get(key))
	} else if t.IsDefault == nil || !t.IsDefault(*field) {
		f.out = append(f.out, TextNode(key), t.Write(f.Dialect, *field))
	}
}

// Object is the type of a mapping whose keys are those that the function passes to [Key].
func Object[T any](keys func(*Form, *T)) Type[T] {
	return Type[T]{
		Read: func(d Dialect, v yamldoc.Value) (object T) {
			f := Form{Dialect: d, In: v.Fields()}
			keys(&f, &object)
			f.In.Done()
			return object
		},
		Write: func(d Dialect, object T) *yaml.Node {
			f := Form{Dialect: d}
			keys(&f, &object)
			return &yaml.Node{Kind: yaml.MappingNode, Style: yaml.FlowStyle, Content: f.out}
		},
	}
}

// Optional is a type that is nil where it is absent.
func Optional[T any](t Type[T]) Type[*T] {
	return Type[*T]{
		Read: func(d Dialect, v yamldoc.Value) *T {
			if !v.Given() {
				return nil
			}
			return new(t.Read(d, v))
		},
		Write:     func(d Dialect, p *T) *yaml.Node { return t.Write(d, *p) },
		IsDefault: func(p *T) bool { return p == nil },
	}
}

func listOf[T any](t Type[T]) Type[[]T] {
	return Type[[]T]{
		Read: func(d Dialect, v yamldoc.Value) []T {
			if !v.Given() {
				return nil
			}
			return yamldoc.ListOf(v, func(item yamldoc.Value) T { return t.Read(d, item) })
		},
		Write: func(d Dialect, list []T) *yaml.Node {
			n := &yaml.Node{Kind: yaml.SequenceNode}
			for _, item := range list {
				n.Content = append(n.Content, t.Write(d, item))
			}
			return n
		},
		IsDefault: func(list []T) bool { return len(list) == 0 },
	}
}

// mapOf is the type of a mapping with keys of the user's choice.
func mapOf[M ~map[string]T, T any](read func(Dialect, yamldoc.Value) T, write func(d Dialect, key string, value T) *yaml.Node) Type[M] {
	return Type[M]{
		Read: func(d Dialect, v yamldoc.Value) M {
			return yamldoc.MapOf(v, func(e yamldoc.Value) T { return read(d, e) })
		},
		Write: func(d Dialect, m M) *yaml.Node {
			n := &yaml.Node{Kind: yaml.MappingNode}
			for _, key := range slices.Sorted(maps.Keys(m)) {
				n.Content = append(n.Content, TextNode(key), write(d, key, m[key]))
			}
			return n
		},
		IsDefault: func(m M) bool { return len(m) == 0 },
	}
}

// byName is [mapOf] for values that are written alike under any key.
func byName[T any](t Type[T]) Type[map[string]T] {
	return mapOf[map[string]T](t.Read, func(d Dialect, _ string, value T) *yaml.Node { return t.Write(d, value) })
}
