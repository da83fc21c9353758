package evict

import (
	"github.com/berth/berth/internal/store"
)

// The actions that evict.
const (
	Requeue     = store.ActionRequeue
	Reclaim     = "reclaim"
	Preempt     = "preempt"
	Consolidate = "consolidate"
	Release     = "release"
)

// A Source is what the core lets an action take for a job, before any plugin has a say.
type Source struct {
	rule rule
	// lead is the other rule of a union, or nil.
	lead rule
}

// Source returns what an action may take for a job. It panics if the action does not evict for waiting jobs.
func (p *Planner) Source(j *store.Job, action string) Source {
	switch action {
	case Preempt:
		return Source{rule: preempt{j}}
	case Reclaim:
		return Source{rule: reclaim{j}}
	case Consolidate:
		return Source{rule: consolidate{j}}
	case Requeue:
		return Source{rule: &requeue{job: j, due: p.Nominees(), slicing: p.EqualPriority}}
	}
	panic("evict: no source for the action " + action)
}

// Covers reports whether the core's rules let the source evict a task.
func (s Source) Covers(t *store.Task) bool {
	return covers(s.rule, t) || s.lead != nil && covers(s.lead, t)
}

// A rule is one action's part in a search. Each is in the file of its action's name.
type rule interface {
	action() string
	// terms says how the tasks of a preemptible job may be taken, if at all.
	terms(*store.Job) terms
	// importance is what the action minimises first.
	importance(*store.Job) int64
	// needsOffer reports whether the action takes nothing unless a plugin offers a pool.
	needsOffer() bool
	// moves reports whether each victim must get room elsewhere in the same plan.
	moves() bool
	// stock adds the running tasks that the rule covers in some quotas, or in all if they are nil.
	stock(to *stock, s *store.Store, quotas []*store.Quota)
	// shared returns a rule that covers at least as much, with a key that is all
	// that it depends on. Jobs with one key share an index. It returns nil if none would pay.
	shared() (rule, ruleKey)
}

// A ruleKey tells apart the rules that have an index.
type ruleKey struct {
	action   string
	quota    *store.Quota
	priority int
}

// terms are the ways in which a job's tasks may go. With none, the job is safe.
type terms uint8

const (
	// singly lets extras go one by one.
	singly terms = 1 << iota
	// whole lets the minimum go, all at once (G2).
	whole
	// inTurn is time slicing, which the circle rule does not stop.
	inTurn
)

func covers(r rule, t *store.Task) bool {
	return t.Phase == store.Running && t.Job != nil && t.Job.Preemptible && r.terms(t.Job) != 0
}
