package berth

import (
	"errors"
	"fmt"

	"go.uber.org/multierr"
)

// ErrInvalid matches, by [errors.Is], every error that is caused by bad input.
var ErrInvalid = errors.New("invalid input")

// A Fault is one thing wrong with an input. An error for bad input joins all of
// its faults: [errors.As] finds the first, and its Unwrap() []error method gives
// them all when there are several.
type Fault struct {
	// Place says where the fault is, such as `node "n1": allocatable "cpu"`.
	Place string
	// Cause says what is wrong there.
	Cause string
}

// Error returns the place and the cause.
func (f *Fault) Error() string { return f.Place + ": " + f.Cause }

// Unwrap returns [ErrInvalid].
func (f *Fault) Unwrap() error { return ErrInvalid }

// faults collects what is wrong with one named thing. It formats nothing until
// there is a fault, so that checking good input does not allocate.
type faults struct {
	kind, name string
	err        error
}

func (f *faults) add(field, cause string) {
	place := fmt.Sprintf("%s %q: %s", f.kind, f.name, field)
	f.err = multierr.Append(f.err, &Fault{Place: place, Cause: cause})
}

func (f *faults) requireName(field, name string) {
	if cause := nameFault(name); cause != "" {
		f.add(field, cause)
	}
}
