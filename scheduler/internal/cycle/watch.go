package cycle

import (
	"math/bits"
	"slices"

	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/queue"
	"github.com/berth/berth/scheduler/internal/hook"
	"github.com/berth/berth/scheduler/internal/place"
)

// watches finds the parked classes that a change concerns.
//
// Invariant: a parked class is in the bag of everything that its last attempt
// depended on, and leaves all its bags when it wakes.
type watches struct {
	parked *bag
	needs  [8]*bag
	topics map[topic]*bag
	// masks are the values of Sleeps that have been in a topic.
	masks []uint32

	// changed are the nodes whose room has changed since the last attempt.
	changed []roomChange
	flooded bool
	// unchecked says that something has changed since the recheck hooks last ran.
	unchecked bool

	gauge store.Gauge
	room  store.Vector
}

// A topic is one kind of thing to listen for.
type topic struct {
	kind    topicKind
	quota   string
	inQuota bool
	sleeps  uint32
	plugin  *hook.Plugin
}

type topicKind uint8

const (
	// hints are the events that a refusal does not sleep through.
	hints topicKind = iota
	// victims are changes in what is evictable inside a quota.
	victims
	// notices are a plugin's outside state and alarms.
	notices
)

// A watch is one parked class.
type watch struct {
	class   queue.Sleeper[*store.Job]
	shapes  []*store.Shape
	nodes   []*store.Node
	evicts  bool
	members []*member
}

// A member is a watch's place in one bag.
type member struct {
	watch *watch
	veto  hook.Veto
	bag   *bag
	at    int
}

// A bag is a set of members. The nil bag is empty.
type bag struct {
	topic   topic
	members []*member
}

func (b *bag) len() int {
	if b == nil {
		return 0
	}
	return len(b.members)
}

func needIndex(need hook.Needs) int { return bits.TrailingZeros8(uint8(need)) }

// park puts a refused job's class to sleep until something in the trace changes.
func (c *Cycle) park(j *store.Job, ask *place.Ask) {
	trace, state := &c.trace, queue.Parked
	if !trace.Admitted {
		state = queue.Gated
	}
	if trace.Personal {
		c.dequeue(j)
		c.enqueue(j, classKey{})
	}
	w := &watch{evicts: trace.Needs&hook.Victims != 0, nodes: slices.Clone(trace.Nodes)}
	w.class = c.queue.Park(queue.Ticket(j.Book.Ticket), state, trace.Until, func() { c.unwatch(w) })
	w.join(&c.parked, hook.Veto{})
	if c.config.Exhaustive {
		trace.Needs, trace.Vetoes = trace.Needs&hook.NextPlan|hook.Anything, nil
	}
	switch {
	case trace.Admitted:
		for _, part := range ask.Parts {
			w.shapes = append(w.shapes, part.Shape)
		}
	case !slices.ContainsFunc(trace.Vetoes, func(v hook.Veto) bool { return v.Admission && !v.InQuota }):
		// Only victims inside the quotas that refuse it can open its gate.
		trace.Needs &^= hook.Victims
	}
	for need := hook.Needs(1); need != 0; need <<= 1 {
		if trace.Needs&need != 0 {
			w.join(&c.needs[needIndex(need)], hook.Veto{})
		}
	}
	for _, v := range trace.Vetoes {
		c.listen(w, v, trace.Admitted)
	}
}

func (c *Cycle) listen(w *watch, v hook.Veto, admitted bool) {
	about := topic{kind: hints, sleeps: v.Sleeps}
	if v.InQuota {
		about.quota, about.inQuota = v.Quota, true
	}
	if !slices.Contains(c.masks, v.Sleeps) {
		c.masks = append(c.masks, v.Sleeps)
	}
	c.subscribe(w, about, v)
	c.subscribe(w, topic{kind: notices, plugin: v.Plugin}, v)
	if v.Admission && v.InQuota && !admitted {
		c.subscribe(w, topic{kind: victims, quota: v.Quota, inQuota: true}, v)
	}
}

func (ws *watches) subscribe(w *watch, t topic, v hook.Veto) {
	b := ws.topics[t]
	if b == nil {
		if ws.topics == nil {
			ws.topics = map[topic]*bag{}
		}
		b = &bag{topic: t}
		ws.topics[t] = b
	}
	w.join(&b, v)
}

func (w *watch) join(b **bag, v hook.Veto) {
	if *b == nil {
		*b = &bag{}
	}
	m := &member{w, v, *b, len((*b).members)}
	m.bag.members, w.members = append(m.bag.members, m), append(w.members, m)
}

func (ws *watches) unwatch(w *watch) {
	for _, m := range w.members {
		b := m.bag
		last := len(b.members) - 1
		b.members[last].at, b.members[m.at] = m.at, b.members[last]
		b.members[last] = nil
		if b.members = b.members[:last]; last == 0 {
			b.members = store.Reuse(b.members)
			if ws.topics[b.topic] == b {
				delete(ws.topics, b.topic)
			}
		}
	}
	w.members = nil
}

// wakeIf wakes the members of a bag that it concerns. Waking one moves the bag's
// last members into the gaps, so going backward skips none.
func (b *bag) wakeIf(concerns func(*member) bool) {
	for i := b.len() - 1; i >= 0; i = min(i, b.len()) - 1 {
		if m := b.members[i]; concerns(m) {
			m.watch.class.Wake()
		}
	}
}

func (*watches) wakeBag(b *bag) { b.wakeIf(func(*member) bool { return true }) }

func (ws *watches) wakeAll() { ws.wakeBag(ws.parked) }
