package scheduler_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/berth/berth"
	"github.com/berth/berth/scheduler"
)

// churn is a host that makes every kind of call at random.
type churn struct {
	*host
	rng *rand.Rand
	// large makes some gangs large enough to be stored in parts.
	large bool
}

func (c *churn) oneIn(n int) bool { return c.rng.IntN(n) == 0 }

func (c *churn) name(prefix string, of int) string { return fmt.Sprint(prefix, c.rng.IntN(of)) }

func (c *churn) someNode() berth.Node {
	n := berth.Node{Name: c.name("n", 4), Allocatable: berth.Resources{"gpu": c.rng.Int64N(5), "cpu": 400}, Cordoned: c.oneIn(8)}
	if !c.oneIn(4) {
		n.Devices = []string{"gpu"}
		if n.Allocatable["gpu"] > 1 && c.oneIn(4) {
			n.Unhealthy = map[string][]int{"gpu": {1}}
		}
	}
	if c.oneIn(10) {
		n.Drain = &berth.Drain{}
	}
	return n
}

func (c *churn) someJob() berth.Job {
	j := berth.Job{Name: c.name("j", 5), Priority: c.rng.IntN(3), RestartTogether: c.oneIn(3), Suspended: c.oneIn(8)}
	if c.oneIn(4) {
		j.MaxRetries = new(c.rng.IntN(2))
	}
	if c.oneIn(3) {
		j.Grace = time.Hour
	}
	for i := range 1 + c.rng.IntN(2) {
		g := berth.Group{Name: fmt.Sprint("g", i), Count: 1 + c.rng.IntN(3), MinAvailable: c.rng.IntN(2)}
		switch {
		case c.large && c.oneIn(2):
			g.Count, g.Request = 30+c.rng.IntN(400), berth.Resources{"cpu": 1}
		case c.oneIn(2):
			g.Share = berth.Resources{"gpu": 100 * (1 + c.rng.Int64N(10))}
		default:
			g.Request = gpus(1 + c.rng.Int64N(2))
		}
		if j.Name == "j0" {
			g.Count = 0
		}
		j.Groups = append(j.Groups, g)
	}
	return j
}

func (c *churn) step() {
	switch c.rng.IntN(16) {
	case 0, 1:
		n := c.someNode()
		require.NoError(c.t, c.SetNode(n))
	case 2, 3, 4:
		j := c.someJob()
		c.submit(j)
	case 5:
		c.removeSomething()
	case 6:
		task := berth.Task{ID: c.name("f", 2), Node: c.name("n", 4), Share: berth.Resources{"gpu": 300}, Leaving: c.oneIn(4)}
		if c.oneIn(2) {
			task.Devices = map[string][]int{"gpu": {c.rng.IntN(5)}}
		}
		require.NoError(c.t, c.SetTask(task))
	case 7, 8:
		task := berth.Task{Job: "j0", Group: c.name("g", 2), ID: c.name("t", 4), Finished: c.oneIn(8)}
		if c.oneIn(5) {
			task.Node = c.name("n", 4)
		}
		// The job or the group may not be there.
		_ = c.SetTask(task)
	case 9:
		_ = c.Evict(c.name("j", 5))
	default:
		c.reportSomething()
	}
}

func (c *churn) removeSomething() {
	switch node, job, task := c.name("n", 4), c.name("j", 5), c.name("f", 2); c.rng.IntN(4) {
	case 0:
		c.RemoveNode(node)
	case 1:
		c.RemoveJob(job)
	case 2:
		c.RemoveTask("", task)
	default:
		c.RemoveTask("j0", c.name("t", 4))
	}
}

func (c *churn) reportSomething() {
	status, _ := c.Status(c.name("j", 5))
	outcome, all := scheduler.Bound+scheduler.Outcome(c.rng.IntN(6)), c.oneIn(3)
	for _, task := range status.Tasks {
		r := scheduler.Report{Job: status.Job, Task: task.ID, Attempt: task.Attempt, Outcome: outcome, Message: "it broke"}
		if task.Exit != nil {
			r.Attempt = task.Exit.Attempt
		}
		if r.Attempt != 0 && (all || c.oneIn(len(status.Tasks))) {
			c.report(r)
		}
	}
}

func sortedTasks(status scheduler.Status) scheduler.Status {
	byID := func(a, b scheduler.TaskStatus) int { return strings.Compare(a.Group+a.ID, b.Group+b.ID) }
	status.Tasks, status.Checksum = slices.SortedFunc(slices.Values(status.Tasks), byID), 0
	status.Ahead = slices.SortedFunc(slices.Values(status.Ahead), func(a, b scheduler.TaskStatus) int { return int(a.Attempt) - int(b.Attempt) })
	return status
}

// checkStored holds that the plans have stored the present statuses, and that those open as they are.
func (c *churn) checkStored() {
	stored := roundTrip(c.t, c.stored)
	whole, err := stored.Whole()
	require.NoError(c.t, err)
	restored, err := scheduler.New(scheduler.WithStored(stored))
	require.NoError(c.t, err)
	require.NoError(c.t, restored.Verify())
	kept := 0
	for _, status := range whole {
		kept += 1 + stored.Statuses[status.Job].Parts
		live, _ := c.Status(status.Job)
		require.Equal(c.t, sortedTasks(live), sortedTasks(status))
		again, _ := restored.Status(status.Job)
		again.Suspended, again.Failed = live.Suspended, live.Failed
		require.Equal(c.t, sortedTasks(live), sortedTasks(again))
	}
	require.Len(c.t, stored.Statuses, kept, "no part is left behind")
}

func TestSumsStatusesAndCopiesStayRightUnderChurn(t *testing.T) {
	for seed := range uint64(churnSeeds) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			c := &churn{
				host: newHost(t), rng: rand.New(rand.NewPCG(seed, 0)), large: seed%20 == 0,
			}
			for range 30 {
				for range 1 + c.rng.IntN(4) {
					c.step()
					require.NoError(t, c.Verify())
				}
				copied, err := c.Copy()
				require.NoError(t, err)
				require.NoError(t, copied.Verify())

				plan := c.after([]time.Duration{0, time.Second, 11 * time.Minute}[c.rng.IntN(3)])
				require.NoError(t, c.Verify())
				foreseen := copied.Schedule(c.now)
				require.Equal(t, plan.Binds, foreseen.Binds)
				require.Equal(t, plan.Evictions, foreseen.Evictions)
				require.Equal(t, plan.Nominations, foreseen.Nominations)
				c.checkStored()
			}
		})
	}
}

const churnSeeds = 60
