package scenario

import (
	"fmt"
	"slices"
	"strings"

	"github.com/berth/berth"
	"github.com/berth/berth/scheduler/sim/internal/input"
)

// The effects of a taint in Kubernetes.
const (
	noSchedule       = "NoSchedule"
	preferNoSchedule = "PreferNoSchedule"
	noExecute        = "NoExecute"
)

func (v value) effect() string {
	return scalar(v, "", func(text string) (string, error) {
		if effects := []string{noSchedule, preferNoSchedule, noExecute}; text != "" && !slices.Contains(effects, text) {
			return "", fmt.Errorf("%s is not one of %s", input.Quote(text), strings.Join(effects, ", "))
		}
		return text, nil
	})
}

func has(effect string) func(berth.Taint) bool {
	return func(t berth.Taint) bool { return t.Effect == effect }
}

// adaptTaints drops the taints that only state a preference, since each of Berth's
// keeps tasks off. It warns once of each way in which the run differs from Kubernetes.
func (d *draft) adaptTaints() (warnings []string) {
	var dropped, evicting bool
	drop := func(v value, n *berth.Node) {
		if !dropped && slices.ContainsFunc(n.Taints, has(preferNoSchedule)) {
			dropped, warnings = true, append(warnings, v.warning("taints with the effect PreferNoSchedule are ignored"))
		}
		n.Taints = slices.DeleteFunc(n.Taints, has(preferNoSchedule))
	}
	for i := range d.nodes {
		drop(d.nodes[i].value, &d.nodes[i].object)
	}
	for _, e := range d.events {
		if n := e.object.SetNode; n != nil {
			drop(e.value, n)
			if !evicting && slices.ContainsFunc(n.Taints, has(noExecute)) {
				evicting, warnings = true, append(warnings, e.warning("taints with the effect NoExecute keep new tasks off, and evict none"))
			}
		}
	}
	return warnings
}
