package wake

import (
	"slices"

	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/hook"
	"github.com/berth/berth/scheduler/internal/tally"
)

// askHints wakes the classes with a refusal that does not sleep through an event, unless its plugin's hints let it.
func (x *Index) askHints(e *store.Event, asks func(*hook.Plugin) bool) {
	if len(x.topics) == 0 {
		return
	}
	concerns := func(w *waiter) bool { return e.Quiet || asks(w.veto.Plugin) && x.hint(w, e) }
	for _, sleeps := range x.masks {
		if sleeps&(1<<e.Kind) != 0 {
			continue
		}
		x.topics[topic{kind: events, sleeps: sleeps}].wakeIf(concerns)
		for q := e.Quota; q != nil; q = q.Parent {
			x.topics[topic{kind: events, sleeps: sleeps, quota: q.Name, inQuota: true}].wakeIf(concerns)
		}
	}
}

func (x *Index) hint(w *waiter, e *store.Event) (wake bool) {
	p, j := w.veto.Plugin, w.class.First()
	if len(p.Hints) == 0 {
		return true
	}
	result := slept
	failure := x.hooks.Call(p, func() {
		wakes := func(hint func(*store.Job, *hook.Refusal, *store.Event) bool) bool { return hint(j, w.veto.Refusal, e) }
		if slices.ContainsFunc(p.Hints, wakes) {
			result = woke
		}
	})
	if failure != nil {
		x.failed(j, failure)
		result = erred
	}
	x.hints.count(p, result)
	return result != slept
}

type hintResult int

const (
	slept hintResult = iota
	woke
	erred
)

// hintCounts keeps each plugin's counters at hand, by its ID.
type hintCounts struct {
	table    *tally.Table
	byPlugin [][erred + 1]*tally.Counter
}

func (c *hintCounts) count(p *hook.Plugin, result hintResult) {
	for len(c.byPlugin) <= p.ID {
		c.byPlugin = append(c.byPlugin, [erred + 1]*tally.Counter{})
	}
	counter := &c.byPlugin[p.ID][result]
	if *counter == nil {
		*counter = c.table.Counter("queueing_hints_total", "plugin", p.Name, "result", [...]string{"sleep", "wake", "error"}[result])
	}
	(*counter).Add(1)
}
