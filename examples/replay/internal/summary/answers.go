package summary

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/berth/berth/examples/replay/internal/words"
	"github.com/berth/berth/scheduler/outlook"
	"github.com/berth/berth/scheduler/sim"
)

// maxStarts bounds the jobs whose forecast is written out for people.
const maxStarts = 10

// An Answer is the answer to a question about the end of the run, for people.
type Answer struct {
	Title string
	Lines []string
}

// SetForecast gives each waiting job its start, or why none is known.
func (s *Summary) SetForecast(starts []outlook.Start) {
	var known, unknown []Waiting
	for i := range s.Waiting {
		w := &s.Waiting[i]
		place, found := slices.BinarySearchFunc(starts, w.Job, func(s outlook.Start, job string) int { return cmp.Compare(s.Job, job) })
		switch {
		case !found:
		case starts[place].At.IsZero():
			w.NoStart = starts[place].Why
			unknown = append(unknown, *w)
		default:
			w.Starts = new(starts[place].At.Sub(sim.Clock(0)).Seconds())
			known = append(known, *w)
		}
	}
	s.Answers = append(s.Answers, Answer{"Forecast", s.forecastLines(known, unknown)})
}

func (s *Summary) forecastLines(known, unknown []Waiting) (lines []string) {
	slices.SortStableFunc(known, func(a, b Waiting) int { return cmp.Compare(*a.Starts, *b.Starts) })
	for _, w := range known[:min(len(known), maxStarts)] {
		lines = append(lines, w.Job+" starts "+s.when(*w.Starts)+".")
	}
	if more := len(known) - maxStarts; more > 0 {
		lines = append(lines, fmt.Sprintf("And %s more, the last of them %s.", words.Count(more), s.when(*known[len(known)-1].Starts)))
	}
	if len(unknown) > 0 {
		jobs := words.Some([]string{unknown[0].Job}, len(unknown))
		lines = append(lines, "No start is known for "+jobs+". For "+unknown[0].Job+", "+unknown[0].NoStart+".")
	}
	if lines == nil {
		return []string{"No job waits."}
	}
	return lines
}

func (s *Summary) when(seconds float64) string {
	return fmt.Sprintf("at %s, %s after the end", words.Moment(time.Duration(seconds*float64(time.Second))), words.Span(seconds-s.End))
}

// SetAddition notes the nodes to add, out of some kinds.
func (s *Summary) SetAddition(a outlook.Addition, kinds []outlook.Kind) {
	s.AddNodes, s.AddNodesStart = a.Counts, append([]string{}, a.Jobs...)
	var nodes []string
	var price float64
	for _, k := range kinds {
		if count := a.Counts[k.Node.Name]; count > 0 {
			nodes = append(nodes, words.Count(count)+" × "+k.Node.Name)
			price += float64(count) * k.Price
		}
	}
	lines := []string{"None: no node of those kinds would start a waiting job."}
	if nodes != nil {
		lines = []string{words.List(nodes) + ".", fmt.Sprintf("They would start %s of the %s: %s.",
			words.Count(len(a.Jobs)), words.Counted(len(s.Waiting), "waiting job"), words.Some(a.Jobs[:min(len(a.Jobs), 3)], len(a.Jobs)))}
	}
	if price > 0 {
		lines = append(lines, "Their price is "+words.Decimal(price)+".")
	}
	s.Answers = append(s.Answers, Answer{"Nodes to add", lines})
}
