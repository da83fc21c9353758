package config

import (
	"slices"
	"strings"

	"github.com/berth/berth/scheduler"
)

// A toggle is a switch that Berth knows, set to false.
type toggle struct {
	value
	// hook is the key in lower case, without "enable" or "enabled".
	hook string
}

// hookOf returns the kind of hook that a switch stands for. The two switches of
// victim filters are known, and have none.
func hookOf(name string) (hook scheduler.Hook, known bool) {
	switch name {
	case "predicate":
		return scheduler.NodeFilterHook, true
	case "nodeorder":
		return scheduler.NodeOrderHook, true
	case "joborder":
		return scheduler.JobOrderHook, true
	case "queueorder":
		return scheduler.LaneOrderHook, true
	case "jobenqueued":
		return scheduler.PreEnqueueHook, true
	}
	return "", name == "preemptable" || name == "reclaimable"
}

// readSwitches takes a plugin's switches, and returns the known ones that are off.
func readSwitches(f *fields) (off []toggle) {
	isSwitch := func(key string) bool {
		key = strings.ToLower(key)
		return strings.HasPrefix(key, "enable") || strings.HasPrefix(key, "disable")
	}
	f.Allow("enablePredicate", "enableNodeOrder", "enableJobOrder", "enableQueueOrder",
		"enableJobEnqueued", "enablePreemptable", "enableReclaimable")
	plain := strings.NewReplacer("_", "", "-", "", " ", "")
	settings := map[string]bool{}
	for _, v := range f.Take(isSwitch) {
		on := v.Flag(true)
		name := strings.TrimPrefix(strings.TrimPrefix(plain.Replace(strings.ToLower(v.Key)), "enabled"), "enable")
		if _, known := hookOf(name); !known {
			v.Warnf("Berth lacks the switch %s, and ignores it", quote(v.Key))
			continue
		}
		if earlier, ok := settings[name]; ok && earlier != on {
			v.Faultf("it contradicts another spelling of the same switch")
		}
		if settings[name] = on; !on {
			off = append(off, toggle{v, name})
		}
	}
	return off
}

// takeOff reports whether a switch is off, which its caller then sees to.
func (e *entry) takeOff(hook string) bool {
	before := len(e.off)
	e.off = slices.DeleteFunc(e.off, func(t toggle) bool { return t.hook == hook })
	return len(e.off) < before
}

// keepOn overrules the switches of a plugin that the guarantees rest on.
func (e *entry) keepOn() {
	for _, t := range e.off {
		t.Warnf("%s has no effect: %s is always on", quote(t.Key), e.name.Key)
	}
	e.off = nil
}

// applySwitches turns off the hooks of the switches that the entry's reader left.
func (e *entry) applySwitches() {
	var hooks []scheduler.Hook
	for _, t := range e.off {
		if hook, _ := hookOf(t.hook); hook != "" {
			hooks = append(hooks, hook)
		} else {
			t.Warnf("%s has no effect on %s: if it has a victim filter, every eviction must pass it", quote(t.Key), quote(e.name.Key))
		}
	}
	if len(hooks) == 0 {
		return
	}
	for i, create := range e.plugins {
		e.plugins[i] = func() scheduler.Plugin { return scheduler.Without(create(), hooks...) }
	}
}
