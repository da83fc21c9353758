// Package sra is scarce resource avoidance: it steers tasks away from nodes that
// have scarce resources, and never keeps one from running there.
//
// A node's score is 100 x weight x the share, by weight, of the listed resources
// of which it has none.
package sra

import (
	"fmt"
	"maps"
	"slices"

	"go.uber.org/multierr"

	"github.com/berth/berth"
	"github.com/berth/berth/cache"
	"github.com/berth/berth/scheduler"
)

// Name is the plugin's name.
const Name = "sra"

const maxWeight = 1_000_000

// Plugin is the node scorer.
type Plugin struct {
	weight  float64
	weights map[string]float64
}

// An Option sets up a [Plugin].
type Option func(*Plugin)

// WithWeight sets the plugin's weight among scorers. The default is 1, and 0 turns it off.
func WithWeight(weight float64) Option { return func(p *Plugin) { p.weight = weight } }

// WithResource lists a scarce resource, with its weight among those listed.
func WithResource(name string, weight float64) Option {
	return func(p *Plugin) { p.weights[name] = weight }
}

// New returns the plugin. [scheduler.New] refuses one with an empty name, or a
// weight that is not from 0 to a million.
func New(opts ...Option) *Plugin {
	p := &Plugin{weight: 1, weights: map[string]float64{}}
	for _, opt := range opts {
		opt(p)
	}
	return p
}

// Name returns [Name].
func (*Plugin) Name() string { return Name }

// A scarce resource gives its points to each node that lacks it.
type scarce struct {
	resource cache.Resource
	points   float64
}

// Register adds the scorer.
func (p *Plugin) Register(r *scheduler.Registry) error {
	names := slices.Sorted(maps.Keys(p.weights))
	err := checkWeight("weight", p.weight)
	var total float64
	for _, name := range names {
		err = multierr.Append(err, checkWeight(fmt.Sprintf("resource %q", name), p.weights[name]))
		if name == "" {
			err = multierr.Append(err, &berth.Fault{Place: `resource ""`, Cause: "needs a name"})
		}
		total += p.weights[name]
	}
	if err != nil || p.weight == 0 || total == 0 {
		return err
	}
	listed := make([]scarce, len(names))
	for i, name := range names {
		listed[i] = scarce{r.Resource(name), 100 * p.weight * p.weights[name] / total}
	}
	r.AddCachedNodeOrderFn(func(shape cache.Shape) func(cache.NodeState) float64 { return scorer(listed, shape) })
	return nil
}

func scorer(listed []scarce, shape cache.Shape) func(cache.NodeState) float64 {
	// Only nodes with room are scored, and those lack nothing that the task requests.
	listed = slices.DeleteFunc(slices.Clone(listed), func(s scarce) bool { return shape.Request(s.resource) > 0 })
	if len(listed) == 0 {
		return nil
	}
	return func(n cache.NodeState) (score float64) {
		for _, s := range listed {
			if n.Allocatable(s.resource) == 0 {
				score += s.points
			}
		}
		return score
	}
}

func checkWeight(place string, weight float64) error {
	if weight >= 0 && weight <= maxWeight {
		return nil
	}
	return &berth.Fault{Place: place, Cause: fmt.Sprintf("%v is not a weight from 0 to %d", weight, maxWeight)}
}
