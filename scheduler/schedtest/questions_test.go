package schedtest_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/berth/berth"
	"github.com/berth/berth/cache"
	"github.com/berth/berth/scheduler"
	"github.com/berth/berth/scheduler/outlook"
	"github.com/berth/berth/scheduler/schedtest"
	"github.com/berth/berth/scheduler/sim/script"
)

// The operator's questions. Each test asks at the end of a history, and then plays on to see whether the answer comes true.

// checkPreview holds that a preview is the next plan, unless the job's coming lets another act too.
func (r *rules) checkPreview(c *schedtest.Cycle) error {
	if c.Preview == nil {
		return nil
	}
	foreseen := acts(c.Preview.Binds, c.Preview.Nominations, c.Preview.Evictions)
	planned := acts(c.Plan.Binds, c.Plan.Nominations, c.Plan.Evictions)
	alone := len(started(c, c.Previewed)) == len(c.Plan.Binds)+len(c.Plan.Nominations) &&
		all(c.Plan.Evictions, func(e scheduler.Eviction) bool { return e.For == c.Previewed })
	if minimum := c.Before.Missing(c.Previewed); (r.reservation || r.cooldown) && len(c.Preview.Binds) >= minimum && len(c.Plan.Binds) >= minimum {
		// Those plugins judge its extras as if its minimum had not started.
		foreseen, planned = foreseen[:minimum], planned[:minimum]
	}
	if alone && !slices.Equal(foreseen, planned) {
		return fmt.Errorf("the preview of job %s is %v, and the plan is %v", c.Previewed, foreseen, planned)
	}
	return nil
}

func acts(binds []scheduler.Bind, nominations []scheduler.Nomination, evictions []scheduler.Eviction) (all []string) {
	for _, b := range binds {
		all = append(all, fmt.Sprintf("bind %s to %s %v", b.Task, b.Node, b.Allocation.Devices()))
	}
	for _, n := range nominations {
		all = append(all, fmt.Sprintf("nominate %s to %s", n.Task, n.Node))
	}
	for _, e := range evictions {
		all = append(all, fmt.Sprintf("%s %s", e.Action, e.Task))
	}
	return all
}

// A moment is the end of a history.
type moment struct {
	*schedtest.Cycle
	t       *testing.T
	suite   schedtest.Suite
	history script.Script
}

// then plays the history again with more steps, and lets all happen that can without time passing.
func (m moment) then(steps ...script.Step) moment {
	m.t.Helper()
	m.history.Steps = slices.Concat(m.history.Steps, steps, []script.Step{{Drain: &script.Drain{For: time.Nanosecond}}})
	m.suite.Invariants = []schedtest.Invariant{{Check: func(c *schedtest.Cycle) error {
		m.Cycle = c
		return nil
	}}}
	require.NoError(m.t, m.suite.Play(m.history))
	return m
}

func (m moment) subject() outlook.Subject {
	return outlook.Subject{Scheduler: m.Scheduler(), Options: m.suite.Options, Now: m.Now}
}

func (m moment) runs(job string) bool { return m.After.Missing(job) <= 0 }

// moments calls check with the ends of histories in which nearly every job has an expected runtime, and all tasks exit at once.
func moments(t *testing.T, histories int, check func(moment)) {
	t.Helper()
	suite := reference("bare").suite(t, 0, 0)
	cases := schedtest.Generators{
		Never: schedtest.Graces | schedtest.Stops,
		EditJob: func(t *rapid.T, j *berth.Job) {
			j.Annotations = map[string]string{runtimeKey: rapid.SampledFrom([]string{"2m", "3m", "10m"}).Draw(t, "runtime")}
		},
	}.FixedDemand()
	for seed := range seeds(t, many(t, histories), 1) {
		history := cases.Example(seed)
		history.Config, history.Steps = referenceConfig(t, "bare"), history.Steps[:len(history.Steps)-1]
		check(moment{t: t, suite: suite, history: history}.then())
	}
}

