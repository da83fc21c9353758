package schedtest_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/berth/berth"
	"github.com/berth/berth/scheduler"
	"github.com/berth/berth/scheduler/schedtest"
	"github.com/berth/berth/scheduler/sim/script"
)

// Every history is held to every guarantee. Each test here leans its histories
// toward one of them, and insists that they reach what it is about.

// leaning runs a reference configuration with its generators changed.
func leaning(t *testing.T, name string, seed, runs int, lean func(*schedtest.Generators)) schedtest.Coverage {
	t.Helper()
	r := reference(name)
	suite, generators := r.suite(t, seed, runs), r.generators()
	lean(&generators)
	suite.Histories = generators.Histories()
	return schedtest.Check(t, suite)
}

func steps(all ...script.Step) *rapid.Generator[script.Step] { return rapid.SampledFrom(all) }

func everyExit() script.Step {
	return script.Step{Report: &script.Report{Outcome: scheduler.Exited, Stopping: true, All: true}}
}

func TestG1NoBindPassesCapacity(t *testing.T) {
	t.Parallel()
	c := leaning(t, "default", 1, 60, func(g *schedtest.Generators) {
		g.Resources = berth.Resources{"example.com/fpga": 1, "disk": 1 << 40}
		g.Steps = rapid.Map(g.Nodes("n0"), func(n berth.Node) script.Step { return script.Step{SetNode: &n} })
	})
	assert.Positive(t, c.Binds)
	assert.Positive(t, c.Reasons[scheduler.CodeInsufficient])
}

func TestG2GangsAreWhole(t *testing.T) {
	t.Parallel()
	c := leaning(t, "short-timeouts", 2, 120, func(g *schedtest.Generators) {
		g.EditJob = func(_ *rapid.T, j *berth.Job) {
			if group := &j.Groups[0]; group.Count == 1 {
				group.Count, j.MinAvailable = 3, 2
			}
		}
		g.Steps = steps(script.Step{Report: &script.Report{Outcome: scheduler.Finished}}, script.Step{Report: &script.Report{Outcome: scheduler.Exited}}, script.Step{Advance: time.Minute})
	})
	assert.Positive(t, c.Reasons[scheduler.CodeGang])
	assert.Positive(t, c.Evictions[scheduler.Release])
}

func TestG3EvictionsPassEveryFilter(t *testing.T) {
	t.Parallel()
	c := leaning(t, "default", 3, 120, func(*schedtest.Generators) {})
	assert.Positive(t, c.Reasons["cooldown"])
	for _, action := range []scheduler.Action{scheduler.Requeue, scheduler.Reclaim, scheduler.Preempt} {
		assert.Positive(t, c.Evictions[action], action)
	}
}

// manyVictims fills nodes with small tasks of low priority, which gives the planner many sets to choose from.
func manyVictims(g *schedtest.Generators) {
	g.EditJob = func(_ *rapid.T, j *berth.Job) {
		if j.Priority > 1 || j.Groups[0].Count == 0 {
			return
		}
		j.Groups[0].Count, j.MinAvailable, j.NonPreemptible = 3, 1+j.Priority, false
	}
}

func TestG4NobodyIsEvictedForNothing(t *testing.T) {
	for _, name := range []string{"bare", "proportional"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			assert.Positive(t, leaning(t, name, 14, 40, manyVictims).Evictions[scheduler.Preempt])
		})
	}
}

func TestG5LegalEvictionsAreFound(t *testing.T) {
	for _, name := range []string{"bare", "proportional"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := leaning(t, name, 5, 40, func(g *schedtest.Generators) {
				manyVictims(g)
				g.Steps = steps(everyExit())
			})
			assert.Positive(t, c.Reasons[scheduler.CodeNoVictims])
		})
	}
}

func TestG6FreedRoomIsHeld(t *testing.T) {
	t.Parallel()
	c := leaning(t, "bare", 6, 100, func(g *schedtest.Generators) {
		manyVictims(g)
		g.Steps = steps(script.Step{Report: &script.Report{Outcome: scheduler.Exited, Stopping: true}})
	})
	assert.Positive(t, c.Reasons[scheduler.CodeClaimed])
}

func TestG7EvictionsStop(t *testing.T) {
	for _, name := range []string{"bare", "default", "proportional"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := reference(name)
			suite := r.suite(t, 7, 80)
			suite.Histories = r.generators().FixedDemand()
			c := schedtest.Check(t, suite)
			assert.Positive(t, c.Evictions[scheduler.Reclaim])
			assert.Positive(t, c.Evictions[scheduler.Preempt])
		})
	}
}

