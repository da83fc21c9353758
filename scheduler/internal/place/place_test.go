package place

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/berth/berth"
	"github.com/berth/berth/cache"
	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/hook"
	"github.com/berth/berth/scheduler/internal/rank"
	"github.com/berth/berth/scheduler/internal/tally"
)

// A rig is a store with a plain and an indexed placer, whose only scorer packs GPUs.
type rig struct {
	*store.Store
	t           testing.TB
	hooks       *hook.Set
	plain, fast *Placer
	meter       tally.Meter
}

// newRig makes a node of each "block/rack/host:gpus". A dash stands for a missing label.
func newRig(t testing.TB, nodes string) *rig {
	r := &rig{Store: store.New(), t: t, hooks: &hook.Set{Plugins: []*hook.Plugin{{ID: 1}}}}
	r.Now = time.Unix(1000, 0)
	gpu := cache.Resource(store.RefTo(r.Pin("gpu")))
	r.hooks.CachedScorers = fn(r, func(cache.Shape) func(cache.NodeState) float64 {
		return func(n cache.NodeState) float64 { return -float64(n.Idle(gpu)) }
	})
	r.plain, r.fast = New(r.Store, r.hooks, rank.New(r.Store, r.hooks, true), true), New(r.Store, r.hooks, rank.New(r.Store, r.hooks, false), false)
	for node := range strings.FieldsSeq(nodes) {
		path, size, _ := strings.Cut(node, ":")
		values := strings.Split(path, "/")
		spec := berth.Node{Name: values[len(values)-1], Labels: map[string]string{}, Allocatable: gpus(int64(size[0] - '0'))}
		for i, key := range levels[len(levels)-len(values):] {
			if values[i] != "-" {
				spec.Labels[key] = values[i]
			}
		}
		require.NoError(t, r.SetNode(&spec))
	}
	return r
}

var levels = []string{"block", "rack", "host"}

func fn[F any](r *rig, call F) []hook.Fn[F] {
	return []hook.Fn[F]{{Plugin: r.hooks.Plugins[0], Call: call}}
}

func gpus(n int64) berth.Resources { return berth.Resources{"gpu": n} }

func group(tasks int, each int64) berth.Group { return berth.Group{Count: tasks, Request: gpus(each)} }

func groups(list ...berth.Group) []berth.Group { return list }

func app(name string) []berth.Requirement {
	return []berth.Requirement{{Key: "app", Operator: berth.In, Values: []string{name}}}
}

func labelled(name string) map[string]string { return map[string]string{"app": name} }

func (r *rig) job(spec berth.Job) *store.Job {
	if spec.Name == "" {
		spec.Name = fmt.Sprint("j", len(r.Jobs()))
	}
	require.NoError(r.t, spec.Validate())
	parsed := make([]*store.Parsed, len(spec.Groups))
	for i := range parsed {
		parsed[i] = &store.Parsed{}
	}
	require.NoError(r.t, r.SetJob(r.Job(spec.Name), &spec, parsed))
	return r.Job(spec.Name)
}

// run binds a job's first tasks to some nodes. A name that ends in ? gets a claim, and one in ! a task that is leaving.
func (r *rig) run(j *store.Job, nodes string) {
	for i, name := range strings.Fields(nodes) {
		task, n := j.Groups[0].Tasks[i], r.Node(strings.TrimRight(name, "?!"))
		if strings.HasSuffix(name, "?") {
			r.Claim(task, n, "preempt")
			continue
		}
		r.Bind(task, n)
		if strings.HasSuffix(name, "!") {
			r.Evict(task, "preempt", "")
		}
	}
}

func (r *rig) ask(p *Placer, j *store.Job) *Ask {
	return p.Ask(j, Attempt{Hooks: r.hooks.For(j, &hook.Log{}), Found: &Findings{}, Meter: &r.meter})
}

func nodesOf(placed []hook.Assignment) string {
	var names []string
	for _, at := range placed {
		names = append(names, at.Node.Name)
	}
	return strings.Join(names, " ")
}

