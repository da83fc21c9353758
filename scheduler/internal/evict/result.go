package evict

import (
	"cmp"

	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/hook"
)

// A Plan is victims, with where the job goes once they have left. The zero Plan is none.
type Plan struct {
	Placed  []hook.Assignment
	Victims []Victim
	// Moves, for [Consolidate], say where each victim's room is held.
	Moves []hook.Assignment
}

// A Victim is a task with the action that takes it.
type Victim struct {
	Task   *store.Task
	Action string
}

// A Failure is the facts of a search that found no plan. Package wake derives from them what could change that.
type Failure struct {
	// Action is that of the source. Together says that the source was the union, whose Action is [Reclaim].
	Action   string
	Together bool
	Outcome  Outcome
	Steps    int
	// Closed says that the action was refused before any of its victims were looked at, so that they are out of reach.
	Closed bool
	// Relieved says that some victims would get the job admitted.
	Relieved bool
	// Doubted says that a greedy pass failed, and may have made room for fewer tasks than other victims would.
	Doubted bool
	// Recent says that the plan in hand protects a candidate.
	Recent bool
	// Circle says that the circle rule protects one.
	Circle bool
	// Gangs says that a candidate has fellows, which decide what goes with it.
	Gangs bool
	// Filtered says that a filter refused a node on which victims had made room.
	Filtered bool
	// Elsewhere says that victims lacked room to move to, on any node.
	Elsewhere bool
	// Shielded is, of the candidates whose last eviction failed, the first that may go again.
	Shielded *store.Task
}

// An Outcome is how a search for victims failed.
type Outcome uint8

// The outcomes, from the least telling to the most.
const (
	NoCandidates Outcome = iota
	NotEnough
	Recent
	OutOfBudget
)

func (f *Failure) shield(t *store.Task) {
	if f.Shielded == nil || CompareShields(t, f.Shielded) < 0 {
		f.Shielded = t
	}
}

// CompareShields orders tasks whose last eviction failed by when they may go again.
func CompareShields(a, b *store.Task) int {
	return cmp.Or(a.Backoff.Until.Compare(b.Backoff.Until), cmp.Compare(a.Token, b.Token))
}
