package outlook_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/berth/berth"
	"github.com/berth/berth/plugins"
	"github.com/berth/berth/plugins/reservation"
	"github.com/berth/berth/scheduler"
	"github.com/berth/berth/scheduler/outlook"
	"github.com/berth/berth/scheduler/sim"
	"github.com/berth/berth/scheduler/sim/scenario"
)

type options = func() []scheduler.Option

func defaults() []scheduler.Option {
	return []scheduler.Option{scheduler.WithPlugins(plugins.Default()...)}
}

func reserving() []scheduler.Option {
	return append(defaults(), scheduler.WithPlugins(reservation.New()))
}

func subjectOf(t *testing.T, w *sim.Workload, opts options) (outlook.Subject, *sim.Result) {
	t.Helper()
	r, err := sim.Run(t.Context(), w, opts)
	require.NoError(t, err)
	return outlook.Subject{Scheduler: r.Scheduler, Options: opts, Now: sim.Clock(r.End)}, r
}

func read(t *testing.T, text string) outlook.Subject {
	t.Helper()
	s, err := scenario.Read("s", strings.NewReader(text))
	require.NoError(t, err)
	subject, _ := subjectOf(t, s.Workload, defaults)
	return subject
}

func kindsOf(t *testing.T, text string) (kinds []outlook.Kind) {
	t.Helper()
	list, err := scenario.ReadKinds("k", strings.NewReader(text))
	require.NoError(t, err)
	for _, k := range list {
		kinds = append(kinds, outlook.Kind{Node: k.Node, Limit: k.Copies, Price: k.Price})
	}
	return kinds
}

func TestWhyNoStartIsKnown(t *testing.T) {
	starts, err := outlook.Forecast(t.Context(), read(t, `
until: 2h
nodes: [{name: n, resources: {gpu: 4}}]
jobs:
  - {name: overrun, resources: {gpu: 2}, annotations: {kai.scheduler/expected-runtime: 1h}}
  - {name: removed, resources: {gpu: 2}, grace: 1h}
  - {name: behind, at: 1, resources: {gpu: 4}}
  - {name: huge, at: 1, resources: {gpu: 5}}
  - {name: next, at: 1, resources: {gpu: 2}, annotations: {kai.scheduler/expected-runtime: 1h}}
events: [{at: 90m, removeJob: removed}]`))
	require.NoError(t, err)
	require.Len(t, starts, 3)
	assert.Regexp(t, `^job "overrun" has no expected runtime or has overrun it`, starts[0].Why)
	assert.Regexp(t, `^no job's end would let it start$`, starts[1].Why)
	assert.Equal(t, outlook.Start{Job: "next", At: sim.Clock(150 * time.Minute)}, starts[2])
}

func TestNoOtherJobIsBlamedForOneThatIsHalted(t *testing.T) {
	starts, err := outlook.Forecast(t.Context(), read(t, `
until: 1m
nodes: [{name: n, resources: {gpu: 2}}]
jobs:
  - {name: endless, resources: {gpu: 1}}
  - {name: failed, resources: {gpu: 1}, maxRetries: 0}
  - {name: paused, resources: {gpu: 1}, suspended: true}
events: [{at: 1, crashTask: failed-0}]`))
	require.NoError(t, err)
	require.Len(t, starts, 1)
	assert.Equal(t, "paused", starts[0].Job)
	assert.Equal(t, "it is suspended", starts[0].Why)
}

func TestASubjectWithPluginsNeedsOptions(t *testing.T) {
	subject := cluster(0, job("j", 1, 1, ""))
	subject.Options = nil
	_, err := outlook.NodesToAdd(t.Context(), subject, nil)
	require.ErrorIs(t, err, berth.ErrInvalid)
	require.ErrorContains(t, err, "Subject.Options")

	subject.Scheduler, err = scheduler.New()
	require.NoError(t, err)
	_, err = outlook.Forecast(t.Context(), subject)
	require.NoError(t, err)
}

