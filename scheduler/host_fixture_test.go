package scheduler_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/berth/berth"
	"github.com/berth/berth/scheduler"
)

var epoch = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

// host drives a scheduler by hand, and stores every plan.
type host struct {
	*scheduler.Scheduler
	t      *testing.T
	now    time.Time
	stored scheduler.Stored
}

func newHost(t *testing.T, opts ...scheduler.Option) *host {
	t.Helper()
	s, err := scheduler.New(opts...)
	require.NoError(t, err)
	return &host{Scheduler: s, t: t, now: epoch}
}

func gpus(n int64) berth.Resources { return berth.Resources{"gpu": n} }

func job(name string, priority, tasks int, each int64) berth.Job {
	return berth.Job{Name: name, Priority: priority, Groups: []berth.Group{{Count: tasks, Request: gpus(each)}}}
}

func (h *host) node(name string, size int64) {
	h.t.Helper()
	require.NoError(h.t, h.SetNode(berth.Node{Name: name, Allocatable: gpus(size)}))
}

func (h *host) submit(jobs ...berth.Job) {
	h.t.Helper()
	for _, j := range jobs {
		require.NoError(h.t, h.SetJob(j))
	}
}

func (h *host) report(reports ...scheduler.Report) {
	h.t.Helper()
	require.NoError(h.t, h.Report(reports...))
}

// after lets time pass, and runs one cycle.
func (h *host) after(d time.Duration) scheduler.Plan {
	h.now = h.now.Add(d)
	plan := h.Schedule(h.now)
	h.stored.Apply(plan)
	return plan
}

func (h *host) cycle() scheduler.Plan { return h.after(0) }

func (h *host) metric(name string, labels ...string) (sum int64) {
	for _, m := range h.Metrics() {
		if m.Name == name && (len(labels) == 0 || m.Labels[labels[0]] == labels[1]) {
			sum += m.Value
		}
	}
	return sum
}

// placed returns the binds of a plan as task@node.
func placed(plan scheduler.Plan) (list []string) {
	for _, b := range plan.Binds {
		list = append(list, b.Task+"@"+b.Node)
	}
	return list
}

func evicted(plan scheduler.Plan) (list []string) {
	for _, e := range plan.Evictions {
		list = append(list, e.Task)
	}
	return list
}

// hooks is a plugin made of one function.
type hooks func(*scheduler.Registry)

func (hooks) Name() string { return "test" }

func (h hooks) Register(r *scheduler.Registry) error {
	h(r)
	return nil
}

func with(register func(*scheduler.Registry)) scheduler.Option {
	return scheduler.WithPlugins(hooks(register))
}
