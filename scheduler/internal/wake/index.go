package wake

import (
	"math/bits"
	"slices"

	"github.com/berth/berth/internal/heap"
	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/hook"
	"github.com/berth/berth/scheduler/internal/queue"
	"github.com/berth/berth/scheduler/internal/solve"
	"github.com/berth/berth/scheduler/internal/tally"
)

// An Index finds the parked classes that a change concerns.
//
// Invariant: a parked class is in the list of everything that its last attempt
// depended on, and leaves all its lists when it wakes.
type Index struct {
	hooks  *hook.Set
	failed func(*store.Job, *hook.Failure)
	hints  hintCounts

	all     waiters
	changes [changeKinds]waiters
	topics  map[topic]*waiters
	// masks are the values of Sleeps that have been in a topic.
	masks []uint32

	// A class that waits for more room is in a line, or else apart, where each gain is put to each class.
	room      roomChanges
	reacher   reacher
	lines     lines
	apart     waiters
	claimants map[*store.Job]*sleeper

	// The classes of a plugin's key are kept in the order of the queue.
	keyOrder heap.Order[*waiter]
	turns    turns

	// unchecked says that something has changed since the recheck hooks last ran.
	unchecked bool
}

// A topic is something that a plugin's refusal listens for.
type topic struct {
	kind    topicKind
	quota   string
	inQuota bool
	sleeps  uint32
	key     uint64
	plugin  *hook.Plugin
}

type topicKind uint8

const (
	// events are those that a refusal does not sleep through.
	events topicKind = iota + 1
	// victims are changes in what is evictable inside a quota.
	victims
	// notices are a plugin's outside state, its alarms and its own calls.
	notices
	// keys are a plugin's calls for one key of its refusals.
	keys
)

// New returns an empty index. compare is the order of the queue, and failed is told of each hook that fails.
func New(solver *solve.Solver, compare func(a, b *store.Job) int, counters *tally.Table, failed func(*store.Job, *hook.Failure)) *Index {
	x := &Index{
		hooks: solver.Hooks, failed: failed, hints: hintCounts{table: counters}, reacher: reacher{solver: solver},
		topics: map[topic]*waiters{}, claimants: map[*store.Job]*sleeper{},
	}
	x.lines.init(&x.reacher, compare)
	x.keyOrder.Less = func(a, b *waiter) bool { return compare(a.class.First(), b.class.First()) < 0 }
	x.keyOrder.Moved = func(w *waiter, i int) { w.at = i }
	return x
}

// Park puts the class of a job in a queue to sleep, until one of its dependencies changes.
func Park[K comparable](x *Index, q *queue.Queue[*store.Job, K], t queue.Ticket, d *Deps) {
	state := queue.Parked
	if d.Gated {
		state = queue.Gated
	}
	s := &sleeper{index: x, shapes: d.Shapes, actions: d.Actions, lacking: int64(d.Lacking), idle: d.Idle, refusedOn: setOf(d.RefusedOn)}
	s.waiters = make([]waiter, 0, d.lists())
	s.class = q.Park(t, state, d.Until, s)
	x.endTurnsFor(d.Vetoes)
	if d.Changes.Has(MoreRoom) && !d.Changes.Has(AnyRoom) && !d.Changes.Has(AnyNode) && !d.Changes.Has(Anything) {
		x.awaitRoom(s)
	}
	x.all.add(s, nil)
	for kind := range changeKinds {
		if d.Changes.Has(kind) {
			x.changes[kind].add(s, nil)
		}
	}
	vetoes := slices.Clone(d.Vetoes)
	for i := range vetoes {
		x.listen(s, &vetoes[i], d.Gated)
	}
}

// lists returns in how many lists a class is at most.
func (d *Deps) lists() int {
	const ofAll, apart, forEachVeto = 1, 1, 3
	lists := ofAll + apart + bits.OnesCount16(uint16(d.Changes)) + forEachVeto*len(d.Vetoes)
	for _, v := range d.Vetoes {
		if v.Admission && v.InQuota {
			lists++
		}
	}
	return lists
}

func (x *Index) awaitRoom(s *sleeper) {
	j := s.class.First()
	if s.refusedOn != nil || j.Missing() <= 0 {
		x.apart.add(s, nil)
		return
	}
	x.lines.add(s)
	if len(j.Claims) > 0 {
		s.claimant = j
		x.claimants[j] = s
	}
}

func (x *Index) listen(s *sleeper, v *hook.Veto, gated bool) {
	about := topic{kind: events, sleeps: v.Sleeps}
	if v.InQuota {
		about.quota, about.inQuota = v.Quota, true
	}
	if !slices.Contains(x.masks, v.Sleeps) {
		x.masks = append(x.masks, v.Sleeps)
	}
	x.listFor(about).add(s, v)
	if v.Key != 0 {
		// A heap has each class once, since all its places would change together.
		list := x.listFor(topic{kind: keys, plugin: v.Plugin, key: v.Key})
		if !slices.ContainsFunc(s.waiters, func(w waiter) bool { return w.list == list }) {
			list.add(s, v)
		}
	}
	x.listFor(topic{kind: notices, plugin: v.Plugin}).add(s, v)
	if v.Admission && v.InQuota && gated {
		x.listFor(topic{kind: victims, quota: v.Quota, inQuota: true}).add(s, v)
	}
}

