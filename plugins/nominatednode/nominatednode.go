// Package nominatednode sends a task to the node on which room is held for it,
// with no search.
//
// The core makes the claims, holds the room and ends them after
// [scheduler.WithClaimTimeout]. A task whose node is not ready yet still takes any
// other that has room now.
package nominatednode

import (
	"github.com/berth/berth/cache"
	"github.com/berth/berth/scheduler"
)

// Name is the plugin's name.
const Name = "nominatednode"

// Plugin prefers a task's nominated node.
type Plugin struct{}

// New returns the plugin.
func New() *Plugin { return &Plugin{} }

// Name returns [Name].
func (*Plugin) Name() string { return Name }

// Register adds the preference.
func (*Plugin) Register(r *scheduler.Registry) error {
	r.AddPreferredNodeFn(func(_ *scheduler.Session, t cache.Task) (cache.Node, bool) { return t.NominatedNode() })
	return nil
}
