package command_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/berth/berth/examples/replay/internal/command"
	"github.com/berth/berth/examples/replay/internal/summary"
)

const preemption = `
nodes: [{name: n1, resources: {gpu: 2}}]
jobs:
  - {name: low, resources: {gpu: 2}, grace: 30}
  - {name: high, at: 60, priority: 1, resources: {gpu: 1}, runtime: 600}
  - {name: huge, resources: {gpu: 3}}
`

func replay(t *testing.T, args ...string) (status int, stdout, stderr string) {
	t.Helper()
	var out, errs strings.Builder
	return command.Run(t.Context(), args, &out, &errs), out.String(), errs.String()
}

func figures(t *testing.T, args ...string) (s summary.Summary) {
	t.Helper()
	status, stdout, stderr := replay(t, append(args, "-json")...)
	require.Zero(t, status, stderr)
	require.NoError(t, json.Unmarshal([]byte(stdout), &s))
	return s
}

func file(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func content(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func TestEveryScenarioHoldsInBothModes(t *testing.T) {
	paths, err := filepath.Glob("../../../../testdata/scenarios/*")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			require.Regexp(t, "expect|must settle", content(t, path))
			fast, plain := file(t, "fast", ""), file(t, "plain", "")
			a := figures(t, "-scenario", path, "-decisions", fast)
			b := figures(t, "-scenario", path, "-decisions", plain, "-no-shortcuts")
			assert.Equal(t, content(t, plain), content(t, fast))
			assert.Equal(t, b.Waiting, a.Waiting)
		})
	}
}

func TestTheBuiltInWorkloadIsTheSameInBothModesAndWhenWatched(t *testing.T) {
	fast, plain := file(t, "fast", ""), file(t, "plain", "")
	status, stdout, stderr := replay(t, "-decisions", fast, "-html", file(t, "page", ""), "-explain", "pretrain-0")
	require.Zero(t, status, stderr)
	assert.Contains(t, stdout, "Mean wait")
	figures(t, "-decisions", plain, "-no-shortcuts")
	assert.Equal(t, content(t, plain), content(t, fast))
}

func TestTheDecisionLogAndTheSummary(t *testing.T) {
	log := file(t, "log", "")
	status, stdout, _ := replay(t, "-scenario", file(t, "s.yaml", preemption), "-decisions", log, "-json")
	require.Zero(t, status)
	assert.Equal(t, `{"t":0,"op":"bind","job":"low","task":"low-0","node":"n1"}
{"t":60,"op":"evict","job":"low","task":"low-0","node":"n1","action":"preempt","for":"high"}
{"t":60,"op":"nominate","job":"high","task":"high-0","node":"n1"}
{"t":90,"op":"exit","job":"low","task":"low-0","node":"n1"}
{"t":90,"op":"bind","job":"high","task":"high-0","node":"n1"}
{"t":690,"op":"finish","job":"high","task":"high-0","node":"n1"}
{"t":690,"op":"bind","job":"low","task":"low-0","node":"n1"}
`, content(t, log))
	var keys map[string]json.RawMessage
	require.NoError(t, json.Unmarshal([]byte(stdout), &keys))
	for key, want := range map[string]string{
		"nodes": "1", "jobs": "3", "started_jobs": "2", "binds": "3", "evictions": "1", "mean_queued_s": "450", "max_queued_s": "690", "mean_turnaround_s": "630", "failed_jobs": "0", "mean_wait_s": "15", "max_wait_s": "30",
		"mean_bounded_slowdown": "1.05", "allocated": `{"gpu":1}`, "warnings": "[]", "evictions_by_action": `{"preempt":{"tasks":1,"lost_s":60}}`,
	} {
		assert.Equal(t, want, string(keys[key]), key)
	}
	assert.Regexp(t, `^\[\{"job":"huge","code":"[^"]+","reason":"[^}]+"\}\]$`, string(keys["waiting"]))
	assert.NotEqual(t, "0", string(keys["scheduler_seconds"]))
	assert.Regexp(t, `^\d.*[1-9]`, string(keys["max_cycle_seconds"]))
}

