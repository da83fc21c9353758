package berth

import (
	"fmt"
	"time"
)

// A Node is a machine that tasks run on.
type Node struct {
	Name string
	// Allocatable is all that tasks may use. It may shrink below what they do use.
	Allocatable Resources
	Labels      map[string]string
	// Taints keep off every task that does not tolerate all of them.
	Taints []Taint
	// Cordoned keeps off new tasks, and leaves running ones alone.
	Cordoned bool
	// Drain, unless nil, cordons the node and evicts its tasks as the victim filters allow.
	Drain *Drain
	// Devices lists the resources that come as devices here: each unit is one, numbered from 0.
	Devices []string
	// Unhealthy gives, for such a resource, the devices that take no new task.
	Unhealthy map[string][]int
}

// A Drain empties a [Node].
type Drain struct {
	// Deadline is when every job's task goes, protected or not. Zero means never.
	Deadline time.Time
}

// Validate returns an error that lists every fault of the node, or nil.
func (n Node) Validate() error {
	f := faults{kind: "node", name: n.Name}
	f.requireName("name", n.Name)
	f.checkAmounts("allocatable", n.Allocatable, MaxAmount)
	for i, t := range n.Taints {
		if t.Key == "" {
			f.add(fmt.Sprintf("taint %d", i), "the key must not be empty")
		}
	}
	if n.Drain != nil {
		f.checkTime("drain deadline", n.Drain.Deadline)
	}
	if len(n.Devices)+len(n.Unhealthy) > 0 {
		f.checkNodeDevices(&n)
	}
	return f.err
}

// A Taint marks a node as closed to tasks that have no [Toleration] for it.
type Taint struct {
	Key, Value string
	// Effect is only compared with a toleration's. Every taint keeps new tasks
	// off, and none evicts.
	Effect string
}

// A Toleration lets a task onto nodes with a matching [Taint].
type Toleration struct {
	// Key is the taint's key. With AnyValue, an empty key matches every key.
	Key   string
	Value string
	// AnyValue matches the taint whatever its value.
	AnyValue bool
	// Effect is the taint's effect. Empty matches every effect.
	Effect string
}

// Tolerates reports whether the toleration matches the taint.
func (t Toleration) Tolerates(taint Taint) bool {
	if t.Effect != "" && t.Effect != taint.Effect {
		return false
	}
	if t.AnyValue {
		return t.Key == "" || t.Key == taint.Key
	}
	return t.Key == taint.Key && t.Value == taint.Value
}
