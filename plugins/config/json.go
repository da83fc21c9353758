package config

import (
	"encoding/json"
	"fmt"
	"regexp"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// jsonEscape matches the two escapes of JSON that the YAML parser refuses: a slash,
// and a surrogate pair. It matches a backslash too, so as not to start inside one.
var jsonEscape = regexp.MustCompile(`\\(?:\\|/|u[dD][89abAB]..\\u[dD][c-fC-F]..)`)

// asYAML returns JSON in a form that the YAML parser takes, on the same lines,
// and any other text as it is.
func asYAML(data []byte) []byte {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil || !json.Valid(text) {
		return data
	}
	return jsonEscape.ReplaceAllFunc(text, func(escaped []byte) []byte {
		var plain string
		if err := json.Unmarshal(fmt.Appendf(nil, `"%s"`, escaped), &plain); err != nil || plain == `\` {
			return escaped
		}
		return []byte(plain)
	})
}
