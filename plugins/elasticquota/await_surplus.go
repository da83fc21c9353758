package elasticquota

import (
	"slices"

	"github.com/berth/berth/cache"
	"github.com/berth/berth/scheduler"
)

// The keys of refusals. Those of a [wait] come after them.
const (
	// owedKey is for a job that its own quota guarantees. Only what is uncovered matters to it.
	owedKey = iota + 1
	// entitledKey is for any other job that may reclaim.
	entitledKey
	firstShareKey
)

// A surplusWatch wakes the jobs that may reclaim and found too few victims.
//
// Invariant: while some job sleeps on one of its keys, marks is how each quota stood
// when that job was refused, or since then, with nothing changed in its favour (G8).
type surplusWatch struct {
	marks []mark
	// owed and entitled say which keys have been given out since they were last woken, and takers for which quotas the latter.
	owed, entitled bool
	takers         []cache.Quota
	// revision is that of the marks. due has what they showed at a time when no job could be woken.
	revision uint64
	due      growth
}

// A mark is how one quota stands in one resource.
type mark struct {
	quota                        cache.Quota
	resource                     cache.Resource
	used, entitlement, guarantee int64
	// running is the part of used that could be reclaimed, which claims cannot.
	running int64
}

// A growth says whom the changes between two sets of marks could help.
type growth struct{ owed, entitled bool }

var noSurplus = scheduler.Refuse(CodeNoSurplus).Because("other quotas have too little above their entitlement").ForClass()

var (
	noSurplusForOwed     = noSurplus.WakeOn().Key(owedKey)
	noSurplusForEntitled = noSurplus.WakeOn().Key(entitledKey)
)

// awaitSurplus returns the refusal of a job whose pools give no plan.
func (p *Plugin) awaitSurplus(s *scheduler.Session, t *taker) scheduler.Verdict {
	w := &p.surplus
	if !t.owedByAll() {
		w.await(s, t.ledger, t.quota)
		return noSurplusForEntitled
	}
	if !s.DryRun() {
		w.catchUp(s, t.ledger)
		w.owed = true
	}
	return noSurplusForOwed
}

// await notes that a job of a quota will sleep on entitledKey.
func (w *surplusWatch) await(s *scheduler.Session, l *ledger, taker cache.Quota) {
	if s.DryRun() {
		return
	}
	w.catchUp(s, l)
	w.entitled = true
	for q := range side(taker, cache.Quota{}) {
		if !slices.Contains(w.takers, q) {
			w.takers = append(w.takers, q)
		}
	}
}

func (w *surplusWatch) catchUp(s *scheduler.Session, l *ledger) {
	if len(w.marks) == 0 || w.revision != s.Revision() {
		s.Committed(func() { w.update(s, l) })
	}
}

// recheck wakes the jobs that the changes since the last marks could help.
func (w *surplusWatch) recheck(s *scheduler.Session, l *ledger) {
	if !w.owed && !w.entitled {
		return
	}
	w.update(s, l)
	w.wake(s, w.due)
}

func (w *surplusWatch) wake(s *scheduler.Session, due growth) {
	if due.owed && w.owed {
		s.WakeKey(owedKey)
		w.owed = false
	}
	if due.entitled && w.entitled {
		s.WakeKey(entitledKey)
		w.entitled, w.takers = false, w.takers[:0]
	}
	w.due = growth{}
}

// update takes new marks, and notes whom the differences could help.
func (w *surplusWatch) update(s *scheduler.Session, l *ledger) {
	var grown growth
	i := 0
	for plain := range l.cluster.Resources() {
		r := plain.Exact()
		for q := range l.cluster.Quotas() {
			now := mark{quota: q, resource: r, used: committed(q, r), running: q.Used(r) - q.Leaving(r), entitlement: l.entitlement(q, r)}
			now.guarantee, _ = l.guarantee(q, r)
			if i == len(w.marks) {
				w.marks = append(w.marks, mark{})
			}
			if old := w.marks[i]; old != now {
				grown.owed = grown.owed || now.lessCovered(old)
				grown.entitled = grown.entitled || now.moreSurplus(old) || now.moreRoom(old) && slices.Contains(w.takers, q)
				w.marks[i] = now
			}
			i++
		}
	}
	w.marks, w.revision = w.marks[:i], s.Revision()
	w.due.owed = w.due.owed || w.owed && grown.owed
	w.due.entitled = w.due.entitled || w.entitled && (grown.owed || grown.entitled)
}

// lessCovered reports whether the quota is a new one, or is above its guarantee and could give more than before.
func (m mark) lessCovered(old mark) bool {
	if m.quota != old.quota || m.resource != old.resource {
		return true
	}
	return m.used > m.guarantee && (m.used-m.guarantee > old.used-old.guarantee || m.running > old.running)
}

// moreSurplus reports whether the quota is above its entitlement, and could give more than before.
func (m mark) moreSurplus(old mark) bool {
	return m.used > m.entitlement && (m.used > old.used || m.running > old.running || m.entitlement < old.entitlement)
}

// moreRoom reports whether a job of the quota has a better case than before.
func (m mark) moreRoom(old mark) bool {
	return m.used < old.used || m.entitlement > old.entitlement || m.guarantee > old.guarantee
}
