package command

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
)

// maxConfigs bounds the columns of a comparison.
const maxConfigs = 16

type flags struct {
	scenario, nodes, pods, swf       string
	sacct, addNodes                  string
	configs                          []string
	decisions, html, explain         string
	burst, wholeGPUs, forecast, json bool
	skipUnknown, noShortcuts         bool
}

// errShown is a fault of the arguments that package flag has already printed.
var errShown = errors.New("bad arguments")

func parseFlags(args []string, stderr io.Writer) (*flags, error) {
	var f flags
	set := flag.NewFlagSet("replay", flag.ContinueOnError)
	set.SetOutput(stderr)
	set.Func("scenario", "replay a scenario `file`, YAML or JSON", once(&f.scenario, checkPath))
	set.Func("nodes", "the node list of an openb trace, a CSV `file`", once(&f.nodes, checkPath))
	set.Func("pods", "the pod list of an openb trace, a CSV `file`", once(&f.pods, checkPath))
	set.Func("swf", "replay a Standard Workload Format `file`, plain or gzipped", once(&f.swf, checkPath))
	set.Func("sacct", "replay the jobs in a `file` that Slurm's sacct -P printed, on the cluster of -scenario", once(&f.sacct, checkPath))
	set.BoolVar(&f.wholeGPUs, "whole-gpus", false, "round each share of a GPU in an openb trace up to a whole one")
	set.BoolVar(&f.burst, "burst", false, "submit every job at time 0, and let none finish")
	set.Func("config", "a scheduler configuration `file`; repeat the flag to compare several", func(path string) error {
		f.configs = append(f.configs, path)
		return checkPath(path)
	})
	set.BoolVar(&f.skipUnknown, "skip-unknown", false, "only warn of a configuration's unknown plugins and actions")
	set.BoolVar(&f.noShortcuts, "no-shortcuts", false, "turn off the scheduler's caches and parking: slower, with the same decisions")
	set.BoolVar(&f.json, "json", false, "print the summary as one JSON object")
	set.Func("decisions", "write the decision log to a `file`, as JSON Lines", once(&f.decisions, checkPath))
	set.Func("html", "write a self-contained report to a `file`", once(&f.html, checkPath))
	set.Func("explain", "tell the story of one `job`", once(&f.explain, checkName))
	set.BoolVar(&f.forecast, "forecast", false, "say when each job that waits at the end is expected to start")
	set.Func("add-nodes", "say which nodes to add at the end, of the kinds in a `file`", once(&f.addNodes, checkPath))
	set.Usage = func() {
		_, _ = fmt.Fprint(stderr, "Usage: replay [flags]\n\nRuns the scheduler on a workload in simulated time; with no file, on a built-in one.\n"+
			"Exits with 1 if a scenario's expectation does not hold, and with 2 for bad input.\n\n")
		set.PrintDefaults()
	}
	if err := set.Parse(args); err != nil {
		return nil, errors.Join(errShown, err)
	}
	if set.NArg() > 0 {
		return nil, fmt.Errorf("unexpected argument %q: name a file with -scenario, -sacct, -swf, or -nodes and -pods", set.Arg(0))
	}
	return &f, f.check()
}

// once returns the setter of a flag that takes one value.
func once(into *string, check func(string) error) func(string) error {
	return func(value string) error {
		if *into != "" {
			return fmt.Errorf("the flag takes one value, and already has %q", *into)
		}
		*into = value
		return check(value)
	}
}

func checkName(name string) error {
	if name == "" {
		return errors.New("the name is empty")
	}
	return nil
}

func checkPath(path string) error {
	if path == "-" {
		return errors.New(`name a file: "-" does not stand for standard input or output`)
	}
	return checkName(path)
}

func (f *flags) check() error {
	switch workloads := slices.DeleteFunc([]string{f.scenario, f.swf, f.nodes + f.pods}, func(s string) bool { return s == "" }); {
	case len(workloads) > 1:
		return errors.New("give one workload: -scenario, -swf, or -nodes with -pods")
	case (f.nodes == "") != (f.pods == ""):
		return errors.New("-nodes and -pods go together")
	case f.sacct != "" && f.scenario == "":
		return errors.New("-sacct has only jobs: give the nodes, quotas and configuration with -scenario")
	case f.wholeGPUs && f.pods == "":
		return errors.New("-whole-gpus is for an openb trace, given with -nodes and -pods")
	case len(f.configs) > maxConfigs:
		return fmt.Errorf("-config is given %d times, and the limit is %d", len(f.configs), maxConfigs)
	}
	used := append([]string{f.scenario, f.sacct, f.swf, f.nodes, f.pods, f.addNodes}, f.configs...)
	for _, output := range []string{f.decisions, f.html} {
		if output != "" && slices.ContainsFunc(used, func(other string) bool { return sameFile(output, other) }) {
			return fmt.Errorf("%s is named twice, and writing it would destroy its other content", output)
		}
		used = append(used, output)
	}
	return nil
}

// workload names the files of the workload, for messages.
func (f *flags) workload() string {
	if f.pods != "" {
		return f.nodes + " and " + f.pods
	}
	if f.sacct != "" {
		return f.scenario + " and " + f.sacct
	}
	return cmp.Or(f.scenario, f.swf, "built-in workload")
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA != nil || errB != nil {
		return filepath.Clean(a) == filepath.Clean(b)
	}
	return infoA.Mode().IsRegular() && os.SameFile(infoA, infoB)
}
