package sim

import (
	"slices"

	"github.com/berth/berth/scheduler"
	"github.com/berth/berth/scheduler/sim/internal/host"
)

// A target is the scheduler of a run, which each restart replaces.
type target struct {
	*scheduler.Scheduler
	configure func() []scheduler.Option
	// restarts says that some event restarts the scheduler, so that statuses are needed.
	restarts bool
}

func (t *target) Start(stored scheduler.Stored) (err error) {
	var opts []scheduler.Option
	if t.configure != nil {
		opts = slices.Clip(t.configure())
	}
	switch {
	case t.Scheduler != nil:
		opts = append(opts, scheduler.WithStored(stored))
	case !t.restarts:
		opts = append(opts, scheduler.WithoutStatuses())
	}
	t.Scheduler, err = scheduler.New(opts...)
	return err
}

func (t *target) Call(c host.Call) error { return c.To(t.Scheduler) }