func TestExplainTellsAStory(t *testing.T) {
	_, stdout, _ := replay(t, "-scenario", file(t, "s.yaml", preemption), "-explain", "low")
	assert.Regexp(t, `(?s)Story\n +t=0 +0s +low is submitted.*t=60 +1m +Evicted from n1 by preempt for high.*Waited 10m 30s\n +No node has room`, stdout)
}

func TestABurstLeadsWithWhoWaits(t *testing.T) {
	_, stdout, _ := replay(t, "-scenario", file(t, "s.yaml", preemption), "-burst")
	assert.Regexp(t, `Configuration +default\nJobs waiting at the end +2\n`, stdout)
	assert.NotContains(t, stdout, "Longest wait")
	assert.Contains(t, stdout, "1 of 2 GPUs is idle: 1 is in pieces too small for any waiting task.")
}

func TestOpenbPodsShareGPUsUnlessTheyAreWhole(t *testing.T) {
	log := file(t, "log", "")
	args := []string{
		"-burst", "-decisions", log, "-nodes", file(t, "n.csv", "sn,cpu_milli,memory_mib,gpu\nn,9,9,2"),
		"-pods", file(t, "p.csv", "name,cpu_milli,memory_mib,num_gpu,gpu_milli\na,1,1,1,250\nb,1,1,1,250\nc,1,1,1,1000"),
	}
	assert.InDelta(t, 0.75, figures(t, args...).Allocated["nvidia.com/gpu"], 1e-9)
	assert.Contains(t, content(t, log), `"task":"c-0","node":"n","devices":{"nvidia.com/gpu":[1]}}`)
	assert.Len(t, figures(t, append(args, "-whole-gpus")...).Waiting, 1)
	assert.NotContains(t, content(t, log), "devices")
}

func TestQuestionsAreAskedAtTheEnd(t *testing.T) {
	args := []string{"-forecast", "-scenario", file(t, "s.yaml", `
until: 10m
nodes: [{name: n, resources: {gpu: 2}}]
jobs:
  - {name: job, copies: 3, resources: {gpu: 2}, annotations: {kai.scheduler/expected-runtime: 1h}}
  - {name: huge, resources: {gpu: 9}}`), "-add-nodes", file(t, "k.yaml", "[{name: big, copies: 5, price: 2.5, resources: {gpu: 4}}]")}
	s := figures(t, args...)
	assert.Equal(t, []*float64{new(3600.0), new(7200.0), nil}, []*float64{s.Waiting[0].Starts, s.Waiting[1].Starts, s.Waiting[2].Starts})
	assert.Equal(t, map[string]int{"big": 1}, s.AddNodes)
	_, stdout, _ := replay(t, args...)
	assert.Regexp(t, `(?s)Forecast\n  job-1 starts at 1h, 50m after the end.*No start is known for huge.*`+
		`Nodes to add\n  1 × big.\n  They would start 2 of the 3 waiting jobs: job-1 and job-2.\n  Their price is 2.5.`, stdout)

	args[len(args)-1] = file(t, "k.yaml", "[{name: useless, resources: {gpu: 1}}]")
	_, stdout, _ = replay(t, append(args, "-json")...)
	assert.Contains(t, stdout, `"add_nodes":{}`)
}

func TestASitesJobsRunOnAScenariosCluster(t *testing.T) {
	jobs := file(t, "jobs.txt", `JobID|Submit|Start|End|Timelimit|NNodes|AllocTRES
1|2026-01-02T00:00:00|2026-01-02T00:10:00|2026-01-02T00:11:00|05:00|1|gres/gpu=8
2|2026-01-02T00:00:20|2026-01-02T00:20:20|2026-01-02T00:21:20|05:00|1|gres/gpu=8
`)
	args := []string{"-sacct", jobs, "-scenario", file(t, "s.yaml", "nodes: [{name: n, resources: {nvidia.com/gpu: 8}}]\njobs: [{name: own}]\nexpect: {binds: {own: {0: 1}}}")}
	s := figures(t, args...)
	assert.Equal(t, []float64{2, 20, 40}, []float64{float64(s.Jobs), s.MeanQueued, s.MaxQueued})
	assert.Equal(t, &summary.Actual{MeanWait: 900, MaxWait: 1200}, s.Actual)
	assert.Regexp(t, "its own jobs.* are left out", s.Warnings)
	_, stdout, _ := replay(t, args...)
	assert.Regexp(t, `Mean wait \(at the site: 15m\) +20s\n`, stdout)
}

