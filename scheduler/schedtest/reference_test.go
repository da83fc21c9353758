package schedtest_test

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
	"pgregory.net/rapid"

	"github.com/berth/berth/cache"
	"github.com/berth/berth/plugins/config"
	"github.com/berth/berth/plugins/cooldown"
	"github.com/berth/berth/plugins/elasticquota"
	"github.com/berth/berth/plugins/proportional"
	"github.com/berth/berth/plugins/reservation"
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
			name: "history", actions: all[1:], history: true,
			config: `{actions: "allocate, reclaim, preempt", tiers: [{plugins: [{name: elasticquota, arguments: {history: 5m}}, {name: drf}]}]}`,
		},
		{
			name: "ageing", actions: all[1:], ageing: true, cooldown: true, reservation: true,
			config: `{actions: "allocate, reclaim, preempt", tiers: [{plugins: [{name: ageing, arguments: {step: 5m}}, {name: reservation}, {name: cdp}]}]}`,
		},
		{
			name: "consolidate", actions: []scheduler.Action{scheduler.Consolidate, scheduler.Reclaim, scheduler.Preempt}, cooldown: true,
			config: `{actions: "allocate, consolidate, reclaim, preempt", tiers: [{plugins: [{name: cdp}, {name: nodeorder}]}]}`,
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

// histories end their drains where time alone goes on changing the order of jobs.
func (r *rules) histories() *rapid.Generator[script.Script] {
	return rapid.Map(r.generators().Histories(), func(history script.Script) script.Script {
		for _, step := range history.Steps {
			if step.Drain != nil && (r.ageing || r.history) {
				step.Drain.For = 40 * time.Minute
			}
		}
		return history
	})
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
		Options: cfg.Options, Config: r.config, Histories: r.histories(),
		Invariants: r.invariants(), Seed: seed, Runs: many(t, runs),
	}
}

// referenceConfig returns a configuration as a script has it.
func referenceConfig(t *testing.T, name string) *yaml.Node {
	t.Helper()
	var document yaml.Node
	require.NoError(t, yaml.Unmarshal([]byte(reference(name).config), &document))
	return document.Content[0]
}

func TestMain(m *testing.M) {
	// A history leaves a tiny heap, which the collector would otherwise visit without pause.
	debug.SetGCPercent(1600)
	m.Run()
}

// codes are the refusals that histories must reach with this configuration.
func (r *rules) codes() []string {
	codes := []string{elasticquota.CodeMax, elasticquota.CodeUnlent}
	if r.cooldown {
		codes = append(codes, cooldown.Name)
	}
	if r.proportional {
		codes = append(codes, proportional.Name)
	}
	if r.reservation {
		codes = append(codes, reservation.Name)
	}
	return codes
}

func TestReferencePlugins(t *testing.T) {
	for i, r := range references() {
		t.Run(r.name, func(t *testing.T) {
			t.Parallel()
			suite := r.suite(t, 100+i, 0)
			suite.Runs = 160
			// Few histories have the scattered room that consolidation needs.
			if testing.Short() && !slices.Contains(r.actions, scheduler.Consolidate) {
				suite.Runs /= 2
			}
			c := schedtest.Check(t, suite)
			t.Logf("%d histories, %d cycles, %d binds, evictions %v, %d restarts", c.Histories, c.Cycles, c.Binds, c.Evictions, c.Restarts)
			assert.Greater(t, c.Binds, 2*c.Histories)
			assert.Greater(t, c.Restarts, c.Histories/10)
			assert.Greater(t, c.Claims, c.Histories/20)
			assert.Positive(t, c.Repeats)
			for _, action := range r.actions {
				// Without expectedruntime nobody is overdue, and a requeue that is tried last seldom has anything left to do.
				if action != scheduler.Requeue || r.runtime && r.name != "short-timeouts" {
					assert.Greater(t, c.Evictions[action], c.Histories/100, action)
				}
			}
			for _, code := range r.codes() {
				assert.Greater(t, c.Reasons[code], c.Histories/100, code)
			}
		})
	}
}

