package summary

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/berth/berth/scheduler/sim"
)

// A Row is one figure of every run.
type Row struct {
	Label string
	Cells []Cell
}

// A Cell is one figure of one run.
type Cell struct {
	Text string
	// Change compares it with the first run's, such as "-14%", or is empty.
	Change string
}

type table struct {
	runs []*Summary
	rows []Row
}

func (t *table) add(label string, format func(float64) string, figure func(*Summary) float64) {
	row, base := Row{Label: label}, figure(t.runs[0])
	for _, s := range t.runs {
		cell := Cell{Text: format(figure(s))}
		if base != 0 && cell.Text != format(base) {
			cell.Change = fmt.Sprintf("%+.1f%%", 100*(figure(s)-base)/base)
		}
		row.Cells = append(row.Cells, cell)
	}
	t.rows = append(t.rows, row)
}

func (t *table) count(label string, figure func(*Summary) int) {
	t.add(label, func(n float64) string { return Count(int(n)) }, func(s *Summary) float64 { return float64(figure(s)) })
}

func printf(format string) func(float64) string {
	return func(f float64) string { return fmt.Sprintf(format, f) }
}

// keys returns the keys that one map has in any of the runs, in order.
func keys[T any](runs []*Summary, of func(*Summary) map[string]T) []string {
	all := map[string]T{}
	for _, s := range runs {
		maps.Copy(all, of(s))
	}
	return slices.Sorted(maps.Keys(all))
}

// Figures lays the main figures of runs of one workload side by side.
func Figures(runs []*Summary) []Row {
	t := table{runs: runs}
	t.count("Jobs started", func(s *Summary) int { return s.StartedJobs })
	t.count("Jobs finished", func(s *Summary) int { return s.FinishedJobs })
	t.count("Jobs waiting at the end", func(s *Summary) int { return len(s.Waiting) })
	t.count("Tasks bound", func(s *Summary) int { return s.Binds })
	t.count("Tasks evicted", func(s *Summary) int { return s.Evictions })
	t.add("Mean wait", Span, func(s *Summary) float64 { return s.MeanWait })
	t.add("Longest wait", Span, func(s *Summary) float64 { return s.MaxWait })
	if slices.ContainsFunc(runs, func(s *Summary) bool { return s.FinishedJobs > 0 }) {
		t.add("Mean bounded slowdown", printf("%.2f"), func(s *Summary) float64 { return s.MeanSlowdown })
	}
	for _, name := range keys(runs, func(s *Summary) map[string]float64 { return s.Allocated }) {
		if slices.ContainsFunc(runs, func(s *Summary) bool { return s.Allocated[name] > 0 }) {
			t.add(name+" in use at the end", printf("%.1f%%"), func(s *Summary) float64 { return 100 * s.Allocated[name] })
		}
	}
	t.add("Simulated time", Span, func(s *Summary) float64 { return s.End })
	t.add("Time in the scheduler", printf("%.3fs"), func(s *Summary) float64 { return s.SchedulerSeconds })
	return t.rows
}

// Losses lays the evictions of each action side by side.
func Losses(runs []*Summary) []Row {
	t := table{runs: runs}
	for _, action := range keys(runs, func(s *Summary) map[string]Loss { return s.EvictionsByAction }) {
		t.count(action+": tasks evicted", func(s *Summary) int { return s.EvictionsByAction[action].Tasks })
		t.add(action+": work lost", Span, func(s *Summary) float64 { return s.EvictionsByAction[action].Seconds })
	}
	return t.rows
}

// Print writes runs of the named workload for a terminal.
func Print(w io.Writer, workload string, runs []*Summary) error {
	out := &strings.Builder{}
	fmt.Fprintf(out, "%s: %s, %s\n\nConfiguration", Printable(workload), Counted(runs[0].Nodes, "node"), Counted(runs[0].Jobs, "job"))
	for _, s := range runs {
		fmt.Fprintf(out, "\t%s", Printable(s.Config))
	}
	for _, row := range slices.Concat(Figures(runs), Losses(runs)) {
		fmt.Fprintf(out, "\n%s", Printable(row.Label))
		for _, cell := range row.Cells {
			fmt.Fprintf(out, "\t%s", cell.Text)
			if cell.Change != "" {
				fmt.Fprintf(out, " (%s)", cell.Change)
			}
		}
	}
	fmt.Fprintln(out)
	for _, s := range runs {
		under := ""
		if len(runs) > 1 {
			under = " with " + s.Config
		}
		printList(out, "Waiting at the end"+under, commonReasons(s.Waiting))
		printList(out, "Story"+under, s.Story)
	}
	aligned := tabwriter.NewWriter(w, 0, 0, 3, ' ', 0)
	if _, err := io.WriteString(aligned, out.String()); err != nil {
		return err
	}
	return aligned.Flush()
}

func printList(w *strings.Builder, title string, lines []string) {
	if len(lines) > 0 {
		fmt.Fprintf(w, "\n%s\n", Printable(title))
	}
	for _, line := range lines {
		fmt.Fprintf(w, "  %s\n", Printable(line))
	}
}

// commonReasons gives one example of each code, the most frequent first.
func commonReasons(waiting []sim.Waiting) []string {
	counts := map[string]int{}
	var examples []sim.Waiting
	for _, w := range waiting {
		if counts[w.Code]++; counts[w.Code] == 1 {
			examples = append(examples, w)
		}
	}
	slices.SortStableFunc(examples, func(a, b sim.Waiting) int { return cmp.Compare(counts[b.Code], counts[a.Code]) })
	var lines []string
	for _, w := range examples {
		parts := []string{w.Job}
		if others := counts[w.Code] - 1; others > 0 {
			parts = append(parts, fmt.Sprintf("(and %s more like it)", Count(others)))
		}
		lines = append(lines, strings.Join(parts, " ")+": "+w.Reason)
	}
	return lines
}