// fit places a job with both placers, which must agree, and in a way that holds.
func (r *rig) fit(j *store.Job, view store.View) []hook.Assignment {
	fit := (*Placer).Fit
	for _, claim := range j.Claims {
		fit = (*Placer).FitClaims
		r.Try(claim, store.Pending, nil)
	}
	mark := r.Mark()
	defer r.Rollback(0)
	want, _ := fit(r.plain, r.ask(r.plain, j), view)
	got, ok := fit(r.fast, r.ask(r.fast, j), view)
	require.Equal(r.t, nodesOf(want), nodesOf(got), "the indexed placer differs from the plain one")
	require.Equal(r.t, mark, r.Mark())
	if ok {
		require.True(r.t, r.plain.Holds(r.ask(r.plain, j), view, got), "%s does not hold", nodesOf(got))
	}
	return got
}

func with(g berth.Group, edit func(*berth.Group)) berth.Group {
	edit(&g)
	return g
}

func least(tasks int) func(*berth.Group) { return func(g *berth.Group) { g.MinAvailable = tasks } }

func within(t berth.Topology) func(*berth.Group) { return func(g *berth.Group) { g.Topology = &t } }

func TestFit(t *testing.T) {
	type other struct {
		berth.Job
		on string
	}
	web := func(on string) []other {
		return []other{{berth.Job{Labels: labelled("web"), Groups: groups(group(len(strings.Fields(on)), 1))}, on}}
	}
	rack, pairs := berth.Topology{Required: "rack"}, []berth.Slice{{Level: "host", Size: 2}}
	byRack, byHost := []berth.Spread{{Key: "rack", MaxSkew: 1}}, []berth.Affinity{{Key: "host"}}
	webByRack, besideWeb := []berth.Spread{{Key: "rack", MaxSkew: 1, Selector: app("web")}}, []berth.Affinity{{Key: "rack", Selector: app("web")}}
	for name, c := range map[string]struct {
		nodes  string
		others []other
		job    berth.Job
		// runs has the nodes of the job's tasks that run already.
		runs string
		view store.View
		want string
	}{
		"each task sees those before it": {nodes: "a:3 b:2", job: berth.Job{Groups: groups(group(3, 1))}, want: "b b a"},
		"a group's minimum comes first": {
			nodes: "a:2 b:2", want: "a a b",
			job: berth.Job{MinAvailable: 3, Groups: groups(group(4, 1), with(group(1, 2), least(1)))},
		},
		"a group that fits nowhere stops the job": {
			nodes: "a:8", job: berth.Job{MinAvailable: 2, Groups: groups(group(4, 1), with(group(1, 9), least(1)))},
		},
		"roles interleave": {nodes: "a:7 b:7", job: berth.Job{Groups: groups(group(2, 3), group(4, 2))}, want: "a a a b b b"},

		"one rack":                         {nodes: "r/a:1 s/b:1 s/c:1", job: berth.Job{Topology: &rack, Groups: groups(group(2, 1))}, want: "b c"},
		"a node without a label is unused": {nodes: "-/a:4 r/b:1", job: berth.Job{Topology: &rack, Groups: groups(group(2, 1))}},
		"a domain is a path": {
			nodes: "x/r/a:1 y/r/b:1", job: berth.Job{Topology: &berth.Topology{Levels: levels, Required: "rack"}, Groups: groups(group(2, 1))},
		},
		"preferred goes wider": {
			nodes: "r/a:1 s/b:1", job: berth.Job{Topology: &berth.Topology{Preferred: "rack"}, Groups: groups(group(2, 1))}, want: "a b",
		},
		"but not while it is patient": {
			nodes: "r/a:1 s/b:1", job: berth.Job{Topology: &berth.Topology{Preferred: "rack", Patience: time.Minute}, Groups: groups(group(2, 1))},
		},
		"an extra joins its gang": {
			nodes: "r/a:1 s/b:1 s/c:4", job: berth.Job{MinAvailable: 1, Topology: &rack, Groups: groups(group(2, 1))}, runs: "b", want: "c",
		},
		"extras start a slice at a time": {
			nodes: "a:3 b:2", job: berth.Job{MinAvailable: 2, Topology: &berth.Topology{Slices: pairs}, Groups: groups(group(6, 1))}, runs: "a a", want: "b b",
		},
		"a minimum may leave a slice short": {
			nodes: "a:1 b:2", want: "b b a",
			job: berth.Job{MinAvailable: 3, Groups: groups(with(group(4, 1), within(berth.Topology{Slices: pairs})))},
		},
		"a lost task completes its slice": {
			nodes: "a:4 b:4", job: berth.Job{Topology: &berth.Topology{Slices: pairs}, Groups: groups(group(4, 1))}, runs: "a a b", want: "b",
		},
		"unlike groups share the rack": {
			nodes: "r/a:4 s/b:2 s/c:3", job: berth.Job{Topology: &rack, Groups: groups(group(1, 3), group(2, 1))}, want: "c b b",
		},
		"each group has its own rack": {
			nodes: "x/r/a:2 y/r/b:2 y/s/c:3", want: "c c c b b",
			job: berth.Job{
				Topology: &berth.Topology{Levels: levels, Required: "block"},
				Groups:   groups(with(group(3, 1), within(rack)), with(group(2, 1), within(rack))),
			},
		},
		"a rack that has room but too few hosts": {
			nodes: "r/a:3 s/b:2 s/c:2", job: berth.Job{Topology: &rack, Avoid: byHost, Groups: groups(group(2, 1))}, want: "b c",
		},
		"a spread inside a block": {
			nodes: "x/r/a:4 x/s/b:4", want: "a b a b",
			job: berth.Job{Topology: &berth.Topology{Levels: levels, Required: "block"}, Spread: byRack, Groups: groups(group(4, 1))},
		},

		"spread":                      {nodes: "r/a:4 r/b:4 s/c:4", job: berth.Job{Spread: byRack, Groups: groups(group(4, 1))}, want: "a c a c"},
		"a full domain still counts":  {nodes: "r/a:4 s/b:0", job: berth.Job{Spread: byRack, Groups: groups(group(2, 1))}},
		"a spread needs the key":      {nodes: "-/a:1 r/b:4", job: berth.Job{Spread: byRack, Groups: groups(group(2, 1))}, want: "b b"},
		"too few domains":             {nodes: "r/a:4", job: berth.Job{Spread: []berth.Spread{{Key: "rack", MaxSkew: 1, MinDomains: 2}}, Groups: groups(group(2, 1))}},
		"a spread counts claims":      {nodes: "r/a:4 s/b:4", others: web("a?"), job: berth.Job{Labels: labelled("web"), Spread: webByRack, Groups: groups(group(1, 1))}, want: "b"},
		"and not leaving tasks":       {nodes: "r/a:4 s/b:4", others: web("a!"), job: berth.Job{Labels: labelled("web"), Spread: webByRack, Groups: groups(group(1, 1))}, want: "a"},
		"nor a task that is no match": {nodes: "r/a:4 s/b:4", others: web("a"), job: berth.Job{Spread: webByRack, Groups: groups(group(1, 1))}, want: "a"},
		"the selector narrows the domains": {
			nodes: "r/a:4 s/b:4", want: "a a",
			job: berth.Job{Spread: byRack, Groups: groups(with(group(2, 1), func(g *berth.Group) { g.NodeSelector = map[string][]string{"rack": {"r"}} }))},
		},
		"a claim's spread is protected": {
			nodes: "r/a:4 s/b:4", job: berth.Job{Labels: labelled("web"), Groups: groups(group(1, 1))}, want: "b",
			others: []other{{berth.Job{Labels: labelled("web"), Spread: webByRack, Groups: groups(group(1, 1))}, "a?"}},
		},
		"a soft spread refuses nothing": {
			nodes: "-/a:1 r/b:2 s/c:1", job: berth.Job{Spread: []berth.Spread{{Key: "rack", MaxSkew: 1, Soft: true}}, Groups: groups(group(4, 1))}, want: "c b b a",
		},

		"near":        {nodes: "r/a:1 s/b:1 s/c:4", others: web("b"), job: berth.Job{Near: besideWeb, Groups: groups(group(1, 1))}, want: "c"},
		"near nobody": {nodes: "r/a:1", job: berth.Job{Near: besideWeb, Groups: groups(group(1, 1))}},
		"a claim is near itself": {
			nodes: "r/a:1 s/b:1", others: web("b"), runs: "a?", want: "a",
			job: berth.Job{Labels: labelled("web"), Near: besideWeb, Groups: groups(group(1, 1))},
		},
		"near itself backtracks": {nodes: "r/a:1 s/b:4", job: berth.Job{Near: []berth.Affinity{{Key: "rack"}}, Groups: groups(group(2, 1))}, want: "b b"},
		"softly near": {
			nodes: "r/a:1 s/b:1 s/c:1", others: web("b"), want: "c a",
			job: berth.Job{Near: []berth.Affinity{{Key: "rack", Selector: app("web"), Soft: true}}, Groups: groups(group(2, 1))},
		},

		"avoid":                     {nodes: "r/a:2 r/b:1 s/c:4", others: web("a"), job: berth.Job{Avoid: besideWeb, Groups: groups(group(1, 1))}, want: "c"},
		"avoid needs no key":        {nodes: "-/a:3", others: web("a"), job: berth.Job{Avoid: besideWeb, Groups: groups(group(1, 1))}, want: "a"},
		"a leaving task is avoided": {nodes: "r/a:3", others: web("a!"), job: berth.Job{Avoid: besideWeb, Groups: groups(group(1, 1))}},
		"but not once it has gone":  {nodes: "r/a:3", others: web("a!"), job: berth.Job{Avoid: besideWeb, Groups: groups(group(1, 1))}, view: store.Later, want: "a"},
		"avoid works both ways": {
			nodes: "r/a:2 s/b:4", job: berth.Job{Labels: labelled("web"), Groups: groups(group(1, 1))}, want: "b",
			others: []other{{berth.Job{Avoid: besideWeb, Groups: groups(group(1, 1))}, "a?"}},
		},
		"and between groups": {
			nodes: "a:4 b:4", runs: "a", want: "b",
			job: berth.Job{Groups: groups(with(group(1, 1), func(g *berth.Group) { g.Avoid = byHost }), group(1, 1))},
		},
		"a preference outweighs packing": {
			nodes: "r/a:1 s/b:4", want: "b",
			job: berth.Job{Groups: groups(with(group(1, 1), func(g *berth.Group) {
				g.NodePreferences = []berth.NodePreference{{Weight: 1, Requirements: []berth.Requirement{{Key: "rack", Operator: berth.NotIn, Values: []string{"r"}}}}}
			}))},
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, c.nodes)
			for _, o := range c.others {
				r.run(r.job(o.Job), o.on)
			}
			j := r.job(c.job)
			r.run(j, c.runs)
			require.Equal(t, c.want, nodesOf(r.fit(j, c.view)))
		})
	}
}

