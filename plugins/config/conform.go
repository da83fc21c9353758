package config

import (
	"cmp"
	"encoding"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

// conform notes every way in which v does not suit the type. It returns a copy of
// v that the YAML decoder can read into one: durations are in its notation, and
// numbers and flags have no quotes.
func conform(v value, t reflect.Type) *yaml.Node {
	switch pointer := reflect.PointerTo(t); {
	case !v.Given():
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null"}
	case t == reflect.TypeFor[time.Duration]():
		d, _ := duration(v, math.MinInt64)
		return text(d.String())
	case t.Kind() == reflect.Interface,
		t == reflect.TypeFor[yaml.Node](),
		pointer.Implements(reflect.TypeFor[yaml.Unmarshaler]()),
		pointer.Implements(reflect.TypeFor[encoding.TextUnmarshaler]()):
		node := v.Copy()
		v.Check(node.Decode(reflect.New(t).Interface()))
		return node
	}
	switch t.Kind() {
	case reflect.Pointer:
		return conform(v, t.Elem())
	case reflect.Struct:
		f := v.Fields()
		defer f.Done()
		return &yaml.Node{Kind: yaml.MappingNode, Content: conformFields(f, t)}
	case reflect.Map:
		return &yaml.Node{Kind: yaml.MappingNode, Content: conformEntries(v.Entries(), t.Elem())}
	case reflect.Slice, reflect.Array:
		list := &yaml.Node{Kind: yaml.SequenceNode}
		for item := range v.List() {
			list.Content = append(list.Content, conform(item, t.Elem()))
		}
		return list
	case reflect.String:
		return text(v.Text())
	case reflect.Bool:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: strconv.FormatBool(v.Flag(false))}
	default:
		return conformNumber(v, t)
	}
}

func text(s string) *yaml.Node {
	n := &yaml.Node{}
	n.SetString(s)
	return n
}

func conformNumber(v value, t reflect.Type) *yaml.Node {
	node, target := unquoted(v), reflect.New(t)
	number := math.NaN()
	isNumber := node.Decode(&number) == nil && node.ShortTag() != "!!null"
	// The decoder would drop a fraction in silence.
	fraction := !target.Elem().CanFloat() && number != math.Trunc(number)
	if !isNumber || fraction || node.Decode(target.Interface()) != nil {
		v.Want("a value of type " + t.Kind().String())
	}
	return node
}

// conformEntries returns keys and values in turn.
func conformEntries(entries []value, t reflect.Type) (pairs []*yaml.Node) {
	for _, e := range entries {
		if e.Node() != nil {
			pairs = append(pairs, e.KeyNode(), conform(e, t))
		}
	}
	return pairs
}

func conformFields(f *fields, t reflect.Type) (pairs []*yaml.Node) {
	var rest reflect.Type // of the values of an inline map, which takes all other keys
	for field := range t.Fields() {
		name, flags, _ := strings.Cut(field.Tag.Get("yaml"), ",")
		inner := field.Type
		for inner.Kind() == reflect.Pointer {
			inner = inner.Elem()
		}
		switch inline := slices.Contains(strings.Split(flags, ","), "inline"); {
		case name == "-", !field.IsExported() && !field.Anonymous:
		case inline && inner.Kind() == reflect.Struct:
			pairs = append(pairs, conformFields(f, inner)...)
		case inline && inner.Kind() == reflect.Map:
			rest = inner.Elem()
		default:
			entry := f.Exact(cmp.Or(name, strings.ToLower(field.Name)))
			pairs = append(pairs, conformEntries([]value{entry}, field.Type)...)
		}
	}
	if rest != nil {
		pairs = append(pairs, conformEntries(f.Rest(), rest)...)
	}
	return pairs
}
