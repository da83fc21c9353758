package elasticquota

import (
	"time"

	"github.com/berth/berth"
	"github.com/berth/berth/cache"
	"github.com/berth/berth/scheduler"
)

// An Option sets up a [Plugin].
type Option func(*Plugin)

// WithHistory lets a quota that has used little lately go ahead of one that has used much.
// Past use counts half after each half-life. History never causes an eviction, and it
// survives a restart. Zero, the default, turns it off, and [scheduler.New] refuses less.
func WithHistory(halfLife time.Duration) Option { return func(p *Plugin) { p.halfLife = halfLife } }

func (p *Plugin) registerHistory(r *scheduler.Registry) error {
	if p.halfLife < 0 {
		return &berth.Fault{Place: "history", Cause: "the half-life may not be negative"}
	}
	if p.halfLife > 0 {
		p.history = newHistory(p.halfLife)
		r.AddEventFn(p.history.observe)
		r.KeepState(stateVersion, p.history.save, p.history.load)
	}
	return nil
}

// withinAged refuses to let a quota displace others if the amount would take it above its aged entitlement.
func (l *ledger) withinAged(q cache.Quota, r cache.Resource, value int64) scheduler.Verdict {
	if l.history == nil || l.agedTo(q, r, committed(q, r)+value) {
		return scheduler.Allow
	}
	refusal := borrowRefusal.AboutQuota(q).Because("it has used much lately, and would be above its aged entitlement")
	refusal = over(refusal, amount{r, value}, committed(q, r), l.agedEntitlement(q, r))
	if l.history.settled(r.Name(), l.tick) {
		l.history.awaited = true
		return refusal
	}
	return refusal.Until(time.Unix((l.tick+1)*tickSeconds, 0))
}
