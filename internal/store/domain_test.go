package store_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/berth/berth"
	"github.com/berth/berth/internal/store"
)

func setLabelled(t *testing.T, s *store.Store, name string, labels map[string]string) {
	require.NoError(t, s.SetNode(&berth.Node{Name: name, Labels: labels, Allocatable: berth.Resources{"gpu": 100}}))
}

func describeDomains(domains []*store.Domain) (list []string) {
	for _, d := range domains {
		var names []string
		for _, n := range d.Nodes {
			names = append(names, n.Name)
		}
		list = append(list, d.Path()+":"+strings.Join(names, ""))
	}
	return list
}

func TestALayoutNestsNodesByTheirLabels(t *testing.T) {
	s, long := store.New(), strings.Repeat("z", 200)
	setLabelled(t, s, "a", map[string]string{"block": "y", "rack": "1", "note": long})
	setLabelled(t, s, "b", map[string]string{"block": "x", "rack": "1"})
	setLabelled(t, s, "c", map[string]string{"block": "y", "rack": ""})
	setLabelled(t, s, "d", map[string]string{"block": "y"})
	setLabelled(t, s, "e", map[string]string{"block": "x", "rack": "1"})
	all := s.Cluster()
	require.Equal(t, []string{"x/1:be", "y/:c", "y/1:a", "y/:d"}, describeDomains(all.Split("block", "rack").At(2)))

	racks := all.Having("rack").Split("rack")
	require.Equal(t, []string{":c", "1:abe"}, describeDomains(racks.At(1)))
	require.Nil(t, racks.Leaf(s.Node("d")))
	require.Nil(t, racks.Find("2"))
	require.Equal(t, []string{":a"}, describeDomains([]*store.Domain{racks.Find("1").Within(all.Split("block").Find("y"))}))

	require.NoError(t, s.SetNode(&berth.Node{Name: "d", Labels: map[string]string{"block": "y"}, Cordoned: true}))
	require.Same(t, all, s.Cluster(), "a change of room or of a cordon leaves the domains alone")
	s.RemoveNode("b")
	require.Equal(t, []string{"x:e", "y:acd"}, describeDomains(s.Cluster().Split("block").At(1)))
}

func TestATallyFollowsTrials(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	s := store.New()
	for i := range 30 {
		setLabelled(t, s, fmt.Sprint(i), map[string]string{"zone": fmt.Sprint(i % 3)})
	}
	var tasks []*store.Task
	for i, count := range []int{2, 20, 20} {
		spec := berth.Job{Name: fmt.Sprint("j", i), Labels: map[string]string{"app": fmt.Sprint(i % 2)}, Groups: []berth.Group{{Count: count}}}
		require.NoError(t, s.SetJob(nil, &spec, []*store.Parsed{{}}))
		tasks = append(tasks, s.Job(spec.Name).Groups[0].Tasks...)
	}
	zones := s.Cluster().Split("zone")
	selections := []store.Selection{
		{Phases: store.Staying, Job: s.Job("j0")},
		{Phases: store.Present(store.Now), Labels: []berth.Requirement{{Key: "app", Operator: berth.In, Values: []string{"0"}}}},
	}
	for range 300 {
		for range random.IntN(40) {
			phase := []store.Phase{store.Claimed, store.Running, store.Leaving}[random.IntN(3)]
			s.Try(tasks[random.IntN(len(tasks))], phase, s.Slots[random.IntN(30)])
		}
		s.Rollback(store.Mark(random.IntN(int(s.Mark()) + 1)))
		tally := s.Tally(zones, selections[random.IntN(2)])
		var want []int
		for _, zone := range zones.At(1) {
			picked := slices.DeleteFunc(slices.Clone(tasks), func(task *store.Task) bool { return !tally.Picks(task) || !zone.Has(task.Node) })
			require.Equal(t, len(picked), tally.In(zone))
			require.Len(t, tally.AppendTasks(nil, zone), len(picked))
			want = append(want, len(picked))
		}
		require.Equal(t, slices.Min(want), tally.Least())
	}
}
