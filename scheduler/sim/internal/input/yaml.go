package input

import (
	"encoding/json"
	"fmt"
	"io"
	"regexp"
)

// YAML returns the text of a YAML or JSON file, ready for the YAML parser.
//
// The parser builds a whole tree before anything can be checked, at some 200
// bytes for each key and value. Each mark of punctuation brings at most two of
// those, so maxMarks bounds its time and memory.
func YAML(r io.Reader, maxBytes int64, maxMarks int) ([]byte, error) {
	text, err := io.ReadAll(Text(r, maxBytes))
	if err != nil {
		return nil, err
	}
	if marks := countMarks(text); marks > maxMarks {
		return nil, fmt.Errorf(`the file has %d of the marks , : [ { ? and "- ", and the limit is %d`, marks, maxMarks)
	}
	if json.Valid(text) {
		text = escape.ReplaceAllFunc(text, unescape)
	}
	return text, nil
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
