package reservation

import (
	"fmt"
	"time"

	"github.com/berth/berth/cache"
	"github.com/berth/berth/scheduler"
)

// A hold is the reservation of one job.
type hold struct {
	job  cache.Job
	need need
	// start is the reserved start, or zero if tasks that never end are in the way.
	start time.Time
	// ready says that the job need not wait for any running task.
	ready bool
	// endings are those that happen by the start.
	endings []ending
	// witness has the nodes of one placement that works at the start.
	witness map[cache.Node]struct{}
	// spare is the most that the whole cluster has left over then.
	spare map[cache.Resource]int64
	// until is when the passing of time alone could next let another job start.
	until time.Time
	// within, unless zero, is the only quota whose jobs are held back.
	within cache.Quota

	// stated has the terms as of the committed state, and seating is nil until it is needed.
	stated  terms
	seating *seating

	verdict, steady scheduler.Verdict
	judgement
}

// A judgement is how the job that the plugin judged last stands to a hold.
type judgement struct {
	standing standing
	// bothOwed says that the job is owed, and is held only because the reserved job is too.
	bothOwed bool
	// unowed says that the job is not owed, and could come to be.
	unowed bool
	// noted says that the reliance knows what a steady refusal of the job goes by.
	noted bool
}

// A standing is what a hold means for another job.
type standing uint8

const (
	// free is not held back.
	free standing = iota
	// behind keeps off the nodes of the reserved job, which is ready, until that has started.
	behind
	// rival keeps off the nodes of a job whose start is not known.
	rival
	// long would still run at the reserved start.
	long
	// tooLarge is long, and needs more than the cluster can spare unless it evicts.
	tooLarge
)

// refusal makes no promise about events, since any change can alter where the reserved job would fit.
// It is incurable because nobody should be evicted to make up for a later job's delay to another.
func (h *hold) refusal() scheduler.Verdict {
	if h.verdict.Allowed() {
		message := fmt.Sprintf("the room is reserved for job %q", h.job.Name())
		h.verdict = scheduler.Refuse(Name).Because(message).Until(h.until).Incurable()
	}
	return h.verdict
}

func (h *hold) spareOf(r cache.Resource) (int64, bool) {
	spare, ok := h.spare[r]
	return spare, ok
}

func (h *hold) covers(job cache.Job) bool {
	if h.within == (cache.Quota{}) {
		return true
	}
	for q, ok := job.Quota(), true; ok; q, ok = q.Parent() {
		if q == h.within {
			return true
		}
	}
	return false
}
