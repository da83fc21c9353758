// Package ageing keeps a job of low priority from waiting for ever.
//
// A job earns one point of priority for each step that it has waited in all. Points move it
// up the queue. It keeps those that it started with as a defence against preemption. They never let it preempt.
package ageing

import (
	"math"
	"time"

	"github.com/berth/berth"
	"github.com/berth/berth/cache"
	"github.com/berth/berth/scheduler"
)

// Name is the plugin's name.
const Name = "ageing"

// DefaultStep is the wait that earns a point, unless [WithStep] gives another.
const DefaultStep = time.Hour

// Plugin gives waiting jobs their points.
type Plugin struct{ step time.Duration }

// An Option sets up a [Plugin].
type Option func(*Plugin)

// WithStep sets the wait that earns a point.
func WithStep(step time.Duration) Option { return func(p *Plugin) { p.step = step } }

// New returns the plugin. [scheduler.New] refuses one whose step is less than a second.
func New(opts ...Option) *Plugin {
	p := &Plugin{step: DefaultStep}
	for _, opt := range opts {
		opt(p)
	}
	return p
}

// Name returns [Name].
func (*Plugin) Name() string { return Name }

// Register adds the hook.
func (p *Plugin) Register(r *scheduler.Registry) error {
	if p.step < time.Second {
		return &berth.Fault{Place: "step", Cause: "it must be a second or more"}
	}
	r.AddPointsFn(p.points)
	return nil
}

func (p *Plugin) points(s *scheduler.Session, job cache.Job) (points int, until time.Time) {
	waited := job.Waited()
	if waited/p.step >= math.MaxInt32 {
		return math.MaxInt32, time.Time{}
	}
	if !job.WaitingSince().IsZero() {
		until = s.Now().Add(p.step - waited%p.step)
	}
	return int(waited / p.step), until
}
