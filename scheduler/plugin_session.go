package scheduler

import (
	"errors"
	"iter"
	"slices"
	"time"

	"github.com/berth/berth/cache"
	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/cycle"
	"github.com/berth/berth/scheduler/internal/evict"
	"github.com/berth/berth/scheduler/internal/hook"
	"github.com/berth/berth/scheduler/internal/solve"
)

// A Session is a hook's view of one cycle. It is good only during the call that received it.
type Session store.Ref[cycle.Cycle]

func (s *Session) cycle() *cycle.Cycle { return store.Ref[cycle.Cycle](*s).Get() }
func (s *Session) store() *store.Store { return s.cycle().Store }

// Now returns the time that the host gave the current cycle, or the last one.
func (s *Session) Now() time.Time { return s.cycle().Now() }

// Cluster returns the state of the cluster, with the trial in progress.
func (s *Session) Cluster() cache.Cluster { return cache.Cluster(store.RefTo(s.store())) }

// Revision is a number that grows with every committed change, and not with
// trials. Together with [Session.Now], it says how long a memo is good.
func (s *Session) Revision() uint64 { return s.store().Revision }

// Waiting yields the jobs that are below their minimum and have the tasks to
// reach it, by [cache.Job.Compare]. Gated, nominated and backing-off jobs are
// among them. Trials do not change the list.
func (s *Session) Waiting() iter.Seq[cache.Job] {
	return func(yield func(cache.Job) bool) {
		s.cycle().EachWaiting(func(j *store.Job) bool { return yield(jobView(j)) })
	}
}

// WaitingClasses is [Session.Waiting] without the nominated jobs, and with only the
// first of those that are alike in all that [Verdict.ForClass] names. It costs no more for a long class.
func (s *Session) WaitingClasses() iter.Seq[cache.Job] {
	return func(yield func(cache.Job) bool) {
		s.cycle().EachWaitingClass(func(j *store.Job) bool { return yield(jobView(j)) })
	}
}

// CollectRequeueCandidates returns the jobs that nomination hooks put forward,
// merged by job, with the largest overrun first.
func (s *Session) CollectRequeueCandidates() []RequeueCandidate {
	return convert(s.cycle().Overdue(), func(n cycle.OverdueJob) RequeueCandidate {
		return RequeueCandidate{jobView(n.Job), s.Now().Sub(n.Due), n.Delay, n.Plugins}
	})
}

// WakeAt asks for a cycle at that time, in which every job that the plugin has
// refused is tried again. Only its earliest request is kept. A refusal's own
// [Verdict.Until] is cheaper.
func (s *Session) WakeAt(t time.Time) { s.cycle().WakeAt(t.UTC()) }

// Wake wakes every job that the plugin has refused with that code. It is for event
// and recheck hooks, where one test saves asking a hint for every refusal.
func (s *Session) Wake(code string) { s.cycle().WakeCode(code) }

// Evict asks for some of a job's tasks, or with none for all that run then, to stop and wait
// again, at a time or, if that is zero, at once. It is as [Scheduler.Evict], and survives a restart.
// It is for change, event and cycle hooks: one that is asked in an attempt must not call it.
func (s *Session) Evict(job cache.Job, at time.Time, tasks ...cache.Task) {
	own := slices.DeleteFunc(convert(tasks, taskOf), func(t *store.Task) bool { return t.Job != jobOf(job) })
	if len(own) != len(tasks) {
		hook.Abort(errors.New("Session.Evict was given a task of another job"))
	}
	s.cycle().Evict(jobOf(job), own, at)
}

// WakeKey is [Session.Wake] for the refusals with that [Verdict.Key].
func (s *Session) WakeKey(key uint64) { s.cycle().WakeKey(key) }

// WakeKeyInTurn is [Session.WakeKey] for a recheck hook whose first job may use up what the others wait
// for. It wakes each just before its turn, and only until the hook is next asked, which is after any change.
// The hook calls it again then if there is still hope, which for an admission hook includes
// evicting the job that has just started. It reports whether any job sleeps on the key.
func (s *Session) WakeKeyInTurn(key uint64) bool { return s.cycle().WakeKeyInTurn(key) }

