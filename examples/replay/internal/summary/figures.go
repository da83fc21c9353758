package summary

import (
	"fmt"
	"maps"
	"slices"

	"github.com/berth/berth/examples/replay/internal/words"
)

// Runs are summaries of one workload. The first is what the others are compared with.
type Runs []*Summary

var (
	waitTime   = Measure{words.Span, Lower}
	fewer      = Measure{Count, Lower}
	more       = Measure{Count, Higher}
	plainCount = Measure{Count, Neither}
	lostShare  = Measure{words.Percent, Lower}
	usedShare  = Measure{words.Percent, Neither}
	plainTime  = Measure{words.Span, Neither}
	wallTime   = Measure{func(f float64) string { return fmt.Sprintf("%.3fs", f) }, Neither}
	slowdown   = Measure{func(f float64) string { return fmt.Sprintf("%.2f", f) }, Lower}
)

func (runs Runs) row(label string, m Measure, figure func(*Summary) float64) Row {
	return m.Row(label, Each(runs, figure))
}

func (runs Runs) count(label string, m Measure, figure func(*Summary) int) Row {
	return runs.row(label, m, func(s *Summary) float64 { return float64(figure(s)) })
}

// Timed reports whether any time passes. In a burst none does, so waits mean nothing.
func (runs Runs) Timed() bool {
	return slices.ContainsFunc(runs, func(s *Summary) bool { return s.End > 0 })
}

// keys returns the keys that one map has in any of the runs.
func keys[T any](runs Runs, of func(*Summary) map[string]T) []string {
	all := map[string]T{}
	for _, s := range runs {
		maps.Copy(all, of(s))
	}
	return slices.SortedFunc(maps.Keys(all), words.CompareResources)
}

func unlessZero(rows ...Row) []Row { return slices.DeleteFunc(rows, Row.IsZero) }

// Headline returns the few figures to read first.
func (runs Runs) Headline() []Row {
	if !runs.Timed() {
		inUse := runs.inUse()
		return append([]Row{runs.waiting(), runs.started()}, inUse[:min(len(inUse), 3)]...)
	}
	lost := runs.lost()
	return slices.Concat(runs.waits(), unlessZero(runs.waiting(), runs.turnaround()), lost[:min(len(lost), 1)], unlessZero(runs.failed()))
}

// waits marks as lower bounds the figures of a run that ends with jobs waiting.
func (runs Runs) waits() []Row {
	rows := []Row{
		runs.row("Mean wait", waitTime, func(s *Summary) float64 { return s.MeanQueued }),
		runs.row("Longest wait", waitTime, func(s *Summary) float64 { return s.MaxQueued }),
	}
	for i, s := range runs {
		for _, row := range rows {
			if len(s.Waiting) > 0 {
				row.Cells[i].Text = "≥ " + row.Cells[i].Text
			}
		}
	}
	if actual := runs[0].Actual; actual != nil {
		rows[0].Note, rows[1].Note = "at the site: "+words.Span(actual.MeanWait), "at the site: "+words.Span(actual.MaxWait)
	}
	return rows
}

func (runs Runs) waiting() Row {
	return runs.count("Jobs waiting at the end", fewer, func(s *Summary) int { return len(s.Waiting) })
}

func (runs Runs) started() Row {
	return runs.count("Jobs started", more, func(s *Summary) int { return s.StartedJobs })
}

func (runs Runs) failed() Row {
	return runs.count("Jobs failed", fewer, func(s *Summary) int { return s.FailedJobs })
}

func (runs Runs) turnaround() Row {
	return runs.row("Mean time from submission to the end", waitTime, func(s *Summary) float64 { return s.MeanTurnaround })
}

func (runs Runs) lost() (rows []Row) {
	for _, name := range keys(runs, func(s *Summary) map[string]float64 { return s.Lost }) {
		rows = append(rows, runs.row(words.Heading(name)+" time lost to evictions", lostShare, func(s *Summary) float64 { return s.Lost[name] }))
	}
	return unlessZero(rows...)
}

func (runs Runs) inUse() (rows []Row) {
	for _, name := range keys(runs, func(s *Summary) map[string]float64 { return s.Allocated }) {
		rows = append(rows, runs.row(words.Heading(name)+" in use at the end", usedShare, func(s *Summary) float64 { return s.Allocated[name] }))
	}
	return unlessZero(rows...)
}

// Figures returns every figure over all jobs, but those of [Runs.Evictions].
func (runs Runs) Figures() (tables []Table) {
	if runs.Timed() {
		tables = append(tables, Table{Title: "Waits", Rows: slices.Concat(runs.waits(), []Row{
			runs.row("Mean time to the first start", waitTime, func(s *Summary) float64 { return s.MeanWait }),
			runs.row("Longest time to the first start", waitTime, func(s *Summary) float64 { return s.MaxWait }),
		}, unlessZero(
			runs.turnaround(),
			runs.row("Mean bounded slowdown", slowdown, func(s *Summary) float64 { return s.MeanSlowdown }),
		))})
	}
	return append(tables, Table{Title: "Jobs and tasks", Rows: slices.Concat([]Row{
		runs.waiting(),
		runs.started(),
		runs.count("Jobs finished", more, func(s *Summary) int { return s.FinishedJobs }),
	}, unlessZero(runs.failed()), []Row{
		runs.count("Tasks bound", plainCount, func(s *Summary) int { return s.Binds }),
		runs.count("Tasks evicted", fewer, func(s *Summary) int { return s.Evictions }),
	})}, Table{Title: "The run", Rows: append(runs.inUse(),
		runs.row("Simulated time", plainTime, func(s *Summary) float64 { return s.End }),
		runs.row("Time in the scheduler", wallTime, func(s *Summary) float64 { return s.SchedulerSeconds }),
		runs.row("Longest cycle", wallTime, func(s *Summary) float64 { return s.MaxCycleSeconds }),
	)})
}

// Evictions returns what evictions cost, by resource and by action.
func (runs Runs) Evictions() []Table {
	tasks, work := Table{Title: "Evictions"}, Table{Title: "Work lost"}
	for _, action := range keys(runs, func(s *Summary) map[string]Loss { return s.EvictionsByAction }) {
		tasks.Rows = append(tasks.Rows, runs.count("Tasks evicted by "+action, fewer, func(s *Summary) int { return s.EvictionsByAction[action].Tasks }))
		work.Rows = append(work.Rows, runs.row("Work lost to "+action, waitTime, func(s *Summary) float64 { return s.EvictionsByAction[action].Seconds }))
	}
	return WithRows(Table{Title: "Of all the time that tasks ran", Whole: 1, Rows: runs.lost()}, tasks, work)
}
