package schedtest

import (
	"cmp"
	"errors"
	"reflect"
	"runtime/debug"
	"slices"
	"time"

	"github.com/berth/berth/cache"
	"github.com/berth/berth/scheduler"
	"github.com/berth/berth/scheduler/internal/hook"
	"github.com/berth/berth/scheduler/sim/script"
)

// A lockstep is the [script.Target] that plays one history on three schedulers, and checks each plan.
type lockstep struct {
	suite    Suite
	coverage *Coverage
	// alter, unless nil, changes the hooks of the schedulers that take shortcuts, and alterAll those of all three.
	alter, alterAll func(*hook.Set)
	// step is the one being played, counted from 1.
	step      int
	sightings []sighting

	// subject is the scheduler under test, and plain takes no shortcuts.
	subject, plain *scheduler.Scheduler
	twin           twin
	policy         policy

	books *Books
	// saved are the books as of the last plan, or nil if no call has come since.
	saved     *Books
	stored    scheduler.Stored
	restarted bool
	// preview is of the job that the last call has submitted, or nil.
	preview   *scheduler.Preview
	previewed string
	// last is the last cycle, and said the explanations of the last quiet one.
	last Cycle
	said []scheduler.Explanation
}

// play returns the first rule that the history breaks, or nil.
func (l *lockstep) play(history script.Script) (f *Failure) {
	defer func() {
		if problem := recover(); problem != nil {
			f = broke(NoFailure, "panic: %v\n%s", problem, debug.Stack())
		}
		if f != nil {
			f.Step, f.Script = l.step, history
		}
	}()
	l.books = &Books{}
	host, err := script.NewHost(l)
	for err == nil && l.step < len(history.Steps) {
		l.step++
		err = l.excuse(host.Play(history.Steps[l.step-1]))
	}
	if f, ok := errors.AsType[*Failure](err); ok || err == nil {
		return f
	}
	switch {
	case errors.Is(err, script.ErrRestless):
		return broke(G7, "%v", err)
	case errors.Is(err, script.ErrBusy):
		return broke(G8, "%v", err)
	case l.step > 0:
		return broke(G9, "%v", err)
	}
	return broke(NoFailure, "%v", err)
}

// excuse drops the errors of a step that break no rule.
func (l *lockstep) excuse(err error) error {
	if f, ok := errors.AsType[*Failure](err); ok {
		return f
	}
	// Evictions need not stop under time slicing.
	if errors.Is(err, script.ErrRefused) || errors.Is(err, script.ErrRestless) && l.policy.EqualPriority {
		return nil
	}
	return err
}

func (l *lockstep) create(stored scheduler.Stored, more ...scheduler.Option) (*scheduler.Scheduler, error) {
	// A work limit cuts cycles by their cost, which shortcuts change.
	s, err := scheduler.New(slices.Concat(l.suite.options(), more, []scheduler.Option{scheduler.WithStored(stored), scheduler.WithWorkLimit(0)})...)
	if err != nil {
		return nil, err
	}
	// Histories restart, and the books are held against the statuses.
	s.View(func(session *scheduler.Session) { cycleOf(session).KeepStatuses() })
	if l.alterAll != nil {
		hooks, _ := inside(s)
		l.alterAll(hooks)
	}
	return s, nil
}

func (l *lockstep) createFast(stored scheduler.Stored) (*scheduler.Scheduler, error) {
	s, err := l.create(stored)
	if err == nil && l.alter != nil {
		hooks, _ := inside(s)
		l.alter(hooks)
	}
	return s, err
}

func (l *lockstep) Start(stored scheduler.Stored) (err error) {
	// The twin runs on only if the crash changes nothing. When a foreign task began
	// to leave is in no status, and a plan that repeats a bind does not evict it.
	lossy := l.saved != nil || slices.ContainsFunc(l.books.Tasks, func(t Task) bool {
		return t.Job == "" && t.Phase != cache.Running || t.Phase == cache.Running && t.unconfirmed
	})
	if l.restarted = l.subject != nil; l.restarted {
		l.coverage.Restarts++
	}
	if lossy || !l.restarted {
		if l.twin.Scheduler, err = l.createFast(l.twin.stored); err != nil {
			return err
		}
	} else {
		l.twin.apart = true
	}
	if l.subject, err = l.createFast(stored); err != nil {
		return err
	}
	if l.plain, err = l.create(stored, scheduler.WithoutShortcuts()); err != nil {
		return err
	}
	l.policy.watch(inside(l.plain))
	l.change()
	l.books = l.saved.Clone()
	l.books.crash()
	return nil
}

