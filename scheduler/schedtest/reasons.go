package schedtest

import (
	"slices"
	"time"

	"github.com/berth/berth/cache"
	"github.com/berth/berth/scheduler"
)

// checkExplanation holds a job's explanation, in a quiet cycle, against the books.
func checkExplanation(b *Books, e scheduler.Explanation, now time.Time) *Failure {
	missing, claims := b.Missing(e.Job), len(b.Claims(e.Job))
	j := b.Job(e.Job)
	unplaced := b.Count(e.Job, cache.Claimed, cache.Pending)
	has := func(code string) bool {
		return slices.ContainsFunc(e.Reasons, func(r scheduler.Reason) bool { return r.Code == code && r.Plugin == "" })
	}
	counts := func(t *Task) bool { return !t.void }
	var wrong string
	switch {
	case has(scheduler.CodeReady):
		return broke(G8, "a wake-up is lost: the plan is empty, and %s", e)
	case j.Failed() != (e.State == scheduler.Failed), e.State == scheduler.Suspended && !j.Suspended:
		wrong = "that is not its state"
	case j.Halted() && (e.State == scheduler.Done || len(e.Reasons) > 0 && e.State != scheduler.Waiting):
		return nil
	case e.State == scheduler.Unknown || missing > 0 && e.State != scheduler.Waiting:
		wrong = "the job is set and below its minimum"
	case missing <= 0 && e.State == scheduler.Waiting && slices.ContainsFunc(slices.Collect(b.TasksOf(e.Job, cache.Running, cache.Finished)), counts):
		wrong = "the job has its minimum"
	case len(e.Reasons) == 0 && (missing > 0 || unplaced > 0), has(""):
		wrong = "it gives no reason"
	case has(scheduler.CodeIncomplete) && missing > 0 && b.reaches(e.Job, cache.Pending, cache.Claimed):
		wrong = "the job has the tasks for its minimum"
	case has(scheduler.CodeNominated) && claims == 0:
		wrong = "the job has no claim"
	case has(scheduler.CodeNoNodes) && len(b.Nodes) > 0:
		wrong = "there are nodes"
	case !e.Until.IsZero() && !e.Until.After(now):
		wrong = "that time has passed"
	default:
		return nil
	}
	return broke(G10, "%s; but %s", e, wrong)
}

// agreeOnReason reports whether the main reason with shortcuts is one without them too.
// A search that is not pruned meets more refusals, and one of those may come first.
func agreeOnReason(e, plain scheduler.Explanation) bool {
	return slices.ContainsFunc(plain.Reasons, func(r scheduler.Reason) bool { return r.Code == e.Code() })
}
