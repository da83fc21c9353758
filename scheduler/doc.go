// Package scheduler decides which job runs where, and who gives way.
//
// # Hosts
//
// A host makes a [Scheduler] with [New], and tells it what exists with the Set
// and Remove methods. [Scheduler.Schedule] returns a [Plan], whose comments are
// the host's contract. The host carries the plan out, and says what came of it
// with [Scheduler.Report]. [Scheduler.Run] is that loop on the wall clock. To go
// on after a restart, a host keeps what plans give it to store: see [Stored].
//
// # Questions
//
// [Scheduler.Explain] says why a job waits, [Scheduler.Preview] what would happen
// if one were submitted, and [Scheduler.Occupants] what keeps a node from being
// empty. None of them changes a later plan.
//
// # Plugins
//
// The core orders jobs, places gangs, finds victims and holds room. Every policy
// is a [Plugin], which adds hooks to a [Registry]. A hook reads the cluster
// through a [Session], and answers with a [Verdict]. Hooks run one at a time,
// never call the Scheduler, and keep no view. One that fails or panics costs the
// job at hand a backoff and a [Warning], and nothing more.
//
// # A cycle
//
// The first waiting job in order that can act does so. It is bound if it fits
// now. Otherwise it is nominated to room that is being released, or else each
// evicting [Action] looks for victims. A job that can do none of these is parked
// until something happens that could change that.
package scheduler