func TestG8ShortcutsChangeNoDecision(t *testing.T) {
	t.Parallel()
	c := leaning(t, "proportional", 8, 60, func(g *schedtest.Generators) {
		g.EditJob = func(_ *rapid.T, j *berth.Job) {
			if request := j.Groups[0].Request; len(request) > 1 && j.Priority%2 == 0 {
				delete(request, "gpu")
			}
		}
	})
	assert.Positive(t, c.Reasons["proportional"])
	assert.Positive(t, c.Gated)
}

// TestG9RestartsChangeNoPlan crashes each history at every point of every plan.
func TestG9RestartsChangeNoPlan(t *testing.T) {
	t.Parallel()
	suite := reference("default").suite(t, 9, 100)
	whole := suite.Histories
	var crashed []script.Script
	for seed := 0; len(crashed) < suite.Runs; seed++ {
		crashed = append(crashed, everyCrash(t, suite, whole.Example(seed))...)
	}
	for _, history := range crashed {
		require.NoError(t, suite.Play(history))
	}

	c := leaning(t, "default", 9, 100, func(g *schedtest.Generators) { g.Steps = steps(script.Step{Restart: true}) })
	assert.Positive(t, c.Repeats)
}

// everyCrash returns the history once for each point at which a plan's actions can be cut short.
func everyCrash(t *testing.T, suite schedtest.Suite, history script.Script) (all []script.Script) {
	t.Helper()
	actions := 0
	suite.Invariants = []schedtest.Invariant{{Check: func(c *schedtest.Cycle) error {
		actions = len(c.Plan.Binds) + len(c.Plan.Evictions)
		return nil
	}}}
	for i, step := range history.Steps {
		if step.Cycle == nil {
			continue
		}
		require.NoError(t, suite.Play(script.Script{Steps: append(history.Steps[:i:i], script.Step{Cycle: &script.Cycle{Once: true}})}))
		for done := 0; actions > 0 && done <= actions; done++ {
			crash := script.Step{Cycle: &script.Cycle{CrashAfter: new(done)}}
			all = append(all, script.Script{Steps: slices.Insert(slices.Clone(history.Steps), i, crash)})
		}
	}
	return all
}

func TestG10EveryWaitingJobHasAReason(t *testing.T) {
	t.Parallel()
	c := leaning(t, "default", 10, 200, func(*schedtest.Generators) {})
	for _, code := range []string{
		scheduler.CodeIncomplete, scheduler.CodeLeaving, scheduler.CodeBackoff, scheduler.CodeNominated, scheduler.CodeNoNodes,
		scheduler.CodeInsufficient, scheduler.CodeClaimed, scheduler.CodeSelector, scheduler.CodeTaint, scheduler.CodeCordoned,
		scheduler.CodeGang, scheduler.CodeNoVictims,
	} {
		assert.Positive(t, c.Reasons[code], code)
	}
}

// TestFeatures gives every history one feature, and insists that it has an effect.
func TestFeatures(t *testing.T) {
	for name, tc := range map[string]struct {
		always  schedtest.Features
		actions []scheduler.Action
		codes   []string
	}{
		"roles":      {schedtest.Roles | schedtest.Graces, []scheduler.Action{scheduler.Preempt, scheduler.Remove}, []string{scheduler.CodeGang}},
		"failures":   {schedtest.Failures, []scheduler.Action{scheduler.Restart}, []string{scheduler.CodeFailed, scheduler.CodeBackoff}},
		"stops":      {schedtest.Stops, []scheduler.Action{scheduler.Requested, scheduler.Drain, scheduler.Suspend}, []string{scheduler.CodeSuspended}},
		"devices":    {schedtest.Devices, []scheduler.Action{scheduler.Preempt, scheduler.Reclaim}, []string{scheduler.CodeInsufficient}},
		"topologies": {schedtest.Topologies, []scheduler.Action{scheduler.Preempt}, []string{scheduler.CodeTopology, scheduler.CodePatience}},
		"relations":  {schedtest.Relations, []scheduler.Action{scheduler.Preempt}, []string{scheduler.CodeSpread, scheduler.CodeNear, scheduler.CodeAvoid}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := leaning(t, "bare", 12, 80, func(g *schedtest.Generators) { g.Always = tc.always })
			for _, action := range tc.actions {
				assert.Positive(t, c.Evictions[action], action)
			}
			for _, code := range tc.codes {
				assert.Positive(t, c.Reasons[code], code)
			}
		})
	}
}