// change comes before any change of the books between cycles.
func (l *lockstep) change() {
	l.preview = nil
	if l.saved == nil {
		l.saved = l.books.Clone()
	}
}

func (l *lockstep) Call(step script.Step) error {
	var preview *scheduler.Preview
	if step.SetJob != nil && l.saved == nil && l.last.Quiet {
		// The twin is never asked, so its plans show whether asking changes anything.
		if p, err := l.subject.Preview(*step.SetJob); err == nil {
			preview, l.previewed = &p, step.SetJob.Name
		}
	}
	err := step.Call(l.subject)
	if plain, twin := step.Call(l.plain), step.Call(l.twin.Scheduler); (err == nil) != (plain == nil) || (err == nil) != (twin == nil) {
		return broke(G9, "three schedulers answer one call with %v, %v and %v", err, plain, twin)
	}
	if err != nil {
		return err
	}
	l.change()
	l.preview = preview
	if !l.saved.repeats(step) {
		l.books.takings = nil
	}
	l.books.enter(step, l.stored.Seq)
	if !l.restarted || step.RemoveNode != "" {
		l.books.shakeUnmet()
	}
	if step.SetJob != nil {
		l.policy.forget(step.SetJob.Name)
		l.policy.checkOrders(l.plain, l.books)
	}
	return asError(l.policy.broken)
}

func (l *lockstep) Report(r scheduler.Report) error {
	l.change()
	if l.books.report(r); !l.restarted {
		l.books.shakeUnmet()
	}
	return errors.Join(l.subject.Report(r), l.plain.Report(r), l.twin.report(r))
}

func (l *lockstep) Status(job string) (scheduler.Status, bool) { return l.subject.Status(job) }

func (l *lockstep) Schedule(now time.Time) (scheduler.Plan, error) {
	l.policy.begin(now)
	plan, plain, twin := l.subject.Schedule(now), l.plain.Schedule(now), l.twin.Schedule(now)
	l.books.begin(now, l.policy.ClaimTimeout)
	l.books.shakeUnmet()
	a := audit{policy: &l.policy, seq: l.stored.Seq, restarted: l.restarted}
	a.Cycle = Cycle{Now: now, Plan: plan, Before: l.books, After: l.books, First: l.last.Now.IsZero(), subject: l.subject}
	if l.preview != nil && now.Equal(l.last.Now) {
		a.Preview, a.Previewed = l.preview, l.previewed
	}
	l.preview = nil
	if a.Quiet = plan.Empty() && (plan.NextWake.IsZero() || plan.NextWake.After(now)); !a.Quiet {
		a.Before = l.books.Clone()
	}
	overslept := l.checkSleep(now, plain)
	l.stored.Apply(plan)
	var err error
	if a.statuses, err = wholeStatuses(l.stored); err != nil {
		return plan, broke(G9, "%v", err)
	}
	l.policy.checkOrders(l.plain, l.books)
	f := first(
		func() *Failure { return l.policy.broken },
		func() *Failure { return checkWarnings(plan, plain) },
		l.checkSums,
		func() *Failure { return overslept },
		func() *Failure { return checkShortcuts(plan, plain) },
		a.run,
		func() *Failure { return l.policy.checkFilters(l.plain, a.Displacements) },
		func() *Failure { return l.twin.check(plan, twin, a.seq) },
		func() *Failure { return l.policy.probe(l.plain, &a.Cycle) },
		func() *Failure { return l.explain(&a.Cycle) },
		func() *Failure { return l.suite.checkInvariants(&a.Cycle) },
	)
	for job, plugins := range l.policy.refusers {
		if f != nil && starts(plain, job) && !starts(plan, job) {
			f.steady = append(f.steady, plugins...)
		}
	}
	l.coverage.count(&a.Cycle)
	l.last, l.saved, l.restarted = a.Cycle, nil, false
	return plan, asError(f)
}

// wholeStatuses returns each job's status, with the tasks of its parts.
func wholeStatuses(stored scheduler.Stored) (map[string]scheduler.Status, error) {
	split := false
	for _, status := range stored.Statuses {
		split = split || status.PartOf != "" || status.Parts > 0
	}
	if !split {
		return stored.Statuses, nil
	}
	list, err := stored.Whole()
	byJob := map[string]scheduler.Status{}
	for _, status := range list {
		byJob[status.Job] = status
	}
	return byJob, err
}