func TestAForecastEndsThoughCyclesNeverDo(t *testing.T) {
	subject := read(t, `
until: 1
nodes: [{name: n, resources: {gpu: 1}}]
jobs: [{name: a, resources: {gpu: 1}}, {name: never, resources: {gpu: 2}}]`)
	subject.Options = func() []scheduler.Option { return []scheduler.Option{scheduler.WithPlugins(ticking{})} }
	starts, err := outlook.Forecast(t.Context(), subject)
	require.NoError(t, err)
	assert.Zero(t, starts[0].At)
}

// ticking asks for another cycle after every one.
type ticking struct{}

func (ticking) Name() string { return "ticking" }

func (ticking) Register(r *scheduler.Registry) error {
	r.AddCycleFn(func(s *scheduler.Session) { s.WakeAt(s.Now().Add(time.Minute)) })
	return nil
}

func TestANamedVictimIsReplacedAndCompetes(t *testing.T) {
	subject := cluster(1)
	s := subject.Scheduler
	add := func(name string, priority int, expected string) {
		j := job(name, 0, 8, expected)
		j.Priority, j.MinAvailable = priority, 1
		require.NoError(t, s.SetJob(j))
		require.NoError(t, s.SetTask(berth.Task{Job: name, ID: "pod"}))
	}
	add("victim", 1, "3h")
	require.Len(t, s.Schedule(subject.Now).Binds, 1)
	add("urgent", 2, "1h")
	add("last", 0, "1h")
	starts, err := outlook.Forecast(t.Context(), subject)
	require.NoError(t, err)
	assert.Equal(t, []outlook.Start{{Job: "last", At: subject.Now.Add(4 * time.Hour)}, {Job: "urgent", At: subject.Now}}, starts)
}

