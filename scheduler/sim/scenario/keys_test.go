package scenario_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/berth/berth"
	"github.com/berth/berth/scheduler/sim"
	"github.com/berth/berth/scheduler/sim/scenario"
)

func TestFailuresAndRequests(t *testing.T) {
	s, err := read(`nodes: [{name: n, copies: 2, failBinds: true}]
jobs: [{name: a-b, copies: 1, grace: 5, overstay: 1m, crashAfter: 0, failBinds: true, groups: [{name: c-d, tasks: 2}]}]
events: [{drainNode: {name: n, deadline: 1h}}, {drainNode: n-0}, {setNode: {name: n-1, failBinds: true}},
  {crashTask: a-b-0-c-d-1}, {evictJob: a-b}, {suspendJob: a-b-0}, {resumeJob: a-b}]`)
	require.NoError(t, err)
	w, drain := s.Workload, berth.Drain{Deadline: sim.Clock(time.Hour)}
	assert.Equal(t, []string{"n-0", "n-1"}, w.FailBinds)
	assert.Equal(t, []sim.Job{{
		Job:     berth.Job{Name: "a-b-0", Groups: []berth.Group{{Name: "c-d", Count: 2}}},
		Runtime: sim.Forever, Grace: 5 * time.Second, Overstay: time.Minute, CrashAfter: new(time.Duration(0)), FailBinds: true,
	}}, w.Jobs)
	assert.Equal(t, []sim.Event{
		{DrainNode: "n-0", Drain: drain}, {DrainNode: "n-1", Drain: drain}, {DrainNode: "n-0"}, {SetNode: &berth.Node{Name: "n-1"}, FailBinds: true},
		{CrashTask: "a-b-0-c-d-1"}, {EvictJob: "a-b-0"}, {SuspendJob: "a-b-0"}, {ResumeJob: "a-b-0"},
	}, w.Events)
}

func TestEveryFormOfASelector(t *testing.T) {
	want := []berth.Requirement{{Key: "app", Operator: berth.In, Values: []string{"db"}}}
	for _, selector := range []string{"{app: db}", "{app: [db]}", "[{key: app, operator: In, values: [db]}]", "{key: app, operator: in, values: db}"} {
		s, err := read("jobs: [{name: j, nodeTerms: [" + selector + "], spread: {key: zone, selector: " + selector + "}}]")
		require.NoError(t, err, selector)
		job := s.Workload.Jobs[0]
		assert.Equal(t, [][]berth.Requirement{want}, job.Groups[0].NodeTerms, selector)
		assert.Equal(t, []berth.Spread{{Key: "zone", MaxSkew: 1, Selector: want}}, job.Spread, selector)
	}
}

func TestAFractionAmongResourcesIsRoundedUpWithOneWarning(t *testing.T) {
	s, err := read(`jobs:
- {name: a, share: {gpu: 0.25}, resources: {cpu: 0.5, memory: 0.1Ki, disk: 0.1Gi, fpga: 2.0}}
- {name: b, resources: {gpu: 0.5}}
- {name: c, resources: {gpu: 1500m}}`)
	require.NoError(t, err)
	assert.Equal(t, berth.Resources{"gpu": 250}, s.Workload.Jobs[0].Groups[0].Share)
	assert.Equal(t, berth.Resources{"gpu": 1}, s.Workload.Jobs[1].Groups[0].Request)
	require.Len(t, s.Workload.Warnings, 1)
	assert.Regexp(t, `^s.yaml: line 3: .*"gpu".*"share"`, s.Workload.Warnings[0])
}

func TestFaultsOfJobsAndEvents(t *testing.T) {
	for text, want := range map[string]string{
		"jobs: [{name: j, share: {gpu: 0}}]":                                 "must be above zero",
		"jobs: [{name: j, share: {gpu: 1.5}}]":                               "more than one device",
		"jobs: [{name: j, share: {gpu: 0.5}, resources: {gpu: 1}}]":          "also requested whole",
		"jobs: [{name: j, share: {gpu: 0.5}, groups: [{}]}]":                 "in each group",
		"jobs: [{name: j, topology: {levels: [rack], required: block}}]":     `the level "block" is unknown`,
		"jobs: [{name: j, nodeTerms: [[{key: a, operator: Above}]]}]":        "is not one of In, NotIn",
		"jobs: [{name: j, nodeSelector: [{key: a, operator: Exists}]}]":      "go under nodeTerms",
		"jobs: [{name: j, tasks: 2}]\nevents: [{crashTask: j-2}]":            `no task "j-2"`,
		"jobs: [{name: j, copies: 2}]\nevents: [{crashTask: j-0}]":           `no task "j-0"`,
		"jobs: [{name: j}]\nevents: [{crashTask: j}]":                        `no task "j"`,
		"events: [{drainNode: {name: n}}]":                                   `no node named "n"`,
		"nodes: [{name: n}]\nevents: [{drainNode: {name: n, dedline: 1}}]":   `"deadline"`,
		"nodes: [{name: n}]\nevents: [{drainNode: {deadline: 1}}]":           "a name is missing",
		"nodes: [{name: n, resources: {gpu: 1}, unhealthy: {gpu: [0]}}]":     "among its devices",
		"jobs: [{name: j}]\nevents: [{suspendJob: j, resumeJob: j, at: 10}]": "exactly one of",
	} {
		_, err := read(text)
		require.ErrorIs(t, err, berth.ErrInvalid, text)
		assert.ErrorContains(t, err, want)
	}
}

func TestKindsOfNode(t *testing.T) {
	const list = "[{name: big, copies: 3, price: 2.5, resources: {gpu: 8}}, {name: small}]"
	for _, text := range []string{list, "about: two\nnodes: " + list} {
		kinds, err := scenario.ReadKinds("k.yaml", strings.NewReader(text))
		require.NoError(t, err)
		assert.Equal(t, []scenario.Kind{
			{Node: berth.Node{Name: "big", Allocatable: berth.Resources{"gpu": 8}}, Copies: 3, Price: 2.5}, {Node: berth.Node{Name: "small"}, Copies: 1},
		}, kinds)
	}
	for text, want := range map[string]string{
		"[]": "there are 0 kinds", "jobs: []": `unknown key "jobs"`, "[{name: a}, {name: a}]": "already used",
		"[{name: a, price: -1}]": "[0].price", "[{name: a, price: NaN}]": "[0].price",
	} {
		_, err := scenario.ReadKinds("k.yaml", strings.NewReader(text))
		require.ErrorIs(t, err, berth.ErrInvalid, text)
		assert.ErrorContains(t, err, want)
	}
}
