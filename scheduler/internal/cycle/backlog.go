package cycle

import (
	"slices"
	"time"

	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/internal/timeline"
	"github.com/berth/berth/scheduler/internal/hook"
	"github.com/berth/berth/scheduler/internal/queue"
	"github.com/berth/berth/scheduler/internal/solve"
	"github.com/berth/berth/scheduler/internal/wake"
)

// backlog keeps the queue in step with the store. Invariant: a job leaves the
// queue as soon as it changes, and comes back when it is settled.
type backlog struct {
	*shared
	// Every minimum that can act goes before any extra.
	minimums, extras *jobQueue
	parked           *wake.Index
	solver           *solve.Solver
	waiting          waitingJobs
	// rankings has those of the queued jobs whose extras wait, or of all if a plugin ranks them.
	rankings map[*store.Job]ranking
	// resized says that the nodes have changed since those were made.
	resized bool
	// ranksStale says that something has been committed since the held lanes were ranked.
	ranksStale bool
	// choices has what the jobs that hold lanes would start, unless that is the zero choice.
	choices map[*store.Job]solve.Choice

	unsettled []*store.Job
}

type jobQueue = queue.Queue[*store.Job, classKey]

// A classKey is what jobs must share for one refusal to hold for all. The zero key is a class of one.
type classKey struct {
	shape       *store.Shape
	quota       *store.Quota
	missing     int
	priority    int
	hooks       hook.Mask
	preemptible bool
}

func (b *backlog) init(s *shared, solver *solve.Solver, parked *wake.Index) {
	b.shared, b.solver, b.parked, b.rankings = s, solver, parked, map[*store.Job]ranking{}
	b.minimums = queue.New[*store.Job, classKey](b.compare)
	b.extras = queue.New[*store.Job, classKey](b.compare)
}

// classOf returns a job's class in the queue. Without shortcuts each job has its own.
func (s *shared) classOf(j *store.Job) classKey {
	if s.config.Exhaustive {
		return classKey{}
	}
	return s.likenessOf(j)
}

func (s *shared) likenessOf(j *store.Job) classKey {
	if j.Presence != store.Set || j.Placed()+len(j.Claims) > 0 || j.Missing() <= 0 || j.HasRules() || j.HasRoles() {
		return classKey{}
	}
	shape := j.Groups[0].Shape
	if slices.ContainsFunc(j.Groups[1:], func(g *store.Group) bool { return g.Shape != shape }) {
		return classKey{}
	}
	key := classKey{shape: shape, quota: j.Quota, missing: j.Missing(), priority: j.Priority, preemptible: j.Preemptible}
	// A condition that fails will do so again in the job's own turn.
	if len(s.Hooks.Conditions) > 0 && s.Hooks.Guard(func() { key.hooks = s.Hooks.Met(j) }) != nil {
		return classKey{}
	}
	return key
}

// track takes the job of an event out of the queue, until it is settled.
func (b *backlog) track(e *store.Event) {
	if e.Cause != store.CauseConfirmed {
		b.unsettle(e.Job)
	}
	if e.Kind != store.Noted {
		b.remove(e.Job)
	}
}

func (b *backlog) unsettle(j *store.Job) {
	if !j.Book.Unsettled {
		j.Book.Unsettled = true
		b.unsettled = append(b.unsettled, j)
	}
}

// takeIfTimeless takes a job that has just been added off the unsettled list, if it has
// no use for the time of a cycle. Queueing those at once keeps a flood of them out of the next one.
func (b *backlog) takeIfTimeless(j *store.Job) bool {
	last := len(b.unsettled) - 1
	if b.unsettled[last] != j || !j.Timeless() {
		return false
	}
	b.unsettled[last] = nil
	b.unsettled = b.unsettled[:last]
	return true
}

func (b *backlog) settle(j *store.Job) {
	j.Book.Unsettled = false
	b.setWaiting(j, j.Ready() && j.Missing() > 0)
	if j.Book.Ticket == 0 || j.Backoff.Holds(b.Store.Now) {
		b.file(j)
	}
}

// file puts a job where it belongs in the queue, if anywhere.
func (b *backlog) file(j *store.Job) {
	b.remove(j)
	switch {
	case !j.Ready() || solve.Moving(j):
	case j.Backoff.Holds(b.Store.Now):
		b.add(j, classKey{})
		q, ticket := b.placeOf(j)
		q.Park(ticket, queue.BackingOff, j.Backoff.Until, nil)
	default:
		b.add(j, b.classOf(j))
	}
}

