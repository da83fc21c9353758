package main

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/berth/berth"
	"github.com/berth/berth/cache"
	"github.com/berth/berth/examples/customplugin/budget"
	"github.com/berth/berth/examples/customplugin/licence"
	"github.com/berth/berth/scheduler"
	"github.com/berth/berth/scheduler/schedtest"
	"github.com/berth/berth/scheduler/sim/script"
)

func Example() {
	main()
	// Output:
	// solver is waiting
	// - too few licences are free (licences: requested 4, used 0, limit 2)
	// solver is running
	// urgent is waiting
	// - cannot preempt: job "solver" may lose only 1 at a time [budget]
}

func TestHistories(t *testing.T) {
	cfg, err := load()
	require.NoError(t, err)
	generators := schedtest.Generators{
		Annotations: map[string]*rapid.Generator[string]{
			licence.Key: rapid.SampledFrom([]string{"true", "true", "false", "maybe"}),
			budget.Key:  rapid.SampledFrom([]string{"1", "2", "0", "-1"}),
		},
		Steps: rapid.Map(rapid.IntRange(0, 6), func(n int) script.Step {
			return script.Notify(licence.Name, licence.Seats(n))
		}),
	}
	coverage := schedtest.Check(t, schedtest.Suite{
		Options:   cfg.Options,
		Histories: generators.Histories(),
		Invariants: []schedtest.Invariant{
			{Rule: "the size of the pool", Check: withinSeats},
			{Rule: "the disruption budget", Check: withinBudgets},
		},
	})
	assert.Positive(t, coverage.Reasons[licence.Name])
	assert.Positive(t, coverage.Reasons[budget.Name])
}

func withinSeats(c *schedtest.Cycle) error {
	seats, used, grew := licence.Seats(2), 0, false
	for _, n := range c.After.Notifications {
		seats, _ = n.Value().(licence.Seats)
	}
	for _, job := range c.After.Jobs {
		if job.Annotations[licence.Key] == "true" && !job.Removed {
			used += c.After.Count(job.Name, cache.Running, cache.Leaving, cache.Stuck)
			grew = grew || c.After.Count(job.Name, cache.Running) > c.Before.Count(job.Name, cache.Running)
		}
	}
	if grew && used > int(seats) {
		return fmt.Errorf("%d tasks hold %d licences", used, seats)
	}
	return nil
}

func withinBudgets(c *schedtest.Cycle) error {
	for _, d := range c.Displacements {
		for _, victim := range d.Victims {
			most, err := strconv.Atoi(c.After.Job(victim.Job).Annotations[budget.Key])
			if leaving := c.After.Count(victim.Job, cache.Leaving, cache.Stuck); err == nil && most >= 0 && leaving > most && !d.Forced {
				return fmt.Errorf("job %s has %d tasks leaving, and a budget of %d", victim.Job, leaving, most)
			}
		}
	}
	return nil
}

func job(name string, tasks int, key, value string) script.Step {
	return script.Step{SetJob: &berth.Job{Name: name, Annotations: map[string]string{key: value}, Groups: []berth.Group{{Count: tasks}}}}
}

func TestAdmission(t *testing.T) {
	for _, tc := range []struct {
		tasks      int
		annotation string
		want       string
	}{
		{tasks: 2, annotation: "true"},
		{tasks: 3, annotation: "true", want: licence.Name},
		{tasks: 3, annotation: "false"},
	} {
		plugin, err := licence.New(licence.Arguments{Seats: 2})
		require.NoError(t, err)
		stage := schedtest.NewStage(t, plugin, job("solver", tc.tasks, licence.Key, tc.annotation))
		assert.Equal(t, tc.want, stage.Admit("solver").Code)
	}
}

func TestVictimSets(t *testing.T) {
	plugin, err := budget.New(budget.Arguments{})
	require.NoError(t, err)
	stage := schedtest.NewStage(t, plugin,
		script.Step{SetNode: &berth.Node{Name: "n1"}},
		job("web", 3, budget.Key, "1"),
		script.Step{Cycle: &script.Cycle{}},
		job("urgent", 1, budget.Key, "0"),
	)
	first, second := script.TaskName{Job: "web", ID: "web-0"}, script.TaskName{Job: "web", ID: "web-1"}
	assert.Equal(t, budget.Name, stage.Evict(scheduler.Preempt, "urgent", first, second).Code)
	assert.Zero(t, stage.Evict(scheduler.Preempt, "urgent", second))
}

func TestBadArguments(t *testing.T) {
	_, err := licence.New(licence.Arguments{Seats: -1})
	require.ErrorContains(t, err, "negative")
	_, err = budget.New(budget.Arguments{Default: new(-1)})
	require.ErrorContains(t, err, "negative")
}
