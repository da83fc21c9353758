// Command benchmarks measures the scheduler against its speed targets, and prints
// each figure with its ratio.
//
//	go run ./benchmarks [-data DIR] [-rows REGEXP] [-runs N]
//
// DIR has the openb trace under traces/. Without it, a generated workload of the
// same form is used. Every figure is also a Go benchmark in this package.
package main

import (
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"regexp"
	"runtime"
	"slices"
	"time"
)

func main() {
	data := flag.String("data", os.Getenv("BERTH_DATA"), "the folder that has traces/openb_*.csv")
	pattern := flag.String("rows", "", "measure only the rows that match this regular expression")
	runs := flag.Int("runs", 5, "how many times to measure each figure; the median counts")
	flag.Parse()
	log.SetFlags(0)
	rows, err := regexp.Compile(*pattern)
	if err != nil || *runs < 1 {
		log.Fatalf("-rows must be a regular expression, and -runs at least 1")
	}
	w, err := load(*data)
	if err != nil {
		log.Fatal(err)
	}
	printTable(os.Stdout, w, rows, *runs)
}

func printTable(out io.Writer, w *workload, rows *regexp.Regexp, runs int) {
	_, _ = fmt.Fprintf(out, "%s: %d nodes, %d pods. %s/%s, %d CPUs, %s. Median of %d.\n\n",
		w.name, len(w.nodes), len(w.jobs), runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version(), runs)
	_, _ = fmt.Fprint(out, "| Work | Time | Against | Ratio | Target | Met |\n|---|---|---|---|---|---|\n")
	for _, t := range targets {
		if !rows.MatchString(t.work.name) {
			continue
		}
		// The two are measured in turn, so that a change in the machine's speed falls on both.
		var works, bases []time.Duration
		for range runs {
			works, bases = append(works, t.work.run(w)), append(bases, t.base.run(w))
			if works[0]+bases[0] > 20*time.Second {
				break
			}
		}
		work, base := median(works), median(bases)
		ratio, target, met := float64(work)/float64(base), "none", ""
		if t.limit > 0 {
			target, met = fmt.Sprintf("at most %g", t.limit), map[bool]string{true: "yes", false: "no"}[ratio <= t.limit]
		}
		_, _ = fmt.Fprintf(out, "| %s | %s | %s, %s | %.3g | %s | %s |\n", t.work.name, round(work), t.base.name, round(base), ratio, target, met)
	}
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	_, _ = fmt.Fprintf(out, "\nMemory taken from the system at the peak, inputs included: %d MB.\n", memory.Sys/1e6)
}

func median(list []time.Duration) time.Duration {
	slices.Sort(list)
	return list[len(list)/2]
}

// round keeps three digits.
func round(d time.Duration) time.Duration {
	unit := time.Duration(1)
	for d/unit >= 1000 {
		unit *= 10
	}
	return d.Round(unit)
}
