package scheduler_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/berth/berth/cache"
	"github.com/berth/berth/scheduler"
)

func TestARecheckRunsOnceForManyChangesAndWakes(t *testing.T) {
	for name, wake := range map[string]func(*scheduler.Session){
		"by asking":  func(s *scheduler.Session) { s.Wake("small") },
		"by failing": func(*scheduler.Session) { panic("boom") },
	} {
		t.Run(name, func(t *testing.T) {
			rechecks := 0
			h := newHost(t, with(func(r *scheduler.Registry) {
				gpu := r.Resource("gpu")
				r.AddPreEnqueueFn(func(s *scheduler.Session, _ cache.Job) scheduler.Verdict {
					if s.Cluster().Total(gpu) < 4 {
						return scheduler.Refuse("small").WakeOn()
					}
					return scheduler.Allow
				})
				r.AddRecheckFn(func(s *scheduler.Session) {
					if rechecks++; s.Cluster().Total(gpu) >= 4 {
						wake(s)
					}
				})
			}))
			h.node("a", 1)
			h.submit(job("j", 0, 1, 1))
			h.cycle()
			h.cycle()
			require.Zero(t, rechecks)

			h.node("b", 1)
			h.node("c", 1)
			require.Empty(t, h.cycle().Binds)
			require.Equal(t, 1, rechecks)
			require.EqualValues(t, 1, h.metric("attempts_total"))

			h.node("d", 1)
			require.Equal(t, []string{"j-0@a"}, placed(h.cycle()))
			require.Equal(t, 2, rechecks)
		})
	}
}
