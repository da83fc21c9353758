package yamldoc

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// Text reads a single value as it is written.
func (v Value) Text() string {
	if !v.expect(yaml.ScalarNode, "text") {
		return ""
	}
	text := v.node.Value
	if v.file.garbled && strings.ContainsRune(text, utf8.RuneError) {
		v.Faultf("%s is not UTF-8: save the file as UTF-8", Quote(text))
	}
	if v.node.Tag == "!!binary" {
		v.Check(v.node.Decode(&text))
	}
	return text
}

// Scalar reads a single value with parse, whether or not it is in quotes.
func Scalar[T any](v Value, otherwise T, parse func(string) (T, error)) T {
	if !v.expect(yaml.ScalarNode, "a single value") {
		return otherwise
	}
	parsed, err := parse(strings.TrimSpace(v.node.Value))
	if !v.Check(err) {
		return otherwise
	}
	return parsed
}

// Flag reads true or false, in any of YAML's words for them.
func (v Value) Flag(otherwise bool) bool {
	return Scalar(v, otherwise, func(text string) (bool, error) {
		switch strings.ToLower(text) {
		case "true", "yes", "y", "on":
			return true, nil
		case "false", "no", "n", "off":
			return false, nil
		}
		return false, fmt.Errorf("want true or false, not %s", Quote(text))
	})
}

// Choice reads one of the valid words, in any letter case, and returns it as valid has it.
func (v Value) Choice(otherwise string, valid ...string) string {
	return Scalar(v, otherwise, func(text string) (string, error) {
		for _, word := range valid {
			if alike(text, word) {
				return word, nil
			}
		}
		return "", fmt.Errorf("%s is not one of %s", Quote(text), strings.Join(valid, ", "))
	})
}

// Clip shortens the user's text for a message.
func Clip(text string) string {
	if short := fmt.Sprintf("%.80s", text); len(short) < len(text) {
		return short + "..."
	}
	return text
}

// Quote returns the user's text in quotes, for a message.
func Quote(text string) string { return fmt.Sprintf("%q", Clip(text)) }
