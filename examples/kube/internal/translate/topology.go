package translate

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/berth/berth"
	"github.com/berth/berth/examples/kube/internal/dialect"
)

// topology returns nil for one that asks for nothing.
func (c *Cluster) topology(t dialect.Topology) (*berth.Topology, error) {
	switch {
	case t == dialect.Topology{}:
		return nil, nil
	case t.Tiered:
		return c.tiers().topology(t)
	}
	out := &berth.Topology{Required: t.Required, Preferred: t.Preferred}
	levels := c.levels[t.Levels]
	if levels == nil || len(levels.Keys) == 0 {
		return out, nil
	}
	for _, key := range []string{t.Required, t.Preferred} {
		if key != "" && !slices.Contains(levels.Keys, key) {
			return nil, fmt.Errorf("the Topology %q has no level %q", t.Levels, key)
		}
	}
	required := slices.Index(levels.Keys, t.Required)
	preferred := slices.Index(levels.Keys, t.Preferred)
	if preferred < required {
		out.Preferred = "" // what is required meets it already
	}
	out.Levels = levels.Keys[:max(required, preferred)+1]
	return out, nil
}

// tiers turns Volcano's tree of HyperNodes into a label for each tier.
type tiers struct {
	// numbers are those in use, and hyperNodes all of them. Both have the lowest tier first.
	numbers    []int
	hyperNodes []*dialect.HyperNode
	parents    map[string]*dialect.HyperNode
}

func (c *Cluster) tiers() *tiers {
	if c.builtTiers != nil {
		return c.builtTiers
	}
	t := &tiers{parents: map[string]*dialect.HyperNode{}}
	t.hyperNodes = slices.SortedFunc(maps.Values(c.hyperNodes), func(a, b *dialect.HyperNode) int {
		return cmp.Or(cmp.Compare(a.Tier, b.Tier), cmp.Compare(a.Name, b.Name))
	})
	for _, h := range t.hyperNodes {
		t.numbers = append(t.numbers, h.Tier)
		for _, child := range h.Children {
			t.parents[child] = cmp.Or(t.parents[child], h)
		}
	}
	t.numbers = slices.Compact(t.numbers)
	c.builtTiers = t
	return t
}

func tierLabel(tier int) string { return "tier:" + strconv.Itoa(tier) }

// label gives a node a domain in every tier. Where no HyperNode has it, that is the domain below, or the node alone.
func (t *tiers) label(labels map[string]string, node *corev1.Node) {
	var above *dialect.HyperNode
	if i := slices.IndexFunc(t.hyperNodes, func(h *dialect.HyperNode) bool { return h.Has(node) }); i >= 0 {
		above = t.hyperNodes[i]
	}
	domain := "node:" + node.Name
	for _, tier := range t.numbers {
		if above != nil && above.Tier == tier {
			domain = above.Name
			above = t.parents[above.Name]
		}
		labels[tierLabel(tier)] = domain
	}
}

// topology prefers the lowest tier, as Volcano does.
func (t *tiers) topology(want dialect.Topology) (*berth.Topology, error) {
	highest := want.MaxTier
	if want.TierName != "" {
		highest = -1
		if i := slices.IndexFunc(t.hyperNodes, func(h *dialect.HyperNode) bool { return h.TierName == want.TierName }); i >= 0 {
			highest = t.hyperNodes[i].Tier
		}
	}
	var levels []string
	for _, tier := range slices.Backward(t.numbers) {
		if want.Soft || tier <= highest {
			levels = append(levels, tierLabel(tier))
		}
	}
	switch {
	case len(levels) == 0 && want.Soft:
		return nil, nil
	case len(levels) == 0:
		return nil, errors.New("no HyperNode has a tier that the networkTopology allows")
	case want.Soft:
		return &berth.Topology{Levels: levels, Preferred: levels[len(levels)-1]}, nil
	}
	return &berth.Topology{Levels: levels, Required: levels[0], Preferred: levels[len(levels)-1]}, nil
}
