package translate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/berth/berth"
	"github.com/berth/berth/examples/kube/internal/dialect"
)

// A role is a node of a gang's tree of roles, with its pods.
type role struct {
	dialect.Role
	children []*role
	// members are its own pods and those of all below it.
	members []*Member
	// placed counts those that have a node. lacks says why the role cannot have its minimum yet.
	placed int
	lacks  string
}

// applyRoles gives the job's groups the minimums and topologies of their roles.
//
// Berth's groups start together or pod by pod. But a role that the gang can do without must
// also start whole. So such roles join the job's minimum one by one, each when the last has started.
func (c *Cluster) applyRoles(g *Gang, spec *dialect.GroupSpec, members []*Member) {
	tree := roleTree(spec, members)
	if len(tree.Children) == 0 {
		return
	}
	byRole := map[string][]*Member{}
	for _, m := range members {
		byRole[m.gang.role] = append(byRole[m.gang.role], m)
	}
	root := newRole(tree, byRole)
	g.Obstacle = cmp.Or(g.Obstacle, root.lacks)

	due, held := root.due(false)
	if len(members)-len(held) < g.Job.MinAvailable {
		due, held = root.due(true)
	}
	g.Held = held
	sum := 0
	for _, r := range due {
		sum += r.setMinimums(g)
		if err := c.setTopology(g, r); err != nil {
			g.Obstacle = err.Error()
		}
	}
	g.Job.MinAvailable = max(g.Job.MinAvailable, sum)
}

// roleTree adds to a PodGroup's own roles those that follow from its pods.
func roleTree(spec *dialect.GroupSpec, members []*Member) dialect.Role {
	if peers := members[0].gang.peers; peers != nil {
		minimums := map[string]int{}
		for _, m := range members {
			minimums[m.gang.name] = max(minimums[m.gang.name], m.gang.minimum)
		}
		var tree dialect.Role
		for _, peer := range peers {
			// A gang whose minimum is not known yet can never have enough pods.
			tree.Children = append(tree.Children, dialect.Role{Name: peer, Minimum: cmp.Or(minimums[peer], berth.MaxTasks)})
		}
		return tree
	}
	tree := spec.Roles
	for i, policy := range spec.Policies {
		names := map[string]bool{}
		for _, m := range members {
			if m.gang.policy == i+1 {
				names[m.gang.role] = true
			}
		}
		parent := dialect.Role{Name: policy.Name + "/*", MinChildren: &policy.MinRoles}
		for _, name := range slices.Sorted(maps.Keys(names)) {
			parent.Children = append(parent.Children, dialect.Role{Name: name, Minimum: policy.Size, Topology: policy.Topology})
		}
		tree.Children = append(slices.Clip(tree.Children), parent)
	}
	return tree
}

func newRole(spec dialect.Role, byRole map[string][]*Member) *role {
	r := &role{Role: spec}
	if len(spec.Children) == 0 {
		r.members = byRole[spec.Name]
	}
	for _, child := range spec.Children {
		r.children = append(r.children, newRole(child, byRole))
		r.members = append(r.members, r.children[len(r.children)-1].members...)
	}
	for _, m := range r.members {
		if !m.needsNode() {
			r.placed++
		}
	}
	slices.SortStableFunc(r.children, func(a, b *role) int { return cmp.Compare(a.turn(), b.turn()) })

	switch needed := r.childrenNeeded(); {
	case len(spec.Children) == 0 && spec.Minimum == berth.MaxTasks:
		r.lacks = fmt.Sprintf("the gang is incomplete: %q has no pods, or no minimum", r.Name)
	case len(spec.Children) == 0 && len(r.members) < spec.Minimum:
		r.lacks = fmt.Sprintf("the gang is incomplete: %q has %d of %d pods", r.Name, len(r.members), spec.Minimum)
	case needed > len(r.children):
		r.lacks = fmt.Sprintf("the gang is incomplete: %q has %d of %d subgroups", r.Name, len(r.children), needed)
	case needed > 0:
		r.lacks = r.children[needed-1].lacks
	}
	return r
}

