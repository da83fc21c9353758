package e2e

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
)

var port80 = spec("containers: [{name: main, image: none, ports: [{containerPort: 80, hostPort: 80}]}]")

func TestHostPortIsFreedByEviction(t *testing.T) {
	c := newCluster(t)
	c.addNode("a")
	c.addNode("b")
	c.addPod("theirs", port80, foreignOnA)
	c.start(nil)
	c.addPod("first", port80)
	require.Equal(t, "b", c.runs("first"))
	c.addPod("second", port80)
	c.waits("second", "")

	c.addPod("urgent", port80, urgent)
	c.awaitEviction("first")
	c.waits("urgent", "nominated")
	c.removePod("first")
	require.Equal(t, "b", c.runs("urgent"))
	c.removePod("theirs")
	require.Equal(t, "a", c.runs("second"))
}

func TestAntiAffinityHoldsOnlyInItsDomain(t *testing.T) {
	c := newCluster(t)
	c.addLabelledNode("a", "zone=1")
	c.addLabelledNode("b", "zone=1")
	c.start(nil)
	// This one runs before any selector has named its label.
	c.addPod("db", label("app", "db"))
	c.runs("db")
	c.addPod("loner", foreignOnA, shuns("web"))
	c.addPod("web", label("app", "web"))
	c.addPod("shy", shuns("db"))
	c.waits("web", "")
	c.waits("shy", "")
	c.addLabelledNode("c", "zone=2")
	require.Equal(t, "c", c.runs("web"))
	require.Equal(t, "c", c.runs("shy"))
	require.False(t, c.terminating("db"))
}

func TestPreferences(t *testing.T) {
	c := newCluster(t)
	for _, name := range []string{"a", "b", "c", "d"} {
		c.addNode(name)
	}
	c.patchNode("a", `{"spec": {"taints": [{"key": "scale-down", "effect": "PreferNoSchedule"}]}}`)
	c.start(nil, "-config", "")

	// Packing alone would put all of these on a.
	set := c.apply(`
apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: main, image: none}]}}`)
	for prefix, options := range map[string][]podOption{"replica-": {asks("cpu", "1"), ownedBy(set)}, "idle-": nil} {
		var nodes []string
		for i := range 3 {
			c.addPod(fmt.Sprint(prefix, i), options...)
			nodes = append(nodes, c.runs(fmt.Sprint(prefix, i)))
		}
		require.ElementsMatch(t, []string{"b", "c", "d"}, nodes, prefix)
	}
	c.addPod("picky", asks("cpu", "1"), spec(`affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [
  {weight: 50, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [d]}]}}]}}`))
	require.Equal(t, "d", c.runs("picky"))
}

func TestCordonCanBeTolerated(t *testing.T) {
	c := newCluster(t)
	c.addNode("a")
	c.patchNode("a", `{"spec": {"unschedulable": true}}`)
	c.start(nil)
	c.addPod("agent", asks("cpu", "1"), spec("tolerations: [{key: node.kubernetes.io/unschedulable, operator: Exists}]"))
	c.runs("agent")
}

func TestPreferredPodAffinityAndSpread(t *testing.T) {
	c := newCluster(t)
	c.addNode("a")
	c.addNode("b")
	// Packing alone would put each pod on a.
	c.addPod("web", label("app", "web"), asks("cpu", "4"), on("a"))
	c.addPod("db", label("app", "db"), on("b"))
	c.start(nil, "-config", "")
	prefers := func(kind, app string) podOption {
		return spec(fmt.Sprintf(`affinity: {%s: {preferredDuringSchedulingIgnoredDuringExecution: [
  {weight: 50, podAffinityTerm: {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: %s}}}}]}}`, kind, app))
	}
	for _, test := range []struct {
		name, node string
		wish       podOption
	}{
		{"plain", "a", spec("")},
		{"near", "b", prefers("podAffinity", "db")},
		{"apart", "b", prefers("podAntiAffinity", "web")},
		{"spread", "b", spec(`topologySpreadConstraints: [
  {topologyKey: kubernetes.io/hostname, maxSkew: 1, whenUnsatisfiable: ScheduleAnyway, labelSelector: {matchLabels: {app: web}}}]`)},
	} {
		c.addPod(test.name, asks("cpu", "1"), test.wish)
		require.Equal(t, test.node, c.runs(test.name), test.name)
		c.removePod(test.name)
	}
}