func TestHoldsRefusesWhatBreaksARule(t *testing.T) {
	for name, c := range map[string]struct {
		job       berth.Job
		good, bad string
	}{
		"required": {berth.Job{Topology: &berth.Topology{Required: "rack"}}, "a b a b", "a a b c"},
		"slices":   {berth.Job{Topology: &berth.Topology{Slices: []berth.Slice{{Level: "host", Size: 2}}}}, "a c a c", "a a a b"},
		"spread":   {berth.Job{Spread: []berth.Spread{{Key: "rack", MaxSkew: 1}}}, "a c c b", "a b a c"},
		"near":     {berth.Job{Near: []berth.Affinity{{Key: "rack"}}}, "a b a b", "a b a c"},
		"room":     {berth.Job{}, "a a a b", "a a a a"},
	} {
		r := newRig(t, "r/a:3 r/b:3 s/c:3")
		c.job.Groups = groups(group(4, 1))
		j := r.job(c.job)
		for nodes, want := range map[string]bool{c.good: true, c.bad: false} {
			var placed []hook.Assignment
			for i, node := range strings.Fields(nodes) {
				placed = append(placed, hook.Assignment{Task: j.Groups[0].Tasks[i], Node: r.Node(node)})
			}
			require.Equal(t, want, r.fast.Holds(r.ask(r.fast, j), store.Now, placed), "%s: %s", name, nodes)
		}
	}
}

