package yamldoc

import (
	"fmt"
	"math"
	"strings"
)

// maxComparisons bounds the work spent on suggestions, which would otherwise
// grow with the product of the wrong names and the valid ones.
const maxComparisons = 20_000

// Unknown says that a name is not valid, and which valid one is nearest. A name
// that Berth lacks does nothing, so it is offered only for a plain misspelling.
func (f *File) Unknown(kind, name string, valid, lacking []string) string {
	message := fmt.Sprintf("unknown %s %s", kind, Quote(name))
	f.comparisons += len(valid) + len(lacking)
	if f.comparisons > maxComparisons {
		return message
	}
	working, far := nearest(name, valid)
	if ignored, d := nearest(name, lacking); d < far && d <= (len(ignored)+2)/4 {
		return fmt.Sprintf("%s; the nearest valid one is %s, which Berth lacks", message, Quote(ignored))
	}
	if len(valid) == 0 {
		return message + "; none is expected here"
	}
	return fmt.Sprintf("%s; the nearest valid one is %s", message, Quote(working))
}

// nearest returns the first candidate at the least distance from name, in any letter case.
func nearest(name string, candidates []string) (best string, least int) {
	least = math.MaxInt
	for _, candidate := range candidates {
		if d := distance(strings.ToLower(Clip(name)), strings.ToLower(Clip(candidate))); d < least {
			best, least = candidate, d
		}
	}
	return best, least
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
