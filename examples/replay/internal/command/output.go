package command

import (
	"bufio"
	"encoding/json"
	"os"

	"go.uber.org/multierr"

	"github.com/berth/berth/scheduler/sim"
)

// An output is a buffered file that reports its first error when it is closed.
type output struct {
	*bufio.Writer
	file *os.File
	err  error
}

// create returns nil for an empty path.
func create(path string) (*output, error) {
	if path == "" {
		return nil, nil //nolint:nilnil // no file was asked for
	}
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	return &output{Writer: bufio.NewWriterSize(file, 1<<16), file: file}, nil
}

func (o *output) close() error {
	if o == nil {
		return nil
	}
	if o.err == nil {
		o.err = o.Flush()
	}
	return multierr.Append(o.err, o.file.Close())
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
