package schedtest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/berth/berth"
	"github.com/berth/berth/cache"
)

// This file has the rules for where tasks go in relation to each other.

func meets(labels map[string]string, requirements []berth.Requirement) bool {
	return !slices.ContainsFunc(requirements, func(r berth.Requirement) bool {
		value, has := labels[r.Key]
		listed := has && slices.Contains(r.Values, value)
		switch r.Operator {
		case berth.In:
			return !listed
		case berth.NotIn:
			return listed
		case berth.Exists:
			return !has
		case berth.DoesNotExist:
			return has
		}
		number, err := strconv.Atoi(value)
		bound, _ := strconv.Atoi(r.Values[0])
		return err != nil || number == bound || (number > bound) != (r.Operator == berth.Gt)
	})
}

// selects reports whether a node suits the group's selector and terms.
func selects(g *berth.Group, n *berth.Node) bool {
	for key, values := range g.NodeSelector {
		if value, ok := n.Labels[key]; !ok || !slices.Contains(values, value) {
			return false
		}
	}
	return len(g.NodeTerms) == 0 || slices.ContainsFunc(g.NodeTerms, func(term []berth.Requirement) bool { return meets(n.Labels, term) })
}

func tolerates(g *berth.Group, n *berth.Node) bool {
	return !slices.ContainsFunc(n.Taints, func(taint berth.Taint) bool {
		return !slices.ContainsFunc(g.Tolerations, func(t berth.Toleration) bool { return t.Tolerates(taint) })
	})
}

// domain returns the path of a node down to a level, or false if the node is gone or lacks the label of any level.
func (b *Books) domain(node string, topology *berth.Topology, level string) (string, bool) {
	n, levels := b.Node(node), topology.AllLevels()
	var path []string
	for _, key := range levels {
		if n == nil || !hasKey(n.Labels, key) {
			return "", false
		}
		path = append(path, n.Labels[key])
	}
	return strings.Join(path[:slices.Index(levels, level)+1], "/"), true
}

func hasKey(labels map[string]string, key string) bool {
	_, ok := labels[key]
	return ok
}

// A scope is a topology, and which of a job's tasks it is for.
type scope struct {
	*berth.Topology
	has func(*Task) bool
}

func (b *Books) scopes(t *Task) (all []scope) {
	if b.Group(t) == nil {
		return nil
	}
	if topology := b.Job(t.Job).Topology; topology != nil {
		all = append(all, scope{topology, func(*Task) bool { return true }})
	}
	if topology := b.Group(t).Topology; topology != nil {
		all = append(all, scope{topology, func(other *Task) bool { return other.Group == t.Group }})
	}
	return all
}

// outOfDomain says how a task that was just placed breaks a topology, or returns "".
// The host can scatter a gang, by changing it or its nodes, and then any of its domains will do.
func (b *Books) outOfDomain(t *Task) string {
	for _, s := range b.scopes(t) {
		own, ok := b.domain(t.Node, s.Topology, s.Required)
		if !ok {
			return "the node lacks the label of a level"
		}
		var others []string
		for peer := range b.TasksOf(t.Job, cache.Running, cache.Claimed) {
			if path, ok := b.domain(peer.Node, s.Topology, s.Required); ok && peer != t && s.has(peer) {
				others = append(others, path)
			}
		}
		if len(others) > 0 && !slices.Contains(others, own) {
			return fmt.Sprintf("it requires one %s, and its peers are in %s", s.Required, others[0])
		}
	}
	return ""
}

// scattered reports whether a task that has a claim and another of its job are no longer in one required domain.
func (b *Books) scattered(t *Task) bool {
	for _, s := range b.scopes(t) {
		own, _ := b.domain(t.Node, s.Topology, s.Required)
		for _, peer := range slices.AppendSeq(b.Claims(t.Job), b.TasksOf(t.Job, cache.Running)) {
			if path, _ := b.domain(peer.Node, s.Topology, s.Required); s.has(peer) && path != own {
				return true
			}
		}
	}
	return false
}

// brokenSlice says which slice the tasks of one job do not fill, or returns "". They are all that the job has placed.
func (b *Books) brokenSlice(tasks []*Task) string {
	for _, t := range tasks {
		for _, s := range b.scopes(t) {
			for _, slice := range s.Slices {
				own, _ := b.domain(t.Node, s.Topology, slice.Level)
				all, there := 0, 0
				for _, peer := range tasks {
					if !s.has(peer) {
						continue
					}
					all++
					if path, _ := b.domain(peer.Node, s.Topology, slice.Level); path == own {
						there++
					}
				}
				if all%slice.Size == 0 && there%slice.Size != 0 {
					return fmt.Sprintf("%s %s holds %d of its tasks, in slices of %d", slice.Level, own, there, slice.Size)
				}
			}
		}
	}
	return ""
}

// outOfSlice reports whether a task that has a claim is in a slice that its job's tasks do not fill.
func (b *Books) outOfSlice(t *Task) bool {
	if len(b.scopes(t)) == 0 {
		return false
	}
	return b.brokenSlice(slices.AppendSeq(b.Claims(t.Job), b.TasksOf(t.Job, cache.Running))) != ""
}

// relations are the rules of a task, its labels, and the job whose tasks an empty selector means.
type relations struct {
	job         string
	labels      map[string]string
	spread      []berth.Spread
	near, avoid []berth.Affinity
}

