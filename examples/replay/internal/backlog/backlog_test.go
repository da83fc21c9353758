package backlog_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/berth/berth/examples/replay/internal/backlog"
	"github.com/berth/berth/plugins/config"
	"github.com/berth/berth/scheduler/sim"
	"github.com/berth/berth/scheduler/sim/scenario"
)

func backlogOf(t *testing.T, text string) *backlog.Backlog {
	t.Helper()
	s, err := scenario.Read("s", strings.NewReader(text))
	require.NoError(t, err)
	r, err := sim.Run(t.Context(), s.Workload, config.Default().Options)
	require.NoError(t, err)
	return backlog.New(s.Workload, r)
}

func TestIdleRoomIsDividedWithoutOverlap(t *testing.T) {
	b := backlogOf(t, `
nodes:
  - {name: short-of-cpu, resources: {gpu: 8, cpu: 4, memory: 64Gi}}
  - {name: short-of-both, resources: {gpu: 5, cpu: 2, memory: 8Gi}}
  - {name: short-of-memory, resources: {gpu: 7, cpu: 64, memory: 8Gi}}
  - {name: small, resources: {gpu: 1, cpu: 64, memory: 64Gi}}
  - {name: tainted, resources: {gpu: 3, cpu: 64, memory: 64Gi}, taints: [{key: k}]}
jobs:
  - {name: first, resources: {gpu: 3, cpu: 4, memory: 16Gi}}
  - {name: second, resources: {gpu: 1, cpu: 64, memory: 8Gi}, nodeSelector: {no: such}}
  - {name: later, copies: 2, at: 1, resources: {gpu: 2, cpu: 4, memory: 16Gi}}`)
	assert.Equal(t, "[21 of 24 GPUs are idle: 10 lack CPU beside them, 7 memory, 3 are on nodes that the waiting jobs may not use, "+
		"and 1 is in pieces too small for any waiting task.]", fmt.Sprint(b.Idle))
	require.Len(t, b.Groups, 2)
	assert.Equal(t, []int{2, 3}, b.Groups[0].Jobs)
	assert.Equal(t, "Too little CPU beside the free GPU", b.Groups[0].Cause)
	assert.Equal(t, "Of the 3 nodes with 2 GPUs free, 2 lack CPU and 1 lacks memory.", b.Groups[0].Sentences[0])
}

func TestRoomThatAQuotaWithholds(t *testing.T) {
	b := backlogOf(t, `
nodes: [{name: n, resources: {gpu: 8}}]
quotas: [{name: a, max: {gpu: 2}}, {name: b, max: {gpu: 2}}]
jobs: [{name: a, copies: 2, quota: a, resources: {gpu: 2}}, {name: b, copies: 2, quota: b, resources: {gpu: 2}}]`)
	assert.Equal(t, "[4 of 8 GPUs are idle: 4 are enough for a task whose job waits for something else.]", fmt.Sprint(b.Idle))
	require.Len(t, b.Groups, 2, "each quota has a reason of its own")
	assert.Equal(t, "Its quota is at its max", b.Groups[1].Cause)
}
