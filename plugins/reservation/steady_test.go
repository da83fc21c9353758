package reservation_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/berth/berth"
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
