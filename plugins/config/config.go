// Package config reads a scheduler's configuration from a file in Volcano's
// format, bare or inside its ConfigMap.
//
// What Volcano has and Berth lacks gives a [Warning]. An unknown name, a wrong
// type or a value out of range is an error, which lists every such fault with
// its line. docs/configuration.md describes each key.
package config

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"go.uber.org/multierr"
	"go.yaml.in/yaml/v3"

	"github.com/berth/berth"
	"github.com/berth/berth/plugins"
	"github.com/berth/berth/scheduler"
)

// A Config is a checked configuration, from which any number of schedulers can be made.
type Config struct {
	// Warnings lists what the file asks for and does not get, in the order of its lines.
	Warnings []Warning

	options []scheduler.Option
	plugins []func() scheduler.Plugin
	// defaults stands for plugins.Default.
	defaults bool
}

// A Warning names a part of the file that has no effect, or not the one it has in Volcano.
type Warning struct {
	// Line counts from 1.
	Line    int
	Message string
}

// String returns the line and the message.
func (w Warning) String() string { return fmt.Sprintf("line %d: %s", w.Line, w.Message) }

// Options returns what to pass to [scheduler.New]. Each call makes new plugins,
// so that schedulers share no state.
func (c *Config) Options() []scheduler.Option {
	var all []scheduler.Plugin
	if c.defaults {
		all = plugins.Default()
	}
	for _, create := range c.plugins {
		all = append(all, create())
	}
	return append(slices.Clone(c.options), scheduler.WithPlugins(all...))
}

// Default returns the configuration for when there is no file: every action,
// and [plugins.Default].
func Default() *Config { return &Config{defaults: true} }

// An Option changes how a file is loaded.
type Option func(*loader)

// SkipUnknown makes an unknown plugin or action a warning, where it would be an
// error. It is for files that name some vendor's plugins.
func SkipUnknown() Option { return func(l *loader) { l.skipUnknown = true } }

// WithRegistry lets the file name the plugins of r.
func WithRegistry(r *Registry) Option {
	return func(l *loader) {
		if r != nil {
			maps.Copy(l.readers, r.readers)
		}
	}
}

// Load reads a file's content: YAML or JSON, in UTF-8, or in UTF-16 with a byte
// order mark. Its error joins a [berth.Fault] for each thing that is wrong.
func Load(data []byte, opts ...Option) (*Config, error) {
	l := newLoader(opts)
	if len(data) > MaxSize {
		l.fault(0, "", "it is larger than the limit of %d bytes", MaxSize)
		return l.result()
	}
	l.load(l.parse(data))
	return l.result()
}

// LoadNode is [Load] for a configuration that is part of a larger YAML document,
// and reports that document's lines. A nil, zero or null node gives [Default].
// The node is neither changed nor kept.
func LoadNode(node *yaml.Node, opts ...Option) (*Config, error) {
	if isNull(node) {
		return Default(), nil
	}
	l := newLoader(opts)
	l.load(l.expand(node))
	return l.result()
}

// A loader is the state of one call of Load.
type loader struct {
	skipUnknown bool
	readers     map[string]reader

	config Config
	faults []lineFault
	// foldedAt is the line of a ConfigMap's text, if its lines are not those of the file.
	foldedAt int
	// How much of each limit is spent.
	values, text, comparisons int
}

type lineFault struct {
	line  int
	fault *berth.Fault
}

func newLoader(opts []Option) *loader {
	l := &loader{readers: builtIn()}
	for _, opt := range opts {
		opt(l)
	}
	return l
}

// load reads the configuration from a document, which is nil after a fault.
func (l *loader) load(root *yaml.Node) {
	if root != nil {
		root = l.unwrap(root)
	}
	if root == nil {
		return
	}
	top := value{l: l, node: root, line: root.Line}.fields()
	l.readActions(top.get("actions"))
	l.readActionArguments(top.get("configurations"))
	l.readTiers(top.get("tiers"))
	if metrics := top.get("metrics"); metrics.node != nil {
		metrics.warn(`Berth reads no node metrics, and ignores "metrics"`)
	}
	top.done()
}

func (l *loader) fault(line int, path, format string, args ...any) {
	place := "configuration"
	switch {
	case l.foldedAt > 0 && line > 0:
		place += fmt.Sprintf(" line %d (line %d of its text)", l.foldedAt, line)
	case l.foldedAt > 0:
		place += fmt.Sprintf(" line %d (in its text)", l.foldedAt)
	case line > 0:
		place += fmt.Sprintf(" line %d", line)
	}
	if path != "" {
		place += ": " + path
	}
	l.faults = append(l.faults, lineFault{line, &berth.Fault{Place: place, Cause: fmt.Sprintf(format, args...)}})
}

func (l *loader) warn(line int, format string, args ...any) {
	l.config.Warnings = append(l.config.Warnings, Warning{Line: cmp.Or(l.foldedAt, line), Message: fmt.Sprintf(format, args...)})
}

// skipOrFault deals with the name of a plugin or action that nobody knows.
func (l *loader) skipOrFault(v value, kind, name string, valid, lacking []string) {
	if l.skipUnknown {
		v.warn("the unknown %s %s is skipped", kind, quote(name))
	} else {
		v.fault("%s", l.unknown(kind, name, valid, lacking))
	}
}

func (l *loader) result() (*Config, error) {
	if len(l.faults) > 0 {
		slices.SortStableFunc(l.faults, func(a, b lineFault) int { return cmp.Compare(a.line, b.line) })
		errs := make([]error, len(l.faults))
		for i, f := range l.faults {
			errs[i] = f.fault
		}
		return nil, multierr.Combine(errs...)
	}
	config := l.config
	slices.SortStableFunc(config.Warnings, func(a, b Warning) int { return cmp.Compare(a.Line, b.Line) })
	return &config, nil
}
