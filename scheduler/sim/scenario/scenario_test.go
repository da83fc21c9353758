package scenario_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/multierr"
	"golang.org/x/text/encoding/unicode"

	"github.com/berth/berth"
	"github.com/berth/berth/scheduler/sim"
	"github.com/berth/berth/scheduler/sim/scenario"
)

func read(text string) (*scenario.Scenario, error) {
	return scenario.Read("s.yaml", strings.NewReader(text))
}

func TestEverySpellingOfAScenarioReadsTheSame(t *testing.T) {
	const clean = `until: 1h
nodes: [{name: n, copies: 2, resources: {cpu: 1.5, memory: 1Ki}, labels: {pool: x}}]
quotas: [{name: a, parent: org, min: {gpu: 2}, weight: 3, lend: false}]
jobs:
  - {name: j, at: 60, quota: a, priority: -2, preemptible: false, tasks: 4, minAvailable: 2, resources: {gpu: 1},
     nodeSelector: {pool: x}, runtime: 1d, grace: 0.5, labels: {k: 300}}
events: [{at: 9, removeNode: n}, {at: 1m, restart: true}]
`
	node := func(name string) berth.Node {
		return berth.Node{Name: name, Allocatable: berth.Resources{"cpu": 1500, "memory": 1024}, Labels: map[string]string{"pool": "x"}}
	}
	want := &sim.Workload{
		Until:  new(time.Hour),
		Nodes:  []berth.Node{node("n-0"), node("n-1")},
		Quotas: []berth.Quota{{Name: "a", Parent: "org", Min: berth.Resources{"gpu": 2}, Weight: new(int64(3)), NoLend: true}},
		Jobs: []sim.Job{{At: time.Minute, Runtime: 24 * time.Hour, Grace: time.Second / 2, Job: berth.Job{
			Name: "j", Quota: "a", Priority: -2, NonPreemptible: true, MinAvailable: 2, Labels: map[string]string{"k": "300"},
			Groups: []berth.Group{{Count: 4, Request: berth.Resources{"gpu": 1}, NodeSelector: map[string][]string{"pool": {"x"}}}},
		}}},
		Events: []sim.Event{{At: 9 * time.Second, RemoveNode: "n-0"}, {At: 9 * time.Second, RemoveNode: "n-1"}, {At: time.Minute, Restart: true}},
	}
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	for name, text := range map[string]string{
		"clean":       clean,
		"BOM, CRLF":   "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"UTF-16":      utf16,
		"markers":     "# A title\n---\n" + clean + "---\n",
		"letter case": strings.NewReplacer("minAvailable", "min_available", "jobs", "JOBS", "false", "No").Replace(clean),
		"merge":       strings.NewReplacer("priority: -2,", "<<: [{priority: -2, at: 5}, {priority: 7}],", "labels: {pool", "labels: &p {pool", "Selector: {pool: x}", "Selector: *p").Replace(clean),
		"JSON": `{
	"until": 3600, "config": null,
	"nodes": [{"name": "n", "copies": 2, "resources": {"cpu": "1500m", "memory": 1024}, "labels": {"pool": "x"}}],
	"quotas": [{"name": "a", "parent": "org", "min": {"gpu": 2}, "weight": 3, "lend": false}],
	"jobs": [{"name": "j", "at": 60, "quota": "a", "priority": -2, "preemptible": false, "tasks": 4.0, "minAvailable": "2",
		"resources": {"gpu": 1}, "nodeSelector": {"pool": ["x"]}, "runtime": "24h", "grace": "500ms", "labels": {"k": "300"}}],
	"events": [{"at": 9, "removeNode": "n-0"}, {"at": 9, "removeNode": "n-1"}, {"at": 60, "restart": true}]}`,
	} {
		s, err := read(text)
		require.NoError(t, err, name)
		assert.Equal(t, want, s.Workload, name)
	}
}

func TestEveryEscapeOfJSON(t *testing.T) {
	s, err := read(`{"about":"\ud83d\ude00 \\ud83d\\ude00 \/ \u00e9"}`)
	require.NoError(t, err)
	assert.Equal(t, "\U0001F600 \\ud83d\\ude00 / \u00e9", s.About)
}

