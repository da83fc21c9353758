package script

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"go.uber.org/multierr"
	"go.yaml.in/yaml/v3"

	"github.com/berth/berth"
	"github.com/berth/berth/scheduler"
)

// The types here are a script as a file has it, with a scenario's keys.

type file struct {
	About  string    `yaml:"about,omitempty"`
	Config yaml.Node `yaml:"config,omitempty"`
	Steps  []*step   `yaml:"steps"`
}

type step struct {
	SetNode     *node         `yaml:"setNode,omitempty"`
	RemoveNode  string        `yaml:"removeNode,omitempty"`
	SetQuota    *quota        `yaml:"setQuota,omitempty"`
	RemoveQuota string        `yaml:"removeQuota,omitempty"`
	SetJob      *job          `yaml:"setJob,omitempty"`
	RemoveJob   string        `yaml:"removeJob,omitempty"`
	SetTask     *task         `yaml:"setTask,omitempty"`
	RemoveTask  *TaskName     `yaml:"removeTask,omitempty"`
	Notify      *notification `yaml:"notify,omitempty"`
	Advance     duration      `yaml:"advance,omitempty"`
	Wake        bool          `yaml:"wake,omitempty"`
	Cycle       *Cycle        `yaml:"cycle,omitempty"`
	Drain       *drain        `yaml:"drain,omitempty"`
	Report      *report       `yaml:"report,omitempty"`
	Resend      int           `yaml:"resend,omitempty"`
	Restart     bool          `yaml:"restart,omitempty"`
}

type node struct {
	Name      string            `yaml:"name"`
	Resources resources         `yaml:"resources,omitempty"`
	Labels    map[string]string `yaml:"labels,omitempty"`
	Taints    []taint           `yaml:"taints,omitempty"`
	Cordoned  bool              `yaml:"cordoned,omitempty"`
}

type taint struct {
	Key    string `yaml:"key"`
	Value  string `yaml:"value,omitempty"`
	Effect string `yaml:"effect,omitempty"`
}

type quota struct {
	Name    string    `yaml:"name"`
	Parent  string    `yaml:"parent,omitempty"`
	Min     resources `yaml:"min,omitempty"`
	Max     resources `yaml:"max,omitempty"`
	Weight  *int64    `yaml:"weight,omitempty"`
	Weights resources `yaml:"weights,omitempty"`
	Lend    *bool     `yaml:"lend,omitempty"`
}

type job struct {
	Name         string    `yaml:"name"`
	At           *duration `yaml:"at,omitempty"`
	Quota        string    `yaml:"quota,omitempty"`
	Priority     int       `yaml:"priority,omitempty"`
	Preemptible  *bool     `yaml:"preemptible,omitempty"`
	MinAvailable int       `yaml:"minAvailable,omitempty"`
	Only         demand    `yaml:",inline"`
	Groups       []group   `yaml:"groups,omitempty"`
	Metadata     metadata  `yaml:",inline"`
}

type group struct {
	Name     string   `yaml:"name,omitempty"`
	Demand   demand   `yaml:",inline"`
	Metadata metadata `yaml:",inline"`
}

type demand struct {
	Tasks        *int                `yaml:"tasks,omitempty"`
	Resources    resources           `yaml:"resources,omitempty"`
	NodeSelector map[string][]string `yaml:"nodeSelector,omitempty"`
	Tolerations  []toleration        `yaml:"tolerations,omitempty"`
}

type metadata struct {
	Labels      map[string]string `yaml:"labels,omitempty"`
	Annotations map[string]string `yaml:"annotations,omitempty"`
}

// A toleration without a value matches any.
type toleration struct {
	Key    string  `yaml:"key,omitempty"`
	Value  *string `yaml:"value,omitempty"`
	Effect string  `yaml:"effect,omitempty"`
}

type task struct {
	TaskName  `yaml:",inline"`
	Group     string    `yaml:"group,omitempty"`
	Node      string    `yaml:"node,omitempty"`
	Leaving   bool      `yaml:"leaving,omitempty"`
	Started   *duration `yaml:"started,omitempty"`
	Finished  bool      `yaml:"finished,omitempty"`
	Resources resources `yaml:"resources,omitempty"`
}

type notification struct {
	Plugin string    `yaml:"plugin"`
	Value  yaml.Node `yaml:"value"`
}

type drain struct {
	Drain `yaml:",inline"`
	Grace duration `yaml:"grace,omitempty"`
}

type report struct {
	Outcome outcome `yaml:"outcome"`
	Report  `yaml:",inline"`
}

// at makes the faults of a value ones that the decoder collects and goes on from.
func at(n *yaml.Node, err error) error {
	if err == nil {
		return nil
	}
	return &yaml.TypeError{Errors: each(multierr.Errors(err), func(err error) string { return fmt.Sprintf("line %d: %v", n.Line, err) })}
}

type duration time.Duration

// offset returns a time as the duration since [Start], or nil for the zero time.
func offset(t time.Time) *duration {
	if t.IsZero() {
		return nil
	}
	return new(duration(t.Sub(Start())))
}

func instant(offset *duration) time.Time {
	if offset == nil {
		return time.Time{}
	}
	return Start().Add(time.Duration(*offset))
}

func (d duration) MarshalYAML() (any, error) { return time.Duration(d).String(), nil }

func (d *duration) UnmarshalYAML(n *yaml.Node) error {
	parsed, err := berth.ParseDuration(n.Value)
	*d = duration(parsed)
	return at(n, err)
}

type outcome scheduler.Outcome

func (o outcome) MarshalYAML() (any, error) { return scheduler.Outcome(o).String(), nil }

func (o *outcome) UnmarshalYAML(n *yaml.Node) error {
	var names []string
	for known := scheduler.Bound; known <= scheduler.Finished; known++ {
		names = append(names, known.String())
	}
	i := slices.Index(names, n.Value)
	if *o = outcome(scheduler.Bound) + outcome(max(i, 0)); i < 0 {
		return at(n, fmt.Errorf("the outcome %.60q is not one of %v", n.Value, names))
	}
	return nil
}

type resources berth.Resources

func (r resources) MarshalYAML() (any, error) {
	quantities := make(map[string]*yaml.Node, len(r))
	for name, amount := range r {
		text := strconv.FormatInt(amount, 10)
		switch {
		case name == berth.CPU && amount%1000 != 0:
			text += "m"
		case name == berth.CPU:
			text = strconv.FormatInt(amount/1000, 10)
		case amount != 0 && amount%1e9 == 0:
			text = strconv.FormatInt(amount/1e9, 10) + "G"
		}
		quantities[name] = &yaml.Node{Kind: yaml.ScalarNode, Value: text}
	}
	return quantities, nil
}

func (r *resources) UnmarshalYAML(n *yaml.Node) error {
	var quantities map[string]string
	if err := n.Decode(&quantities); err != nil {
		return err
	}
	*r = make(resources, len(quantities))
	var faults error
	for _, name := range slices.Sorted(maps.Keys(quantities)) {
		amount, err := berth.ParseQuantity(name, quantities[name])
		(*r)[name], faults = amount, multierr.Append(faults, err)
	}
	return at(n, faults)
}

func each[A, B any](list []A, one func(A) B) (out []B) {
	for _, a := range list {
		out = append(out, one(a))
	}
	return out
}

// ifSet converts what p points to, if anything.
func ifSet[A, B any](p *A, one func(A) B) *B {
	if p == nil {
		return nil
	}
	return new(one(*p))
}
