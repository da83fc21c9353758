package schedtest_test

import (
	"cmp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/berth/berth/cache"
	"github.com/berth/berth/plugins"
	"github.com/berth/berth/scheduler"
	"github.com/berth/berth/scheduler/schedtest"
	"github.com/berth/berth/scheduler/sim/script"
)

// Four plugins such as users write. Each is right, unless it is given one of the faults that it knows.

type planted struct {
	name, fault string
	register    func(r *scheduler.Registry, fault string)
}

func (p planted) Name() string { return p.name }

func (p planted) Register(r *scheduler.Registry) error {
	p.register(r, p.fault)
	return nil
}

const markKey = "marked"

func marks(r *scheduler.Registry) func(cache.Job) bool {
	return scheduler.AddJobParseFn(r, func(m *scheduler.Metadata) (bool, string) {
		value, _ := m.JobAnnotation(markKey)
		return value == "true", ""
	}).Job
}

// seats lets three tasks of marked jobs run.
func seats(r *scheduler.Registry, fault string) {
	marked := marks(r)
	r.AddAdmissionFn(func(s *scheduler.Session, q scheduler.Request) scheduler.Verdict {
		if !marked(q.Job()) {
			return scheduler.Allow
		}
		used := 0
		for j := range s.Cluster().Jobs() {
			if marked(j) {
				used += j.Count(cache.Running) + j.Count(cache.Claimed)
			}
		}
		if fault == "counts victims" {
			used += len(q.Victims())
		}
		refusal := scheduler.Refuse("seats")
		switch {
		case used+q.Len() <= 3:
			return scheduler.Allow
		case fault == "for the class":
			return refusal.ForClass()
		case fault == "in one quota":
			return refusal.InQuota(q.Job().Quota())
		case fault == "wakes on exits only":
			return refusal.WakeOn(scheduler.TaskGone, scheduler.TaskLeaving, scheduler.ClaimDropped, scheduler.JobRemoved)
		}
		return refusal
	})
	r.AddQueueingHintFn(func(_ *scheduler.Session, _ cache.Job, _ scheduler.Reason, e scheduler.Event) (bool, error) {
		if fault == "misses finished tasks" && e.Cause() == "finished" {
			return false, nil
		}
		return e.Kind() != scheduler.NodeSet, nil
	})
}

// pairs lets no more than two tasks of marked jobs go together, and none in its first half minute.
func pairs(r *scheduler.Registry, fault string) {
	marked := marks(r)
	r.AddVictimSetFilterFn(func(_ *scheduler.Session, set scheduler.VictimSet) scheduler.Verdict {
		n := 0
		for _, t := range set.Tasks {
			if marked(t.Job()) {
				n++
			}
		}
		if n > 2 || fault == "refuses a single task" && n == 1 {
			return scheduler.Refuse("pairs")
		}
		return scheduler.Allow
	})
	r.AddVictimFilterFn(func(s *scheduler.Session, v scheduler.Victim) scheduler.Verdict {
		job := v.Task.Job()
		end := job.StartedAt().Add(30 * time.Second)
		switch {
		case !marked(job):
			return scheduler.Allow
		case fault == "looks at other victims" && job.Count(cache.Leaving) > 0:
			return scheduler.Refuse("one-by-one")
		case !s.Now().Before(end):
			return scheduler.Allow
		case fault == "no deadline":
			return scheduler.Refuse("young")
		}
		return scheduler.Refuse("young").Until(end)
	})
}

// window lets marked jobs start only from the second minute to the fifth, and puts jobs with short names first.
func window(r *scheduler.Registry, fault string) {
	marked, opens, asked := marks(r), script.Start().Add(2*time.Minute), 0
	r.AddPreEnqueueFn(func(s *scheduler.Session, j cache.Job) scheduler.Verdict {
		asked++
		closes := opens.Add(3 * time.Minute)
		switch {
		case !marked(j) || fault == "counts its calls" && asked > 40:
			return scheduler.Allow
		case !s.Now().Before(closes):
			return scheduler.Refuse("window")
		case !s.Now().Before(opens) && fault == "closes unannounced":
			return scheduler.Allow
		case !s.Now().Before(opens):
			return scheduler.AllowUntil(closes)
		case fault == "late deadline":
			return scheduler.Refuse("window").Until(opens.Add(time.Second))
		}
		return scheduler.Refuse("window").Until(opens)
	})
	r.AddJobOrderFn(func(a, b cache.Job) int {
		if fault == "orders by what runs" {
			return cmp.Compare(a.Count(cache.Running), b.Count(cache.Running))
		}
		return cmp.Compare(len(a.Name()), len(b.Name()))
	})
}

