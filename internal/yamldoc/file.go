package yamldoc

import (
	"cmp"
	"fmt"
	"slices"

	"go.uber.org/multierr"
	"go.yaml.in/yaml/v3"

	"github.com/berth/berth"
)

// MaxFaults is the number of faults at which a walk gives up on a file.
const MaxFaults = 1000

// A File collects the faults and warnings of one text.
type File struct {
	// Place returns how a message names a line of the file, or with 0 the whole of it.
	Place func(line int) string

	faults, warnings []Remark
	anchors          map[*yaml.Node]Extent
	// garbled says that decoding may have replaced bytes that are not UTF-8.
	garbled bool
	// comparisons is the work spent on suggesting names.
	comparisons int
	// spareKeys are lists that a [Fields] is done with. A large file has a mapping for each job.
	spareKeys [][]string
}

// A Remark is a fault or a warning.
type Remark struct {
	Line       int
	Path, Text string
}

// Named returns a file whose messages begin with its name.
func Named(name string) *File {
	return &File{Place: func(line int) string {
		if line == 0 {
			return name
		}
		return fmt.Sprintf("%s: line %d", name, line)
	}}
}

// Root returns the top of a tree, to walk from. One that is past a limit is a
// fault, and the value is then absent.
func (f *File) Root(n *yaml.Node) (Value, bool) {
	n = resolve(n)
	if n == nil {
		return Value{file: f}, true
	}
	f.anchors = map[*yaml.Node]Extent{}
	r := ruler{anchors: f.anchors}
	if _, err := r.measure(n, 0); err != nil {
		f.Fail(err)
		return Value{file: f}, false
	}
	return Value{file: f, node: n, Line: n.Line}, true
}

// Fail notes a fault of the file as a whole.
func (f *File) Fail(err error) { f.fault(Remark{Text: err.Error()}) }

func (f *File) fault(r Remark) {
	if !f.full() {
		f.faults = append(f.faults, r)
	}
}

func (f *File) full() bool { return len(f.faults) >= MaxFaults }

// Faults returns the number of faults so far.
func (f *File) Faults() int { return len(f.faults) }

func byLine(remarks []Remark) []Remark {
	return slices.SortedStableFunc(slices.Values(remarks), func(a, b Remark) int { return cmp.Compare(a.Line, b.Line) })
}

// Warnings returns the warnings in the order of their lines.
func (f *File) Warnings() []Remark { return byLine(f.warnings) }

// Err joins a [berth.Fault] for each fault, in the order of their lines, or is nil.
func (f *File) Err() error {
	var all []error
	for _, r := range byLine(f.faults) {
		place := f.Place(r.Line)
		if r.Path != "" {
			place += ": " + r.Path
		}
		all = append(all, &berth.Fault{Place: place, Cause: r.Text})
	}
	if f.full() {
		all = append(all, &berth.Fault{Place: f.Place(0), Cause: fmt.Sprintf("stopped reading after %d faults", MaxFaults)})
	}
	return multierr.Combine(all...)
}