func (x *Index) listFor(t topic) *waiters {
	list := x.topics[t]
	if list == nil {
		list = &waiters{topic: t}
		if t.kind == keys {
			list.order = &x.keyOrder
		}
		x.topics[t] = list
	}
	return list
}

func (x *Index) forget(s *sleeper) {
	for i := range s.waiters {
		w := &s.waiters[i]
		w.list.remove(w)
		if w.list.len() == 0 && w.list.topic.kind != 0 {
			delete(x.topics, w.list.topic)
		}
	}
	s.waiters = nil
	if s.line != nil {
		x.lines.remove(s)
	}
	if s.claimant != nil {
		delete(x.claimants, s.claimant)
	}
}

// Awaited reports whether any class waits for a kind of change.
func (x *Index) Awaited(kind Change) bool { return x.changes[kind].len() > 0 }

// Wake wakes the classes that wait for a kind of change.
func (x *Index) Wake(kind Change) { x.changes[kind].wakeAll() }

// WakeAll wakes every class.
func (x *Index) WakeAll() { x.all.wakeAll() }

func (x *Index) refusedBy(p *hook.Plugin) *waiters { return x.topics[topic{kind: notices, plugin: p}] }

// WakeRefusedBy wakes the classes that a plugin has refused.
func (x *Index) WakeRefusedBy(p *hook.Plugin) { x.refusedBy(p).wakeAll() }

// WakeKey wakes those that it refused with a key.
func (x *Index) WakeKey(p *hook.Plugin, key uint64) {
	x.topics[topic{kind: keys, plugin: p, key: key}].wakeAll()
}

// WakeCode wakes those that it refused with a code.
func (x *Index) WakeCode(p *hook.Plugin, code string) {
	x.refusedBy(p).wakeIf(func(w *waiter) bool { return w.veto.Code == code })
}

// WakeForVictims wakes the classes that new victims in a quota concern, of those whose first job passes a test.
func (x *Index) WakeForVictims(q *store.Quota, mayTake func(*store.Job) bool) {
	concerns := func(w *waiter) bool { return mayTake(w.class.First()) }
	x.changes[Victims].wakeIf(concerns)
	for ; q != nil && len(x.topics) > 0; q = q.Parent {
		x.topics[topic{kind: victims, quota: q.Name, inQuota: true}].wakeIf(concerns)
	}
}

// Hear wakes the classes whose refusal an event could change. Those that wait for room wake in [Index.CatchUp].
func (x *Index) Hear(e *store.Event, inCycle bool) {
	x.unchecked = true
	if e.Kind == store.Noted && e.Node == nil || x.all.len() == 0 {
		return
	}
	x.Wake(Anything)
	if e.Kind == store.TakingsCleared {
		x.Wake(NewDemand)
		return
	}
	if e.Node != nil {
		x.Wake(AnyNode)
		x.noteRoom(e)
	}
	if e.Kind == store.Noted {
		return
	}
	if e.Job != nil {
		x.noteGang(e)
	}
	if e.Reweighed || e.Cause == store.CauseEvictionFailed {
		x.WakeForVictims(e.Quota, func(*store.Job) bool { return true })
		x.Wake(MoreRoom)
	}
	if e.Kind == store.Notified {
		x.WakeRefusedBy(x.hooks.Named(e.Cause))
	}
	x.askHints(e, func(p *hook.Plugin) bool { return inCycle || !p.Listens })
}

// HearLate asks the hints that [Index.Hear] left out, of the plugins that have now heard of the event.
func (x *Index) HearLate(e *store.Event) {
	x.unchecked = true
	x.askHints(e, func(p *hook.Plugin) bool { return p.Listens })
}

// Stirring reports whether any class may yet be woken in its turn.
func (x *Index) Stirring() bool { return len(x.lines.open) > 0 || x.turns.anyLeft() }

// Rechecks reports whether a plugin that has a recheck hook keeps any job parked.
func (x *Index) Rechecks() bool {
	return slices.ContainsFunc(x.hooks.Rechecks, func(h hook.Fn[func()]) bool { return x.refusedBy(h.Plugin).len() > 0 })
}

// WakeOneBefore wakes a class that could use room that has been freed, or whose key is due, if it goes before a
// job or that is nil, and reports whether it did. Call it until it does not, before each minimum's turn.
// It passes over the lanes that are held, until [Index.LanesGoOn].
func (x *Index) WakeOneBefore(j *store.Job, held func(*store.Quota) bool) bool {
	return x.turns.wakeOne(j, x.lines.compare) || x.lines.wakeOne(j, held)
}

// LanesGoOn says that some lane is no longer held.
func (x *Index) LanesGoOn() { x.lines.resume() }

// CatchUp wakes the classes that a run of changes concerns, as things now are. Call it before each job's turn.
func (x *Index) CatchUp() {
	x.wakeForGangs()
	x.wakeForRoom()
	if x.unchecked {
		x.unchecked = false
		x.recheck()
	}
}

// recheck lets each plugin that keeps jobs parked look at the settled state.
func (x *Index) recheck() {
	x.turns.close()
	x.turns.rechecking = true
	for _, h := range x.hooks.Rechecks {
		if x.refusedBy(h.Plugin).len() == 0 {
			continue
		}
		x.reacher.solver.Meter.Spend(1)
		if failure := x.hooks.Call(h.Plugin, h.Call); failure != nil {
			x.failed(nil, failure)
			x.WakeRefusedBy(h.Plugin)
		}
	}
	x.turns.rechecking = false
}
