package config

import (
	"maps"
	"slices"
	"strings"

	"github.com/berth/berth/plugins/cooldown"
	"github.com/berth/berth/plugins/elasticquota"
	"github.com/berth/berth/plugins/expectedruntime"
	"github.com/berth/berth/plugins/nominatednode"
	"github.com/berth/berth/plugins/reservation"
	"github.com/berth/berth/scheduler"
)

// An entry is one plugin of a tier. It may stand for any number of Berth's plugins.
type entry struct {
	l *loader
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

func builtIn() map[string]reader {
	return map[string]reader{
		"priority":              readCore,
		"gang":                  readCore,
		"predicates":            readPredicates,
		elasticquota.Name:       readElasticQuota,
		nominatednode.Name:      readNominatedNode,
		"cdp":                   readCooldown,
		cooldown.Name:           readCooldown,
		expectedruntime.Name:    readExpectedRuntime,
		"resource-strategy-fit": readResourceStrategyFit,
		"binpack":               readBinpack,
		"nodeorder":             readNodeOrder,
		reservation.Name:        readReservation,
	}
}

// lackingPlugins returns the plugins of Volcano's that Berth does not have.
func lackingPlugins() []string {
	return []string{
		"capacity", "conformance", "deviceshare", "drf", "extender", "network-topology-aware", "nodegroup", "numa-aware",
		"overcommit", "pdb", "proportion", "rescheduling", "resourcequota", "sla", "task-topology", "tdm", "usage",
	}
}

func (l *loader) readTiers(v value) {
	var entries []*entry
	index := func(name string) int {
		return slices.IndexFunc(entries, func(e *entry) bool { return canonical(e.name.key) == canonical(name) })
	}
	valid := slices.Sorted(maps.Keys(l.readers))
	for _, tier := range v.list() {
		f := tier.fields()
		for _, item := range f.get("plugins").list() {
			e := l.readEntry(item, valid)
			if e == nil {
				continue
			}
			if i := index(e.name.key); i >= 0 {
				e.name.warn("the plugin %s is listed again, and only this entry counts", quote(e.name.key))
				entries = slices.Delete(entries, i, i+1)
			}
			entries = append(entries, e)
		}
		f.done()
	}
	for _, name := range []string{nominatednode.Name, elasticquota.Name} {
		if index(name) < 0 {
			e := &entry{l: l, name: value{l: l, key: name}, arguments: value{l: l, path: name}}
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

// readEntry returns nil for an entry that names no known plugin.
func (l *loader) readEntry(item value, valid []string) *entry {
	f := item.fields()
	name, named := f.name()
	read, known := l.readers[name.key]
	if !known && slices.Contains(lackingPlugins(), name.key) {
		read, known = readLacking, true
	}
	if named && !known {
		if l.unknownPlugin(name, valid); l.skipUnknown {
			return nil
		}
	}
	e := &entry{l: l, name: name, arguments: f.get("arguments"), off: readSwitches(f)}
	f.done()
	if !named || !known {
		return nil
	}
	e.arguments.path = name.key
	read(e)
	e.applySwitches()
	return e
}

// unknownPlugin tells where a file sets those of Berth's plugins that have no entry of their own.
func (l *loader) unknownPlugin(name value, valid []string) {
	arguments := map[string]string{"resourcefit": "resources", "sra": "sra", "proportional": "proportional"}
	const where = `it is set under the plugin "resource-strategy-fit", with the argument`
	switch argument, isPart := arguments[strings.ToLower(name.key)]; {
	case !isPart:
		l.skipOrFault(name, "plugin", name.key, valid, lackingPlugins())
	case l.skipUnknown:
		name.warn("the unknown plugin %s is skipped; %s %q", quote(name.key), where, argument)
	default:
		name.fault("unknown plugin %s; %s %q", quote(name.key), where, argument)
	}
}

func readLacking(e *entry) {
	var keys []string
	for _, argument := range e.arguments.entries() {
		keys = append(keys, quote(argument.key))
	}
	suffix := ""
	if len(keys) > 0 {
		suffix = " with its arguments " + strings.Join(keys, ", ")
	}
	e.name.warn("Berth lacks the plugin %s, and ignores it%s", quote(e.name.key), suffix)
	e.off = nil
}

// readCore reads a plugin whose work the core does.
func readCore(e *entry) {
	e.arguments.fields().done()
	e.keepOn()
}

func readPredicates(e *entry) {
	args := e.arguments.fields()
	for _, key := range []string{"predicate.NodeAffinityEnable", "predicate.TaintTolerationEnable"} {
		if v := args.get(key); !v.flag(true) {
			v.warn("%s has no effect: selectors and taints always hold", quote(key))
		}
	}
	args.lacks("predicate.NodePortsEnable", "predicate.PodAffinityEnable", "predicate.NodeVolumeLimitsEnable",
		"predicate.VolumeZoneEnable", "predicate.PodTopologySpreadEnable", "predicate.VolumeBindingEnable",
		"predicate.DynamicResourceAllocationEnable", "predicate.CacheEnable", "predicate.GPUSharingEnable",
		"predicate.GPUNumberEnable", "predicate.VGPUEnable", "predicate.NodeLockEnable",
		"volumebinding.weight", "volumebinding.timeoutSeconds", "volumebinding.shape")
	readProportional(e, args.get("predicate.ProportionalEnable"), args.get("predicate.resources"), args, "predicate.resources.")
	// The older spelling has a name of its own, so that a file may use both.
	for i, create := range e.plugins {
		e.plugins[i] = func() scheduler.Plugin { return renamed{create(), "predicates"} }
	}
	for _, t := range e.off {
		if t.hook == "predicate" {
			t.warn("%s does not turn off selectors, taints or cordons, which always hold", quote(t.key))
		}
	}
}

type renamed struct {
	scheduler.Plugin
	name string
}

func (r renamed) Name() string { return r.name }

func readElasticQuota(e *entry) {
	readCore(e)
	e.add(func() scheduler.Plugin { return elasticquota.New() })
}

func readNominatedNode(e *entry) {
	args := e.arguments.fields()
	if timeout, ok := args.get("timeout").duration(1); ok {
		e.options = append(e.options, scheduler.WithClaimTimeout(timeout))
	}
	args.done()
	e.keepOn()
	e.add(func() scheduler.Plugin { return nominatednode.New() })
}

func readCooldown(e *entry) {
	var opts []cooldown.Option
	args := e.arguments.fields()
	if d, ok := args.get("default").duration(0); ok {
		opts = append(opts, cooldown.WithDefault(d))
	}
	if d, ok := args.get("max").duration(0); ok {
		opts = append(opts, cooldown.WithMax(d))
	}
	args.done()
	if e.takeOff("preemptable") {
		opts = append(opts, cooldown.Except(scheduler.Preempt))
	}
	if e.takeOff("reclaimable") {
		opts = append(opts, cooldown.Except(scheduler.Reclaim))
	}
	e.add(func() scheduler.Plugin { return cooldown.New(opts...) })
}

func readExpectedRuntime(e *entry) {
	e.arguments.fields().done()
	e.add(func() scheduler.Plugin { return expectedruntime.New() })
}

func readReservation(e *entry) {
	var opts []reservation.Option
	args := e.arguments.fields()
	if args.get("backfillOrder").choice("fifo", "shortest") == "shortest" && !e.takeOff("joborder") {
		opts = append(opts, reservation.ShortestFirst())
	}
	args.done()
	// All that the plugin does is refuse room.
	if !e.takeOff("predicate") {
		e.add(func() scheduler.Plugin { return reservation.New(opts...) })
	}
}
