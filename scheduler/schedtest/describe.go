package schedtest

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/berth/berth/scheduler"
)

// describe gives a plan's decisions, or what it stores if it has none.
func describe(p scheduler.Plan) string {
	var parts []string
	for _, e := range p.Evictions {
		parts = append(parts, fmt.Sprintf("evict %s/%s from %s by %s for %q", e.Job, e.Task, e.Node, e.Action, e.For))
	}
	for _, n := range p.Nominations {
		parts = append(parts, fmt.Sprintf("nominate %s/%s to %s", n.Job, n.Task, n.Node))
	}
	for _, b := range p.Binds {
		part := fmt.Sprintf("bind %s/%s to %s", b.Job, b.Task, b.Node)
		if devices := b.Allocation.Devices(); devices != nil {
			part += fmt.Sprint(" on ", devices)
		}
		parts = append(parts, part)
	}
	switch {
	case p.Empty():
		return "empty"
	case len(parts) == 0:
		return describeStored(p)
	}
	return strings.Join(parts, ", ")
}

func describeStored(p scheduler.Plan) string {
	return fmt.Sprintf("statuses %s, removed %v, plugin states %s, warnings %v", asJSON(p.Statuses), p.Removed, asJSON(p.PluginStates), p.Warnings)
}

// contrast describes two plans by what differs: their decisions, or else what they store.
func contrast(a, b scheduler.Plan) (string, string) {
	decides := func(p scheduler.Plan) bool { return len(p.Binds)+len(p.Evictions)+len(p.Nominations) > 0 }
	if (decides(a) || decides(b)) && describe(a) != describe(b) {
		return describe(a), describe(b)
	}
	without := func(own, others []scheduler.Status) []scheduler.Status {
		return slices.DeleteFunc(slices.Clone(own), func(s scheduler.Status) bool {
			return slices.ContainsFunc(others, func(other scheduler.Status) bool { return same(s, other) })
		})
	}
	if own, others := without(a.Statuses, b.Statuses), without(b.Statuses, a.Statuses); len(own)+len(others) > 0 {
		a.Statuses, b.Statuses = own, others
	}
	return describeStored(a), describeStored(b)
}

func asJSON[T any](value T) string {
	text, err := json.Marshal(value)
	if err != nil {
		return err.Error()
	}
	return string(text)
}
