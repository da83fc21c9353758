package berth_test

import (
	"reflect"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/multierr"

	"github.com/berth/berth"
)

func TestEachBadRuleIsOneClearFault(t *testing.T) {
	group := func(g berth.Group) berth.Job {
		g.Count = 8
		return berth.Job{Name: "j", Groups: []berth.Group{g}}
	}
	topology := func(t berth.Topology) berth.Job {
		t.Levels = []string{"block", "rack", "host"}
		return group(berth.Group{Topology: &t})
	}
	term := func(r berth.Requirement) berth.Job { return group(berth.Group{NodeTerms: [][]berth.Requirement{{r}}}) }
	gpu := func(amount int64) berth.Resources { return berth.Resources{"gpu": amount} }
	node := func(gpus int64, devices []string, unhealthy ...int) berth.Node {
		return berth.Node{Name: "n", Allocatable: gpu(gpus), Devices: devices, Unhealthy: map[string][]int{"gpu": unhealthy}}
	}
	for want, input := range map[string]validator{
		`share "gpu": a share must be above zero`: group(berth.Group{Share: gpu(0)}),
		"more than one device":                    group(berth.Group{Share: gpu(1001)}),
		"also requested whole":                    group(berth.Group{Share: gpu(500), Request: gpu(1)}),
		"does not come as devices":                group(berth.Group{Share: berth.Resources{"cpu": 500}}),
		"more than the group's 8 tasks":           group(berth.Group{MinAvailable: 9}),
		"grace: -1s is not between":               group(berth.Group{Grace: -time.Second}),
		"maximum skew is 0":                       group(berth.Group{Spread: []berth.Spread{{Key: "zone"}}}),
		"avoid 0: the key must not be empty":      group(berth.Group{Avoid: []berth.Affinity{{}}}),
		"65 rules":                                group(berth.Group{Near: make([]berth.Affinity, berth.MaxRules+1)}),
		"it names no level":                       group(berth.Group{Topology: &berth.Topology{}}),
		`the level "row" is unknown`:              topology(berth.Topology{Required: "row"}),
		`preferred: "block" is above`:             topology(berth.Topology{Required: "rack", Preferred: "block"}),
		"no preferred level to wait for":          topology(berth.Topology{Patience: time.Minute}),
		`level "block" is above the required`:     topology(berth.Topology{Required: "rack", Slices: []berth.Slice{{Level: "block", Size: 2}}}),
		"3 does not divide the 8 tasks":           topology(berth.Topology{Slices: []berth.Slice{{Level: "host", Size: 3}}}),
		`4 at "host" does not divide the size 2`:  topology(berth.Topology{Slices: []berth.Slice{{Level: "host", Size: 4}, {Level: "rack", Size: 2}}}),
		`the operator "in" is none of`:            term(berth.Requirement{Key: "k", Operator: "in"}),
		"Gt needs exactly one value":              term(berth.Requirement{Key: "k", Operator: berth.Gt, Values: []string{"x"}}),
		"Exists takes no values":                  term(berth.Requirement{Key: "k", Operator: berth.Exists, Values: []string{"x"}}),
		"retries: -1 is negative":                 berth.Job{Name: "j", MaxRetries: new(-1), Groups: []berth.Group{{}}},
		"there is no device 2":                    node(2, []string{"gpu"}, 2),
		"does not list that resource":             node(2, nil, 0),
		"more than the limit of 1024":             node(berth.MaxDevices+1, []string{"gpu"}),
		"device 1 is listed twice":                berth.Task{ID: "t", Node: "n", Devices: map[string][]int{"gpu": {1, 1}}},
		"needs a selector":                        berth.Task{ID: "t", Node: "n", Avoid: []berth.Affinity{{Key: "host"}}},
	} {
		err := input.Validate()
		assert.ErrorIs(t, err, berth.ErrInvalid, want)
		assert.ErrorContains(t, err, want)
		assert.Len(t, multierr.Errors(err), 1, want)
	}
}

func TestRequirementMatches(t *testing.T) {
	for _, c := range []struct {
		operator berth.Operator
		values   []string
		// want is for the values 5, 7 and x, and for no label.
		want [4]bool
	}{
		{berth.In, []string{"5", ""}, [4]bool{true, false, false, false}},
		{berth.NotIn, []string{"5", ""}, [4]bool{false, true, true, true}},
		{berth.Exists, nil, [4]bool{true, true, true, false}},
		{berth.DoesNotExist, nil, [4]bool{false, false, false, true}},
		{berth.Gt, []string{"5"}, [4]bool{false, true, false, false}},
		{berth.Lt, []string{"7"}, [4]bool{true, false, false, false}},
	} {
		r := berth.Requirement{Key: "k", Operator: c.operator, Values: c.values}
		for i, labels := range []map[string]string{{"k": "5"}, {"k": "7"}, {"k": "x"}, nil} {
			assert.Equal(t, c.want[i], r.Matches(labels), "%s of %v", c.operator, labels)
		}
	}
}

// fill gives every pointer, slice and map below v one element.
func fill(v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem())
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0))
	case reflect.Map:
		item := reflect.New(v.Type().Elem()).Elem()
		fill(item)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(reflect.ValueOf("key"), item)
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() {
				fill(value)
			}
		}
	}
}

func requireApart(t *testing.T, path string, a, b reflect.Value) {
	switch a.Kind() {
	case reflect.Pointer:
		requireApart(t, path, a.Elem(), b.Elem())
	case reflect.Slice:
		requireApart(t, path, a.Index(0), b.Index(0))
	case reflect.Map:
		requireApart(t, path, a.MapIndex(a.MapKeys()[0]), b.MapIndex(a.MapKeys()[0]))
	case reflect.Struct:
		for i := range a.NumField() {
			if field := a.Type().Field(i); field.IsExported() {
				requireApart(t, path+"."+field.Name, a.Field(i), b.Field(i))
			}
		}
		return
	default:
		return
	}
	require.NotEqual(t, a.Pointer(), b.Pointer(), path)
}

func TestACloneSharesNoMemory(t *testing.T) {
	var j berth.Job
	fill(reflect.ValueOf(&j).Elem())
	require.Equal(t, j, j.Clone())
	requireApart(t, "Job", reflect.ValueOf(j), reflect.ValueOf(j.Clone()))
}
