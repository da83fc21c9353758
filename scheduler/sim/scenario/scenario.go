// Package scenario reads scenario files: a small cluster, its jobs, what happens
// to them, and what the scheduler is expected to do, in YAML or JSON.
//
// docs/replay.md in the repository describes the format and its limits.
package scenario

import (
	"errors"
	"fmt"
	"io"

	"go.yaml.in/yaml/v3"

	"github.com/berth/berth/scheduler/sim"
	"github.com/berth/berth/scheduler/sim/internal/input"
)

// ErrScript is the error for a file with the key "steps", which is an exact
// script of a host's calls. Package script reads those.
var ErrScript = errors.New("the file is a script of steps, not a workload")

// A Scenario is what a scenario file holds.
type Scenario struct {
	// About says what the scenario shows.
	About string
	// Config is the scenario's scheduler configuration, for plugins/config to
	// load, or nil.
	Config *yaml.Node
	// Workload is what to run.
	Workload *sim.Workload

	expect *expectation
}

// Read reads a scenario. An error lists each fault with its line and key, and
// matches [berth.ErrInvalid]. The file's name is only used in errors.
//
// With an error, the scenario is nil or holds only its Config, so that the caller
// can list the faults of that too.
func Read(file string, r io.Reader) (*Scenario, error) {
	faults := &input.Faults{File: file}
	b := builder{ruler: ruler{anchors: map[*yaml.Node]extent{}}}
	root, err := parse(r)
	if err == nil {
		_, err = b.measure(root, 0)
	}
	if err != nil {
		faults.Add(0, "", err)
		return nil, faults.Err()
	}
	top := value{node: root, line: root.Line, faults: faults}.
		fields("about", "config", "until", "nodes", "quotas", "jobs", "events", "expect", "steps")
	if top("steps").node != nil {
		return nil, fmt.Errorf("%s: %w", file, ErrScript)
	}
	s := &Scenario{About: top("about").text()}
	if config := top("config"); config.given() {
		s.Config = config.node
	}
	d := b.draft(top)
	s.expect = readExpectation(top("expect"), b.jobs)
	if err := faults.Err(); err != nil {
		return &Scenario{Config: s.Config}, err
	}
	s.Workload = d.workload()
	return s, nil
}
