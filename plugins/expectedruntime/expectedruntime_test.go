package expectedruntime_test

import (
	"cmp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/berth/berth"
	"github.com/berth/berth/plugins/expectedruntime"
	"github.com/berth/berth/scheduler"
)

// counts returns the skip counters by reason, and the nominations under "nominated".
func counts(t *testing.T, s *scheduler.Scheduler) map[string]int64 {
	t.Helper()
	counts := map[string]int64{}
	for _, m := range s.Metrics() {
		if strings.HasPrefix(m.Name, "requeue_nomination") && m.Value > 0 {
			assert.Equal(t, expectedruntime.Name, m.Labels["plugin"])
			counts[cmp.Or(m.Labels["reason"], "nominated")] = m.Value
		}
	}
	return counts
}

func TestOpinions(t *testing.T) {
	const runtime, delay, notBefore = expectedruntime.RuntimeKey, expectedruntime.DelayKey, expectedruntime.NotBeforeKey
	type keys = map[string]string
	for name, c := range map[string]struct {
		annotations     keys
		fixed, tooLarge bool
		after           time.Duration
		counted, warned string
	}{
		"not opted in":       {annotations: keys{delay: "bad"}, after: time.Hour},
		"not yet due":        {annotations: keys{runtime: "1h"}, after: time.Hour - 1},
		"due":                {annotations: keys{runtime: "1d", delay: "1w"}, after: 24 * time.Hour, counted: "nominated"},
		"waiting":            {annotations: keys{runtime: "1"}, tooLarge: true, after: time.Hour, counted: "not_running"},
		"not preemptible":    {annotations: keys{runtime: "1"}, fixed: true, after: time.Hour, counted: "not_preemptible"},
		"bad runtime":        {annotations: keys{runtime: "soon"}, after: time.Hour, counted: "invalid_duration", warned: runtime},
		"zero runtime":       {annotations: keys{runtime: "0"}, after: time.Hour, counted: "invalid_duration", warned: runtime},
		"bad delay":          {annotations: keys{runtime: "1", delay: "-1"}, after: time.Hour, counted: "invalid_duration", warned: delay},
		"clock stepped back": {annotations: keys{runtime: "1"}, after: -time.Second, counted: "clock_skew"},
		"bad not-before":     {annotations: keys{runtime: "1", notBefore: "noon"}, after: time.Hour, counted: "invalid_not_before", warned: notBefore},
		"before not-before":  {annotations: keys{runtime: "1", notBefore: "1970-01-01T03:00:00+02:00"}, after: time.Hour - 1, counted: "cooldown"},
		"exactly not-before": {annotations: keys{runtime: "1", notBefore: "1970-01-01T03:00:00+02:00"}, after: time.Hour, counted: "nominated"},
	} {
		t.Run(name, func(t *testing.T) {
			s, err := scheduler.New(scheduler.WithPlugins(expectedruntime.New()))
			require.NoError(t, err)
			if !c.tooLarge {
				require.NoError(t, s.SetNode(berth.Node{Name: "n"}))
			}
			require.NoError(t, s.SetJob(berth.Job{Name: "j", NonPreemptible: c.fixed, Annotations: c.annotations, Groups: []berth.Group{{Count: 1}}}))
			start := time.Unix(0, 0)
			warnings := slices.Concat(s.Schedule(start).Warnings, s.Schedule(start.Add(c.after)).Warnings)

			got, want := counts(t, s), map[string]int64{}
			if c.counted != "" {
				want[c.counted] = 1
			}
			if !c.tooLarge {
				delete(got, "not_running") // every job waits before it runs
			}
			assert.Equal(t, want, got)
			s.View(func(session *scheduler.Session) {
				assert.Len(t, session.CollectRequeueCandidates(), int(want["nominated"]))
			})
			if c.warned == "" {
				assert.Empty(t, warnings)
				return
			}
			require.Len(t, warnings, 1)
			assert.Equal(t, []string{"j", c.warned, c.annotations[c.warned]}, []string{warnings[0].Job, warnings[0].Key, warnings[0].Value})
		})
	}
}
