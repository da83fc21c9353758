package scenario

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"go.yaml.in/yaml/v3"

	"github.com/berth/berth/scheduler/sim/internal/input"
)

// Limits on the text of a scenario.
const (
	maxFileBytes = 32 << 20
	maxMarks     = 2_000_000
	maxDepth     = 64
	// maxAliasBytes bounds what aliases add when they are written out.
	maxAliasBytes = 32 << 20
	// maxCopiedBytes bounds the nodes and jobs when their copies are written out.
	maxCopiedBytes = 1 << 30
)

// parse returns the one document of a YAML or JSON file.
func parse(r io.Reader) (*yaml.Node, error) {
	text, err := input.YAML(r, maxFileBytes, maxMarks)
	if err != nil {
		return nil, err
	}
	var root *yaml.Node
	for documents := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var doc yaml.Node
		switch err := documents.Decode(&doc); {
		case errors.Is(err, io.EOF) && root == nil:
			return nil, errors.New("the file is empty")
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, err
		case len(doc.Content) == 0 || isNull(doc.Content[0]):
		case root != nil:
			return nil, fmt.Errorf("a second document starts on line %d, and a file holds one scenario", doc.Line)
		default:
			root = doc.Content[0]
		}
	}
}

func isNull(n *yaml.Node) bool {
	return n == nil || n.Kind == yaml.ScalarNode && n.ShortTag() == "!!null"
}

func resolve(n *yaml.Node) *yaml.Node {
	if n != nil && n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

// An extent is how large a value is with its aliases written out.
type extent struct {
	bytes int64
	depth int
}

// A ruler measures values without writing aliases out. Once it has measured a
// document with no error, any walk of it ends, and soon.
type ruler struct {
	anchors map[*yaml.Node]extent
	aliased int64
}

func (r *ruler) measure(n *yaml.Node, level int) (extent, error) {
	e := extent{bytes: int64(len(n.Value)) + 4}
	if n.Kind == yaml.AliasNode {
		var done bool
		if e, done = r.anchors[n.Alias]; !done {
			return e, fmt.Errorf("the alias on line %d is inside its own anchor", n.Line)
		}
		if r.aliased += e.bytes; r.aliased > maxAliasBytes {
			return e, fmt.Errorf("by line %d, aliases expand to more than the limit of %d MiB", n.Line, maxAliasBytes>>20)
		}
	}
	if level+e.depth > maxDepth {
		return e, fmt.Errorf("line %d is nested deeper than the limit of %d levels", n.Line, maxDepth)
	}
	for _, child := range n.Content {
		c, err := r.measure(child, level+1)
		if err != nil {
			return e, err
		}
		e = extent{bytes: e.bytes + c.bytes, depth: max(e.depth, c.depth+1)}
	}
	if n.Anchor != "" {
		r.anchors[n] = e
	}
	return e, nil
}

// bytes returns the size of a part of a document that has been measured.
func (r *ruler) bytes(n *yaml.Node) int64 {
	if e, ok := r.anchors[resolve(n)]; ok {
		return e.bytes
	}
	size := int64(len(n.Value)) + 4
	for _, child := range n.Content {
		size += r.bytes(child)
	}
	return size
}
