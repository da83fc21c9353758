// Package proportional keeps enough CPU and memory beside each idle unit of a
// scarce resource, so that tasks that do not need a GPU cannot strand one.
//
// A task that requests any listed resource always passes. Any other is refused
// on a node where, once it is placed, less would be idle than some listed
// resource's idle units keep.
package proportional

import (
	"fmt"
	"maps"
	"math/bits"
	"slices"

	"go.uber.org/multierr"

	"github.com/berth/berth"
	"github.com/berth/berth/cache"
	"github.com/berth/berth/scheduler"
)

// Name is the plugin's name, and the code of its refusals.
const Name = "proportional"

// Plugin is the node filter.
type Plugin struct{ reserves map[string]reserve }

type reserve struct {
	resource         cache.Resource
	milliCPU, memory int64
}

// An Option sets up a [Plugin].
type Option func(*Plugin)

// WithReserve lists a resource, with the millicores and the bytes that each of its idle units keeps.
func WithReserve(resource string, milliCPU, memory int64) Option {
	return func(p *Plugin) { p.reserves[resource] = reserve{milliCPU: milliCPU, memory: memory} }
}

// New returns the plugin. [scheduler.New] refuses one with an empty name or a negative amount.
func New(opts ...Option) *Plugin {
	p := &Plugin{reserves: map[string]reserve{}}
	for _, opt := range opts {
		opt(p)
	}
	return p
}

// Name returns [Name].
func (*Plugin) Name() string { return Name }

// Register adds the filter.
func (p *Plugin) Register(r *scheduler.Registry) error {
	var reserves []reserve
	var err error
	for _, name := range slices.Sorted(maps.Keys(p.reserves)) {
		k := p.reserves[name]
		if name == "" || k.milliCPU < 0 || k.memory < 0 {
			err = multierr.Append(err, &berth.Fault{Place: fmt.Sprintf("resource %q", name), Cause: "needs a name, and amounts of zero or more"})
			continue
		}
		k.resource = r.Resource(name)
		reserves = append(reserves, k)
	}
	if err != nil || len(reserves) == 0 {
		return err
	}
	cpu, memory := r.Resource(berth.CPU), r.Resource(berth.Memory)
	refusal := scheduler.Refuse(Name).Because("the CPU and memory that are left are kept for idle scarce resources")
	r.AddCachedNodeFilterFn(func(shape cache.Shape) func(cache.NodeState) scheduler.Verdict {
		if slices.ContainsFunc(reserves, func(k reserve) bool { return shape.Request(k.resource) > 0 }) {
			return nil
		}
		wantCPU, wantMemory := shape.Request(cpu), shape.Request(memory)
		return func(n cache.NodeState) scheduler.Verdict {
			leftCPU, leftMemory := n.Idle(cpu)-wantCPU, n.Idle(memory)-wantMemory
			for _, k := range reserves {
				if units := n.Idle(k.resource); units > 0 && (below(leftCPU, units, k.milliCPU) || below(leftMemory, units, k.memory)) {
					return refusal
				}
			}
			return scheduler.Allow
		}
	})
	return nil
}

// below reports whether left < units * each, even where the product overflows.
func below(left, units, each int64) bool {
	high, low := bits.Mul64(uint64(units), uint64(each))
	return left < 0 || high != 0 || uint64(left) < low
}
