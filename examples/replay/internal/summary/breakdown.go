package summary

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/berth/berth/examples/replay/internal/words"
	"github.com/berth/berth/scheduler/sim"
)

// maxClasses bounds the rows of a table of a breakdown. Those with most jobs stay.
const maxClasses = 30

// A Breakdown is one figure for each class of jobs, in a table for each way to divide them.
type Breakdown struct {
	Figure string
	Tables []Table
}

// A class is the jobs of one row. Rows are in the order of rank, and then of label.
type class struct {
	rank  int
	label string
}

type division struct {
	title   string
	classOf func(*sim.Job) class
}

var divisions = []division{
	{"By number of tasks", func(j *sim.Job) class {
		return band(float64(j.Tasks()), []float64{4, 32}, "Up to 4 tasks", "5 to 32 tasks", "Over 32 tasks")
	}},
	{"By number of GPUs", func(j *sim.Job) class {
		return band(gpus(j), []float64{0, 0.9999, 1, 4, 8, 32}, "No GPU", "Part of a GPU", "1 GPU", "2 to 4 GPUs", "5 to 8 GPUs", "9 to 32 GPUs", "Over 32 GPUs")
	}},
	{"By quota", func(j *sim.Job) class {
		if j.Quota == "" {
			return class{1, "No quota"}
		}
		return class{0, "Quota " + j.Quota}
	}},
	{"By priority", func(j *sim.Job) class { return class{^j.Priority, "Priority " + strconv.Itoa(j.Priority)} }},
}

// band returns the class of the first bound that a size does not pass.
func band(size float64, bounds []float64, labels ...string) class {
	i, _ := slices.BinarySearch(bounds, size)
	return class{i, labels[i]}
}

func gpus(j *sim.Job) (total float64) {
	for i := range j.Groups {
		for name, amount := range words.Amounts(&j.Groups[i]) {
			if words.IsGPU(name) {
				total += amount * float64(j.Groups[i].Count)
			}
		}
	}
	return total
}

// A classFigure is something to know of a class. A timed one needs time to pass.
type classFigure struct {
	name    string
	measure Measure
	of      func(tally) float64
	// actual, if it is set, gives the figure from the real waits.
	actual func(sample) float64
	timed  bool
}

var classFigures = []classFigure{
	{"Mean wait", waitTime, func(t tally) float64 { return t.queued.mean() }, sample.mean, true},
	{"Longest wait", waitTime, func(t tally) float64 { return t.queued.most }, func(s sample) float64 { return s.most }, true},
	{"Mean time to the end", waitTime, func(t tally) float64 { return t.turnaround.mean() }, nil, true},
	{"Number never started", fewer, func(t tally) float64 { return float64(t.unstarted) }, nil, false},
	{"Number of evictions", fewer, func(t tally) float64 { return float64(t.evictions) }, nil, false},
}

// A classTally is how one class fared.
type classTally struct {
	class
	jobs   int
	runs   []tally
	actual sample
}

// Breakdowns returns results by size, quota and priority. It leaves out a division
// that has one class, and a figure that is always zero.
func (runs Runs) Breakdowns(w *sim.Workload) (all []Breakdown) {
	tallies := make([][]*classTally, len(divisions))
	for i, d := range divisions {
		tallies[i] = runs.divide(w, d)
	}
	for _, f := range classFigures {
		b := Breakdown{Figure: f.name}
		for i, d := range divisions {
			if len(tallies[i]) > 1 {
				b.Tables = append(b.Tables, f.table(d.title, tallies[i]))
			}
		}
		if (runs.Timed() || !f.timed) && slices.ContainsFunc(b.Tables, func(t Table) bool { return t.Peak() > 0 }) {
			all = append(all, b)
		}
	}
	return all
}

// divide returns the classes, those with most jobs first.
func (runs Runs) divide(w *sim.Workload, d division) []*classTally {
	classes := map[class]*classTally{}
	for job := range w.Jobs {
		c := d.classOf(&w.Jobs[job])
		if classes[c] == nil {
			classes[c] = &classTally{class: c, runs: make([]tally, len(runs))}
		}
		t := classes[c]
		t.jobs++
		for i, s := range runs {
			t.runs[i].add(w, s.Result, job)
		}
		if actual := runs[0].Actual; actual != nil {
			t.actual.add(actual.Waits[job].Seconds())
		}
	}
	return slices.SortedFunc(maps.Values(classes), func(a, b *classTally) int { return cmp.Or(cmp.Compare(b.jobs, a.jobs), inOrder(a, b)) })
}

func inOrder(a, b *classTally) int {
	return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(a.label, b.label))
}

func (f classFigure) table(title string, classes []*classTally) Table {
	kept := classes[:min(len(classes), maxClasses)]
	t := Table{Title: title, Omitted: len(classes) - len(kept)}
	for _, c := range slices.SortedFunc(slices.Values(kept), inOrder) {
		row := f.measure.Row(c.label, Each(c.runs, f.of))
		row.Note = words.Counted(c.jobs, "job")
		if f.actual != nil && c.actual.count > 0 {
			row.Note += "; at the site: " + f.measure.Format(f.actual(c.actual))
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}
