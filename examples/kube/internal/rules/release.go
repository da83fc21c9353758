package rules

import "github.com/berth/berth/scheduler"

// NoRelease is a plugin under which no gang is evicted for being below its minimum, whatever its [Eviction] says.
type NoRelease struct{}

var neverReleased = ofVictim("not-released", "no gang is evicted for being below its minimum")

// Name returns the plugin's name.
func (NoRelease) Name() string { return "kubernetes-no-release" }

// Register adds the plugin's hook.
func (NoRelease) Register(r *scheduler.Registry) error {
	r.AddVictimFilterFn(func(_ *scheduler.Session, v scheduler.Victim) scheduler.Verdict {
		if v.Action == scheduler.Release {
			return neverReleased
		}
		return scheduler.Allow
	})
	return nil
}
