package store

import (
	"maps"
	"slices"

	"github.com/berth/berth"
)

// A NodeFilter is all that a shape says of which nodes it may use and would like.
// The values of each requirement are sorted, so that a long list is cheap to test.
type NodeFilter struct {
	// Selector must be met, and so must one of Terms if there are any.
	Selector      []berth.Requirement
	Terms         [][]berth.Requirement
	Preferences   []berth.NodePreference
	Tolerations   []berth.Toleration
	IgnoresCordon bool
}

func hasNodeFilter(g *berth.Group) bool {
	return len(g.NodeSelector)+len(g.NodeTerms)+len(g.NodePreferences)+len(g.Tolerations) > 0 || g.IgnoresCordon
}

// nodeFilter returns a group's filter. Its tolerations are still the caller's.
func nodeFilter(g *berth.Group) NodeFilter {
	f := NodeFilter{Tolerations: g.Tolerations, IgnoresCordon: g.IgnoresCordon}
	if len(g.NodeSelector) > 0 {
		for _, key := range slices.Sorted(maps.Keys(g.NodeSelector)) {
			f.Selector = append(f.Selector, berth.Requirement{Key: key, Operator: berth.In, Values: keepValues(g.NodeSelector[key])})
		}
	}
	for _, term := range g.NodeTerms {
		f.Terms = append(f.Terms, keepRequirements(term))
	}
	for _, p := range g.NodePreferences {
		f.Preferences = append(f.Preferences, berth.NodePreference{Weight: p.Weight, Requirements: keepRequirements(p.Requirements)})
	}
	return f
}

// keepRequirements returns a copy whose values are sorted.
func keepRequirements(list []berth.Requirement) (kept []berth.Requirement) {
	for _, r := range list {
		r.Values = keepValues(r.Values)
		kept = append(kept, r)
	}
	return kept
}

func keepValues(values []string) []string {
	values = append([]string(nil), values...)
	slices.Sort(values)
	return slices.Compact(values)
}

func (f *NodeFilter) appendKey(key []byte) []byte {
	key = appendFlag(appendRequirements(key, f.Selector), f.IgnoresCordon)
	key = appendNumber(key, int64(len(f.Terms)))
	for _, term := range f.Terms {
		key = appendRequirements(key, term)
	}
	key = appendNumber(key, int64(len(f.Preferences)))
	for _, p := range f.Preferences {
		key = appendRequirements(appendNumber(key, int64(p.Weight)), p.Requirements)
	}
	for _, t := range f.Tolerations {
		key = appendFlag(appendText(appendText(appendText(key, t.Key), t.Value), t.Effect), t.AnyValue)
	}
	return key
}

func appendRequirements(key []byte, list []berth.Requirement) []byte {
	key = appendNumber(key, int64(len(list)))
	for _, r := range list {
		key = appendNumber(appendText(appendText(key, r.Key), string(r.Operator)), int64(len(r.Values)))
		for _, v := range r.Values {
			key = appendText(key, v)
		}
	}
	return key
}

// Selects reports whether a node's labels meet the selector and the terms.
func (f *NodeFilter) Selects(labels map[string]string) bool {
	if !meetsAll(f.Selector, labels) {
		return false
	}
	return len(f.Terms) == 0 || slices.ContainsFunc(f.Terms, func(term []berth.Requirement) bool { return meetsAll(term, labels) })
}

// Tolerates reports whether each of the taints has a toleration.
func (f *NodeFilter) Tolerates(taints []berth.Taint) bool {
	for _, taint := range taints {
		if !slices.ContainsFunc(f.Tolerations, func(t berth.Toleration) bool { return t.Tolerates(taint) }) {
			return false
		}
	}
	return true
}

// Preference returns the weights of the preferences that a kind of node meets, as a fraction of all.
func (f *NodeFilter) Preference(k *Kind) float64 {
	met, all := 0, 0
	for _, p := range f.Preferences {
		all += p.Weight
		if meetsAll(p.Requirements, k.Labels) {
			met += p.Weight
		}
	}
	return float64(met) / float64(max(all, 1))
}

func meetsAll(list []berth.Requirement, labels map[string]string) bool {
	for i := range list {
		if !meets(&list[i], labels) {
			return false
		}
	}
	return true
}

// meets is [berth.Requirement.Matches] for a requirement whose values are sorted.
func meets(r *berth.Requirement, labels map[string]string) bool {
	const short = 8
	if len(r.Values) <= short {
		return r.Matches(labels)
	}
	value, listed := labels[r.Key]
	if listed {
		_, listed = slices.BinarySearch(r.Values, value)
	}
	return listed == (r.Operator == berth.In)
}
