package scheduler

import (
	"fmt"
	"strings"

	"go.uber.org/multierr"

	"github.com/berth/berth"
	"github.com/berth/berth/internal/store"
)

// An Outcome is what came of a bind or an eviction.
type Outcome uint8

const (
	// Bound says that the bind was carried out.
	Bound = Outcome(store.WasBound)
	// BindFailed says that it was not. The task waits again, and its job backs off.
	BindFailed = Outcome(store.BindFailed)
	// EvictionFailed says that the task runs on. It is no victim for a backoff.
	// One that has to stop, as for a removed job, is evicted again after that. The report must carry the eviction's token.
	EvictionFailed = Outcome(store.EvictionFailed)
	// Leaving says that the task is shutting down, evicted or not.
	Leaving = Outcome(store.IsLeaving)
	// Exited says that the task is gone without having finished. A counted task
	// waits again, and a named one is forgotten. Unless it was evicted or its node
	// has been removed, that is a failure of its job.
	Exited = Outcome(store.HasExited)
	// Finished says that the task ended successfully. It counts toward its gang's minimum from then on.
	Finished = Outcome(store.HasFinished)
)

// String returns the outcome's name.
func (o Outcome) String() string {
	if o < Bound || o > Finished {
		return fmt.Sprintf("Outcome(%d)", uint8(o))
	}
	return [...]string{"bound", "bind-failed", "eviction-failed", "leaving", "exited", "finished"}[o-Bound]
}

// A Report tells the scheduler what came of an attempt.
type Report struct {
	Job, Task string
	// Attempt is the token of the task's bind, or of an eviction since.
	Attempt Attempt
	Outcome Outcome
	// Message says what went wrong, with [BindFailed] or [Exited]. The job's
	// explanation and status keep the first [MaxMessage] bytes of the last one.
	Message string
}

// MaxMessage bounds what is kept of a report's message.
const MaxMessage = 1024

// Report applies reports in order. An attempt only moves forward, so one that is
// repeated, late or about an unknown task changes nothing, and is no error. If
// any lacks a token or an outcome, none is applied.
func (s *Scheduler) Report(reports ...Report) error {
	var err error
	for _, r := range reports {
		if r.Attempt == 0 {
			err = multierr.Append(err, r.fault("it has no attempt token"))
		}
		if r.Outcome < Bound || r.Outcome > Finished {
			err = multierr.Append(err, r.fault(fmt.Sprintf("%d is not an outcome", r.Outcome)))
		}
	}
	if err != nil {
		return err
	}
	return s.change(func() error {
		for _, r := range reports {
			s.store.Report(jobOfPart(r.Job), r.Task, uint64(r.Attempt), store.Outcome(r.Outcome), r.keptMessage())
			s.cycle.Absorb()
		}
		return nil
	})
}

// keptMessage returns as much of the message as is kept, as text that JSON does not alter.
func (r Report) keptMessage() string {
	return strings.Clone(strings.ToValidUTF8(r.Message[:min(len(r.Message), MaxMessage)], "?"))
}

func (r Report) fault(cause string) error {
	return &berth.Fault{Place: fmt.Sprintf("report of task %q of job %q", r.Task, r.Job), Cause: cause}
}