// StateChanged has [Registry.KeepState] ask for the plugin's state after this cycle, though nothing else has changed.
func (s *Session) StateChanged() { s.cycle().StateChanged() }

// PluginOf returns the scheduler's first plugin of type T, for a host that did not make it itself.
func PluginOf[T Plugin](s *Session) (plugin T, ok bool) {
	for _, p := range s.cycle().Hooks.Plugins {
		if plugin, ok = p.Value.(T); ok {
			break
		}
	}
	return plugin, ok
}

// WhatIf runs fn on top of the trial in progress, and then undoes all that it
// did. The session shows the changes meanwhile. Calls may be nested.
func (s *Session) WhatIf(fn func(*Trial)) {
	defer s.store().Rollback(s.store().Mark())
	t := &Trial{s}
	defer func() { t.session = nil }()
	fn(t)
}

// Committed runs fn with the trial in progress set aside, so that the session
// shows the committed state. It is for answers that are kept for a whole [Session.Revision].
func (s *Session) Committed(fn func()) { s.store().Suspend(fn) }

// A Trial changes the cluster for the length of a [Session.WhatIf].
type Trial struct{ session *Session }

// End makes a placed task finish, and so free its room. Any other task is left alone.
func (t *Trial) End(task cache.Task) {
	if p := taskOf(task); p.Phase.Holds() {
		t.session.store().Try(p, store.Finished, nil)
	}
}

// Place puts a pending or claimed task on a node, whether or not it fits. Any other task is left alone.
func (t *Trial) Place(task cache.Task, node cache.Node) {
	if nodeOf(node) == nil {
		panic(errors.New("Trial.Place was given no node"))
	}
	if p := taskOf(task); p.Phase <= store.Claimed {
		t.session.store().TryPlace(p, nodeOf(node))
	}
}

// FitsNow returns where the tasks missing from the job's minimum would be bound,
// without victims, or false if they would not. It places nothing. The gate,
// admission and the filters of every plugin are asked, except those of the calling
// plugin that see the session. A deadline of theirs acts as a [Session.WakeAt].
func (t *Trial) FitsNow(job cache.Job) ([]Assignment, bool) { return t.fits(job, store.Now) }

// FitsLater is [Trial.FitsNow] once the leaving tasks are gone.
func (t *Trial) FitsLater(job cache.Job) ([]Assignment, bool) { return t.fits(job, store.Later) }

func (t *Trial) fits(job cache.Job, view store.View) ([]Assignment, bool) {
	answer := t.session.cycle().WhatIf(solve.Question{Job: jobOf(job), View: view})
	return convert(answer.Placed, assignmentView), answer.Fits
}

// FitsByEvicting is [Trial.FitsLater] for a job that may also take the victims of
// the configured actions, which it returns. The calling plugin's victim filters are asked too.
// The search has a 32nd of the budget of [WithSearchBudget], and a 512th if a trial has changed anything.
func (t *Trial) FitsByEvicting(job cache.Job) ([]Assignment, []Victim, bool) {
	answer := t.session.cycle().WhatIf(solve.Question{Job: jobOf(job), View: store.Later, Evicts: true})
	victims := convert(answer.Victims, func(v evict.Victim) Victim { return Victim{taskView(v.Task), Action(v.Action), job} })
	return convert(answer.Placed, assignmentView), victims, answer.Fits
}

// InWhatIf reports whether the hook is asked on behalf of a plugin's [Trial], and not of a job's own attempt.
// That plugin has no say meanwhile, so what the hook works out with what-ifs of its own is not to be kept.
func (s *Session) InWhatIf() bool { return s.cycle().Hooks.InWhatIf() }

// DryRun reports whether the hook is asked for a question such as [Scheduler.Explain] or
// [Scheduler.Preview]. Its refusal then parks no job, so it should note nothing to wake one for.
func (s *Session) DryRun() bool { return s.cycle().IsDry() }
