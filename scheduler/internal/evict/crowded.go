package evict

import (
	"math"

	"github.com/berth/berth/internal/store"
)

// A crowded node has so many of the cluster's tasks that reading them all for each job of
// a wave would cost the square of the wave. There are few such nodes, so each is simply priced.

func crowded(s *store.Store, n *store.Node) bool {
	return len(n.Tasks) > fewTasks && 8*len(n.Tasks) >= s.Evictable
}

// crowdedBound is the bound of such a node, which is below every cost.
var crowdedBound = cost{importance: math.MinInt64, count: 1}

// firstAlone returns the option of the node's first victim, if that is near the head of the
// pool, weighs one job and is enough by itself. No other victims there can cost less.
func (c *clearing) firstAlone() option {
	if c.Exhaustive || len(c.hooks.VictimOrders) > 0 {
		return option{}
	}
	var first *store.Task
	read := 0
	for t := range c.inOrder {
		read++
		if t.Node == c.node {
			first = t
		}
		if first != nil || read == fewTasks {
			break
		}
	}
	if first == nil || first.Job.Gang || c.costOfUnit(first).count > 1 {
		return option{}
	}
	c.candidates = append(c.candidates[:0], first)
	if !c.narrow(c.mayGoNext) || !c.narrow(c.allowed) {
		return option{}
	}
	// If it fails, the search of all the candidates meets the same refusal.
	proof := c.proof
	defer func() { c.proof = proof }()
	return c.option(c.candidates)
}
