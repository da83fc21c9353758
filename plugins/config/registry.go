package config

import (
	"cmp"
	"encoding"
	"math"
	"reflect"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/berth/berth/scheduler"
)

// A Registry holds the plugins that a file may name besides Berth's own. The
// zero value is empty and ready to use.
type Registry struct {
	readers map[string]reader
}

// Register adds a plugin to the registry. It replaces any other of that name,
// even one of Berth's.
//
// The plugin's arguments are decoded into an A, usually a struct with yaml tags.
// An unknown key or a wrong type is a fault with its line, and a [time.Duration]
// is read by [berth.ParseDuration]. Loading calls build once to check the
// arguments, and each [Config.Options] calls it again with a new A.
func Register[A any](r *Registry, name string, build func(arguments A) (scheduler.Plugin, error)) {
	if r.readers == nil {
		r.readers = map[string]reader{}
	}
	r.readers[name] = func(e *entry) {
		before := len(e.l.faults)
		conform(e.arguments, reflect.TypeFor[A]())
		if len(e.l.faults) > before {
			return
		}
		node := e.arguments.node
		create := func() (scheduler.Plugin, error) {
			var arguments A
			if !isNull(node) {
				if err := node.Decode(&arguments); err != nil {
					return nil, err
				}
			}
			return build(arguments)
		}
		if p, err := create(); err != nil {
			e.arguments.fault("%v", err)
		} else if p == nil {
			e.arguments.fault("the registered function returned no plugin")
		}
		e.add(func() scheduler.Plugin {
			p, err := create()
			if err != nil {
				return failed{name, err}
			}
			return p
		})
	}
}

// failed stands in for a plugin that could not be built, and so carries the
// error to [scheduler.New].
type failed struct {
	name string
	err  error
}

func (f failed) Name() string                       { return f.name }
func (f failed) Register(*scheduler.Registry) error { return f.err }

// conform records every way in which v does not suit the type, and rewrites
// durations in the notation that the YAML decoder knows.
func conform(v value, t reflect.Type) {
	switch pointer := reflect.PointerTo(t); {
	case !v.given():
	case t == reflect.TypeFor[time.Duration]():
		if d, ok := v.duration(math.MinInt64); ok {
			v.node.SetString(d.String())
		}
	case t == reflect.TypeFor[yaml.Node](),
		pointer.Implements(reflect.TypeFor[yaml.Unmarshaler]()),
		pointer.Implements(reflect.TypeFor[encoding.TextUnmarshaler]()):
		if err := v.node.Decode(reflect.New(t).Interface()); err != nil {
			v.fault("%v", err)
		}
	default:
		conformKind(v, t)
	}
}

func conformKind(v value, t reflect.Type) {
	switch t.Kind() {
	case reflect.Pointer:
		conform(v, t.Elem())
	case reflect.Struct:
		f := v.fields()
		conformFields(f, t)
		f.done()
	case reflect.Map:
		for _, entry := range v.entries() {
			conform(entry, t.Elem())
		}
	case reflect.Slice, reflect.Array:
		for _, item := range v.list() {
			conform(item, t.Elem())
		}
	default:
		target := reflect.New(t)
		var number float64
		// The decoder would drop a fraction in silence.
		fraction := (target.Elem().CanInt() || target.Elem().CanUint()) && v.node.Decode(&number) == nil && number != math.Trunc(number)
		if fraction || v.node.Decode(target.Interface()) != nil {
			v.want("a value of type " + t.Kind().String())
		}
	}
}

func conformFields(f *fields, t reflect.Type) {
	var rest reflect.Type // of the values of an inline map, which takes all other keys
	for field := range t.Fields() {
		name, flags, _ := strings.Cut(field.Tag.Get("yaml"), ",")
		inner := field.Type
		for inner.Kind() == reflect.Pointer {
			inner = inner.Elem()
		}
		switch inline := slices.Contains(strings.Split(flags, ","), "inline"); {
		case name == "-", !field.IsExported() && !field.Anonymous:
		case inline && inner.Kind() == reflect.Struct:
			conformFields(f, inner)
		case inline && inner.Kind() == reflect.Map:
			rest = inner.Elem()
		default:
			conform(f.get(cmp.Or(name, strings.ToLower(field.Name))), field.Type)
		}
	}
	if rest != nil {
		for _, entry := range f.take(func(string) bool { return true }) {
			conform(entry, rest)
		}
	}
}
