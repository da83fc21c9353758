package schedtest_test

import (
	"cmp"
	"iter"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/berth/berth"
	"github.com/berth/berth/scheduler/schedtest"
	"github.com/berth/berth/scheduler/sim/script"
)

// A loop of evictions needs several numbers to be just so, and random histories
// seldom have them. So a climb keeps each small change that makes a job lose more often.

// restlessness plays a history, and says how near to a loop it comes.
func restlessness(t *testing.T, suite schedtest.Suite, history script.Script) (score int) {
	t.Helper()
	losses := map[string]int{}
	suite.Invariants = []schedtest.Invariant{{Check: func(c *schedtest.Cycle) error {
		for _, d := range c.Displacements {
			// A job that has lost before, and now takes, is how a loop closes.
			score += 1 + 3*min(losses[d.For], 2) + min(losses[d.Victims[0].Job], 4)
			losses[d.Victims[0].Job]++
		}
		return nil
	}}}
	if suite.Play(history) != nil {
		// A run shrinks the history.
		suite.Histories, suite.Runs = only(history), 1
		schedtest.Check(t, suite)
	}
	return score
}

func nudge(random *rand.Rand, amounts berth.Resources) berth.Resources {
	nudged := berth.Resources{}
	maps.Copy(nudged, amounts)
	name, unit := "gpu", int64(1)
	if random.IntN(2) == 0 {
		name, unit = berth.CPU, 1000
	}
	if nudged[name] += unit * int64(random.IntN(5)-2); nudged[name] <= 0 {
		delete(nudged, name)
	}
	return nudged
}

// mutate changes one number of a history, or copies or moves a job.
func mutate(random *rand.Rand, history script.Script) script.Script {
	steps := slices.Clone(history.Steps)
	i := random.IntN(len(steps))
	switch step := steps[i]; {
	case step.SetNode != nil:
		n := *step.SetNode
		n.Allocatable = nudge(random, n.Allocatable)
		steps[i].SetNode = &n
	case step.SetQuota != nil:
		q := *step.SetQuota
		q.Min = nudge(random, q.Min)
		steps[i].SetQuota = &q
	case step.Drain != nil:
		steps[i].Drain = &script.Drain{Slow: random.IntN(2) == 0, Pick: random.IntN(3) - 1, Grace: time.Duration(random.IntN(3)) * 350 * time.Second}
	case step.SetJob != nil && random.IntN(6) == 0 && len(steps) < 22:
		j := *step.SetJob
		j.Name = "j" + strconv.Itoa(100+len(steps))
		steps = slices.Insert(steps, random.IntN(len(steps)), script.Step{SetJob: &j})
	case step.SetJob != nil:
		steps[i].SetJob = mutateJob(random, *step.SetJob, steps[random.IntN(len(steps))])
	default:
		return mutate(random, history)
	}
	history.Steps = steps
	return history
}

func mutateJob(random *rand.Rand, j berth.Job, other script.Step) *berth.Job {
	j.Groups = slices.Clone(j.Groups)
	g := &j.Groups[random.IntN(len(j.Groups))]
	switch choice := random.IntN(6); {
	case choice == 0:
		j.Priority = random.IntN(4)
	case choice == 1:
		g.Count = 1 + random.IntN(3)
	case choice == 2:
		j.MinAvailable = random.IntN(g.Count + 1)
	case choice == 3 && other.SetJob != nil:
		j.Quota = other.SetJob.Quota
	case choice == 4 && len(j.Groups) == 1:
		j.Groups = append(j.Groups, berth.Group{Name: "b", Count: 1, Request: nudge(random, g.Request)})
	default:
		g.Request = nudge(random, g.Request)
	}
	return &j
}

func TestG7EvictionsStopOnTheWayToMore(t *testing.T) {
	const starts, tries = 20, 80
	for _, name := range []string{"bare", "default"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := reference(name)
			suite, cases := r.suite(t, 0, 0), r.generators().FixedDemand()
			gained := 0
			for seed := range seeds(t, 200, starts+tries) {
				var best script.Script
				most := -1
				keep := func(history script.Script) {
					if score := restlessness(t, suite, history); score >= most {
						best, most = history, score
					}
				}
				for i := range starts {
					keep(cases.Example(seed*starts + i))
				}
				random, first := rand.New(rand.NewPCG(uint64(seed), 7)), most
				for range tries {
					keep(mutate(random, mutate(random, best)))
				}
				gained += most - first
			}
			assert.Positive(t, gained, "the climbs found no more evictions than they began with")
		})
	}
}

// seeds yields one seed for each so many histories, under the same settings as a [schedtest.Suite].
func seeds(t *testing.T, histories, each int) iter.Seq[int] {
	t.Helper()
	histories, err := strconv.Atoi(cmp.Or(os.Getenv("BERTH_HISTORIES"), strconv.Itoa(histories)))
	require.NoError(t, err)
	shift, err := strconv.Atoi(cmp.Or(os.Getenv("BERTH_SEED"), "0"))
	require.NoError(t, err)
	return func(yield func(int) bool) {
		for i := 0; i < max(histories/each, 1) && yield(shift<<20+i); i++ {
		}
	}
}

func only(history script.Script) *rapid.Generator[script.Script] {
	return rapid.SampledFrom([]script.Script{history})
}
