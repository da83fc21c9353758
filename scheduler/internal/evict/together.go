package evict

import (
	"slices"

	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/hook"
	"github.com/berth/berth/scheduler/internal/place"
)

// Together returns the union of [Preempt] and [Reclaim] for a job. Each victim keeps its own action.
func (*Planner) Together(j *store.Job) Source { return Source{lead: preempt{j}, rule: reclaim{j}} }

// A lead is the first action of a union. Its victims leave before the other's pools are
// asked for, so that those see the job's quota without them, and are spared at the end like any others.
type lead struct {
	rule rule
	// victims counts its victims, which come first in the ask's.
	victims int
}

// ruleOf returns the rule that takes a job's tasks.
func (s *search) ruleOf(j *store.Job) rule {
	if s.lead.rule != nil && s.lead.rule.terms(j) != 0 {
		return s.lead.rule
	}
	return s.rule
}

func (s *search) actionOf(t *store.Task) string { return s.ruleOf(t.Job).action() }

// dead is what the last search of each action found out for the union, which comes after both in an attempt.
type dead struct {
	job *store.Job
	// preempt and reclaim list the sizes of ask.Lifted with which the job's own quota stopped that action.
	preempt, reclaim []int
}

// note records how a search ended.
func (d *dead) note(s *search) {
	if d.job != s.ask.Job {
		*d = dead{job: s.ask.Job, preempt: d.preempt[:0], reclaim: d.reclaim[:0]}
	}
	list, stopped := &d.preempt, s.gated && !s.outside && !s.failure.Relieved
	switch s.rule.action() {
	case Reclaim:
		list, stopped = &d.reclaim, s.poolsRefused && !s.ask.Varies()
	case Preempt:
	default:
		return
	}
	*list = slices.DeleteFunc(*list, func(lifted int) bool { return lifted == len(s.ask.Lifted) })
	if stopped {
		*list = append(*list, len(s.ask.Lifted))
	}
}

// both reports whether reclaim was refused, and the job is over a limit of its own quota even with all
// of its own victims gone. Other quotas' victims change neither. That is so for most jobs that borrow.
func (d *dead) both(ask *place.Ask) bool {
	return d.job == ask.Job && slices.Contains(d.preempt, len(ask.Lifted)) && slices.Contains(d.reclaim, len(ask.Lifted))
}

// runTogether searches a union. Both actions must have something to give.
func (s *search) runTogether(first, second rule) draft {
	if !s.hasCandidates() || s.dead.both(s.ask) {
		return draft{}
	}
	s.rule = first
	pools := s.pools()
	for i := range pools {
		s.rule = first
		if d := s.leadWith(&pools[i], second); d.found() {
			return d
		}
		s.hooks.PoolFailed(&pools[i], first.action())
	}
	s.rule = second
	return draft{}
}

// leadWith lets all that it can of one pool leave, and then searches for the second action's victims.
func (s *search) leadWith(pool *hook.Pool, second rule) (d draft) {
	first := s.rule
	follow := func() bool {
		s.rule, s.lead = second, lead{first, len(s.ask.Victims)}
		d = s.run()
		if !d.found() {
			s.rule, s.lead = first, lead{}
			s.enter(pool)
		}
		return d.found()
	}
	s.enter(pool)
	start := s.mark()
	allGone, unlike := true, false
	for t := range s.inOrder {
		if s.allowed(t) && !s.takeIfAccepted(t) {
			s.failure.Gangs = s.failure.Gangs || t.Job.Size > 1
			// What cannot go beside these victims might in place of them.
			allGone = allGone && !s.setRefused && !s.outOfTurn && t.Job.In[store.Leaving] == 0
			unlike = unlike || t.Job.In[store.Leaving] > 0 && !t.Job.OneShape()
		}
	}
	if len(s.ask.Victims) == start.victims || follow() {
		return d
	}
	s.undo(start)
	// Victims that were of no use may also have used up a set filter's limit, or made a node filter refuse.
	// Other extras of a job may free more of the quota.
	if (!allGone || s.setRefused) && s.failure.Relieved || (unlike || s.failure.Filtered) && s.stock.size <= fewVictims {
		s.eachSet(s.allowedInOrder(), func() bool {
			// Each set costs a search of the other action's victims.
			s.proof.waste(s.store.Evictable)
			return follow()
		})
	}
	return d
}
