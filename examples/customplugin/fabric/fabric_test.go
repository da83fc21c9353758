package fabric_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/berth/berth"
	"github.com/berth/berth/examples/customplugin/fabric"
	"github.com/berth/berth/scheduler"
)

// cluster has the fabrics x (a, b) and y (b, c, d), and a node on neither.
func cluster(t *testing.T) *scheduler.Scheduler {
	plugin, err := fabric.New(fabric.Arguments{})
	require.NoError(t, err)
	s, err := scheduler.New(scheduler.WithPlugins(plugin))
	require.NoError(t, err)
	for name, fabrics := range map[string]string{"a": "x", "b": "x,y", "c": "y", "d": "y", "e": ""} {
		labels := map[string]string{fabric.Key: fabrics, "host": name}
		require.NoError(t, s.SetNode(berth.Node{Name: name, Allocatable: berth.Resources{"gpu": 1}, Labels: labels}))
	}
	return s
}

func gang(tasks int) berth.Job {
	return berth.Job{
		Name: "gang", Priority: 1, Annotations: map[string]string{fabric.Key: "true"},
		Groups: []berth.Group{{Count: tasks, Request: berth.Resources{"gpu": 1}}},
	}
}

func TestAGangTakesTheFirstFabricThatHoldsIt(t *testing.T) {
	for tasks, want := range map[int][]string{2: {"a", "b"}, 3: {"b", "c", "d"}, 4: nil} {
		s := cluster(t)
		require.NoError(t, s.SetJob(gang(tasks)))
		var nodes []string
		for _, b := range s.Schedule(time.Unix(1, 0)).Binds {
			nodes = append(nodes, b.Node)
		}
		require.Equal(t, want, nodes)
		if want == nil {
			require.Contains(t, s.Explain("gang").String(), "none of the sets of nodes")
		}
	}
}

func TestEvictionFreesOneFabric(t *testing.T) {
	s := cluster(t)
	for _, node := range []string{"a", "c", "e"} {
		group := berth.Group{Count: 1, Request: berth.Resources{"gpu": 1}, NodeSelector: map[string][]string{"host": {node}}}
		require.NoError(t, s.SetJob(berth.Job{Name: "on-" + node, Groups: []berth.Group{group}}))
	}
	require.Len(t, s.Schedule(time.Unix(1, 0)).Binds, 3)
	require.NoError(t, s.SetJob(gang(3)))
	evictions := s.Schedule(time.Unix(2, 0)).Evictions
	require.Len(t, evictions, 1)
	require.Equal(t, "on-c", evictions[0].Job)
}
