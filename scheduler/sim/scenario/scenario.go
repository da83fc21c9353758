// Package scenario reads scenario files: a small cluster, its jobs, what happens
// to them, and what the scheduler is expected to do, in YAML or JSON.
//
// docs/scenarios.md in the repository describes the format and its limits.
package scenario

import (
	"errors"
	"fmt"
	"io"

	"go.yaml.in/yaml/v3"

	"github.com/berth/berth/internal/yamldoc"
	"github.com/berth/berth/scheduler/sim"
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
// matches berth.ErrInvalid. The file's name is only used in errors.
//
// With an error, the scenario is nil or holds only its Config, so that the caller
// can list the faults of that too.
func Read(file string, r io.Reader) (*Scenario, error) {
	root, err := open(file, r)
	if err != nil {
		return nil, err
	}
	top := root.Fields()
	if top.Get("steps").Node() != nil {
		return nil, fmt.Errorf("%s: %w", file, ErrScript)
	}
	s := &Scenario{About: top.Get("about").Text()}
	if config := top.Get("config"); config.Given() {
		s.Config = config.Node()
	}
	var b builder
	d := b.draft(top)
	s.expect = readExpectation(top.Get("expect"), b.jobs)
	top.Done()
	if err := root.File().Err(); err != nil {
		return &Scenario{Config: s.Config}, err
	}
	s.Workload = d.workload()
	s.Workload.Warnings = warnings(root.File())
	return s, nil
}

// open parses a file, and returns the top of its one document.
func open(name string, r io.Reader) (value, error) {
	file := yamldoc.Named(name)
	document, err := file.Document(r, yamldoc.Limits{Bytes: maxFileBytes, Marks: maxMarks})
	if err != nil {
		file.Fail(err)
	}
	root, _ := file.Root(document)
	return root, file.Err()
}

// warnings returns each distinct warning once, with its first line.
func warnings(file *yamldoc.File) (list []string) {
	seen := map[string]bool{}
	for _, w := range file.Warnings() {
		if !seen[w.Text] {
			seen[w.Text] = true
			list = append(list, file.Place(w.Line)+": "+w.Text)
		}
	}
	return list
}
