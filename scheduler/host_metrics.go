package scheduler

import (
	"maps"
	"slices"

	"github.com/berth/berth/scheduler/internal/queue"
	"github.com/berth/berth/scheduler/internal/tally"
)

// A Metric is the value of one counter or gauge. The host adds any prefix to its name.
type Metric struct {
	Name   string
	Labels map[string]string
	Value  int64
	// Gauge says that the value may go down.
	Gauge bool
}

// Metrics returns a snapshot of the counters, sorted by name and labels, and then of the gauges.
//
//	attempts_total                                   tries at starting a job
//	binds_total, nominations_total                   tasks
//	evictions_total{action}                          tasks
//	hook_failures_total{plugin}
//	queueing_hints_total{plugin,result}              wake, sleep or error
//	requeue_nominations_total{plugin}
//	requeue_nomination_skipped_total{plugin,reason}
//	requeue_commits_total                            jobs requeued
//	requeue_rollbacks_total                          searches among nominees that found no plan
//	search_budget_exhausted_total
//	store_failures_total, store_failing              failed calls of Run's Store, and a gauge: 1 while it fails
//	queued_jobs{state}                               gauge: active, parked, gated or backing-off
//	jobs, nodes                                      gauges
//
// Counts of attempts, hints, rollbacks and searches measure cost, so shortcuts change them.
func (s *Scheduler) Metrics() []Metric {
	s.mu.Lock()
	defer s.mu.Unlock()
	metrics := convert(s.tally.Sorted(), func(c *tally.Counter) Metric {
		m := Metric{Name: c.Name, Value: c.Value}
		if len(c.Labels) > 0 {
			m.Labels = map[string]string{}
		}
		for pair := range slices.Chunk(c.Labels, 2) {
			m.Labels[pair[0]] = pair[1]
		}
		return m
	})
	for state := queue.Active; state <= queue.BackingOff; state++ {
		metrics = append(metrics, Metric{"queued_jobs", map[string]string{"state": state.String()}, int64(s.cycle.Queued(state)), true})
	}
	if s.loop.running {
		metrics = append(metrics, s.loop.storeFailing())
	}
	return append(metrics,
		Metric{Name: "jobs", Value: int64(len(s.store.Jobs())), Gauge: true},
		Metric{Name: "nodes", Value: int64(s.store.Present), Gauge: true})
}

// A Counter is a plugin's own counter, which appears in [Scheduler.Metrics].
type Counter struct{ counter *tally.Counter }

// Counter returns the counter of that name and those labels, which may be nil.
func (r *Registry) Counter(name string, labels map[string]string) Counter {
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		pairs = append(pairs, key, labels[key])
	}
	return Counter{r.scheduler.tally.Counter(name, pairs...)}
}

// Add adds n, unless it is negative or the hook runs for [Scheduler.Explain]. Only a hook may call it.
func (c Counter) Add(n int64) { c.counter.Add(n) }
