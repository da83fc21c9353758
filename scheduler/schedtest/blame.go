package schedtest

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler"
	"github.com/berth/berth/scheduler/internal/hook"
)

// A wakePromise is one way in which a plugin lets a refused job sleep.
type wakePromise struct {
	name string
	// ignore takes the promise out of a refusal. It is nil for the hint.
	ignore func(*hook.Refusal)
}

var wakePromises = []wakePromise{
	{"ForClass", func(r *hook.Refusal) { r.ForClass = false }},
	{"WakeOn", func(r *hook.Refusal) { r.Sleeps = 0 }},
	{"InQuota", func(r *hook.Refusal) { r.InQuota = false }},
	{"CausedBy", func(r *hook.Refusal) { r.Culprits = nil }},
	{"hint", nil},
}

// blame finds out whose fault a failure is, by playing its history again with parts of the plugins left out.
func (s *Suite) blame(f *Failure) *Failure {
	first, err := scheduler.New(s.options()...)
	if f.Plugin != "" || f.invariant || err != nil {
		return f
	}
	registered, _ := inside(first)
	for _, i := range s.byGuilt(f, registered.Plugins) {
		if broken := s.brokenPromises(f, i); broken != nil {
			f.Rule, f.Plugin, f.Detail = Hint, registered.Plugins[i].Name, s.describeSleep(f, i, broken)
			return f
		}
	}
	for i, plugin := range registered.Plugins {
		l := s.lockstep()
		l.alterAll = func(hooks *hook.Set) { dropHooks(hooks, hooks.Plugins[i]) }
		if l.passes(f) {
			f.suspects = append(f.suspects, plugin.Name)
		}
	}
	return f
}

// byGuilt returns the positions of the plugins that could have lost a wake-up, the likeliest first.
// A job wakes for any of its refusals, so ignoring an innocent plugin's promises can cure a history too.
func (s *Suite) byGuilt(f *Failure, plugins []*hook.Plugin) []int {
	if f.Rule != G8 && f.Rule != G10 {
		return nil
	}
	var alone, relented, others []int
	for i, plugin := range slices.Backward(plugins) {
		l := s.lockstep()
		l.alterAll = func(hooks *hook.Set) {
			for _, other := range slices.Delete(slices.Clone(hooks.Plugins), i, i+1) {
				dropHooks(hooks, other)
			}
		}
		switch {
		case !l.passes(f):
			alone = append(alone, i)
		case !slices.Contains(f.steady, plugin.Name):
			relented = append(relented, i)
		default:
			others = append(others, i)
		}
	}
	return slices.Concat(alone, relented, others)
}

// passes reports whether the failure's history now gets past the step at which it failed.
func (l *lockstep) passes(f *Failure) bool {
	history := f.Script
	history.Steps = history.Steps[:f.Step]
	l.suite.Invariants = nil
	return l.play(history) == nil
}

// brokenPromises returns the fewest of a plugin's promises that must be ignored for the history to pass, or nil.
func (s *Suite) brokenPromises(f *Failure, plugin int) []wakePromise {
	cures := func(ignored []wakePromise) bool {
		l := s.lockstep()
		l.alter = func(hooks *hook.Set) { ignore(hooks, hooks.Plugins[plugin], ignored) }
		return l.passes(f)
	}
	broken := wakePromises
	if !cures(broken) {
		return nil
	}
	for _, kept := range wakePromises {
		rest := slices.DeleteFunc(slices.Clone(broken), func(p wakePromise) bool { return p.name == kept.name })
		if len(rest) > 0 && cures(rest) {
			broken = rest
		}
	}
	return broken
}

func ignore(hooks *hook.Set, plugin *hook.Plugin, promises []wakePromise) {
	for _, promise := range promises {
		if promise.ignore == nil {
			plugin.Hints = nil
			continue
		}
		intercept(hooks, func(p *hook.Plugin, _ *store.Job, r *hook.Refusal) *hook.Refusal {
			if p != plugin {
				return r
			}
			bare := *r
			promise.ignore(&bare)
			return &bare
		})
	}
}

// A miss is an event, in one step of a history, that concerned a refused job.
type miss struct {
	step             int
	job, code, event string
}

func (s *Suite) describeSleep(f *Failure, plugin int, broken []wakePromise) string {
	names := broken[0].name
	for _, p := range broken[1:] {
		names += " and its " + p.name
	}
	if names == "ForClass" {
		return "its ForClass kept a job waiting for the refusal of another, which the plugin tells apart from it"
	}
	m, found := s.missedEvent(f, plugin, broken)
	if !found {
		return fmt.Sprintf("its %s kept a job asleep that could act: %s", names, f.Detail)
	}
	return fmt.Sprintf("its %s let job %s, which it had refused with %q, sleep through %s in step %d", names, m.job, m.code, m.event, m.step)
}

// missedEvent returns the event that should have woken a job.
func (s *Suite) missedEvent(f *Failure, plugin int, broken []wakePromise) (miss, bool) {
	var misses []miss
	passesIf := func(wakes func(miss) bool) bool {
		l := s.lockstep()
		l.alter = func(hooks *hook.Set) {
			p := hooks.Plugins[plugin]
			ignore(hooks, p, broken)
			p.Hints = append(p.Hints[:0:0], func(j *store.Job, r *hook.Refusal, e *store.Event) bool {
				return wakes(miss{l.step, j.Name, r.Code, describeEvent(e)})
			})
		}
		return l.passes(f)
	}
	passesIf(func(m miss) bool {
		if !slices.Contains(misses, m) {
			misses = append(misses, m)
		}
		return true
	})
	// The shortest run of wake-ups from the start that cures the history ends with the one that matters.
	for i, last := range misses {
		if passesIf(func(m miss) bool { return slices.Contains(misses[:i+1], m) }) {
			return last, true
		}
	}
	return miss{}, false
}

func describeEvent(e *store.Event) string {
	text := "the event " + scheduler.EventKind(e.Kind).String()
	if e.Cause != "" {
		text += " (" + e.Cause + ")"
	}
	switch {
	case e.Task != nil:
		return text + " of task " + e.Task.ID
	case e.Job != nil:
		return text + " of job " + e.Job.Name
	case e.Node != nil:
		return text + " of node " + e.Node.Name
	case e.Quota != nil:
		return text + " of quota " + e.Quota.Name
	}
	return text
}

// dropHooks takes a plugin's hooks out of every list of the set.
func dropHooks(hooks *hook.Set, plugin *hook.Plugin) {
	set := reflect.ValueOf(hooks).Elem()
	for _, field := range reflect.VisibleFields(set.Type()) {
		list := set.FieldByIndex(field.Index)
		// The position of a condition is its bit in other hooks' masks.
		if !list.CanSet() || field.Name == "Conditions" || list.Kind() != reflect.Slice || list.Type().Elem().Kind() != reflect.Struct {
			continue
		}
		kept := reflect.Zero(list.Type())
		for _, h := range list.Seq2() {
			if owner := h.FieldByName("Plugin"); !owner.IsValid() || owner.Interface() != plugin {
				kept = reflect.Append(kept, h)
			}
		}
		list.Set(kept)
	}
}
