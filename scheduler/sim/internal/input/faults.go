package input

import (
	"fmt"

	"go.uber.org/multierr"

	"github.com/berth/berth"
)

// MaxFaults is the number of faults at which a reader gives up on a file.
const MaxFaults = 1000

// Faults collects what is wrong with one file.
type Faults struct {
	// File is the name by which the user knows the file.
	File string
	list []error
}

// Add notes a fault. The line may be 0, and the field empty.
func (f *Faults) Add(line int, field string, cause error) {
	if f.Full() {
		return
	}
	place := f.File
	if line > 0 {
		place += fmt.Sprintf(": line %d", line)
	}
	if field != "" {
		place += ": " + field
	}
	f.list = append(f.list, &berth.Fault{Place: place, Cause: cause.Error()})
	if f.Full() {
		f.list = append(f.list, &berth.Fault{Place: f.File, Cause: fmt.Sprintf("stopped reading after %d faults", MaxFaults)})
	}
}

// Addf notes a fault whose cause is formatted.
func (f *Faults) Addf(line int, field, format string, args ...any) {
	f.Add(line, field, fmt.Errorf(format, args...))
}

// Len returns the number of faults so far.
func (f *Faults) Len() int { return len(f.list) }

// Full reports whether the reader should give up.
func (f *Faults) Full() bool { return len(f.list) >= MaxFaults }

// Err returns all the faults as one error, or nil.
func (f *Faults) Err() error { return multierr.Combine(f.list...) }
