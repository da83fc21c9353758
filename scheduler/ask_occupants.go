package scheduler

import (
	"cmp"
	"slices"

	"github.com/berth/berth/internal/store"
)

// An Occupant is a task that keeps a node from being empty.
type Occupant struct {
	// Job is empty for a foreign task.
	Job  string `json:"job,omitempty"`
	Task string `json:"task"`
	// Reason says why it is still there.
	Reason Reason `json:"reason"`
}

// Occupants returns what keeps a node from being empty, by job and task. For a node that
// is draining, each reason says what the drain waits for. It speaks of the time of the last cycle.
func (s *Scheduler) Occupants(node string) (occupants []Occupant) {
	s.mu.Lock()
	defer s.mu.Unlock()
	n := s.store.Node(node)
	if n == nil {
		return nil
	}
	s.cycle.Dry(func() {
		occupants = convert(slices.Clone(n.Tasks), func(t *store.Task) Occupant {
			o := Occupant{Task: t.ID, Reason: s.whyStill(t)}
			if t.Job != nil {
				o.Job = t.Job.Name
			}
			return o
		})
	})
	slices.SortFunc(occupants, func(a, b Occupant) int { return cmp.Or(cmp.Compare(a.Job, b.Job), cmp.Compare(a.Task, b.Task)) })
	return occupants
}

func (s *Scheduler) whyStill(t *store.Task) Reason {
	drain := t.Node.Kind.Drain
	switch {
	case t.Phase != store.Running:
		return Reason{Code: CodeLeaving, Message: "it is leaving, and has not been reported gone"}
	case t.Job == nil:
		return Reason{Code: CodeProtected, Message: "someone else placed it, so Berth never evicts it"}
	case drain == nil:
		return Reason{Code: CodeRunning, Message: "it is running, and the node is not draining"}
	case t.Backoff.Holds(s.store.Now):
		return Reason{Code: CodeEvictionFailed, Action: Drain, Message: "its last eviction failed, and it is left alone", Until: t.Backoff.Until}
	case !t.Job.Preemptible && (drain.Deadline.IsZero() || s.store.Now.Before(drain.Deadline)):
		return Reason{Code: CodeProtected, Action: Drain, Message: "its job is not preemptible", Until: drain.Deadline}
	}
	if vetoes := s.cycle.DrainVetoes(t); len(vetoes) > 0 {
		return reasonOf(vetoes[0])
	}
	return Reason{Code: CodeReady, Message: "a coming cycle evicts it"}
}
