package report

import (
	"cmp"
	"maps"
	"slices"

	"github.com/berth/berth/examples/replay/internal/story"
	"github.com/berth/berth/examples/replay/internal/summary"
	"github.com/berth/berth/examples/replay/internal/words"
	"github.com/berth/berth/scheduler/sim"
)

// maxTopRows bounds a table of causes or of nodes.
const maxTopRows = 10

var (
	fewer      = summary.Measure{Format: summary.Count, Good: summary.Lower}
	plainCount = summary.Measure{Format: summary.Count}
	plainTime  = summary.Measure{Format: words.Span}
)

// top returns a row for each of the largest entries of a map that every run has.
func top[N int | float64](title string, m summary.Measure, runs []*Recorder, of func(story.Facts) map[string]N) summary.Table {
	totals := map[string]N{}
	for _, r := range runs {
		for key, n := range of(r.journal.Facts) {
			if n > 0 {
				totals[key] += n
			}
		}
	}
	keys := slices.SortedFunc(maps.Keys(totals), func(a, b string) int { return cmp.Or(cmp.Compare(totals[b], totals[a]), cmp.Compare(a, b)) })
	t := summary.Table{Title: title, Omitted: max(len(keys)-maxTopRows, 0)}
	for _, key := range keys[:len(keys)-t.Omitted] {
		t.Rows = append(t.Rows, m.Row(key, summary.Each(runs, func(r *Recorder) float64 { return float64(of(r.journal.Facts)[key]) })))
	}
	return t
}

func causes(runs []*Recorder) summary.Table {
	return top("All waiting time, by its main reason", plainTime, runs, func(f story.Facts) map[string]float64 { return f.WaitedFor })
}

// spreadOfWaits counts the jobs that arrived by how long they waited.
func spreadOfWaits(w *sim.Workload, runs []*Recorder) summary.Table {
	bounds := []float64{0, 60, 600, 3600, 6 * 3600, 86400}
	labels := []string{"No wait", "Up to 1m", "1m to 10m", "10m to 1h", "1h to 6h", "6h to 24h", "Over 24h"}
	counts := make([][]float64, len(labels))
	for band := range counts {
		counts[band] = make([]float64, len(runs))
	}
	for i, r := range runs {
		for job, outcome := range r.summary.Result.Jobs {
			if w.Jobs[job].At <= r.summary.Result.End {
				band, _ := slices.BinarySearch(bounds, outcome.Queued.Seconds())
				counts[band][i]++
			}
		}
	}
	t := summary.Table{Title: "Jobs, by how long they waited"}
	for band, label := range labels {
		t.Rows = append(t.Rows, plainCount.Row(label, counts[band]))
	}
	t.Rows = slices.DeleteFunc(t.Rows, summary.Row.IsZero)
	return t
}

func failures(runs []*Recorder) []summary.Table {
	return summary.WithRows(
		top("Tasks that failed to start, by node", fewer, runs, func(f story.Facts) map[string]int { return f.FailedBinds }),
		top("Tasks that crashed, by node", fewer, runs, func(f story.Facts) map[string]int { return f.Crashes }),
	)
}

func placement(runs []*Recorder) []summary.Table {
	devices := func(f story.Facts) map[string]int {
		return map[string]int{"On whole devices": f.WholeDevices, "On a share of one": f.Shares}
	}
	gangs := func(f story.Facts) map[string]int {
		starts := map[string]int{}
		for level, n := range f.Together {
			starts["Within one "+level] = n
		}
		for level, n := range f.Split {
			starts["Over more than one "+level] = n
		}
		return starts
	}
	return summary.WithRows(top("Tasks started on devices", plainCount, runs, devices), top("Starts of gangs that have a topology", plainCount, runs, gangs))
}
