package wake

import (
	"slices"

	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/hook"
)

// turns wakes the classes of a plugin's key one at a time, each just before its turn. Once
// the first has used what the plugin saw, the others sleep on at no cost.
//
// Invariant: open has the keys that the last recheck named, and no class has joined one since.
type turns struct {
	open []*waiters
	// rechecking says that the recheck hooks are running.
	rechecking bool
}

// WakeKeyInTurn is [Index.WakeKey] for a class at a time, until the next recheck. It reports whether any sleeps on the key.
func (x *Index) WakeKeyInTurn(p *hook.Plugin, key uint64) bool {
	list := x.topics[topic{kind: keys, plugin: p, key: key}]
	if list == nil || !x.turns.rechecking {
		list.wakeAll()
		return false
	}
	if !list.inTurn {
		list.inTurn, x.turns.open = true, append(x.turns.open, list)
	}
	return true
}

func (ts *turns) close() {
	for _, list := range ts.open {
		list.inTurn = false
	}
	ts.open = store.Reuse(ts.open)
}

// anyLeft reports whether a class is still to be woken.
func (ts *turns) anyLeft() bool {
	return slices.ContainsFunc(ts.open, func(list *waiters) bool { return list.inTurn && list.len() > 0 })
}

// wakeOne wakes the first class of some key, if it goes before a job or that is nil, and reports whether it did.
func (ts *turns) wakeOne(before *store.Job, compare func(a, b *store.Job) int) bool {
	for _, list := range ts.open {
		if list.inTurn && list.len() > 0 && (before == nil || compare(list.members[0].class.First(), before) < 0) {
			list.members[0].class.Wake()
			return true
		}
	}
	return false
}

// endTurnsFor wakes all that are left of each key that a class is about to join, which would otherwise wake it again.
func (x *Index) endTurnsFor(vetoes []hook.Veto) {
	for _, v := range vetoes {
		if v.Key == 0 || len(x.turns.open) == 0 {
			continue
		}
		if list := x.topics[topic{kind: keys, plugin: v.Plugin, key: v.Key}]; list != nil && list.inTurn {
			list.wakeAll()
			list.inTurn = false
		}
	}
}
