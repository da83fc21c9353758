package script

import (
	"errors"
	"fmt"
	"time"

	"github.com/berth/berth/scheduler"
	"github.com/berth/berth/scheduler/sim/internal/host"
)

// A Target is what a [Host] talks to: one scheduler, or several that are being compared.
type Target interface {
	// Start replaces the scheduler by a new one that continues from what was stored.
	Start(scheduler.Stored) error
	// Call does as [Step.Call].
	Call(Step) error
	Report(scheduler.Report) error
	// Schedule runs a cycle. An error ends the step.
	Schedule(now time.Time) (scheduler.Plan, error)
	Status(job string) (scheduler.Status, bool)
}

var (
	// ErrRefused matches the error of a call that the scheduler refused. It changed nothing, so a script may go on.
	ErrRefused = errors.New("the call was refused")
	// ErrBusy matches the error for a scheduler that keeps asking for another cycle at the same instant.
	ErrBusy = errors.New("the scheduler does not come to rest")
	// ErrRestless matches the error for a [Drain] in which evictions do not stop.
	ErrRestless = errors.New("evictions do not stop")
)

// How long the host waits for quiet.
const (
	maxCyclesAtOnce = 1000
	maxDrainRounds  = 1000
	maxEvictions    = 16
)

// A Host plays steps by the host's contract. It keeps what a real host would
// find again after a crash: its objects, its tasks and what plans told it to store.
type Host struct {
	target    Target
	cluster   *host.Host[struct{}]
	now, wake time.Time
	// reports are all that were made, held back or not.
	reports []scheduler.Report
	// failingNodes and failingJobs are where binds fail.
	failingNodes, failingJobs map[string]bool
	// churn is nil except during a drain.
	churn *churn
}

type run = host.Run[struct{}]

// NewHost starts the target with nothing stored, and returns its host.
func NewHost(target Target) (*Host, error) {
	cluster, err := host.New[struct{}](stepTarget{target}, true)
	if err != nil {
		return nil, err
	}
	return &Host{target: target, cluster: cluster, now: Start(), failingNodes: map[string]bool{}, failingJobs: map[string]bool{}}, nil
}

// Now returns the host's clock.
func (h *Host) Now() time.Time { return h.now }

// Play takes one step.
func (h *Host) Play(step Step) error {
	switch {
	case step.Advance != 0:
		h.now = h.now.Add(step.Advance)
	case step.Wake:
		if h.wake.After(h.now) {
			h.now = h.wake
		}
	case step.Cycle != nil:
		return h.cycle(*step.Cycle)
	case step.Drain != nil:
		return h.drain(*step.Drain)
	case step.Report != nil:
		return h.happen(*step.Report)
	case step.Resend != 0:
		if n := len(h.reports); n > 0 {
			return h.cluster.Deliver(h.reports[wrap(-step.Resend, n)])
		}
	case step.FailBinds != nil:
		h.failingNodes[step.FailBinds.Node] = !step.FailBinds.Off
		h.failingJobs[step.FailBinds.Job] = !step.FailBinds.Off
	case step.Restart:
		return h.cluster.Restart()
	default:
		return h.call(step.call())
	}
	return nil
}

func wrap(i, n int) int { return (i%n + n) % n }

func (h *Host) call(c host.Call) error {
	if err := h.cluster.Call(c); err != nil {
		return fmt.Errorf("%w: %w", ErrRefused, err)
	}
	return nil
}

func (h *Host) cycle(c Cycle) error {
	for range maxCyclesAtOnce {
		plan, err := h.target.Schedule(h.now)
		if err != nil {
			return err
		}
		h.wake = plan.NextWake
		if err := h.carryOut(plan, c); err != nil {
			return err
		}
		if c.CrashAfter != nil {
			return h.cluster.Restart()
		}
		if c.Once || plan.Empty() && (h.wake.IsZero() || h.wake.After(h.now)) {
			return nil
		}
	}
	return fmt.Errorf("%w after %d cycles at one instant", ErrBusy, maxCyclesAtOnce)
}

// carryOut acts on a plan, and reports as far as the cycle lets it.
func (h *Host) carryOut(plan scheduler.Plan, c Cycle) error {
	evicted, bound := h.cluster.Accept(plan)
	if h.churn != nil {
		h.churn.count(evicted, bound)
	}
	if c.Silent {
		return nil
	}
	for i, r := range append(evicted, bound...) {
		if c.CrashAfter != nil && i >= *c.CrashAfter {
			break
		}
		var outcome scheduler.Outcome
		switch {
		case r == nil, i < len(evicted) && !r.Stopping():
			continue
		case i < len(evicted):
			outcome = scheduler.Leaving
		case h.failingNodes[r.Node] || h.failingJobs[r.Job]:
			outcome = scheduler.BindFailed
		default:
			outcome = scheduler.Bound
		}
		if !r.Allows(outcome) {
			continue
		}
		if err := h.tell(r, Report{Outcome: outcome}); err != nil {
			return err
		}
	}
	return nil
}

func (h *Host) choose(want Report) (chosen []*run) {
	for _, r := range h.cluster.Runs() {
		named := (want.Job == "" || want.Job == r.Job) && (want.Task == "" || want.Task == r.Task)
		if named && r.Allows(want.Outcome) && (!want.Stopping || r.Stopping()) {
			chosen = append(chosen, r)
		}
	}
	if want.All || len(chosen) == 0 {
		return chosen
	}
	return chosen[wrap(want.Pick, len(chosen)):][:1]
}

func (h *Host) happen(want Report) error {
	for _, r := range h.choose(want) {
		if err := h.tell(r, want); err != nil {
			return err
		}
	}
	return nil
}

func (h *Host) tell(r *run, what Report) error {
	report := h.cluster.Undergo(r, what.Outcome)
	report.Message = what.Message
	h.reports = append(h.reports, report)
	if what.Late {
		return nil
	}
	return h.cluster.Deliver(report)
}
