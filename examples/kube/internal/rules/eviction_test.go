package rules

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/berth/berth"
	"github.com/berth/berth/scheduler"
)

var start = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

// cluster has one node with two GPUs.
func cluster(t *testing.T) *scheduler.Scheduler {
	s, err := scheduler.New(scheduler.WithPlugins(evictionRules{}))
	require.NoError(t, err)
	require.NoError(t, s.SetNode(berth.Node{Name: "a", Allocatable: berth.Resources{"gpu": 2}}))
	return s
}

// add sets a gang of two pods.
func add(t *testing.T, s *scheduler.Scheduler, name string, priority int, rules Eviction) {
	job := berth.Job{
		Name: name, Priority: priority, MinAvailable: 2, Submitted: start, Annotations: map[string]string{},
		Groups: []berth.Group{{Request: berth.Resources{"gpu": 1}}},
	}
	rules.Annotate(job.Annotations)
	require.NoError(t, s.SetJob(job))
	for _, id := range []string{"0", "1"} {
		require.NoError(t, s.SetTask(berth.Task{Job: name, ID: id}))
	}
}

// firstEviction follows the wake-ups, and returns how long it took until something was evicted, or -1.
func firstEviction(t *testing.T, s *scheduler.Scheduler) time.Duration {
	for now := start; !now.IsZero() && now.Sub(start) < 24*time.Hour; {
		plan := s.Schedule(now)
		if len(plan.Evictions) > 0 {
			return now.Sub(start)
		}
		for _, b := range plan.Binds {
			require.NoError(t, s.Report(b.Report(scheduler.Bound)))
		}
		now = plan.NextWake
	}
	return -1
}

func TestWhenAJobIsPreempted(t *testing.T) {
	for name, c := range map[string]struct {
		victim, taker Eviction
		want          time.Duration
	}{
		"no rules":            {want: 0},
		"spared":              {victim: Eviction{Spared: true}, want: -1},
		"polite":              {taker: Eviction{NeverPreempts: true}, want: -1},
		"a minimum runtime":   {victim: Eviction{PreemptAfter: time.Hour}, want: time.Hour},
		"a delay":             {taker: Eviction{Delay: time.Minute}, want: time.Minute},
		"only reclaim barred": {victim: Eviction{Unreclaimable: true, ReclaimAfter: time.Hour}, want: 0},
	} {
		t.Run(name, func(t *testing.T) {
			s := cluster(t)
			add(t, s, "victim", 0, c.victim)
			require.Negative(t, firstEviction(t, s))
			add(t, s, "taker", 1, c.taker)
			require.Equal(t, c.want, firstEviction(t, s))
		})
	}
}

func TestOnlyAReleasableGangIsEvictedForNobody(t *testing.T) {
	for releasable, want := range map[bool]time.Duration{true: scheduler.DefaultClaimTimeout, false: -1} {
		s := cluster(t)
		add(t, s, "gang", 0, Eviction{Releasable: releasable})
		require.Negative(t, firstEviction(t, s))
		s.RemoveTask("gang", "1")
		require.Equal(t, want, firstEviction(t, s))
	}
}
