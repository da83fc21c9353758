package config

import (
	"fmt"
	"strings"
)

// maxComparisons bounds the work spent on suggestions, which would otherwise
// grow with the product of the wrong names and the valid ones.
const maxComparisons = 20_000

// unknown says that a name is not valid, and which valid one is nearest.
func (l *loader) unknown(kind, name string, valid []string) string {
	message := fmt.Sprintf("unknown %s %s", kind, quote(name))
	if len(valid) == 0 {
		return message + "; none is expected here"
	}
	if l.comparisons += len(valid); l.comparisons > maxComparisons {
		return message
	}
	var nearest string
	least := -1
	for _, candidate := range valid {
		if d := distance(strings.ToLower(clip(name)), strings.ToLower(clip(candidate))); least < 0 || d < least {
			nearest, least = candidate, d
		}
	}
	return fmt.Sprintf("%s; the nearest valid one is %s", message, quote(nearest))
}

// distance counts the bytes to insert, delete or replace to turn a into b.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
