// Package rules has a plugin for each rule of Kubernetes, or of another scheduler,
// that Berth's core does not have. Volumes have a package of their own.
package rules

import (
	"encoding/json"

	"github.com/berth/berth/scheduler"
)

// Plugins returns new plugins for one scheduler.
func Plugins() []scheduler.Plugin {
	return []scheduler.Plugin{nodeRules{}, evictionRules{}, newBudgets(), newNominations()}
}

// encode turns a value into the text of a label or an annotation.
func encode[T any](value T) string {
	text, _ := json.Marshal(value) // the values here are plain data
	return string(text)
}

// decode is the reverse of encode. Empty text gives the zero value.
func decode[T any](text string) (value T) {
	if text != "" {
		_ = json.Unmarshal([]byte(text), &value) // only encode writes these keys
	}
	return value
}
