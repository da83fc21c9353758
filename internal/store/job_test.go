package store

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/berth/berth"
)

func TestWaitedAddsUpTheTimeBelowTheMinimum(t *testing.T) {
	f := newFixture(t, plainNode("n", 1))
	spec := berth.Job{Name: "j", Submitted: epoch.Add(-time.Hour), Groups: []berth.Group{times(1, whole(1))}}
	j := f.set(spec)
	task := j.Groups[0].Tasks[0]
	for i, c := range []struct {
		then  func()
		hours time.Duration
	}{
		{func() {}, 2},
		{func() { f.BindAt(task, f.on()) }, 2},
		{func() { f.Evict(task, "preempt", "") }, 3},
		{func() { spec.Suspended = true; f.set(spec) }, 3},
		{func() { spec.Suspended = false; f.set(spec) }, 4},
	} {
		c.then()
		f.Settle(j)
		f.Now = f.Now.Add(time.Hour)
		assert.Equal(t, c.hours*time.Hour, j.Waited(f.Now), "step %d", i)
	}
}

func TestPointsMoveAJobInTheQueueAndAmongVictims(t *testing.T) {
	f := newFixture(t, plainNode("n", 1))
	first, second := f.task("first", whole(1)), f.task("second", whole(1))
	f.BindAt(second, f.on())
	f.SetPoints(second.Job, 2)
	assert.Positive(t, CompareJobs(first.Job, second.Job))
	assert.Equal(t, 2, f.DefaultQuota.Victims[0].Priority)
	assert.Zero(t, second.Job.Priority)

	top := f.set(berth.Job{Name: "top", Priority: math.MaxInt, Groups: []berth.Group{{}}})
	f.SetPoints(top, 5)
	assert.Equal(t, math.MaxInt, top.Rank)
}

func TestBackoff(t *testing.T) {
	for _, c := range []struct {
		Backoff
		want time.Duration
	}{
		{Backoff{Failures: 1}, time.Second},
		{Backoff{Failures: 9}, 256 * time.Second},
		{Backoff{Failures: maxFailures}, LongBackoff},
		{Backoff{Failures: 5, Brief: true}, BriefBackoff},
	} {
		assert.True(t, c.Holds(epoch), "it holds until a cycle has seen it")
		c.stamp(epoch)
		assert.Equal(t, c.want, c.Until.Sub(epoch))
		assert.False(t, c.Holds(c.Until))
	}
}

func TestTakingsAreTransitiveUntilDemandChanges(t *testing.T) {
	for name, c := range map[string]struct {
		change  func(fixture)
		cleared bool
	}{
		"the same node":  {func(f fixture) { f.nodes(plainNode("n", 1)) }, false},
		"the same job":   {func(f fixture) { f.task("a", whole(1)) }, false},
		"another node":   {func(f fixture) { f.nodes(plainNode("n", 2)) }, true},
		"a new job":      {func(f fixture) { f.task("d", whole(1)) }, true},
		"a removed job":  {func(f fixture) { f.RemoveJob("b") }, true},
		"a quota":        {func(f fixture) { require.NoError(t, f.SetQuota(berth.Quota{Name: "q"})) }, true},
		"a foreign task": {func(f fixture) { require.NoError(t, f.SetTask(&berth.Task{ID: "t", Node: "n"})) }, true},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, plainNode("n", 1))
			first, second, third := f.task("a", whole(1)).Job, f.task("b", whole(1)).Job, f.task("c", whole(1)).Job
			f.NoteTaking(first, second)
			f.NoteTaking(second, third)
			c.change(f)
			assert.Equal(t, !c.cleared, f.HasTaken(first, third))
			assert.False(t, f.HasTaken(third, first))
		})
	}
}

func TestAJobOfAWhatIfLeavesNoTrace(t *testing.T) {
	f := newFixture(t, plainNode("n", 1))
	a, b := f.task("a", whole(1)).Job, f.task("b", whole(1)).Job
	f.NoteTaking(a, b)
	seq, events := f.Seq, len(f.Events)
	spec := berth.Job{Name: "j", Quota: "q", Groups: []berth.Group{times(2, whole(1))}}
	require.NoError(t, f.WithJob(&spec, []*Parsed{unparsed}, func(j *Job) {
		assert.True(t, j.Ready())
		assert.False(t, f.HasTaken(a, b), "submitting it would change demand")
		f.TryPlaceAt(j.Groups[0].Tasks[0], f.on())
	}))
	assert.Equal(t, []any{seq, events, (*Job)(nil), (*Quota)(nil)}, []any{f.Seq, len(f.Events), f.Job("j"), f.Quota("q")})
	assert.True(t, f.HasTaken(a, b))
	spec.Name = "a"
	assert.ErrorIs(t, f.WithJob(&spec, []*Parsed{unparsed}, nil), berth.ErrInvalid)
}

func TestWhatBecomesOfAClaimAhead(t *testing.T) {
	report := func(outcome Outcome) func(fixture, *Task) {
		return func(f fixture, t *Task) { f.Report("j", t.ID, t.Exit.Token, outcome, "") }
	}
	for name, c := range map[string]struct {
		named bool
		then  func(fixture, *Task)
		// heir is the task that has the claim in the end.
		heir string
	}{
		"the task exits":     {then: report(HasExited), heir: "j-0"},
		"it finishes":        {then: report(HasFinished)},
		"its eviction fails": {then: report(EvictionFailed)},
		"its job is removed": {then: func(f fixture, _ *Task) { f.RemoveJob("j") }},
		"a named one is replaced": {named: true, heir: "new", then: func(f fixture, _ *Task) {
			f.RemoveTask("j", "old")
			require.NoError(t, f.SetTask(&berth.Task{Job: "j", ID: "new"}))
		}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, plainNode("n", 1), plainNode("other", 1))
			j := f.set(berth.Job{Name: "j", Groups: []berth.Group{times(one(!c.named), whole(1))}})
			if c.named {
				require.NoError(t, f.SetTask(&berth.Task{Job: "j", ID: "old"}))
			}
			task := j.Groups[0].Tasks[0]
			f.Bind(task, f.Node("other"))
			f.Evict(task, "drain", "")
			token := f.ClaimAhead(task, f.on(), "drain").Token
			require.False(t, f.room(Later).Fits(task.Shape))
			require.NoError(t, f.Verify())

			c.then(f, task)
			assert.Zero(t, j.Ahead())
			if c.heir == "" {
				assert.Empty(t, j.Claims)
				return
			}
			assert.Equal(t, []*Task{j.Task(c.heir)}, j.Claims)
			assert.Equal(t, token, j.Claims[0].Token)
		})
	}
}

func TestVerifyNoticesAWrongSum(t *testing.T) {
	for want, spoil := range map[string]func(*Store, int64){
		`node "n": idle`:      func(s *Store, by int64) { s.Node("n").Idle[0] += by },
		`quota "": used`:      func(s *Store, by int64) { s.DefaultQuota.Used[0] += by },
		`quota "": demand`:    func(s *Store, by int64) { s.DefaultQuota.demand[0] += by },
		"the cluster: total":  func(s *Store, by int64) { s.Total[0] += by },
		"counts by phase":     func(s *Store, by int64) { s.Job("j").In[Claimed] += int32(by) },
		"count of evictable ": func(s *Store, by int64) { s.Evictable += int(by) },
	} {
		f := newFixture(t, plainNode("n", 2))
		f.BindAt(f.task("j", whole(1)), f.on())
		spoil(f.Store, 1)
		assert.ErrorContains(t, f.Verify(), want)
		spoil(f.Store, -1)
	}
}
