package report

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/berth/berth"
	"github.com/berth/berth/examples/replay/internal/summary"
	"github.com/berth/berth/scheduler/sim"
)

// The plot's edges inside a chart. The template has the same numbers.
const left, right, top, bottom = 44.0, 352.0, 8.0, 128.0

// maxLines bounds the lines of one section, and with that its size.
const maxLines = 120

type chart struct {
	Title, Unit string
	Lines       []line
	Bars        []bar
	X, Y        []tick
}

type line struct {
	Run int
	// Style is "used", "entitled" or "guaranteed".
	Style, Path string
}

type bar struct {
	Run                 int
	X, Y, Width, Height float64
	Note                string
}

type tick struct {
	At    float64
	Label string
}

func round(f float64) float64 { return math.Round(f*10) / 10 }

// scaleY gives the chart round ticks that reach peak, and returns the function
// that places a value.
func (c *chart) scaleY(peak, least float64) func(float64) float64 {
	peak = max(peak*(1-1e-9), least)
	power := math.Pow(10, math.Floor(math.Log10(peak/4)))
	step := 10 * power
	for _, factor := range []float64{5, 2.5, 2, 1} {
		if 4*factor*power >= peak && (factor != 2.5 || power >= 10) {
			step = factor * power
		}
	}
	count := math.Ceil(peak / step)
	place := func(v float64) float64 { return round(bottom - (bottom-top)*v/(count*step)) }
	for i := 0.0; i <= count; i++ {
		c.Y = append(c.Y, tick{place(i * step), compact(i * step)})
	}
	return place
}

func compact(f float64) string {
	suffixes := []string{"", "k", "M", "G", "T", "P", "E"}
	for ; f >= 1000 && len(suffixes) > 1; suffixes = suffixes[1:] {
		f /= 1000
	}
	return strconv.FormatFloat(f, 'g', 3, 64) + suffixes[0]
}

func (c *chart) scaleTime(end float64) func(float64) float64 {
	const minute, hour, day = 60, 3600, 86400
	step := 10_000.0 * day
	for _, s := range []float64{
		2000 * day, 500 * day, 200 * day, 100 * day, 50 * day, 20 * day, 10 * day, 5 * day, 2 * day, day,
		12 * hour, 6 * hour, 3 * hour, 2 * hour, hour, 30 * minute, 10 * minute, 5 * minute, 2 * minute, minute, 30, 10, 5, 2, 1,
	} {
		if 6*s >= end {
			step = s
		}
	}
	place := func(t float64) float64 { return round(left + (right-left)*t/end) }
	for t := 0.0; t <= end; t += step {
		c.X = append(c.X, tick{place(t), summary.Span(t)})
	}
	return place
}

// A trace is a series of one run on its way to being a line.
type trace struct {
	run   int
	steps []step
	style string
}

func peak(traces []trace) (most float64) {
	for _, t := range traces {
		for _, s := range t.steps {
			most = max(most, s.mean)
		}
	}
	return most
}

// timeChart draws traces in units of the given size, on a scale up to at least least.
func timeChart(title, unit string, size, least, end float64, traces []trace) chart {
	c := chart{Title: title, Unit: unit}
	x, y := c.scaleTime(end), c.scaleY(peak(traces)/size, least)
	for _, t := range traces {
		var path strings.Builder
		start, finish := y(t.steps[0].mean/size), ""
		if t.style == "used" { // its area is filled, so both ends lie on the axis
			start, finish = bottom, fmt.Sprintf("V%g", bottom)
		}
		fmt.Fprintf(&path, "M%g %g", left, start)
		for i, s := range t.steps {
			if level := y(s.mean / size); i+1 == len(t.steps) || y(t.steps[i+1].mean/size) != level {
				fmt.Fprintf(&path, "V%gH%g", level, x(s.to))
			}
		}
		c.Lines = append(c.Lines, line{t.run, t.style, path.String() + finish})
	}
	return c
}

