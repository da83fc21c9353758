package cooldown_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/berth/berth"
	"github.com/berth/berth/plugins/cooldown"
	"github.com/berth/berth/scheduler"
)

func attempts(s *scheduler.Scheduler) int64 {
	for _, m := range s.Metrics() {
		if m.Name == "attempts_total" {
			return m.Value
		}
	}
	return 0
}

// heldBack returns a scheduler in which the job "high" waits for the room of "low".
func heldBack(t *testing.T, start time.Time, low berth.Job) *scheduler.Scheduler {
	t.Helper()
	s, err := scheduler.New(scheduler.WithPlugins(cooldown.New()))
	require.NoError(t, err)
	require.NoError(t, s.SetNode(berth.Node{Name: "n", Allocatable: berth.Resources{"gpu": 1, "disk": 9}}))
	require.NoError(t, s.SetJob(low))
	require.Len(t, s.Schedule(start).Binds, 1)
	require.NoError(t, s.SetJob(job("high", 1, "gpu", "0")))
	require.Empty(t, s.Schedule(start).Evictions)
	return s
}

func job(name string, priority int, resource, length string) berth.Job {
	return berth.Job{
		Name: name, Priority: priority, Labels: map[string]string{cooldown.Key: length},
		Groups: []berth.Group{{Count: 1, Request: berth.Resources{resource: 1}}},
	}
}

func TestAGroupBeatsItsJobAndEqualityEndsIt(t *testing.T) {
	start, low := time.Unix(0, 0).UTC(), job("low", 0, "gpu", "1h")
	low.Groups[0].Annotations = map[string]string{cooldown.Key: "1m"}
	s, end := heldBack(t, start, low), start.Add(time.Minute)
	assert.Equal(t, end, s.Explain("high").Until)
	assert.Empty(t, s.Schedule(end.Add(-1)).Evictions)
	assert.Len(t, s.Schedule(end).Evictions, 1)
}

func TestShorteningACooldownWakesTheJob(t *testing.T) {
	start := time.Unix(0, 0)
	s := heldBack(t, start, job("low", 0, "gpu", "1h"))
	require.NoError(t, s.SetJob(job("low", 0, "gpu", "1")))
	assert.Len(t, s.Schedule(start.Add(time.Second)).Evictions, 1)
}

func TestUnrelatedEventsDoNotWakeTheJob(t *testing.T) {
	start := time.Unix(0, 0)
	s := heldBack(t, start, job("low", 0, "gpu", "1h"))
	before := attempts(s)
	require.NoError(t, s.SetJob(job("other", 5, "disk", "0")))
	require.Len(t, s.Schedule(start.Add(time.Second)).Binds, 1)
	s.Schedule(start.Add(time.Minute))
	assert.Equal(t, before+1, attempts(s), "only the new job is tried")
}
