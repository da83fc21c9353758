package main

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/berth/berth/scheduler"
	"github.com/berth/berth/scheduler/outlook"
)

// forecastLimit is how long a command waits for start times. Past that it shows none.
const forecastLimit = 10 * time.Second

// table returns rows as aligned columns.
func table(rows [][]string) string {
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	// Writing to a builder cannot fail.
	for _, row := range rows {
		_, _ = fmt.Fprintln(w, strings.Join(row, "\t"))
	}
	_ = w.Flush()
	return text.String()
}

func (s *server) list() (string, error) {
	s.mu.Lock()
	jobs := s.oldestFirst()
	draining := s.node.Drain != nil
	s.mu.Unlock()
	starts, err := s.forecast()
	if err != nil {
		return "", err
	}
	rows := [][]string{{"JOB", "STATE", "TASKS", "PRIORITY", "REASON", "STARTS"}}
	for _, j := range jobs {
		why := s.scheduler.Explain(j.ID)
		tasks := fmt.Sprintf("%d/%d", s.onMachine(j), j.File.Tasks)
		start := ""
		if at := starts[j.ID].At; !at.IsZero() {
			start = at.Local().Format(time.DateTime)
		}
		rows = append(rows, []string{j.ID, string(why.State), tasks, fmt.Sprint(j.File.Priority), why.Code(), start})
	}
	if draining {
		return table(rows) + s.drainProgress(), nil
	}
	return table(rows), nil
}

// forecast returns when the waiting jobs are expected to start, by ID.
func (s *server) forecast() (map[string]outlook.Start, error) {
	ctx, cancel := context.WithTimeout(context.Background(), forecastLimit)
	defer cancel()
	list, err := outlook.Forecast(ctx, outlook.Subject{Scheduler: s.scheduler, Options: s.config.Options, Now: time.Now()})
	if err != nil && ctx.Err() == nil {
		return nil, err
	}
	starts := map[string]outlook.Start{}
	for _, start := range list {
		starts[start.Job] = start
	}
	return starts, nil
}

func (s *server) drainProgress() string {
	occupants := s.scheduler.Occupants(nodeName)
	if len(occupants) == 0 {
		return "The machine is drained.\n"
	}
	text := "The machine is draining:\n"
	for _, o := range occupants {
		text += fmt.Sprintf("  %s: %s\n", o.Task, o.Reason)
	}
	return text
}

// preview asks a copy, whose clock can be brought up to now without a real cycle.
func (s *server) preview(file *jobFile) (string, error) {
	spec, err := file.job(file.Name)
	if err != nil {
		return "", err
	}
	copied, err := s.scheduler.Copy(s.config.Options()...)
	if err != nil {
		return "", err
	}
	spec.Submitted = time.Now()
	copied.Schedule(spec.Submitted)
	p, err := copied.Preview(spec)
	switch {
	case err != nil:
		return "", err
	case len(p.Binds) > 0:
		return fmt.Sprintf("%s would start %d of its %d tasks now\n", file.Name, len(p.Binds), file.Tasks), nil
	case len(p.Nominations) == 0:
		return fmt.Sprintf("%s would wait: %s\n", file.Name, p.Waits.Why()), nil
	}
	text := file.Name + " would start once other tasks have stopped\n"
	for _, e := range p.Evictions {
		text += fmt.Sprintf("  it would evict %s (%s)\n", e.Task, e.Action)
	}
	return text, nil
}

// onMachine counts a job's tasks that run or are stopping.
func (s *server) onMachine(j *job) (n int) {
	status, _ := s.scheduler.Status(j.ID)
	for _, t := range status.Tasks {
		if t.Phase != scheduler.PhaseClaimed && t.Phase != scheduler.PhaseFinished {
			n++
		}
	}
	return n
}

func (s *server) explain(idOrName string) (string, error) {
	// The lock is only for finding the job, since a forecast takes time.
	id, err := s.withJob(idOrName, func(j *job) (string, error) { return j.ID, nil })
	if err != nil {
		return "", err
	}
	why := s.scheduler.Explain(id)
	text := why.String() + "\n"
	if why.State == scheduler.Waiting {
		starts, err := s.forecast()
		if err != nil {
			return "", err
		}
		if start := starts[id]; !start.At.IsZero() {
			text += "It is expected to start at " + start.At.Local().Format(time.DateTime) + "\n"
		} else if start.Why != "" {
			text += "No start is known: " + start.Why + "\n"
		}
	}
	var rows [][]string
	status, _ := s.scheduler.Status(id)
	for _, t := range status.Tasks {
		rows = append(rows, []string{t.ID, string(t.Phase)})
	}
	return text + table(rows) + "Output goes to " + filepath.Join(s.logs(), id+"-*.log") + "\n", nil
}
