package outlook

import (
	"context"
	"slices"

	"github.com/berth/berth"
	"github.com/berth/berth/cache"
)

// A Removal is nodes that could be removed, all of them together. Each list is in the order of names.
type Removal struct {
	// Empty are those that no task uses, or is about to.
	Empty []string
	// Drainable are those whose tasks would all be evicted by a drain, and start again elsewhere.
	Drainable []string
}

// NodesToRemove returns nodes that the cluster could do without.
//
// Draining them all empties them, and leaves each job with as many tasks running as
// it had. A node stays if it has a foreign task, or one that a drain may not evict
// now. It tries the emptiest first, and does not always find the most that could go.
func NodesToRemove(ctx context.Context, s Subject) (Removal, error) {
	base, err := s.settled(ctx)
	if err != nil {
		return Removal{}, err
	}
	var nodes []spare
	base.view(func(c cache.Cluster) { nodes = spareNodes(ctx, c) })
	running := base.running()
	for len(nodes) > 0 {
		kept, err := base.tryDrain(ctx, nodes, running)
		if err != nil {
			return Removal{}, err
		}
		if len(kept) == len(nodes) {
			break
		}
		nodes = kept
	}
	var removal Removal
	for _, n := range nodes {
		if len(n.jobs) == 0 {
			removal.Empty = append(removal.Empty, n.Name)
		} else {
			removal.Drainable = append(removal.Drainable, n.Name)
		}
	}
	slices.Sort(removal.Empty)
	slices.Sort(removal.Drainable)
	return removal, ctx.Err()
}

// running counts the running tasks of each job that has some.
func (r *rehearsal) running() map[string]int {
	counts := map[string]int{}
	r.view(func(c cache.Cluster) {
		for job := range c.Jobs() {
			if n := job.Count(cache.Running); n > 0 {
				counts[job.Name()] = n
			}
		}
	})
	return counts
}

// tryDrain drains nodes in a copy. It returns them all if that went well, and else
// fewer: not those that kept a task or had one of a job that lost some. Where none
// is to blame, it drops the later half.
func (r *rehearsal) tryDrain(ctx context.Context, nodes []spare, running map[string]int) ([]spare, error) {
	specs := make([]berth.Node, len(nodes))
	for i, n := range nodes {
		specs[i] = n.Node
		specs[i].Drain = &berth.Drain{}
	}
	drained, err := r.changed(ctx, specs)
	if err != nil {
		return nil, err
	}
	after, harmed := drained.running(), map[string]bool{}
	for job, count := range running {
		if after[job] < count {
			harmed[job] = true
		}
	}
	var kept []spare
	drained.view(func(c cache.Cluster) {
		for _, n := range nodes {
			node, _ := c.Node(n.Name)
			if !occupied(node) && !slices.ContainsFunc(n.jobs, func(job string) bool { return harmed[job] }) {
				kept = append(kept, n)
			}
		}
	})
	if len(harmed) > 0 && len(kept) == len(nodes) {
		kept = kept[:len(kept)/2]
	}
	return kept, nil
}
