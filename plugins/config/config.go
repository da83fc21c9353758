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

	"go.yaml.in/yaml/v3"

	"github.com/berth/berth/internal/yamldoc"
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
// order mark. Its error joins a berth.Fault for each thing that is wrong.
func Load(data []byte, opts ...Option) (*Config, error) {
	l := newLoader(opts)
	document, err := l.parse(data)
	if err != nil {
		l.file.Fail(err)
		return nil, l.file.Err()
	}
	return l.load(document)
}

// LoadNode is [Load] for a configuration that is part of a larger YAML document,
// and reports that document's lines. A nil, zero or null node gives [Default].
// The node is neither changed nor kept.
func LoadNode(node *yaml.Node, opts ...Option) (*Config, error) {
	if yamldoc.IsNull(node) {
		return Default(), nil
	}
	return newLoader(opts).load(node)
}

// A loader is the state of one call of Load.
type loader struct {
	skipUnknown bool
	readers     map[string]reader

	config Config
	file   *yamldoc.File
	// foldedAt is the line of a ConfigMap's text, if its lines are not those of the file.
	foldedAt int
}

func newLoader(opts []Option) *loader {
	l := &loader{readers: builtIn()}
	l.file = &yamldoc.File{Place: l.place}
	for _, opt := range opts {
		opt(l)
	}
	return l
}

func (l *loader) load(document *yaml.Node) (*Config, error) {
	if root, ok := l.open(document); ok {
		l.readTop(root.Fields())
	}
	if err := l.file.Err(); err != nil {
		return nil, err
	}
	config := l.config
	for _, w := range l.file.Warnings() {
		config.Warnings = append(config.Warnings, Warning{Line: cmp.Or(l.foldedAt, w.Line), Message: w.Text})
	}
	return &config, nil
}

func (l *loader) readTop(top *fields) {
	l.readActions(top.Get("actions"))
	l.readActionArguments(top.Get("configurations"))
	l.readTiers(top.Get("tiers"))
	if metrics := top.Get("metrics"); metrics.Node() != nil {
		metrics.Warnf(`Berth reads no node metrics, and ignores "metrics"`)
	}
	top.Done()
}

// skipOrFault deals with the name of a plugin or action that nobody knows.
func (l *loader) skipOrFault(v value, kind, name string, valid, lacking []string) {
	if l.skipUnknown {
		v.Warnf("the unknown %s %s is skipped", kind, quote(name))
	} else {
		v.Faultf("%s", l.file.Unknown(kind, name, valid, lacking))
	}
}
