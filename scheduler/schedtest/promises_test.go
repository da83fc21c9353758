package schedtest_test

import (
	"cmp"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/berth/berth/cache"
	"github.com/berth/berth/scheduler"
	"github.com/berth/berth/scheduler/schedtest"
	"github.com/berth/berth/scheduler/sim/script"
)

// subject is a plugin written as one function.
type subject func(*scheduler.Registry)

func (subject) Name() string { return "subject" }

func (s subject) Register(r *scheduler.Registry) error {
	s(r)
	return nil
}

func (s subject) options() []scheduler.Option { return []scheduler.Option{scheduler.WithPlugins(s)} }

// fewTasks gates every job while more than one task runs. Its hint wakes for one kind of event, or for all if that is zero.
func fewTasks(wakes scheduler.EventKind) subject {
	return func(r *scheduler.Registry) {
		r.AddPreEnqueueFn(func(s *scheduler.Session, _ cache.Job) scheduler.Verdict {
			running := 0
			for j := range s.Cluster().Jobs() {
				running += j.Count(cache.Running)
			}
			if running > 1 {
				return scheduler.Refuse("crowded")
			}
			return scheduler.Allow
		})
		r.AddQueueingHintFn(func(_ *scheduler.Session, _ cache.Job, _ scheduler.Reason, e scheduler.Event) (bool, error) {
			return e.Kind() == wakes || wakes == 0, nil
		})
	}
}

// curfew gates every job for the first minute, and lets say what its refusal tells of that.
func curfew(say func(refusal scheduler.Verdict, end time.Time) scheduler.Verdict) subject {
	return func(r *scheduler.Registry) {
		r.AddPreEnqueueFn(func(s *scheduler.Session, _ cache.Job) scheduler.Verdict {
			if end := script.Start().Add(time.Minute); s.Now().Before(end) {
				return say(scheduler.Refuse("curfew"), end)
			}
			return scheduler.Allow
		})
	}
}

func curfewOffBy(d time.Duration) subject {
	return curfew(func(v scheduler.Verdict, end time.Time) scheduler.Verdict { return v.Until(end.Add(d)) })
}

// packer scores by idle GPUs, and if fickle turns that round with each task that is placed.
func packer(fickle bool) subject {
	return func(r *scheduler.Registry) {
		gpu, sign := r.Resource("gpu"), 1.0
		r.AddEventFn(func(_ *scheduler.Session, e scheduler.Event) {
			if fickle && e.Kind() == scheduler.TaskPlaced {
				sign = -sign
			}
		})
		r.AddCachedNodeOrderFn(func(cache.Shape) func(cache.NodeState) float64 {
			return func(n cache.NodeState) float64 { return sign * float64(n.Idle(gpu)) }
		})
	}
}

func jobOrder(compare func(a, b int) int) subject {
	return func(r *scheduler.Registry) {
		r.AddJobOrderFn(func(a, b cache.Job) int { return compare(int(a.Name()[1]), int(b.Name()[1])) })
	}
}

// anyNode prefers whichever node a map yields first.
func anyNode(r *scheduler.Registry) {
	r.AddPreferredNodeFn(func(s *scheduler.Session, _ cache.Task) (cache.Node, bool) {
		nodes := map[cache.Node]bool{}
		for n := range s.Cluster().Nodes() {
			nodes[n] = true
		}
		for n := range nodes {
			return n, true
		}
		return cache.Node{}, false
	})
}

func TestWrongPluginsAreCaught(t *testing.T) {
	for name, tc := range map[string]struct {
		plugin subject
		broken schedtest.Rule
	}{
		"a hint that misses evictions and removals": {fewTasks(scheduler.TaskGone), schedtest.Hint},
		"a missing deadline":                        {curfew(func(v scheduler.Verdict, _ time.Time) scheduler.Verdict { return v }), schedtest.Deadline},
		"a late deadline":                           {curfewOffBy(time.Second), schedtest.Deadline},
		"an early deadline":                         {curfewOffBy(-time.Second), schedtest.Deadline},
		"a cached scorer with state":                {packer(true), schedtest.Cacheable},
		"an order that goes in a circle":            {jobOrder(func(a, b int) int { return ((a-b)%3+4)%3 - 1 }), schedtest.Order},
		"an order in which each goes first":         {jobOrder(func(int, int) int { return -1 }), schedtest.Order},
		"the order of a map":                        {anyNode, schedtest.Determinism},
		"a victim order in which each goes first": {func(r *scheduler.Registry) {
			r.AddVictimOrderFn(func(_, _ cache.Task) int { return -1 })
		}, schedtest.Order},
		"a panic": {func(r *scheduler.Registry) {
			r.AddVictimFilterFn(func(*scheduler.Session, scheduler.Victim) scheduler.Verdict { panic("oops") })
		}, schedtest.NoFailure},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			suite := schedtest.Suite{Options: tc.plugin.options}
			_, err := suite.Run()
			var f *schedtest.Failure
			require.ErrorAs(t, err, &f)
			require.Equal(t, tc.broken, f.Rule, f)
			assert.LessOrEqual(t, len(f.Script.Steps), 10, "not shrunk: %v", f)
			if tc.broken == schedtest.Determinism {
				return
			}
			assert.Equal(t, "subject", f.Plugin)

			// What is printed must fail in the same way when it is read back.
			_, file, _ := strings.Cut(f.Error(), "\n\n")
			history, err := script.Read("printed", strings.NewReader(file))
			require.NoError(t, err)
			var again *schedtest.Failure
			require.ErrorAs(t, suite.Play(*history), &again)
			assert.Equal(t, f.Rule, again.Rule)
			assert.Equal(t, f.Step, again.Step)
		})
	}
}

