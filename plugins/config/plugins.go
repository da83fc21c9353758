package config

import (
	"strings"
	"time"

	"github.com/berth/berth/plugins/ageing"
	"github.com/berth/berth/plugins/cooldown"
	"github.com/berth/berth/plugins/drf"
	"github.com/berth/berth/plugins/elasticquota"
	"github.com/berth/berth/plugins/expectedruntime"
	"github.com/berth/berth/plugins/fragmentation"
	"github.com/berth/berth/plugins/nominatednode"
	"github.com/berth/berth/plugins/reservation"
	"github.com/berth/berth/scheduler"
)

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
		ageing.Name:             readAgeing,
		drf.Name:                readDRF,
		fragmentation.Name:      readFragmentation,
		"proportion":            readQueues,
		"capacity":              readQueues,
		reservation.Name:        readReservation,
	}
}

// lackingPlugins returns the plugins of Volcano's that Berth does not have.
func lackingPlugins() []string {
	return []string{
		"conformance", "deviceshare", "extender", "network-topology-aware", "nodegroup", "numa-aware",
		"overcommit", "pdb", "rescheduling", "resourcequota", "sla", "task-topology", "tdm", "usage",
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

func readAgeing(e *entry) {
	var opts []ageing.Option
	args := e.arguments.Fields()
	if step, ok := duration(args.Get("step"), time.Second); ok {
		opts = append(opts, ageing.WithStep(step))
	}
	args.Done()
	e.add(func() scheduler.Plugin { return ageing.New(opts...) })
}

func readFragmentation(e *entry) {
	args := e.arguments.Fields()
	weight := number(args.Get("weight"), 1)
	args.Done()
	e.add(func() scheduler.Plugin { return fragmentation.New(fragmentation.WithWeight(weight)) })
}

func readDRF(e *entry) {
	e.lacksArguments()
	// Berth's never picks victims, which is what these switches ask for.
	e.takeOff("preemptable")
	e.takeOff("reclaimable")
	e.add(func() scheduler.Plugin { return drf.New() })
}

// readQueues reads a plugin that shares the cluster by the weights, priorities and
// guarantees of queues. elasticquota does that, and is always on.
func readQueues(e *entry) {
	for _, argument := range e.arguments.Entries() {
		if argument.Key == "history" {
			argument.Warnf("the argument %s is ignored here: give it to the plugin %s", quote(argument.Key), quote(elasticquota.Name))
		} else {
			lacksArgument(argument)
		}
	}
	for _, t := range e.off {
		t.Warnf("%s has no effect: elasticquota does the work of %s, and is always on", quote(t.Key), e.name.Key)
	}
	e.off = nil
}

// lacksArguments warns of each argument of a plugin of Volcano's whose counterpart has none.
func (e *entry) lacksArguments() {
	for _, argument := range e.arguments.Entries() {
		lacksArgument(argument)
	}
}

func lacksArgument(argument value) {
	argument.Warnf("Berth lacks the argument %s, and ignores it", quote(argument.Key))
}
