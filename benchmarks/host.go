package main

import (
	"slices"
	"time"

	"github.com/berth/berth"
	"github.com/berth/berth/plugins"
	"github.com/berth/berth/scheduler"
)

// A host carries every plan out at once, and times its calls of the scheduler.
type host struct {
	*scheduler.Scheduler
	now   time.Time
	spent time.Duration
	// binds are all that were made, and evictions counts those.
	binds     []scheduler.Bind
	evictions int
	// stored, unless nil, takes in every plan.
	stored  *scheduler.Stored
	reports []scheduler.Report
}

// must stops at an error, which only a fault in the benchmark itself can cause.
func must(err error) {
	if err != nil {
		panic(err)
	}
}

func expect(ok bool, what string) {
	if !ok {
		panic("the benchmark did not measure what it says: " + what)
	}
}

func (h *host) timed(work func()) time.Duration {
	start := time.Now()
	work()
	took := time.Since(start)
	h.spent += took
	return took
}

// newHost makes a scheduler with the default plugins and the options, and tells it of the workload.
func newHost(w *workload, opts ...scheduler.Option) *host {
	h := &host{now: time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)}
	h.timed(func() {
		var err error
		h.Scheduler, err = scheduler.New(append([]scheduler.Option{scheduler.WithPlugins(plugins.Default()...)}, opts...)...)
		must(err)
		for _, n := range w.nodes {
			must(h.SetNode(n))
		}
		for _, q := range w.quotas {
			must(h.SetQuota(q))
		}
	})
	h.submit(w.jobs...)
	return h
}

// filled returns a host that has placed all that it can of the workload. Like a replay without restarts, it stores nothing.
func filled(w *workload, opts ...scheduler.Option) *host {
	h := newHost(w, append(opts, scheduler.WithoutStatuses())...)
	h.settle()
	return h
}

func (h *host) submit(jobs ...berth.Job) {
	h.timed(func() {
		for _, j := range jobs {
			j.Submitted = h.now
			must(h.SetJob(j))
		}
	})
}

func (h *host) plan() (plan scheduler.Plan) {
	h.timed(func() { plan = h.Schedule(h.now) })
	if h.stored != nil {
		h.stored.Apply(plan)
	}
	return plan
}

func (h *host) carryOut(plan scheduler.Plan) {
	h.reports = slices.Grow(h.reports[:0], len(plan.Evictions)+len(plan.Binds))
	for _, e := range plan.Evictions {
		h.reports = append(h.reports, e.Report(scheduler.Exited))
	}
	for _, b := range plan.Binds {
		h.reports = append(h.reports, b.Report(scheduler.Bound))
	}
	h.binds, h.evictions = append(h.binds, plan.Binds...), h.evictions+len(plan.Evictions)
	h.timed(func() { must(h.Report(h.reports...)) })
}

// settle runs cycles until one has nothing to do.
func (h *host) settle() {
	for plan := h.plan(); !plan.Empty() || plan.NextWake.Equal(h.now); plan = h.plan() {
		h.carryOut(plan)
	}
}

// end finishes a job of one task and removes it.
func (h *host) end(b scheduler.Bind) {
	h.timed(func() {
		must(h.Report(b.Report(scheduler.Finished)))
		h.RemoveJob(b.Job)
	})
}

// lap returns the time spent since the last lap.
func (h *host) lap() time.Duration {
	spent := h.spent
	h.spent = 0
	return spent
}