func (b *backlog) add(j *store.Job, key classKey) {
	extras := j.Missing() <= 0
	if extras || len(b.Hooks.JobRanks) > 0 {
		b.rankings[j] = b.rankingOf(j)
	}
	if extras {
		j.Book.Ticket = -int32(b.extras.Add(j, j.Quota.Name, key))
	} else {
		j.Book.Ticket = int32(b.minimums.Add(j, j.Quota.Name, key))
	}
}

// placeOf returns the queue that has a job, and its ticket there. That of extras is kept negated.
func (b *backlog) placeOf(j *store.Job) (*jobQueue, queue.Ticket) {
	if j.Book.Ticket < 0 {
		return b.extras, queue.Ticket(-j.Book.Ticket)
	}
	return b.minimums, queue.Ticket(j.Book.Ticket)
}

func (b *backlog) remove(j *store.Job) {
	if j.Book.Ticket == 0 {
		return
	}
	q, ticket := b.placeOf(j)
	q.Remove(ticket)
	j.Book.Ticket = 0
	if len(b.rankings) > 0 {
		delete(b.rankings, j)
	}
}

// park puts a refused job's class to sleep, or the job alone if the refusal was its own.
func (b *backlog) park(j *store.Job, deps wake.Deps) {
	if deps.Personal {
		b.remove(j)
		b.add(j, classKey{})
	}
	if b.config.Exhaustive {
		deps = deps.Coarsest()
	}
	q, ticket := b.placeOf(j)
	wake.Park(b.parked, q, ticket, &deps)
}

// next returns the job whose turn it is, or nil.
func (b *backlog) next() *store.Job {
	for {
		j, _ := b.minimums.Next()
		switch {
		case b.parked.WakeOneBefore(j, func(q *store.Quota) bool { return b.minimums.Holds(q.Name) }):
		case j != nil:
			return j
		case b.grant(b.minimums):
			b.parked.LanesGoOn()
		default:
			return b.nextExtra()
		}
	}
}

func (b *backlog) nextExtra() *store.Job {
	for {
		if j, ok := b.extras.Next(); ok || !b.grant(b.extras) {
			return j
		}
	}
}

// grant lets the first held lane of a queue go on, as the lanes rank now.
func (b *backlog) grant(q *jobQueue) bool {
	if !b.ranksStale {
		return q.Grant(nil)
	}
	granted := q.Grant(func(j *store.Job) (rank []int) {
		// A hook that fails will do so again in the job's turn.
		b.guard(func() { rank = b.solver.LaneRankAfresh(j, b.choices[j]) })
		return rank
	})
	b.ranksStale = !granted || q == b.minimums && b.extras.Holding()
	return granted
}

// yield reports whether a job that can act must let other lanes go first.
func (b *backlog) yield(j *store.Job, p *solve.Proposal) bool {
	q, ticket := b.placeOf(j)
	if !q.Yield(ticket, b.parked.Stirring(), func() []int { return b.solver.LaneRank(j, p) }) {
		return false
	}
	delete(b.choices, j)
	if len(j.Groups) > 1 || p.View != store.Now {
		b.keepChoice(j, p)
	}
	return true
}

func (b *backlog) keepChoice(j *store.Job, p *solve.Proposal) {
	choice := solve.Choice{View: p.View}
	for _, at := range p.Placed {
		choice.Tasks = append(choice.Tasks, at.Task)
	}
	if b.choices == nil {
		b.choices = map[*store.Job]solve.Choice{}
	}
	b.choices[j] = choice
}

func (b *backlog) reopen() {
	b.choices, b.ranksStale = nil, false
	b.minimums.Reopen()
	b.extras.Reopen()
	b.parked.LanesGoOn()
}

func (b *backlog) wakeDue() {
	b.minimums.WakeDue(b.Store.Now)
	b.extras.WakeDue(b.Store.Now)
}

func (b *backlog) nextDeadline() time.Time {
	return timeline.Earliest(b.minimums.NextDeadline(), b.extras.NextDeadline())
}

func (b *backlog) count(state queue.State) int { return b.minimums.Len(state) + b.extras.Len(state) }
func (b *backlog) anyParked() bool             { return b.count(queue.Parked)+b.count(queue.Gated) > 0 }

// Queued counts the jobs in one state of the queue. One that no cycle has seen yet is active.
func (c *Cycle) Queued(state queue.State) int {
	n := c.backlog.count(state)
	for _, j := range c.backlog.unsettled {
		if state == queue.Active && j.Book.Ticket == 0 && j.Ready() {
			n++
		}
	}
	return n
}
