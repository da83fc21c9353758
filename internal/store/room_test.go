package store

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/berth/berth"
)

func TestRoomOnDevices(t *testing.T) {
	for name, c := range map[string]struct {
		node berth.Node
		// held is the share on each device.
		held   []int64
		asks   berth.Group
		slots  int64
		choice string
	}{
		"leftovers do not add up":      {deviceNode(2), []int64{500, 500}, share(600), 0, "[]"},
		"the fullest that holds it":    {deviceNode(3), []int64{200, 900, 600}, share(400), 3, "[gpu#2]"},
		"whole needs wholly free":      {deviceNode(4), []int64{1, 0, 1}, whole(2), 1, "[gpu#1 gpu#3]"},
		"unhealthy takes nothing":      {deviceNode(2, 0), nil, share(500), 2, "[gpu#1]"},
		"nor counts as whole":          {deviceNode(2, 0), nil, whole(2), 0, "[gpu#1]"},
		"no share without devices":     {plainNode("n", 8), nil, share(1), 0, "[]"},
		"a share there takes one":      {plainNode("n", 2), []int64{100}, whole(1), 1, "[]"},
		"a device that went is missed": {deviceNode(2), []int64{0, 0, 1000}, whole(1), 1, "[gpu#0]"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, c.node)
			for number, held := range c.held {
				if held > 0 {
					task := f.task(fmt.Sprint(number), share(held))
					f.BindAt(task, f.on(number))
				}
			}
			shape, room := f.task("asks", c.asks).Shape, f.room(Now)
			assert.Equal(t, c.slots, room.Slots(shape))
			assert.Equal(t, c.slots > 0, room.Fits(shape))
			assert.Equal(t, c.slots > 0, room.FitsOn(shape, room.Choose(shape)))
			assert.Equal(t, c.slots > 0, len(room.Lacking(nil, shape)) == 0)
			assert.Equal(t, c.choice, fmt.Sprint(room.Choose(shape)))

			left := room.Copy(Room{})
			for range c.slots {
				require.True(t, left.Fits(shape))
				left.Take(shape, nil)
			}
			assert.False(t, left.Fits(shape))
		})
	}
}

func TestViewsKeepEachDeviceApart(t *testing.T) {
	f := newFixture(t, deviceNode(2))
	victim, other, claim := f.task("victim", share(600)), f.task("other", share(500)), f.task("claim", share(900))
	f.BindAt(victim, f.on(0))
	f.BindAt(other, f.on(1))
	free := func(view View) []int64 {
		return []int64{f.room(view).FreeOn(f.on(0).Devices[0]), f.room(view).FreeOn(f.on(1).Devices[0])}
	}
	f.Evict(victim, "preempt", "claim")
	assert.Equal(t, []int64{400, 500}, free(Now))
	assert.Equal(t, []int64{1000, 500}, free(Later))
	assert.Equal(t, []Devices{f.on(0).Devices}, slices.Collect(f.room(Later).Options(claim.Shape)))

	f.ClaimAt(claim, f.SpotFor(claim, f.Node("n"), Later), "preempt")
	assert.Equal(t, []int64{100, 500}, free(Now), "the claim counts on the victim, and holds the rest")
	assert.Equal(t, []int64{100, 500}, free(Later))

	f.Try(claim, Pending, nil)
	f.Try(claim, Claimed, claim.Nominated)
	assert.Equal(t, f.on(0), claim.Spot(), "a claim that is put back has its devices")
}

func TestANodeThatIsTooBusyHasNoRoom(t *testing.T) {
	f := newFixture(t, deviceNode(2))
	victim, claim := f.task("victim", share(600)), f.task("claim", share(700))
	f.BindAt(victim, f.on(0))
	f.BindAt(f.task("other", share(500)), f.on(1))
	f.Evict(victim, "preempt", "claim")
	f.ClaimAt(claim, f.on(0), "preempt")
	for thousandths := int64(100); thousandths < 1000; thousandths += 100 {
		shape := f.task(fmt.Sprint(thousandths), share(thousandths)).Shape
		assert.Equal(t, !f.room(Now).Fits(shape), f.Node("n").TooBusy(shape, Now), thousandths)
		assert.False(t, f.Node("n").TooBusy(shape, Later))
	}
}

func TestFreesBoundsWhatAnExitAdds(t *testing.T) {
	for _, g := range []berth.Group{share(1), share(1000), whole(1), whole(2)} {
		f := newFixture(t, deviceNode(2))
		f.BindAt(f.task("beside", share(1000)), f.on(1))
		task := f.task("victim", g)
		f.Bind(task, f.Node("n"))
		before := f.room(Later).Copy(Room{})
		freed := before.Copy(Room{})
		freed.Free(task)
		f.Try(task, Leaving, task.Node)
		assert.Equal(t, freed.Vector, f.room(Later).Vector)
		for _, r := range []*Resource{f.Resource("gpu"), f.Resource("gpu").Share} {
			assert.LessOrEqual(t, freed.At(r.ID)-before.At(r.ID), task.Shape.Frees(r.ID), "%v %s", task.Shape, r.Name)
		}
	}
}

func TestDevicesOfTasksThatTheHostPlaced(t *testing.T) {
	f := newFixture(t)
	foreign := func(id string, devices ...int) *Task {
		spec := berth.Task{ID: id, Node: "n", Request: amounts{"gpu": 1}, Devices: map[string][]int{"gpu": devices}}
		require.NoError(t, f.SetTask(&spec))
		return f.foreign.byName[id]
	}
	unknown, known := foreign("unknown"), foreign("known", 0)
	f.nodes(deviceNode(4))
	assert.Equal(t, f.on(0), known.Spot())
	assert.Equal(t, f.on(1), unknown.Spot(), "it gets a device once the node has some")
	foreign("late", 1)
	assert.Equal(t, f.on(2), unknown.Spot(), "a guess gives way to the host's word")
	foreign("unknown", 3)
	assert.Equal(t, f.on(3), unknown.Spot())
}

func TestSharesCountAsFractions(t *testing.T) {
	f := newFixture(t, deviceNode(2), plainNode("plain", 3))
	gpu := f.Resource("gpu")
	assert.Same(t, gpu, gpu.Exact())
	j := f.set(berth.Job{Name: "j", Groups: []berth.Group{times(5, share(250)), times(1, whole(1))}})
	for task := range j.Tasks() {
		f.Bind(task, f.Node(map[bool]string{true: "n", false: "plain"}[task.Shape.Shared]))
	}
	exact := gpu.Exact()
	assert.Equal(t, []int64{3, 2250}, []int64{gpu.In(j.Quota.Used), exact.In(j.Quota.Used)})
	assert.Equal(t, []int64{2, 2750}, []int64{f.Idle(gpu), f.Idle(exact)})
	assert.Equal(t, []int64{5, 5000}, []int64{f.Capacity(gpu), f.Capacity(exact)})
	assert.EqualValues(t, WholeShare*2250/5000, f.DominantShare(j))
}

func TestPackedKeepsItsParts(t *testing.T) {
	f := newFixture(t, deviceNode(2))
	task := f.task("j", berth.Group{Request: amounts{"cpu": 1500}, Share: amounts{"gpu": 250}})
	f.TryPlaceAt(task, f.on(1))
	p := task.Packed()
	assert.Equal(t, amounts{"cpu": 1500}, p.Request())
	assert.Equal(t, amounts{"gpu": 250}, p.Share())
	assert.Equal(t, map[string][]int{"gpu": {1}}, p.Devices())
	assert.Equal(t, p, Pack(p.Request(), p.Share(), p.Devices()))
}
