package cycle

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/berth/berth"
	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/hook"
	"github.com/berth/berth/scheduler/internal/tally"
)

func newCycle(t *testing.T, gpus int64) *Cycle {
	s := store.New()
	s.ClaimTimeout = time.Minute
	c := New(s, &hook.Set{}, &tally.Table{}, Config{ClaimTimeout: time.Minute}, nil)
	require.NoError(t, s.SetNode(&berth.Node{Name: "n", Allocatable: berth.Resources{"gpu": gpus}}))
	c.Absorb()
	return c
}

func submit(t *testing.T, c *Cycle, name string, priority, minimum, tasks int, gpus int64) *store.Job {
	spec := berth.Job{Name: name, Priority: priority, MinAvailable: minimum, Groups: []berth.Group{{Count: tasks, Request: berth.Resources{"gpu": gpus}}}}
	require.NoError(t, c.Store.SetJob(c.Store.Job(name), &spec, []*store.Parsed{{}}))
	c.Absorb()
	return c.Store.Job(name)
}

// run runs one cycle, and returns the IDs of the tasks that it binds.
func run(c *Cycle) []string {
	defer c.End()
	c.Begin(time.Unix(1, 0))
	return ids(c.Run().Bound)
}

func ids(tasks []*store.Task) (list []string) {
	for _, t := range tasks {
		list = append(list, t.ID)
	}
	return list
}

func TestMinimumsGoFirstAndThenTheLowestShare(t *testing.T) {
	c := newCycle(t, 9)
	submit(t, c, "wide", 1, 1, 9, 2)
	submit(t, c, "slim", 1, 1, 9, 1)
	submit(t, c, "low", 0, 1, 9, 1)
	require.Equal(t, []string{"wide-0", "slim-0", "low-0", "slim-1", "wide-1", "slim-2", "slim-3"}, run(c))
}

func TestUnitOf(t *testing.T) {
	for asked, want := range map[int]int{1: 1, 2: 2, 3: 4} {
		c := newCycle(t, 4)
		j := submit(t, c, "j", 0, 2, 4, 1)
		run(c)
		require.Len(t, c.unitOf(runningTasks(j)[:asked]), want)
		require.EqualValues(t, 4, j.In[store.Running])
	}
}

func TestKeepsRoom(t *testing.T) {
	for e, want := range map[store.Event]bool{
		{Kind: store.TaskPlaced, Cause: store.CauseBound}:     true,
		{Kind: store.TaskPlaced, Cause: store.CauseReported}:  false,
		{Kind: store.ClaimMade, Cause: "preempt"}:             true,
		{Kind: store.ClaimMade, Cause: store.CauseBindFailed}: false,
		{Kind: store.TaskGone}:                                true,
		{Kind: store.TaskStaying}:                             false,
		{Kind: store.NodeSet}:                                 false,
	} {
		require.Equal(t, want, keepsRoom(&e), e)
	}
}

func TestBudgetDoublesOnlyWhileCyclesStall(t *testing.T) {
	b := budget{fallback: 10}
	for i, step := range []struct {
		cut, progress bool
		next          int
	}{{true, true, 10}, {true, false, 20}, {true, true, 20}, {true, false, 40}, {false, false, 10}} {
		b.progress = step.progress
		b.end(step.cut)
		require.Equal(t, step.next, b.steps(), i)
	}
}

func TestTheOrdersOfWaitingJobsMatchAPlainSort(t *testing.T) {
	random, c := rand.New(rand.NewPCG(3, 4)), newCycle(t, 0)
	for round := range 12 {
		for range 200 {
			if name := fmt.Sprint("j", random.IntN(1000)); random.IntN(4) == 0 {
				c.Store.RemoveJob(name)
				c.Absorb()
			} else {
				submit(t, c, name, random.IntN(3), 0, 1, 1+random.Int64N(5))
			}
		}
		run(c)
		var all, firsts []*store.Job
		for _, j := range c.Store.Jobs() {
			all = append(all, j)
		}
		slices.SortFunc(all, store.CompareJobs)
		seen := map[classKey]bool{}
		for i, j := range all {
			require.Equal(t, i, c.Ahead(j))
			if key := c.likenessOf(j); !seen[key] {
				seen[key], firsts = true, append(firsts, j)
			}
		}
		require.True(t, slices.Equal(all, slices.Collect(c.EachWaiting)), round)
		require.True(t, slices.Equal(firsts, slices.Collect(c.EachWaitingClass)), round)
	}
	require.Greater(t, len(c.backlog.waiting.all.runs), 3)
}
