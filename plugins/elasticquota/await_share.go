package elasticquota

import (
	"math"
	"math/bits"
	"slices"
	"time"

	"github.com/berth/berth/cache"
	"github.com/berth/berth/scheduler"
)

// shareWaits wakes the jobs that were refused for borrowing. Nearly every event moves
// some entitlement, so no job hears of events: one recheck compares a sum for each quota.
//
// Invariant: a job that sleeps on a wait's key stays refused until its quota
// has room for the wait's need, under its entitlement or under a guarantee (G8).
type shareWaits struct {
	lists []*waitList
	of    map[cache.Quota][]*waitList
	keys  uint64
}

// awaited is room in one resource for one quota, under its plain or its aged entitlement.
type awaited struct {
	quota    cache.Quota
	resource cache.Resource
	aged     bool
}

// A waitList is all the waits for the same room.
type waitList struct {
	awaited
	waits []wait
	// least is the smallest of their needs.
	least int64
}

// A wait stands for the refusals of one priority and of amounts that have the same number of bits, so that there are few.
type wait struct {
	key  uint64
	bits int
	// need is the least that one of its jobs would add to its quota's use, which is negative if its
	// own victims hold more than it asks for. priority is the highest among them.
	need     int64
	priority int
	// refusal lacks only the numbers.
	refusal scheduler.Verdict
	// closed says that some of its jobs have been woken. It takes no more, so that its need cannot outlive them all.
	closed bool
}

// maxWaits is how many waits a list has before jobs of different priorities share one.
const maxWaits = 64

// awaitShare returns a refusal that sleeps until the quota has room for what the request would add of one resource.
func (p *Plugin) awaitShare(s *scheduler.Session, l *ledger, r scheduler.Request, a amount) scheduler.Verdict {
	j := r.Job()
	q := j.Quota()
	used, plain := committed(q, a.resource), l.entitlement(q, a.resource)
	aged := used+counted(r, a) <= plain
	if s.DryRun() || countsOnOtherQuotas(r) {
		if aged {
			return l.withinAged(q, a.resource, counted(r, a))
		}
		return over(borrowing(q), a, used, plain)
	}
	w := p.shares.add(awaited{q, a.resource, aged}, a.value, a.value-r.Freed(a.resource), j.Priority())
	if aged {
		return l.withinAged(q, a.resource, counted(r, a)).WakeOn().Key(w.key)
	}
	return over(w.refusal, a, used, plain)
}

// countsOnOtherQuotas reports whether victims may make room in an ancestor of the job's quota, which no wait counts.
func countsOnOtherQuotas(r scheduler.Request) bool {
	q := r.Job().Quota()
	_, nested := q.Parent()
	return nested && slices.ContainsFunc(r.Victims(), func(t cache.Task) bool { return t.Job().Quota() != q })
}

func borrowing(q cache.Quota) scheduler.Verdict {
	return borrowRefusal.Because(borrowMessage(q)).AboutQuota(q)
}

// add counts one more job in its wait, and returns that.
func (ws *shareWaits) add(room awaited, value, need int64, priority int) *wait {
	list, size := ws.list(room), bits.Len64(uint64(value))
	list.least = min(list.least, need)
	for i := range list.waits {
		if w := &list.waits[i]; !w.closed && w.bits == size && (w.priority == priority || len(list.waits) >= maxWaits) {
			w.need, w.priority = min(w.need, need), max(w.priority, priority)
			return w
		}
	}
	ws.keys++
	key := firstShareKey + ws.keys
	list.waits = append(list.waits, wait{key: key, bits: size, need: need, priority: priority, refusal: borrowing(room.quota).WakeOn().Key(key)})
	return &list.waits[len(list.waits)-1]
}

func (ws *shareWaits) list(room awaited) *waitList {
	for _, list := range ws.of[room.quota] {
		if list.awaited == room {
			return list
		}
	}
	if ws.of == nil {
		ws.of = map[cache.Quota][]*waitList{}
	}
	list := &waitList{awaited: room, least: math.MaxInt64}
	ws.lists, ws.of[room.quota] = append(ws.lists, list), append(ws.of[room.quota], list)
	return list
}

