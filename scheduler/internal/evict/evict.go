// Package evict is the one planner behind every action that evicts.
//
// A [Source] says what an action may take, and the search knows no action. For each
// task of the waiting job that has no room, it takes the node whose victims cost
// least. It then adds the victims that admission needs, and spares every one that
// it can (G4). Where that greedy pass fails, a [proof] says whether no plan exists.
// If one may, it tries sets of victims until its budget runs out (G5).
package evict

import (
	"time"

	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/hook"
	"github.com/berth/berth/scheduler/internal/place"
)

// Config is what a planner is told by the cycle.
type Config struct {
	// Budget is the steps that one search may waste.
	Budget int
	// EqualPriority lets Requeue evict for a job of the victim's own priority.
	EqualPriority bool
	// Exhaustive turns every shortcut off.
	Exhaustive bool
	// Recent reports whether the plan in hand protects a task.
	Recent func(*store.Task) bool
	// AllRecent reports whether it protects every preemptible task.
	AllRecent func() bool
	// Nominees returns the jobs that Requeue may take, with when each was due to end.
	Nominees func() map[*store.Job]time.Time
	// Rehome finds room elsewhere for tasks of one job that are leaving, and changes nothing.
	Rehome func([]*store.Task) ([]hook.Assignment, bool)
}

// A Planner finds victims for one job at a time. Between searches it keeps only indexes and memory.
type Planner struct {
	Config
	store  *store.Store
	placer *place.Placer

	indexes  indexes
	frontier frontier
	bounder  bounder
	reader   store.RoomReader
	search   search
	dead     dead
}

// New returns a planner.
func New(s *store.Store, placer *place.Placer, config Config) *Planner {
	return &Planner{Config: config, store: s, placer: placer, indexes: newIndexes()}
}

// Plan looks for victims of a source whose leaving lets the ask fit. If it finds
// some, it leaves them in ask.Victims and leaving in the trial. If not, it says why.
// Either way it names the first victim that only a failed eviction keeps safe.
func (p *Planner) Plan(ask *place.Ask, source Source) (Plan, Failure) {
	s := p.begin(ask, source)
	var d draft
	if source.lead == nil {
		d = s.run()
		p.dead.note(s)
	} else {
		ask.ActionOf = s.actionOf
		d = s.runTogether(source.lead, source.rule)
	}
	ask.Meter.Spend(s.proof.steps)
	if !d.found() {
		return Plan{}, s.failed(source)
	}
	return s.adopt(d), Failure{Shielded: s.failure.Shielded}
}

// Accepted reports whether the pool and the set filters allow the ask's victims, if it has any, as the trial now stands.
// They must be those of the last call of [Planner.Plan].
func (p *Planner) Accepted(ask *place.Ask) bool {
	return len(ask.Victims) == 0 || p.search.filtersAccept() && p.search.stillOffered()
}

// Tidy forgets the shapes that the store has.
func (p *Planner) Tidy() { p.indexes.tidy(p.store) }
