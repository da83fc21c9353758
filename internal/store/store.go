// Package store holds the cluster's state, and is the only code that changes it.
//
// Fields are exported for reading. A change is either committed, in which case
// it leaves an [Event], or a trial (see [Store.Try]), which is always undone.
package store

import "time"

// Store is the state of one cluster. It is not safe for concurrent use.
type Store struct {
	// Now is the time of the current cycle, or of the last one.
	Now time.Time
	// ClaimTimeout is the scheduler's.
	ClaimTimeout time.Duration
	// Seq is the last number handed out as a token or a place in the queue.
	Seq uint64
	// Revision counts committed changes.
	Revision uint64
	// Events are the committed changes that nobody has consumed yet.
	Events []Event

	// Total, Used and Claimed are sums over the cluster. Used leaves out tasks on nodes that are not there.
	Total, Used, Claimed Vector
	// RoomSums are of all nodes, and Cordoned of those that are.
	RoomSums
	Cordoned RoomSums
	// Leavers counts the tasks that are about to free their room.
	Leavers int
	// Evictable counts the running tasks of preemptible jobs.
	Evictable int
	// Claimants are the jobs that hold a claim, in no order.
	Claimants []*Job

	resourceTable
	shapeTable
	nodeTable
	domainTable
	quotaTable
	demands
	takings
	stops
	suspectTable

	// capacity is what [Store.Capacity] reads.
	capacity Vector
	// sharedResources counts the resources of which a task has a share.
	sharedResources int
	reader          RoomReader
	scratch         Vector

	jobs    table[*Job]
	foreign table[*Task]
	// requested is what all tasks together ask for. Bounding it bounds every other sum.
	requested Vector
	undo      []move
}

// New returns an empty store.
func New() *Store {
	s := &Store{}
	s.absent = &Kind{}
	s.DefaultQuota = s.quota("")
	s.DefaultQuota.Declared = true
	return s
}

func (s *Store) next() uint64 {
	s.Seq++
	return s.Seq
}

// Ref carries a pointer through a public view without exposing what it points to.
type Ref[T any] struct{ p *T }

// RefTo returns a reference to p.
func RefTo[T any](p *T) Ref[T] { return Ref[T]{p} }

// Get returns the pointer.
func (r Ref[T]) Get() *T { return r.p }

// Handle is any public view that is declared as a [Ref] to a T.
type Handle[T any] interface{ ~struct{ p *T } }

// Tidy lets go of what outstanding events could still have named. Call it when there are none.
func (s *Store) Tidy() {
	s.restarting = false
	s.judgeIfRead()
	if len(s.vacated) > 0 {
		s.vacant, s.vacated = append(s.vacant, s.vacated...), Reuse(s.vacated)
	}
	if s.unused > max(unusedShapesKept, len(s.shapes.byName)/2) {
		s.sweepShapes()
	}
}