// TestLargeClusters compares the indexes of nodes and victims with the plain search. The oracles that try every subset are left out.
func TestLargeClusters(t *testing.T) {
	for _, name := range []string{"default", "bare", "reservation"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := reference(name)
			suite := r.suite(t, 200, 6)
			suite.Histories, suite.Invariants = r.generators().Large(), r.quickInvariants()
			c := schedtest.Check(t, suite)
			t.Logf("%d histories, %d cycles, %d binds, evictions %v, among up to %d tasks", c.Histories, c.Cycles, c.Binds, c.Evictions, c.MostRunning)
			assert.Greater(t, c.MostRunning, 100)
			assert.Positive(t, c.Evictions[scheduler.Preempt])
		})
	}
}

// TestOraclesCanFail gives each configuration a plugin that the oracles know nothing of.
func TestOraclesCanFail(t *testing.T) {
	// shy keeps the most important jobs out, always or only while they have no company.
	shy := func(always bool) subject {
		return func(r *scheduler.Registry) {
			r.AddPreEnqueueFn(func(s *scheduler.Session, j cache.Job) scheduler.Verdict {
				for other := range s.Cluster().Jobs() {
					if !always && other.Count(cache.Running) > 0 {
						return scheduler.Allow
					}
				}
				if j.Priority() < 2 {
					return scheduler.Allow
				}
				return scheduler.Refuse("shy")
			})
		}
	}
	for _, name := range []string{"default", "reservation", "reservation-shortest-first"} {
		r := reference(name)
		for plugin, check := range map[*subject]func(*schedtest.Cycle) error{new(shy(true)): r.checkComplete, new(shy(false)): r.checkOrder} {
			suite := r.suite(t, 0, 400)
			options := suite.Options
			suite.Options = func() []scheduler.Option { return append(options(), plugin.options()...) }
			suite.Invariants = []schedtest.Invariant{{Rule: "the oracle", Check: check}}
			_, err := suite.Run()
			assert.ErrorContains(t, err, `invariant "the oracle"`, name)
		}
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
	assert.Positive(t, schedtest.Check(t, schedtest.Suite{Runs: 60}).Evictions[scheduler.Preempt])
}

func TestTheOptionsOfAHostThatStoresNothing(t *testing.T) {
	t.Parallel()
	options := func() []scheduler.Option {
		return []scheduler.Option{scheduler.WithoutStatuses(), scheduler.WithWorkLimit(1)}
	}
	assert.Positive(t, schedtest.Check(t, schedtest.Suite{Options: options, Runs: 50}).Restarts)
}

// many returns a number of histories to play. With -short it skips the test, since fewer would not reach what that is about.
func many(t *testing.T, runs int) int {
	t.Helper()
	if testing.Short() && runs > 0 {
		t.Skip("it plays many histories")
	}
	return runs
}

// TestHistory plays the file that BERTH_PLAY names, such as one that a failure printed, with the oracles of the configuration that it has.
func TestHistory(t *testing.T) {
	file := os.Getenv("BERTH_PLAY")
	if file == "" {
		t.Skip("BERTH_PLAY names no file")
	}
	text, err := os.ReadFile(file)
	require.NoError(t, err)
	history, err := script.Read(file, bytes.NewReader(text))
	require.NoError(t, err)
	i := slices.IndexFunc(references(), func(r *rules) bool {
		return r.config == "" && history.Config == nil || r.config != "" && strings.Contains(string(text), "config: "+r.config+"\n")
	})
	require.GreaterOrEqual(t, i, 0, "its configuration is no reference configuration")
	suite := references()[i].suite(t, 0, 0)
	assert.NoError(t, history.Replay(t.Output(), suite.Options))
	require.NoError(t, suite.Play(*history))
}
