package reservation_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/berth/berth"
	"github.com/berth/berth/cache"
	"github.com/berth/berth/plugins/expectedruntime"
	"github.com/berth/berth/plugins/reservation"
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

func TestHeldJobsSleepUntilTheHoldEases(t *testing.T) {
	const held, others = 50, 20
	for name, c := range map[string]struct {
		runtime string
		// crumbs are GPUs on small nodes, which the cluster can spare but no job can use.
		crumbs int
	}{"no start": {}, "too little to spare": {runtime: "1h"}, "the only seat": {runtime: "1h", crumbs: 4}} {
		t.Run(name, func(t *testing.T) {
			s, err := scheduler.New(scheduler.WithPlugins(reservation.New()))
			require.NoError(t, err)
			now := time.Unix(0, 0)
			setNode := func(name string, room berth.Resources) {
				require.NoError(t, s.SetNode(berth.Node{Name: name, Allocatable: room}))
			}
			submit := func(name, runtime string, request berth.Resources) {
				j := berth.Job{Name: name, Groups: []berth.Group{{Count: 1, Request: request}}}
				if runtime != "" {
					j.Annotations = map[string]string{expectedruntime.RuntimeKey: runtime}
				}
				require.NoError(t, s.SetJob(j))
			}
			setNode("gpus", berth.Resources{"gpu": 8})
			setNode("disks", berth.Resources{"disk": others})
			for i := range c.crumbs {
				setNode(fmt.Sprint("crumb", i), berth.Resources{"gpu": 1})
			}
			submit("running", c.runtime, berth.Resources{"gpu": 6})
			submit("large", "", berth.Resources{"gpu": 8})
			for i := range held {
				submit(fmt.Sprint("held", i), "", berth.Resources{"gpu": 2})
			}
			require.Len(t, s.Schedule(now).Binds, 1)
			require.Equal(t, reservation.Name, s.Explain("held0").Code())

			before := attempts(s)
			for i := range others {
				now = now.Add(time.Second)
				submit(fmt.Sprint("other", i), "", berth.Resources{"disk": 1})
				require.Len(t, s.Schedule(now).Binds, 1)
			}
			require.EqualValues(t, others, attempts(s)-before)

			s.RemoveJob("large")
			binds := s.Schedule(now).Binds
			require.Len(t, binds, 1)
			require.Equal(t, "held0", binds[0].Job)
		})
	}
}

// spy counts the what-ifs about the job "large", and keeps the job "gated" out until a time.
type spy struct {
	asked int
	opens time.Time
}

func (*spy) Name() string { return "spy" }

func (p *spy) Register(r *scheduler.Registry) error {
	r.AddPreEnqueueFn(func(s *scheduler.Session, j cache.Job) scheduler.Verdict {
		if j.Name() == "large" {
			p.asked++
		}
		if j.Name() == "gated" && s.Now().Before(p.opens) {
			return scheduler.Refuse("gate").Until(p.opens)
		}
		return scheduler.Allow
	})
	return nil
}

func single(name string, priority int, request berth.Resources) berth.Job {
	return berth.Job{
		Name: name, Priority: priority, NonPreemptible: true, Groups: []berth.Group{{Count: 1, Request: request}},
		Annotations: map[string]string{expectedruntime.RuntimeKey: "1h"},
	}
}

// holding returns a scheduler whose GPUs are reserved for "large" against "held", and whose disk is taken.
func holding(t *testing.T, p *spy, now time.Time) *scheduler.Scheduler {
	s, err := scheduler.New(scheduler.WithPlugins(p, reservation.New()))
	require.NoError(t, err)
	held := single("held", 0, berth.Resources{"gpu": 1})
	held.Annotations = nil
	require.NoError(t, errors.Join(
		s.SetNode(berth.Node{Name: "gpus", Allocatable: berth.Resources{"gpu": 2, "disk": 1}}),
		s.SetJob(single("on-gpu", 0, berth.Resources{"gpu": 1})), s.SetJob(single("on-disk", 0, berth.Resources{"disk": 1})),
		s.SetJob(single("large", 0, berth.Resources{"gpu": 2})), s.SetJob(held),
	))
	require.Len(t, s.Schedule(now).Binds, 2)
	return s
}

func TestJobsThatGoFirstDoNotEachPayForAHold(t *testing.T) {
	p, now := &spy{}, time.Unix(0, 0)
	s := holding(t, p, now)
	for i := range 500 {
		require.NoError(t, s.SetJob(single(fmt.Sprint("first", i), 1, nil)))
	}
	p.asked = 0
	require.Len(t, s.Schedule(now).Binds, 500)
	require.Less(t, p.asked, 50)
}

func TestExplainingLosesNoDeadlineOfAWhatIf(t *testing.T) {
	now := time.Unix(0, 0)
	p := &spy{opens: now.Add(time.Minute)}
	s := holding(t, p, now)
	require.NoError(t, s.SetJob(single("gated", 1, berth.Resources{"disk": 1})))
	s.Explain("held")
	require.Empty(t, s.Schedule(now).Binds)
	// The reservation passes to the job that was gated, which needs no GPU.
	require.Len(t, s.Schedule(p.opens).Binds, 1)
}
