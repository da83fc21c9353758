package config

import (
	"reflect"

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
		file := e.arguments.File()
		before := file.Faults()
		node := conform(e.arguments, reflect.TypeFor[A]())
		if file.Faults() > before {
			return
		}
		create := func() (scheduler.Plugin, error) {
			var arguments A
			if err := node.Decode(&arguments); err != nil {
				return nil, err
			}
			return build(arguments)
		}
		if p, err := create(); err != nil {
			e.arguments.Faultf("%v", err)
		} else if p == nil {
			e.arguments.Faultf("the registered function returned no plugin")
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
