package scenario

import (
	"slices"

	"github.com/berth/berth"
	"github.com/berth/berth/scheduler/sim/internal/form"
)

func has(effect string) func(berth.Taint) bool {
	return func(t berth.Taint) bool { return t.Effect == effect }
}

// dropPreferences drops the taints that only state a preference, since each of Berth's keeps tasks off.
func dropPreferences(v value, n *berth.Node) {
	if slices.ContainsFunc(n.Taints, has(form.PreferNoSchedule)) {
		v.Warnf("taints with the effect PreferNoSchedule are ignored")
		n.Taints = slices.DeleteFunc(n.Taints, has(form.PreferNoSchedule))
	}
}

// warnOfNoExecute is for a node that is set during a run, when Kubernetes would evict its tasks.
func warnOfNoExecute(v value, n *berth.Node) {
	if slices.ContainsFunc(n.Taints, has(form.NoExecute)) {
		v.Warnf("taints with the effect NoExecute keep new tasks off, and evict none")
	}
}
