package evict

import (
	"cmp"
	"slices"
	"time"

	"github.com/berth/berth/internal/heap"
	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/hook"
)

// A Source is what the core lets an action take for a job, before any plugin has a say.
type Source = rule

type rule struct {
	action   string
	job      *store.Job
	quota    *store.Quota
	priority int
	equal    bool
	nominees map[*store.Job]time.Time
}

// Source returns what an action may take for a job.
func (p *Planner) Source(j *store.Job, action string) rule {
	r := rule{action: action, job: j, quota: j.Quota, priority: j.Priority, equal: p.EqualPriority}
	if action == Requeue {
		r.nominees = p.Nominees()
	}
	return r
}

// Covers reports whether the core's rules let the source's action evict a task.
func (r *rule) Covers(t *store.Task) bool { return r.covers(t) }

func (r *rule) covers(t *store.Task) bool {
	j := t.Job
	if t.Phase != store.Running || j == nil || !j.Preemptible {
		return false
	}
	switch r.action {
	case Preempt:
		return j.Quota == r.quota && j.Priority < r.priority
	case Reclaim:
		return j.Quota != r.quota
	}
	_, nominated := r.nominees[j]
	return nominated && r.outranks(j)
}

func (r *rule) outranks(nominee *store.Job) bool {
	return nominee != r.job && (nominee.Priority < r.priority || r.equal && nominee.Priority == r.priority)
}

// importance is what the action minimises first: priority, or for Requeue how recently the job was due.
func (r *rule) importance(j *store.Job) int64 {
	if r.action == Requeue {
		return r.nominees[j].UnixMicro()
	}
	return int64(j.Priority)
}

// compare orders victims: the first goes first.
func (s *search) compare(a, b *store.Task) int {
	if a.Job != b.Job {
		if c := cmp.Or(cmp.Compare(s.importance(a.Job), s.importance(b.Job)), cmp.Compare(a.Job.Priority, b.Job.Priority)); c != 0 {
			return c
		}
	}
	if c := s.hooks.OrderVictims(a, b); c != 0 {
		return c
	}
	return store.CompareBinds(b, a)
}

// pools returns the passes of the search. Plugins are asked only if the core has a candidate.
func (s *search) pools() []hook.Pool {
	if s.enter(&hook.Pool{}); s.size() == 0 {
		return nil
	}
	if s.recent = s.AllRecent(); s.recent {
		return nil
	}
	var all []hook.Pool
	for i := range s.ask.Choices() {
		s.ask.Choose(i)
		pools, ok := s.hooks.VictimPools(&s.ask.Request, s.action)
		if ok && len(pools) == 0 && s.action != Reclaim {
			return []hook.Pool{{}}
		}
		// Only a job whose minimum can be made up in several ways has several requests to ask about.
		if all = append(all, pools...); !s.ask.Varies() {
			break
		}
	}
	return all
}

func (s *search) enter(pool *hook.Pool) {
	s.pool, s.quotas = pool, nil
	clear(s.whole)
	if pool.Quotas != nil {
		s.quotas = make(map[*store.Quota]bool, len(pool.Quotas))
		for _, q := range pool.Quotas {
			s.quotas[q] = true
		}
	}
}

func (s *search) inQuotas(q *store.Quota) bool { return s.quotas == nil || s.quotas[q] }

// size returns how many tasks the pool has at most.
func (s *search) size() (tasks int) {
	switch {
	case s.action == Requeue:
		for j := range s.nominees {
			if s.outranks(j) && s.inQuotas(j.Quota) {
				tasks += int(j.In[store.Running])
			}
		}
	case s.action == Reclaim && s.quotas == nil:
		tasks = s.store.Evictable - s.quota.Evictable
	default:
		s.eachTier(func(tier *store.Tier) bool {
			tasks += tier.Len
			return true
		})
	}
	return tasks
}

// eachTier yields the tiers of victims that Preempt or Reclaim may draw on.
func (s *search) eachTier(yield func(*store.Tier) bool) {
	if s.action == Preempt {
		for _, tier := range s.quota.Victims {
			if tier.Priority >= s.priority || !s.inQuotas(s.quota) || !yield(tier) {
				return
			}
		}
		return
	}
	quotas := s.pool.Quotas
	if quotas == nil {
		quotas = s.store.Quotas()
	}
	for _, q := range quotas {
		for _, tier := range q.Victims {
			if q != s.quota && !yield(tier) {
				return
			}
		}
	}
}

