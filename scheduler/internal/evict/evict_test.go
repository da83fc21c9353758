package evict

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/berth/berth/cache"
	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/hook"
)

func TestTermsOfEachRule(t *testing.T) {
	const both = singly | whole
	for name, c := range map[string]struct {
		victim                                 spec
		points                                 int
		overdue                                bool
		preempt, reclaim, requeue, consolidate terms
	}{
		"lower":                   {victim: spec{priority: 4}, preempt: both, consolidate: both},
		"equal":                   {victim: spec{priority: 5}, consolidate: both},
		"higher":                  {victim: spec{priority: 6}},
		"lower, with points":      {victim: spec{priority: 4}, points: 2},
		"equal, with extras":      {victim: spec{priority: 5, minimum: 1}, preempt: singly, consolidate: both},
		"higher, with extras":     {victim: spec{priority: 6, minimum: 1}},
		"higher, in other quota":  {victim: spec{priority: 6, quota: "other"}, reclaim: both},
		"overdue, in other quota": {victim: spec{quota: "other"}, overdue: true, reclaim: both, requeue: whole, consolidate: both},
		"overdue and equal":       {victim: spec{priority: 5}, overdue: true, consolidate: both},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, "a")
			c.victim.name, c.victim.gpus, c.victim.on = "victim", 1, on("a", "a")
			victim, taker := r.add(c.victim), r.add(spec{name: "taker", priority: 5, gpus: 8})
			r.SetPoints(victim, c.points)
			if c.overdue {
				r.due[victim] = r.Now
			}
			for action, want := range map[string]terms{Preempt: c.preempt, Reclaim: c.reclaim, Requeue: c.requeue, Consolidate: c.consolidate} {
				source := r.planner.Source(taker, action)
				assert.Equal(t, want, source.rule.terms(victim), action)
				var listed stock
				source.rule.stock(&listed, r.Store, nil)
				assert.Equal(t, want != 0, listed.size == 2, "the stock of %s", action)
			}
		})
	}
}

func TestBoundOfANode(t *testing.T) {
	const s = time.Second
	for name, c := range map[string]struct {
		running []spec
		gpus    int64
		want    cost
	}{
		"idle room counts":            {[]spec{{gpus: 2, age: 9 * s}, {gpus: 2, age: s}}, 6, cost{count: 1, lost: 1000}},
		"one that is enough alone":    {[]spec{{gpus: 4, age: 9 * s}, {gpus: 2, age: s}, {gpus: 2, age: s}}, 4, cost{count: 1, lost: 9000}},
		"the lowest that are enough":  {[]spec{{gpus: 4, priority: 3}, {gpus: 2, priority: 1, age: s}, {gpus: 2, age: s}}, 4, cost{importance: 1, count: 2, lost: 2000}},
		"a gang is one job":           {[]spec{{gpus: 4, on: on("a", "a", "b"), age: s}}, 8, cost{count: 1, lost: 3000}},
		"a long run weighs more":      {[]spec{{gpus: 8, age: 16 * time.Hour}}, 8, cost{count: 3, lost: 2 * longRun}},
		"protected tasks leave none":  {[]spec{{gpus: 4, priority: 9}, {gpus: 4}}, 8, cost{}},
		"no node is large enough yet": {[]spec{{gpus: 8}}, 9, cost{}},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, "a", "b")
			for i, job := range c.running {
				job.name = fmt.Sprint("j", i)
				if job.on == nil {
					job.on = on("a")
				}
				r.add(job)
			}
			taker := r.add(spec{name: "taker", priority: 5, gpus: c.gpus})
			source := r.planner.Source(taker, Preempt)
			got, ok := new(bounder).bound(r.Node("a"), taker.Groups[0].Shape, source.rule, source.Covers, r.Now.UnixMilli())
			assert.Equal(t, c.want.count > 0, ok)
			assert.Equal(t, c.want, got)
		})
	}
}

