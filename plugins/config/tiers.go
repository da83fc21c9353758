package config

import (
	"maps"
	"slices"
	"strings"

	"github.com/berth/berth/plugins/cooldown"
	"github.com/berth/berth/plugins/elasticquota"
	"github.com/berth/berth/plugins/fragmentation"
	"github.com/berth/berth/plugins/nominatednode"
	"github.com/berth/berth/scheduler"
)

// An entry is one plugin of a tier. It may stand for any number of Berth's plugins.
type entry struct {
	// name has the plugin's name as its key.
	name, arguments value
	// off has the switches that are set to false, and that nothing has taken yet.
	off []toggle

	plugins []func() scheduler.Plugin
	options []scheduler.Option
}

// A reader checks an entry's arguments, and adds what it stands for.
type reader func(*entry)

func (e *entry) add(create func() scheduler.Plugin) { e.plugins = append(e.plugins, create) }

func (l *loader) readTiers(v value) {
	var entries []*entry
	index := func(name string) int {
		return slices.IndexFunc(entries, func(e *entry) bool { return canonical(e.name.Key) == canonical(name) })
	}
	valid := slices.Sorted(maps.Keys(l.readers))
	for tier := range v.OneOrMore() {
		f := tier.Fields()
		for item := range f.Get("plugins").OneOrMore() {
			e := l.readEntry(item, valid)
			if e == nil {
				continue
			}
			if i := index(e.name.Key); i >= 0 {
				e.name.Warnf("the plugin %s is listed again, and only this entry counts", quote(e.name.Key))
				entries = slices.Delete(entries, i, i+1)
			}
			entries = append(entries, e)
		}
		f.Done()
	}
	for _, name := range []string{fragmentation.Name, nominatednode.Name, elasticquota.Name} {
		if index(name) < 0 {
			absent, _ := l.file.Root(nil)
			absent.Key = name
			e := &entry{name: absent, arguments: absent.As(name)}
			l.readers[name](e)
			entries = slices.Insert(entries, 0, e)
		}
	}
	for _, e := range entries {
		l.config.options = append(l.config.options, e.options...)
		l.config.plugins = append(l.config.plugins, e.plugins...)
	}
}

func canonical(plugin string) string {
	if plugin == "cdp" {
		return cooldown.Name
	}
	return plugin
}

// spelling returns the known plugin that a name stands for in another letter case, or else the name.
func (l *loader) spelling(name string, valid []string) string {
	known := slices.Concat(valid, lackingPlugins())
	if i := slices.IndexFunc(known, func(k string) bool { return strings.EqualFold(k, name) }); i >= 0 && l.readers[name] == nil {
		return known[i]
	}
	return name
}

// readEntry returns nil for an entry that names no known plugin.
func (l *loader) readEntry(item value, valid []string) *entry {
	f := item.Fields()
	name, named := takeName(f)
	name.Key = l.spelling(name.Key, valid)
	read, known := l.readers[name.Key]
	if !known && slices.Contains(lackingPlugins(), name.Key) {
		read, known = readLacking, true
	}
	if named && !known {
		if l.unknownPlugin(name, valid); l.skipUnknown {
			return nil
		}
	}
	e := &entry{name: name, arguments: f.Get("arguments"), off: readSwitches(f)}
	f.Done()
	if !named || !known {
		return nil
	}
	e.arguments = e.arguments.As(name.Key)
	read(e)
	e.applySwitches()
	return e
}

// unknownPlugin tells where a file sets those of Berth's plugins that have no entry of their own.
func (l *loader) unknownPlugin(name value, valid []string) {
	arguments := map[string]string{"resourcefit": "resources", "sra": "sra", "proportional": "proportional"}
	const where = `it is set under the plugin "resource-strategy-fit", with the argument`
	switch argument, isPart := arguments[strings.ToLower(name.Key)]; {
	case !isPart:
		l.skipOrFault(name, "plugin", name.Key, valid, lackingPlugins())
	case l.skipUnknown:
		name.Warnf("the unknown plugin %s is skipped; %s %q", quote(name.Key), where, argument)
	default:
		name.Faultf("unknown plugin %s; %s %q", quote(name.Key), where, argument)
	}
}
