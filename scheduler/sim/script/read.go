package script

import (
	"errors"
	"fmt"
	"io"

	"go.uber.org/multierr"
	"go.yaml.in/yaml/v3"

	"github.com/berth/berth/internal/yamldoc"
)

// ErrNoSteps matches the error for a file that is not YAML with the key "steps", such as a timed scenario.
var ErrNoSteps = errors.New("the file has no steps")

// Limits on a file. A script is a small case and not a workload, so a step may look at every task.
const (
	maxFileBytes = 4 << 20
	maxMarks     = 500_000
	maxSteps     = 5000
)

// A Receiver tells [Read] the type of the values that a plugin is notified of.
type Receiver struct {
	plugin string
	read   func(*yaml.Node) (Step, error)
}

// Takes says that the plugin's notifications have values of type T.
func Takes[T any](plugin string) Receiver {
	return Receiver{plugin, func(n *yaml.Node) (Step, error) {
		var value T
		var err error
		if n != nil {
			err = n.Decode(&value)
		}
		return Notify(plugin, value), err
	}}
}

func receive(receivers []Receiver, plugin string, v yamldoc.Value) Notification {
	for _, r := range receivers {
		if r.plugin == plugin {
			step, err := r.read(v.Copy())
			v.Check(err)
			return *step.Notify
		}
	}
	v.Faultf("the type of the values for plugin %s is unknown: read the file from Go, with script.Takes", yamldoc.Quote(plugin))
	return Notification{}
}

// Read reads a script of up to 4 MiB and 5,000 steps. Any other error than [ErrNoSteps] lists
// the faults with their places, and matches berth.ErrInvalid. The file's name
// is only used in errors. With an error, the script is nil or holds only its Config,
// so that the caller can list the faults of that too.
//
// It checks the form of each step. A call that a scheduler would refuse is a legal step.
func Read(name string, r io.Reader, receivers ...Receiver) (*Script, error) {
	file := yamldoc.Named(name)
	document, err := file.Document(r, yamldoc.Limits{Bytes: maxFileBytes, Marks: maxMarks})
	if _, tooLarge := errors.AsType[yamldoc.LimitError](err); tooLarge {
		file.Fail(err)
		return nil, file.Err()
	}
	if yamldoc.Peek(document, "steps") == nil {
		return nil, fmt.Errorf("%s: %w", name, multierr.Append(ErrNoSteps, err))
	}
	root, _ := file.Root(document)
	top := root.Fields()
	s := &Script{About: top.Get("about").Text(), Config: top.Get("config").Node(), Steps: readSteps(top.Get("steps"), receivers)}
	top.Done()
	if err := file.Err(); err != nil {
		return &Script{Config: s.Config}, err
	}
	return s, nil
}

func readSteps(list yamldoc.Value, receivers []Receiver) (steps []Step) {
	if list.Len() > maxSteps {
		list.Faultf("there are %d, and the limit is %d", list.Len(), maxSteps)
		return nil
	}
	t := stepType(receivers)
	for item := range list.List() {
		item = item.As(fmt.Sprintf("step %d", len(steps)+1))
		before := item.File().Faults()
		step := t.Read(dialect(), item)
		if keys := len(t.Write(dialect(), step).Content) / 2; keys != 1 && item.File().Faults() == before {
			item.Faultf("a step has exactly one key with a value, such as cycle: {}, and this has %d", keys)
		}
		steps = append(steps, step)
	}
	return steps
}
