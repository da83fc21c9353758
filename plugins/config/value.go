package config

import (
	"fmt"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/berth/berth"
	"github.com/berth/berth/internal/yamldoc"
)

type (
	value  = yamldoc.Value
	fields = yamldoc.Fields
)

func quote(text string) string { return yamldoc.Quote(text) }

// unquoted returns a single value as it would be without quotes, and any other as it is.
func unquoted(v value) *yaml.Node {
	if !v.Is(yaml.ScalarNode) {
		return v.Node()
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Value: strings.TrimSpace(v.Node().Value), Line: v.Line}
}

// maxNumber bounds weights and ratios.
const maxNumber = 1_000_000

func number(v value, otherwise float64) float64 {
	if !v.Given() {
		return otherwise
	}
	n := -1.0
	if unquoted(v).Decode(&n) != nil || !(n >= 0 && n <= maxNumber) {
		v.Want(fmt.Sprintf("a number from 0 to %d", maxNumber))
		return otherwise
	}
	return n
}

// duration reads a duration of least or more, and reports whether there is one.
func duration(v value, least time.Duration) (time.Duration, bool) {
	d := yamldoc.Scalar(v, nil, func(text string) (*time.Duration, error) {
		d, err := berth.ParseDuration(text)
		if err == nil && d < least {
			err = fmt.Errorf("want a duration of at least %v, not %s", least, quote(text))
		}
		return &d, err
	})
	if d == nil {
		return 0, false
	}
	return *d, true
}

// names reads a list of names, or names between commas. Each is its value's key.
func names(v value) []value {
	var all []value
	for item := range v.OneOrMore() {
		for name := range strings.SplitSeq(item.Text(), ",") {
			if len(all) == berth.MaxResources {
				v.Faultf("it is past the limit of %d names", berth.MaxResources)
				return nil
			}
			item.Key = strings.TrimSpace(name)
			if item.Key != "" {
				all = append(all, item)
			}
		}
	}
	return all
}

// takeName takes the name of a plugin or an action, and returns it as its value's key.
func takeName(f *fields) (value, bool) {
	before := f.File().Faults()
	name := f.Get("name")
	name.Key = strings.TrimSpace(name.Text())
	if name.Key == "" && f.File().Faults() == before && f.Is(yaml.MappingNode) {
		f.Faultf("an entry needs a name")
	}
	return name, name.Key != ""
}

// lacks takes arguments that mean something only to Volcano, with a warning.
func lacks(f *fields, keys ...string) {
	for _, key := range keys {
		if entry := f.Ignored(key); entry.Node() != nil {
			entry.Warnf("Berth lacks the argument %s, and ignores it", quote(key))
		}
	}
}
