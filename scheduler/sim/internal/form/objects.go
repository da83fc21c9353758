package form

import (
	"math"

	"go.yaml.in/yaml/v3"

	"github.com/berth/berth"
	"github.com/berth/berth/internal/yamldoc"
)

// The effects of a taint in Kubernetes.
const (
	NoSchedule       = "NoSchedule"
	PreferNoSchedule = "PreferNoSchedule"
	NoExecute        = "NoExecute"
)

var (
	effect = word(NoSchedule, PreferNoSchedule, NoExecute)
	taints = listOf(Object(func(f *Form, t *berth.Taint) {
		Key(f, "key", &t.Key, Text)
		Key(f, "value", &t.Value, Text)
		Key(f, "effect", &t.Effect, effect)
	}))
	drain  = Optional(Object(Drain))
	weight = Optional(Whole[int64](0, 0, math.MaxInt64))
)

// Node has the keys of a node.
func Node(f *Form, n *berth.Node) {
	Key(f, "name", &n.Name, Name)
	Key(f, "resources", &n.Allocatable, resources)
	Key(f, "labels", &n.Labels, labels)
	Key(f, "taints", &n.Taints, taints)
	Key(f, "cordoned", &n.Cordoned, Flag)
	Key(f, "drain", &n.Drain, drain)
	Key(f, "devices", &n.Devices, Texts)
	Key(f, "unhealthy", &n.Unhealthy, deviceNumbers)
}

// Drain has the keys of a node's drain.
func Drain(f *Form, d *berth.Drain) { Key(f, "deadline", &d.Deadline, Time) }

// Quota has the keys of a quota.
func Quota(f *Form, q *berth.Quota) {
	Key(f, "name", &q.Name, Name)
	Key(f, "parent", &q.Parent, Reference)
	Key(f, "min", &q.Min, amounts)
	Key(f, "max", &q.Max, amounts)
	if f.In != nil {
		readWeights(f, q)
	} else {
		Key(f, "weight", &q.Weight, weight)
		Key(f, "weights", &q.Weights, amounts)
	}
	Key(f, "lend", &q.NoLend, unless)
	Key(f, "priority", &q.Priority, Integer)
}

// readWeights lets "weight" hold the weights by resource too.
func readWeights(f *Form, q *berth.Quota) {
	one, each := f.In.Get("weight"), f.In.Get("weights")
	if one.Is(yaml.MappingNode) && !each.Given() {
		one, each = yamldoc.Value{}, one
	}
	q.Weight, q.Weights = weight.Read(f.Dialect, one), amounts.Read(f.Dialect, each)
}

// Task has the keys of a task that the host names.
func Task(f *Form, t *berth.Task) {
	Key(f, "job", &t.Job, Reference)
	Key(f, "id", &t.ID, Name)
	Key(f, "group", &t.Group, Reference)
	Key(f, "node", &t.Node, Reference)
	Key(f, "leaving", &t.Leaving, Flag)
	Key(f, "started", &t.Started, Time)
	Key(f, "finished", &t.Finished, Flag)
	Key(f, "resources", &t.Request, resources)
	Key(f, "share", &t.Share, shares)
	Key(f, "devices", &t.Devices, deviceNumbers)
	Key(f, "labels", &t.Labels, labels)
	Key(f, "avoid", &t.Avoid, affinities)
}
