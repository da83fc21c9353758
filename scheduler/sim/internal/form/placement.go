package form

import (
	"math"

	"go.yaml.in/yaml/v3"

	"github.com/berth/berth"
	"github.com/berth/berth/internal/yamldoc"
)

var (
	operator = word(string(berth.In), string(berth.NotIn), string(berth.Exists), string(berth.DoesNotExist), string(berth.Gt), string(berth.Lt))
	natural  = Whole(0, 0, math.MaxInt32)
	// positive is 1 by default.
	positive = Whole(1, 1, math.MaxInt32)

	requirements = listOf(Object(func(f *Form, r *berth.Requirement) {
		Key(f, "key", &r.Key, Text)
		Key(f, "operator", (*string)(&r.Operator), operator)
		Key(f, "values", &r.Values, Texts)
	}))
	selector = Type[[]berth.Requirement]{Read: readSelector, Write: requirements.Write, IsDefault: requirements.IsDefault}

	nodeTerms       = listOf(selector)
	nodePreferences = listOf(Object(func(f *Form, p *berth.NodePreference) {
		Key(f, "weight", &p.Weight, positive)
		Key(f, "selector", &p.Requirements, selector)
	}))

	sliceList = listOf(Object(func(f *Form, s *berth.Slice) {
		Key(f, "level", &s.Level, Text)
		Key(f, "size", &s.Size, natural)
	}))
	topology = Optional(Object(func(f *Form, t *berth.Topology) {
		Key(f, "levels", &t.Levels, Texts)
		Key(f, "required", &t.Required, Text)
		Key(f, "preferred", &t.Preferred, Text)
		Key(f, "patience", &t.Patience, Duration)
		Key(f, "slices", &t.Slices, sliceList)
	}))

	spreads = listOf(Object(func(f *Form, s *berth.Spread) {
		Key(f, "key", &s.Key, Text)
		Key(f, "maxSkew", &s.MaxSkew, positive)
		Key(f, "selector", &s.Selector, selector)
		Key(f, "soft", &s.Soft, Flag)
		Key(f, "minDomains", &s.MinDomains, natural)
		Key(f, "ignoreSelector", &s.IgnoreSelector, Flag)
		Key(f, "honorTaints", &s.HonorTaints, Flag)
	}))
	affinities = listOf(Object(func(f *Form, a *berth.Affinity) {
		Key(f, "key", &a.Key, Text)
		Key(f, "selector", &a.Selector, selector)
		Key(f, "soft", &a.Soft, Flag)
		Key(f, "weight", &a.Weight, natural)
	}))
)

// readSelector reads requirements, or a mapping from each label to the values that it may have.
func readSelector(d Dialect, v yamldoc.Value) []berth.Requirement {
	isRequirement := yamldoc.Peek(v.Node(), "key") != nil && (yamldoc.Peek(v.Node(), "operator") != nil || yamldoc.Peek(v.Node(), "values") != nil)
	if !v.Is(yaml.MappingNode) || isRequirement {
		return requirements.Read(d, v)
	}
	var list []berth.Requirement
	for _, e := range v.Entries() {
		list = append(list, berth.Requirement{Key: e.Key, Operator: berth.In, Values: Texts.Read(d, e)})
	}
	return list
}