// inAnyOrder yields the pool's running tasks, before plugins have a say on each.
func (s *search) inAnyOrder(yield func(*store.Task) bool) {
	if s.action == Requeue {
		for _, j := range s.sortedNominees() {
			for t := range j.Tasks() {
				if t.Phase == store.Running && !yield(t) {
					return
				}
			}
		}
		return
	}
	for tier := range s.eachTier {
		for _, t := range slices.Backward(tier.ByBind()) {
			if t != nil && t.Phase == store.Running && !yield(t) {
				return
			}
		}
	}
}

// sortedNominees keeps the order in which hooks are asked from depending on a map's.
func (s *search) sortedNominees() (jobs []*store.Job) {
	for j := range s.nominees {
		if s.outranks(j) && s.inQuotas(j.Quota) {
			jobs = append(jobs, j)
		}
	}
	slices.SortFunc(jobs, store.CompareJobs)
	return jobs
}

// inOrder is inAnyOrder, with the first victim first. Most callers stop early, so
// it merges runs that are in order already, each with its first victim at the end.
func (s *search) inOrder(yield func(*store.Task) bool) {
	var runs [][]*store.Task
	order := heap.Order[[]*store.Task]{Less: func(a, b []*store.Task) bool { return s.compare(a[len(a)-1], b[len(b)-1]) < 0 }}
	push := func(run []*store.Task) {
		for len(run) > 0 && run[len(run)-1] == nil {
			run = run[:len(run)-1]
		}
		if len(run) > 0 {
			order.Push(&runs, run)
		}
	}
	if s.action == Requeue || len(s.hooks.VictimOrders) > 0 || s.Exhaustive {
		for run := range slices.Chunk(slices.Collect(s.inAnyOrder), 1) {
			push(run)
		}
	} else {
		for tier := range s.eachTier {
			push(tier.ByBind())
		}
	}
	for len(runs) > 0 {
		run := order.Remove(&runs, 0)
		if t := run[len(run)-1]; t.Phase == store.Running && !yield(t) {
			return
		}
		push(run[:len(run)-1])
	}
}

// allowed reports whether a task may be a victim now. If only time or a plugin stands in the way, the failure or the log says so.
func (s *search) allowed(t *store.Task) bool {
	if !s.covers(t) || !s.inQuotas(t.Job.Quota) {
		return false
	}
	if t.Job.Size > 1 && s.ask.Found.Admitted {
		s.failure.Gangs = true
	}
	return s.hooks.InPool(s.pool, t) && s.unprotected(t)
}

func (s *search) unprotected(t *store.Task) bool {
	ok, asked := s.cleared[t]
	if asked {
		return ok
	}
	switch {
	case s.Recent(t):
		s.recent = true
	case t.Shield.Holds(s.store.Now):
		s.failure.shield(t)
		s.recent = s.recent || t.Shield.Until.IsZero()
	default:
		ok = s.hooks.FilterVictim(hook.Threat{Victim: t, For: s.ask.Job, Action: s.action}) == nil
	}
	s.cleared[t] = ok
	return ok
}

// take makes an allowed task leave, with all of its gang if that would fall below
// its minimum. It reports false, and does nothing, if one of those may not go.
func (s *search) take(t *store.Task) bool {
	j := t.Job
	if j.In[store.Running] == 1 || s.action != Requeue && j.Missing() < 0 {
		return s.takeAlone(t)
	}
	if !s.mayGoWhole(j) {
		// The gang's few extras may have been spent on the wrong tasks.
		s.doubt = s.doubt || j.In[store.Leaving] > 0
		return false
	}
	for member := range j.Tasks() {
		if member.Phase == store.Running {
			s.takeAlone(member)
		}
	}
	return true
}

func (s *search) takeAlone(t *store.Task) bool {
	s.store.Try(t, store.Leaving, t.Node)
	s.ask.Victims = append(s.ask.Victims, t)
	return true
}

func (s *search) mayGoWhole(j *store.Job) bool {
	ok, asked := s.whole[j]
	if !asked {
		ok = true
		for t := range j.Tasks() {
			if ok = t.Phase != store.Running || s.allowed(t); !ok {
				break
			}
		}
		s.whole[j] = ok
	}
	return ok
}

// takeIfAccepted is take, undone if a set filter refuses the victims so far.
func (s *search) takeIfAccepted(t *store.Task) bool {
	before := s.mark()
	if !s.take(t) {
		return false
	}
	if s.hooks.FilterVictims(&s.ask.Request, s.action, s.pool.Name) == nil {
		return true
	}
	s.undo(before)
	s.steps++
	s.refusedSet = true
	s.doubt = s.doubt || s.ask.Need > 1
	return false
}
