package cache

import (
	"iter"
	"slices"
	"time"

	"github.com/berth/berth/internal/store"
)

// Job is a job with its tasks.
type Job store.Ref[store.Job]

func (j Job) get() *store.Job { return store.Ref[store.Job](j).Get() }

// Name returns the job's name.
func (j Job) Name() string { return j.get().Name }

// Priority returns the job's priority. Larger wins.
func (j Job) Priority() int { return j.get().Priority }

// Preemptible reports whether the job's tasks may be victims.
func (j Job) Preemptible() bool { return j.get().Preemptible }

// Quota returns the quota that the job names, which may be unknown.
func (j Job) Quota() Quota { return Quota(store.RefTo(j.get().Quota)) }

// Label returns the value of one of the job's own labels, and whether it has it.
func (j Job) Label(key string) (string, bool) {
	value, ok := j.get().Labels[key]
	return value, ok
}

// Annotation returns the value of one of the job's own annotations, and whether it has it.
func (j Job) Annotation(key string) (string, bool) {
	value, ok := j.get().Annotations[key]
	return value, ok
}

// Compare orders jobs by priority with points, submit time and the order of submission. It
// is negative if j goes first. Job order hooks play no part.
func (j Job) Compare(other Job) int { return store.CompareJobs(j.get(), other.get()) }

// QueuedAt returns the job's submit time, or that of its last requeue. For a job
// that was set without one, it is zero until a cycle has seen the job.
func (j Job) QueuedAt() time.Time { return j.get().QueuedAt }

// Minimum returns how many tasks must start together.
func (j Job) Minimum() int { return j.get().Minimum() }

// Missing returns how many more tasks must run for the job to be at its minimum.
// Finished tasks count toward it, and leaving ones do not.
func (j Job) Missing() int { return max(j.get().Missing(), 0) }

// Needed returns one choice of the tasks that the job would start next: what each
// group's minimum is missing, and the rest from the first groups, or else one extra.
func (j Job) Needed() []Task {
	tasks := j.get().Needed()
	return slices.AppendSeq(slices.Grow([]Task(nil), len(tasks)), handles[Task](tasks))
}

// Suspended reports whether the host has suspended the job.
func (j Job) Suspended() bool { return j.get().Suspended }

// Failed reports whether the job has had more failures than it may retry.
func (j Job) Failed() bool { return j.get().Failed() }

// Impossible reports whether the job's minimum would not fit the cluster even if that were empty and had no cordon.
func (j Job) Impossible() bool { return j.store().Impossible(j.get()) }

// Waited returns how long the job has been below its minimum in all, since it was
// submitted and up to the present cycle. Time while it was suspended does not count.
func (j Job) Waited() time.Duration { return j.get().Waited(j.store().Now) }

// WaitingSince returns when the job last began to wait for its minimum, or the zero time if it does not wait.
func (j Job) WaitingSince() time.Time { return j.get().WaitingSince }

// Points returns what plugins have added to the job's priority, for its place in the queue and as a defence.
func (j Job) Points() int { return j.get().Points() }

// WholeShare is all of a resource, in the unit of [Job.DominantShare].
const WholeShare = store.WholeShare

// DominantShare returns the largest fraction of any of the cluster's resources that the job's running tasks hold.
func (j Job) DominantShare() int64 { return j.store().DominantShare(j.get()) }

func (j Job) store() *store.Store { return j.get().Quota.Store() }

// Count returns how many of the job's tasks are in a phase.
func (j Job) Count(p Phase) int {
	if in := &j.get().In; int(p) < len(in) {
		return int(in[p])
	}
	return 0
}

// StartedAt returns when the job last went from nothing placed to placed, or the zero time if nothing is.
func (j Job) StartedAt() time.Time { return j.get().Started }

// RequeueNotBefore returns the end of the delay that the job's last requeue set, or the zero time.
func (j Job) RequeueNotBefore() time.Time { return j.get().NotBefore }

// Tasks yields the job's tasks in every phase, group by group.
func (j Job) Tasks() iter.Seq[Task] {
	return func(yield func(Task) bool) {
		for t := range j.get().Tasks() {
			if !yield(Task(store.RefTo(t))) {
				return
			}
		}
	}
}