func TestCheckNamesTheCulprits(t *testing.T) {
	r := newRig(t, "r/a:4 r/b:4 s/c:4 t/d:4")
	web := r.job(berth.Job{Labels: labelled("web"), Groups: groups(group(3, 1))})
	r.run(web, "a a c?")
	j := r.job(berth.Job{Avoid: []berth.Affinity{{Key: "rack", Selector: app("web")}}, Groups: groups(group(1, 1))})
	for node, want := range map[string]*hook.Refusal{"b": {Culprits: web.Groups[0].Tasks[:2]}, "c": {Incurable: true}, "d": nil} {
		ok, refusal := r.fast.Check(r.ask(r.fast, j), j.Groups[0].Tasks[0], r.Node(node), store.Later)
		require.Equal(t, want == nil, ok, node)
		require.Equal(t, want, refusal, node)
	}
}

func TestScopes(t *testing.T) {
	patient := &berth.Topology{Preferred: "rack", Patience: time.Minute}
	for name, c := range map[string]struct {
		job  berth.Job
		busy string
		want []string
	}{
		"a plain job may go anywhere":          {want: []string{"anywhere"}},
		"the racks that are large enough":      {job: berth.Job{Topology: &berth.Topology{Required: "rack"}}, want: []string{"b c", "d e"}},
		"a preferred level narrows nothing":    {job: berth.Job{Topology: &berth.Topology{Preferred: "rack"}}, want: []string{"a b c d e"}},
		"tasks that must be near each other":   {job: berth.Job{Near: []berth.Affinity{{Key: "rack"}}}, want: []string{"b c", "d e"}},
		"nobody is evicted for a tighter fit":  {job: berth.Job{Topology: patient}, busy: "b d"},
		"a patient job that fits nowhere else": {job: berth.Job{Topology: patient}, busy: "a b c d", want: []string{"b c", "d e"}},
	} {
		r := newRig(t, "r/a:1 s/b:1 s/c:1 t/d:1 t/e:1")
		r.run(r.job(berth.Job{Groups: groups(group(4, 1))}), c.busy)
		c.job.Groups = groups(group(2, 1))
		var got []string
		for scope := range r.fast.Scopes(r.ask(r.fast, r.job(c.job))) {
			if scope == nil {
				got = append(got, "anywhere")
				continue
			}
			var names []string
			for _, n := range scope.Nodes {
				names = append(names, n.Name)
			}
			got = append(got, strings.Join(names, " "))
		}
		require.Equal(t, c.want, got, name)
	}
}

