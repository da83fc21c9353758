package script

import (
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"
)

// String returns the script as a scenario file, with one step on each line.
func (s *Script) String() string {
	var b strings.Builder
	if s.About != "" {
		fmt.Fprintf(&b, "about: %s\n", line(flow(strings.Join(strings.Fields(s.About), " "))))
	}
	if s.Config != nil {
		fmt.Fprintf(&b, "config: %s\n", line(flow(s.Config)))
	}
	b.WriteString("steps:\n")
	for _, step := range s.Steps {
		fmt.Fprintf(&b, "  - %s\n", step)
	}
	return b.String()
}

// String returns the step as a line of a file.
func (s Step) String() string { return line(stepType(nil).Write(dialect(), s)) }

// flow returns a value in YAML's one-line style. One that cannot be written becomes the text of the error.
func flow[T any](value T) (n *yaml.Node) {
	n = &yaml.Node{}
	// The encoder panics on a function or a channel.
	defer func() {
		if problem := recover(); problem != nil {
			n.SetString(fmt.Sprint(problem))
		}
	}()
	if err := n.Encode(value); err != nil {
		n.SetString(err.Error())
	}
	n.Style |= yaml.FlowStyle
	return n
}

func line(n *yaml.Node) string {
	text, err := yaml.Marshal(n)
	if err != nil {
		return fmt.Sprintf("%q", err)
	}
	return strings.TrimSuffix(string(text), "\n")
}