// apart keeps a marked job's tasks off the nodes of other marked jobs, and packs.
func apart(r *scheduler.Registry, fault string) {
	marked, gpu, sign := marks(r), r.Resource("gpu"), -1.0
	r.AddNodeFilterFn(func(_ *scheduler.Session, c scheduler.Candidate) scheduler.Verdict {
		for t := range c.Node.Tasks() {
			if t.Phase() != cache.Running || t.Job() == (cache.Job{}) || t.Job() == c.Task.Job() || !marked(t.Job()) || !marked(c.Task.Job()) {
				continue
			}
			if fault == "for the class" {
				return scheduler.Refuse("apart").ForClass()
			}
			return scheduler.Refuse("apart")
		}
		return scheduler.Allow
	})
	r.AddEventFn(func(_ *scheduler.Session, e scheduler.Event) {
		if fault == "caches what changes" && e.Kind() == scheduler.JobRemoved {
			sign = -sign
		}
	})
	r.AddCachedNodeOrderFn(func(cache.Shape) func(cache.NodeState) float64 {
		return func(n cache.NodeState) float64 { return sign * float64(n.Idle(gpu)) }
	})
}

var plantedPlugins = map[string]func(*scheduler.Registry, string){"seats": seats, "pairs": pairs, "window": window, "apart": apart}

// plantedSuite is what a user would write: the default plugins, one more, and values for its annotation.
func plantedSuite(name, fault string) schedtest.Suite {
	annotations := map[string]*rapid.Generator[string]{markKey: rapid.SampledFrom([]string{"true", "true", "false"})}
	return schedtest.Suite{
		Histories: schedtest.Generators{Annotations: annotations}.Histories(),
		Options: func() []scheduler.Option {
			return []scheduler.Option{scheduler.WithPlugins(append(plugins.Default(), planted{name, fault, plantedPlugins[name]})...)}
		},
	}
}

func TestADefaultRunCatchesPlantedFaults(t *testing.T) {
	for _, tc := range []struct {
		plugin, fault string
		rule          schedtest.Rule
		says          string
	}{
		{"seats", "counts victims", schedtest.Monotonic, `its admission hook refuses job \w+ with the victims`},
		{"seats", "for the class", schedtest.Hint, `its ForClass`},
		{"seats", "in one quota", schedtest.Hint, `its InQuota let job \w+, which it had refused with "seats", sleep through the event`},
		{"seats", "wakes on exits only", schedtest.Hint, `its WakeOn let .* the event job-changed of job`},
		{"seats", "misses finished tasks", schedtest.Hint, `its hint let .* the event task-gone \(finished\) of task`},
		{"pairs", "refuses a single task", schedtest.Monotonic, `its set filter allows`},
		{"pairs", "looks at other victims", schedtest.Independent, `its victim filter`},
		{"pairs", "no deadline", schedtest.Deadline, `young`},
		{"window", "late deadline", schedtest.Deadline, `window`},
		{"window", "closes unannounced", schedtest.Deadline, `AllowUntil`},
		{"window", "orders by what runs", schedtest.Order, `its order of jobs`},
		{"window", "counts its calls", "", ``},
		{"apart", "for the class", schedtest.Hint, `its ForClass`},
		{"apart", "caches what changes", schedtest.Cacheable, `one node state`},
	} {
		t.Run(tc.plugin+" "+tc.fault, func(t *testing.T) {
			t.Parallel()
			coverage, err := plantedSuite(tc.plugin, tc.fault).Run()
			var f *schedtest.Failure
			require.ErrorAs(t, err, &f)
			words, _, _ := strings.Cut(f.Error(), "\n\n")
			t.Logf("history %d: %s", coverage.Histories, words)
			assert.Regexp(t, `^plugin .*"`+tc.plugin+`"`, words)
			if tc.rule != "" {
				assert.Equal(t, tc.rule, f.Rule, f)
				assert.Equal(t, tc.plugin, f.Plugin)
				assert.Regexp(t, tc.says, f.Detail)
				assert.LessOrEqual(t, strings.Count(f.Detail, "\n"), 1)
			}
		})
	}
}

func TestThePluginsPassWithoutTheirFaults(t *testing.T) {
	for name := range plantedPlugins {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			suite := plantedSuite(name, "")
			suite.Runs = many(t, 100)
			assert.Positive(t, schedtest.Check(t, suite).Reasons[name])
		})
	}
}
