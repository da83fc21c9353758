package scheduler_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/berth/berth"
	"github.com/berth/berth/scheduler"
)

func TestExplanationsReadAsSentences(t *testing.T) {
	s, err := scheduler.New()
	require.NoError(t, err)
	one := []berth.Group{{Count: 1, Request: berth.Resources{"gpu": 1}}}
	require.NoError(t, s.SetNode(berth.Node{Name: "n", Allocatable: berth.Resources{"gpu": 1}}))
	require.NoError(t, s.SetJob(berth.Job{Name: "paused", Groups: one, Suspended: true}))
	require.NoError(t, s.SetJob(berth.Job{Name: "racked", Groups: one, Topology: &berth.Topology{Levels: []string{"rack"}, Required: "rack"}}))
	s.Schedule(time.Unix(0, 0))
	assert.Equal(t, `job "paused" is suspended`, s.Explain("paused").String())
	assert.Contains(t, s.Explain("racked").String(), "it needs 1 task in one rack")
	assert.Empty(t, scheduler.Explanation{}.String())
}