func TestConfigurationsAreComparedOnOneWorkload(t *testing.T) {
	log := file(t, "log", "")
	args := []string{
		"-scenario", file(t, "s.yaml", preemption+"config: {actions: nonsense}"), "-decisions", log,
		"-config", file(t, "evict.yaml", "actions: allocate, preempt"), "-config", file(t, "wait.yaml", "actions: allocate"),
	}
	status, stdout, stderr := replay(t, args...)
	require.Zero(t, status, stderr)
	assert.Contains(t, stdout, "s.yaml: 1 node, 3 jobs\n")
	assert.Regexp(t, `(?s)Configuration +evict.yaml +wait.yaml\n.*Tasks evicted +1 +0 \(-100.0% better\)`, stdout)
	assert.True(t, strings.HasSuffix(content(t, log), `"node":"n1","config":"wait.yaml"}`+"\n"))

	_, stdout, _ = replay(t, append(args, "-json")...)
	var comparison struct{ Runs []summary.Summary }
	require.NoError(t, json.Unmarshal([]byte(stdout), &comparison))
	require.Len(t, comparison.Runs, 2)
	assert.Equal(t, []int{1, 0}, []int{comparison.Runs[0].Evictions, comparison.Runs[1].Evictions})
}

func TestExitStatuses(t *testing.T) {
	good, vendor := file(t, "s.yaml", preemption), file(t, "c.yaml", "actions: allocate\ntiers: [{plugins: [{name: vendor-magic}]}]")
	nodes := file(t, "n.csv", "sn,cpu_milli,memory_mib,gpu\nn,1,1,1")
	untimed := file(t, "p.csv", "name,cpu_milli,memory_mib,num_gpu\np,1,1,1")
	for _, c := range []struct {
		status int
		says   string
		args   []string
	}{
		{0, "Usage", []string{"-h"}},
		{0, "vendor-magic", []string{"-scenario", good, "-config", vendor, "-skip-unknown"}},
		{0, "", []string{"-nodes", nodes, "-pods", untimed, "-burst"}},
		{1, "evictions of low: expected {}, got {60: 1}", []string{"-scenario", file(t, "s.yaml", preemption+"expect: {}")}},
		{2, "c.yaml: configuration line 2", []string{"-scenario", good, "-config", vendor}},
		{2, "only with -burst", []string{"-nodes", nodes, "-pods", untimed}},
		{2, "go together", []string{"-nodes", nodes}},
		{2, "with -scenario", []string{"-sacct", good}},
		{2, "run sacct -a -X -P", []string{"-scenario", good, "-sacct", nodes}},
		{2, "for an openb trace", []string{"-whole-gpus"}},
		{2, "one workload", []string{"-scenario", good, "-swf", good}},
		{2, "not defined", []string{"-nope"}},
		{2, "unexpected argument", []string{good}},
		{2, "missing.swf", []string{"-swf", "missing.swf"}},
		{2, "named twice", []string{"-scenario", good, "-html", good}},
		{2, `no job named "nobody"`, []string{"-scenario", good, "-explain", "nobody"}},
		{2, `s.yaml: at 5s of simulated time: job "a-1"`, []string{"-scenario", file(t, "s.yaml", overflow)}},
		{2, "ancestor", []string{"-scenario", file(t, "s.yaml", "quotas: [{name: a, parent: b}, {name: b, parent: a}]")}},
	} {
		status, stdout, stderr := replay(t, c.args...)
		assert.Equal(t, c.status, status, c.args)
		assert.Contains(t, stderr, c.says)
		if c.status == 2 {
			assert.Empty(t, stdout, c.args)
		}
	}
}

