// Package cooldown protects a task from eviction for a while after its bind.
//
// A job or a group sets the length with a label or an annotation: [Key], or one
// of its older names. A group's value beats its job's, and a label beats an
// annotation. The protection ends exactly at bind time plus length, and a job that
// it held back is woken then.
package cooldown

import (
	"math"
	"slices"
	"time"

	"github.com/berth/berth"
	"github.com/berth/berth/scheduler"
)

// Name is the plugin's name, and the code of its refusals.
const Name = "cooldown"

// Key sets the cooldown, as [berth.ParseDuration] reads it. The older
// volcano.sh/preempt_stable_time and volcano.sh/preempt-stable-time work too.
const Key = "volcano.sh/cooldown-time"

// Plugin is the victim filter.
type Plugin struct {
	fallback, limit time.Duration
	except          []scheduler.Action
}

// An Option sets up a [Plugin].
type Option func(*Plugin)

// WithDefault sets the cooldown of tasks that name none, or a bad one. The default is zero.
func WithDefault(d time.Duration) Option { return func(p *Plugin) { p.fallback = d } }

// WithMax caps what a job may ask for. It does not cap [WithDefault].
func WithMax(d time.Duration) Option { return func(p *Plugin) { p.limit = d } }

// Except lets an action ignore cooldowns. By default none does.
func Except(action scheduler.Action) Option {
	return func(p *Plugin) { p.except = append(p.except, action) }
}

// New returns the plugin. [scheduler.New] refuses one with a negative duration.
func New(opts ...Option) *Plugin {
	p := &Plugin{limit: math.MaxInt64}
	for _, opt := range opts {
		opt(p)
	}
	return p
}

// Name returns [Name].
func (*Plugin) Name() string { return Name }

// Register adds the filter.
func (p *Plugin) Register(r *scheduler.Registry) error {
	if p.fallback < 0 || p.limit < 0 {
		return &berth.Fault{Place: "default and max", Cause: "neither may be negative"}
	}
	// The length belongs to the victim, so it need not split the shapes of waiting jobs.
	lengths := scheduler.AddJobParseFn(r, func(m *scheduler.Metadata) (time.Duration, string) { return p.length(m), "" })
	// The core watches the victims themselves, so only the deadline is left to wake for.
	refusal := scheduler.Refuse(Name).Because("it is in its cooldown").ForClass().WakeOn()
	r.AddVictimFilterFn(func(s *scheduler.Session, v scheduler.Victim) scheduler.Verdict {
		length := lengths.Task(v.Task)
		if length == 0 || slices.Contains(p.except, v.Action) {
			return scheduler.Allow
		}
		if end := v.Task.BoundAt().Add(length); s.Now().Before(end) {
			return refusal.Until(end)
		}
		return scheduler.Allow
	})
	return nil
}

func (p *Plugin) length(m *scheduler.Metadata) time.Duration {
	key, value, ok := m.Lookup(Key, "volcano.sh/preempt_stable_time", "volcano.sh/preempt-stable-time")
	if !ok {
		return p.fallback
	}
	length, err := berth.ParseDuration(value)
	if err != nil || length < 0 {
		m.Warn(key, value, "want a duration of zero or more, such as 300 or 5m; using the default of "+p.fallback.String())
		return p.fallback
	}
	return min(length, p.limit)
}
