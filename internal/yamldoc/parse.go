// Package yamldoc reads the YAML and JSON files that people write: it parses them
// within limits, and walks them so that every fault is noted with its place.
//
// A [File] parses a text and collects what is wrong with it, and a
// [Value] is one place in it.
package yamldoc

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"regexp"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Limits bound the text of a file.
type Limits struct {
	Bytes int
	// Marks bounds the punctuation. The parser builds a whole tree before anything can
	// be checked, at some 200 bytes for each key and value. Each mark brings at
	// most two of those, so this bounds its time and memory.
	Marks int
}

// Documents yields the root of each document that is not empty, and ends after the
// first error. The text is YAML or JSON, in UTF-8 or with a byte order mark.
func (f *File) Documents(r io.Reader, limits Limits) iter.Seq2[*yaml.Node, error] {
	return func(yield func(*yaml.Node, error) bool) {
		text, err := f.decode(r, limits)
		if err != nil {
			yield(nil, err)
			return
		}
		decoder := yaml.NewDecoder(bytes.NewReader(text))
		for {
			var document yaml.Node
			err := decoder.Decode(&document)
			switch {
			case errors.Is(err, io.EOF):
				return
			case err != nil:
				yield(nil, withLikelyCause(err, text))
				return
			case !IsNull(&document) && !yield(resolve(&document), nil):
				return
			}
		}
	}
}

// A LimitError says that a file is past its [Limits].
type LimitError string

func (e LimitError) Error() string { return string(e) }

// Document returns the root of a file that must have exactly one document.
func (f *File) Document(r io.Reader, limits Limits) (*yaml.Node, error) {
	var only *yaml.Node
	for root, err := range f.Documents(r, limits) {
		if err != nil {
			return nil, err
		}
		if only != nil {
			return nil, fmt.Errorf("a second document starts on line %d, and the file may have only one", root.Line)
		}
		only = root
	}
	if only == nil {
		return nil, errors.New("the file is empty")
	}
	return only, nil
}

// decode returns the file's text, ready for the parser.
func (f *File) decode(r io.Reader, limits Limits) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, int64(limits.Bytes)+1))
	if err != nil {
		return nil, err
	}
	if len(data) > limits.Bytes {
		return nil, LimitError(fmt.Sprintf("the file is larger than the limit of %d MiB", limits.Bytes>>20))
	}
	f.garbled = !utf8.Valid(data)
	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	if err != nil {
		return nil, err
	}
	if marks := countMarks(text); marks > limits.Marks {
		return nil, LimitError(fmt.Sprintf(`the file has %d of the marks , : [ { ? and "- ", and the limit is %d`, marks, limits.Marks))
	}
	if bytes.IndexByte(text, '\\') >= 0 && json.Valid(text) {
		text = escape.ReplaceAllFunc(text, unescape)
	}
	return text, nil
}

// withLikelyCause adds to a parser's error what is hard to see in the text, if there is such a thing.
func withLikelyCause(err error, text []byte) error {
	if bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) {
		// In JSON, tabs are fine.
		return err
	}
	number := 0
	for line := range bytes.Lines(text) {
		number++
		switch indented := bytes.TrimLeft(line, " "); {
		case bytes.HasPrefix(indented, []byte("\t")):
			return fmt.Errorf("%w; line %d is indented with a tab, and YAML needs spaces", err, number)
		case bytes.HasPrefix(line, []byte("```")):
			return fmt.Errorf("%w; line %d is a Markdown fence", err, number)
		case bytes.Contains(line, []byte(":\u00a0")), bytes.HasPrefix(indented, []byte("\u00a0")):
			return fmt.Errorf("%w; line %d has a no-break space, and YAML needs a plain one", err, number)
		}
	}
	return err
}

// countMarks counts within quotes and comments too, which only a parser could tell.
func countMarks(text []byte) (marks int) {
	for i, c := range text {
		switch c {
		case ',', ':', '[', '{', '?':
			marks++
		case '-':
			// Some of YAML's line breaks are outside ASCII.
			if i+1 == len(text) || text[i+1] <= ' ' || text[i+1] > '~' {
				marks++
			}
		}
	}
	return marks
}

// escape matches the two escapes of JSON that the YAML parser refuses: a slash, and
// a surrogate pair. It matches a backslash too, so as not to start inside one.
var escape = regexp.MustCompile(`\\(?:\\|/|u[dD][89abAB]..\\u[dD][c-fC-F]..)`)

func unescape(escaped []byte) []byte {
	var text string
	if err := json.Unmarshal(fmt.Appendf(nil, `"%s"`, escaped), &text); err != nil || text == `\` {
		return escaped
	}
	return []byte(text)
}

// resolve returns the node that a document or an alias stands for.
func resolve(n *yaml.Node) *yaml.Node {
	switch {
	case n == nil:
		return nil
	case n.Kind == yaml.AliasNode:
		return n.Alias
	case n.Kind == yaml.DocumentNode && len(n.Content) == 1:
		return n.Content[0]
	}
	return n
}

// IsNull reports whether a node is nil, zero or null.
func IsNull(n *yaml.Node) bool {
	n = resolve(n)
	return n == nil || n.Kind == 0 || n.Kind == yaml.ScalarNode && n.ShortTag() == "!!null"
}

// Peek returns what is written under a path of keys, or nil. It tells what kind of
// document this is before that is walked, and so does not follow "<<".
func Peek(n *yaml.Node, keys ...string) *yaml.Node {
	n = resolve(n)
	if n == nil || len(keys) == 0 {
		return n
	}
	for i := 0; n.Kind == yaml.MappingNode && i+1 < len(n.Content); i += 2 {
		if alike(n.Content[i].Value, keys[0]) {
			return Peek(n.Content[i+1], keys[1:]...)
		}
	}
	return nil
}