func TestAShareTakesTheDeviceWithTheHighestScore(t *testing.T) {
	r := newRig(t, "")
	require.NoError(t, r.SetNode(&berth.Node{Name: "a", Allocatable: gpus(3), Devices: []string{"gpu"}}))
	share := func(thousandths int64) *store.Job {
		return r.job(berth.Job{Groups: groups(berth.Group{Count: 1, Share: gpus(thousandths)})})
	}
	r.run(share(500), "a")
	j := share(400)
	require.Equal(t, map[string][]int{"gpu": {0}}, r.fit(j, store.Now)[0].Devices.Map(), "the fullest, without a scorer")
	r.hooks.DeviceScorers = fn(r, func(d hook.Device) float64 { return float64(min(d.Index, 1)) })
	require.Equal(t, map[string][]int{"gpu": {1}}, r.fit(j, store.Now)[0].Devices.Map())
}

func TestNodesOnWhichBindsFailedComeLast(t *testing.T) {
	for name, c := range map[string]struct {
		topology *berth.Topology
		want     string
	}{
		"plain":    {nil, "a b c a b"},
		"one rack": {&berth.Topology{Required: "rack"}, "a b c a b"},
	} {
		r := newRig(t, "r/a:1 s/b:2 s/c:3")
		j := r.job(berth.Job{Topology: c.topology, Groups: groups(group(1, 1))})
		var tried []hook.Assignment
		for range 5 {
			at := r.fit(j, store.Now)[0]
			tried = append(tried, at)
			r.DropClaims(j, store.CauseBound)
			r.Bind(at.Task, at.Node)
			r.Report(j.Name, at.Task.ID, at.Task.Token, store.BindFailed, "")
		}
		require.Equal(t, c.want, nodesOf(tried), name)
	}
}

func TestMonotonic(t *testing.T) {
	byHost, pairs := []berth.Affinity{{Key: "host"}}, &berth.Topology{Slices: []berth.Slice{{Level: "rack", Size: 2}}}
	for name, c := range map[string]struct {
		job  berth.Job
		want bool
	}{
		"slices":                   {berth.Job{Topology: pairs}, true},
		"one on each host":         {berth.Job{Avoid: byHost}, true},
		"both":                     {berth.Job{Topology: pairs, Avoid: byHost}, false},
		"apart by two labels":      {berth.Job{Avoid: []berth.Affinity{{Key: "host"}, {Key: "rack"}}}, false},
		"near what may be evicted": {berth.Job{Near: []berth.Affinity{{Key: "rack", Selector: app("web")}}}, false},
		"a spread":                 {berth.Job{Spread: []berth.Spread{{Key: "rack", MaxSkew: 1}}}, false},
	} {
		r := newRig(t, "r/a:1")
		c.job.Groups = groups(group(2, 1))
		require.Equal(t, c.want, r.fast.Monotonic(r.ask(r.fast, r.job(c.job))), name)
	}
}
