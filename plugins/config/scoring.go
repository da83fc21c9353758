package config

import (
	"math"
	"slices"
	"strings"

	"github.com/berth/berth"
	"github.com/berth/berth/plugins/proportional"
	"github.com/berth/berth/plugins/resourcefit"
	"github.com/berth/berth/plugins/sra"
	"github.com/berth/berth/scheduler"
)

func readResourceStrategyFit(e *entry) {
	args := e.arguments.fields()
	weight := args.get("resourceStrategyFitWeight").number(resourcefit.DefaultWeight)
	var opts []resourcefit.Option
	for _, resource := range args.section("resources").entries() {
		setting := resource.fields()
		strategy := resourcefit.Strategy(setting.get("type").choice(string(resourcefit.LeastAllocated), string(resourcefit.MostAllocated)))
		opts = append(opts, fitResource(resource, strategy, setting.get("weight").number(1)))
		setting.done()
	}
	e.addFit(resourcefit.New, weight, opts...)
	readSRA(e, args.section("sra").fields())
	filter := args.section("proportional").fields()
	readProportional(e, filter.get("enable"), filter.get("resources"), filter.section("resourceProportion").fields(), "")
	filter.done()
	args.done()
}

// fitResource is the setting for the resource or pattern that is v's key.
func fitResource(v value, strategy resourcefit.Strategy, weight float64) resourcefit.Option {
	if prefix := strings.TrimSuffix(v.key, "*"); prefix == "" || strings.Contains(prefix, "*") {
		v.fault("want a resource name, or a prefix and one final *, not %s", quote(v.key))
	}
	return resourcefit.WithResource(v.key, strategy, weight)
}

func (e *entry) addFit(create func(...resourcefit.Option) *resourcefit.Plugin, weight float64, opts ...resourcefit.Option) {
	if weight > 0 {
		opts = append(opts, resourcefit.WithWeight(weight))
		e.add(func() scheduler.Plugin { return create(opts...) })
	}
}

func readBinpack(e *entry) {
	args := e.arguments.fields()
	weight := args.get("binpack.weight").number(1)
	weights := map[string]float64{
		berth.CPU:    args.get("binpack.cpu").number(1),
		berth.Memory: args.get("binpack.memory").number(1),
	}
	var opts []resourcefit.Option
	for _, name := range []string{berth.CPU, berth.Memory} {
		opts = append(opts, resourcefit.WithResource(name, resourcefit.MostAllocated, weights[name]))
	}
	const prefix = "binpack.resources."
	for _, resource := range distinct(args.get("binpack.resources").names()) {
		fallback, ok := weights[resource.key]
		if !ok {
			fallback = 1
		}
		opts = append(opts, fitResource(resource, resourcefit.MostAllocated, args.get(prefix+resource.key).number(fallback)))
	}
	unlisted(args, "binpack.resources", func(key string) bool { return strings.HasPrefix(key, prefix) })
	args.done()
	e.addFit(resourcefit.Binpack, weight, opts...)
}

func readNodeOrder(e *entry) {
	args := e.arguments.fields()
	for _, scorer := range []struct {
		name     string
		strategy resourcefit.Strategy
		weight   float64
	}{{"leastrequested", resourcefit.LeastAllocated, 1}, {"mostrequested", resourcefit.MostAllocated, 0}} {
		e.addFit(resourcefit.New, args.get(scorer.name+".weight").number(scorer.weight),
			resourcefit.WithName(scorer.name), resourcefit.WithoutAnnotations(),
			resourcefit.WithResource(berth.CPU, scorer.strategy, 1), resourcefit.WithResource(berth.Memory, scorer.strategy, 1))
	}
	var lacking []string
	for _, scorer := range []string{"nodeaffinity", "podaffinity", "balancedresource", "tainttoleration", "imagelocality", "podtopologyspread"} {
		if args.lacked(scorer+".weight").number(1) > 0 {
			lacking = append(lacking, scorer+".weight")
		}
	}
	if len(lacking) > 0 {
		e.name.warn("nodeorder: Berth lacks the scorers behind %s, which Volcano turns on by default", strings.Join(lacking, ", "))
	}
	args.lacks("selectorspread.weight")
	args.done()
}

func readSRA(e *entry, args *fields) {
	opts := []sra.Option{sra.WithWeight(args.get("weight").number(1))}
	resources := args.get("resources")
	names := distinct(resources.names())
	weights := args.section("resourceWeight").fields()
	for _, resource := range names {
		opts = append(opts, sra.WithResource(resource.key, weights.get(resource.key).number(1)))
	}
	unlisted(weights, resources.key, func(string) bool { return true })
	if enabled("sra", args.get("enable"), names) {
		e.add(func() scheduler.Plugin { return sra.New(opts...) })
	}
	args.done()
}

// readProportional reads either spelling of the filter's arguments. The keys of
// ratios are the prefix, a resource name, and ".cpu" or ".memory".
func readProportional(e *entry, enable, resources value, ratios *fields, prefix string) {
	var opts []proportional.Option
	names := distinct(resources.names())
	for _, resource := range names {
		cores := ratios.get(prefix + resource.key + ".cpu").number(1)
		gigabytes := ratios.get(prefix + resource.key + ".memory").number(1)
		opts = append(opts, proportional.WithReserve(resource.key, int64(math.Round(cores*1e3)), int64(math.Round(gigabytes*1e9))))
	}
	unlisted(ratios, resources.key, func(key string) bool {
		return strings.HasPrefix(key, prefix) && (strings.HasSuffix(key, ".cpu") || strings.HasSuffix(key, ".memory"))
	})
	ratios.done()
	if enabled("proportional", enable, names) {
		e.add(func() scheduler.Plugin { return proportional.New(opts...) })
	}
}

// enabled reads a feature's switch, and warns where it is only half set up.
func enabled(feature string, enable value, resources []value) bool {
	on := enable.flag(false)
	switch {
	case on && len(resources) == 0:
		enable.warn("%s has no effect, because it lists no resources", feature)
		return false
	case !enable.given() && len(resources) > 0:
		enable.warn("%s is off, because %q is not set", feature, enable.key)
	}
	return on
}

// unlisted takes the numbers that are given for resources missing from a list.
func unlisted(f *fields, list string, match func(key string) bool) {
	for _, v := range f.take(match) {
		v.number(0)
		v.warn("%s has no effect, because %q does not list that resource", quote(v.key), list)
	}
}

// distinct drops the names that came before.
func distinct(names []value) []value {
	seen := map[string]bool{}
	return slices.DeleteFunc(names, func(v value) bool {
		repeated := seen[v.key]
		seen[v.key] = true
		return repeated
	})
}
