package store

import "time"

// move is how a task was before a step of a trial.
type move struct {
	task  *Task
	at    Spot
	since time.Time
	phase Phase
}

// A Mark is a point in a trial to come back to. The zero Mark is the committed state.
type Mark int

// Mark returns the present point.
func (s *Store) Mark() Mark { return Mark(len(s.undo)) }

// TryAt moves a task until [Store.Rollback] undoes it. Pending takes the zero Spot.
func (s *Store) TryAt(t *Task, phase Phase, at Spot) {
	s.undo = append(s.undo, move{t, t.Spot(), t.Since, t.Phase})
	s.shift(t, phase, at)
}

// Try is [Store.TryAt] for a task that keeps the devices that it has or has claimed on the node, or takes any.
func (s *Store) Try(t *Task, phase Phase, n *Node) { s.TryAt(t, phase, s.spotOn(t, phase, n)) }

// TryPlaceAt places a task as of now, until [Store.Rollback] undoes it.
func (s *Store) TryPlaceAt(t *Task, at Spot) {
	s.TryAt(t, Running, at)
	t.Since = s.Now
}

// TryPlace is [Store.TryPlaceAt] on any devices that have room: idle ones if there are such.
func (s *Store) TryPlace(t *Task, n *Node) { s.TryPlaceAt(t, s.spotOn(t, Running, n)) }

// Rollback undoes every step since the mark.
func (s *Store) Rollback(mark Mark) {
	for i := len(s.undo) - 1; i >= int(mark); i-- {
		m := &s.undo[i]
		s.shift(m.task, m.phase, m.at)
		m.task.Since = m.since
		*m = move{}
	}
	s.undo = s.undo[:mark]
}

// Suspend undoes the whole trial in progress while fn runs, and then does it again.
func (s *Store) Suspend(fn func()) {
	steps := make([]move, len(s.undo))
	for i := len(steps) - 1; i >= 0; i-- {
		t := s.undo[i].task
		steps[i] = move{t, t.Spot(), t.Since, t.Phase}
		s.Rollback(Mark(i))
	}
	defer func() {
		s.Rollback(0)
		for _, m := range steps {
			s.TryAt(m.task, m.phase, m.at)
			m.task.Since = m.since
		}
	}()
	fn()
}
