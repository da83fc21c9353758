package command

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"math"
	"os"

	"go.uber.org/multierr"

	"github.com/berth/berth/scheduler/sim"
)

// An output is a file that changes only once all of its content is there. Until
// then the content goes to a temporary file. That is copied and not renamed, since
// the path may be a link, a pipe or a device. A nil output does nothing.
type output struct {
	*bufio.Writer
	spool *os.File
	// held is the file at the path, which shows early that it can be written.
	held *os.File
	// keep is false while the file exists only because it is held.
	keep bool
	err  error
}

// openOutput returns nil for an empty path.
func openOutput(path string) (*output, error) {
	if path == "" {
		return nil, nil //nolint:nilnil // no file was asked for
	}
	spool, err := os.CreateTemp("", "replay-")
	if err != nil {
		return nil, err
	}
	// Where an open file can lose its name, an interrupted run leaves no spool behind.
	_ = os.Remove(spool.Name())
	_, err = os.Lstat(path)
	o := &output{Writer: bufio.NewWriterSize(spool, 1<<16), spool: spool, keep: !errors.Is(err, fs.ErrNotExist)}
	if o.held, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o666); err != nil {
		return nil, multierr.Combine(err, spool.Close(), os.RemoveAll(spool.Name()))
	}
	return o, nil
}

// commit puts what was written in place of the file's content.
func (o *output) commit() (err error) {
	if o == nil {
		return nil
	}
	if err := cmp.Or(o.err, o.Flush()); err != nil {
		return err
	}
	file, err := os.Create(o.held.Name())
	if err != nil {
		return err
	}
	defer multierr.AppendFunc(&err, file.Close)
	_, err = io.Copy(file, io.NewSectionReader(o.spool, 0, math.MaxInt64))
	o.keep = o.keep || err == nil
	return err
}

// close leaves nothing behind but what was committed.
func (o *output) close() error {
	if o == nil {
		return nil
	}
	err := multierr.Combine(o.spool.Close(), os.RemoveAll(o.spool.Name()), o.held.Close())
	if !o.keep {
		err = multierr.Append(err, os.Remove(o.held.Name()))
	}
	return err
}

// A logLine is a line of the decision log.
type logLine struct {
	Seconds float64 `json:"t"`
	sim.Decision
	// Config tells the runs of a comparison apart.
	Config string `json:"config,omitempty"`
}

func (o *output) decisionWriter(config string) func(sim.Decision) {
	lines := json.NewEncoder(o)
	lines.SetEscapeHTML(false)
	return func(d sim.Decision) {
		if o.err == nil {
			o.err = lines.Encode(logLine{d.Time.Seconds(), d, config})
		}
	}
}
