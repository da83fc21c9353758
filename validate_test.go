package berth_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/multierr"

	"github.com/berth/berth"
)

type validator interface{ Validate() error }

func TestValidateAcceptsTheLimits(t *testing.T) {
	for _, v := range []validator{
		berth.Node{Name: "n"},
		berth.Node{Name: "n", Allocatable: berth.Resources{"gpu": berth.MaxAmount}, Taints: []berth.Taint{{Key: "k"}}},
		berth.Job{Name: "j", Groups: make([]berth.Group, berth.MaxGroups)},
		berth.Job{Name: "j", MinAvailable: berth.MaxTasks, Groups: []berth.Group{{Count: berth.MaxTasks}}},
		berth.Job{Name: "j", Groups: []berth.Group{{Count: 2, Request: berth.Resources{"gpu": berth.MaxAmount / 2}}}},
		berth.Quota{Name: "q", Min: berth.Resources{"a": 1, "b": 9}, Max: berth.Resources{"a": 1, "c": math.MaxInt64}, Weight: new(int64)},
		berth.Task{ID: "t", Job: "j"},
		berth.Task{ID: "t", Node: "n", Leaving: true, Request: berth.Resources{"gpu": 1}},
	} {
		assert.NoError(t, v.Validate())
	}
}

func TestValidateListsEveryFault(t *testing.T) {
	large := berth.Group{Count: 1, Request: berth.Resources{"gpu": berth.MaxAmount}}
	for name, c := range map[string]struct {
		input  validator
		places []string
	}{
		"node": {
			berth.Node{Allocatable: berth.Resources{"": 1, "a": -1, "b": berth.MaxAmount + 1}, Taints: []berth.Taint{{}}},
			[]string{`node "": name`, `allocatable ""`, `allocatable "a"`, `allocatable "b"`, "taint 0"},
		},
		"name not UTF-8": {berth.Node{Name: "\xff"}, []string{"name"}},
		"job": {
			berth.Job{Name: "j", Quota: "\xff", MinAvailable: -1, Submitted: time.Date(10000, 1, 1, 0, 0, 0, 0, time.UTC)},
			[]string{`job "j": quota`, "minimum", "submit time", "groups"},
		},
		"group": {
			berth.Job{Name: "j", Groups: []berth.Group{{
				Name: "\xff", Count: -1, Request: berth.Resources{"gpu": -1}, NodeSelector: map[string][]string{"": {"x"}, "pool": nil},
			}}},
			[]string{"group 0: name", "group 0: count", `group 0: request "gpu"`, `selector ""`, `selector "pool"`},
		},
		"count times request": {berth.Job{Name: "j", Groups: []berth.Group{{Count: 2, Request: large.Request}}}, []string{`request "gpu"`}},
		"sum of requests":     {berth.Job{Name: "j", Groups: []berth.Group{large, large, large}}, []string{`request "gpu"`}},
		"sum of counts":       {berth.Job{Name: "j", Groups: []berth.Group{{Count: berth.MaxTasks}, {Count: 1}}}, []string{"groups"}},
		"too many groups":     {berth.Job{Name: "j", Groups: make([]berth.Group, berth.MaxGroups+1)}, []string{"groups"}},
		"default name taken":  {berth.Job{Name: "j", Groups: []berth.Group{{Name: "1"}, {}}}, []string{"group 1: name"}},
		"quota": {
			berth.Quota{
				Name: "q", Parent: "q", Min: berth.Resources{"a": -1, "c": 2}, Max: berth.Resources{"b": -1, "c": 1},
				Weights: berth.Resources{"a": -1}, Weight: new(int64(-1)),
			},
			[]string{`quota "q": parent`, `min "a"`, `max "b"`, `weight "a"`, "weight", `min "c"`},
		},
		"foreign task":    {berth.Task{Group: "g", Request: berth.Resources{"a": -1}}, []string{"ID", "node", "group", `request "a"`}},
		"a job's task":    {berth.Task{ID: "t", Job: "j", Request: berth.Resources{"a": 1}}, []string{`task "t": request`}},
		"leaving nowhere": {berth.Task{ID: "t", Job: "j", Leaving: true}, []string{"node"}},
	} {
		t.Run(name, func(t *testing.T) {
			err := c.input.Validate()
			require.ErrorIs(t, err, berth.ErrInvalid)
			faults := multierr.Errors(err)
			require.Len(t, faults, len(c.places))
			for i, place := range c.places {
				var fault *berth.Fault
				require.ErrorAs(t, faults[i], &fault)
				assert.Contains(t, fault.Place, place)
				assert.NotEmpty(t, fault.Cause)
			}
		})
	}
}

func TestTolerates(t *testing.T) {
	taint := berth.Taint{Key: "k", Value: "v", Effect: "NoSchedule"}
	for toleration, want := range map[berth.Toleration]bool{
		{Key: "k", Value: "v"}:                       true,
		{Key: "k", Value: "v", Effect: "NoSchedule"}: true,
		{Key: "k", AnyValue: true}:                   true,
		{AnyValue: true}:                             true,
		{AnyValue: true, Effect: "NoExecute"}:        false,
		{Key: "other", AnyValue: true}:               false,
		{Key: "k"}:                                   false,
		{Value: "v"}:                                 false,
	} {
		assert.Equal(t, want, toleration.Tolerates(taint), "%+v", toleration)
	}
}