func TestNodesToAdd(t *testing.T) {
	const sizes = "[{name: large, copies: 50, price: 8, resources: {gpu: 8, cpu: 64}}, {name: small, copies: 50, price: 1.5, resources: {gpu: 1, cpu: 8}}," +
		" {name: plain, copies: 50, price: 1, resources: {cpu: 64}}]"
	for name, c := range map[string]struct {
		scenario, kinds string
		want            map[string]int
		jobs            int
	}{
		"nothing waits":           {"nodes: [{name: n, resources: {gpu: 1}}]\njobs: [{name: j, resources: {gpu: 1}}]", sizes, map[string]int{}, 0},
		"the rest on a small one": {"jobs: [{name: j, copies: 17, resources: {gpu: 1}}]", sizes, map[string]int{"large": 2, "small": 1}, 17},
		"no GPUs for CPU work":    {"jobs: [{name: k, resources: {gpu: 8, cpu: 64}}, {name: j, copies: 4, resources: {cpu: 32}}]", sizes, map[string]int{"large": 1, "plain": 2}, 5},
		"idle room first":         {"nodes: [{name: large-0, resources: {gpu: 8}}]\njobs: [{name: j, tasks: 3, resources: {gpu: 8}}]", sizes, map[string]int{"large": 2}, 1},
		"only up to a quota's max": {
			"quotas: [{name: q, max: {gpu: 16}}]\njobs: [{name: j, copies: 9, quota: q, resources: {gpu: 8}}, {name: lost, quota: none, resources: {cpu: 1}}]",
			sizes, map[string]int{"large": 2}, 2,
		},
		"a gang beyond the limit":  {"jobs: [{name: j, tasks: 51, resources: {gpu: 8}}]", sizes, map[string]int{}, 0},
		"as many as the limit has": {"jobs: [{name: j, copies: 60, resources: {gpu: 8}}]", sizes, map[string]int{"large": 50}, 50},
		"a gang over two kinds": {
			"jobs: [{name: j, groups: [{name: a, resources: {gpu: 2}}, {name: b, resources: {fpga: 1}}]}]",
			"[{name: g, resources: {gpu: 8}}, {name: f, copies: 4, resources: {fpga: 1}}]", map[string]int{"g": 1, "f": 1}, 1,
		},
		"a gang in one rack": {
			"jobs: [{name: j, tasks: 3, resources: {gpu: 8}, topology: {required: rack}}]",
			"[{name: a, copies: 2, price: 1, resources: {gpu: 8}, labels: {rack: a}}, {name: b, copies: 9, price: 2, resources: {gpu: 8}, labels: {rack: b}}]",
			map[string]int{"b": 3}, 1,
		},
		"a host for each replica": {
			"jobs: [{name: j, tasks: 5, resources: {gpu: 1}, avoid: [{key: kubernetes.io/hostname}]}]",
			"[{name: a, copies: 9, resources: {gpu: 8}, labels: {kubernetes.io/hostname: a}}]", map[string]int{"a": 5}, 1,
		},
		"a host label that has the nodes' names": {
			"nodes: [{name: m, resources: {gpu: 4}, labels: {host: m}}]\njobs: [{name: j, tasks: 3, resources: {gpu: 1}, avoid: [{key: host}]}]",
			"[{name: a, copies: 9, resources: {gpu: 4}, labels: {host: x}}]", map[string]int{"a": 2}, 1,
		},
		"a host label that is unique to each node": {
			"nodes: [{name: m, resources: {gpu: 4}, labels: {host: h1}}, {name: n, resources: {gpu: 4}, labels: {host: h2}}]\n" +
				"jobs: [{name: j, tasks: 5, resources: {gpu: 1}, avoid: [{key: host}]}]",
			"[{name: a, copies: 9, resources: {gpu: 4}, labels: {host: x}}]", map[string]int{"a": 3}, 1,
		},
		"a host label that has the kind's name": {
			"jobs: [{name: j, tasks: 3, resources: {gpu: 1}, avoid: [{key: host}]}]",
			"[{name: a, copies: 9, resources: {gpu: 4}, labels: {host: a}}]", map[string]int{"a": 3}, 1,
		},
		"slices by a host label that the kind lacks": {
			"nodes: [{name: m, resources: {gpu: 4}, labels: {rack: r, host: m}}]\n" +
				"jobs: [{name: j, tasks: 4, resources: {gpu: 2}, topology: {required: rack, slices: [{level: host, size: 2}]}}]",
			"[{name: a, copies: 9, resources: {gpu: 4}, labels: {rack: r}}]", map[string]int{"a": 1}, 1,
		},
		"a selected label is no host's": {
			"jobs: [{name: j, tasks: 2, resources: {gpu: 4}, nodeSelector: {model: h100}}]",
			"[{name: h100, copies: 9, resources: {gpu: 4}, labels: {model: h100}}]", map[string]int{"h100": 2}, 1,
		},
		"shares by device": {
			"jobs: [{name: j, copies: 5, share: {gpu: 0.6}}]",
			"[{name: whole, copies: 9, resources: {gpu: 8}}, {name: a, copies: 9, resources: {gpu: 2}, devices: [gpu]}]", map[string]int{"a": 3}, 5,
		},
	} {
		addition, err := outlook.NodesToAdd(t.Context(), read(t, c.scenario), kindsOf(t, c.kinds))
		require.NoError(t, err, name)
		assert.Equal(t, c.want, addition.Counts, name)
		assert.Len(t, addition.Jobs, c.jobs, name)
	}
}

func TestBadKindsAndACancelledQuestion(t *testing.T) {
	subject, n := cluster(0, job("j", 1, 1, "")), berth.Node{Name: "n"}
	_, err := outlook.NodesToAdd(t.Context(), subject, []outlook.Kind{{Node: n, Limit: -1}, {Node: n, Price: math.NaN()}, {}})
	require.ErrorIs(t, err, berth.ErrInvalid)
	assert.Regexp(t, "limit is negative.*used twice.*price must be.*name", err.Error())

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = outlook.Forecast(ctx, subject)
	require.ErrorIs(t, err, context.Canceled)
	_, err = outlook.NodesToAdd(ctx, subject, nil)
	require.ErrorIs(t, err, context.Canceled)
	_, err = outlook.NodesToRemove(ctx, subject)
	require.ErrorIs(t, err, context.Canceled)
}

