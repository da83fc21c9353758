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
	args := e.arguments.Fields()
	weight := number(args.Get("resourceStrategyFitWeight"), resourcefit.DefaultWeight)
	const spread = string(resourcefit.LeastAllocated)
	var opts []resourcefit.Option
	for _, resource := range args.Section("resources").Entries() {
		setting := resource.Fields()
		strategy := resourcefit.Strategy(setting.Get("type").Choice(spread, spread, string(resourcefit.MostAllocated)))
		opts = append(opts, fitResource(resource, strategy, number(setting.Get("weight"), 1)))
		setting.Done()
	}
	e.addFit(resourcefit.New, weight, opts...)
	readSRA(e, args.Section("sra").Fields())
	filter := args.Section("proportional").Fields()
	readProportional(e, filter.Get("enable"), filter.Get("resources"), filter.Section("resourceProportion").Fields(), "")
	filter.Done()
	args.Done()
}

// fitResource is the setting for the resource or pattern that is v's key.
func fitResource(v value, strategy resourcefit.Strategy, weight float64) resourcefit.Option {
	if prefix := strings.TrimSuffix(v.Key, "*"); prefix == "" || strings.Contains(prefix, "*") {
		v.Faultf("want a resource name, or a prefix and one final *, not %s", quote(v.Key))
	}
	return resourcefit.WithResource(v.Key, strategy, weight)
}

func (e *entry) addFit(create func(...resourcefit.Option) *resourcefit.Plugin, weight float64, opts ...resourcefit.Option) {
	if weight > 0 {
		opts = append(opts, resourcefit.WithWeight(weight))
		e.add(func() scheduler.Plugin { return create(opts...) })
	}
}

func readBinpack(e *entry) {
	args := e.arguments.Fields()
	weight := number(args.Get("binpack.weight"), 1)
	weights := map[string]float64{
		berth.CPU:    number(args.Get("binpack.cpu"), 1),
		berth.Memory: number(args.Get("binpack.memory"), 1),
	}
	var opts []resourcefit.Option
	for _, name := range []string{berth.CPU, berth.Memory} {
		opts = append(opts, resourcefit.WithResource(name, resourcefit.MostAllocated, weights[name]))
	}
	const prefix = "binpack.resources."
	for _, resource := range distinct(names(args.Get("binpack.resources"))) {
		fallback, ok := weights[resource.Key]
		if !ok {
			fallback = 1
		}
		opts = append(opts, fitResource(resource, resourcefit.MostAllocated, number(args.Exact(prefix+resource.Key), fallback)))
	}
	unlisted(args, "binpack.resources", func(key string) bool { return strings.HasPrefix(key, prefix) })
	args.Done()
	e.addFit(resourcefit.Binpack, weight, opts...)
}

func readNodeOrder(e *entry) {
	args := e.arguments.Fields()
	for _, scorer := range []struct {
		name     string
		strategy resourcefit.Strategy
		weight   float64
	}{{"leastrequested", resourcefit.LeastAllocated, 1}, {"mostrequested", resourcefit.MostAllocated, 0}} {
		e.addFit(resourcefit.New, number(args.Get(scorer.name+".weight"), scorer.weight),
			resourcefit.WithName(scorer.name), resourcefit.WithoutAnnotations(),
			resourcefit.WithResource(berth.CPU, scorer.strategy, 1), resourcefit.WithResource(berth.Memory, scorer.strategy, 1))
	}
	var lacking []string
	for _, scorer := range []string{"nodeaffinity", "podaffinity", "balancedresource", "tainttoleration", "imagelocality", "podtopologyspread"} {
		if number(args.Ignored(scorer+".weight"), 1) > 0 {
			lacking = append(lacking, scorer+".weight")
		}
	}
	if len(lacking) > 0 {
		e.name.Warnf("nodeorder: Berth lacks the scorers behind %s, which Volcano turns on by default", strings.Join(lacking, ", "))
	}
	lacks(args, "selectorspread.weight")
	args.Done()
}

func readSRA(e *entry, args *fields) {
	opts := []sra.Option{sra.WithWeight(number(args.Get("weight"), 1))}
	resources := args.Get("resources")
	listed := distinct(names(resources))
	weights := args.Section("resourceWeight").Fields()
	for _, resource := range listed {
		opts = append(opts, sra.WithResource(resource.Key, number(weights.Exact(resource.Key), 1)))
	}
	unlisted(weights, resources.Key, func(string) bool { return true })
	if enabled("sra", args.Get("enable"), listed) {
		e.add(func() scheduler.Plugin { return sra.New(opts...) })
	}
	args.Done()
}

// readProportional reads either spelling of the filter's arguments. The keys of
// ratios are the prefix, a resource name, and ".cpu" or ".memory".
func readProportional(e *entry, enable, resources value, ratios *fields, prefix string) {
	var opts []proportional.Option
	listed := distinct(names(resources))
	for _, resource := range listed {
		cores := number(ratios.Exact(prefix+resource.Key+".cpu"), 1)
		gigabytes := number(ratios.Exact(prefix+resource.Key+".memory"), 1)
		opts = append(opts, proportional.WithReserve(resource.Key, int64(math.Round(cores*1e3)), int64(math.Round(gigabytes*1e9))))
	}
	unlisted(ratios, resources.Key, func(key string) bool {
		return strings.HasPrefix(key, prefix) && (strings.HasSuffix(key, ".cpu") || strings.HasSuffix(key, ".memory"))
	})
	ratios.Done()
	if enabled("proportional", enable, listed) {
		e.add(func() scheduler.Plugin { return proportional.New(opts...) })
	}
}

// enabled reads a feature's switch, and warns where it is only half set up.
func enabled(feature string, enable value, resources []value) bool {
	on := enable.Flag(false)
	switch {
	case on && len(resources) == 0:
		enable.Warnf("%s has no effect, because it lists no resources", feature)
		return false
	case !enable.Given() && len(resources) > 0:
		enable.Warnf("%s is off, because %q is not set", feature, enable.Key)
	}
	return on
}

// unlisted takes the numbers that are given for resources missing from a list.
func unlisted(f *fields, list string, match func(key string) bool) {
	for _, v := range f.Take(match) {
		number(v, 0)
		v.Warnf("%s has no effect, because %q does not list that resource", quote(v.Key), list)
	}
}

// distinct drops the names that came before.
func distinct(all []value) []value {
	seen := map[string]bool{}
	return slices.DeleteFunc(all, func(v value) bool {
		repeated := seen[v.Key]
		seen[v.Key] = true
		return repeated
	})
}
