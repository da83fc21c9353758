package store

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/berth/berth"
)

type amounts = berth.Resources

var epoch = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

// A fixture is a store that must verify when its test ends.
type fixture struct {
	*Store
	t *testing.T
}

func newFixture(t *testing.T, nodes ...berth.Node) fixture {
	f := fixture{New(), t}
	f.Now, f.ClaimTimeout = epoch, 10*time.Minute
	f.nodes(nodes...)
	t.Cleanup(func() {
		f.Rollback(0)
		require.NoError(t, f.Verify())
	})
	return f
}

func (f fixture) nodes(nodes ...berth.Node) {
	for _, n := range nodes {
		require.NoError(f.t, n.Validate())
		require.NoError(f.t, f.SetNode(&n))
	}
}

func (f fixture) set(spec berth.Job) *Job {
	f.t.Helper()
	require.NoError(f.t, spec.Validate())
	parsed := make([]*Parsed, len(spec.Groups))
	for i := range parsed {
		parsed[i] = unparsed
	}
	require.NoError(f.t, f.SetJob(f.Job(spec.Name), &spec, parsed))
	f.Settle(f.Job(spec.Name))
	return f.Job(spec.Name)
}

// task returns the one task of a new job.
func (f fixture) task(name string, g berth.Group) *Task {
	g.Count = 1
	return f.set(berth.Job{Name: name, Groups: []berth.Group{g}}).Groups[0].Tasks[0]
}

// on returns a spot on the node "n".
func (f fixture) on(numbers ...int) Spot {
	at := Spot{Node: f.Node("n")}
	for _, number := range numbers {
		at.Devices = append(at.Devices, f.devices(f.Resource("gpu"), number+1)[number])
	}
	return at
}

func (f fixture) room(view View) Room { return new(RoomReader).Read(f.Node("n"), view) }

func plainNode(name string, gpus int64) berth.Node {
	return berth.Node{Name: name, Allocatable: amounts{"gpu": gpus}}
}

func deviceNode(gpus int64, unhealthy ...int) berth.Node {
	n := plainNode("n", gpus)
	n.Devices, n.Unhealthy = []string{"gpu"}, map[string][]int{"gpu": unhealthy}
	return n
}

func whole(gpus int64) berth.Group { return berth.Group{Request: amounts{"gpu": gpus}} }

func share(thousandths int64) berth.Group { return berth.Group{Share: amounts{"gpu": thousandths}} }

func times(count int, g berth.Group) berth.Group {
	g.Count = count
	return g
}
