// Package resourcefit scores a node by how full it would be, packing some
// resources and spreading others.
//
// For each requested resource that has a setting, u is the share of the node in
// use with the task on it, and s is u for [MostAllocated] or 1 - u for
// [LeastAllocated]. The score is 100 x the plugin's weight x the weighted mean of s.
package resourcefit

import (
	"fmt"
	"maps"
	"slices"

	"go.uber.org/multierr"

	"github.com/berth/berth"
	"github.com/berth/berth/cache"
	"github.com/berth/berth/scheduler"
)

// A Strategy says which nodes a resource favours.
type Strategy string

const (
	// LeastAllocated spreads tasks.
	LeastAllocated Strategy = "LeastAllocated"
	// MostAllocated packs them.
	MostAllocated Strategy = "MostAllocated"
)

// DefaultWeight is the weight of a plugin from [New].
const DefaultWeight = 10

// Plugin is the node scorer.
type Plugin struct {
	name        string
	weight      float64
	settings    settings
	overridable bool
}

// An Option sets up a [Plugin].
type Option func(*Plugin)

// WithWeight sets the plugin's weight among scorers. Zero turns it off.
func WithWeight(weight float64) Option { return func(p *Plugin) { p.weight = weight } }

// WithResource gives a resource its strategy, and its weight among resources. Any
// use of it drops the default settings. A name may be a prefix and a final "*": an
// exact name wins, and then the longest prefix.
func WithResource(name string, strategy Strategy, weight float64) Option {
	return func(p *Plugin) { p.settings[name] = setting{strategy, weight} }
}

// WithName names the plugin, so that one scheduler can have several.
func WithName(name string) Option { return func(p *Plugin) { p.name = name } }

// WithoutAnnotations makes the plugin ignore [StrategyKey] and [WeightsKey].
func WithoutAnnotations() Option { return func(p *Plugin) { p.overridable = false } }

// New returns a plugin named "resourcefit". By default it spreads CPU and
// memory, and a job may override it with [StrategyKey] and [WeightsKey].
//
// [scheduler.New] refuses a plugin with a bad resource name, an unknown strategy,
// or a weight that is not from 0 to a million.
func New(opts ...Option) *Plugin {
	p := &Plugin{name: "resourcefit", weight: DefaultWeight, overridable: true}
	return p.apply(opts, settings{berth.CPU: {LeastAllocated, 1}, berth.Memory: {LeastAllocated, 1}})
}

// Binpack returns a plugin named "binpack", of weight 1. By default it packs
// every requested resource alike. It reads no annotations.
func Binpack(opts ...Option) *Plugin {
	p := &Plugin{name: "binpack", weight: 1}
	return p.apply(opts, settings{everything: {MostAllocated, 1}})
}

func (p *Plugin) apply(opts []Option, defaults settings) *Plugin {
	p.settings = settings{}
	for _, opt := range opts {
		opt(p)
	}
	if len(p.settings) == 0 {
		p.settings = defaults
	}
	return p
}

// Name returns the plugin's name.
func (p *Plugin) Name() string { return p.name }

// Register adds the scorer.
func (p *Plugin) Register(r *scheduler.Registry) error {
	if err := p.validate(); err != nil || p.weight == 0 {
		return err
	}
	overrideOf := func(cache.Shape) override { return override{} }
	if p.overridable {
		overrideOf = scheduler.AddJobParseFn(r, parseOverride).Shape
	}
	r.AddCachedNodeOrderFn(func(shape cache.Shape) func(cache.NodeState) float64 {
		return p.scorer(shape, overrideOf(shape))
	})
	return nil
}

func (p *Plugin) validate() (err error) {
	require := func(ok bool, place, cause string) {
		if !ok {
			err = multierr.Append(err, &berth.Fault{Place: place, Cause: cause})
		}
	}
	const badWeight = "the weight must be from 0 to a million"
	require(validWeight(p.weight), "weight", badWeight)
	for _, name := range slices.Sorted(maps.Keys(p.settings)) {
		place, s := fmt.Sprintf("resource %q", name), p.settings[name]
		require(validName(name), place, "must be a name, or a prefix and one final *")
		require(s.strategy.valid(), place, "the strategy must be LeastAllocated or MostAllocated")
		require(validWeight(s.weight), place, badWeight)
	}
	return err
}

// A term is one resource's part of a score. Both strategies are linear in the
// share of the node that would be left, so a score is a base plus a slope times each share.
type term struct {
	resource cache.Resource
	request  int64
	slope    float64
}

// scorer does all that can be done once for a shape, since what it returns runs for every node.
func (p *Plugin) scorer(shape cache.Shape, o override) func(cache.NodeState) float64 {
	terms := make([]term, 0, 4)
	var total, packed float64
	for resource, request := range shape.Requests() {
		s := o.apply(p.settings, resource.Name())
		if s.weight == 0 {
			continue
		}
		if share := shape.Share(resource); share > 0 {
			resource, request = resource.Exact(), share
		}
		t := term{resource, request, s.weight}
		if total += s.weight; s.strategy == MostAllocated {
			packed, t.slope = packed+s.weight, -s.weight
		}
		terms = append(terms, t)
	}
	if len(terms) == 0 {
		return nil
	}
	// The conversions keep a compiler from fusing a product into a later sum, which
	// would round differently from one processor to the next.
	full := float64(100 * p.weight)
	base := float64(full * (packed / total))
	for i := range terms {
		terms[i].slope = float64(full * (terms[i].slope / total))
	}
	return func(n cache.NodeState) float64 {
		score := base
		for _, t := range terms {
			left := float64(n.Idle(t.resource)-t.request) / float64(n.Allocatable(t.resource))
			score += float64(t.slope * left)
		}
		return score
	}
}
