package schedtest_test

import (
	"fmt"
	"math/bits"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"

	"github.com/berth/berth"
	"github.com/berth/berth/cache"
	"github.com/berth/berth/scheduler"
	"github.com/berth/berth/scheduler/schedtest"
	"github.com/berth/berth/scheduler/sim/script"
)

// failing returns histories of fixed demand in which some binds fail from the start, and which go on for a time.
func failing(g schedtest.Generators, length time.Duration, broken script.FailBinds) *rapid.Generator[script.Script] {
	g.Never |= schedtest.Failures | schedtest.Stops
	return rapid.Map(g.FixedDemand(), func(history script.Script) script.Script {
		steps := history.Steps[:len(history.Steps)-1]
		history.Steps = slices.Concat([]script.Step{{FailBinds: &broken}}, steps, []script.Step{{Drain: &script.Drain{For: length}}})
		return history
	})
}

// play holds each history to a check that sees all its cycles in turn, and fails with the history.
func play(t *testing.T, suite schedtest.Suite, histories int, rule schedtest.Rule, newCheck func() func(*schedtest.Cycle) error) {
	t.Helper()
	for seed := range seeds(t, histories, 1) {
		history := suite.Histories.Example(seed)
		var check func(*schedtest.Cycle) error
		suite.Invariants = []schedtest.Invariant{{Rule: rule, Check: func(c *schedtest.Cycle) error {
			if c.First {
				check = newCheck()
			}
			return check(c)
		}}}
		one := suite
		one.Histories, one.Runs = only(history), 1
		if suite.Play(history) != nil {
			schedtest.Check(t, one)
		}
	}
}

// A job that can run on some healthy node does. It may take a few tries to find out which are.
func TestABrokenNodeTrapsNoJob(t *testing.T) {
	t.Parallel()
	const broken, patience = "n0", 30 * time.Minute
	r, escapes := reference("default"), 0
	suite := r.suite(t, 0, 0)
	suite.Histories = failing(r.generators(), patience+10*time.Minute, script.FailBinds{Node: broken})
	play(t, suite, many(t, 100), "the promise of a healthy node", func() func(*schedtest.Cycle) error {
		fitsSince, tried := map[string]time.Time{}, map[string]bool{}
		return func(c *schedtest.Cycle) error {
			for _, b := range c.Binds {
				if b.Node != broken && tried[b.Job] {
					escapes++
				}
				tried[b.Job] = b.Node == broken
			}
			for _, e := range c.Explanations {
				switch since, waits := fitsSince[e.Job]; {
				case !r.fitsElsewhere(c, e.Job, broken):
					delete(fitsSince, e.Job)
				case !waits:
					fitsSince[e.Job] = c.Now
				case c.Now.Sub(since) > patience:
					return fmt.Errorf("%s\nbut it has fitted the healthy nodes for %v", e, c.Now.Sub(since))
				}
			}
			return nil
		}
	})
	assert.Positive(t, escapes)
}

// fitsElsewhere reports whether a job is below its minimum, and surely fits the room that is free on the other nodes.
func (r *rules) fitsElsewhere(c *schedtest.Cycle, job, node string) bool {
	if c.After.Missing(job) <= 0 {
		return false
	}
	t := r.trial(quotasOf(c.After), c.Now, job)
	for claim := range t.TasksOf(job, cache.Claimed) {
		claim.Phase, claim.Node = cache.Pending, ""
	}
	if n := t.Node(node); n != nil {
		n.Taints = []berth.Taint{{Key: "broken"}}
	}
	return t.starts(nil)
}

// A job that never runs costs others a number of evictions that grows only with the logarithm of time.
func TestAJobThatNeverRunsEvictsEverLessOften(t *testing.T) {
	t.Parallel()
	const doomed = "j2"
	r, most := reference("bare"), 0
	g := r.generators()
	g.EditJob = func(_ *rapid.T, j *berth.Job) {
		if j.Name == doomed {
			j.Priority = 10
		}
	}
	suite := r.suite(t, 0, 0)
	suite.Histories = failing(g, 6*time.Hour, script.FailBinds{Job: doomed})
	play(t, suite, many(t, 30), "the bound on evictions for a job that never runs", func() func(*schedtest.Cycle) error {
		evictions := 0
		return func(c *schedtest.Cycle) error {
			if slices.ContainsFunc(c.Plan.Evictions, func(e scheduler.Eviction) bool { return e.For == doomed }) {
				evictions++
			}
			most = max(most, evictions)
			// The first is free, and each further one comes after a wait that doubles.
			if elapsed := c.Now.Sub(script.Start()); evictions > bits.Len(uint(elapsed/scheduler.DefaultClaimTimeout+1)) {
				return fmt.Errorf("job %s has evicted %d times in %v", doomed, evictions, elapsed)
			}
			return nil
		}
	})
	assert.Greater(t, most, 2)
}