func (b *Books) relations(t *Task) relations {
	j, g := b.Job(t.Job), b.Group(t)
	if j == nil {
		return relations{labels: t.labels, avoid: t.avoid}
	}
	if g == nil {
		g = &berth.Group{Labels: t.labels, Avoid: t.avoid}
	}
	r := relations{t.Job, j.Labels, slices.Concat(j.Spread, g.Spread), slices.Concat(j.Near, g.Near), slices.Concat(j.Avoid, g.Avoid)}
	if len(g.Labels) > 0 {
		r.labels = map[string]string{}
		maps.Copy(r.labels, j.Labels)
		maps.Copy(r.labels, g.Labels)
	}
	return r
}

func (r relations) picks(selector []berth.Requirement, other relations) bool {
	if len(selector) == 0 {
		return r.job == other.job
	}
	return meets(other.labels, selector)
}

// A neighbour is another task that is on a node, or has a claim there.
type neighbour struct {
	relations
	name string
	node *berth.Node
}

// neighbours returns the other tasks that are in one of the phases.
func (b *Books) neighbours(t *Task, phases ...cache.Phase) (others []neighbour) {
	for i := range b.Tasks {
		if other := &b.Tasks[i]; other != t && slices.Contains(phases, other.Phase) && b.Node(other.Node) != nil {
			others = append(others, neighbour{b.relations(other), other.name(), b.Node(other.Node)})
		}
	}
	return others
}

// unrelated says which hard spread, near or avoid a task breaks on its node, or returns "".
// A leaving task counts only for avoid, and only against a bind.
func (b *Books) unrelated(t *Task) string {
	if !b.related {
		return ""
	}
	own, n := b.relations(t), b.Node(t.Node)
	staying, lingering := b.neighbours(t, cache.Running, cache.Claimed), b.neighbours(t, cache.Stuck)
	if t.Phase == cache.Running {
		lingering = b.neighbours(t, cache.Stuck, cache.Leaving)
	}
	return cmp.Or(own.avoided(n, staying), own.avoided(n, lingering), own.far(n, staying), b.skewed(t, own, staying))
}

func together(a, b *berth.Node, key string) bool {
	return hasKey(a.Labels, key) && hasKey(b.Labels, key) && a.Labels[key] == b.Labels[key]
}

func (r relations) avoided(n *berth.Node, others []neighbour) string {
	for _, other := range others {
		for _, pair := range [][2]relations{{r, other.relations}, {other.relations, r}} {
			for _, rule := range pair[0].avoid {
				if !rule.Soft && pair[0].picks(rule.Selector, pair[1]) && together(n, other.node, rule.Key) {
					return fmt.Sprintf("%s is in the same %s, and one avoids the other", other.name, rule.Key)
				}
			}
		}
	}
	return ""
}

// far lets the first task of all go anywhere if it is of the kind that it wants to be near.
func (r relations) far(n *berth.Node, others []neighbour) string {
	for _, rule := range r.near {
		var anywhere, here bool
		for _, other := range others {
			if r.picks(rule.Selector, other.relations) && hasKey(other.node.Labels, rule.Key) {
				anywhere, here = true, here || together(n, other.node, rule.Key)
			}
		}
		first := !anywhere && r.picks(rule.Selector, r) && hasKey(n.Labels, rule.Key)
		if !rule.Soft && !here && !first {
			return "no task that it must be near is in that " + rule.Key
		}
	}
	return ""
}

// skewed counts on the nodes that the task's selector picks and that have the keys of all its hard spreads.
func (b *Books) skewed(t *Task, r relations, others []neighbour) string {
	hard := slices.DeleteFunc(r.spread, func(s berth.Spread) bool { return s.Soft })
	labelled := func(n *berth.Node) bool {
		return !slices.ContainsFunc(hard, func(s berth.Spread) bool { return !hasKey(n.Labels, s.Key) })
	}
	for _, rule := range hard {
		eligible := func(n *berth.Node) bool {
			return labelled(n) && (rule.IgnoreSelector || selects(b.Group(t), n)) && (!rule.HonorTaints || tolerates(b.Group(t), n))
		}
		if !labelled(b.Node(t.Node)) {
			return "the node lacks a label to spread over"
		}
		counts := map[string]int{}
		for i := range b.Nodes {
			if n := &b.Nodes[i]; eligible(n) {
				counts[n.Labels[rule.Key]] = 0
			}
		}
		for _, other := range others {
			if eligible(other.node) && r.picks(rule.Selector, other.relations) {
				counts[other.node.Labels[rule.Key]]++
			}
		}
		skew := counts[b.Node(t.Node).Labels[rule.Key]]
		if r.picks(rule.Selector, r) {
			skew++
		}
		if len(counts) >= rule.MinDomains {
			skew -= slices.Min(slices.Collect(maps.Values(counts)))
		}
		if skew > rule.MaxSkew {
			return fmt.Sprintf("the skew over %s is then %d", rule.Key, skew)
		}
	}
	return ""
}

// misplaced says which rule of topology or relation a task breaks that was just bound or claimed, or returns "".
func (b *Books) misplaced(t *Task) string { return cmp.Or(b.outOfDomain(t), b.unrelated(t)) }