func TestNodesToRemove(t *testing.T) {
	pinned := func(job, node, more string) string {
		return fmt.Sprintf("  - {name: %s, nodePreferences: [{weight: 100, selector: [{key: host, operator: In, values: [%s]}]}], %s}\n", job, node, more)
	}
	var nodes strings.Builder
	for _, name := range strings.Fields("a b c d e empty") {
		fmt.Fprintf(&nodes, "  - {name: %s, resources: {gpu: 8}, labels: {host: %[1]s}}\n", name)
	}
	removal, err := outlook.NodesToRemove(t.Context(), read(t, "until: 1\nnodes:\n"+nodes.String()+"jobs:\n"+
		pinned("home", "a", "resources: {gpu: 3}")+
		pinned("movable", "b", "resources: {gpu: 2}")+
		pinned("protected", "c", "resources: {gpu: 1}, preemptible: false")+
		pinned("cooling", "d", "resources: {gpu: 1}, annotations: {volcano.sh/cooldown-time: 1h}")+
		"  - {name: tied, resources: {gpu: 1}, nodeSelector: {host: e}}"))
	require.NoError(t, err)
	assert.Equal(t, []string{"empty"}, removal.Empty)
	assert.Subset(t, removal.Drainable, []string{"b"})
	assert.Subset(t, []string{"a", "b"}, removal.Drainable)
}

// asked is when the random workloads' questions are put. All their jobs have arrived by then.
const asked = 30 * time.Minute

func randomNode(random *rand.Rand, name string) berth.Node {
	return berth.Node{
		Name: name, Allocatable: berth.Resources{"gpu": 2 << random.IntN(3), "cpu": 8000 << random.IntN(3)},
		Devices: []string{"gpu"}, Labels: map[string]string{"rack": fmt.Sprint(random.IntN(2))},
	}
}

// randomWorkload has quotas, gangs, extras, shares, topology, graces and cooldowns, and runtimes that are as expected.
func randomWorkload(random *rand.Rand, nodes, jobs int) *sim.Workload {
	w := &sim.Workload{Until: new(asked), Quotas: []berth.Quota{
		{Name: "a", Min: berth.Resources{"gpu": 4}}, {Name: "b", Min: berth.Resources{"gpu": 2}, Max: berth.Resources{"gpu": 12}},
	}}
	for i := range nodes {
		w.Nodes = append(w.Nodes, randomNode(random, fmt.Sprint("node-", i)))
	}
	for i := range jobs {
		runtime := time.Duration(5+random.IntN(90)) * time.Minute
		j := job(fmt.Sprint("job-", i), 1+random.IntN(3), 1<<random.IntN(3), runtime.String())
		j.Quota, j.Priority, j.Grace = w.Quotas[random.IntN(2)].Name, random.IntN(3), time.Duration(random.IntN(3))*2*time.Minute
		g := &j.Groups[0]
		g.Request["cpu"] = 1000 << random.IntN(4)
		switch random.IntN(6) {
		case 0:
			g.Request["gpu"], g.Share = 0, berth.Resources{"gpu": 300}
		case 1:
			j.Topology = &berth.Topology{Required: "rack"}
		case 2:
			j.MinAvailable = 1
		case 3:
			j.Annotations["volcano.sh/cooldown-time"] = "10m"
		}
		w.Jobs = append(w.Jobs, sim.Job{Job: j, At: time.Duration(random.IntN(31)) * time.Minute, Runtime: runtime})
	}
	return w
}

func eachSeed(t *testing.T, test func(t *testing.T, random *rand.Rand, opts options)) {
	t.Helper()
	seeds := uint64(100)
	if testing.Short() {
		seeds = 20
	}
	for seed := range seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { test(t, rand.New(rand.NewPCG(seed, 1)), []options{defaults, reserving}[seed%2]) })
	}
}

func TestAForecastIsExactWhenRuntimesAreAsExpected(t *testing.T) {
	known := 0
	eachSeed(t, func(t *testing.T, random *rand.Rand, opts options) {
		w := randomWorkload(random, 4, 20)
		subject, r := subjectOf(t, w, opts)
		metrics := r.Scheduler.Metrics()
		starts, err := outlook.Forecast(t.Context(), subject)
		require.NoError(t, err)
		require.Len(t, starts, len(r.Waiting))
		assert.Equal(t, metrics, r.Scheduler.Metrics(), "the question changes nothing")

		real := map[string]time.Time{}
		w.Until = nil
		_, err = sim.Run(t.Context(), w, opts, sim.OnDecision(func(d sim.Decision) {
			if d.Op == sim.Bind && d.Time > asked && real[d.Job].IsZero() {
				real[d.Job] = sim.Clock(d.Time)
			}
		}))
		require.NoError(t, err)
		for _, start := range starts {
			assert.Equal(t, real[start.Job], start.At, start.Job)
			assert.Equal(t, start.At.IsZero(), start.Why != "", start.Job)
			if !start.At.IsZero() {
				known++
			}
		}
	})
	assert.Greater(t, known, 50)
}

