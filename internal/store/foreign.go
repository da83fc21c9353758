package store

import (
	"maps"
	"reflect"

	"github.com/berth/berth"
)

// unparsed stands for the parsed values of a task that has no group, or none yet.
var unparsed = &Parsed{}

func (s *Store) setForeign(spec *berth.Task) error {
	shape := s.shape(&berth.Group{Request: spec.Request, Share: spec.Share}, unparsed)
	if shape == nil {
		return tooManyNames("task", spec.ID, "request")
	}
	defer s.drop(shape)
	t := s.foreign.byName[spec.ID]
	if t != nil && t.matches(spec, shape) {
		s.nameDevices(t, spec.Devices)
	} else {
		if err := s.checkRequest(spec.ID, shape, t); err != nil {
			return err
		}
		s.RemoveTask("", spec.ID)
		t = s.addForeign(spec, shape, Record{Phase: Running, Named: true, Confirmed: true})
		s.guessDevices(t.Node)
	}
	if spec.Leaving {
		s.leave(t, CauseReported)
	}
	return nil
}

// matches reports whether a foreign task is as the spec says, apart from its phase and devices.
func (t *Task) matches(spec *berth.Task, shape *Shape) bool {
	return t.Shape == shape && t.Node.Name == spec.Node &&
		maps.Equal(t.foreignLabels(), spec.Labels) && reflect.DeepEqual(t.Avoid(), keepAffinities(spec.Avoid))
}

func (s *Store) addForeign(spec *berth.Task, shape *Shape, record Record) *Task {
	t := &Task{ID: spec.ID, Shape: shape, Node: s.node(spec.Node), Devices: s.namedDevices(shape, spec.Devices), Record: record}
	if len(spec.Labels)+len(spec.Avoid) > 0 {
		t.more = &taskRarities{labels: maps.Clone(spec.Labels), avoid: keepAffinities(spec.Avoid)}
	}
	s.forgetTakingsIfNew()
	s.foreign.put(t.ID, t)
	s.enter(t)
	s.tell(t, CauseReported)
	return t
}
