package script

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/berth/berth/scheduler"
)

// Replay plays the script on a scheduler, and writes each step, what was
// reported and planned in it, and where each job stands at the end. options is
// called for each scheduler, since a restart needs new plugins.
func (s *Script) Replay(w io.Writer, options func() []scheduler.Option) error {
	out := bufio.NewWriter(w)
	return errors.Join(s.replay(&narrator{out: out, options: options}), out.Flush())
}

func (s *Script) replay(n *narrator) error {
	host, err := NewHost(n)
	if err != nil {
		return err
	}
	for i, step := range s.Steps {
		n.printf("%d. %s", i+1, step)
		if err := host.Play(step); errors.Is(err, ErrRefused) {
			n.printf("    %v", err)
		} else if err != nil {
			return fmt.Errorf("step %d: %w", i+1, err)
		}
	}
	for _, job := range host.cluster.Jobs() {
		n.printf("%s", n.Explain(job))
	}
	return nil
}

// A narrator is a [Target] of one scheduler that writes down what happens.
type narrator struct {
	*scheduler.Scheduler
	out     *bufio.Writer
	options func() []scheduler.Option
}

// printf writes a line. The writer keeps an error until it is flushed.
func (n *narrator) printf(format string, args ...any) {
	_, _ = fmt.Fprintf(n.out, format+"\n", args...)
}

func (n *narrator) Start(stored scheduler.Stored) (err error) {
	var opts []scheduler.Option
	if n.options != nil {
		opts = append(opts, n.options()...)
	}
	n.Scheduler, err = scheduler.New(append(opts, scheduler.WithStored(stored))...)
	return err
}

func (n *narrator) Call(step Step) error { return step.Call(n.Scheduler) }

func (n *narrator) Report(r scheduler.Report) error {
	if r.Outcome != scheduler.Bound {
		n.printf("    report %s/%s %s", r.Job, r.Task, r.Outcome)
	}
	return n.Scheduler.Report(r)
}

func (n *narrator) Schedule(now time.Time) (scheduler.Plan, error) {
	plan, at := n.Scheduler.Schedule(now), now.Sub(Start())
	for _, e := range plan.Evictions {
		n.printf("    %v: evict %s/%s from %s by %s for %q", at, e.Job, e.Task, e.Node, e.Action, e.For)
	}
	for _, m := range plan.Nominations {
		n.printf("    %v: nominate %s/%s to %s", at, m.Job, m.Task, m.Node)
	}
	for _, b := range plan.Binds {
		n.printf("    %v: bind %s/%s to %s", at, b.Job, b.Task, b.Node)
	}
	for _, w := range plan.Warnings {
		n.printf("    %v: warning: %s", at, w)
	}
	if plan.Empty() && plan.NextWake.After(now) {
		n.printf("    %v: next wake-up at %v", at, plan.NextWake.Sub(Start()))
	}
	return plan, nil
}
