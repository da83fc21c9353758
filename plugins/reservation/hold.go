package reservation

import (
	"fmt"
	"slices"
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
	// The last job that was judged: one is asked about many times in a row.
	judged   cache.Job
	standing standing
}

// A standing is what a hold means for another job.
type standing uint8

const (
	// free is not held back.
	free standing = iota
	// behind waits until the reserved job, which is ready, has started.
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

// competes reports whether a task would take something that the reserved job could use on the node.
func (h *hold) competes(shape cache.Shape, node cache.Node) bool {
	return slices.ContainsFunc(h.need.shapes, func(wanted cache.Shape) bool {
		shared := false
		for r, amount := range wanted.Requests() {
			if amount > node.Allocatable(r) {
				return false
			}
			shared = shared || shape.Request(r) > 0
		}
		return shared && node.Accepts(wanted)
	})
}

// A need is what a job's next request takes: the rest of its minimum, or one extra.
type need struct {
	// shapes are those of its pending tasks.
	shapes []cache.Shape
	// least is no more than the request's total, whichever of those tasks are chosen.
	least []amount
}

type amount struct {
	resource cache.Resource
	value    int64
}

func needOf(job cache.Job) (n need) {
	for t := range job.Tasks() {
		if t.Phase() == cache.Pending && (len(n.shapes) == 0 || n.shapes[len(n.shapes)-1] != t.Shape()) {
			n.shapes = append(n.shapes, t.Shape())
		}
	}
	if len(n.shapes) == 0 {
		return n
	}
	tasks := min(max(job.Missing(), 1), job.Count(cache.Pending))
	for r, each := range n.shapes[0].Requests() {
		for _, other := range n.shapes[1:] {
			each = min(each, other.Request(r))
		}
		// A job's total request is known not to overflow.
		n.least = append(n.least, amount{r, each * int64(tasks)})
	}
	return n
}

// exceeds reports whether the need is above any of the limits.
func (n need) exceeds(limit func(cache.Resource) (int64, bool)) bool {
	for _, a := range n.least {
		if most, ok := limit(a.resource); ok && a.value > most {
			return true
		}
	}
	return false
}