func TestAFlagsValueIsNeverDropped(t *testing.T) {
	t.Chdir(t.TempDir())
	refused := func(says string, args ...string) {
		status, _, stderr := replay(t, args...)
		assert.Equal(t, 2, status, args)
		assert.Contains(t, stderr, args[0]+": "+says)
	}
	for _, flag := range []string{"-scenario", "-nodes", "-pods", "-swf", "-sacct", "-add-nodes", "-decisions", "-html", "-config", "-explain"} {
		refused("the name is empty", flag, "")
		if flag != "-config" {
			refused(`the flag takes one value, and already has "a"`, flag, "a", flag, "b")
		}
		if flag != "-explain" {
			refused("name a file", flag, "-")
		}
	}
}

// overflow is a scenario whose fault only a run finds.
const overflow = "jobs: [{name: a, at: 5, copies: 2, resources: {memory: 3Ei}}]"

func TestOnlyARunThatEndsChangesFiles(t *testing.T) {
	old, bad, good := file(t, "old", strings.Repeat("x", 2000)), file(t, "bad.yaml", overflow), file(t, "s.yaml", preemption)
	empty := t.TempDir()
	t.Setenv("TMPDIR", empty)
	for _, args := range [][]string{
		{"-scenario", bad, "-html", old, "-decisions", filepath.Join(empty, "new")},
		{"-scenario", bad, "-decisions", old, "-html", filepath.Join(empty, "new")},
		{"-scenario", good, "-decisions", old, "-html", filepath.Join(empty, "no", "such")},
	} {
		status, _, _ := replay(t, args...)
		assert.Equal(t, 2, status, args)
		assert.Len(t, content(t, old), 2000, args)
	}
	figures(t, "-scenario", good, "-decisions", old)
	assert.True(t, strings.HasSuffix(content(t, old), "}\n"))
	left, err := os.ReadDir(empty)
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestAFaultDoesNotHideThoseOfTheConfiguration(t *testing.T) {
	for _, flawed := range []string{"jobs: [{name: j, typo: 1}]", "steps: [{typo: 1}]"} {
		status, _, stderr := replay(t, "-scenario", file(t, "s.yaml", flawed+"\nconfig: {actions: alocate}"))
		assert.Equal(t, 2, status)
		assert.Regexp(t, `s.yaml: line 1: .*typo.*\n.*s.yaml: configuration line 2: .*alocate`, stderr)
	}
}

func TestTimeSlicingWithoutAnEndIsStopped(t *testing.T) {
	endless := strings.Replace(content(t, "../../../../testdata/scenarios/requeue-time-slicing.yaml"), "until: 200", "", 1)
	status, _, stderr := replay(t, "-scenario", file(t, "s.yaml", endless))
	assert.Equal(t, 2, status)
	assert.Regexp(t, "does not settle.*until", stderr)
}

func TestAScriptOfStepsIsReplayed(t *testing.T) {
	path := file(t, "steps.yaml", `steps:
  - setNode: {name: the-node, resources: {gpu: 1}}
  - setJob: {name: a, resources: {gpu: 1}}
  - cycle: {}
`)
	status, stdout, stderr := replay(t, "-scenario", path)
	require.Zero(t, status, stderr)
	assert.Regexp(t, "bind.*a-0.*the-node", stdout)
	status, _, stderr = replay(t, "-scenario", path, "-json")
	assert.Equal(t, 2, status)
	assert.Contains(t, stderr, "script of steps")
}

func TestTheManualsScenarioGivesTheManualsLog(t *testing.T) {
	block := func(page, language string) string {
		_, rest, _ := strings.Cut(content(t, "../../../../docs/"+page), "```"+language+"\n")
		text, _, found := strings.Cut(rest, "```")
		require.True(t, found)
		return text
	}
	log := file(t, "log", "")
	figures(t, "-scenario", file(t, "s.yaml", block("scenarios.md", "yaml")), "-decisions", log)
	for line := range strings.Lines(block("replay.md", "json")) {
		assert.Contains(t, content(t, log), line)
	}
}
