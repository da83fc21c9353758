package resourcefit

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/berth/berth/scheduler"
)

// The annotations by which a job or a group overrides the plugin's settings. Either works alone.
const (
	// StrategyKey is one [Strategy] for every resource.
	StrategyKey = "volcano.sh/resource-strategy-scoring-type"
	// WeightsKey is a JSON object of weights, such as {"cpu": 2, "memory": 1}. Only
	// the resources that it names count. One that has no strategy otherwise is spread.
	WeightsKey = "volcano.sh/resource-strategy-weight"
)

type setting struct {
	strategy Strategy
	weight   float64
}

// settings has names and patterns as its keys.
type settings map[string]setting

// everything is the pattern with an empty prefix.
const everything = "*"

// of returns a resource's setting, which is zero if nothing matches.
func (s settings) of(resource string) setting {
	if exact, ok := s[resource]; ok {
		return exact
	}
	var best setting
	longest := -1
	for pattern, candidate := range s {
		if prefix, ok := strings.CutSuffix(pattern, "*"); ok && len(prefix) > longest && strings.HasPrefix(resource, prefix) {
			best, longest = candidate, len(prefix)
		}
	}
	return best
}

func validName(name string) bool {
	return name != "" && !strings.Contains(strings.TrimSuffix(name, "*"), "*")
}

func validWeight(weight float64) bool { return weight >= 0 && weight <= 1e6 }

func (s Strategy) valid() bool { return s == LeastAllocated || s == MostAllocated }

// An override is what a job's annotations say. Zero fields say nothing.
type override struct {
	strategy Strategy
	weights  settings
}

func (o override) apply(configured settings, resource string) setting {
	s := configured.of(resource)
	s.strategy = cmp.Or(o.strategy, s.strategy, LeastAllocated)
	if o.weights != nil {
		s.weight = o.weights.of(resource).weight
	}
	return s
}

func parseOverride(m *scheduler.Metadata) (o override, shapeKey string) {
	if key, value, ok := m.Lookup(StrategyKey); ok {
		if o.strategy = Strategy(strings.TrimSpace(value)); !o.strategy.valid() {
			m.Warn(key, value, "want LeastAllocated or MostAllocated; using the configured strategies")
			o.strategy = ""
		}
	}
	if key, value, ok := m.Lookup(WeightsKey); ok {
		if o.weights = parseWeights(value); o.weights == nil {
			m.Warn(key, value, `want a JSON object of weights from 0 to a million, such as {"cpu": 2}; using the configured weights`)
		}
	}
	if o.weights == nil {
		return o, string(o.strategy)
	}
	// Maps print in the order of their keys, so equal overrides share a shape.
	return o, fmt.Sprintf("%s%#v", o.strategy, o.weights)
}

// parseWeights returns nil for a bad value.
func parseWeights(text string) settings {
	var weights map[string]*float64
	if json.Unmarshal([]byte(text), &weights) != nil || len(weights) == 0 {
		return nil
	}
	s := make(settings, len(weights))
	for name, weight := range weights {
		if !validName(name) || weight == nil || !validWeight(*weight) {
			return nil
		}
		s[name] = setting{weight: *weight}
	}
	return s
}
