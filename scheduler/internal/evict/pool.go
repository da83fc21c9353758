package evict

import (
	"slices"

	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/hook"
)

// pools returns the passes of the search. Plugins are asked only if the core has a candidate.
func (s *search) pools() []hook.Pool {
	if !s.hasCandidates() {
		return nil
	}
	if s.rule.moves() && !s.lacksOnlyAPlace() {
		s.failure.Outcome = NotEnough
		return nil
	}
	if s.AllRecent() {
		s.failure.Recent = true
		return nil
	}
	var all []hook.Pool
	for i := range s.ask.Choices() {
		s.ask.Choose(i)
		pools, ok := s.hooks.VictimPools(&s.ask.Request, s.rule.action())
		if ok && len(pools) == 0 && !s.rule.needsOffer() {
			return []hook.Pool{everything}
		}
		all, s.poolsRefused = append(all, pools...), !ok
		// Only a job whose minimum can be made up in several ways has several requests to ask about.
		if !s.ask.Varies() {
			break
		}
	}
	return all
}

// everything is the pool that no plugin has narrowed.
var everything hook.Pool

// hasCandidates reports whether the rule covers any task. It leaves no pool fit to be searched.
func (s *search) hasCandidates() bool {
	s.pool = &everything
	s.stock.reset()
	s.stock.probe = true
	s.rule.stock(&s.stock, s.store, nil)
	return s.stock.size > 0
}

func (s *search) enter(pool *hook.Pool) {
	s.pool, s.quotas, s.mayGoWhole = pool, emptied(s.quotas), emptied(s.mayGoWhole)
	s.rulings.forget()
	for _, q := range pool.Quotas {
		s.quotas[q] = true
	}
	s.stock.reset()
	s.rule.stock(&s.stock, s.store, pool.Quotas)
}

// inOrder yields the pool's running tasks with the first victim first, before plugins have a say on each.
func (s *search) inOrder(yield func(*store.Task) bool) {
	if len(s.hooks.VictimOrders) > 0 || s.Exhaustive {
		for _, t := range slices.SortedFunc(s.stock.all, s.compare) {
			if t.Phase == store.Running && !yield(t) {
				return
			}
		}
		return
	}
	var m merge
	m.start(&s.stock, s.compare)
	for t := m.first(); t != nil; t = m.first() {
		m.advance()
		if !yield(t) {
			return
		}
	}
}

// inReach reports whether the rule covers a task and the pool has its quota. It asks no plugin.
func (s *search) inReach(t *store.Task) bool {
	return covers(s.rule, t) && t.Job != s.ask.Job && (s.pool.Quotas == nil || s.quotas[t.Job.Quota])
}

// allowed reports whether a task may be a victim now. If only time or a plugin stands in the way, the failure or the log says so.
func (s *search) allowed(t *store.Task) bool {
	if !s.inReach(t) {
		return false
	}
	if t.Job.Size > 1 && s.failure.Relieved {
		s.failure.Gangs = true
	}
	if s.rule.moves() && !s.mayMove(t) || !s.hooks.InPool(s.pool, t) {
		return false
	}
	ok, asked := s.unprotected[t]
	if !asked {
		ok = !s.protected(t)
		s.unprotected[t] = ok
	}
	return ok
}

func (s *search) protected(t *store.Task) bool {
	switch {
	case s.Recent(t):
		s.failure.Recent = true
	case s.rule.terms(t.Job)&inTurn == 0 && s.store.HasTaken(t.Job, s.ask.Job):
		// The circle rule (G7).
		s.failure.Circle = true
	case t.Backoff.Holds(s.store.Now):
		s.failure.shield(t)
		s.failure.Recent = s.failure.Recent || t.Backoff.Until.IsZero()
	default:
		return s.vetoed(t)
	}
	return true
}

func (s *search) vetoed(t *store.Task) bool {
	return s.hooks.FilterVictim(hook.Threat{Victim: t, For: s.ask.Job, Action: s.actionOf(t)}) != nil
}
