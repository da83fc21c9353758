// Package cooldown protects a task from eviction for a while after its bind.
//
// A job or a group sets the length with a label or an annotation: [Key], or one
// of its older names. A group's value beats its job's, and a label beats an
// annotation. The protection ends exactly at bind time plus length, and a job that
// it held back is woken then.
//
// A cooldown cannot starve a job. One that would start once its victims' cooldowns end
// keeps that time. Until then, a job that it could evict starts on room that it needs
// only if that job's own cooldown ends by then.
package cooldown

import (
	"math"
	"slices"
	"time"

	"github.com/berth/berth"
	"github.com/berth/berth/cache"
	"github.com/berth/berth/scheduler"
)

// Name is the plugin's name, and the code of its refusals of victims.
const Name = "cooldown"

// CodeHeld is a job whose cooldown would put off the start of one that waits for others' to end.
const CodeHeld = "cooldown-held"

// Key sets the cooldown, as [berth.ParseDuration] reads it. The older
// volcano.sh/preempt_stable_time and volcano.sh/preempt-stable-time work too.
const Key = "volcano.sh/cooldown-time"

// Plugin protects tasks, and the jobs that wait for them.
type Plugin struct {
	fallback, limit time.Duration
	except          []scheduler.Action

	lengths scheduler.Parsed[time.Duration]
	// used says that some job has had a cooldown.
	used bool
	// supposed, unless zero, is the time as of which the plugin's own what-if judges victims.
	supposed time.Time
	horizon  horizon
	keeper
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

// Register adds the hooks.
func (p *Plugin) Register(r *scheduler.Registry) error {
	if p.fallback < 0 || p.limit < 0 {
		return &berth.Fault{Place: "default and max", Cause: "neither may be negative"}
	}
	p.used, p.horizon, p.keeper = false, horizon{}, keeper{}
	// The length belongs to the victim, so it need not split the shapes of waiting jobs.
	p.lengths = scheduler.AddJobParseFn(r, func(m *scheduler.Metadata) (time.Duration, string) {
		length := p.length(m)
		p.used = p.used || length > 0
		return length, ""
	})
	r.AddVictimFilterFn(p.protect)
	r.AddChangeFn(p.track)
	// A run of binds ends with its cycle, and this is asked before the next cycle or question.
	r.AddCacheVersionFn(func(*scheduler.Session) uint64 {
		p.keeper = keeper{}
		return 0
	})
	cooling := r.For(p.hasCooldown)
	cooling.AddNodeFilterFn(p.filter)
	cooling.AddPlacementCheckFn(p.check)
	cooling.AddLaneOrderFn(behindGuarantees)
	return nil
}

// The core watches the victims themselves, so only the deadline is left to wake for.
var protected = scheduler.Refuse(Name).Because("it is in its cooldown").ForClass().WakeOn()

func (p *Plugin) protect(s *scheduler.Session, v scheduler.Victim) scheduler.Verdict {
	end := p.end(v)
	switch {
	case end.IsZero(), !s.Now().Before(end):
		return scheduler.Allow
	case p.supposed.IsZero():
		return protected.Until(end)
	case p.supposed.Before(end):
		return protected
	}
	return scheduler.Allow
}

// end returns when a victim's cooldown ends, or zero if it has none.
func (p *Plugin) end(v scheduler.Victim) time.Time {
	length := p.lengths.Task(v.Task)
	if length == 0 || slices.Contains(p.except, v.Action) {
		return time.Time{}
	}
	return v.Task.BoundAt().Add(length)
}

func (p *Plugin) hasCooldown(job cache.Job) bool {
	return p.used && job.Preemptible() && p.longest(job) > 0
}

// longest returns the longest cooldown of the job's groups.
func (p *Plugin) longest(job cache.Job) (longest time.Duration) {
	for length := range p.lengths.Groups(job) {
		longest = max(longest, length)
	}
	return longest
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
