package translate

import (
	"cmp"
	"iter"
	"maps"

	corev1 "k8s.io/api/core/v1"

	"github.com/berth/berth"
	"github.com/berth/berth/examples/kube/internal/dialect"
	"github.com/berth/berth/examples/kube/internal/rules"
)

// Some fields of nodes and pods reach Berth as labels. A real label has no colon,
// so none can clash with these.
const (
	fieldPrefix   = "field:"
	featurePrefix = "feature:"
	nameLabel     = fieldPrefix + "metadata.name"
	// clusterLabel has one value on all nodes, which makes them one domain.
	clusterLabel = fieldPrefix + "cluster"
)

// NodeNames yields the names of the nodes, in no order.
func (c *Cluster) NodeNames() iter.Seq[string] { return maps.Keys(c.nodes) }

// Node translates a node, if it exists.
func (c *Cluster) Node(name string) (berth.Node, bool) {
	node := c.nodes[name]
	if node == nil {
		return berth.Node{}, false
	}
	n := berth.Node{
		Name:        node.Name,
		Allocatable: positive(dialect.Amounts(node.Status.Allocatable)),
		Cordoned:    node.Spec.Unschedulable,
		Labels:      map[string]string{nameLabel: node.Name, clusterLabel: "all"},
	}
	delete(n.Allocatable, string(corev1.ResourcePods))
	maps.Copy(n.Labels, node.Labels)
	rules.LabelNode(n.Labels, node)
	c.tiers().label(n.Labels, node)
	for _, feature := range node.Status.DeclaredFeatures {
		n.Labels[featurePrefix+feature] = "true"
	}
	for _, t := range node.Spec.Taints {
		if t.Effect != corev1.TaintEffectPreferNoSchedule {
			n.Taints = append(n.Taints, berth.Taint{Key: t.Key, Value: t.Value, Effect: string(t.Effect)})
		}
	}
	if gpus := n.Allocatable[dialect.GPU]; c.sharesGPUs() && gpus > 0 && gpus <= berth.MaxDevices {
		n.Devices = []string{dialect.GPU}
	}
	for resource, count := range positive(c.inventory.Extended(name)) {
		n.Allocatable[resource] = cmp.Or(n.Allocatable[resource], count)
	}
	return n, true
}

func positive(amounts berth.Resources) berth.Resources {
	maps.DeleteFunc(amounts, func(_ string, amount int64) bool { return amount == 0 })
	return amounts
}
