package config

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/berth/berth/internal/yamldoc"
)

// MaxSize bounds the bytes of a file, which may be a whole install manifest.
const MaxSize = 16 << 20

const (
	// maxMarks bounds the punctuation of a file.
	maxMarks = 1_000_000
	// maxValues and maxText bound the configuration itself, with every alias written out.
	maxValues = 100_000
	maxText   = 4 << 20
)

// configMapKey is where Volcano's ConfigMap keeps the configuration.
const configMapKey = "volcano-scheduler.conf"

// parse returns the document of a text that holds the configuration. Of a whole
// manifest, such as the output of Helm, it keeps and walks no other.
func (l *loader) parse(text []byte) (*yaml.Node, error) {
	var first *yaml.Node
	var configMaps []*yaml.Node
	count := 0
	for document, err := range l.file.Documents(bytes.NewReader(text), yamldoc.Limits{Bytes: MaxSize, Marks: maxMarks}) {
		if err != nil {
			return nil, err
		}
		for _, object := range objectsOf(document) {
			count++
			if count == 1 {
				first = object
			}
			if yamldoc.Peek(object, "data", configMapKey) != nil {
				configMaps = append(configMaps, object)
			}
		}
	}
	switch {
	case count == 0:
		return nil, errors.New("it is empty")
	case count == 1:
		return first, nil
	case len(configMaps) != 1:
		return nil, fmt.Errorf("of several YAML documents, exactly one must be a ConfigMap with the key %q, and %d are", configMapKey, len(configMaps))
	}
	return configMaps[0], nil
}

// objectsOf returns the items of a List, as kubectl prints one, and any other document alone.
func objectsOf(document *yaml.Node) []*yaml.Node {
	kind, items := yamldoc.Peek(document, "kind"), yamldoc.Peek(document, "items")
	if kind != nil && strings.HasSuffix(kind.Value, "List") && items != nil && items.Kind == yaml.SequenceNode {
		return items.Content
	}
	return []*yaml.Node{document}
}

// open returns the top of the configuration in a document, which may be its
// ConfigMap, or false after a fault.
func (l *loader) open(document *yaml.Node) (value, bool) {
	root, ok := l.file.Root(document)
	if ok && yamldoc.Peek(document, "kind") != nil {
		root, ok = l.unwrap(root)
	}
	if e := root.Extent(); e.Values > maxValues || e.Bytes > maxText {
		root.Faultf("with its aliases written out, it is past the limit of %d values and %d bytes of text", maxValues, maxText)
		return root, false
	}
	return root, ok
}

// unwrap returns the configuration inside a ConfigMap.
func (l *loader) unwrap(configMap value) (value, bool) {
	f := configMap.Fields()
	if kind := f.Get("kind"); !strings.EqualFold(kind.Text(), "ConfigMap") {
		kind.Want("ConfigMap")
		return value{}, false
	}
	data := f.Get("data").Fields()
	text := data.Get(configMapKey)
	if others := data.Rest(); !text.Given() && len(others) == 1 {
		text = others[0]
	}
	if !text.Is(yaml.ScalarNode) {
		data.Faultf("want the configuration as text, under the key %q or the only key", configMapKey)
	}
	if l.file.Faults() > 0 {
		return value{}, false
	}
	inner, written := text.Text(), text.Node()
	if written.Style&yaml.LiteralStyle != 0 {
		// Blank lines in front give the inner text the line numbers of the file.
		inner = strings.Repeat("\n", written.Line) + inner
	} else {
		l.foldedAt = written.Line
	}
	document, err := l.parse([]byte(inner))
	if err != nil {
		l.file.Fail(err)
		return value{}, false
	}
	return l.file.Root(document)
}

// place returns how a message names a line.
func (l *loader) place(line int) string {
	switch {
	case l.foldedAt > 0 && line > 0:
		return fmt.Sprintf("configuration line %d (line %d of its text)", l.foldedAt, line)
	case l.foldedAt > 0:
		return fmt.Sprintf("configuration line %d (in its text)", l.foldedAt)
	case line > 0:
		return fmt.Sprintf("configuration line %d", line)
	}
	return "configuration"
}
