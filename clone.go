package berth

import (
	"maps"
	"slices"
)

// Clone returns a copy of the job that shares no memory with it.
func (j Job) Clone() Job {
	j.Labels, j.Annotations = maps.Clone(j.Labels), maps.Clone(j.Annotations)
	if j.MaxRetries != nil {
		j.MaxRetries = new(*j.MaxRetries)
	}
	j.Groups = cloneEach(j.Groups, Group.clone)
	j.Topology, j.Spread = j.Topology.clone(), cloneEach(j.Spread, Spread.clone)
	j.Near, j.Avoid = cloneEach(j.Near, Affinity.clone), cloneEach(j.Avoid, Affinity.clone)
	return j
}

func (g Group) clone() Group {
	g.Request, g.Share = maps.Clone(g.Request), maps.Clone(g.Share)
	g.Labels, g.Annotations = maps.Clone(g.Labels), maps.Clone(g.Annotations)
	g.Tolerations, g.NodeSelector = slices.Clone(g.Tolerations), maps.Clone(g.NodeSelector)
	for key, values := range g.NodeSelector {
		g.NodeSelector[key] = slices.Clone(values)
	}
	g.NodeTerms = cloneEach(g.NodeTerms, cloneRequirements)
	g.NodePreferences = cloneEach(g.NodePreferences, func(p NodePreference) NodePreference {
		return NodePreference{p.Weight, cloneRequirements(p.Requirements)}
	})
	g.Topology, g.Spread = g.Topology.clone(), cloneEach(g.Spread, Spread.clone)
	g.Near, g.Avoid = cloneEach(g.Near, Affinity.clone), cloneEach(g.Avoid, Affinity.clone)
	return g
}

func (t *Topology) clone() *Topology {
	if t == nil {
		return nil
	}
	c := *t
	c.Levels, c.Slices = slices.Clone(c.Levels), slices.Clone(c.Slices)
	return &c
}

func (s Spread) clone() Spread {
	s.Selector = cloneRequirements(s.Selector)
	return s
}

func (a Affinity) clone() Affinity {
	a.Selector = cloneRequirements(a.Selector)
	return a
}

func cloneRequirements(list []Requirement) []Requirement {
	return cloneEach(list, func(r Requirement) Requirement {
		r.Values = slices.Clone(r.Values)
		return r
	})
}

func cloneEach[T any](list []T, clone func(T) T) []T {
	list = slices.Clone(list)
	for i := range list {
		list[i] = clone(list[i])
	}
	return list
}
