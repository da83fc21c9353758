package schedtest

import (
	"slices"
	"time"

	"github.com/berth/berth/scheduler"
)

// A twin gets the same calls as the scheduler under test, and must make the same
// plans. It runs on through each restart that loses nothing. From the first of
// those on it is apart: it stores less often, so its tokens may differ.
type twin struct {
	*scheduler.Scheduler
	stored scheduler.Stored
	apart  bool
	// tokens gives the twin's for each of the other's that differs.
	tokens map[scheduler.Attempt]scheduler.Attempt
}

func (t *twin) report(r scheduler.Report) error {
	if own, ok := t.tokens[r.Attempt]; ok {
		r.Attempt = own
	}
	return t.Report(r)
}

// check compares the twin's plan with the other's, whose plan before had the number seq.
func (t *twin) check(other, own scheduler.Plan, seq uint64) *Failure {
	ownSeq := t.stored.Seq
	t.stored.Apply(own)
	if !t.apart {
		if !own.NextWake.Equal(other.NextWake) || !samePlan(own, other) {
			one, another := contrast(other, own)
			return broke(G9, "one scheduler plans %s, and wakes at %v\nanother plans %s, and wakes at %v", one, other.NextWake, another, own.NextWake)
		}
		return nil
	}
	theirs, ours := decisions(other, seq), decisions(own, ownSeq)
	if t.tokens == nil {
		t.tokens = map[scheduler.Attempt]scheduler.Attempt{}
	}
	alike := slices.EqualFunc(theirs, ours, func(a, b scheduler.Eviction) bool {
		t.tokens[a.Attempt], a.Attempt = b.Attempt, b.Attempt
		// The audit holds the token of the bind that an eviction stops.
		a.Bind = b.Bind
		return a == b
	})
	if !alike || !slices.Equal(other.Nominations, own.Nominations) {
		return broke(G9, "a restarted scheduler plans %s\none that ran on plans %s", describe(other), describe(own))
	}
	return nil
}

func withWake(plan scheduler.Plan, wake time.Time) scheduler.Plan {
	plan.NextWake = wake
	return plan
}

// decisions returns the plan's evictions, and its binds as evictions without an action, unless they are repeats.
func decisions(plan scheduler.Plan, seq uint64) []scheduler.Eviction {
	all := slices.Clone(plan.Evictions)
	for _, b := range plan.Binds {
		all = append(all, scheduler.Eviction{Job: b.Job, Task: b.Task, Node: b.Node, Attempt: b.Attempt})
	}
	return slices.DeleteFunc(all, func(e scheduler.Eviction) bool { return uint64(e.Attempt) <= seq })
}
