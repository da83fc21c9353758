package yamldoc

import (
	"fmt"

	"go.yaml.in/yaml/v3"
)

// Limits on a document that is walked.
const (
	maxDepth = 64
	// maxAliasBytes bounds what aliases add when they are written out.
	maxAliasBytes = 32 << 20
	// valueBytes is what each key and value counts for, besides its text.
	valueBytes = 4
)

// An Extent is how large a value is with its aliases written out.
type Extent struct {
	Bytes, Values int64
	depth         int
}

// A ruler measures values without writing aliases out. Once it has measured a
// tree with no error, any walk of it ends, and soon.
type ruler struct {
	// anchors has each anchor that was met. Its extent is zero until its end.
	anchors map[*yaml.Node]Extent
	aliased int64
}

func (r *ruler) measure(n *yaml.Node, level int) (Extent, error) {
	isAlias := n.Kind == yaml.AliasNode && n.Alias != nil
	target := n
	if isAlias {
		target = n.Alias
	}
	shared := isAlias || n.Anchor != ""
	var e Extent
	var met bool
	if shared {
		e, met = r.anchors[target]
	}
	if met && e.Values == 0 {
		return e, fmt.Errorf("the alias on line %d is inside its own anchor", n.Line)
	}
	if level+e.depth > maxDepth {
		return e, fmt.Errorf("line %d is nested deeper than the limit of %d levels", n.Line, maxDepth)
	}
	if !met {
		if shared {
			r.anchors[target] = Extent{}
		}
		var err error
		if e, err = r.measureContent(target, level); err != nil {
			return e, err
		}
		if shared {
			r.anchors[target] = e
		}
	}
	if isAlias {
		r.aliased += e.Bytes
	}
	if r.aliased > maxAliasBytes {
		return e, fmt.Errorf("by line %d, aliases expand to more than the limit of %d MiB", n.Line, maxAliasBytes>>20)
	}
	return e, nil
}

func (r *ruler) measureContent(n *yaml.Node, level int) (Extent, error) {
	e := Extent{Bytes: int64(len(n.Value)) + valueBytes, Values: 1}
	for _, child := range n.Content {
		c, err := r.measure(child, level+1)
		if err != nil {
			return e, err
		}
		e = Extent{Bytes: e.Bytes + c.Bytes, Values: e.Values + c.Values, depth: max(e.depth, c.depth+1)}
	}
	return e, nil
}

// Extent returns how large the value is.
func (v Value) Extent() Extent {
	if v.node == nil {
		return Extent{}
	}
	// The whole tree is within the limits, so no part of it can be past one.
	again := ruler{anchors: v.file.anchors}
	e, _ := again.measure(v.node, 0)
	return e
}
