package outlook

import (
	"maps"
	"slices"

	"github.com/berth/berth"
	"github.com/berth/berth/cache"
	"github.com/berth/berth/internal/store"
)

const hostLabel = "kubernetes.io/hostname"

// A labelSurvey is how a cluster uses the labels of nodes.
type labelSurvey struct {
	nodes int
	uses  map[string]labelUse
	// selected has the labels by which waiting tasks choose their nodes.
	selected map[label]bool
	// together has the keys by which waiting tasks keep to one domain.
	together map[string]bool
}

type label struct{ key, value string }

// A labelUse is how the existing nodes use one key.
type labelUse struct {
	// nodes counts those that have it, and named those whose value is their name.
	nodes, named int
	values       map[string]bool
}

func surveyLabels(c cache.Cluster) labelSurvey {
	s := labelSurvey{uses: map[string]labelUse{}, selected: map[label]bool{}, together: map[string]bool{}}
	for node := range c.Nodes() {
		s.addNode(node.Spec())
	}
	seen := map[cache.Shape]bool{}
	for job := range c.Jobs() {
		for _, task := range job.Needed() {
			stored := store.Ref[store.Task](task).Get()
			s.addRules(stored.Job.Rules())
			s.addRules(stored.Group.Rules())
			if shape := task.Shape(); !seen[shape] {
				seen[shape] = true
				s.addSelector(shape.Selector())
				s.addSelector(slices.Concat(shape.NodeTerms()...))
			}
		}
	}
	return s
}

func (s *labelSurvey) addNode(n berth.Node) {
	s.nodes++
	for key, value := range n.Labels {
		use := s.uses[key]
		if use.values == nil {
			use.values = map[string]bool{}
		}
		use.values[value] = true
		use.nodes++
		if value == n.Name {
			use.named++
		}
		s.uses[key] = use
	}
}

func (s *labelSurvey) addSelector(requirements []berth.Requirement) {
	for _, r := range requirements {
		for _, value := range r.Values {
			s.selected[label{r.Key, value}] = true
		}
	}
}

func (s *labelSurvey) addRules(rules *store.Rules) {
	if rules == nil {
		return
	}
	if t := rules.Topology; t != nil {
		s.together[t.Required] = true
		s.together[t.Preferred] = true
	}
	for _, near := range rules.Near {
		s.together[near.Key] = true
	}
}

// hostKeys returns the labels in which each node of a kind has a value of its own.
func (s *labelSurvey) hostKeys(kind berth.Node) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(s.uses)), maps.Keys(kind.Labels))
	slices.Sort(keys)
	return slices.DeleteFunc(slices.Compact(keys), func(key string) bool { return !s.namesHost(kind, key) })
}

func (s *labelSurvey) namesHost(kind berth.Node, key string) bool {
	use := s.uses[key]
	value, given := kind.Labels[key]
	switch {
	case key == hostLabel, use.nodes > 0 && use.named == use.nodes:
		return true
	case len(use.values) < use.nodes: // existing nodes share a value
		return false
	case given && (use.values[value] || s.selected[label{key, value}] || s.together[key]):
		return false
	}
	// A lone node's rack is unique too, so it takes two to tell.
	return value == kind.Name || use.nodes == s.nodes && use.nodes > 1
}
