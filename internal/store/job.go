package store

import (
	"iter"
	"time"
)

// A Job is a job with its tasks. What every attempt reads comes first, to share few cache lines.
type Job struct {
	Name   string
	Quota  *Quota
	Groups []*Group
	// Claims are the job's committed claims, in the order in which they were placed.
	Claims []*Task
	// Size counts the tasks that the job wants or has finished.
	Size int
	// In counts the tasks in each phase, trials included.
	In [phases]int32
	// running is In[Running] without trials.
	running int32
	// unconfirmed counts those of them whose bind could still fail.
	unconfirmed  int32
	minAvailable int32
	// Book is for the cycle's own use.
	Book Book

	Presence    Presence
	Preemptible bool
	Suspended   bool
	// halted says that the job is suspended or has failed.
	halted bool
	// hasRoles says that a group has a minimum, and hasRules that the job or a group has rules.
	hasRoles, hasRules bool
	// Gang says that several tasks are running, as of the last [Store.Settle].
	Gang bool
	// HasExtras says that the job is preemptible and runs above its minimum, as of the last [Store.Settle].
	HasExtras bool
	// intact says that the job has had its minimum and lost no task since. If it
	// is below its minimum, that has been raised, which is no reason to release it.
	intact bool
	// newClaims and newlyBound say that, since it was settled, it has had a claim that needs times or one more running task.
	newClaims, newlyBound bool
	// leftOut says that its tasks are not in its quota's demand.
	leftOut bool
	// unjudged says that it is on the list of that name in [demands].
	unjudged bool
	// reshaped says that a placed task may have another shape than its group.
	reshaped         bool
	restartsTogether bool
	// givesUp says that maxRetries holds.
	givesUp bool

	// parts is nil unless its status is split.
	parts *parts
	// more is nil for most jobs.
	more *jobRarities

	// Priority is what the job may preempt with. Rank adds its points: that is its
	// place in the queue, and what another's priority must be above to preempt it.
	Priority, Rank int
	JobRecord

	Labels, Annotations map[string]string
	rules               *Rules
	// In a Gang, at least Whole tasks go when one is evicted, and none of their bind times in milliseconds is above LastBound.
	LastBound int64
	Whole     int32

	points, maxRetries int32
	// provisional and void count the tasks that are so.
	provisional, void int32
	// These are its places in [Store.Claimants], [Quota.Stretched] and its class of [demands].
	inClaimants, inStretched, inClass int32
	class                             *fitClass
}

// jobRarities is what few jobs have.
type jobRarities struct {
	// standIns counts its claims ahead, and orphans are those for named tasks that have gone.
	standIns int
	orphans  []*Task
	// tookFrom has the names of the jobs that it has taken from. The first sorted of them are in order and distinct.
	tookFrom  []string
	sorted    int
	directory *directory
	// exitedUnset says that a task exited unasked while the job was only restored.
	exitedUnset bool
}

func (j *Job) rare() *jobRarities {
	if j.more == nil {
		j.more = &jobRarities{}
	}
	return j.more
}

// Book is the cycle's bookkeeping for one job, kept with it to save a lookup.
type Book struct {
	// Ticket is the job's place in the queue, or zero.
	Ticket int32
	// Unsettled and Unsaved say that the job is on the list of that name.
	Unsettled, Unsaved bool
	// Saved says that the host has a status for the job.
	Saved bool
	// UnderReview says that the job's claims are to be reviewed.
	UnderReview bool
	// ClaimRenewed says that a failed bind has left the job a claim since they last were.
	ClaimRenewed bool
	// Waiting says that, when last settled, the job was below its minimum and had the tasks to reach it.
	Waiting bool
	// RefusedIn is the round of cycles in which the job was last refused.
	RefusedIn uint16
}

// Presence says whether the host wants a job.
type Presence uint8

const (
	// Set is a job that the host has set.
	Set Presence = iota
	// Restored is known from its status alone, so far.
	Restored
	// Removed stays until its last task has left.
	Removed
	// Gone is no longer in the store.
	Gone
)

// JobRecord is what a restart must know of a job, besides its tasks.
type JobRecord struct {
	// QueuedAt and Seq are its place in the queue. QueuedAt is zero until a
	// cycle has seen a job without a submit time.
	QueuedAt time.Time
	Seq      uint64
	// Requeued says that QueuedAt is no longer the submit time.
	Requeued bool
	// WaitEnded says that the job's first wait is over.
	WaitEnded bool
	// Ousted counts the times that an eviction for another job left it with no running task.
	Ousted   int32
	Backoff  *Backoff
	Failures *Failures
	Evicting *Evicting
	// Departed counts the tasks that finished and were then removed.
	Departed int
	// WaitingSince is when it last began to wait for its minimum, or zero if it
	// does not wait. WaitedBefore is the sum of its earlier waits.
	WaitingSince time.Time
	WaitedBefore time.Duration
	// Started is when the job last went from nothing placed to placed.
	Started time.Time
	// NotBefore is the end of the delay after a requeue.
	NotBefore time.Time
	// ShortSince is when failed binds or lost tasks left the job running below its minimum.
	ShortSince time.Time
	// EvictAt is when somebody has asked for all its tasks to be stopped.
	EvictAt *time.Time
	// DepartedByGroup splits Departed by group name.
	DepartedByGroup map[string]int
}

// Job returns the named job, or nil.
func (s *Store) Job(name string) *Job { return s.jobs.byName[name] }

// Jobs returns every job by name. The caller must not change the map.
func (s *Store) Jobs() map[string]*Job { return s.jobs.byName }

// ClaimedAt returns the time of the first of the job's claims, of which it must have one.
func (j *Job) ClaimedAt() time.Time { return j.Claims[0].Since }

// Tasks yields all of the job's tasks.
func (j *Job) Tasks() iter.Seq[*Task] {
	return func(yield func(*Task) bool) {
		for _, g := range j.Groups {
			for _, t := range g.Tasks {
				if !yield(t) {
					return
				}
			}
		}
	}
}

// OneShape reports whether all of the job's placed tasks are sure to have the same shape.
func (j *Job) OneShape() bool { return len(j.Groups) == 1 && !j.reshaped && j.Presence == Set }