// turn orders siblings: those that have started, those that could, and those that lack pods.
func (r *role) turn() int {
	switch {
	case r.lacks != "":
		return 2
	case r.placed == 0:
		return 1
	}
	return 0
}

func (r *role) childrenNeeded() int {
	if r.MinChildren != nil {
		return *r.MinChildren
	}
	return len(r.children)
}

// started reports whether the role has its minimum on nodes.
func (r *role) started() bool {
	needed := r.children[:min(r.childrenNeeded(), len(r.children))]
	return (len(r.children) > 0 || r.placed >= r.Minimum) && !slices.ContainsFunc(needed, func(child *role) bool { return !child.started() })
}

// due returns this role and those below that are part of the job's minimum now, and says why the
// pods of the others wait. With all set, it takes every role that has its pods.
func (r *role) due(all bool) (due []*role, held map[string]string) {
	due = []*role{r}
	held = map[string]string{}
	started := true
	for i, child := range r.children {
		if i < r.childrenNeeded() || child.lacks == "" && (all || started || child.placed > 0) {
			below, heldBelow := child.due(all)
			due = append(due, below...)
			started = started && child.started()
			maps.Copy(held, heldBelow)
			continue
		}
		for _, m := range child.members {
			if m.needsNode() {
				held[m.Task.ID] = cmp.Or(child.lacks, fmt.Sprintf("its subgroup %q starts after those before it", child.Name))
			}
		}
	}
	return due, held
}

func (g *Gang) group(name string) *berth.Group {
	i, _ := slices.BinarySearchFunc(g.Job.Groups, name, func(group berth.Group, name string) int { return cmp.Compare(group.Name, name) })
	return &g.Job.Groups[i]
}

// setMinimums shares a leaf's minimum out over its groups, and returns it. If its
// pods are not all alike, those that are placed and then the oldest make it up.
func (r *role) setMinimums(g *Gang) int {
	if len(r.children) > 0 {
		return 0
	}
	rank := func(m *Member) int {
		switch {
		case m.Task.Leaving:
			return 2
		case m.needsNode():
			return 1
		}
		return 0
	}
	members := slices.SortedStableFunc(slices.Values(r.members), func(a, b *Member) int { return cmp.Compare(rank(a), rank(b)) })
	members = members[:min(max(r.Minimum, 0), len(members))]
	for _, m := range members {
		g.group(m.group.Name).MinAvailable++
	}
	return len(members)
}

// setTopology keeps a role's pods together. A topology cannot span some groups of
// a job, so pods that are not all alike are kept near each other instead.
func (c *Cluster) setTopology(g *Gang, r *role) error {
	topology, err := c.topology(r.Topology)
	if topology == nil {
		return err
	}
	names := map[string]bool{}
	for _, m := range r.members {
		names[m.group.Name] = true
	}
	label := "role:" + r.Name
	peers := []berth.Requirement{oneOf(label, g.Job.Name)}
	for name := range names {
		group := g.group(name)
		if len(names) == 1 && len(r.children) == 0 {
			group.Topology = topology
			continue
		}
		labels := map[string]string{label: g.Job.Name}
		maps.Copy(labels, group.Labels)
		group.Labels = labels
		group.Near = slices.Clip(group.Near)
		if required := slices.Index(topology.AllLevels(), topology.Required); required >= 0 {
			for _, level := range topology.AllLevels()[:required+1] {
				group.Near = append(group.Near, berth.Affinity{Key: level, Selector: peers})
			}
		}
		if topology.Preferred != "" {
			group.Near = append(group.Near, berth.Affinity{Key: topology.Preferred, Selector: peers, Soft: true, Weight: berth.MaxWeight})
		}
	}
	return nil
}