func TestEveryFaultIsListedWithItsPlace(t *testing.T) {
	_, err := read(`node: []
nodes: [{name: n, copies: 2, resources: {cpu: lots}}, {name: n-1}]
quotas: [{name: a, min: {gpu: 3}, max: {gpu: 2}}]
jobs:
  - {at: -5, tasks: 0, preemptible: maybe, labels: [a]}
  - {name: j, runtime: 1, runtime: 2}
events: [{at: 1}, {removeJob: ghost}]
expect: {binds: {typo: {soon: 1}}}
`)
	require.ErrorIs(t, err, berth.ErrInvalid)
	want := []string{
		`line 1: unknown key "node"; the nearest valid one is "nodes"`, "line 2: nodes[0].resources.cpu: ",
		`line 2: nodes[1]: the name "n-1" is already used on line 2`, `line 3: quotas[0]: quota "a": min "gpu": 3 is above max 2`,
		"line 5: jobs[0].name: a name is missing", "line 5: jobs[0].at: ", `line 5: jobs[0].preemptible: want true or false, not "maybe"`,
		"line 5: jobs[0].tasks: 0 is below 1", "line 5: jobs[0].labels: want a mapping", "line 6: jobs[1].runtime: the key is already given",
		"line 7: events[0]: an event has exactly one of", `line 7: events[1]: the scenario has no job named "ghost"`,
		"line 8: expect.binds.typo: the scenario has no job", "line 8: expect.binds.typo.soon: ",
	}
	faults := multierr.Errors(err)
	require.Len(t, faults, len(want), err)
	for i, fault := range faults {
		assert.ErrorContains(t, fault, "s.yaml: "+want[i])
	}
}

func TestANameIsUsedOnce(t *testing.T) {
	for jobs, want := range map[string]string{
		"{name: a}, {name: a}":                                                          "a",
		"{name: a, copies: 2}, {name: a, copies: 1}":                                    "a-0",
		"{name: a, copies: 2}, {name: a-1}":                                             "a-1",
		"{name: a-7}, {name: a-1}, {name: a, copies: 2}":                                "a-1",
		"{name: a-2}, {name: a, copies: 2}, {name: a-01}":                               "",
		"{name: a}, {name: a, copies: 0}, {name: a, copies: 2}, {name: a-1, copies: 2}": "",
	} {
		if _, err := read("jobs: [" + jobs + "]"); want == "" {
			require.NoError(t, err, jobs)
		} else {
			require.ErrorContains(t, err, fmt.Sprintf("%q is already used on line 1", want), jobs)
		}
	}
}

func TestSetNodeOnANameWithCopiesReplacesThemAll(t *testing.T) {
	s, err := read(`nodes: [{name: n, copies: 2}]
events: [{setNode: {name: n}}, {removeNode: n}, {setNode: {name: n-1}}, {removeNode: new}, {setNode: {name: new}},
  {at: 9, setNode: {name: m}}, {setNode: {name: m, copies: 1}}]`)
	require.NoError(t, err)
	var got []string
	for _, e := range s.Workload.Events {
		if e.SetNode != nil {
			got = append(got, e.SetNode.Name)
		} else {
			got = append(got, "-"+e.RemoveNode)
		}
	}
	assert.Equal(t, []string{"n-0", "n-1", "-n-0", "-n-1", "n-1", "-new", "new", "m-0", "m-0"}, got)
}

func TestTaintsHaveTheEffectsOfKubernetes(t *testing.T) {
	s, err := read(`nodes: [{name: n, taints: [{key: a, effect: PreferNoSchedule}, {key: b, effect: noschedule}, {key: c}]}]
events: [{setNode: {name: n, taints: [{key: a, effect: PreferNoSchedule}, {key: d, effect: NoExecute}]}}]`)
	require.NoError(t, err)
	assert.Equal(t, []berth.Taint{{Key: "b", Effect: "NoSchedule"}, {Key: "c"}}, s.Workload.Nodes[0].Taints)
	assert.Equal(t, []berth.Taint{{Key: "d", Effect: "NoExecute"}}, s.Workload.Events[0].SetNode.Taints)
	assert.Regexp(t, `^\[s.yaml: line 1: .*PreferNoSchedule.* s.yaml: line 2: .*evict none]$`, fmt.Sprint(s.Workload.Warnings))

	_, err = read("nodes: [{name: n, taints: [{key: a, effect: NoSchedul}]}]\njobs: [{name: j, tolerations: [{key: a, effect: Never}]}]")
	require.ErrorContains(t, err, `line 1: nodes[0].taints[0].effect: "NoSchedul" is not one of NoSchedule`)
	require.ErrorContains(t, err, "line 2: jobs[0].tolerations[0].effect")
}

