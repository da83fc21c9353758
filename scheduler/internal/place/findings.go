package place

import (
	"time"

	"github.com/berth/berth/internal/store"
)

// Findings are the facts that the search for nodes met in one attempt. If the
// attempt fails, package wake derives from them what could change that.
type Findings struct {
	// Admitted says that the job got as far as a search for nodes or victims.
	Admitted bool
	// Unlike says that tasks of different shapes were placed together, so that where one went mattered to the next.
	Unlike bool
	// Filtered says that a cached filter has a say on some of the tasks.
	Filtered bool
	// RefusedOn are the nodes on which a filter that sees the session refused a task. One may be listed twice.
	RefusedOn []*store.Node
	// RefusedInGang says that such a filter refused a task while it could see others of the request placed.
	RefusedInGang bool
	// PlacementRefused says that a placement check refused.
	PlacementRefused bool
	// Related says that a constraint between tasks had a say, so that a change on any node may matter.
	Related bool
	// Unsteady says that a topology's outcome may change with any node, and not only with more
	// room: it went by where the job's running tasks are, by whether slices came out whole, or by whether it would fit wider.
	Unsteady bool
	// Culprits says that a refusal of a node named the tasks that cause it.
	Culprits bool
	// Personal says that the job's own rules or labels had a say, so that another of its class might fare better.
	Personal bool
	// Offered says that a plugin offered sets of nodes, which any change may alter.
	Offered bool
	// Counted says that room alone decides how many of the tasks fit. No search then had room for more than MostPlaced.
	Counted    bool
	MostPlaced int
	// Until, unless zero, is when one of the core's own constraints eases by itself.
	Until time.Time

	// Census, unless nil, is to be filled in by the first task that finds no node.
	Census *Census
}

// Reset empties the findings, keeping their memory.
func (f *Findings) Reset() { *f = Findings{RefusedOn: store.Reuse(f.RefusedOn)} }

// NoteRoomFor records that a search failed with room for so many tasks at most.
func (f *Findings) NoteRoomFor(tasks int) { f.MostPlaced = max(f.MostPlaced, tasks) }
