package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"
)

// patience is the time that a row may have taken, for it to be measured once more.
const patience = 4 * time.Second

// A table measures and prints the rows that were asked for.
type table struct {
	out      io.Writer
	workload *workload
	rows     *regexp.Regexp
	runs     int
	// check adds the columns of the targets.
	check bool

	measured, missed, broken int
}

func (t *table) printf(format string, args ...any) { _, _ = fmt.Fprintf(t.out, format, args...) }

func (t *table) print() {
	w := t.workload
	t.printf("%s: %d nodes, %d pods. %s/%s, %d CPUs, %s. Median of %d, or of fewer once a row has taken %v.\n",
		w.name, len(w.nodes), len(w.jobs), runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version(), t.runs, patience)
	for _, s := range sections {
		wanted := func(name string) bool { return t.rows.MatchString(s.title) || t.rows.MatchString(name) }
		targets := slices.DeleteFunc(slices.Clone(s.targets), func(each target) bool { return !wanted(each.work.name) })
		results := slices.DeleteFunc(slices.Clone(s.results), func(each result) bool { return !wanted(each.name) })
		if len(targets)+len(results) > 0 {
			t.printf("\n### %s\n", s.title)
		}
		if len(targets) > 0 {
			t.header("Work", "Time", "Against", "Ratio")
		}
		for _, each := range targets {
			t.row(each.work.name, each.limit, func() (float64, []string) { return t.compare(each) })
		}
		if len(results) > 0 {
			t.header("Result", "Value")
		}
		for _, each := range results {
			t.row(each.name, each.limit, func() (float64, []string) {
				value := each.measure(w)
				return value, []string{fmt.Sprintf(each.format, value)}
			})
		}
	}
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	t.printf("\nMemory taken from the system at the peak, inputs included: %d MB.\n", memory.Sys/1e6)
}

func (t *table) header(columns ...string) {
	if t.check {
		columns = append(columns, "Target", "Met")
	}
	t.printf("\n| %s |\n|%s\n", strings.Join(columns, " | "), strings.Repeat("---|", len(columns)))
}

// row prints one row. A benchmark that finds that it did not measure what it says spoils only that.
func (t *table) row(name string, limit float64, measure func() (value float64, cells []string)) {
	t.measured++
	defer func() {
		fault := recover()
		if err, ok := fault.(error); ok && errors.Is(err, context.DeadlineExceeded) {
			t.missed++
			t.printf("| %s | stopped after %v |\n", name, maxReplay)
		} else if fault != nil {
			t.broken++
			t.printf("| %s | not measured: %v |\n", name, fault)
		}
	}()
	value, cells := measure()
	target, met := "none", ""
	if limit > 0 {
		target, met = fmt.Sprintf("at most %g", limit), "yes"
	}
	if limit > 0 && value > limit {
		t.missed++
		met = "no"
	}
	if t.check {
		cells = append(cells, target, met)
	}
	t.printf("| %s | %s |\n", name, strings.Join(cells, " | "))
}

// compare measures the two sides in turn, so that a change in the machine's speed falls on both.
func (t *table) compare(each target) (ratio float64, cells []string) {
	var works, bases []time.Duration
	for start := time.Now(); len(works) < t.runs && time.Since(start) < patience; {
		works, bases = append(works, each.work.run(t.workload)), append(bases, each.base.run(t.workload))
	}
	work, base := median(works), median(bases)
	ratio = float64(work) / float64(base)
	return ratio, []string{round(work).String(), fmt.Sprintf("%s, %s", each.base.name, round(base)), fmt.Sprintf("%.3g", ratio)}
}

// median takes the lower of two, since noise only adds time.
func median(list []time.Duration) time.Duration {
	slices.Sort(list)
	return list[(len(list)-1)/2]
}

// round keeps three digits.
func round(d time.Duration) time.Duration {
	unit := time.Duration(1)
	for d/unit >= 1000 {
		unit *= 10
	}
	return d.Round(unit)
}