func asError(f *Failure) error {
	if f == nil {
		return nil
	}
	return f
}

func same[T any](a, b T) bool { return reflect.DeepEqual(a, b) }

// samePlan does not mind the order of statuses, which a host stores by name.
func samePlan(a, b scheduler.Plan) bool {
	byJob := func(x, y scheduler.Status) int { return cmp.Compare(x.Job, y.Job) }
	a.Statuses, b.Statuses = slices.SortedFunc(slices.Values(a.Statuses), byJob), slices.SortedFunc(slices.Values(b.Statuses), byJob)
	return a.Empty() && b.Empty() || same(&a, &b)
}

func checkWarnings(plans ...scheduler.Plan) *Failure {
	for _, plan := range plans {
		for _, w := range plan.Warnings {
			if w.Key == "" {
				return broke(NoFailure, "%s", w).by(w.Plugin)
			}
		}
	}
	return nil
}

func (l *lockstep) checkSums() *Failure {
	if err := l.subject.Verify(); err != nil {
		return broke(Sums, "%v", err)
	}
	return nil
}

// checkSleep holds that there is nothing to do before the last plan's wake-up, unless a call has come.
func (l *lockstep) checkSleep(now time.Time, plain scheduler.Plan) *Failure {
	wake := l.last.Plan.NextWake
	plain.Statuses = slices.DeleteFunc(slices.Clone(plain.Statuses), func(s scheduler.Status) bool { return same(s, l.stored.Statuses[s.Job]) })
	if l.saved != nil || plain.Empty() || now.Before(l.last.Now) || !wake.IsZero() && !now.Before(wake) {
		return nil
	}
	asked := "never"
	if !wake.IsZero() {
		asked = wake.Sub(script.Start()).String()
	}
	f := broke(G8, "the next wake-up was %s, and with no call since, at %v a scheduler without shortcuts plans %s", asked, now.Sub(script.Start()), describe(plain))
	for _, e := range l.said {
		if !starts(plain, e.Job) || !l.last.Quiet || !now.After(l.last.Now) {
			continue
		}
		lasting := func(r *scheduler.Reason) bool { return r.Plugin != "" && (r.Until.IsZero() || r.Until.After(now)) }
		ended := func(r *scheduler.Reason) bool {
			return lasting(r) && !slices.Contains(l.policy.refusers[e.Job], r.Plugin)
		}
		if r := cmp.Or(find(e.Reasons, ended), find(e.Reasons, lasting)); r != nil {
			return broke(Deadline, "it refused job %s with %q, and the next wake-up was %s, but with no call since the job can act at %v",
				e.Job, r.Code, asked, now.Sub(script.Start())).by(r.Plugin)
		}
	}
	return f
}

// starts reports whether a plan binds or nominates the job.
func starts(plan scheduler.Plan, job string) bool {
	return slices.ContainsFunc(plan.Binds, func(b scheduler.Bind) bool { return b.Job == job }) ||
		slices.ContainsFunc(plan.Nominations, func(n scheduler.Nomination) bool { return n.Job == job })
}

func checkShortcuts(plan, plain scheduler.Plan) *Failure {
	if samePlan(withWake(plan, plain.NextWake), plain) {
		return nil
	}
	fast, slow := contrast(plan, plain)
	return broke(G8, "with shortcuts the plan is %s\nwithout them it is %s", fast, slow)
}

// explain checks every job's explanation in a quiet cycle. The twin is never
// asked, so its plans show whether asking changes anything.
func (l *lockstep) explain(c *Cycle) *Failure {
	if !c.Quiet {
		return nil
	}
	for _, j := range l.books.Jobs {
		if j.Removed {
			continue
		}
		e := l.subject.Explain(j.Name)
		if f := checkExplanation(l.books, e, c.Now); f != nil {
			return f
		}
		if c.Explanations = append(c.Explanations, e); len(e.Reasons) == 0 {
			continue
		}
		if plain := l.plain.Explain(j.Name); !agreeOnReason(e, plain) {
			return broke(G10, "with shortcuts, %s\nwithout them, %s", e, plain)
		}
		for _, r := range e.Reasons {
			if r.Plugin != "" {
				l.sightings = append(l.sightings, sighting{refusalKind{r.Plugin, r.Code}, j.Name, l.step})
			}
		}
	}
	l.said = c.Explanations
	return l.policy.broken
}