func TestLimits(t *testing.T) {
	long := strings.Repeat("n", 254)
	var resources, deep strings.Builder
	for i := range berth.MaxResources {
		fmt.Fprintf(&resources, "r%d: 1, ", i)
	}
	deep.WriteString("- {name: q0}\n")
	for i := range berth.MaxQuotaDepth {
		fmt.Fprintf(&deep, "- {name: q%d, parent: q%d}\n", i+1, i)
	}
	laughs := "a0: &a0 [x, x]\n"
	for i := range 40 {
		laughs += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for _, c := range [][2]string{
		{"", "the file is empty"},
		{"about: a\n---\nabout: b", "a second document"},
		{"[1, 2]", "want a mapping"},
		{"jobs: [{", "line 1"},
		{"about: [" + strings.Repeat("1,", 2_000_000) + "]", "2000002 of the marks"},
		{strings.Repeat("-\n", 2_000_001), "2000001 of the marks"},
		{laughs, "aliases expand to more than the limit"},
		{"jobs: &a [*a]", "inside its own anchor"},
		{"about: " + strings.Repeat("[", 100) + strings.Repeat("]", 100), "nested deeper than the limit"},
		{"jobs: [{name: a, copies: 2000000000}]", "above the limit of 2000000"},
		{"jobs: [{name: a, tasks: 2000000000}]", "above the limit of 1048576"},
		{"jobs: [{name: a, copies: 2000000}, {name: b}]", "more jobs than the limit"},
		{"jobs: [{name: a, copies: 1000, tasks: 1000000}]", "more tasks than the limit"},
		{"jobs: [{name: a, copies: 1000000, labels: {k: " + strings.Repeat("v", 2000) + "}}]", "with its copies written out"},
		{"nodes: [{name: a, copies: 1000000}]\nevents: [{removeNode: a}, {removeNode: a}, {removeNode: a}]", "more events than the limit"},
		{"nodes: [{name: a, resources: {cpu: 1e1000000000}}]", "nodes[0].resources.cpu"},
		{"jobs: [{name: a, quota: " + long + "}]", "jobs[0].quota: a name must have"},
		{"quotas: [{name: a, parent: " + long + "}]", "quotas[0].parent: a name must have"},
		{"nodes: [{name: a, resources: {" + long + ": 1}}]", "this has 254"},
		{"nodes:\n- {name: a, copies: 4, resources: {memory: 1Ei}}", `line 2: nodes[0]: the sum of "memory"`},
		{"nodes:\n- {name: a, resources: {" + resources.String() + "}}\n- {name: b, resources: {cpu: 1}}", "line 3: nodes[1]: the nodes have more resource names"},
		{"quotas:\n" + deep.String(), "line 66: quotas[64]: "},
		{"quotas:\n- {name: a, parent: b}\n- {name: b, parent: a}", "line 3: quotas[1]: "},
		{"events:\n- {at: 2, setQuota: {name: a, parent: b}}\n- {at: 1, setQuota: {name: b, parent: a}}", "line 2: events[0]: "},
		{"until: 200000d", "until"},
	} {
		_, err := read(c[0])
		require.ErrorIs(t, err, berth.ErrInvalid, c[1])
		assert.ErrorContains(t, err, c[1])
	}
}

func TestEachExpectationCanHoldAndFail(t *testing.T) {
	decisions := []sim.Decision{
		{Op: sim.Bind, Job: "a-0", Node: "n1"},
		{Op: sim.Bind, Job: "a-1", Node: "n2"},
		{Op: sim.Evict, Job: "a-1", Node: "n2", Time: time.Minute},
		{Op: sim.Bind, Job: "a-2", Node: "n2", Time: time.Minute},
	}
	result := &sim.Result{Waiting: []sim.Waiting{{Job: "a-1", Reason: "In Cooldown"}}, Warnings: []string{"bad key"}}
	const evictions = "evictions: {a: {1m: 1}}, "
	for expect, want := range map[string]string{
		evictions + "binds: {a: {0: 2}, a-1: {0: 1, 5: 0}, a-2: {60: 1}}, nodes: {a: [n2, n1]}, waiting: {a: cooldown}, warnings: [key]": "",
		"":                                     "evictions of a-1: expected {}, got {60: 1}",
		evictions + "binds: {a: {}}":           "binds of a: expected {}, got {0: 2}",
		evictions + "binds: {a-2: {61: 1}}":    "binds of a-2: expected {61: 1}, got {60: 1}",
		evictions + "nodes: {a: [n1]}":         "nodes of a: expected [n1], got [n1, n2]",
		evictions + "waiting: {a-0: cooldown}": "waiting: a-0 does not wait at the end",
		evictions + "waiting: {a: quota}":      `waiting: the reason of a does not mention "quota": In Cooldown`,
		evictions + "warnings: [value]":        `warnings: none of the 1 mentions "value"`,
	} {
		s, err := read("jobs: [{name: a, copies: 2}, {name: a-2}]\nexpect: {" + expect + "}")
		require.NoError(t, err)
		check := s.NewCheck()
		for _, d := range decisions {
			check.Record(d)
		}
		assert.Equal(t, want, strings.Join(check.Mismatches(result), "\n"), expect)
	}
}