func TestAForecastComesTrue(t *testing.T) {
	t.Parallel()
	known := 0
	moments(t, 60, func(m moment) {
		starts, err := outlook.Forecast(t.Context(), m.subject())
		require.NoError(t, err)
		startedAt := map[string]time.Time{}
		for next, more := m.next(); more; next, more = m.next() {
			m = next
			for _, j := range m.After.Jobs {
				if _, ok := startedAt[j.Name]; !ok && m.runs(j.Name) {
					startedAt[j.Name] = m.Now
				}
			}
		}
		for _, start := range starts {
			require.Equal(t, startedAt[start.Job], start.At, "the start of job %s in\n%v", start.Job, &m.history)
			if !start.At.IsZero() {
				known++
			}
		}
	})
	assert.Positive(t, known)
}

// next goes to the next wake-up or the next end of a task, if there is one.
func (m moment) next() (moment, bool) {
	at, ends := m.Plan.NextWake, map[time.Time][]script.Step{}
	for _, t := range m.After.Tasks {
		runtime, known := duration(m.After.Job(t.Job).Annotations[runtimeKey])
		if t.Phase != cache.Running || !known {
			continue
		}
		end := t.Since.Add(runtime)
		ends[end] = append(ends[end], script.Step{Report: &script.Report{Outcome: scheduler.Finished, Job: t.Job, Task: t.ID}})
		if at.IsZero() || end.Before(at) {
			at = end
		}
	}
	if at.IsZero() {
		return m, false
	}
	return m.then(append([]script.Step{{Advance: at.Sub(m.Now)}}, ends[at]...)...), true
}

func setNodes(nodes []berth.Node) (steps []script.Step) {
	for _, n := range nodes {
		steps = append(steps, script.Step{SetNode: &n})
	}
	return steps
}

func TestAddedNodesStartTheirJobsAndNoneIsSpare(t *testing.T) {
	t.Parallel()
	added := 0
	moments(t, 80, func(m moment) {
		var kinds []outlook.Kind
		for i, n := range m.After.Nodes[:min(len(m.After.Nodes), 2)] {
			n.Name, n.Cordoned = fmt.Sprint("kind", i), false
			kinds = append(kinds, outlook.Kind{Node: n, Limit: 3, Price: float64(1 + i)})
		}
		addition, err := outlook.NodesToAdd(t.Context(), m.subject(), kinds)
		require.NoError(t, err)
		added += len(addition.Nodes)
		grown := m.then(setNodes(addition.Nodes)...)
		require.True(t, all(addition.Jobs, grown.runs), "not all of %v start in\n%v", addition.Jobs, &grown.history)
		for i, spare := range addition.Nodes {
			fewer := m.then(setNodes(slices.Delete(slices.Clone(addition.Nodes), i, i+1))...)
			asGood := all(m.After.Jobs, func(j schedtest.Job) bool { return fewer.runs(j.Name) || !grown.runs(j.Name) })
			require.False(t, asGood, "%v start without %s in\n%v", addition.Jobs, spare.Name, &fewer.history)
		}
	})
	assert.Positive(t, added)
}

func TestDrainingSpareNodesLeavesNoJobWaitingThatRan(t *testing.T) {
	t.Parallel()
	drained := 0
	moments(t, 100, func(m moment) {
		// The histories are crowded, so nothing could go unless there were more nodes.
		more := slices.Clone(m.After.Nodes)
		for i := range more {
			more[i].Name += "-copy"
		}
		m = m.then(setNodes(more)...)
		removal, err := outlook.NodesToRemove(t.Context(), m.subject())
		require.NoError(t, err)
		drained += len(removal.Drainable)
		var nodes []berth.Node
		for _, name := range slices.Concat(removal.Empty, removal.Drainable) {
			n := *m.After.Node(name)
			n.Drain = &berth.Drain{}
			nodes = append(nodes, n)
		}
		after := m.then(setNodes(nodes)...)
		for _, j := range m.After.Jobs {
			require.True(t, after.runs(j.Name) || !m.runs(j.Name), "job %s waits in\n%v", j.Name, &after.history)
		}
		for _, task := range after.After.Tasks {
			require.NotContains(t, removal.Drainable, task.Node, "%s stays in\n%v", task.ID, &after.history)
		}
	})
	assert.Positive(t, drained)
}
