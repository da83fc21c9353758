package wake

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/evict"
	"github.com/berth/berth/scheduler/internal/hook"
	"github.com/berth/berth/scheduler/internal/place"
	"github.com/berth/berth/scheduler/internal/solve"
)

func TestDepsOf(t *testing.T) {
	now := time.Unix(100, 0)
	later := now.Add(time.Minute)
	admitted := place.Findings{Admitted: true}
	vetoed := func(admission bool, r hook.Refusal) hook.Log {
		return hook.Log{Vetoes: []hook.Veto{{Refusal: &r, Admission: admission}}}
	}
	searched := func(search evict.Failure) solve.Failure {
		return solve.Failure{Nodes: admitted, Evicts: true, Searches: []evict.Failure{search}}
	}
	steering := &hook.JobHooks{Scorers: make([]hook.Fn[func(hook.Candidate) float64], 1)}
	for name, tc := range map[string]struct {
		failure  solve.Failure
		changes  Changes
		until    time.Time
		personal bool
	}{
		"a gate's refusal speaks for itself": {failure: solve.Failure{Log: vetoed(false, hook.Refusal{Until: later})}, until: later},
		"a deadline that has passed":         {failure: solve.Failure{Log: vetoed(false, hook.Refusal{Until: now})}, changes: Of(Anything)},
		"no room":                            {failure: solve.Failure{Nodes: admitted}, changes: Of(MoreRoom)},
		"no room and no victims":             {failure: searched(evict.Failure{}), changes: Of(MoreRoom, Victims)},
		"a full quota":                       {failure: solve.Failure{Evicts: true, Log: vetoed(true, hook.Refusal{InQuota: true})}, changes: Of(Admission)},
		"a limit that any victim may ease":   {failure: solve.Failure{Evicts: true, Log: vetoed(true, hook.Refusal{})}, changes: Of(Admission, Victims)},
		"a cached filter":                    {failure: solve.Failure{Nodes: place.Findings{Admitted: true, Filtered: true}}, changes: Of(MoreRoom, AnyRoom)},
		"unlike tasks":                       {failure: solve.Failure{Nodes: place.Findings{Admitted: true, Unlike: true}}, changes: Of(MoreRoom, AnyNode)},
		"unlike tasks that a hook steers": {
			failure: solve.Failure{Hooks: steering, Nodes: place.Findings{Admitted: true, Unlike: true}}, changes: Of(MoreRoom, AnyNode, Anything),
		},
		"patience":                  {failure: solve.Failure{Nodes: place.Findings{Admitted: true, Until: later}}, changes: Of(MoreRoom), until: later},
		"a claim of the same plan":  {failure: solve.Failure{FreshClaims: true}, changes: Of(NextPlan)},
		"a victim of the same plan": {failure: searched(evict.Failure{Recent: true}), changes: Of(MoreRoom, Victims, NextPlan)},
		"a gang among the victims":  {failure: searched(evict.Failure{Gangs: true}), changes: Of(MoreRoom, Victims, Gangs)},
		"the circle rule":           {failure: searched(evict.Failure{Circle: true}), changes: Of(MoreRoom, Victims, NewDemand), personal: true},
		"it evicted in vain":        {failure: solve.Failure{MayEvictAt: later}, until: later, personal: true},
		"a failed eviction": {
			failure: searched(evict.Failure{Shielded: &store.Task{Record: store.Record{Backoff: &store.Backoff{Until: later}}}}),
			changes: Of(MoreRoom, Victims), until: later,
		},
	} {
		if tc.failure.Hooks == nil {
			tc.failure.Hooks = &hook.JobHooks{}
		}
		d := DepsOf(&tc.failure, now)
		require.Equal(t, tc.changes, d.Changes, name)
		require.Equal(t, tc.until, d.Until, name)
		require.Equal(t, tc.personal, d.Personal, name)
		require.Equal(t, !tc.failure.Nodes.Admitted, d.Gated, name)
	}
}
