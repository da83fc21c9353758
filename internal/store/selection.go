package store

import (
	"slices"

	"github.com/berth/berth"
)

// Phases is a set of phases.
type Phases uint8

// Staying are the phases of a task that runs or will.
const Staying Phases = 1<<Claimed | 1<<Running

// Present returns the phases of the tasks that hold or are promised room in a view.
func Present(view View) Phases {
	if view == Later {
		return Staying | 1<<Stuck
	}
	return Staying | 1<<Stuck | 1<<Leaving
}

// A Selection picks tasks. A task must pass each field that is set.
type Selection struct {
	Phases Phases
	Job    *Job
	Group  *Group
	// Labels are requirements on the task's labels. The values of each are sorted.
	Labels []berth.Requirement
	// Keeps is a rule that the task has.
	Keeps *Watch
}

type selectionKey struct {
	phases Phases
	job    *Job
	group  *Group
	text   string
}

func (s *Selection) key() selectionKey {
	text := appendRequirements(make([]byte, 0, 128), s.Labels)
	if s.Keeps != nil {
		text = s.Keeps.appendKey(text)
	}
	return selectionKey{s.Phases, s.Job, s.Group, string(text)}
}

// Picks reports whether the selection has a task, as it now is.
func (s *Selection) Picks(t *Task) bool { return s.Phases&(1<<t.Phase) != 0 && s.Concerns(t) }

// Concerns reports whether the selection has a task in some phase.
func (s *Selection) Concerns(t *Task) bool {
	return (s.Job == nil || t.Job == s.Job) && (s.Group == nil || t.Group == s.Group) &&
		t.Matches(s.Labels) && (s.Keeps == nil || s.Keeps.keptBy(t))
}

func sameSelector(a, b []berth.Requirement) bool {
	return slices.EqualFunc(a, b, func(x, y berth.Requirement) bool {
		return x.Key == y.Key && x.Operator == y.Operator && slices.Equal(x.Values, y.Values)
	})
}
