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
	for _, name := range []string{nominatednode.Name, elasticquota.Name} {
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

func readLacking(e *entry) {
	var keys []string
	for _, argument := range e.arguments.Entries() {
		keys = append(keys, quote(argument.Key))
	}
	suffix := ""
	if len(keys) > 0 {
		suffix = " with its arguments " + strings.Join(keys, ", ")
	}
	e.name.Warnf("Berth lacks the plugin %s, and ignores it%s", quote(e.name.Key), suffix)
	e.off = nil
}

// readCore reads a plugin whose work the core does.
func readCore(e *entry) {
	e.arguments.Fields().Done()
	e.keepOn()
}

func readPredicates(e *entry) {
	args := e.arguments.Fields()
	for _, key := range []string{"predicate.NodeAffinityEnable", "predicate.TaintTolerationEnable"} {
		if v := args.Get(key); !v.Flag(true) {
			v.Warnf("%s has no effect: selectors and taints always hold", quote(key))
		}
	}
	lacks(args, "predicate.NodePortsEnable", "predicate.PodAffinityEnable", "predicate.NodeVolumeLimitsEnable",
		"predicate.VolumeZoneEnable", "predicate.PodTopologySpreadEnable", "predicate.VolumeBindingEnable",
		"predicate.DynamicResourceAllocationEnable", "predicate.CacheEnable", "predicate.GPUSharingEnable",
		"predicate.GPUNumberEnable", "predicate.VGPUEnable", "predicate.NodeLockEnable",
		"volumebinding.weight", "volumebinding.timeoutSeconds", "volumebinding.shape")
	readProportional(e, args.Get("predicate.ProportionalEnable"), args.Get("predicate.resources"), args, "predicate.resources.")
	// The older spelling has a name of its own, so that a file may use both.
	for i, create := range e.plugins {
		e.plugins[i] = func() scheduler.Plugin { return renamed{create(), "predicates"} }
	}
	for _, t := range e.off {
		if t.hook == "predicate" {
			t.Warnf("%s does not turn off selectors, taints or cordons, which always hold", quote(t.Key))
		}
	}
}

type renamed struct {
	scheduler.Plugin
	name string
}

func (r renamed) Name() string { return r.name }

func readElasticQuota(e *entry) {
	var opts []elasticquota.Option
	args := e.arguments.Fields()
	if halfLife, _ := duration(args.Get("history"), 0); halfLife > 0 {
		opts = append(opts, elasticquota.WithHistory(halfLife))
	}
	args.Done()
	e.keepOn()
	e.add(func() scheduler.Plugin { return elasticquota.New(opts...) })
}

func readNominatedNode(e *entry) {
	args := e.arguments.Fields()
	if timeout, ok := duration(args.Get("timeout"), 1); ok {
		e.options = append(e.options, scheduler.WithClaimTimeout(timeout))
	}
	args.Done()
	e.keepOn()
	e.add(func() scheduler.Plugin { return nominatednode.New() })
}

func readCooldown(e *entry) {
	var opts []cooldown.Option
	args := e.arguments.Fields()
	if d, ok := duration(args.Get("default"), 0); ok {
		opts = append(opts, cooldown.WithDefault(d))
	}
	if d, ok := duration(args.Get("max"), 0); ok {
		opts = append(opts, cooldown.WithMax(d))
	}
	args.Done()
	if e.takeOff("preemptable") {
		opts = append(opts, cooldown.Except(scheduler.Preempt))
	}
	if e.takeOff("reclaimable") {
		opts = append(opts, cooldown.Except(scheduler.Reclaim))
	}
	e.add(func() scheduler.Plugin { return cooldown.New(opts...) })
}

func readExpectedRuntime(e *entry) {
	e.arguments.Fields().Done()
	e.add(func() scheduler.Plugin { return expectedruntime.New() })
}

func readReservation(e *entry) {
	var opts []reservation.Option
	args := e.arguments.Fields()
	if args.Get("backfillOrder").Choice("fifo", "fifo", "shortest") == "shortest" && !e.takeOff("joborder") {
		opts = append(opts, reservation.ShortestFirst())
	}
	args.Done()
	// All that the plugin does is refuse room.
	if !e.takeOff("predicate") {
		e.add(func() scheduler.Plugin { return reservation.New(opts...) })
	}
}
