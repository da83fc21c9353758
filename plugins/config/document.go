package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// MaxSize bounds the bytes of a configuration file.
const MaxSize = 1 << 20

// These bound a document as it is with every alias written out.
const (
	maxDepth  = 64
	maxValues = 100_000
	maxText   = 4 * MaxSize
)

// configMapKey is where Volcano's ConfigMap keeps the configuration.
const configMapKey = "volcano-scheduler.conf"

// parse returns the document of the text that holds the configuration, or nil
// after a fault.
func (l *loader) parse(text []byte) *yaml.Node {
	var documents []*yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(asYAML(text))); ; {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			l.fault(0, "", "%v", err)
			return nil
		}
		root := l.expand(&document)
		if root == nil {
			return nil
		}
		if !isNull(root) {
			documents = append(documents, root)
		}
	}
	switch len(documents) {
	case 0:
		l.fault(0, "", "it is empty")
		return nil
	case 1:
		return documents[0]
	}
	// A whole manifest, such as the output of Helm.
	second := documents[1].Line
	documents = slices.DeleteFunc(documents, func(n *yaml.Node) bool { return child(child(n, "data"), configMapKey) == nil })
	if len(documents) != 1 {
		l.fault(second, "", "of several YAML documents, exactly one must be a ConfigMap with the key %q", configMapKey)
		return nil
	}
	return documents[0]
}

// unwrap returns the configuration inside a ConfigMap, any other document as it
// is, or nil after a fault.
func (l *loader) unwrap(root *yaml.Node) *yaml.Node {
	kind := child(root, "kind")
	if kind == nil {
		return root
	}
	if kind.Value != "ConfigMap" {
		l.fault(kind.Line, "kind", "want ConfigMap, not %s", describe(kind))
		return nil
	}
	data := child(root, "data")
	text := child(data, configMapKey)
	if text == nil && data != nil && data.Kind == yaml.MappingNode && len(data.Content) == 2 {
		text = data.Content[1]
	}
	if text == nil || text.Kind != yaml.ScalarNode {
		l.fault(root.Line, "data", "want the configuration as text, under the key %q or the only key", configMapKey)
		return nil
	}
	if text.Style&yaml.LiteralStyle == 0 {
		l.foldedAt = text.Line
		return l.parse([]byte(text.Value))
	}
	// Blank lines in front give the inner text the line numbers of the file.
	return l.parse([]byte(strings.Repeat("\n", text.Line) + text.Value))
}

// child returns the value of a mapping's key, or nil.
func child(n *yaml.Node, key string) *yaml.Node {
	if n == nil || n.Kind != yaml.MappingNode {
		return nil
	}
	for i := 0; i+1 < len(n.Content); i += 2 {
		if n.Content[i].Value == key {
			return n.Content[i+1]
		}
	}
	return nil
}

// expand returns a copy of a tree without aliases, merge keys or repeated keys,
// or nil if it is past a limit.
func (l *loader) expand(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.DocumentNode && len(n.Content) == 1 {
		n = n.Content[0]
	}
	return l.expandAt(n, 0)
}

func (l *loader) expandAt(n *yaml.Node, depth int) *yaml.Node {
	if n.Kind == yaml.AliasNode && n.Alias != nil {
		n = n.Alias
	}
	l.values++
	l.text += len(n.Value)
	if excess := l.excess(depth); excess != "" {
		l.fault(n.Line, "", "with its aliases written out, it is past the limit of %s", excess)
		return nil
	}
	out := *n
	out.Content = make([]*yaml.Node, len(n.Content))
	for i, c := range n.Content {
		if out.Content[i] = l.expandAt(c, depth+1); out.Content[i] == nil {
			return nil
		}
	}
	if n.Kind == yaml.MappingNode {
		out.Content = l.merge(out.Content)
	}
	return &out
}

func (l *loader) excess(depth int) string {
	switch {
	case depth > maxDepth:
		return fmt.Sprintf("%d levels of nesting", maxDepth)
	case l.values > maxValues:
		return fmt.Sprintf("%d values", maxValues)
	case l.text > maxText:
		return fmt.Sprintf("%d bytes of text", maxText)
	}
	return ""
}

// merge resolves "<<" among a mapping's keys and values. The mapping's own keys
// win, and then the earlier of the merged ones.
func (l *loader) merge(pairs []*yaml.Node) []*yaml.Node {
	var out, sources []*yaml.Node
	seen := map[string]int{}
	for i := 0; i+1 < len(pairs); i += 2 {
		key, v := pairs[i], pairs[i+1]
		switch first, repeated := seen[key.Value]; {
		case key.Kind != yaml.ScalarNode:
			l.fault(key.Line, "", "a key must be text, not %s", describe(key))
		case key.ShortTag() == "!!merge" && v.Kind == yaml.SequenceNode:
			sources = append(sources, v.Content...)
		case key.ShortTag() == "!!merge":
			sources = append(sources, v)
		case repeated:
			l.fault(key.Line, "", "the key %s is already given on line %d", quote(key.Value), first)
		default:
			seen[key.Value] = key.Line
			out = append(out, key, v)
		}
	}
	for _, source := range sources {
		if source.Kind != yaml.MappingNode {
			l.fault(source.Line, "<<", "want a mapping, not %s", describe(source))
			continue
		}
		for i := 0; i+1 < len(source.Content); i += 2 {
			key := source.Content[i]
			if _, repeated := seen[key.Value]; !repeated {
				seen[key.Value] = key.Line
				out = append(out, key, source.Content[i+1])
			}
		}
	}
	return out
}
