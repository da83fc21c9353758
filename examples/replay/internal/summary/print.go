package summary

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/berth/berth/examples/replay/internal/words"
	"github.com/berth/berth/scheduler/sim"
)

// maxGroups bounds the groups of waiting jobs in a terminal.
const maxGroups = 5

// Print writes runs of w, which has the given title, for a terminal.
func (runs Runs) Print(out io.Writer, title string, w *sim.Workload) error {
	text := &strings.Builder{}
	fmt.Fprintf(text, "%s: %s, %s\n\n", words.Printable(title), words.Counted(len(w.Nodes), "node"), words.Counted(len(w.Jobs), "job"))
	runs.printFigures(text)
	for _, s := range runs {
		under := ""
		if len(runs) > 1 {
			under = " with " + s.Config
		}
		printList(text, "Waiting at the end"+under, s.backlogLines(w))
		for _, answer := range s.Answers {
			printList(text, answer.Title+under, answer.Lines)
		}
		printList(text, "Story"+under, s.Story)
	}
	aligned := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	if _, err := io.WriteString(aligned, text.String()); err != nil {
		return err
	}
	return aligned.Flush()
}

func (runs Runs) printFigures(text *strings.Builder) {
	text.WriteString("Configuration")
	for _, s := range runs {
		fmt.Fprintf(text, "\t%s", words.Printable(s.Config))
	}
	var rows []Row
	for _, table := range slices.Concat(runs.Figures(), runs.Evictions()) {
		rows = append(rows, table.Rows...)
	}
	for _, row := range rows {
		fmt.Fprintf(text, "\n%s%s", words.Printable(row.Label), aside(row.Note))
		for _, cell := range row.Cells {
			fmt.Fprintf(text, "\t%s%s", cell.Text, aside(cell.Change+" "+cell.Verdict))
		}
	}
	text.WriteString("\n")
}

func aside(text string) string {
	if text = strings.TrimSpace(text); text == "" {
		return ""
	}
	return " (" + text + ")"
}

func printList(text *strings.Builder, title string, lines []string) {
	if len(lines) > 0 {
		fmt.Fprintf(text, "\n%s\n", words.Printable(title))
	}
	for _, line := range lines {
		fmt.Fprintf(text, "  %s\n", words.Printable(line))
	}
}

func (s *Summary) backlogLines(w *sim.Workload) (lines []string) {
	for _, idle := range s.Backlog.Idle {
		lines = append(lines, idle.String())
	}
	others := len(s.Waiting)
	for _, g := range s.Backlog.Groups[:min(len(s.Backlog.Groups), maxGroups)] {
		lines = append(lines, words.Some([]string{w.Jobs[g.Jobs[0]].Name}, len(g.Jobs))+", asking for "+g.Request+":")
		for _, sentence := range g.Sentences {
			lines = append(lines, "  "+sentence)
		}
		others -= len(g.Jobs)
	}
	if others > 0 {
		lines = append(lines, "And "+words.Counted(others, "other job")+", which -json lists.")
	}
	return lines
}