// busiest returns the keys of the charts that fit in a section, in the order of
// compare, and how many it leaves out. Charts of nothing are neither.
func busiest[K comparable](traces map[K][]trace, weight func(K) float64, compare func(a, b K) int) (keys []K, omitted int) {
	weights := map[K]float64{}
	for k := range traces {
		if peak(traces[k]) > 0 {
			weights[k] = weight(k)
		}
	}
	keys = slices.SortedFunc(maps.Keys(weights), func(a, b K) int { return cmp.Or(cmp.Compare(weights[b], weights[a]), compare(a, b)) })
	for i, lines := 0, 0; i < len(keys); i++ {
		if lines += len(traces[keys[i]]); lines > maxLines {
			keys = keys[:i]
		}
	}
	slices.SortFunc(keys, compare)
	return keys, len(weights) - len(keys)
}

func resourceCharts(runs []*Recorder, end float64) (charts []chart, omitted int) {
	traces := map[string][]trace{}
	for i, r := range runs {
		for name, s := range r.resources {
			traces[name] = append(traces[name], trace{i, r.resourceTime.steps(s), "used"})
		}
	}
	names, omitted := busiest(traces, func(name string) float64 { return peak(traces[name]) }, strings.Compare)
	for _, name := range names {
		charts = append(charts, timeChart(name, "% of the cluster", 0.01, 1, end, traces[name]))
	}
	return charts, omitted
}

// common sorts CPU and memory after the scarce resources that quotas are mostly about.
func common(resource string) int { return slices.Index([]string{berth.CPU, berth.Memory}, resource) }

func quotaCharts(runs []*Recorder, end float64) (charts []chart, omitted int) {
	traces, weights := map[shareKey][]trace{}, map[shareKey]float64{}
	for i, r := range runs {
		for key, s := range r.shares {
			if traces[key] == nil { // it is the same in every run
				traces[key] = []trace{{i, r.shareTime.steps(s.guaranteed), "guaranteed"}}
			}
			traces[key] = append(traces[key], trace{i, r.shareTime.steps(s.used), "used"}, trace{i, r.shareTime.steps(s.entitled), "entitled"})
			weights[key] = max(weights[key], s.largestPart)
		}
	}
	keys, omitted := busiest(traces, func(k shareKey) float64 { return weights[k] }, func(a, b shareKey) int {
		return cmp.Or(cmp.Compare(common(a.resource), common(b.resource)), strings.Compare(a.resource, b.resource), strings.Compare(a.quota, b.quota))
	})
	for _, key := range keys {
		unit, size := "units", 1.0
		switch key.resource {
		case berth.CPU:
			unit, size = "cores", 1000
		case berth.Memory:
			unit, size = "GiB", 1<<30
		}
		charts = append(charts, timeChart(cmp.Or(key.quota, "(no quota)")+": "+key.resource, unit, size, 1, end, traces[key]))
	}
	return charts, omitted
}

// waitChart counts jobs by how long they waited for their first bind.
func waitChart(w *sim.Workload, runs []*Recorder) chart {
	bounds := []float64{0, 60, 600, 3600, 6 * 3600, 86400}
	labels := []string{"none", "≤1m", "≤10m", "≤1h", "≤6h", "≤1d", ">1d", "never"}
	counts, most := make([][]int, len(runs)), 0
	for i, r := range runs {
		counts[i] = make([]int, len(labels))
		for j, outcome := range r.result.Jobs {
			if outcome.Started != sim.Never {
				bucket, _ := slices.BinarySearch(bounds, (outcome.Started - w.Jobs[j].At).Seconds())
				counts[i][bucket]++
			} else if w.Jobs[j].At <= r.result.End {
				counts[i][len(labels)-1]++
			}
		}
		most = max(most, slices.Max(counts[i]))
	}
	c := chart{Title: "Wait for the first bind", Unit: "jobs"}
	y, slot := c.scaleY(float64(most), 4), (right-left)/float64(len(labels))
	for b, label := range labels {
		c.X = append(c.X, tick{round(left + slot*(float64(b)+0.5)), label})
		for i, r := range runs {
			width, level := 0.8*slot/float64(len(runs)), y(float64(counts[i][b]))
			c.Bars = append(c.Bars, bar{
				Run: i, X: round(left + slot*(float64(b)+0.1) + width*float64(i)), Y: level, Width: round(width), Height: round(bottom - level),
				Note: fmt.Sprintf("%s: %s", r.summary.Config, summary.Counted(counts[i][b], "job")),
			})
		}
	}
	return c
}
