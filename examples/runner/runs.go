package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"time"

	"github.com/berth/berth/examples/runner/process"
	"github.com/berth/berth/scheduler"
)

// strayGrace is the grace of a process that belongs to no task.
const strayGrace = 30 * time.Second

// runs ties processes to the scheduler's tasks. A run's folder is named for its
// bind's token, so a bind that is repeated finds the run that it has started.
type runs struct {
	// ctx ends the watching.
	ctx       context.Context
	scheduler *scheduler.Scheduler
	dir       string

	mu      sync.Mutex
	watched map[scheduler.Attempt]bool
	// A folder is the only record of a run's end until a stored plan has it. So an ended
	// run is first in reported, then in planned once a cycle has begun, and is then removed.
	reported, planned []scheduler.Attempt
}

func newRuns(ctx context.Context, s *scheduler.Scheduler, dir string) *runs {
	return &runs{ctx: ctx, scheduler: s, dir: dir, watched: map[scheduler.Attempt]bool{}}
}

func (r *runs) run(token scheduler.Attempt) process.Run {
	return process.Run(filepath.Join(r.dir, fmt.Sprint(token)))
}

func (r *runs) start(b scheduler.Bind, spec process.Spec) error {
	if err := r.run(b.Attempt).Start(spec); err != nil {
		r.ended(b.Attempt)
		return err
	}
	r.watch(b.Report(scheduler.Bound))
	return nil
}

func (r *runs) stop(_ context.Context, e scheduler.Eviction) error {
	if err := r.run(e.Bind).Stop(e.Grace); err != nil {
		return err
	}
	// A task that never started has nobody yet to report it gone.
	r.watch(scheduler.Report{Job: e.Job, Task: e.Task, Attempt: e.Bind})
	return nil
}

// watch reports the end of a run when it comes.
func (r *runs) watch(run scheduler.Report) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.watched[run.Attempt] {
		return
	}
	r.watched[run.Attempt] = true
	go func() {
		result, err := r.run(run.Attempt).Wait(r.ctx)
		if err == nil && r.scheduler.Report(withResult(run, result)) == nil {
			r.ended(run.Attempt)
		}
	}()
}

// withResult returns the report of a run's end. One that was told to stop has not finished, whatever its status.
func withResult(run scheduler.Report, result process.Result) scheduler.Report {
	run.Outcome = scheduler.Exited
	run.Message = result.Failure
	if result.Failure == "" && !result.Stopped {
		run.Outcome = scheduler.Finished
	}
	return run
}

func (r *runs) ended(token scheduler.Attempt) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.reported = append(r.reported, token)
}

// schedule runs a cycle, whose plan then has every end that was reported before.
func (r *runs) schedule(now time.Time) scheduler.Plan {
	r.mu.Lock()
	r.planned = append(r.planned, r.reported...)
	r.reported = nil
	r.mu.Unlock()
	return r.scheduler.Schedule(now)
}

// sweep is called when the last cycle's plan is stored.
func (r *runs) sweep() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, token := range r.planned {
		delete(r.watched, token)
		if err := r.run(token).Remove(); err != nil {
			slog.Warn("cannot remove the folder of a run", "error", err)
		}
	}
	r.planned = nil
}

// adopt tells the scheduler what became of the runs that earlier servers started.
func (r *runs) adopt() error {
	found, err := r.find()
	if err != nil {
		return err
	}
	strays, err := r.scheduler.Adopt(found...)
	if err != nil {
		return err
	}
	for _, stray := range strays {
		slog.Warn("stopping a process that belongs to no task", "task", stray.Task)
		if err := r.run(stray.Attempt).Stop(strayGrace); err != nil {
			return err
		}
	}
	for _, run := range found {
		r.watch(run)
	}
	return nil
}

// find returns a report for each run that was ever started.
func (r *runs) find() ([]scheduler.Report, error) {
	if err := os.MkdirAll(r.dir, 0o700); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(r.dir)
	if err != nil {
		return nil, err
	}
	var found []scheduler.Report
	for _, entry := range entries {
		token, err := strconv.ParseUint(entry.Name(), 10, 64)
		if err != nil {
			continue
		}
		run := r.run(scheduler.Attempt(token))
		spec, err := run.Spec()
		// Without a spec, it was being made or being removed.
		if os.IsNotExist(err) || !run.Started() {
			if err := run.Remove(); err != nil {
				return nil, err
			}
			continue
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", run, err)
		}
		report := scheduler.Report{Job: spec.Job, Task: spec.Task, Attempt: scheduler.Attempt(token), Outcome: scheduler.Bound}
		if result, ended := run.Ended(); ended {
			report = withResult(report, result)
		}
		found = append(found, report)
	}
	return found, nil
}
