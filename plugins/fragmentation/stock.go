package fragmentation

import (
	"github.com/berth/berth"
	"github.com/berth/berth/cache"
)

// A stock counts the cluster's devices by the kind of node that has them.
type stock map[nodeKind]int64

type nodeKind struct {
	profile              *profile
	devices, cpu, memory int64
}

func stockOf(cluster cache.Cluster, rs resources, known *profiles) stock {
	s := stock{}
	for node := range cluster.Nodes() {
		if devices := node.Allocatable(rs.shared); devices > 0 {
			s[nodeKind{profileOf(known, node), devices, node.Allocatable(rs.cpu), node.Allocatable(rs.memory)}] += devices
		}
	}
	return s
}

// scarcity says how many ordinary tasks one with this request weighs as much as. That is
// all devices over those that its selector accepts, times the square of those over the ones
// on nodes that are large enough. So the few nodes that a large task fits are kept for it.
func (s stock) scarcity(r request) float64 {
	var all, accepted, fitting int64
	for kind, devices := range s {
		all += devices
		if !kind.profile.meets[r.Selector] {
			continue
		}
		accepted += devices
		if (r.Thousandths-1)/berth.WholeDevice < kind.devices && r.CPU <= kind.cpu && r.Memory <= kind.memory {
			fitting += devices
		}
	}
	if fitting == 0 {
		return 1
	}
	return min(float64(all)/float64(fitting)*(float64(accepted)/float64(fitting)), maxScarcity)
}
