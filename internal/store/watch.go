package store

import (
	"cmp"
	"slices"
	"strings"

	"github.com/berth/berth"
)

// A Watch is a hard rule of some tasks that bears on other jobs' tasks too: an
// avoid, which works both ways, or a spread, which protects a claim.
type Watch struct {
	Spread   bool
	Key      string
	Selector []berth.Requirement

	name  string
	tasks int
}

// watchTable finds the watches that a task's labels meet. Those who have no such rule pay nothing for it.
//
// Invariant: a watch is in the table while an unfinished task or a stand-in has it. If its selector has
// an In, it is listed under each value of the first, and otherwise under the zero label.
type watchTable struct {
	byName  map[string]*Watch
	byLabel map[label][]*Watch
}

type label struct{ key, value string }

func (w *Watch) appendKey(key []byte) []byte {
	return appendRequirements(appendText(appendFlag(key, w.Spread), w.Key), w.Selector)
}

func (w *Watch) labels() (list []label) {
	i := slices.IndexFunc(w.Selector, func(r berth.Requirement) bool { return r.Operator == berth.In })
	if i < 0 {
		return []label{{}}
	}
	for _, value := range w.Selector[i].Values {
		list = append(list, label{w.Selector[i].Key, value})
	}
	return list
}

// eachWatch calls visit with each of a task's hard avoids and spreads, and reports whether it returned true for any.
func (t *Task) eachWatch(visit func(Watch) bool) bool {
	lists := [2]*Rules{}
	if t.Job == nil {
		lists[0] = &Rules{Avoid: t.Avoid()}
	} else {
		lists[0], lists[1] = t.Job.Rules(), t.Group.Rules()
	}
	for _, rules := range lists {
		if rules == nil {
			continue
		}
		for _, a := range rules.Avoid {
			if !a.Soft && visit(Watch{Key: a.Key, Selector: a.Selector}) {
				return true
			}
		}
		for _, s := range rules.Spread {
			if !s.Soft && visit(Watch{Spread: true, Key: s.Key, Selector: s.Selector}) {
				return true
			}
		}
	}
	return false
}

func (w *Watch) keptBy(t *Task) bool {
	return t.eachWatch(func(own Watch) bool {
		return own.Spread == w.Spread && own.Key == w.Key && sameSelector(own.Selector, w.Selector)
	})
}

// enrollWatches adds a task's watches to the table, or takes them out. One without a selector stays within its job.
func (s *Store) enrollWatches(t *Task, sign int) {
	s.Enrollments++
	if t.Phase == Finished || t.Job != nil && !t.Job.HasRules() {
		return
	}
	t.eachWatch(func(own Watch) bool {
		if len(own.Selector) > 0 {
			s.watches.count(own, sign)
		}
		return false
	})
}

func (t *watchTable) count(own Watch, sign int) {
	name := own.appendKey(make([]byte, 0, 128))
	w := t.byName[string(name)]
	if w == nil {
		w = &Watch{Spread: own.Spread, Key: own.Key, Selector: own.Selector, name: string(name)}
		t.add(w)
	}
	w.tasks += sign
	if w.tasks == 0 {
		t.remove(w)
	}
}

func (t *watchTable) add(w *Watch) {
	if t.byName == nil {
		t.byName, t.byLabel = map[string]*Watch{}, map[label][]*Watch{}
	}
	t.byName[w.name] = w
	for _, l := range w.labels() {
		t.byLabel[l] = append(t.byLabel[l], w)
	}
}

func (t *watchTable) remove(w *Watch) {
	delete(t.byName, w.name)
	for _, l := range w.labels() {
		t.byLabel[l] = slices.DeleteFunc(t.byLabel[l], func(other *Watch) bool { return other == w })
		if len(t.byLabel[l]) == 0 {
			delete(t.byLabel, l)
		}
	}
}

// HasWatches reports whether any task has a watch.
func (s *Store) HasWatches() bool { return len(s.watches.byName) > 0 }

// Watching returns the watches whose selectors a job's task meets, in an order that does not depend on history.
func (s *Store) Watching(t *Task) (list []*Watch) {
	add := func(l label) {
		for _, w := range s.watches.byLabel[l] {
			if t.Matches(w.Selector) {
				list = append(list, w)
			}
		}
	}
	add(label{})
	for _, labels := range [...]map[string]string{t.Job.Labels, t.Group.Labels} {
		for key, value := range labels {
			add(label{key, value})
		}
	}
	slices.SortFunc(list, func(a, b *Watch) int { return cmp.Or(strings.Compare(a.Key, b.Key), strings.Compare(a.name, b.name)) })
	return slices.Compact(list)
}
