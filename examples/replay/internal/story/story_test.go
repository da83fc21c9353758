package story_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/berth/berth/examples/replay/internal/backlog"
	"github.com/berth/berth/examples/replay/internal/story"
	"github.com/berth/berth/plugins/config"
	"github.com/berth/berth/scheduler/sim"
	"github.com/berth/berth/scheduler/sim/scenario"
)

func follow(t *testing.T, text string) (*story.Journal, *sim.Result) {
	t.Helper()
	s, err := scenario.Read("s", strings.NewReader(text))
	require.NoError(t, err)
	jobs := make([]int, len(s.Workload.Jobs))
	for i := range jobs {
		jobs[i] = i
	}
	j := story.New(s.Workload, jobs)
	r, err := sim.Run(t.Context(), s.Workload, config.Default().Options, j.Options()...)
	require.NoError(t, err)
	j.End(r, backlog.New(s.Workload, r).Reasons())
	return j, r
}

func told(j *story.Journal, job int) (lines []string) {
	for _, e := range j.Story(job) {
		line := fmt.Sprint(e.At.Seconds(), " ", e.Text)
		if e.Why != nil {
			line += ": " + e.Why.Cause
		}
		lines = append(lines, line)
	}
	return lines
}

func TestBothSidesOfAnEviction(t *testing.T) {
	j, _ := follow(t, `
nodes: [{name: n, copies: 2, resources: {gpu: 1}}]
jobs:
  - {name: low, tasks: 2, resources: {gpu: 1}, grace: 30, annotations: {volcano.sh/cooldown-time: 2m}}
  - {name: high, at: 60, priority: 1, resources: {gpu: 1}, runtime: 600}
  - {name: late, at: 2h}
until: 1h`)
	assert.Equal(t, []string{
		"0 2 tasks started on n-0 and n-1",
		"120 2 tasks evicted from n-0 and n-1 by preempt for high, with 4m of work lost between them",
		"120 Waited 10m 30s: Too little free GPU",
		"750 2 tasks started on n-0 and n-1",
		"3600 Still running when the run ends",
	}, told(j, 0))
	assert.Equal(t, []string{
		"60 Waited 1m 30s: Jobs in its way are in their cooldown",
		"120 Took the room of 2 tasks of low on n-0 and n-1, by preempt",
		"120 Room is held for it on n-0",
		"120 Another reason came up, and held for 30s of that wait: Others are leaving its room",
		"150 Started on n-0",
		"750 Done, 11m 30s after its submission",
	}, told(j, 1))
	assert.Equal(t, []string{"running", "finished", "not submitted"}, []string{j.State(0), j.State(1), j.State(2)})
	assert.Equal(t, "Jobs in its way are in their cooldown", j.Cause(1))
}

func TestRemovals(t *testing.T) {
	j, _ := follow(t, `
nodes: [{name: n, resources: {gpu: 1}}]
jobs: [{name: a, tasks: 3, minAvailable: 1, resources: {gpu: 1}, runtime: 10}, {name: b, resources: {gpu: 1}, nodeSelector: {no: such}}]
events: [{at: 90, removeJob: a}, {at: 0, removeJob: a}, {at: 15, removeJob: a}, {at: 50, removeJob: b}]`)
	assert.Equal(t, []string{"0 1 task started on n", "10 1 task finished on n", "10 1 task started on n", "15 Removed by an event", "15 1 task left n"}, told(j, 0))
	assert.Regexp(t, `^\[0 Waited 50s: .* 50 Removed by an event\]$`, fmt.Sprint(told(j, 1)))
}

func TestAFailedJobStopsWaitingAndASuspendedOneSaysSo(t *testing.T) {
	j, r := follow(t, `
until: 1h
nodes: [{name: n, resources: {gpu: 2}}]
jobs: [{name: buggy, crashAfter: 10, maxRetries: 2, resources: {gpu: 1}}, {name: paused, resources: {gpu: 1}}]
events: [{at: 60, suspendJob: paused}, {at: 120, resumeJob: paused}, {at: 180, suspendJob: paused}]`)
	assert.Equal(t, []string{
		"0 Started on n", "10 Crashed on n, with 10s of work lost",
		"10 Started on n", "20 Crashed on n, with 10s of work lost", "20 Waited 1s: Backing off after a failure",
		"21 Started on n", "31 Crashed on n, with 10s of work lost", "31 Failed for good, with no retries left",
	}, told(j, 0))
	assert.Equal(t, time.Second, r.Jobs[0].Queued)
	assert.Regexp(t, "60 Suspended by an event 60 Evicted from n by suspend.*120 Resumed by an event 120 Started on n", fmt.Sprint(told(j, 1)))
	assert.Equal(t, "It is suspended", j.Cause(1))
}

// With this many jobs, each is asked why it waits only now and then.
func TestSpellsAddUpToTheTimeQueued(t *testing.T) {
	j, r := follow(t, `
nodes: [{name: n, copies: 4, resources: {gpu: 4}}]
jobs:
  - {name: low, copies: 400, resources: {gpu: 1}, runtime: 100, grace: 7}
  - {name: gang, copies: 5, at: 250, priority: 1, tasks: 3, resources: {gpu: 4}, runtime: 130}
events: [{at: 900, removeNode: n-0}, {at: 1000, restart: true}]
until: 2000`)
	var queued, explained float64
	for job, outcome := range r.Jobs {
		queued += outcome.Queued.Seconds()
		for _, e := range j.Story(job) {
			if e.Kind == story.Waited {
				outcome.Queued -= e.Until - e.At
			}
		}
		assert.Zero(t, outcome.Queued, job)
	}
	for _, seconds := range j.WaitedFor {
		explained += seconds
	}
	assert.Positive(t, r.Evictions)
	assert.InEpsilon(t, queued, explained, 1e-9)
}