func TestPreferenceAmongVictims(t *testing.T) {
	const m = time.Minute
	for name, c := range map[string]struct {
		running []spec
		taker   spec
		ousted  int32
		want    []string
	}{
		"lower priority before fewer jobs": {
			running: []spec{{name: "big", priority: 1, gpus: 8, on: on("a")}, {name: "x", gpus: 4, on: on("b")}, {name: "y", gpus: 4, on: on("b")}},
			taker:   spec{gpus: 8}, want: []string{"x@b", "y@b"},
		},
		"fewer jobs before less time, on one node": {
			running: []spec{{name: "old", gpus: 4, on: on("a"), age: 9 * m}, {name: "x", gpus: 2, on: on("a")}, {name: "y", gpus: 2, on: on("a")}, {name: "z", priority: 9, gpus: 8, on: on("b")}},
			taker:   spec{gpus: 4}, want: []string{"old@a"},
		},
		"less time, summed over a gang's tasks": {
			running: []spec{{name: "gang", gpus: 4, on: on("a", "a"), age: 2 * m}, {name: "one", gpus: 8, on: on("b"), age: 3 * m}},
			taker:   spec{gpus: 8}, want: []string{"one@b"},
		},
		"a long run weighs more than two jobs": {
			running: []spec{{name: "long", gpus: 8, on: on("a"), age: 16 * time.Hour}, {name: "x", gpus: 4, on: on("b")}, {name: "y", gpus: 4, on: on("b")}},
			taker:   spec{gpus: 8}, want: []string{"x@b", "y@b"},
		},
		"a job that was often evicted is left alone": {
			running: []spec{{name: "young", gpus: 8, on: on("a")}, {name: "old", gpus: 8, on: on("b"), age: m}},
			taker:   spec{gpus: 8}, ousted: oftenOusted, want: []string{"old@b"},
		},
		"one gang before two younger jobs": {
			running: []spec{{name: "x", gpus: 8, on: on("a")}, {name: "y", gpus: 8, on: on("b")}, {name: "gang", gpus: 8, on: on("c", "d"), age: m}},
			taker:   spec{gpus: 8, tasks: 2}, want: []string{"gang@c", "gang@d"},
		},
		"only extras of the same priority": {
			running: []spec{{name: "elastic", priority: 5, minimum: 1, gpus: 8, on: on("a", "b")}},
			taker:   spec{gpus: 8}, want: []string{"elastic@a"},
		},
		"never a minimum of the same priority": {
			running: []spec{{name: "elastic", priority: 5, minimum: 1, gpus: 8, on: on("a", "b")}},
			taker:   spec{gpus: 8, tasks: 2},
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			for _, job := range c.running {
				r.addNodes(job.on...)
				r.add(job)
			}
			r.Job(c.running[0].name).Ousted = c.ousted
			c.taker.name, c.taker.priority = "taker", 5
			taker := r.add(c.taker)
			got, _ := r.plan(r.planner, taker, r.planner.Source(taker, Preempt))
			assert.ElementsMatch(t, c.want, got)
		})
	}
}

// above is a pool that lets a unit go while its quota holds more than so many GPUs.
func (r *rig) above(gpus int64) hook.Pool {
	gpu := cache.Resource(store.RefTo(r.Pin("gpu")))
	return hook.Pool{Widens: true, MayTake: func(unit []cache.Task) bool {
		q := unit[0].Job().Quota()
		return q.Used(gpu)-q.Leaving(gpu) > gpus
	}}
}

func TestEachUnitIsLegalInItsTurn(t *testing.T) {
	for floor, want := range map[int64][]string{5: {"big@a", "small@a"}, 6: nil} {
		r := newRig(t, "a")
		// The youngest is met first, and is legal only if it goes last.
		r.add(spec{name: "small", quota: "q", gpus: 2, on: on("a"), age: time.Minute})
		r.add(spec{name: "big", quota: "q", gpus: 6, on: on("a")})
		r.offer(r.above(floor))
		taker := r.add(spec{name: "taker", gpus: 8})
		got, failure := r.plan(r.planner, taker, r.planner.Source(taker, Reclaim))
		assert.ElementsMatch(t, want, got)
		assert.NotEqual(t, OutOfBudget, failure.Outcome)
	}
}

func TestAGangRecoversFromAFirstNodeThatUsesUpThePool(t *testing.T) {
	r := newRig(t, "a", "b", "c")
	r.add(spec{name: "p1", quota: "p", gpus: 4, on: on("a")})
	r.add(spec{name: "q1", quota: "q", gpus: 4, on: on("a")})
	for _, at := range [][2]string{{"p", "b"}, {"q", "c"}} {
		for i := range 4 {
			r.add(spec{name: fmt.Sprint(at[0], "-", i), quota: at[0], gpus: 2, on: on(at[1])})
		}
	}
	r.offer(r.above(4))
	taker := r.add(spec{name: "taker", gpus: 8, tasks: 2})
	got, _ := r.plan(r.planner, taker, r.planner.Source(taker, Reclaim))
	assert.ElementsMatch(t, []string{"p-0@b", "p-1@b", "p-2@b", "p-3@b", "q-0@c", "q-1@c", "q-2@c", "q-3@c"}, got)
}

func TestAUnionKeepsEachActionAndShowsTheSetWhole(t *testing.T) {
	for limit, found := range map[int]bool{1: false, 2: true} {
		r := newRig(t, "a", "b")
		r.add(spec{name: "own", gpus: 4, on: on("a"), age: time.Minute})
		r.add(spec{name: "other", quota: "q", gpus: 4, on: on("a")})
		r.add(spec{name: "useless", gpus: 4, on: on("b")})
		r.add(spec{name: "safe", priority: 9, gpus: 4, on: on("b")})
		r.offer(r.above(0))
		r.hooks.SetFilters = []hook.Fn[func(*hook.Request, string, string) *hook.Refusal]{{
			Plugin: r.plugin,
			Call: func(q *hook.Request, _, _ string) *hook.Refusal {
				if len(q.Evicted()) > limit {
					return &hook.Refusal{Code: "budget"}
				}
				return nil
			},
		}}
		taker := r.add(spec{name: "taker", priority: 5, gpus: 8})
		plan, _ := r.planner.Plan(r.ask(taker), r.planner.Together(taker))
		var got, want []string
		for _, v := range plan.Victims {
			got = append(got, v.Task.Job.Name+" by "+v.Action)
		}
		if found {
			want = []string{"own by preempt", "other by reclaim"}
		}
		assert.Equal(t, want, got)
	}
}