// frozen makes tasks exit at once and never finish, so that only a change of nodes does anything.
func frozen(w *sim.Workload) *sim.Workload {
	for i := range w.Jobs {
		w.Jobs[i].Runtime, w.Jobs[i].Job.Grace = sim.Forever, 0
		w.Jobs[i].At = min(w.Jobs[i].At, asked-time.Second)
		w.Jobs[i].Annotations = nil
	}
	return w
}

// after replays w with events at the time of the question, and returns the result and who then waits.
func after(t *testing.T, w *sim.Workload, opts options, events []sim.Event) (*sim.Result, []string) {
	t.Helper()
	changed := *w
	changed.Events = events
	_, r := subjectOf(t, &changed, opts)
	var waiting []string
	for _, job := range r.Waiting {
		waiting = append(waiting, job.Job)
	}
	return r, waiting
}

func TestAddedNodesStartTheirJobsAndNoneIsSpare(t *testing.T) {
	added := 0
	eachSeed(t, func(t *testing.T, random *rand.Rand, opts options) {
		w := frozen(randomWorkload(random, 2, 12))
		var kinds []outlook.Kind
		for i := range 3 {
			kinds = append(kinds, outlook.Kind{Node: randomNode(random, fmt.Sprint("kind", i)), Limit: random.IntN(5), Price: float64(random.IntN(4))})
		}
		subject, _ := subjectOf(t, w, opts)
		addition, err := outlook.NodesToAdd(t.Context(), subject, kinds)
		require.NoError(t, err)
		waitingWith := func(nodes []berth.Node) []string {
			var events []sim.Event
			for i := range nodes {
				events = append(events, sim.Event{At: asked, SetNode: &nodes[i]})
			}
			_, waiting := after(t, w, opts, events)
			return waiting
		}
		before, waiting := waitingWith(nil), waitingWith(addition.Nodes)
		assert.ElementsMatch(t, addition.Jobs, slices.DeleteFunc(before, func(job string) bool { return slices.Contains(waiting, job) }))
		end := 0
		for _, k := range kinds {
			count := addition.Counts[k.Node.Name]
			assert.LessOrEqual(t, count, k.Limit)
			if end += count; count > 0 {
				assert.NotSubset(t, waiting, waitingWith(slices.Delete(slices.Clone(addition.Nodes), end-1, end)), "one %s is spare", k.Node.Name)
			}
		}
		added += len(addition.Nodes)
	})
	assert.Greater(t, added, 20)
}

func TestDrainingTheSpareNodesLeavesNoJobWaitingThatRan(t *testing.T) {
	drainable := 0
	eachSeed(t, func(t *testing.T, random *rand.Rand, opts options) {
		w := frozen(randomWorkload(random, 10, 16))
		for i := range len(w.Jobs) / 2 { // they leave gaps
			w.Jobs[i].At, w.Jobs[i].Runtime = time.Duration(i), asked-time.Minute
		}
		subject, _ := subjectOf(t, w, opts)
		removal, err := outlook.NodesToRemove(t.Context(), subject)
		require.NoError(t, err)
		nodes := slices.Concat(removal.Empty, removal.Drainable)
		var drains []sim.Event
		for _, node := range nodes {
			drains = append(drains, sim.Event{At: asked, DrainNode: node})
		}
		_, before := after(t, w, opts, nil)
		r, waiting := after(t, w, opts, drains)
		assert.Subset(t, before, waiting)
		for _, j := range w.Jobs {
			status, _ := r.Scheduler.Status(j.Name)
			for _, task := range status.Tasks {
				assert.True(t, task.Phase == scheduler.PhaseFinished || !slices.Contains(nodes, task.Node), "%s is still on %s", task.ID, task.Node)
			}
		}
		drainable += len(removal.Drainable)
	})
	assert.Positive(t, drainable)
}
