package scheduler

import (
	"github.com/berth/berth/cache"
	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/hook"
)

// AddQueueingHintFn adds a hook that says whether an event could change one of
// the plugin's refusals of a job. It is asked of each event that [Verdict.WakeOn]
// and [Verdict.InQuota] let through, and of one refusal for each code, quota and
// resource. Without a hint, all those events wake the job, and so does an error.
// The session's time is that of the last cycle.
func (r *Registry) AddQueueingHintFn(fn func(s *Session, job cache.Job, refusal Reason, e Event) (wake bool, err error)) {
	r.plugin.Hints = append(r.plugin.Hints, func(j *store.Job, refusal *hook.Refusal, e *store.Event) bool {
		wake, err := fn(r.session, jobView(j), Verdict{refusal: refusal}.Reason(), Event{e})
		if err != nil {
			hook.Abort(err)
		}
		return wake
	})
}

// AddClaimHintFn adds a hook that says whether an event could make the plugin's gate or
// admission refuse a job that has claims, which they allowed. Without it, every claim is
// checked again after every change. The job's own changes need no mention.
func (r *Registry) AddClaimHintFn(fn func(*Session, Event) bool) {
	r.plugin.ClaimHint = func(e *store.Event) bool { return fn(r.session, Event{e}) }
}

// AddChangeFn adds a hook that hears of every committed change at once, before any
// hint does, so that what it keeps is never behind the session. It must not use
// [Session.Now]: a host's call has no time yet. After a restart it hears of restored
// tasks and claims when their job is set.
func (r *Registry) AddChangeFn(fn func(*Session, Event)) {
	add(r, "", &r.hooks.Trackers, func(e *store.Event) { fn(r.session, Event{e}) })
}

// AddEventFn is [Registry.AddChangeFn] for a hook that needs to know when. It hears of a
// host's call when the next cycle begins, and [Session.Now] is the time at which that counts
// as having happened. The session then shows the state after all such calls.
//
// A question that comes first, such as [Scheduler.Explain], tells the hook at once, until the
// hook first asks for the time. That stops it, and it hears that event again in the next cycle. So
// it should read the time before it changes anything.
func (r *Registry) AddEventFn(fn func(*Session, Event)) {
	r.plugin.Listens = true
	add(r, "", &r.hooks.Listeners, func(e *store.Event) { fn(r.session, Event{e}) })
}

// AddCycleFn adds a hook that runs when a cycle begins, once [Session.Now] is its time. It asks for no cycle itself.
func (r *Registry) AddCycleFn(fn func(*Session)) {
	add(r, "", &r.hooks.Beginnings, func() { fn(r.session) })
}

// AddRecheckFn adds a hook for refusals that rest on something too dear to work
// out for each event. While the plugin keeps any job parked, it runs once after each
// run of changes, before the next job's turn. It may ask what-ifs, and calls
// [Session.Wake] if the answer has changed. A failure wakes all those jobs.
func (r *Registry) AddRecheckFn(fn func(*Session)) {
	add(r, "", &r.hooks.Rechecks, func() { fn(r.session) })
}

// AddNoteFn adds a hook that may add a note to the explanation of a waiting job.
func (r *Registry) AddNoteFn(fn func(*Session, cache.Job) (Reason, bool)) {
	add(r, "", &r.scheduler.notes, fn)
}
