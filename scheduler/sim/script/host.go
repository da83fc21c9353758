package script

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/berth/berth"
	"github.com/berth/berth/scheduler"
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
	now, wake time.Time
	stored    scheduler.Stored
	// objects are the calls that set what exists, and every notification, oldest first.
	objects []Step
	// attempts are oldest first. latests has the last of each task, and binds has them by token.
	attempts []*attempt
	latests  map[TaskName]*attempt
	binds    map[scheduler.Attempt]*attempt
	// reports are all that were made, held back or not.
	reports []scheduler.Report
	// unsaved is the news that no stored plan reflects yet.
	unsaved []news
}

// news is a report, or else a removal.
type news struct {
	job     string
	report  scheduler.Report
	removal *Step
}

// NewHost starts the target with nothing stored, and returns its host.
func NewHost(target Target) (*Host, error) {
	if err := target.Start(scheduler.Stored{}); err != nil {
		return nil, err
	}
	return &Host{target: target, now: Start(), latests: map[TaskName]*attempt{}, binds: map[scheduler.Attempt]*attempt{}}, nil
}

// Now returns the host's clock.
func (h *Host) Now() time.Time { return h.now }

// Play takes one step.
func (h *Host) Play(step Step) error {
	switch {
	case step.Advance != 0:
		h.now = h.now.Add(step.Advance)
	case step.Wake:
		h.sleep()
	case step.Cycle != nil:
		return h.cycle(*step.Cycle)
	case step.Drain != nil:
		return h.drain(*step.Drain)
	case step.Report != nil:
		return h.happen(*step.Report)
	case step.Resend != 0:
		if n := len(h.reports); n > 0 {
			return h.deliver(h.reports[wrap(-step.Resend, n)])
		}
	case step.Restart:
		return h.restart()
	default:
		return h.call(step)
	}
	return nil
}

func wrap(i, n int) int { return (i%n + n) % n }

// sleep reports whether there was a wake-up to go to.
func (h *Host) sleep() bool {
	if !h.wake.After(h.now) {
		return false
	}
	h.now = h.wake
	return true
}

func (h *Host) cycle(c Cycle) error {
	for range maxCyclesAtOnce {
		plan, err := h.target.Schedule(h.now)
		if err != nil {
			return err
		}
		h.stored.Apply(plan)
		h.unsaved, h.wake = nil, plan.NextWake
		if err := h.carryOut(plan, c); err != nil {
			return err
		}
		if c.CrashAfter != nil {
			return h.restart()
		}
		if c.Once || plan.Empty() && (h.wake.IsZero() || h.wake.After(h.now)) {
			return nil
		}
	}
	return fmt.Errorf("%w after %d cycles at one instant", ErrBusy, maxCyclesAtOnce)
}

func (h *Host) drain(d Drain) error {
	first, exit := len(h.attempts), Report{Outcome: scheduler.Exited, Stopping: true, All: !d.Slow, Pick: d.Pick}
	for range maxDrainRounds {
		if err := h.cycle(Cycle{}); err != nil {
			return err
		}
		if a := mostEvicted(h.attempts[first:]); a != nil {
			return fmt.Errorf("%w: task %q of job %q was evicted %d times", ErrRestless, a.task, a.job, maxEvictions)
		}
		if len(h.choose(exit)) == 0 {
			if !h.sleep() {
				break
			}
			continue
		}
		h.now = h.now.Add(d.Grace)
		if err := h.happen(exit); err != nil {
			return err
		}
	}
	return nil
}

// restart hands a new scheduler what was stored, by way of JSON, and all that exists.
func (h *Host) restart() error {
	var stored scheduler.Stored
	data, err := json.Marshal(h.stored)
	if err == nil {
		err = json.Unmarshal(data, &stored)
	}
	if err == nil {
		err = h.target.Start(stored)
	}
	if err != nil {
		return fmt.Errorf("cannot restart: %w", err)
	}
	if err := h.retell(true); err != nil {
		return err
	}
	for _, step := range h.objects {
		if err := h.target.Call(step); err != nil {
			return fmt.Errorf("cannot restart: %w", err)
		}
	}
	return h.retell(false)
}

// retell repeats unsaved news. That of a job whose name or task IDs may have been
// used again must come early, before the job is set, or it would hit the newcomer.
func (h *Host) retell(early bool) error {
	removed := map[string]bool{}
	for _, n := range h.unsaved {
		removed[n.job] = removed[n.job] || n.removal != nil
	}
	for _, n := range h.unsaved {
		job := h.job(n.job)
		reused := job != nil && (!counted(job) || removed[n.job])
		var err error
		switch {
		case reused != early:
		case n.removal == nil:
			err = h.target.Report(n.report)
		case reused:
			err = h.target.Call(*n.removal)
		}
		if err != nil {
			return fmt.Errorf("cannot restart: %w", err)
		}
	}
	return nil
}

func counted(job *berth.Job) bool {
	return slices.ContainsFunc(job.Groups, func(g berth.Group) bool { return g.Count > 0 })
}
