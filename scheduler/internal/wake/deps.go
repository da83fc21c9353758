// Package wake keeps the classes of jobs that were refused, and finds those that a change concerns.
//
// [DepsOf] is the one place that says what wakes a job. The rest is an index by
// those dependencies. Waking too often is only slow, and too seldom breaks G8.
package wake

import (
	"slices"
	"time"

	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/internal/timeline"
	"github.com/berth/berth/scheduler/internal/evict"
	"github.com/berth/berth/scheduler/internal/hook"
	"github.com/berth/berth/scheduler/internal/solve"
)

// A Change is a kind of change in the core's own state.
type Change uint8

const (
	// MoreRoom is more room on a node that could take one of the job's tasks.
	MoreRoom Change = iota
	// AnyRoom is any change on such a node.
	AnyRoom
	// AnyNode is any change on any node.
	AnyNode
	// Gangs is a change in a job of several tasks that has some on such a node.
	Gangs
	// GangsAnywhere is such a change wherever the job runs.
	GangsAnywhere
	// Admission is a job of the same quota getting extras, which would yield and so get the job admitted.
	Admission
	// Victims is a change in what makes running tasks evictable.
	Victims
	// NewDemand is the end of what the circle rule protects.
	NewDemand
	// NextPlan is the end of the plan in hand.
	NextPlan
	// Anything is every change.
	Anything
	changeKinds
)

// Changes is a set of kinds of change.
type Changes uint16

// Of returns the set of some kinds.
func Of(kinds ...Change) (set Changes) {
	for _, kind := range kinds {
		set |= 1 << kind
	}
	return set
}

// Has reports whether the set has a kind.
func (set Changes) Has(kind Change) bool { return set&(1<<kind) != 0 }

// Deps is all that could make a failed attempt end differently.
type Deps struct {
	Changes Changes
	// Until, unless zero, is when something changes by itself.
	Until time.Time
	// Vetoes are plugins' refusals, which their own promises and hints speak for.
	Vetoes []hook.Veto
	// Shapes are those of the tasks that lacked room, and Actions those whose victims' room counts for them.
	Shapes  []*store.Shape
	Actions solve.Actions
	// Lacking is for how many more tasks there must be room before that matters.
	Lacking int
	// Idle is what the whole cluster must have idle before any node's room matters.
	Idle []store.Amount
	// RefusedOn are the nodes that had room, where a filter refused. Room there is for its plugin to speak of.
	RefusedOn []*store.Node
	// Gated says that no node was looked at, and Personal that another job of the class might fare better.
	Gated, Personal bool
}

// DepsOf derives what wakes a job from the facts of its failure.
func DepsOf(f *solve.Failure, now time.Time) Deps {
	d := Deps{Vetoes: f.Vetoes, Actions: f.Open, Gated: !f.Nodes.Admitted, Personal: f.Personal}
	for _, v := range f.Vetoes {
		d.wakeAt(v.Until, now)
	}
	d.wakeIf(f.FreshClaims, NextPlan)
	d.wakeIf(f.Circle, NewDemand)
	d.wakeAt(f.MayEvictAt, now)
	d.Personal = d.Personal || f.Circle || !f.MayEvictAt.IsZero()
	if f.Nodes.Admitted {
		d.addNodes(f, now)
	}

	// Only victims inside the quotas that refuse a gated job can open its gate, and those its vetoes watch.
	anyVictim := func(v hook.Veto) bool { return v.Admission && !v.InQuota }
	d.wakeIf(f.Evicts && (!d.Gated || slices.ContainsFunc(f.Vetoes, anyVictim)), Victims)
	admission := slices.ContainsFunc(f.Vetoes, func(v hook.Veto) bool { return v.Admission })
	d.wakeIf(f.Evicts && admission, Admission)
	for i := range f.Searches {
		d.addSearch(&f.Searches[i], admission || f.Nodes.Related, now)
	}
	return d
}

// addNodes adds what the search for nodes depended on.
func (d *Deps) addNodes(f *solve.Failure, now time.Time) {
	found, hooks := &f.Nodes, f.Hooks
	for _, part := range f.Parts {
		d.Shapes = append(d.Shapes, part.Shape)
	}
	d.wakeIf(true, MoreRoom)
	d.wakeAt(found.Until, now)

	// A filter need not be monotonic, so less room may end its refusal too.
	d.wakeIf(found.Filtered, AnyRoom)
	d.RefusedOn = found.RefusedOn

	if found.Counted && !f.Claimant {
		d.Lacking = f.Need - found.MostPlaced
	}

	// A nominated job can only act by starting now.
	if f.Claimant && len(f.Parts) == 1 {
		d.Idle = times(f.Parts[0].Shape, f.Need)
	}

	// Where a gang's earlier tasks go follows the room on every node.
	d.wakeIf(found.Unlike || found.RefusedInGang || found.PlacementRefused || found.Related || found.Unsteady, AnyNode)

	// A hook that has not refused gives no hint of when it would steer a task elsewhere.
	steers := len(hooks.Scorers)+len(hooks.Preferences) > 0
	d.wakeIf(found.Offered || found.Unlike && (steers || len(hooks.Filters) > 0), Anything)
	d.Personal = d.Personal || found.Personal || found.Offered || found.PlacementRefused && steers
}

// addSearch adds what a search for victims depended on. If anywhere, victims on any node could help.
func (d *Deps) addSearch(search *evict.Failure, anywhere bool, now time.Time) {
	if search.Doubted {
		d.Lacking = 0
	}
	d.wakeIf(search.Gangs, Gangs)
	d.wakeIf(search.Gangs && anywhere, GangsAnywhere)
	d.Personal = d.Personal || search.Circle
	d.wakeIf(search.Circle, NewDemand)
	d.wakeIf(search.Filtered, AnyRoom)
	d.wakeIf(search.Elsewhere, AnyNode)
	d.wakeIf(search.Recent, NextPlan)
	// A search that ran out can end differently once the nodes that it looked at have changed in any way.
	d.wakeIf(search.Outcome == evict.OutOfBudget, AnyRoom)
	if t := search.Shielded; t != nil {
		d.wakeAt(t.Backoff.Until, now)
	}
}

func (d *Deps) wakeIf(matters bool, kind Change) {
	if matters {
		d.Changes |= Of(kind)
	}
}

// wakeAt adds a deadline. One that has already come would make the host spin, so any event stands in for it.
func (d *Deps) wakeAt(at, now time.Time) {
	if at.After(now) {
		d.Until = timeline.Earliest(d.Until, at)
	} else {
		d.wakeIf(!at.IsZero(), Anything)
	}
}

// times returns what so many tasks of a shape request in whole units.
func times(shape *store.Shape, tasks int) (total []store.Amount) {
	for _, a := range shape.Request {
		if a.Resource.Whole == nil {
			a.Value *= int64(tasks)
			total = append(total, a)
		}
	}
	return total
}

// Coarsest returns dependencies that promise nothing but the time, for a scheduler without shortcuts.
func (d Deps) Coarsest() Deps {
	return Deps{Changes: d.Changes&Of(NextPlan) | Of(Anything), Until: d.Until, Gated: d.Gated}
}
