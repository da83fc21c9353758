package fragmentation

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/berth/berth"
	"github.com/berth/berth/plugins/resourcefit"
	"github.com/berth/berth/scheduler"
	"github.com/berth/berth/scheduler/schedtest"
)

type host struct {
	*scheduler.Scheduler
	t      *testing.T
	plugin *Plugin
	stored scheduler.Stored
}

func newHost(t *testing.T, nodes int, opts ...scheduler.Option) *host {
	t.Helper()
	p := New()
	s, err := scheduler.New(append(opts, scheduler.WithPlugins(p))...)
	require.NoError(t, err)
	for i := range nodes {
		require.NoError(t, s.SetNode(berth.Node{
			Name: fmt.Sprint("n", i), Allocatable: berth.Resources{"gpu": 4, berth.CPU: 64_000}, Devices: []string{"gpu"},
			Labels: map[string]string{"model": fmt.Sprint("m", i%2)},
		}))
	}
	return &host{Scheduler: s, t: t, plugin: p}
}

func (h *host) submit(name string, tasks int, thousandths, cpu int64) {
	g := berth.Group{Count: tasks, Request: berth.Resources{berth.CPU: cpu}, Share: berth.Resources{"gpu": thousandths}}
	if thousandths%berth.WholeDevice == 0 {
		g.Request["gpu"], g.Share = thousandths/berth.WholeDevice, nil
	}
	require.NoError(h.t, h.SetJob(berth.Job{Name: name, Groups: []berth.Group{g}}))
}

func (h *host) cycle() scheduler.Plan {
	plan := h.Schedule(time.Unix(0, 0))
	h.stored.Apply(plan)
	return plan
}

func (h *host) mix() *mix { return h.plugin.kept.gauges[0].mix }

func TestIdleWithoutAShare(t *testing.T) {
	h := newHost(t, 2)
	h.submit("whole", 1, 1000, 1000)
	assert.Empty(t, h.cycle().PluginStates)
	assert.Empty(t, h.plugin.inUse.gauges)
}

func TestLearnsAgainAtAQuarterAndForgets(t *testing.T) {
	h := newHost(t, 0)
	h.submit("old", 100, 500, 1000)
	h.cycle()
	first := h.mix()
	h.submit("new", 24, 300, 1000)
	h.cycle()
	assert.Same(t, first, h.mix())
	h.submit("newer", 1, 300, 1000)
	h.Explain("newer")
	assert.Same(t, first, h.mix(), "a question keeps nothing")
	h.cycle()
	assert.Len(t, h.mix().Classes, 2)
	h.RemoveJob("old")
	h.cycle()
	assert.Equal(t, []class{{request{Thousandths: 300, CPU: 1000}, allWeight}}, h.mix().Classes)
}

func TestTheMixIsBoundedAndStandsForAllShapes(t *testing.T) {
	h := newHost(t, 0)
	for i := range int64(3000) {
		h.submit(fmt.Sprint("j", i), 1, 100+i%800, 1000+i)
	}
	h.cycle()
	classes := h.mix().Classes
	assert.LessOrEqual(t, len(classes), maxClasses)
	assert.Greater(t, classes[len(classes)-1].Thousandths, int64(850))
}

func TestARestartKeepsTheMix(t *testing.T) {
	h := newHost(t, 0)
	h.submit("old", 100, 500, 1000)
	h.cycle()
	h.submit("new", 10, 300, 1000)
	h.cycle()

	again := newHost(t, 0, scheduler.WithStored(h.stored))
	again.submit("old", 100, 500, 1000)
	again.submit("new", 10, 300, 1000)
	again.cycle()
	assert.Equal(t, h.mix(), again.mix())
}

func TestDamagedStateIsRefused(t *testing.T) {
	assert.Error(t, New().load(stateVersion, []byte("[{")))
	assert.ErrorContains(t, New().load(stateVersion, []byte(`[{"resource": "gpu", "classes": [{"selector": 1}]}]`)), "no selector")
}

func TestScarcity(t *testing.T) {
	both, first := &profile{meets: []bool{true, true}}, &profile{meets: []bool{true, false}}
	s := stock{{both, 2, 32, 0}: 20, {both, 8, 96, 0}: 20, {first, 2, 32, 0}: 40}
	for r, want := range map[request]float64{
		{Thousandths: 500}:               1,
		{Thousandths: 500, Selector: 1}:  2,
		{Thousandths: 4000}:              16,
		{Thousandths: 500, CPU: 33}:      16,
		{Thousandths: 4000, Selector: 1}: 8,
		{Thousandths: 9000}:              1,
	} {
		assert.InDelta(t, want, s.scarcity(r), 1e-9, "%+v", r)
	}
}

// plainWaste is the definition, class by class.
func plainWaste(m *mix, p *profile, cpu int64, devices []int64) int64 {
	var free, whole, weights, waste int64
	for _, f := range devices {
		free += f
		whole += f / berth.WholeDevice
	}
	for _, c := range m.Classes {
		weights += c.Weight
		fits := p.meets[c.Selector] && c.CPU <= cpu && c.Thousandths/berth.WholeDevice <= whole
		for _, f := range devices {
			if !fits || f < min(c.Thousandths, berth.WholeDevice) {
				waste += c.Weight * f
			}
		}
	}
	return waste + (allWeight-weights)*free + allWeight*max(free-int64(float64(cpu)*m.PerCPU), 0)
}

func TestWasteMatchesItsDefinition(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	m := &mix{PerCPU: 100, Selectors: make([]selector, 2)}
	for range 40 {
		size := []int64{1 + random.Int64N(999), 1000, 2000, 4000}[random.IntN(4)]
		m.Classes = append(m.Classes, class{request{size, random.Int64N(32), 0, random.IntN(2)}, random.Int64N(allWeight / 40)})
	}
	g := newGauge(m, resources{})
	profiles := []*profile{{1, []bool{true, true}}, {2, []bool{true, false}}}
	for range 2000 {
		g.free = g.free[:0]
		for range 4 {
			g.free = append(g.free, min(random.Int64N(2000), berth.WholeDevice))
		}
		p, cpu := profiles[random.IntN(2)], random.Int64N(40)
		tally := g.tally(p, cpu, 0)
		require.Equal(t, plainWaste(m, p, cpu, g.free), tally.waste())
	}
}

func TestKeepsThePromises(t *testing.T) {
	var made []*Plugin
	schedtest.Check(t, schedtest.Suite{
		Runs: 400,
		Options: func() []scheduler.Option {
			made = append(made, New())
			return []scheduler.Option{scheduler.WithPlugins(resourcefit.Binpack(), made[len(made)-1])}
		},
		Histories: schedtest.Generators{Always: schedtest.Devices}.Histories(),
	})
	var changes uint64
	for _, p := range made {
		changes += p.version
	}
	assert.Positive(t, changes)
}
