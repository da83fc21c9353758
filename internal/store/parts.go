package store

import (
	"cmp"
	"math/bits"
	"slices"
)

// The status of a large job is stored in parts, so that a change of one task
// rewrites only the few that hash to the same part.
const (
	// maxWhole is the most tasks that one status has. Once split, a job stays so down to minSplit.
	maxWhole = 256
	minSplit = 64
	// tasksInPart is the most that a part has on average when a job is split. It is split anew at twice that.
	tasksInPart = 32
)

// A Part is some of the tasks of a job's status.
//
// Invariant: each task of the job that is not pending is in the part of its ID's
// hash, and each part with a task that has changed since it was saved is unsaved.
type Part struct {
	Number int
	// Tasks includes stand-ins. Until [Job.UnsavedParts] returns the part, it may have some that are no longer stored.
	Tasks   []*Task
	unsaved bool
}

type parts struct {
	all     []Part
	unsaved []*Part
}

// StoredTasks counts the tasks and stand-ins that the job's status has.
func (j *Job) StoredTasks() int {
	return j.Placed() + int(j.In[Claimed]+j.In[Finished]+j.void) + j.Ahead()
}

// Parts returns into how many parts the status was split when it was last saved, or zero.
func (j *Job) Parts() int {
	if j.parts == nil {
		return 0
	}
	return len(j.parts.all)
}

// PartsWanted returns into how many parts the status should be split now, or zero.
func (j *Job) PartsWanted() int {
	tasks, now := j.StoredTasks(), j.Parts()
	switch {
	case now == 0 && tasks <= maxWhole, tasks < minSplit:
		return 0
	case tasks > 2*tasksInPart*now:
		return 1 << bits.Len(uint((tasks-1)/tasksInPart))
	}
	return now
}

// Split divides the job's tasks into so many parts, all unsaved, or into none.
func (j *Job) Split(count int) {
	j.parts = nil
	if count > 0 {
		j.parts = &parts{all: make([]Part, count)}
	}
	for i := range count {
		j.parts.all[i] = Part{Number: i, unsaved: true}
		j.parts.unsaved = append(j.parts.unsaved, &j.parts.all[i])
	}
	list := func(t *Task) {
		t.inPart = false
		j.noteStored(t)
	}
	for t := range j.Tasks() {
		list(t)
	}
	j.eachStandIn(list)
}

// UnsavedParts returns the parts that have changed since the last call, in order.
func (j *Job) UnsavedParts() []*Part {
	unsaved := j.parts.unsaved
	j.parts.unsaved = nil
	for _, p := range unsaved {
		p.unsaved = false
		p.Tasks = slices.DeleteFunc(p.Tasks, func(t *Task) bool {
			t.inPart = t.Phase != Pending && (!t.Surplus || t.Phase.Holds())
			return !t.inPart
		})
		slices.SortFunc(p.Tasks, func(a, b *Task) int { return cmp.Or(CompareIDs(a.ID, b.ID), cmp.Compare(a.Token, b.Token)) })
	}
	slices.SortFunc(unsaved, func(a, b *Part) int { return cmp.Compare(a.Number, b.Number) })
	return unsaved
}

// noteStored records that what a status says of a task may have changed.
func (j *Job) noteStored(t *Task) {
	if j.parts != nil && (t.inPart || t.Phase != Pending) {
		j.parts.note(t)
	}
}

func (ps *parts) note(t *Task) {
	p := &ps.all[PartOf(t.ID, len(ps.all))]
	if !t.inPart {
		t.inPart, p.Tasks = true, append(p.Tasks, t)
	}
	if !p.unsaved {
		p.unsaved, ps.unsaved = true, append(ps.unsaved, p)
	}
}

// PartOf returns the part of a task's ID, by its 32-bit FNV-1a hash. It is part of the stored format.
func PartOf(id string, count int) int {
	hash := uint32(2166136261)
	for i := range len(id) {
		hash = (hash ^ uint32(id[i])) * 16777619
	}
	return int((hash ^ hash>>16) % uint32(count))
}
