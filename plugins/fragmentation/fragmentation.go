// Package fragmentation places tasks so that as little as possible of a shared
// device is left over in pieces that no task can use.
//
// It is idle unless some task has a share of a device. Then it outweighs packing, for
// every task. It chooses the node and the device on which the task lowers the node's
// waste most, or raises it least. Waste is the free part of the node's devices that a random
// task of the workload could not use, plus the part for which too little CPU or memory is left.
//
// The workload is the unfinished tasks that the scheduler holds. It is learnt again
// when they differ by a quarter, so shapes that have gone out of use are forgotten.
//
// The measure of waste is from Weng et al., "Beware of Fragmentation: Scheduling
// GPU-Sharing Workloads with Fragmentation Gradient Descent", USENIX ATC 2023.
package fragmentation

import (
	"github.com/berth/berth"
	"github.com/berth/berth/cache"
	"github.com/berth/berth/scheduler"
)

// Name is the plugin's name.
const Name = "fragmentation"

const (
	// stepScore is what a hundredth of a device less waste scores. It is more than fullScore and packing together.
	stepScore = 256
	// fullScore is the most that a node scores for having little of its devices free.
	fullScore = 128
	// maxScore keeps the score within what the scheduler accepts.
	maxScore  = 1e9
	maxWeight = 1e6
)

// Plugin is the scorer of nodes and devices.
type Plugin struct {
	weight float64
	learner
}

// An Option sets up a [Plugin].
type Option func(*Plugin)

// WithWeight sets the plugin's weight among scorers. The default is 1, and zero turns it off.
func WithWeight(weight float64) Option { return func(p *Plugin) { p.weight = weight } }

// New returns the plugin. [scheduler.New] refuses one whose weight is not from 0 to a million.
func New(opts ...Option) *Plugin {
	p := &Plugin{weight: 1}
	for _, opt := range opts {
		opt(p)
	}
	return p
}

// Name returns [Name].
func (*Plugin) Name() string { return Name }

// Register adds the hooks.
func (p *Plugin) Register(r *scheduler.Registry) error {
	if valid := p.weight >= 0 && p.weight <= maxWeight; !valid {
		return &berth.Fault{Place: "weight", Cause: "the weight must be from 0 to a million"}
	}
	if p.weight == 0 {
		return nil
	}
	p.learner = learner{}
	r.AddCycleFn(p.keep)
	r.AddCacheVersionFn(p.refresh)
	r.AddCachedNodeOrderFn(p.nodeScorer)
	r.AddDeviceOrderFn(p.scoreDevice)
	r.KeepState(stateVersion, p.save, p.load)
	return nil
}

func (p *Plugin) nodeScorer(shape cache.Shape) func(cache.NodeState) float64 {
	if len(p.inUse.gauges) == 0 {
		return nil
	}
	gauges, requests := p.inUse.gauges, make([]request, len(p.inUse.gauges))
	for i, g := range gauges {
		requests[i] = g.requestOf(shape)
	}
	return func(n cache.NodeState) float64 {
		score := 0.0
		for i, g := range gauges {
			gain, free := g.best(n, requests[i])
			// A tie goes to the node with least free.
			score += float64(stepScore*gain) + fullScore*8*berth.WholeDevice/float64(8*berth.WholeDevice+free)
		}
		return p.weighted(score)
	}
}

func (p *Plugin) scoreDevice(d scheduler.Device) float64 {
	for _, g := range p.inUse.gauges {
		if g.shared != d.Resource.Plain() {
			continue
		}
		r := g.requestOf(d.Shape)
		if o, ok := g.offer(d.Node, r); ok {
			return p.weighted(float64(stepScore * o.gain(r.Thousandths, g.free[d.Index])))
		}
	}
	return 0
}

func (p *Plugin) weighted(score float64) float64 {
	return max(min(p.weight*score, maxScore), -maxScore)
}
