package command

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"go.uber.org/multierr"

	"github.com/berth/berth"
	"github.com/berth/berth/examples/replay/internal/builtin"
	"github.com/berth/berth/plugins/config"
	"github.com/berth/berth/scheduler/outlook"
	"github.com/berth/berth/scheduler/sim"
	"github.com/berth/berth/scheduler/sim/openb"
	"github.com/berth/berth/scheduler/sim/sacct"
	"github.com/berth/berth/scheduler/sim/scenario"
	"github.com/berth/berth/scheduler/sim/script"
	"github.com/berth/berth/scheduler/sim/swf"
)

// inputs is all that the files say. A trace is a scenario that expects nothing.
type inputs struct {
	*scenario.Scenario
	// script is set, and Workload is not, for a scenario file that has steps.
	script   *script.Script
	title    string
	policies []policy
	// actualWaits has how long each job really waited, if the trace says.
	actualWaits []time.Duration
	kinds       []outlook.Kind
	// explained is the position of the job that -explain names, or -1.
	explained int
}

// A policy is a configuration with the name of its column.
type policy struct {
	*config.Config
	name string
}

// load reads every file even after a fault, so that one error lists them all.
func load(f *flags) (*inputs, error) {
	in := &inputs{Scenario: &scenario.Scenario{}, explained: -1}
	if err := multierr.Combine(in.readWorkload(f), in.readPolicies(f), in.readKinds(f)); err != nil {
		return nil, err
	}
	if in.script != nil {
		if f.json || f.burst || f.forecast || f.addNodes+f.sacct+f.decisions+f.html+f.explain != "" || len(f.configs) > 1 {
			return nil, fmt.Errorf("%s is a script of steps, which takes only one -config, -skip-unknown and -no-shortcuts", f.scenario)
		}
		return in, nil
	}
	if f.burst {
		in.Workload.Burst()
		in.actualWaits = nil
	}
	if jobs := in.Workload.Jobs; f.explain != "" {
		if in.explained = slices.IndexFunc(jobs, func(j sim.Job) bool { return j.Name == f.explain }); in.explained < 0 {
			return nil, fmt.Errorf("-explain: the workload has no job named %q%s", f.explain, exampleName(jobs, f.explain))
		}
	}
	return in, nil
}

func exampleName(jobs []sim.Job, wanted string) string {
	if len(jobs) == 0 {
		return ""
	}
	firstCopy := wanted + "-0"
	i := slices.IndexFunc(jobs, func(j sim.Job) bool { return j.Name == firstCopy })
	return fmt.Sprintf("; one of its jobs is %q", jobs[max(i, 0)].Name)
}

func readFile[T any](path string, read func(string, io.Reader) (T, error)) (T, error) {
	file, err := os.Open(path)
	if err != nil {
		var none T
		return none, err
	}
	defer func() { _ = file.Close() }()
	return read(path, file)
}

func (in *inputs) readWorkload(f *flags) (err error) {
	in.title = filepath.Base(cmp.Or(f.sacct, f.scenario, f.swf, f.pods))
	switch {
	case f.scenario != "":
		in.script, err = readFile(f.scenario, in.readScenario)
		if f.sacct != "" && in.Workload != nil {
			err = in.readSacct(f)
		}
	case f.swf != "":
		in.Workload, err = readFile(f.swf, swf.Read)
	case f.pods != "":
		in.Workload, err = readOpenb(f)
	default:
		in.title, in.Workload = "Built-in workload", builtin.Workload()
	}
	return err
}

// readScenario reads r only once, since it may be a pipe.
func (in *inputs) readScenario(path string, r io.Reader) (*script.Script, error) {
	var text bytes.Buffer
	s, err := scenario.Read(path, io.TeeReader(r, &text))
	if s != nil {
		in.Scenario = s
	}
	if !errors.Is(err, scenario.ErrScript) {
		return nil, err
	}
	steps, err := script.Read(path, &text)
	if steps != nil {
		in.Config = steps.Config
	}
	return steps, err
}

// readSacct puts a site's jobs on the scenario's cluster.
func (in *inputs) readSacct(f *flags) error {
	log, err := readFile(f.sacct, func(path string, r io.Reader) (*sacct.Log, error) { return sacct.Read(path, r, in.Workload) })
	if err != nil {
		return err
	}
	if len(in.Workload.Jobs) > 0 {
		log.Workload.Warnings = append(log.Workload.Warnings, f.scenario+": its own jobs, and what it expects of them, are left out for those of -sacct")
		in.Scenario = &scenario.Scenario{Config: in.Config}
	}
	in.Workload, in.actualWaits = log.Workload, log.Waits
	return nil
}

func readOpenb(f *flags) (*sim.Workload, error) {
	reader := openb.Reader{WholeGPUs: f.wholeGPUs}
	nodes, nodesErr := readFile(f.nodes, reader.ReadNodes)
	jobs, podsErr := readFile(f.pods, func(path string, r io.Reader) ([]sim.Job, error) {
		jobs, timed, err := reader.ReadPods(path, r)
		if err == nil && !timed && !f.burst {
			err = &berth.Fault{Place: path, Cause: "without the columns creation_time and deletion_time, the pods replay only with -burst"}
		}
		return jobs, err
	})
	return &sim.Workload{Nodes: nodes, Jobs: jobs}, multierr.Append(nodesErr, podsErr)
}

func (in *inputs) readKinds(f *flags) error {
	if f.addNodes == "" {
		return nil
	}
	kinds, err := readFile(f.addNodes, scenario.ReadKinds)
	for _, k := range kinds {
		in.kinds = append(in.kinds, outlook.Kind{Node: k.Node, Limit: k.Copies, Price: k.Price})
	}
	return err
}

func (in *inputs) readPolicies(f *flags) (faults error) {
	var opts []config.Option
	if f.skipUnknown {
		opts = append(opts, config.SkipUnknown())
	}
	add := func(name, file string, c *config.Config, err error) {
		in.policies = append(in.policies, policy{c, name})
		faults = multierr.Append(faults, within(file, err))
	}
	switch {
	case len(f.configs) > 0:
		for i, path := range f.configs {
			data, err := readFile(path, func(_ string, r io.Reader) ([]byte, error) { return io.ReadAll(io.LimitReader(r, config.MaxSize+1)) })
			if faults = multierr.Append(faults, err); err == nil {
				c, err := config.Load(data, opts...)
				add(columnName(f.configs, i), path, c, err)
			}
		}
	case in.Config != nil:
		c, err := config.LoadNode(in.Config, opts...)
		add("the scenario's", f.scenario, c, err)
	case f.scenario+f.swf+f.pods == "":
		c, err := config.Load([]byte(builtin.Config))
		add("every plugin", "built-in configuration", c, err)
	default:
		add("default", "", config.Default(), nil)
	}
	return faults
}

// within names the file in each fault of err.
func within(file string, err error) (faults error) {
	for _, each := range multierr.Errors(err) {
		faults = multierr.Append(faults, fmt.Errorf("%s: %w", file, each))
	}
	return faults
}

// columnName returns the shortest form of a path that tells it from the others.
func columnName(paths []string, i int) string {
	name := filepath.Base(paths[i])
	for k, other := range paths {
		switch {
		case k < i && other == paths[i]:
			return fmt.Sprintf("%s (%d)", other, i+1)
		case other != paths[i] && filepath.Base(other) == filepath.Base(paths[i]):
			name = paths[i]
		}
	}
	return name
}
