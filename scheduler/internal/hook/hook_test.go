package hook

import (
	"errors"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/berth/berth/cache"
	"github.com/berth/berth/internal/store"
)

func twoPlugins() (*Set, *Plugin, *Plugin) {
	a, b := &Plugin{Name: "a", ID: 1}, &Plugin{Name: "b", ID: 2}
	return &Set{Plugins: []*Plugin{a, b}}, a, b
}

func gate(p *Plugin, r *Refusal, when Mask) Fn[func(*store.Job) *Refusal] {
	return Fn[func(*store.Job) *Refusal]{Plugin: p, When: when, Call: func(*store.Job) *Refusal { return r }}
}

func TestForAsksOnlyTheHooksWhoseConditionsAJobMeets(t *testing.T) {
	s, a, b := twoPlugins()
	for _, least := range []int{1, 2} {
		s.Conditions = append(s.Conditions, Fn[func(cache.Job) bool]{Plugin: a, Call: func(j cache.Job) bool { return j.Priority() >= least }})
	}
	s.PreEnqueues = append(s.PreEnqueues, gate(a, &Refusal{Code: "both"}, 0b11), gate(b, &Refusal{Code: "first"}, 0b01))
	for priority, want := range [][]string{nil, {"first"}, {"both"}} {
		var log Log
		j := &store.Job{Priority: priority}
		s.For(j, &log).PreEnqueue(j)
		var got []string
		for _, v := range log.Vetoes {
			got = append(got, v.Code)
		}
		require.Equal(t, want, got, "priority %d", priority)
	}
}

func TestLogKeepsOneRefusalOfEachKind(t *testing.T) {
	_, a, b := twoPlugins()
	early, late := time.Unix(1, 0), time.Unix(2, 0)
	first := Veto{Plugin: a, Refusal: &Refusal{Code: "x", Until: late, ForClass: true}}
	for name, tc := range map[string]struct {
		second   Veto
		ends     []time.Time
		personal bool
	}{
		"one that ends sooner replaces it": {Veto{Plugin: a, Refusal: &Refusal{Code: "x", Until: early, ForClass: true}}, []time.Time{early}, false},
		"one without an end does not":      {Veto{Plugin: a, Refusal: &Refusal{Code: "x"}}, []time.Time{late}, true},
		"another plugin's is kept":         {Veto{Plugin: b, Refusal: first.Refusal}, []time.Time{late, late}, false},
		"another key is kept":              {Veto{Plugin: a, Refusal: &Refusal{Code: "x", Key: 1}}, []time.Time{late, {}}, true},
	} {
		var log Log
		log.Add(first)
		log.Add(tc.second)
		var ends []time.Time
		for _, v := range log.Vetoes {
			ends = append(ends, v.Until)
		}
		require.Equal(t, tc.ends, ends, name)
		require.Equal(t, tc.personal, log.Personal, name)
	}
}

func TestGuardBlamesThePluginThatFailed(t *testing.T) {
	s, a, b := twoPlugins()
	broken := errors.New("broken")
	s.PreEnqueues = append(s.PreEnqueues, gate(a, nil, 0), gate(b, &Refusal{Err: broken}, 0))
	require.Equal(t, &Failure{b, broken}, s.Guard(func() { s.For(nil, &Log{}).PreEnqueue(nil) }))
	require.EqualError(t, s.Call(a, func() { panic("oops") }).Err, "panic: oops")
	require.Equal(t, a, s.Call(a, func() { CheckScore(math.NaN()) }).Plugin)
	require.Nil(t, s.Running())
	require.Panics(t, func() { s.Guard(func() { panic("the core's own") }) })
}

func TestInItsOwnWhatIfAPluginHasASayOnlyOnVictims(t *testing.T) {
	s, a, _ := twoPlugins()
	no := &Refusal{Code: "no"}
	s.PreEnqueues = append(s.PreEnqueues, gate(a, no, 0))
	s.VictimFilters = append(s.VictimFilters, Fn[func(Threat) *Refusal]{Plugin: a, Call: func(Threat) *Refusal { return no }})
	hooks := s.For(nil, &Log{})
	var gated, protected *Refusal
	require.Nil(t, s.Call(a, func() {
		s.WhatIf(func() { gated, protected = hooks.PreEnqueue(nil), hooks.FilterVictim(Threat{Action: "preempt"}) })
	}))
	require.Nil(t, gated)
	require.Equal(t, no, protected)
	require.Equal(t, no, hooks.PreEnqueue(nil))
}

func TestNoPluginMasksAnothersLaneRank(t *testing.T) {
	for ranks, want := range map[[2]int][]int{{0, 0}: nil, {-1, 0}: nil, {-1, 3}: {0, 3}, {1, 3}: {1, 3}} {
		s, _, _ := twoPlugins()
		for i, p := range s.Plugins {
			s.LaneOrders = append(s.LaneOrders, Fn[func(*Request) int]{Plugin: p, Call: func(*Request) int { return ranks[i] }})
		}
		require.Equal(t, want, s.For(nil, &Log{}).LaneRank(nil), ranks)
	}
}

func TestOneRefusalTakesAwayEveryPool(t *testing.T) {
	s, a, b := twoPlugins()
	type offer = Fn[func(*Request, string) ([]Pool, *Refusal)]
	s.Pools = []offer{
		{Plugin: a, Call: func(*Request, string) ([]Pool, *Refusal) { return []Pool{{Name: "offered"}}, nil }},
		{Plugin: b, Call: func(*Request, string) ([]Pool, *Refusal) { return nil, &Refusal{} }},
	}
	pools, ok := s.For(nil, &Log{}).VictimPools(nil, "reclaim")
	require.False(t, ok)
	require.Empty(t, pools)
}
