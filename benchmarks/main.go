// Command benchmarks measures the scheduler against its targets, and prints the
// figures as Markdown tables.
//
//	go run ./benchmarks [-data DIR] [-rows REGEXP] [-runs N] [-check]
//
// DIR has the openb and Helios traces under traces/. Without it, generated workloads
// of the same form are used. Every time is also a Go benchmark in this package.
package main

import (
	"flag"
	"log"
	"os"
	"regexp"
)

func main() {
	data := flag.String("data", os.Getenv("BERTH_DATA"), "the folder that has the public traces, in traces/")
	pattern := flag.String("rows", "", "measure only the rows whose work or section matches this regular expression")
	runs := flag.Int("runs", 5, "how many times to measure each figure; the median counts")
	check := flag.Bool("check", false, "show each row's target, and exit with 1 if one is missed")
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
	t := table{out: os.Stdout, workload: w, rows: rows, runs: *runs, check: *check}
	t.print()
	switch {
	case t.measured == 0:
		log.Fatalf("no row matches %q", *pattern)
	case t.broken > 0:
		log.Fatalf("%d of %d rows could not be measured", t.broken, t.measured)
	case *check && t.missed > 0:
		log.Fatalf("%d of %d rows miss their target", t.missed, t.measured)
	}
}
