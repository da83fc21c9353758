package builtin_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/berth/berth/examples/replay/internal/builtin"
	"github.com/berth/berth/plugins/config"
	"github.com/berth/berth/scheduler/sim"
)

func decisions(t *testing.T, configuration string) (log []sim.Decision, r *sim.Result) {
	t.Helper()
	c, err := config.Load([]byte(configuration))
	require.NoError(t, err)
	r, err = sim.Run(t.Context(), builtin.Workload(), c.Options, sim.OnDecision(func(d sim.Decision) { log = append(log, d) }))
	require.NoError(t, err)
	return log, r
}

func TestTakingAnyPluginAwayChangesTheDecisions(t *testing.T) {
	all, _ := decisions(t, builtin.Config)
	again, _ := decisions(t, builtin.Config)
	require.Equal(t, all, again)
	for plugin, edit := range map[string][2]string{
		"cooldown":        {"      - name: cooldown\n", ""},
		"expectedruntime": {"      - name: expectedruntime\n", ""},
		"reservation":     {"      - name: reservation\n", ""},
		"resourcefit":     {"arguments:\n", "arguments:\n          resourceStrategyFitWeight: 0\n"},
		"sra":             {"sra:\n            enable: true", "sra:\n            enable: false"},
		"proportional":    {"proportional:\n            enable: true", "proportional:\n            enable: false"},
	} {
		without, _ := decisions(t, strings.Replace(builtin.Config, edit[0], edit[1], 1))
		assert.False(t, assert.ObjectsAreEqual(all, without), "%s makes no difference", plugin)
	}
}

func TestEveryWayOfGivingWayIsShown(t *testing.T) {
	log, r := decisions(t, builtin.Config)
	for _, action := range []string{"requeue", "reclaim", "preempt"} {
		assert.Positive(t, r.Losses[action].Tasks, action)
	}
	assert.Empty(t, r.Waiting)
	assert.Empty(t, r.Warnings)

	jobs := map[string]sim.Job{}
	for _, j := range builtin.Workload().Jobs {
		jobs[j.Name] = j
	}
	nominated, landed, tookBack := map[string]string{}, false, false
	var researchGPUs, peak int64
	for _, d := range log {
		var gpus int64
		if job := jobs[d.Job]; job.Quota == "research" {
			gpus = job.Groups[0].Request["nvidia.com/gpu"]
		}
		switch d.Op {
		case sim.Nominate:
			nominated[d.Task] = d.Node
		case sim.Bind:
			researchGPUs += gpus
			peak, landed = max(peak, researchGPUs), landed || nominated[d.Task] == d.Node
		case sim.Evict:
			tookBack = tookBack || d.Action == "reclaim" && gpus > 0 && jobs[d.For].Quota == "product"
		case sim.Exit, sim.Finish:
			researchGPUs -= gpus
		}
	}
	assert.True(t, landed, "a task is bound to the node that it was nominated to")
	assert.Greater(t, peak, int64(16), "research borrows beyond its guarantee")
	assert.True(t, tookBack, "product takes its GPUs back")
}