func TestAFailureSaysWhyAndWhetherItIsProven(t *testing.T) {
	r := newRig(t, "a", "b", "c")
	victim := r.add(spec{name: "victim", gpus: 8, on: on("a")})
	r.add(spec{name: "second", gpus: 8, on: on("b")})
	r.add(spec{name: "safe", priority: 9, gpus: 8, on: on("c")})
	fail := func(s spec) Failure {
		j := r.add(s)
		got, failure := r.plan(r.planner, j, r.planner.Source(j, Preempt))
		require.Empty(t, got)
		return failure
	}
	assert.Equal(t, Failure{Action: Preempt, Outcome: NoCandidates, Closed: true}, fail(spec{name: "low", gpus: 8}))
	assert.Equal(t, Failure{Action: Preempt, Outcome: NotEnough, Relieved: true}, fail(spec{name: "wide", priority: 5, gpus: 8, tasks: 3}))

	pair := r.add(spec{name: "pair", priority: 5, gpus: 8, tasks: 2})
	r.NoteTaking(victim, pair)
	_, failure := r.plan(r.planner, pair, r.planner.Source(pair, Preempt))
	assert.Equal(t, Failure{Action: Preempt, Outcome: NotEnough, Relieved: true, Circle: true}, failure)

	r.planner.Budget = 1
	r.hooks.SetFilters = []hook.Fn[func(*hook.Request, string, string) *hook.Refusal]{{
		Plugin: r.plugin, Call: func(*hook.Request, string, string) *hook.Refusal { return &hook.Refusal{Code: "never"} },
	}}
	assert.Equal(t, OutOfBudget, fail(spec{name: "refused", priority: 5, gpus: 8}).Outcome)
}

// The walk, the index and the crowded node's shortcut must find what pricing every node finds (G8).
func TestShortcutsFindWhatThePlainSearchFinds(t *testing.T) {
	for seed, c := range []struct {
		nodes int
		size  int64
	}{{60, 8}, {60, 8}, {100, 8}, {100, 8}, {2, 400}} {
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		r := newRig(t)
		for i := range c.nodes {
			r.addNode(fmt.Sprint("n", i), c.size)
		}
		r.offer(r.above(int64(c.nodes) * c.size / 4))
		plain, plans, indexed := r.newPlanner(true), 0, 0
		for round := range 120 {
			r.fill(random, round)
			taker := r.add(spec{name: fmt.Sprint("taker", round), quota: "q0", priority: 2, tasks: 1 + random.IntN(3), gpus: 2 << random.IntN(3)})
			action := []string{Preempt, Reclaim}[random.IntN(2)]
			want, _ := r.plan(plain, taker, plain.Source(taker, action))
			got, _ := r.plan(r.planner, taker, r.planner.Source(taker, action))
			require.Equal(t, want, got, "seed %d, round %d", seed, round)
			plans += min(len(got), 1)
			if r.planner.frontier.climb.index != nil {
				indexed++
				r.planner.frontier.climb.index = nil
			}
			r.end(random)
			r.Now = r.Now.Add([]time.Duration{0, 0, time.Second, 10 * time.Minute, time.Hour, -time.Minute}[random.IntN(6)])
		}
		require.Greater(t, r.Evictable, fewTasks)
		assert.Greater(t, plans, 60)
		assert.Greater(t, indexed, 20)
	}
}

// fill starts jobs on all idle room: singles, gangs and elastic ones, of a few ages.
func (r *rig) fill(random *rand.Rand, round int) {
	for i := 0; ; i++ {
		job := spec{
			name: fmt.Sprint("j", round, "-", i), quota: fmt.Sprint("q", random.IntN(3)), priority: random.IntN(2), minimum: random.IntN(2),
			gpus: 1 << random.IntN(4), age: []time.Duration{0, 0, time.Minute, 9 * time.Hour}[random.IntN(4)],
		}
		gpu, tasks, idle := r.Pin("gpu").ID, cmp.Or(random.IntN(8)/6*3, 1), false
		for _, n := range r.ByName() {
			idle = idle || n.Idle.At(gpu) > 0
			if n.Idle.At(gpu) >= job.gpus && len(job.on) < tasks {
				job.on = append(job.on, n.Name)
			}
		}
		if !idle {
			return
		}
		if job.on != nil {
			r.add(job)
		}
	}
}

// end ends the jobs of a few random tasks.
func (r *rig) end(random *rand.Rand) {
	for range 3 {
		n := r.ByName()[random.IntN(len(r.ByName()))]
		if len(n.Tasks) > 0 {
			r.finish(n.Tasks[random.IntN(len(n.Tasks))].Job)
		}
	}
}
