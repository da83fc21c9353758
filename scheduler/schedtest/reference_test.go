package schedtest_test

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime/debug"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/berth/berth/plugins/config"
	"github.com/berth/berth/scheduler"
	"github.com/berth/berth/scheduler/schedtest"
	"github.com/berth/berth/scheduler/sim/script"
)

const (
	everyAction    = `actions: "allocate, requeue, reclaim, preempt", `
	reserveForGPUs = `{name: resource-strategy-fit, arguments: {proportional: {enable: true, resources: gpu}}}`
)

// references are configurations that between them turn on every reference plugin.
func references() []*rules {
	all := []scheduler.Action{scheduler.Requeue, scheduler.Reclaim, scheduler.Preempt}
	return []*rules{
		{name: "default", actions: all, cooldown: true, runtime: true},
		{name: "bare", config: `{` + everyAction + `tiers: []}`, actions: all},
		{
			name: "proportional", actions: all, runtime: true, proportional: true,
			config: `{` + everyAction + `tiers: [{plugins: [{name: expectedruntime}, ` + reserveForGPUs + `]}]}`,
		},
		{
			name: "proportional-without-eviction", proportional: true,
			config: `{actions: allocate, tiers: [{plugins: [` + reserveForGPUs + `]}]}`,
		},
		{
			name: "short-timeouts", actions: all, cooldown: true, runtime: true,
			defaultCooldown: 10 * time.Second, maxCooldown: time.Minute, claimTimeout: time.Minute,
			config: `{actions: "allocate, preempt, reclaim, requeue", tiers: [{plugins: [{name: cdp, arguments: {default: 10s, max: 1m}}, ` +
				`{name: nominatednode, arguments: {timeout: 1m}}, {name: expectedruntime}, ` +
				`{name: resource-strategy-fit, arguments: {sra: {enable: true, resources: gpu}}}]}]}`,
		},
		{
			name: "time-slicing", actions: all[:1], runtime: true, slicing: true,
			config: `{actions: "allocate, requeue", tiers: [{plugins: [{name: expectedruntime}, {name: nodeorder}]}], ` +
				`configurations: [{name: requeue, arguments: {allowEqualPriority: true}}]}`,
		},
		{
			name: "reservation", actions: all, cooldown: true, runtime: true, reservation: true,
			config: `{` + everyAction + `tiers: [{plugins: [{name: reservation}, {name: cdp}, {name: expectedruntime}, {name: binpack}]}]}`,
		},
		{
			name: "reservation-shortest-first", reservation: true, proportional: true,
			config: `{actions: allocate, tiers: [{plugins: [{name: reservation, arguments: {backfillOrder: shortest}}, ` + reserveForGPUs + `]}]}`,
		},
	}
}

func reference(name string) *rules {
	for _, r := range references() {
		if r.name == name {
			return r
		}
	}
	panic("no reference configuration is called " + name)
}

func (r *rules) generators() schedtest.Generators {
	annotations := map[string]*rapid.Generator[string]{}
	if r.cooldown {
		annotations[cooldownKey] = rapid.SampledFrom([]string{"30s", "1m", "0s", "5m", "soon"})
	}
	if r.runtime || r.reservation {
		annotations[runtimeKey] = rapid.SampledFrom([]string{"1s", "30s", "1m", "10m", "long"})
		annotations[delayKey] = rapid.SampledFrom([]string{"1m", "10m", "0s"})
	}
	return schedtest.Generators{Annotations: annotations}
}

func (r *rules) suite(t *testing.T, seed, runs int) schedtest.Suite {
	t.Helper()
	cfg := config.Default()
	if r.config != "" {
		var err error
		cfg, err = config.Load([]byte(r.config))
		require.NoError(t, err)
	}
	return schedtest.Suite{
		Options: cfg.Options, Config: r.config, Histories: r.generators().Histories(),
		Invariants: r.invariants(), Seed: seed, Runs: runs,
	}
}

func TestMain(m *testing.M) {
	// A history leaves a tiny heap, which the collector would otherwise visit without pause.
	debug.SetGCPercent(1600)
	m.Run()
}

func TestReferencePlugins(t *testing.T) {
	for i, r := range references() {
		t.Run(r.name, func(t *testing.T) {
			t.Parallel()
			c := schedtest.Check(t, r.suite(t, 100+i, 400))
			t.Logf("%d histories, %d cycles, %d binds, evictions %v, %d restarts", c.Histories, c.Cycles, c.Binds, c.Evictions, c.Restarts)
		})
	}
}

// TestRareHistories plays shrunk histories that a short run would not come upon. Each folder is named for its configuration.
func TestRareHistories(t *testing.T) {
	files, err := filepath.Glob("testdata/*/*.yaml")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		history, err := script.Read(file, bytes.NewReader(text))
		require.NoError(t, err)
		assert.NoError(t, reference(filepath.Base(filepath.Dir(file))).suite(t, 0, 0).Play(*history), file)
	}
}

func TestCoreWithoutPlugins(t *testing.T) {
	t.Parallel()
	assert.Positive(t, schedtest.Check(t, schedtest.Suite{}).Evictions[scheduler.Preempt])
}

func TestTheOptionsOfAHostThatStoresNothing(t *testing.T) {
	t.Parallel()
	options := func() []scheduler.Option {
		return []scheduler.Option{scheduler.WithoutStatuses(), scheduler.WithWorkLimit(1)}
	}
	assert.Positive(t, schedtest.Check(t, schedtest.Suite{Options: options, Runs: 50}).Restarts)
}
