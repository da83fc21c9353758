package scheduler

import "slices"

// A Plugin is one policy. A value serves one [Scheduler].
type Plugin interface {
	// Name is unique in a scheduler, and appears in reasons, warnings and counters.
	Name() string
	// Register adds the plugin's hooks. It is called once, in [New].
	Register(*Registry) error
}

// Hook is a kind of hook that [Without] can switch off.
type Hook string

// The hooks that can be switched off.
const (
	// NodeFilterHook is node filters, cached or not, and placement checks.
	NodeFilterHook Hook = "node-filter"
	// NodeOrderHook is node scorers, cached or not.
	NodeOrderHook Hook = "node-order"
	// JobOrderHook is the job order.
	JobOrderHook Hook = "job-order"
	// LaneOrderHook is the order between quotas.
	LaneOrderHook Hook = "lane-order"
	// PreEnqueueHook is the gate, without admission.
	PreEnqueueHook Hook = "pre-enqueue"
	// VictimOrderHook is the order of victims.
	VictimOrderHook Hook = "victim-order"
)

// Without returns the plugin with some kinds of hook switched off. Victim
// filters cannot be: every eviction passes every one.
func Without(p Plugin, hooks ...Hook) Plugin { return muted{p, slices.Clone(hooks)} }

type muted struct {
	Plugin
	hooks []Hook
}

func (m muted) Register(r *Registry) error {
	r.off = append(r.off, m.hooks...)
	r.plugin.Value = m.Plugin
	return m.Plugin.Register(r)
}