func TestRightPluginsPass(t *testing.T) {
	for name, plugin := range map[string]subject{
		"hint":     fewTasks(0),
		"deadline": curfewOffBy(0),
		"cached":   packer(false),
		"order":    jobOrder(func(a, b int) int { return cmp.Compare(a%3, b%3) }),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			schedtest.Check(t, schedtest.Suite{Options: plugin.options, Runs: many(t, 60)})
		})
	}
}

// TestGeneralHooks puts the core through the hooks that no reference plugin uses, and ones that are not monotonic.
func TestGeneralHooks(t *testing.T) {
	t.Parallel()
	plugin := subject(func(r *scheduler.Registry) {
		gpu, closed := r.Resource("gpu"), ""
		scheduler.AddNotifyFn(r, func(node string) error {
			closed = node
			return nil
		})
		r.AddNodeFilterFn(func(_ *scheduler.Session, c scheduler.Candidate) scheduler.Verdict {
			if c.Node.Name() == closed || c.State.Idle(gpu)-c.Task.Shape().Request(gpu) == 3 {
				return scheduler.Refuse("unlucky")
			}
			return scheduler.Allow
		})
		r.AddNodeOrderFn(func(_ *scheduler.Session, c scheduler.Candidate) float64 { return float64(c.State.Idle(gpu) % 3) })
		r.AddVictimOrderFn(func(a, b cache.Task) int { return cmp.Compare(a.Shape().Request(gpu), b.Shape().Request(gpu)) })
		r.AddVictimFilterFn(func(_ *scheduler.Session, v scheduler.Victim) scheduler.Verdict {
			if strings.HasSuffix(v.Task.ID(), "2") {
				return scheduler.Refuse("third")
			}
			return scheduler.Allow
		})
		r.AddVictimSetFilterFn(func(_ *scheduler.Session, set scheduler.VictimSet) scheduler.Verdict {
			if len(set.Tasks) > 2 {
				return scheduler.Refuse("too-many")
			}
			return scheduler.Allow
		})
	})
	closing := rapid.Map(rapid.SampledFrom([]string{"", "n0", "n1"}), func(node string) script.Step { return script.Notify("subject", node) })
	coverage := schedtest.Check(t, schedtest.Suite{Options: plugin.options, Histories: schedtest.Generators{Steps: closing}.Histories(), Runs: many(t, 120)})
	for _, code := range []string{"unlucky", "third", "too-many"} {
		assert.Positive(t, coverage.Reasons[code], code)
	}
}

func TestInvariantIsNamed(t *testing.T) {
	_, err := schedtest.Suite{Config: "actions: allocate", Invariants: []schedtest.Invariant{{
		Rule: "the ban on binds",
		Check: func(c *schedtest.Cycle) error {
			if len(c.Binds) > 0 {
				return errors.New("a bind")
			}
			return nil
		},
	}}}.Run()
	require.ErrorContains(t, err, `the suite's invariant "the ban on binds" does not hold at step`)
	require.ErrorContains(t, err, "config: {actions: allocate}\nsteps:\n  - {setNode: {name: n")
}

func TestBadSettings(t *testing.T) {
	_, err := schedtest.Suite{Options: func() []scheduler.Option { return []scheduler.Option{scheduler.WithSearchBudget(0)} }}.Run()
	require.ErrorContains(t, err, "search budget")

	t.Setenv("BERTH_HISTORIES", "many")
	_, err = schedtest.Suite{}.Run()
	require.ErrorContains(t, err, "BERTH_HISTORIES")
}