// observe follows the changes that the sums do not show: of the tree, and of the victims in a waiting job's own quota.
func (ws *shareWaits) observe(s *scheduler.Session, e scheduler.Event) {
	q, ok := e.Quota()
	if !ok || len(ws.lists) == 0 {
		return
	}
	j, isJobs := e.Job()
	switch kind := e.Kind(); {
	case kind == scheduler.QuotaChanged:
		// It may give an ancestor a guarantee in another resource.
		for _, list := range ws.lists {
			list.wake(s, func(wait) bool { return top(list.quota) == top(q) })
		}
	case !isJobs:
	case kind == scheduler.TaskPlaced, kind == scheduler.ClaimMade, kind == scheduler.TaskStaying:
		shape, _ := e.Shape()
		task, _ := e.Task()
		for _, list := range ws.of[q] {
			list.countVictim(s, j, shape.Request(list.resource), task.BoundAt())
		}
	case kind == scheduler.JobChanged:
		for _, list := range ws.of[q] {
			list.wake(s, func(wait) bool { return true })
		}
	}
}

func top(q cache.Quota) cache.Quota {
	for each := range side(q, cache.Quota{}) {
		q = each
	}
	return q
}

// countVictim takes what a job has just got off the need of each wait that could take it away again.
func (list *waitList) countVictim(s *scheduler.Session, j cache.Job, value int64, since time.Time) {
	// One more task can make an extra of any of the job's tasks, or join a job that is overdue.
	grown := j.Count(cache.Running)+j.Count(cache.Finished) > j.Minimum() || j.Count(cache.Running) > 0 && j.StartedAt().Before(since)
	for i := range list.waits {
		if w := &list.waits[i]; w.priority > j.Priority() {
			w.need -= value
		}
	}
	list.wake(s, func(w wait) bool {
		return w.need <= 0 && w.priority > j.Priority() || grown && w.priority >= j.Priority()
	})
}

// recheck wakes the waits for which there is room now.
func (ws *shareWaits) recheck(s *scheduler.Session, l *ledger) {
	emptied := false
	for _, list := range ws.lists {
		if len(list.waits) > 0 && l.hasRoom(list.awaited, list.least) {
			list.wakeInTurn(s, l)
		}
		emptied = emptied || len(list.waits) == 0
	}
	if emptied {
		ws.sweep()
	}
}

func (ws *shareWaits) sweep() {
	empty := func(list *waitList) bool { return len(list.waits) == 0 }
	for _, list := range ws.lists {
		if !empty(list) {
			continue
		}
		ws.of[list.quota] = slices.DeleteFunc(ws.of[list.quota], empty)
		if len(ws.of[list.quota]) == 0 {
			delete(ws.of, list.quota)
		}
	}
	ws.lists = slices.DeleteFunc(ws.lists, empty)
}

// wake wakes some waits' jobs, and forgets those waits.
func (list *waitList) wake(s *scheduler.Session, due func(wait) bool) {
	list.forget(func(w *wait) bool {
		if !due(*w) {
			return false
		}
		s.WakeKey(w.key)
		return true
	})
}

// wakeInTurn wakes the jobs for which there is room, for as long as there is. Mostly the first takes all of it.
func (list *waitList) wakeInTurn(s *scheduler.Session, l *ledger) {
	if len(list.waits) >= maxWaits {
		list.wake(s, func(w wait) bool { return w.closed || l.hasRoom(list.awaited, w.need) })
		return
	}
	list.forget(func(w *wait) bool {
		if !l.hasRoom(list.awaited, w.need) {
			return false
		}
		w.closed = true
		return !s.WakeKeyInTurn(w.key)
	})
}

// forget drops the waits that are over.
func (list *waitList) forget(over func(*wait) bool) {
	kept := list.waits[:0]
	list.least = math.MaxInt64
	for i := range list.waits {
		if w := &list.waits[i]; !over(w) {
			kept, list.least = append(kept, *w), min(list.least, w.need)
		}
	}
	list.waits = kept
}

// hasRoom reports whether so much more would keep a quota within its entitlement, or it or an ancestor within a guarantee.
func (l *ledger) hasRoom(room awaited, need int64) bool {
	q, r := room.quota, room.resource
	if r != r.Plain().Exact() {
		// Shares have come or gone, so the need is in other units.
		return true
	}
	for each := range side(q, cache.Quota{}) {
		if limit, named := l.guarantee(each, r); named && committed(each, r)+need <= limit {
			return true
		}
	}
	// See [counted].
	need = max(need, 1)
	if room.aged {
		return l.agedTo(q, r, committed(q, r)+need)
	}
	return l.entitledTo(q, r, committed(q, r)+need)
}
