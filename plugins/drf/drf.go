// Package drf orders jobs of one priority by dominant resource fairness.
//
// A job's dominant share is the largest fraction of any of the cluster's resources that its
// running tasks hold. Extras always go to the lowest share first. With this plugin minimums
// do too, so a job that holds nothing goes ahead of an earlier one that holds some of its minimum.
//
// The rule is from Ghodsi et al., "Dominant Resource Fairness", NSDI 2011.
package drf

import (
	"github.com/berth/berth/cache"
	"github.com/berth/berth/scheduler"
)

// Name is the plugin's name.
const Name = "drf"

// Plugin is the order.
type Plugin struct{}

// New returns the plugin.
func New() *Plugin { return &Plugin{} }

// Name returns [Name].
func (*Plugin) Name() string { return Name }

// Register adds the hook.
func (*Plugin) Register(r *scheduler.Registry) error {
	r.AddJobRankFn(func(_ *scheduler.Session, job cache.Job) int64 { return job.DominantShare() })
	return nil
}
