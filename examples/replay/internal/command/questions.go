package command

import (
	"context"

	"github.com/berth/berth/examples/replay/internal/summary"
	"github.com/berth/berth/scheduler/outlook"
	"github.com/berth/berth/scheduler/sim"
)

// ask puts the flags' questions to the scheduler at the end of a run, and adds the answers to its summary.
func (r *replay) ask(ctx context.Context, p policy, s *summary.Summary) error {
	subject := outlook.Subject{Scheduler: s.Result.Scheduler, Options: r.options(p), Now: sim.Clock(s.Result.End)}
	if r.flags.forecast {
		starts, err := outlook.Forecast(ctx, subject)
		if err != nil {
			return within("-forecast", err)
		}
		s.SetForecast(starts)
	}
	if r.flags.addNodes != "" {
		addition, err := outlook.NodesToAdd(ctx, subject, r.kinds)
		if err != nil {
			return within(r.flags.addNodes, err)
		}
		s.SetAddition(addition, r.kinds)
	}
	return nil
}
