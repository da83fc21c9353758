package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/berth/berth/examples/replay/internal/story"
	"github.com/berth/berth/examples/replay/internal/summary"
	"github.com/berth/berth/examples/replay/internal/words"
	"github.com/berth/berth/scheduler/sim"
)

// A finding is a sentence that says what the figures of a run mean.
type finding struct {
	// Job, if it is set, comes before Text, and opens its story.
	Job, Text string
	// Verdict is "better" or "worse" for a change from the first run.
	Verdict string
}

// findings returns what stands out in run number i. A later run is told by how it
// differs from the first.
func findings(w *sim.Workload, runs []*Recorder, i int, breakdowns []summary.Breakdown) (all []finding) {
	r := runs[i]
	if i > 0 && len(breakdowns) > 0 {
		all = slices.Concat(largestChange(breakdowns[0], i, "better"), largestChange(breakdowns[0], i, "worse"))
	}
	if len(runs) > 1 { // the next section shows only one run's at a time
		for _, idle := range r.summary.Backlog.Idle {
			all = append(all, finding{Text: idle.String()})
		}
	}
	if len(runs) <= 2 || i == 0 {
		all = slices.Concat(all, mainCause(r), longestWait(w, r), mostEvicted(w, r))
	}
	all = append(all, failedJobs(w, r)...)
	if len(all) == 0 && i > 0 {
		return []finding{{Text: "No class of jobs fares better or worse than with the first configuration."}}
	}
	return all
}

// largestChange names the class of jobs whose figure moves furthest one way. It takes
// the first division that has one, so that both ways speak of like classes.
func largestChange(b summary.Breakdown, run int, verdict string) []finding {
	for _, table := range b.Tables {
		rows := slices.DeleteFunc(slices.Clone(table.Rows), func(row summary.Row) bool { return row.Cells[run].Verdict != verdict })
		if len(rows) == 0 {
			continue
		}
		factor := func(row summary.Row) float64 {
			return math.Abs(math.Log((row.Cells[run].Value + 1) / (row.Cells[0].Value + 1)))
		}
		row := rows[largest(len(rows), func(i int) float64 { return factor(rows[i]) })]
		text := fmt.Sprintf("%s: %s goes from %s to %s.", row.Label, strings.ToLower(b.Figure), row.Cells[0].Text, row.Cells[run].Text)
		return []finding{{Text: text, Verdict: verdict}}
	}
	return nil
}

// largest returns the first of n positions with the largest value, or -1 if none is above zero.
func largest(n int, value func(int) float64) int {
	best, most := -1, 0.0
	for i := range n {
		if v := value(i); v > most {
			best, most = i, v
		}
	}
	return best
}

func mainCause(r *Recorder) []finding {
	rows, total := causes([]*Recorder{r}).Rows, 0.0
	for _, seconds := range r.journal.WaitedFor {
		total += seconds
	}
	if len(rows) == 0 {
		return nil
	}
	return []finding{{Text: fmt.Sprintf("%s: that is the main reason for %.0f%% of all waiting time.", rows[0].Label, 100*rows[0].Cells[0].Value/total)}}
}

func longestWait(w *sim.Workload, r *Recorder) []finding {
	outcomes := r.summary.Result.Jobs
	job := largest(len(outcomes), func(i int) float64 { return outcomes[i].Queued.Seconds() })
	if job < 0 {
		return nil
	}
	spells := 0
	for _, e := range r.journal.Story(job) {
		if e.Kind == story.Waited {
			spells++
		}
	}
	text := fmt.Sprintf("waited longest: %s, in %s.", words.Span(outcomes[job].Queued.Seconds()), words.Counted(spells, "spell"))
	return []finding{{Job: w.Jobs[job].Name, Text: text}}
}

func mostEvicted(w *sim.Workload, r *Recorder) []finding {
	outcomes := r.summary.Result.Jobs
	job := largest(len(outcomes), func(i int) float64 { return float64(outcomes[i].Evictions) })
	if job < 0 {
		return nil
	}
	text := fmt.Sprintf("had most tasks evicted: %s of the %s.", words.Count(outcomes[job].Evictions), words.Count(r.summary.Evictions))
	return []finding{{Job: w.Jobs[job].Name, Text: text}}
}

func failedJobs(w *sim.Workload, r *Recorder) []finding {
	outcomes := r.summary.Result.Jobs
	job := slices.IndexFunc(outcomes, func(o sim.Outcome) bool { return o.Failed })
	if job < 0 {
		return nil
	}
	text := "used up its retries and failed"
	if others := r.summary.FailedJobs - 1; others > 0 {
		text += ", and so did " + words.Counted(others, "other job")
	}
	return []finding{{Job: w.Jobs[job].Name, Text: text + "."}}
}
